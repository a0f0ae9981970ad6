/*
 * What stands in the way of rows that return from an undo copy. It is asked of a plan that brings
 * rows back, and beforehand of one that removes them: "can be undone" is a promise.
 */
#pragma once

#include "plan/plan.h"

/* Blocks a plan whose own rows cannot return, and notes the counters that it will move. */
bool returning_check(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Takes back the promise of a settled plan, with a warning, where its undo would not work. */
bool returning_check_undo(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
