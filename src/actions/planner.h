/* What every plan goes through, whichever command builds it: begin, add targets, finish. */
#pragma once

#include "plan/plan.h"

enum { PLAN_MOST_TABLES = 1000 };

/* An empty plan, on a fresh survey, for our own script to carry out. */
Plan *planner_begin(Warehouse *warehouse, const Request *request, GError **error) MUST_CHECK;

/* For many plans on one survey: those only looked at, or a rehearsal's tries. */
Plan *planner_begin_surveyed(Warehouse *warehouse, const Request *request,
                             GError **error) MUST_CHECK;

/* Fails when a plan would have more than PLAN_MOST_TABLES. */
bool planner_check_size(guint tables, GError **error) MUST_CHECK;

/* Adds a target for each of the request's tables. */
bool planner_add_named_targets(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Builds each target: those with foreign keys before those that they point at. */
typedef bool (*TargetFunc)(Warehouse *warehouse, Plan *plan, Target *target, GError **error);
bool planner_for_each(Warehouse *warehouse, Plan *plan, TargetFunc build,
                      GError **error) MUST_CHECK;

/* Adds the checks that every plan gets, and writes its script. */
bool planner_finish(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
