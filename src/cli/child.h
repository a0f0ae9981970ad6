/* The loader that `guard` runs. */
#pragma once

#include "base/error.h"

/*
 * Runs a program to its end, passing our signals on, and gives its wait status. It fails only
 * when the program could not be started.
 */
bool child_run(GStrv program, bool stdout_to_stderr, int *status, GError **error) MUST_CHECK;
