/* dbt snapshots, under dbt's column names or those of snapshot_meta_column_names. */
#pragma once

#include "plan/loader.h"

/* Adds the blocker source-time if the table is a snapshot whose stamps come from its source. */
bool dbt_inspect(Warehouse *warehouse, Timeline *timeline, GError **error) MUST_CHECK;
