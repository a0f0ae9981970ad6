#include "shapes/fingerprint.h"

#include "base/i18n.h"
#include "sql/quote.h"

typedef struct {
    const Column *column;
    char *expression;
    const char *newest; /* what the timeline holds, for the stamps */
    bool is_stamp;
    const char *value;
} Measure;

static void measure_clear(gpointer data)
{
    g_free(((Measure *)data)->expression);
}

static void add_measure(GArray *measures, Measure measure, const char *when)
{
    g_autofree char *name = sql_column("t", measure.column);
    measure.expression = when != NULL ? g_strdup_printf("MAX(CASE WHEN %s THEN %s END)", when, name)
                                      : g_strdup_printf("MAX(%s)", name);
    g_array_append_val(measures, measure);
}

static GArray *choose_measures(const Timeline *timeline, const Totals *totals)
{
    const Layout *layout = timeline->table->layout;
    const Load *newest = timeline_newest(timeline);
    const bool versioned = timeline->closes;
    GArray *measures = g_array_new(FALSE, FALSE, sizeof(Measure));
    g_array_set_clear_func(measures, measure_clear);
    if (!timeline->unsorted && !timeline->unreadable && newest != NULL) {
        g_autofree char *real = timeline->has_ghosts ? cut_is_no_ghost(timeline, "t") : NULL;
        g_autofree char *closed = versioned ? cut_is_closed(timeline, "t") : NULL;
        const bool plain = !timeline->has_undated && !timeline->has_ghosts;
        add_measure(measures,
                    (Measure){layout_stamp_column(layout), .newest = newest->last_start,
                              .is_stamp = versioned && plain, .value = totals->start},
                    real);
        if (versioned)
            add_measure(measures,
                        (Measure){layout->valid_to, .newest = newest->last_end,
                                  .is_stamp = plain && !cut_follows_keys(layout),
                                  .value = totals->end},
                        closed);
    }
    const Column *identity = table_identity(timeline->table);
    if (identity != NULL && identity->type == TYPE_INTEGER)
        add_measure(measures, (Measure){identity, .value = totals->identity}, NULL);
    return measures;
}

static char *condition_of(const Dialect *dialect, const GArray *measures, gint64 rows)
{
    g_autofree char *count = sql_fill(dialect, "count", NULL);
    GString *holds = g_string_new(NULL);
    g_string_printf(holds, "%s = %" G_GINT64_FORMAT, count, rows);
    for (guint i = 0; rows > 0 && i < measures->len; i++) {
        const Measure *measure = &g_array_index(measures, Measure, i);
        g_autofree char *literal = sql_value(dialect, measure->column, measure->value);
        g_string_append_printf(holds, "\n    AND %s%s%s %s", measure->expression,
                               strlen(measure->expression) > 30 ? "\n        " : " ",
                               measure->value != NULL ? "=" : "IS", literal);
    }
    return g_string_free(holds, FALSE);
}

char *fingerprint_of(const Timeline *timeline, const Totals *totals)
{
    g_autoptr(GArray) measures = choose_measures(timeline, totals);
    return condition_of(timeline->catalog->dialect, measures, totals->rows);
}

static bool is_newer(const Measure *measure, const char *value)
{
    Moment found;
    Moment known;
    return measure->is_stamp && moment_parse(value, &found) &&
           (!moment_parse(measure->newest, &known) || moment_compare(found, known) > 0);
}

bool fingerprint_fail_stale(const Timeline *timeline, GError **error)
{
    return error_set(error, ERROR_STALE,
                     _("%s changed while the plan was being made. Nothing was changed. Pause its "
                       "loader, and try again."),
                     timeline->table->label);
}

char *fingerprint_read(Warehouse *warehouse, const Timeline *timeline, const char *where,
                       gint64 *rows, GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    g_autoptr(GArray) measures = choose_measures(timeline, &(Totals){0});
    g_autoptr(GString) columns = g_string_new(NULL);
    for (guint i = 0; i < measures->len; i++) {
        const Measure *measure = &g_array_index(measures, Measure, i);
        g_autofree char *shown =
            sql_by_type(dialect, "shown", measure->column, measure->expression);
        g_string_append_printf(columns, ", %s", shown);
    }
    g_autoptr(Rows) found = warehouse_ask(warehouse, error, "totals", "columns", columns->str,
                                          "source", timeline->table->sql, "where", where, NULL);
    if (found == NULL)
        return NULL;
    *rows = rows_number(found, 0, 0);
    for (guint i = 0; i < measures->len; i++) {
        Measure *measure = &g_array_index(measures, Measure, i);
        measure->value = rows_text(found, 0, i + 1);
        if (is_newer(measure, measure->value)) {
            fingerprint_fail_stale(timeline, error);
            return NULL;
        }
    }
    return condition_of(dialect, measures, *rows);
}

char *fingerprint_differs(Warehouse *warehouse, const Timeline *timeline, GError **error)
{
    gint64 rows = 0;
    g_autofree char *holds = fingerprint_read(warehouse, timeline, "1 = 1", &rows, error);
    if (holds == NULL || (rows != timeline->rows && !fingerprint_fail_stale(timeline, error)))
        return NULL;
    return sql_fill(warehouse->dialect, "differs", "holds", holds, "source", timeline->table->sql,
                    "filter", "", NULL);
}
