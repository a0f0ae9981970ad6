#include "shapes/checkpointed/recast.h"

#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

typedef struct {
    Warehouse *warehouse;
    Plan *plan;
    const Part *part;
    const Shadow *shadow;
    const char *rows;
    GPtrArray *kept;   /* of Column: today's that the shadow has too */
    GPtrArray *added;  /* and the others */
    GPtrArray *values; /* the SQL for each kept one, on alias t */
    bool is_refused;
} Recast;

/* A query that the server refuses, as it does a cast that cannot work, counts as finding some. */
static bool finds_rows(const Recast *self, const char *source, const char *where, bool *any,
                       GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (warehouse_any(self->warehouse, source, where, any, &failure))
        return true;
    *any = true;
    return warehouse_tolerates(failure, error);
}

static char *signature_of(const Recast *self, const Column *column, const char *value)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_ptr_array_add(columns, (gpointer)column);
    g_ptr_array_add(values, (gpointer)value);
    return difference_signature_of(self->warehouse->dialect, columns, values);
}

/* A value fits another type if it comes back from there as it was. */
static bool convert(Recast *self, const Column *column, const Column *old, GError **error)
{
    const Dialect *dialect = self->warehouse->dialect;
    g_autofree char *stored = sql_column("t", old);
    const bool is_same = text_same(column->declared, old->declared);
    g_autofree char *value =
        is_same ? g_strdup(stored) : sql_by_type(dialect, "typed", column, stored);
    g_autofree char *name = sql_column(NULL, column);
    text_list_add(self->values, "%s AS %s", value, name);
    g_ptr_array_add(self->kept, (gpointer)column);
    g_autofree char *back = sql_by_type(dialect, "typed", old, value);
    g_autofree char *before = signature_of(self, old, stored);
    g_autofree char *after = signature_of(self, old, back);
    g_autofree char *where =
        g_strdup_printf("%s <> %s%s%s%s", before, after, column->nullable ? "" : " OR ",
                        column->nullable ? "" : stored, column->nullable ? "" : " IS NULL");
    bool loses = !dialect->has_time_types && column->type != old->type;
    if (!loses && (!is_same || (old->nullable && !column->nullable)) &&
        !finds_rows(self, self->rows, where, &loses, error))
        return false;
    self->is_refused |= loses;
    if (loses)
        checks_add(self->plan->checks, CHECK_FINAL, "history-gone",
                   N_("The column %s of %s was %s then, and its values do not fit it as it is now. "
                      "Change it back first."),
                   column->name, self->part->table->label, old->declared);
    return true;
}

static bool match_columns(Recast *self, GError **error)
{
    const Table *table = self->part->table;
    FOR_EACH (Column, column, self->part->columns) {
        const Column *old = shadow_column(self->shadow, column);
        if (old != NULL && !convert(self, column, old, error))
            return false;
        if (old != NULL)
            continue;
        g_ptr_array_add(self->added, column);
        checks_add(self->plan->checks, CHECK_WARNING, "column-added",
                   N_("The column %s was added to %s since. It stays as it is, and rows that "
                      "return get its default."),
                   column->name, table->label);
    }
    FOR_EACH (const Column, old, self->shadow->columns) {
        const Column *column = table_column(table, old->name);
        if (column == NULL || column->generated)
            checks_add(self->plan->checks, CHECK_BLOCKER, "history-gone",
                       N_("The column %s of %s is gone, so its values cannot come back. Add it "
                          "again, or accept this to restore the others."),
                       old->name, table->label);
    }
    return true;
}

/* Today's key must have been one then too. */
static bool check_key(Recast *self, const char *wanted, GError **error)
{
    const GPtrArray *key = self->part->type.key;
    bool fails = self->kept->len == 0;
    g_autoptr(GString) where = g_string_new("t.loadrewind_rows > 1");
    FOR_EACH (const Column, column, key) {
        g_autofree char *name = sql_column("t", column);
        g_string_append_printf(where, " OR %s IS NULL", name);
        fails |= g_ptr_array_find(self->added, column, NULL);
    }
    g_autofree char *columns = sql_columns("t", key);
    g_autofree char *groups =
        g_strdup_printf("(SELECT %s, COUNT(*) AS loadrewind_rows FROM %s AS t GROUP BY %s)",
                        columns, wanted, columns);
    if (!fails && key->len > 0 && !finds_rows(self, groups, where->str, &fails, error))
        return false;
    self->is_refused |= fails;
    if (fails)
        checks_add(self->plan->checks, CHECK_FINAL, "history-gone",
                   N_("The rows that %s held then do not fit the key that it has now. Drop that "
                      "key first."),
                   self->part->table->label);
    return true;
}

/* What a row that returns gets in a column that it never had. *lacks is set where nothing will do.
 */
static char *default_of(const Recast *self, const Column *column, bool *lacks, GError **error)
{
    const Dialect *dialect = self->warehouse->dialect;
    g_autofree char *name = sql_text(dialect, column->name);
    g_autofree char *question =
        table_fill(dialect, self->part->table, "column_default", "column", name);
    g_autoptr(Rows) rows = warehouse_query(self->warehouse, error, "%s", question);
    if (rows == NULL)
        return NULL;
    const char *stated = rows_text(rows, 0, 0);
    const bool is_usable = stated != NULL && !column->identity && sql_name_is_safe(stated);
    *lacks = !is_usable && (stated != NULL || column->identity || !column->nullable);
    g_autofree char *value = g_strdup_printf("(%s)", is_usable ? stated : "NULL");
    return sql_by_type(dialect, "typed", column, value);
}

/* `wanted` with the added columns too: by key their values of today, else their defaults. */
static char *widened(const Recast *self, const char *wanted, const Column **unfilled,
                     GError **error)
{
    const Part *part = self->part;
    const GPtrArray *key = part->type.key;
    g_autofree char *first = key->len > 0 ? sql_column("s", key->pdata[0]) : NULL;
    g_autoptr(GString) sql = g_string_new("(SELECT t.*");
    FOR_EACH (const Column, column, self->added) {
        bool lacks = false;
        g_autofree char *value = default_of(self, column, &lacks, error);
        g_autofree char *name = sql_column(NULL, column);
        if (value == NULL)
            return NULL;
        *unfilled = lacks ? column : *unfilled;
        if (first != NULL)
            text_take(&value, g_strdup_printf("CASE WHEN %s IS NULL THEN %s ELSE s.%s END", first,
                                              value, name));
        g_string_append_printf(sql, ",\n    %s AS %s", value, name);
    }
    g_autofree char *same_key = difference_same_key(&part->type, "s", "t");
    g_string_append_printf(sql, "\nFROM %s AS t", wanted);
    if (first != NULL)
        g_string_append_printf(sql, "\nLEFT JOIN %s AS s ON %s", part->rows, same_key);
    return g_strconcat(sql->str, ")", NULL);
}

static bool check_returning(Recast *self, const char *difference, const Column *unfilled,
                            GError **error)
{
    g_autofree char *totals = difference_totals(&self->part->type, difference, false);
    bool any = false;
    if (unfilled != NULL && !warehouse_any(self->warehouse, totals, "t.inserted > 0", &any, error))
        return false;
    self->is_refused |= any;
    if (any)
        checks_add(self->plan->checks, CHECK_FINAL, "history-gone",
                   N_("Rows that return to %s have no value for the column %s, which was added "
                      "since. Give it a plain default, or allow NULL."),
                   self->part->table->label, unfilled->name);
    return true;
}

bool recast_difference(Warehouse *warehouse, Plan *plan, const Part *part, const Shadow *shadow,
                       const char *rows, char **difference, GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    g_autoptr(GPtrArray) values = text_list_new();
    Recast self = {warehouse, plan, part, shadow, rows, kept, added, values, false};
    if (!match_columns(&self, error))
        return false;
    g_autofree char *list = sql_list(values);
    g_autofree char *wanted = g_strdup_printf("(SELECT %s\nFROM %s AS t)", list, rows);
    if (!self.is_refused && !check_key(&self, wanted, error))
        return false;
    if (self.is_refused)
        return true;
    const Column *unfilled = NULL;
    g_autofree char *whole =
        added->len > 0 ? widened(&self, wanted, &unfilled, error) : g_strdup(wanted);
    g_autofree char *between =
        whole != NULL ? difference_between(&part->type, part->rows, whole, kept) : NULL;
    if (between == NULL || !check_returning(&self, between, unfilled, error))
        return false;
    *difference = self.is_refused ? NULL : g_steal_pointer(&between);
    return true;
}
