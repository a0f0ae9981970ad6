#include "actions/check.h"

#include "actions/loads.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "shapes/cut.h"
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

static const char *load_with(const Timeline *timeline, const char *stamp, bool is_end)
{
    for (guint i = 0; stamp != NULL && i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        if (load->stamped && g_ptr_array_find_with_equal_func(is_end ? load->ends : load->starts,
                                                              stamp, g_str_equal, NULL))
            return load->id;
    }
    return NULL;
}

static void add_damage(TableCheck *checked, const char *kind, const char *load, gint64 rows)
{
    for (guint i = 0; i < checked->damage->len; i++) {
        Damage *known = checked->damage->pdata[i];
        if (g_str_equal(known->kind, kind) && g_strcmp0(known->load, load) == 0) {
            known->rows += rows;
            return;
        }
    }
    const Damage damage = {kind, g_strdup(load), rows};
    g_ptr_array_add(checked->damage, g_memdup2(&damage, sizeof damage));
}

/* Counts rows by the stamp in `blamed`, which is SQL of the type of `column`. */
static bool read_damage(Warehouse *warehouse, TableCheck *checked, const char *kind,
                        const char *source, const char *where, const Column *column,
                        const char *blamed, GError **error)
{
    g_autofree char *shown = sql_by_type(warehouse->dialect, "shown", column, blamed);
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "groups", "columns", shown, "source",
                                         source, "where", where, "groups", blamed, NULL);
    const bool is_end = column == checked->timeline->table->layout->valid_to;
    for (guint row = 0; rows != NULL && row < rows->count; row++)
        add_damage(checked, kind, load_with(checked->timeline, rows_text(rows, row, 1), is_end),
                   rows_number(rows, row, 0));
    return rows != NULL;
}

static bool read_inversions(Warehouse *warehouse, TableCheck *checked, GError **error)
{
    const Timeline *timeline = checked->timeline;
    const Layout *layout = timeline->table->layout;
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *closed = cut_is_closed(timeline, "t");
    g_autofree char *adjacent = cut_adjoins(timeline, end, start);
    g_autofree char *apart = sql_unless(adjacent);
    g_autofree char *where = g_strdup_printf("%s < %s AND %s AND %s", end, start, closed, apart);
    return read_damage(warehouse, checked, N_("ends-before-start"), timeline->table->sql, where,
                       layout->valid_to, end, error);
}

/* Each version is compared with the next of its key, which gets the blame. */
static bool read_overlaps(Warehouse *warehouse, TableCheck *checked, GError **error)
{
    const Timeline *timeline = checked->timeline;
    const Layout *layout = timeline->table->layout;
    const Column *stamp = layout_stamp_column(layout);
    g_autofree char *key = sql_columns("t", layout->key);
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *loaded = sql_column("t", stamp);
    g_autofree char *open = cut_is_open(timeline, "t");
    g_autofree char *source =
        sql_fill(warehouse->dialect, "neighbours", "table", timeline->table->sql, "key", key,
                 "start", start, "end", end, "loaded", loaded, "open", open, NULL);
    return read_damage(warehouse, checked, N_("two-current-rows"), source,
                       "t.next_is_open = 1 AND t.open_so_far > 0", stamp, "t.next_loaded", error) &&
           read_damage(warehouse, checked, N_("overlap"), source,
                       "t.next_start IS NOT NULL AND (t.is_open = 0 AND t.ends > t.next_start\n"
                       "    AND t.next_start >= t.starts OR t.is_open = 1 AND t.next_is_open = 0)",
                       stamp, "t.next_loaded", error);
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
    if (layout->shape == SHAPE_VERSIONED)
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
    if (layout->shape == SHAPE_NONE || checked->timeline->unreadable)
        return g_steal_pointer(&checked);
    const bool versioned = layout->shape == SHAPE_VERSIONED;
    if ((versioned && !read_inversions(warehouse, checked, error)) ||
        (versioned && layout->key->len > 0 && !checked->timeline->many_current &&
         !read_overlaps(warehouse, checked, error)) ||
        !suggest_indexes(warehouse, checked, error))
        return NULL;
    g_ptr_array_sort(checked->damage, by_load);
    return g_steal_pointer(&checked);
}

static const char *likely_column(const Table *table, const char *pattern, bool time,
                                 const char *other)
{
    const char *typed_alone = NULL;
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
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
