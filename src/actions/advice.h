/* Settings to suggest. None is suggested before it has passed the tests of a layout on that table.
 */
#pragma once

#include "catalog/warehouse.h"

/* Ends each suggestion from check `first` on with the settings that work, or says that none does.
 */
bool advice_settle(Warehouse *warehouse, const Table *table, GPtrArray *checks, guint first,
                   GError **error) MUST_CHECK;

/* For a table without a layout: a rule in the config's syntax, or NULL where none passes. */
bool advice_rule(Warehouse *warehouse, const Table *table, char **rule, GError **error) MUST_CHECK;
