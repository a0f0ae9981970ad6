/*
 * How much of a large table a rollback reads. It tries the loads from the kept one on, then about
 * ten more, then all; for a run it begins with those ten. Fewer loads may only ever lead to the
 * plan that all would give: wherever they leave a doubt or find a blocker, the table is read whole,
 * and that plan stands.
 */
#pragma once

#include "plan/plan.h"
#include "shapes/cut.h"

Timeline *reach_read(Warehouse *warehouse, const Plan *plan, const Table *table,
                     GError **error) MUST_CHECK;

/*
 * Once the cut is known: notes what the journal and the guards need, and tries the current flag on
 * older rows. Where it sets the target's wants_all_loads, building it any further is in vain.
 */
bool reach_confirm(Warehouse *warehouse, const Target *target, const Cut *cut,
                   GError **error) MUST_CHECK;

/*
 * Adds to work->read_whole the tables of which this plan must see more. True if there were any, so
 * that it has to be made again. `failure` is why it could not be finished, or NULL.
 */
bool reach_widen(const Plan *plan, const GError *failure);
