#include "shapes/changes.h"

#include "catalog/facts.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "script/way.h"
#include "shapes/fingerprint.h"
#include "shapes/shape.h"

static bool count_rows(Warehouse *warehouse, const Target *target, Change *change,
                       const Totals *known, GError **error)
{
    if (change->role != ROLE_ROWS)
        return warehouse_count(warehouse, change->table->sql, change->where, &change->rows, error);
    if (known != NULL) {
        change->rows = known->rows;
        change->aggregates = fingerprint_of(target->timeline, known);
    } else {
        change->aggregates =
            fingerprint_read(warehouse, target->timeline, change->where, &change->rows, error);
    }
    change->table_rows = target->timeline->rows;
    change->way = way_plain(change);
    return change->aggregates != NULL;
}

static Change *add_change(Warehouse *warehouse, Plan *plan, const Target *target,
                          const Table *table, ChangeRole role, const char *where,
                          const Totals *known, GError **error)
{
    const Facts *facts = facts_get(warehouse, table, error);
    if (facts == NULL)
        return NULL;
    Change *change = change_new(table, target->table, role);
    g_ptr_array_add(plan->work->changes, change);
    g_autofree char *prefix = copies_prefix(plan->id);
    change->copy = g_strdup_printf("%s%u", prefix, plan->work->changes->len);
    change_set_titles(change, target->timeline->shape->titles);
    change->way = &way_by_predicate;
    change->where = g_strdup(where);
    change->stage = role == ROLE_WATERMARK ? 0 : target->work->stage;
    g_ptr_array_extend(change->key, facts->key, NULL, NULL);
    return change->stage > 0 || count_rows(warehouse, target, change, known, error) ? change : NULL;
}

Change *changes_add(Warehouse *warehouse, Plan *plan, const Target *target, const Table *table,
                    ChangeRole role, const char *where, GError **error)
{
    return add_change(warehouse, plan, target, table, role, where, NULL, error);
}

Change *changes_add_rows(Warehouse *warehouse, Plan *plan, const Target *target, const char *where,
                         const Totals *known, GError **error)
{
    return add_change(warehouse, plan, target, target->table, ROLE_ROWS, where, known, error);
}
