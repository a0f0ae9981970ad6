/* `reset`: the tables are emptied, and their loaders start afresh. */
#pragma once

#include "plan/plan.h"

bool reset_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
