/* When most rows go and no copy of them is wanted, it is quicker to keep the rest and truncate. */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"

/* Marks the deletion as a rebuild where that has exactly the effect of the DELETE. */
bool rebuild_choose(Warehouse *warehouse, Plan *plan, const Target *target, Change *deletion,
                    GError **error) MUST_CHECK;

/* The rows that stay wait in the deletion's copy. Its partner, if any, puts them back. */
void rebuild_append_deletion(GString *sql, const Dialect *dialect, const Change *deletion);
void rebuild_append_reopening(GString *sql, const Dialect *dialect, const Change *reopening);
