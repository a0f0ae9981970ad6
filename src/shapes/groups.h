/*
 * A table's rows, counted by their stamps on the server, and what a cut does to them, added up from
 * those groups. That spares a plan most of its scans.
 */
#pragma once

#include "catalog/warehouse.h"
#include "shapes/cut.h"

enum { GROUPS_MOST = 1000000, GROUPS_DELTAS = 2 };

/* The columns of a result. Each is NULL where the Grouping names no column for it. */
typedef enum {
    GROUP_ROWS,
    GROUP_STAMP,
    GROUP_FLAG,
    GROUP_RUN = GROUP_FLAG,
    GROUP_CYCLE,
    GROUP_LEAST, /* of the ranged column */
    GROUP_GREATEST,
    GROUP_IDENTITY, /* this and the deltas are the group's greatest values */
    GROUP_DELTA,
    GROUP_FIRST_ID = GROUP_DELTA + GROUPS_DELTAS,
    GROUP_IS_END,
} GroupColumn;

/* A column for each of GROUP_STAMP to the last delta. GROUP_GREATEST follows GROUP_LEAST. */
typedef struct {
    const Column *columns[GROUP_FIRST_ID];
    const char *id; /* SQL for the whole number whose least is GROUP_FIRST_ID, or NULL */
} Grouping;

/* Also asks for the greatest identity and delta values, where the client can compare them. */
void grouping_add_peaks(Grouping *grouping, const Dialect *dialect, const Table *table);

/* These refuse a table with more than GROUPS_MOST groups, or more than fit in memory. */
Rows *groups_read(Warehouse *warehouse, const Table *table, const Grouping *grouping,
                  const char *where, GError **error) MUST_CHECK;

/* Of a versioned table, in one scan: a group for each start, and one for each end and flag. */
Rows *groups_read_starts_and_ends(Warehouse *warehouse, const Table *table, const char *id,
                                  const char *where, GError **error) MUST_CHECK;

/* Of some rows. Each greatest value is NULL where they have none. */
typedef struct {
    gint64 rows;
    const char *start;
    const char *end; /* of the closed ones */
    const char *identity;
} Totals;

/* Each is false where the groups cannot tell for certain. The texts belong to the timeline. */
bool totals_removed(const Cut *cut, Totals *totals);
bool totals_reopened(const Cut *cut, Totals *totals);

/* The greatest value of the layout's nth delta column: in the rows that stay, or in all. */
bool totals_delta(const Cut *cut, guint nth, bool all, const char **greatest);
