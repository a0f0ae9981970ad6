/*
 * The SQL that records a state: it stores what differs from the shadow, and advances the shadow. A
 * table whose columns or key have changed gets a new shadow, and the old one stays as it is.
 */
#pragma once

#include "plan/plan.h"
#include "shapes/checkpointed/parts.h"

/* Adds a checkpoint of the target to the plan. */
void record_checkpoint(Plan *plan, const Target *target, const GPtrArray *parts, const char *label);

/* Makes a plan that changes a table with states record what it finds there, and what it leaves. */
bool record_action(Warehouse *warehouse, Plan *plan, const Target *target,
                   GError **error) MUST_CHECK;

/*
 * Adds the dropping of the states before this one, or for G_MAXINT of all, and of the shadows that
 * only they need. `parts` are those of a checkpoint that the plan takes first, or NULL.
 */
void record_forget(Plan *plan, const Table *owner, const GPtrArray *parts, int first_kept);
