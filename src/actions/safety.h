/* The checks that every kind of plan gets: rights, foreign keys, triggers, running loads. */
#pragma once

#include "plan/plan.h"

bool safety_check(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
