/* `checkpoint`: records what tables hold, so that any later load can be taken back. */
#pragma once

#include "plan/plan.h"

bool checkpoint_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
