/* `resnapshot`: the watermark is cleared, and the rows stay. */
#pragma once

#include "plan/plan.h"

bool resnapshot_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
