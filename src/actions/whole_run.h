/* `rollback --run`: one run, in every table that it changed. */
#pragma once

#include "plan/plan.h"

bool whole_run_remove(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
