/* Closes the gap that a load from the middle leaves: each predecessor takes over the end. */
#pragma once

#include "plan/plan.h"
#include "shapes/cut.h"

/* Adds the changes to the versions that the cut's loads closed, or a blocker. */
bool bridge_add(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                GError **error) MUST_CHECK;
