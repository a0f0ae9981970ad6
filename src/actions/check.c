#include "actions/check.h"

#include "actions/advice.h"
#include "actions/loads.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "shapes/evidence.h"
#include "shapes/shape.h"
#include "sql/quote.h"

static void damage_free(gpointer data)
{
    g_free(((Damage *)data)->load);
    g_free(data);
}

void table_check_free(TableCheck *checked)
{
    if (checked == NULL)
        return;
    timeline_free(checked->timeline);
    g_ptr_array_unref(checked->damage);
    g_ptr_array_unref(checked->indexes);
    g_free(checked);
}

static void suggest_index(const Dialect *dialect, TableCheck *checked, const GPtrArray *indexes,
                          const Column *column)
{
    const Table *table = checked->timeline->table;
    if (column == NULL || indexes_lead_with(indexes, column))
        return;
    g_autofree char *plain = g_strdup_printf("ix_%s_%s", table->name, column->name);
    g_autofree char *name = sql_name(plain);
    g_autofree char *quoted = sql_column(NULL, column);
    g_ptr_array_add(checked->indexes, sql_fill(dialect, "create_index", "index", name, "table",
                                               table->sql, "column", quoted, NULL));
}

static bool suggest_indexes(Warehouse *warehouse, TableCheck *checked, GError **error)
{
    const Layout *layout = checked->timeline->table->layout;
    g_autoptr(GPtrArray) indexes = facts_indexes(warehouse, checked->timeline->table, error);
    if (indexes == NULL)
        return false;
    suggest_index(warehouse->dialect, checked, indexes, layout_stamp_column(layout));
    if (layout->valid_to != NULL)
        suggest_index(warehouse->dialect, checked, indexes, layout->valid_to);
    if (layout->valid_to != NULL && layout->key->len > 0)
        suggest_index(warehouse->dialect, checked, indexes, layout->key->pdata[0]);
    for (guint i = 0; i < layout->delta->len; i++)
        suggest_index(warehouse->dialect, checked, indexes, layout->delta->pdata[i]);
    return true;
}

static int by_load(gconstpointer left, gconstpointer right)
{
    return g_strcmp0((*(const Damage *const *)left)->load, (*(const Damage *const *)right)->load);
}

TableCheck *check_table(Warehouse *warehouse, const Table *table, GError **error)
{
    g_autoptr(TableCheck) checked = g_new0(TableCheck, 1);
    checked->damage = g_ptr_array_new_with_free_func(damage_free);
    checked->indexes = text_list_new();
    checked->timeline = loads_read(warehouse, table, error);
    if (checked->timeline == NULL)
        return NULL;
    const Layout *layout = checked->timeline->table->layout;
    GPtrArray *checks = checked->timeline->checks;
    if ((checks_first_blocker(checks) == NULL && checked->timeline->parts == NULL &&
         !evidence_test_newest(warehouse, checked->timeline, checks, error)) ||
        !advice_settle(warehouse, checked->timeline->table, checks, 0, error))
        return NULL;
    if (!layout_has_loads(layout) || checked->timeline->unreadable ||
        checked->timeline->by_checkpoints)
        return g_steal_pointer(&checked);
    const Shape *shape = checked->timeline->shape;
    if ((shape->find_damage != NULL &&
         !shape->find_damage(warehouse, checked->timeline, checked->damage, error)) ||
        !suggest_indexes(warehouse, checked, error))
        return NULL;
    g_ptr_array_sort(checked->damage, by_load);
    return g_steal_pointer(&checked);
}
