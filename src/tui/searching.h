/* The keys that find things: filter, search, sort and marks. */
#pragma once

#include "tui/console.h"

void searching_filter(Console *console, int unused);
void searching_ask(Console *console, int unused);
void searching_next(Console *console, int step);
void searching_sort(Console *console, int step);
void searching_mark(Console *console, int unused);
void searching_mark_all(Console *console, int unused);

const char *searching_why_no_next(const Console *console);
const char *searching_why_not_in_tables(const Console *console);

/* "" lists every table. */
void searching_set_filter(Console *console, const char *text);
