/*
 * What a cut does to a table, added up from the groups that its history was read from. This spares
 * a plan most of its scans. Each function returns false where the groups cannot tell for certain,
 * and the table must be asked. The texts belong to the history.
 */
#pragma once

#include "shapes/cut.h"

/* Of some rows. Each greatest value is NULL where they have none. */
typedef struct {
    gint64 rows;
    const char *start;
    const char *end; /* of the closed ones */
    const char *identity;
} Totals;

bool totals_removed(const Cut *cut, Totals *totals);
bool totals_reopened(const Cut *cut, Totals *totals);

/* The greatest value of the layout's nth delta column: in the rows that stay, or in all. */
bool totals_delta(const Cut *cut, guint nth, bool all, const char **greatest);
