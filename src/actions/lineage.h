/* What depends on a plan's tables. */
#pragma once

#include "plan/plan.h"

/* An array that owns its Dependents. */
GPtrArray *dependents_new(void);

/* Fills each target's `dependents`. */
bool lineage_read(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
