/*
 * The aggregate tally(ranged, group...): a JSON array of [count, group..., least, greatest], all
 * as text, with one element for each group. SQLite's own GROUP BY sorts every row first, which
 * costs several times the scan when millions of rows share a few hundred stamps.
 */
#pragma once

#include <sqlite3.h>

int sqlite_add_tally(sqlite3 *handle);
