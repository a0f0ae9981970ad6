/* What every command starts with: the catalog, with each table's layout, and the journal. */
#pragma once

#include "catalog/warehouse.h"

/* Connects, and reads the catalog. */
Warehouse *survey_open(const WarehouseOptions *options, GError **error) MUST_CHECK;

/* Replaces the warehouse's catalog. It reads only the engine's catalog and the loaders'
 * bookkeeping. */
bool survey_refresh(Warehouse *warehouse, GError **error) MUST_CHECK;

/* Differs from the same table's in an earlier catalog when its loads may have changed. */
char *survey_revision(const Catalog *catalog, const Table *table);
