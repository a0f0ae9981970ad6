/* `undo`: an action's changes are replayed backwards, from its copies. */
#pragma once

#include "plan/plan.h"

bool undo_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
