/* `repeat`: an emptied load, and the command that refills it. */
#pragma once

#include "plan/plan.h"

bool repeat_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
