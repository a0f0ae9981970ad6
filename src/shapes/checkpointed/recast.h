/*
 * Rows from an older shadow, in the columns that the table has today. Columns go by name: one that
 * was added since keeps its values, and what cannot be put back blocks as history-gone.
 */
#pragma once

#include "plan/plan.h"
#include "shapes/checkpointed/parts.h"

/*
 * The source of the difference from the part as it is to `rows`, a source in the shadow's columns.
 * *difference stays NULL where a blocker rules that out. The caller frees it.
 */
bool recast_difference(Warehouse *warehouse, Plan *plan, const Part *part, const Shadow *shadow,
                       const char *rows, char **difference, GError **error) MUST_CHECK;
