/* `backout` and `rollback --run`: chosen loads go, and later ones stay. */
#pragma once

#include "plan/plan.h"

bool backout_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
bool backout_run_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
