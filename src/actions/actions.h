/* From a request to its plan: the list of the commands that build one. */
#pragma once

#include "plan/plan.h"

/* Reads, and changes nothing. A blocked plan is returned too. */
Plan *actions_plan(Warehouse *warehouse, const Request *request, GError **error) MUST_CHECK;

/* The same on a warehouse that has only just been opened, whose survey is fresh. */
Plan *actions_plan_surveyed(Warehouse *warehouse, const Request *request,
                            GError **error) MUST_CHECK;
