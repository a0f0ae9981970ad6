/* An aggregate that groups rows by their stamps, which is quicker than SQLite's GROUP BY. */
#pragma once

#include <sqlite3.h>

#include "db/rows.h"

/*
 * Adds tally(most, roles, value...). It appends a row to *found for each of at most `most` groups:
 * its count, and a cell for each character of `roles`. The driver hands those out as the result.
 *
 *   =  the next value, by which rows are grouped; these come first
 *   <  the least of the next value, which > follows with its greatest
 *   ^  the greatest of the next value
 *   v  the least of the next value
 *   1  itself
 *   -  NULL
 */
int sqlite_add_tally(sqlite3 *handle, Rows **found);
