/* `purge`: old undo copies go, and their records stay. */
#pragma once

#include "plan/plan.h"

bool purge_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
