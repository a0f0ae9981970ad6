#include "actions/check.h"

#include "actions/loads.h"
#include "base/text.h"
#include "catalog/facts.h"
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
    if (indexes_lead_with(indexes, column))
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
    if (!layout_has_loads(layout) || checked->timeline->unreadable)
        return g_steal_pointer(&checked);
    const Shape *shape = checked->timeline->shape;
    if ((shape->find_damage != NULL &&
         !shape->find_damage(warehouse, checked->timeline, checked->damage, error)) ||
        !suggest_indexes(warehouse, checked, error))
        return NULL;
    g_ptr_array_sort(checked->damage, by_load);
    return g_steal_pointer(&checked);
}

static const char *likely_column(const Table *table, const char *pattern, bool time,
                                 const char *other)
{
    const char *typed_alone = NULL;
    FOR_EACH (const Column, column, table->columns) {
        const bool is_time =
            column->type == TYPE_TIME || column->type == TYPE_ZONED || column->type == TYPE_DATE;
        if (column->name == other || !g_utf8_validate(column->name, -1, NULL))
            continue;
        if (g_regex_match_simple(pattern, column->name, G_REGEX_CASELESS, 0))
            return column->name;
        if (time && is_time && typed_alone == NULL)
            typed_alone = column->name;
    }
    return typed_alone;
}

static void append_setting(GString *rule, const char *name, const char *column)
{
    g_autofree char *quoted = layout_quote(column != NULL ? column : "COLUMN");
    g_string_append_printf(rule, "\n    %s = %s;", name, quoted);
}

char *check_suggest_rule(const Table *table)
{
    const char *start = likely_column(table, "from|start|begin|since|eff", true, NULL);
    const char *end = likely_column(table, "to$|end|until|thru|exp", true, start);
    const char *flag = likely_column(table, "curr|active|latest", false, NULL);
    const char *load = likely_column(table, "batch|load|job|run", true, NULL);
    g_autofree char *match = layout_quote(table->label);
    GString *rule = g_string_new(NULL);
    g_string_printf(rule, "tables = (\n  { match = %s;", match);
    if (start != NULL && end != NULL) {
        append_setting(rule, "valid_from", start);
        append_setting(rule, "valid_to", end);
        if (flag != NULL)
            append_setting(rule, "current", flag);
    } else {
        append_setting(rule, "load", load);
    }
    return g_string_free(g_string_append(rule, " }\n);\n"), FALSE);
}
