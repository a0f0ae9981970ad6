/*
 * The checks that every kind of plan gets: rights, running loads, branches. What they find in the
 * catalog becomes a guard, so that a saved script stops where a live plan would be blocked.
 */
#pragma once

#include "catalog/facts.h"
#include "plan/change.h"
#include "plan/plan.h"

bool safety_check(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Only those of the connection and the journal: for a script that was checked when it was made. */
bool safety_check_login(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Adds a blocker for each right that the change needs and this login lacks. */
void safety_check_rights(GPtrArray *checks, const Plan *plan, const Change *change,
                         const Facts *facts);
