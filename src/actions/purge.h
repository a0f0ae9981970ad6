/* `purge`: old undo copies go, and their records stay. */
#pragma once

#include "plan/plan.h"

bool purge_build(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Asks the engine what a purge's copies take. Other plans are left as they are. */
bool purge_measure(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
