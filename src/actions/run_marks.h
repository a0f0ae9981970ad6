/* What a plan has to do with the log of the `runs` setting: it heeds it, and may mark runs there.
 */
#pragma once

#include "plan/plan.h"

/* Blocks where the log cannot be read, and stops the script if a run has begun or failed since. */
bool run_marks_guard(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Gives these Runs of the log the status `rolled_back`, if that is set. */
bool run_marks_add(Warehouse *warehouse, Plan *plan, const GPtrArray *runs,
                   GError **error) MUST_CHECK;

/* The same for the rows that a log has for single tables, where the plan removes all they loaded.
 */
bool run_marks_of_targets(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
