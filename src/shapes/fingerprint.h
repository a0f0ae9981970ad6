/* What shows that some rows are still the ones that a plan was made for. */
#pragma once

#include "shapes/groups.h"

/*
 * Counts the history table's rows that meet `where`, and returns a condition on their aggregates
 * (count, newest start, newest closed end, highest identity) for the caller to free. Fails with
 * ERROR_STALE when they are newer than the timeline.
 */
char *fingerprint_read(Warehouse *warehouse, const Timeline *timeline, const char *where,
                       gint64 *rows, GError **error) MUST_CHECK;

/* The same condition, for rows whose totals are known. */
char *fingerprint_of(const Timeline *timeline, const Totals *totals);

/* A condition that is true once the whole table differs from now. The caller frees it. */
char *fingerprint_differs(Warehouse *warehouse, const Timeline *timeline,
                          GError **error) MUST_CHECK;

bool fingerprint_fail_stale(const Timeline *timeline, GError **error);
