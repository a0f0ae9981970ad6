/*
 * `rollback --run` and `--to-run`, which know a table only by its timeline. Without a table they
 * cover all, and name each one that the run may have changed and that stays as it is.
 */
#pragma once

#include "plan/plan.h"

/* Removes that run alone, or its last cycles. */
bool whole_run_remove(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Keeps that run, and removes all that came after it. */
bool whole_run_keep(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;
