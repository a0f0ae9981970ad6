/* The keys that filter and search. */
#pragma once

#include "tui/console.h"

void searching_filter(Console *console, int unused);
void searching_ask(Console *console, int unused);
void searching_next(Console *console, int step);

const char *searching_why_no_next(const Console *console);

/* "" lists every table. */
void searching_set_filter(Console *console, const char *text);
