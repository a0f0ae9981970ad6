/* What depends on a plan's tables. */
#pragma once

#include "plan/plan.h"

/* Fills each target's `dependents`. */
bool lineage_read(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
