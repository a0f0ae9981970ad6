/*
 * A boundary between loads, as SQL conditions. Every literal in them is a value that the column
 * holds, so no stamp is rounded, shifted or respelled. The caller frees every string returned.
 */
#pragma once

#include "catalog/layout.h"
#include "loads/timeline.h"

typedef struct {
    const Timeline *timeline;
    const Load *kept;         /* or NULL */
    const GPtrArray *removed; /* of const Load, newest first */
    bool everything;          /* every row goes, whatever its stamp */
    bool listed;              /* name each stamp, as a range would take in others */
    bool from_middle;         /* later loads stay */
    bool counted;             /* by --last, which takes each load for one run */
    bool unseen;              /* for rows that come back from a copy, which no scan has seen */
} Cut;

char *cut_removes(const Cut *cut, const char *alias);
char *cut_keeps(const Cut *cut, const char *alias);

/* On alias t. Successors are sought in removed_rows, or in the table itself for NULL. */
char *cut_reopens(const Cut *cut, const char *removed_rows);

/* On alias t: the versions that are open once the cut is made. */
char *cut_leaves_open(const Cut *cut);

/* The least start, or end, of the removed loads, which own it. NULL when they have none. */
const char *cut_first_removed(const Cut *cut, bool ends);

/* Every open row has no end, or one in the far future. */
bool cut_opens_far(const Layout *layout);

char *cut_is_open(const Timeline *timeline, const char *alias);
char *cut_is_closed(const Timeline *timeline, const char *alias);
char *cut_is_undated(const Timeline *timeline); /* on alias t */
char *cut_is_no_ghost(const Timeline *timeline, const char *alias);

/* Ends hold source time, so a version's successor shows which load closed it. */
bool cut_follows_keys(const Layout *layout);

/* The table, or for `copy` that, as a source in which to look for each row's neighbour. */
char *cut_searched(const Timeline *timeline, const char *copy);

/* The row `later` is the next version after `earlier`. */
char *cut_succeeds(const Timeline *timeline, const char *earlier, const char *later);

/*
 * A value of valid_from or valid_to, fit to be compared with one of the other. Where the engine
 * cannot convert it, that is the value as it is, and cut_can_compare() is false.
 */
char *cut_comparable(const Timeline *timeline, const Column *column, const char *value);
bool cut_can_compare(const Timeline *timeline);

/* A source of each version beside the next of its key: see the template. `loaded` is any column. */
char *cut_neighbours(const Timeline *timeline, const GPtrArray *key, const Column *loaded);
char *cut_neighbours_in(const Timeline *timeline, const char *source, const GPtrArray *key,
                        const Column *loaded);

/* `start` lies exactly the table's end_offset after `end`. Both are SQL. */
char *cut_adjoins(const Timeline *timeline, const char *end, const char *start);
