/* Looks for the foreign keys that a warehouse does without: by name, and then in the rows. */
#pragma once

#include "catalog/warehouse.h"

typedef struct {
    const Table *table;
    const Column *column;
    const Table *parent;
    const Column *parent_column;
} Link;

/* Appends a Link for each column of these Tables that points at the key of another of them. */
bool find_relations(Warehouse *warehouse, const GPtrArray *tables, GArray *links,
                    GError **error) MUST_CHECK;
