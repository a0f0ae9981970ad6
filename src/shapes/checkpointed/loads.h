/*
 * The loads of a table that has checkpoints: the differences between its states, and what has
 * changed since the newest. Where a layout's stamps agree with them, its loads keep their ids.
 */
#pragma once

#include "journal/states.h"
#include "shapes/shape.h"

extern const Shape shape_checkpointed;

/*
 * Gives the loads of a finished timeline their states, and adds those that left no stamp. *joined
 * is false, and the timeline of no further use, where the states speak against the stamps.
 */
bool checkpointed_join(Warehouse *warehouse, Timeline *timeline, bool *joined,
                       GError **error) MUST_CHECK;

/* Whether `state` is `last`, or one that it builds on. */
bool checkpointed_leads_to(const Table *owner, int state, const State *last);

/* Whether the table has just the loads of this state: none has come or gone since. */
bool checkpointed_is_at(const Timeline *timeline, const State *state);
