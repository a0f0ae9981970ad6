#include "shapes/fingerprint.h"

#include "base/i18n.h"
#include "script/guard.h"
#include "sql/quote.h"

static const char newest_start[] = "newest stamp";
static const char newest_end[] = "newest end";

static void add_maximum(GArray *aggregates, const char *name, const Column *column,
                        const char *when, const char *value)
{
    g_autofree char *quoted = sql_column("t", column);
    g_autofree char *maximum = when != NULL
                                   ? g_strdup_printf("MAX(CASE WHEN %s THEN %s END)", when, quoted)
                                   : g_strdup_printf("MAX(%s)", quoted);
    aggregates_add(aggregates, name, maximum, column, value);
}

GArray *fingerprint_of(const Timeline *timeline, const Totals *totals)
{
    const Layout *layout = timeline->table->layout;
    GArray *aggregates = aggregates_new();
    if (!timeline->unsorted && !timeline->unreadable && timeline_newest(timeline) != NULL) {
        g_autofree char *real = timeline->has_ghosts ? cut_is_no_ghost(timeline, "t") : NULL;
        g_autofree char *closed = timeline->closes ? cut_is_closed(timeline, "t") : NULL;
        add_maximum(aggregates, newest_start, layout_stamp_column(layout), real, totals->start);
        if (timeline->closes)
            add_maximum(aggregates, newest_end, layout->valid_to, closed, totals->end);
    }
    const Column *identity = table_identity(timeline->table);
    if (identity != NULL && identity->type == TYPE_INTEGER)
        add_maximum(aggregates, "highest id", identity, NULL, totals->identity);
    return aggregates;
}

static bool is_newer(const Timeline *timeline, const Aggregate *aggregate)
{
    const bool is_start = aggregate->name == newest_start;
    if (!timeline->closes || timeline->has_undated || timeline->has_ghosts ||
        !(is_start ||
          (aggregate->name == newest_end && !cut_follows_keys(timeline->table->layout))))
        return false;
    const Load *newest = timeline_newest(timeline);
    Moment found;
    Moment known;
    return moment_parse(aggregate->value, &found) &&
           (!moment_parse(is_start ? newest->last_start : newest->last_end, &known) ||
            moment_compare(found, known) > 0);
}

bool fingerprint_fail_stale(const Timeline *timeline, GError **error)
{
    return error_set(error, ERROR_STALE,
                     _("%s changed while the plan was being made. Nothing was changed. Pause its "
                       "loader, and try again."),
                     timeline->table->label);
}

GArray *fingerprint_read(Warehouse *warehouse, const Timeline *timeline, const char *where,
                         gint64 *rows, GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    g_autoptr(GArray) aggregates = fingerprint_of(timeline, &(Totals){0});
    g_autoptr(GString) columns = g_string_new(NULL);
    for (guint i = 0; i < aggregates->len; i++) {
        const Aggregate *aggregate = &g_array_index(aggregates, Aggregate, i);
        g_autofree char *shown =
            sql_by_type(dialect, "shown", aggregate->column, aggregate->expression);
        g_string_append_printf(columns, ", %s", shown);
    }
    g_autoptr(Rows) found = warehouse_ask(warehouse, error, "totals", "columns", columns->str,
                                          "source", timeline->table->sql, "where", where, NULL);
    if (found == NULL)
        return NULL;
    *rows = rows_number(found, 0, 0);
    for (guint i = 0; i < aggregates->len; i++) {
        Aggregate *aggregate = &g_array_index(aggregates, Aggregate, i);
        aggregate->value = g_strdup(rows_text(found, 0, i + 1));
        if (is_newer(timeline, aggregate)) {
            fingerprint_fail_stale(timeline, error);
            return NULL;
        }
    }
    return g_steal_pointer(&aggregates);
}

bool fingerprint_guard(Warehouse *warehouse, Plan *plan, const Timeline *timeline, GError **error)
{
    const Table *table = timeline->table;
    gint64 rows = 0;
    g_autoptr(GArray) aggregates = fingerprint_read(warehouse, timeline, "1 = 1", &rows, error);
    if (aggregates == NULL || (rows != timeline->rows && !fingerprint_fail_stale(timeline, error)))
        return false;
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.stops_if = "a load has come or gone",
                       table->label,
                       "rows",
                       table->sql,
                       .rows = rows,
                       .aggregates = aggregates});
    return true;
}
