/* What a change sets off in other tables, of which no undo copy knows: foreign keys and triggers.
 */
#pragma once

#include "catalog/facts.h"
#include "plan/change.h"
#include "plan/plan.h"

bool references_check(Warehouse *warehouse, Plan *plan, Change *change, const Facts *facts,
                      GError **error) MUST_CHECK;

/* Adds a blocker for each trigger that the change would fire. */
void references_check_triggers(GPtrArray *checks, const Change *change, const Facts *facts);

/* The caller frees these conditions. */

/* The row t points at the row p. is_parent: the reference's own table is that of p. */
char *references_join(const Dialect *dialect, const Reference *reference, bool is_parent);

/* Narrows `where`, on alias t, to the rows of the table that no change up to `last` deletes. */
char *references_survivors(const Plan *plan, const Change *last, const Table *table,
                           const char *where);
