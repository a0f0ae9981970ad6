/* Adds changes to a plan, each with its count and what shows that its rows are still the same. */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"
#include "shapes/groups.h"

/*
 * Adds a change of the rows that meet `where`, and gives it a key and a name for its copy. In
 * stage 0 it also counts them. The plan owns the result.
 */
Change *changes_add(Warehouse *warehouse, Plan *plan, const Target *target, const Table *table,
                    ChangeRole role, const char *where, GError **error) MUST_CHECK;

/* The same for the target's own rows. Totals that are known already spare it the count. */
Change *changes_add_rows(Warehouse *warehouse, Plan *plan, const Target *target, const char *where,
                         const Totals *known, GError **error) MUST_CHECK;
