/* What Yres's bookkeeping adds to a table's timeline, and to a plan. */
#pragma once

#include "plan/plan.h"

bool yres_inspect(Warehouse *warehouse, Timeline *timeline, GError **error);

bool yres_check(Warehouse *warehouse, Plan *plan, Target *target, GError **error);
