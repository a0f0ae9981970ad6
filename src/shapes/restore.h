/*
 * A rollback to a crossed-out load. The table goes back to where the action that removed the load
 * left it, that action is replayed backwards, and the table is rolled back to the load. If the
 * place where that action left it is crossed out too, the same happens for that load first.
 */
#pragma once

#include "plan/plan.h"

/* Brings a crossed-out load back. *done stays false when its rows were not kept. */
bool restore_target(Warehouse *warehouse, Plan *plan, Target *target, const Load *crossed,
                    bool *done, GError **error) MUST_CHECK;
