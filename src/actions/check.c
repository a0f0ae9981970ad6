#include "actions/check.h"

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

void health_free(Health *health)
{
    if (health == NULL)
        return;
    history_free(health->history);
    g_ptr_array_unref(health->damage);
    g_ptr_array_unref(health->indexes);
    g_free(health);
}

static const char *load_with(const History *history, const char *stamp, bool is_end)
{
    for (guint i = 0; stamp != NULL && i < history->loads->len; i++) {
        const Load *load = history->loads->pdata[i];
        if (load->stamped && g_ptr_array_find_with_equal_func(is_end ? load->ends : load->starts,
                                                              stamp, g_str_equal, NULL))
            return load->id;
    }
    return NULL;
}

static void add_damage(Health *health, const char *kind, const char *load, gint64 rows)
{
    for (guint i = 0; i < health->damage->len; i++) {
        Damage *known = health->damage->pdata[i];
        if (g_str_equal(known->kind, kind) && g_strcmp0(known->load, load) == 0) {
            known->rows += rows;
            return;
        }
    }
    const Damage damage = {kind, g_strdup(load), rows};
    g_ptr_array_add(health->damage, g_memdup2(&damage, sizeof damage));
}

/* Counts rows by the stamp in `blamed`, which is SQL of the type of `column`. */
static bool read_damage(Warehouse *warehouse, Health *health, const char *kind, const char *source,
                        const char *where, const Column *column, const char *blamed, GError **error)
{
    g_autofree char *shown = sql_by_type(warehouse->dialect, "shown", column, blamed);
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "groups", "columns", shown, "source",
                                         source, "where", where, "groups", blamed, NULL);
    const bool is_end = column == health->history->table->layout->valid_to;
    for (guint row = 0; rows != NULL && row < rows->count; row++)
        add_damage(health, kind, load_with(health->history, rows_text(rows, row, 1), is_end),
                   rows_number(rows, row, 0));
    return rows != NULL;
}

static bool read_inversions(Warehouse *warehouse, Health *health, GError **error)
{
    const History *history = health->history;
    const Layout *layout = history->table->layout;
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *closed = cut_is_closed(history, "t");
    g_autofree char *adjacent = cut_adjoins(history, end, start);
    g_autofree char *apart = sql_unless(adjacent);
    g_autofree char *where = g_strdup_printf("%s < %s AND %s AND %s", end, start, closed, apart);
    return read_damage(warehouse, health, N_("ends-before-start"), history->table->sql, where,
                       layout->valid_to, end, error);
}

/* Each version is compared with the next of its key, which gets the blame. */
static bool read_overlaps(Warehouse *warehouse, Health *health, GError **error)
{
    const History *history = health->history;
    const Layout *layout = history->table->layout;
    const Column *stamp = layout_stamp_column(layout);
    g_autofree char *key = sql_columns("t", layout->key);
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *loaded = sql_column("t", stamp);
    g_autofree char *open = cut_is_open(history, "t");
    g_autofree char *source =
        sql_fill(warehouse->dialect, "neighbours", "table", history->table->sql, "key", key,
                 "start", start, "end", end, "loaded", loaded, "open", open, NULL);
    return read_damage(warehouse, health, N_("two-current-rows"), source,
                       "t.next_is_open = 1 AND t.open_so_far > 0", stamp, "t.next_loaded", error) &&
           read_damage(warehouse, health, N_("overlap"), source,
                       "t.next_start IS NOT NULL AND (t.is_open = 0 AND t.ends > t.next_start\n"
                       "    AND t.next_start >= t.starts OR t.is_open = 1 AND t.next_is_open = 0)",
                       stamp, "t.next_loaded", error);
}

static void suggest_index(const Dialect *dialect, Health *health, const GPtrArray *indexes,
                          const Column *column)
{
    const Table *table = health->history->table;
    if (indexes_lead_with(indexes, column))
        return;
    g_autofree char *plain = g_strdup_printf("ix_%s_%s", table->name, column->name);
    g_autofree char *name = sql_name(plain);
    g_autofree char *quoted = sql_column(NULL, column);
    g_ptr_array_add(health->indexes, sql_fill(dialect, "create_index", "index", name, "table",
                                              table->sql, "column", quoted, NULL));
}

static bool suggest_indexes(Warehouse *warehouse, Health *health, GError **error)
{
    const Layout *layout = health->history->table->layout;
    g_autoptr(GPtrArray) indexes = facts_indexes(warehouse, health->history->table, error);
    if (indexes == NULL)
        return false;
    suggest_index(warehouse->dialect, health, indexes, layout_stamp_column(layout));
    if (layout->shape == SHAPE_VERSIONED)
        suggest_index(warehouse->dialect, health, indexes, layout->valid_to);
    for (guint i = 0; i < layout->delta->len; i++)
        suggest_index(warehouse->dialect, health, indexes, layout->delta->pdata[i]);
    return true;
}

static int by_load(gconstpointer left, gconstpointer right)
{
    return g_strcmp0((*(const Damage *const *)left)->load, (*(const Damage *const *)right)->load);
}

Health *health_read(Warehouse *warehouse, const Table *table, GError **error)
{
    g_autoptr(Health) health = g_new0(Health, 1);
    health->damage = g_ptr_array_new_with_free_func(damage_free);
    health->indexes = text_list_new();
    health->history = history_read(warehouse, table, error);
    if (health->history == NULL)
        return NULL;
    const Layout *layout = health->history->table->layout;
    if (layout->shape == SHAPE_NONE || health->history->unreadable)
        return g_steal_pointer(&health);
    const bool versioned = layout->shape == SHAPE_VERSIONED;
    if ((versioned && !read_inversions(warehouse, health, error)) ||
        (versioned && layout->key->len > 0 && !health->history->many_current &&
         !read_overlaps(warehouse, health, error)) ||
        !suggest_indexes(warehouse, health, error))
        return NULL;
    g_ptr_array_sort(health->damage, by_load);
    return g_steal_pointer(&health);
}
