#include "script/guard.h"

#include "base/text.h"
#include "sql/quote.h"

static char *told(const Dialect *dialect, const Column *column, const char *value)
{
    static const Column number = {.declared = "", .type = TYPE_INTEGER};
    return sql_by_type(dialect, "told", column != NULL ? column : &number, value);
}

static char *filter_of(const Guard *guard)
{
    return guard->where != NULL ? g_strconcat("\nWHERE ", guard->where, NULL) : g_strdup("");
}

/* The parts of a query that gives the aggregates as text, unless all are as expected. */
typedef struct {
    const Dialect *dialect;
    GString *expected;
    GPtrArray *columns;
    GPtrArray *texts;
    GPtrArray *tests;
} Comparison;

static void compare(const Comparison *self, const Aggregate *aggregate, bool is_count)
{
    g_autofree char *alias = g_strdelimit(g_strdup(aggregate->name), " ", '_');
    g_autofree char *value = g_strconcat("t.", alias, NULL);
    g_autofree char *words =
        is_count ? g_strdup("")
                 : g_strdup_printf("%s%s ", self->texts->len > 0 ? ", " : "", aggregate->name);
    g_autofree char *literal = aggregate->column != NULL
                                   ? sql_value(self->dialect, aggregate->column, aggregate->value)
                                   : g_strdup(aggregate->value);
    g_string_append_printf(self->expected, "%s%s", words,
                           aggregate->value != NULL ? aggregate->value : "none");
    if (aggregate->expression != NULL)
        text_list_add(self->columns, "%s AS %s", aggregate->expression, alias);
    if (!is_count)
        g_ptr_array_add(self->texts, sql_text(self->dialect, words));
    g_ptr_array_add(self->texts, told(self->dialect, aggregate->column, value));
    text_list_add(self->tests, "%s %s %s", value, aggregate->value != NULL ? "=" : "IS", literal);
}

static char *other_aggregates(const Dialect *dialect, const Guard *guard, GString *expected)
{
    g_autoptr(GPtrArray) columns = text_list_new();
    g_autoptr(GPtrArray) texts = text_list_new();
    g_autoptr(GPtrArray) tests = text_list_new();
    const Comparison comparison = {dialect, expected, columns, texts, tests};
    g_autofree char *count = sql_fill(dialect, "count", NULL);
    g_autofree char *rows = g_strdup_printf("%" G_GINT64_FORMAT, guard->rows);
    if (guard->rows >= 0)
        compare(&comparison, &(Aggregate){"total", count, NULL, rows}, true);
    for (guint i = 0; i < guard->aggregates->len; i++)
        compare(&comparison, &g_array_index(guard->aggregates, Aggregate, i), false);
    g_autofree char *list = sql_series(columns, ",");
    g_autofree char *filter = filter_of(guard);
    g_autofree char *source = guard->rows >= 0
                                  ? sql_fill(dialect, "aggregated", "columns", list, "source",
                                             guard->source, "filter", filter, NULL)
                                  : g_strdup(guard->source);
    g_autofree char *joint = sql_fill(dialect, "joint", NULL);
    g_autofree char *text = sql_series(texts, joint);
    g_autofree char *holds = sql_series(tests, " AND");
    return sql_fill(dialect, "other_aggregates", "text", text, "source", source, "holds", holds,
                    NULL);
}

/* Appends to the message what is known now, and returns the SQL for its rest. */
static char *finding_of(const Dialect *dialect, const Guard *guard, GString *message)
{
    if (guard->table == NULL)
        return g_strdup(guard->found);
    g_string_append_printf(message, "%s: %s: expected ", guard->table, guard->what);
    if (guard->equals != NULL)
        return sql_fill(dialect, "unequal", "found", guard->found, "expected", guard->equals, NULL);
    if (guard->source == NULL) {
        g_string_append_printf(message, "%s, found ", guard->expected);
        return g_strdup(guard->found);
    }
    if (guard->aggregates != NULL && guard->aggregates->len > 0) {
        char *found = other_aggregates(dialect, guard, message);
        g_string_append(message, "; found ");
        return found;
    }
    g_autofree char *rows = g_strdup_printf("%" G_GINT64_FORMAT, guard->rows);
    g_autofree char *filter = filter_of(guard);
    const bool may_be_fewer = guard->at_most && guard->rows > 0;
    g_string_append_printf(message, "%s%s, found ", may_be_fewer ? "at most " : "", rows);
    return sql_fill(dialect, may_be_fewer ? "higher_count" : "other_count", "rows", rows, "source",
                    guard->source, "filter", filter, NULL);
}

static bool reads_large_table(const Plan *plan, const Guard *guard)
{
    for (guint i = 0; guard->source != NULL && i < plan->targets->len; i++) {
        const Target *target = plan->targets->pdata[i];
        if (target->timeline != NULL && table_is_slow_to_scan(target->timeline->rows) &&
            strstr(guard->source, target->table->sql) != NULL)
            return true;
    }
    return false;
}

void guard_append(GString *sql, const Plan *plan, const Guard *guard)
{
    const Dialect *dialect = plan->catalog->dialect;
    const Refusal why = guard->why != 0 ? guard->why : REFUSAL_STALE;
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, DB_REFUSAL_START "%s: ", db_refusal_name(why));
    g_autofree char *found = finding_of(dialect, guard, message);
    g_autofree char *text = sql_long_text(dialect, message->str);
    g_autofree char *whole = sql_fill(dialect, "message", "text", text, "found", found, NULL);
    if (strchr(whole, '%') != NULL)
        text_take(&whole, sql_fill(dialect, "message_with_percent", "value", whole, NULL));
    g_autofree char *tag = sql_dollar_tag("$guard", whole);
    sql_append(sql, dialect, reads_large_table(plan, guard) ? "refuse_by_scan" : "refuse", "value",
               whole, "tag", tag, "number", (const char[]){(char)('0' + why), '\0'}, NULL);
    if (guard->stops_if != NULL &&
        !g_ptr_array_find_with_equal_func(plan->work->stops, guard->stops_if, g_str_equal, NULL))
        g_ptr_array_add(plan->work->stops, (gpointer)guard->stops_if);
}

void guard_add(Plan *plan, GuardPoint point, const Guard *guard)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    guard_append(sql, plan, guard);
    if (!g_ptr_array_find_with_equal_func(plan->work->guards[point], sql->str, g_str_equal, NULL))
        g_ptr_array_add(plan->work->guards[point], g_strdup(sql->str));
}

void guard_append_all(GString *sql, const Plan *plan, GuardPoint point)
{
    FOR_EACH (const char, guard, plan->work->guards[point])
        g_string_append(sql, guard);
}
