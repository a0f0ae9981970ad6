/* Saving the plan's script to a file. */
#pragma once

#include "tui/console.h"

void saving_ask(Console *console, int unused);
const char *saving_why_not(const Console *console);
