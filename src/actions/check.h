/* What `check` reports beyond a Timeline's own checks. */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"

typedef struct {
    Timeline *timeline; /* its checks, with the tests of its layout, give the verdict */
    GPtrArray *damage;  /* of Damage, oldest load first */
    GPtrArray *indexes; /* CREATE INDEX statements that would speed a rollback up */
} TableCheck;

TableCheck *check_table(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;
void table_check_free(TableCheck *checked);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableCheck, table_check_free)
