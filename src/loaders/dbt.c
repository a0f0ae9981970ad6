/* dbt snapshots. */
#include "base/i18n.h"
#include "catalog/layout.h"
#include "loaders/book.h"
#include "plan/loader.h"
#include "sql/quote.h"

static bool claim_all(Warehouse *warehouse G_GNUC_UNUSED, Catalog *catalog,
                      GError **error G_GNUC_UNUSED)
{
    FOR_EACH (Table, table, catalog->tables) {
        if (layout_claim(table, "dbt", "dbt_valid_from", "dbt_valid_to") != NULL)
            table->internal = strstr(table->name, "__dbt_tmp") != NULL;
    }
    return true;
}

static bool may_be_source_time(const Dialect *dialect, const Column *column)
{
    const bool is_time =
        column->type == TYPE_TIME || column->type == TYPE_ZONED || column->type == TYPE_DATE;
    return g_ascii_strncasecmp(column->name, "dbt_", strlen("dbt_")) != 0 &&
           (is_time || (!dialect->has_time_types &&
                        (column->type == TYPE_TEXT || column->type == TYPE_OTHER)));
}

/* A tombstone starts when the run noticed the deletion, whatever the strategy. */
static char *is_no_tombstone(const Dialect *dialect, const Table *table)
{
    const Column *deleted = table_column(table, "dbt_is_deleted");
    if (deleted == NULL)
        return g_strdup("1 = 1");
    g_autofree char *tombstone = sql_names_one_of(dialect, "t", deleted, NAMES("true", "1"));
    return sql_unless(tombstone);
}

/* With the timestamp strategy, or updated_at, dbt copies a source column into dbt_valid_from. */
static bool inspect(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Table *table = timeline->table;
    const Layout *layout = table->layout;
    if (!layout_has_loads(layout) || layout->loaded_at != NULL || timeline->rows == 0)
        return true;
    g_autofree char *real = is_no_tombstone(warehouse->dialect, table);
    g_autofree char *start = sql_column("t", layout->valid_from);
    FOR_EACH (const Column, column, table->columns) {
        if (!may_be_source_time(warehouse->dialect, column))
            continue;
        g_autofree char *name = sql_column("t", column);
        g_autofree char *where = g_strdup_printf(
            "%s AND (%s <> %s OR %s IS NULL AND %s IS NOT NULL)", real, name, start, name, start);
        bool differs = false;
        if (!warehouse_any(warehouse, table->sql, where, &differs, error))
            return false;
        if (!differs) {
            checks_add(timeline->checks, CHECK_BLOCKER, "source-time",
                       N_("In %s, %s is a copy of %s: it holds the source's time, so a late row "
                          "looks older than its load. Add a column with the run's time to the "
                          "snapshot (current_timestamp as loaded_at), and set loaded_at and key in "
                          "the table's rule."),
                       table->label, layout->valid_from->name, column->name);
            break;
        }
    }
    return true;
}

const Loader loader_dbt = {.name = "dbt", .recogniser = {.claim = claim_all, .inspect = inspect}};
