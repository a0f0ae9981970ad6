/* `guard`: the plans that go with a loader's run. The front end runs the loader itself. */
#pragma once

#include "plan/plan.h"

typedef struct GuardedRun GuardedRun;

/*
 * Notes where request->tables stand. ERROR_BLOCKED when a failed run could not be taken back
 * exactly, or when rows are pending from an earlier one. request->to is the label of a checkpoint
 * that was just taken of them, or NULL.
 */
GuardedRun *guard_begin(Warehouse *warehouse, const Request *request, GError **error) MUST_CHECK;
void guarded_run_free(GuardedRun *guarded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuardedRun, guarded_run_free)

/* One plan that promotes the pending rows, or takes the run back. It may be idle. */
Plan *guard_end(Warehouse *warehouse, const GuardedRun *guarded, bool succeeded,
                GError **error) MUST_CHECK;

/* The plan that gives pending rows their batch number. */
bool guard_promote_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
