/* What shows that some rows are still the ones that a plan was made for. */
#pragma once

#include "plan/plan.h"
#include "shapes/groups.h"

/*
 * Counts the history table's rows that meet `where`, and returns their Aggregates: the newest
 * stamp, the newest closed end and the highest identity. Fails with ERROR_STALE when they are newer
 * than the timeline.
 */
GArray *fingerprint_read(Warehouse *warehouse, const Timeline *timeline, const char *where,
                         gint64 *rows, GError **error) MUST_CHECK;

/* The same aggregates, for rows whose totals are known. */
GArray *fingerprint_of(const Timeline *timeline, const Totals *totals);

/* Has the script stop once the whole table differs from now. */
bool fingerprint_guard(Warehouse *warehouse, Plan *plan, const Timeline *timeline,
                       GError **error) MUST_CHECK;

bool fingerprint_fail_stale(const Timeline *timeline, GError **error);
