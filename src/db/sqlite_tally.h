/*
 * The aggregate tally(most, width, value...) groups by its first `width` values. It gives a JSON
 * array of up to `most` groups, each as [count, those values, the least and the greatest of every
 * other value]. SQLite's own GROUP BY sorts every row first, which costs several times the scan
 * when millions of rows share a few hundred stamps.
 */
#pragma once

#include <sqlite3.h>

int sqlite_add_tally(sqlite3 *handle);
