/* A libFuzzer target is one function of its input as text. It aborts where a rule is broken. */
#pragma once

#include "base/error.h"

void fuzz_text(const char *text);

/* A failure has a message and an exit code, and a success has neither. */
void fuzz_expect_outcome(bool succeeded, const GError *error);
