/* Makes sure that no key loses its current row, or gains a second. */
#pragma once

#include "catalog/warehouse.h"
#include "plan/plan.h"

/*
 * The keys of the query `current`, which are the rows that will be current, are counted now and
 * again before the commit. Where only the newest loads were read, those are the keys that change.
 * A large table's plan that runs at once may count them only then: see Plan.leaves_keys.
 */
bool keys_check(Warehouse *warehouse, Plan *plan, const Target *target, const char *current,
                GError **error) MUST_CHECK;
