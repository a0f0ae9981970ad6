/*
 * Reads only the newest loads of a large table. A look at its last rows picks a stamp, and the
 * timeline is made of every row that a load has added or closed since. That look is only a hint: a
 * poor one makes a timeline longer or shorter, but each load that it holds is whole.
 */
#pragma once

#include "catalog/facts.h"
#include "shapes/scan.h"

enum {
    RECENT_LARGE_ROWS = 50000,
    RECENT_LOADS_BACK = 10, /* how far before the kept load the tests of a layout look */
};

/* How far back a timeline should go. */
typedef struct {
    const char *from; /* a stamp as typed, at which the counting starts; NULL for the newest */
    bool skips_from;  /* it starts just before that */
    guint loads;
    guint more;      /* loads before the first of those, */
    gint64 nanos;    /* which go back at least this long */
    bool looks_once; /* an answer that is slow to come is not worth having */
    bool is_listing; /* the table has too many stamps to list, whatever its rows */
} Depth;

/* By its layout alone. */
bool recent_is_possible(const Dialect *dialect, const Table *table);

/* *recent stays NULL where the table is small, or that is most of it. */
bool recent_find(Warehouse *warehouse, const Table *table, const Depth *depth, Recent **recent,
                 GError **error) MUST_CHECK;

/* The rows that a shape reads its stamps from, on alias t. These all take a whole timeline too. */
const char *recent_rows(const Timeline *timeline);
const char *recent_ordinal(const Timeline *timeline); /* for Grouping.id */

/*
 * Of sorted tallies whose ends are as stored: puts one in place of all that are too old to be
 * complete. Whatever belongs with it is part of a load that began earlier.
 */
void recent_trim_tallies(Timeline *timeline, Scan *scan);

/* Once the loads are listed: drops that load, and all that is older. */
void recent_trim_loads(Timeline *timeline);

/* On alias t: a whole number that a table's rows are indexed by, or NULL. The caller frees it. */
char *recent_id(const Facts *facts);

/*
 * Narrows a condition that only rows added since can meet, or with `closed` only rows closed since.
 * The caller frees it.
 */
char *recent_narrow(const Timeline *timeline, const char *where, bool closed);
