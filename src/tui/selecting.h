/* The keys that sort and mark the tables. */
#pragma once

#include "tui/console.h"

void selecting_sort(Console *console, int step);
void selecting_mark(Console *console, int unused);
void selecting_mark_all(Console *console, int unused);

const char *selecting_why_not_in_tables(const Console *console);
