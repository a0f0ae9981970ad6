/* A plan's request again, with the tables that its blockers name. */
#pragma once

#include "plan/plan.h"

/* Whether a blocker names a table that can join the plan. */
bool widen_is_possible(const Plan *plan);

/* The new tables lose what came with or after the first load that the plan removes. */
Request *widen_request(const Plan *plan);
