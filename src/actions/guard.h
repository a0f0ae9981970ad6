/* `guard`: the plans that go with a loader's run. The front end runs the loader itself. */
#pragma once

#include "plan/plan.h"

typedef struct Watch Watch;

/*
 * Notes where request->tables stand. ERROR_BLOCKED when a failed run could not be taken back
 * exactly, or when rows are pending from an earlier one.
 */
Watch *watch_begin(Warehouse *warehouse, const Request *request, GError **error) MUST_CHECK;
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

/* One plan that promotes the pending rows, or takes the run back. It may be idle. */
Plan *watch_end(Warehouse *warehouse, const Watch *watch, bool succeeded,
                GError **error) MUST_CHECK;
