/*
 * The condition that picks, out of a large table, the rows of its newest loads and every older row
 * that is out of the ordinary: a fixed member, a stamp that is no time, another marker or flag.
 */
#pragma once

#include "catalog/layout.h"
#include "loads/timeline.h"

/* The year 2000, in seconds. No ordinary stamp lies before it. */
enum { SIEVE_EARLIEST = 946684800 };

/* On alias t. `numbered`: the stamps are batch numbers. The caller frees it. */
char *sieve_recent(const Dialect *dialect, const Table *table, const Recent *recent, bool numbered);
