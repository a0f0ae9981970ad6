/* `rollback`: each table goes back to the load that the request names. */
#pragma once

#include "plan/plan.h"

bool rollback_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Rolls one target back to its `keeps`, removing its `removes`, with every check. */
bool rollback_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error) MUST_CHECK;
