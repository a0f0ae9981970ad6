/* Rows of a table's past, from its states. What is no longer there blocks as history-gone. */
#pragma once

#include "journal/states.h"
#include "plan/plan.h"
#include "shapes/past.h"

/* As a rollback to the state would leave it, but in the columns that it had then. */
bool checkpointed_rows_at(Warehouse *warehouse, Plan *plan, const Timeline *timeline,
                          const State *state, Past *past, GError **error) MUST_CHECK;

/* One difference: rows "inserted" and "deleted", and changed ones "before" and "after". */
bool checkpointed_changes(Warehouse *warehouse, Plan *plan, const Timeline *timeline, int state,
                          Past *past, GError **error) MUST_CHECK;

/* Each change to the rows that meet `where`, a condition on the columns of `key` and alias t. */
bool checkpointed_history(Warehouse *warehouse, Plan *plan, const Timeline *timeline,
                          const GPtrArray *key, const char *where, Past *past,
                          GError **error) MUST_CHECK;
