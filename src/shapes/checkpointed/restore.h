/* Brings a table back to a recorded state, or takes one difference out from between others. */
#pragma once

#include "journal/states.h"
#include "plan/plan.h"

/*
 * The state that the table had before the loads in `removes`, if one was recorded. Otherwise only
 * the stamps lead there.
 */
const State *checkpointed_state_before(const Timeline *timeline, const GPtrArray *removes);

/* Plans the way to a state, which may be crossed out. It works out `removes` and `keeps` anew. */
bool checkpointed_restore(Warehouse *warehouse, Plan *plan, Target *target, const State *state,
                          GError **error) MUST_CHECK;

/* The checkpoint with this label, which may be NULL; or NULL. */
const State *checkpointed_state_named(const Timeline *timeline, const char *typed);

/* Whether the stamps have loads to remove. It blocks where they would leave part of one behind. */
bool checkpointed_go_by_stamps(Plan *plan, const Target *target);

/* Whether the loads in target->removes are to be backed out by their differences. */
bool checkpointed_need_differences(const Target *target);

/* Plans the removal of the differences in target->removes. Later changes to their rows block it. */
bool checkpointed_back_out(Warehouse *warehouse, Plan *plan, Target *target,
                           GError **error) MUST_CHECK;

/*
 * As the condition that part_reverted() takes: the backouts since a state that stay made when the
 * table goes back to it. They are appended to `backouts`, unless that is NULL. One that cannot stay
 * blocks. The caller frees it.
 */
char *checkpointed_keep_backouts(Plan *plan, const Table *owner, const State *state,
                                 GArray *backouts);
