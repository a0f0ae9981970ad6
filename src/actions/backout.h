/* `backout`: removes loads by name, wherever they lie. */
#pragma once

#include "plan/plan.h"

bool backout_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Removes the loads in target->removes, and no others, or blocks. */
bool backout_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error) MUST_CHECK;
