/* The typed confirmation, and the apply that follows it. */
#pragma once

#include "tui/console.h"

void applying_confirm(Console *console, int unused);
const char *applying_why_not(const Console *console);
