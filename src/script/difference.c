#include "script/difference.h"

#include "base/text.h"
#include "script/guard.h"
#include "sql/flatten.h"
#include "sql/quote.h"

/* SQLite limits the depth of an expression, so the terms of a wide row are joined in groups. */
enum { MOST_TERMS = 24 };

static char *join_terms(const GPtrArray *terms, guint first, guint count, const char *separator)
{
    const guint size = (count + MOST_TERMS - 1) / MOST_TERMS;
    g_autoptr(GPtrArray) parts = text_list_new();
    for (guint done = 0; done < count; done += size) {
        g_autofree char *group =
            size > 1 ? join_terms(terms, first + done, MIN(size, count - done), separator) : NULL;
        text_list_add(parts, size > 1 ? "(%s)" : "%s",
                      size > 1 ? group : (char *)terms->pdata[first + done]);
    }
    return text_join(parts, separator);
}

char *difference_signature_of(const Dialect *dialect, const GPtrArray *columns,
                              const GPtrArray *values)
{
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; i < columns->len; i++)
        g_ptr_array_add(terms, sql_by_type(dialect, "exact", columns->pdata[i], values->pdata[i]));
    g_autofree char *joint = sql_fill(dialect, "signature_joint", NULL);
    g_autofree char *separator = g_strconcat(joint, "\n    ", NULL);
    g_autofree char *joined = join_terms(terms, 0, terms->len, separator);
    return sql_fill(dialect, "signature_of", "values", joined, NULL);
}

char *difference_signature(const Dialect *dialect, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, columns)
        g_ptr_array_add(values, sql_column("t", column));
    return difference_signature_of(dialect, columns, values);
}

char *difference_same_key(const RowType *type, const char *left, const char *right)
{
    g_autoptr(GPtrArray) terms = text_list_new();
    FOR_EACH (const Column, column, type->key) {
        g_autofree char *one = sql_column(left, column);
        g_autofree char *other = sql_column(right, column);
        g_ptr_array_add(
            terms, sql_fill(type->dialect, "same_key_value", "left", one, "right", other, NULL));
    }
    return text_join(terms, " AND ");
}

char *difference_is_in(const RowType *type, const char *source)
{
    if (type->key->len == 0) {
        g_autofree char *signature = difference_signature(type->dialect, type->columns);
        return g_strdup_printf("%s\n    IN (SELECT %s\n    FROM %s AS t)", signature, signature,
                               source);
    }
    g_autofree char *key = sql_columns("t", type->key);
    g_autofree char *its_key = sql_columns("c", type->key);
    g_autofree char *same = difference_same_key(type, "c", "t");
    return sql_fill(type->dialect, "in_copy", "key", key, "copy_key", its_key, "same_key", same,
                    "copy", source, NULL);
}

/* Values that are equal only where their bytes are. */
static char *bytewise(const RowType *type, const char *alias)
{
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, type->columns) {
        g_autofree char *value = sql_column(alias, column);
        char *compared = sql_by_type(type->dialect, "bytewise", column, value);
        if (*compared == '\0') {
            g_autofree char *exact = sql_by_type(type->dialect, "exact", column, value);
            text_take(&compared, sql_fill(type->dialect, "exact_alone", "value", exact, NULL));
        }
        g_ptr_array_add(values, compared);
    }
    return sql_list(values);
}

static char *compare_by_key(const RowType *type, const char *old, const char *new)
{
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, type->columns) {
        g_autofree char *name = sql_column(NULL, column);
        text_list_add(values, "CASE WHEN x.sign > 0 THEN t.%s ELSE s.%s END AS %s", name, name,
                      name);
    }
    g_autofree char *either = sql_list(values);
    g_autofree char *columns = sql_columns("s", type->columns);
    g_autofree char *same_key = difference_same_key(type, "t", "s");
    g_autofree char *first = sql_column(NULL, type->key->pdata[0]);
    g_autofree char *left = bytewise(type, "t");
    g_autofree char *right = bytewise(type, "s");
    return sql_fill(type->dialect, "compare", "old", old, "new", new, "either", either, "columns",
                    columns, "same_key", same_key, "first", first, "left", left, "right", right,
                    NULL);
}

char *difference_signed(const RowType *type, const char *sign, const char *source,
                        const char *where)
{
    g_autofree char *columns = sql_columns("t", type->columns);
    return sql_fill(type->dialect, "signed_rows", "sign", sign, "columns", columns, "source",
                    source, "where", where, NULL);
}

static char *sum_by(const RowType *type, const GPtrArray *selects, const GPtrArray *compared)
{
    g_autofree char *rows = text_join(selects, "\nUNION ALL ");
    g_autofree char *columns = sql_columns("t", type->columns);
    g_autofree char *signature = difference_signature(type->dialect, compared);
    return sql_fill(type->dialect, "sum_of_rows", "rows", rows, "columns", columns, "signature",
                    signature, NULL);
}

char *difference_sum(const RowType *type, const GPtrArray *selects)
{
    return sum_by(type, selects, type->columns);
}

/* Most rows are on both sides. Grouping drops those, so that only the rest need be numbered. */
static char *compare_as_multisets(const RowType *type, const char *old, const char *new,
                                  const GPtrArray *compared)
{
    g_autofree char *come = difference_signed(type, "1", new, "1 = 1");
    g_autofree char *go = difference_signed(type, "-1", old, "1 = 1");
    g_autofree char *signature = difference_signature(type->dialect, compared);
    g_autoptr(GPtrArray) selects = text_list_new();
    g_ptr_array_add(selects, sql_fill(type->dialect, "unbalanced_rows", "come", come, "go", go,
                                      "old", old, "new", new, "signature", signature, NULL));
    return sum_by(type, selects, compared);
}

char *difference_between(const RowType *type, const char *old, const char *new,
                         const GPtrArray *compared)
{
    return type->key->len > 0 ? compare_by_key(type, old, new)
                              : compare_as_multisets(type, old, new, compared);
}

char *difference_side(const RowType *type, const char *difference, int sign)
{
    g_autofree char *columns = sql_columns("t", type->columns);
    return sql_fill(type->dialect, "side", "columns", columns, "source", difference, "relation",
                    sign > 0 ? ">" : "<", NULL);
}

char *difference_applied(const RowType *type, const char *state, const char *difference)
{
    g_autofree char *columns = sql_columns("t", type->columns);
    if (type->key->len > 0) {
        g_autofree char *go = difference_side(type, difference, -1);
        g_autofree char *come = difference_side(type, difference, 1);
        g_autofree char *same_key = difference_same_key(type, "s", "t");
        g_autofree char *first = sql_column(NULL, type->key->pdata[0]);
        return sql_fill(type->dialect, "applied", "columns", columns, "state", state, "go", go,
                        "come", come, "same_key", same_key, "first", first, NULL);
    }
    g_autoptr(GPtrArray) selects = text_list_new();
    g_ptr_array_add(selects, difference_signed(type, "1", state, "1 = 1"));
    g_ptr_array_add(selects, difference_signed(type, "t." DIFFERENCE_SIGN, difference, "1 = 1"));
    g_autofree char *sum = difference_sum(type, selects);
    return difference_side(type, sum, 1);
}

char *difference_totals(const RowType *type, const char *difference, bool with_fingerprint)
{
    g_autofree char *signature = difference_signature(type->dialect, type->columns);
    g_autofree char *hash = with_fingerprint
                                ? sql_fill(type->dialect, "row_hash", "signature", signature, NULL)
                                : g_strdup("0");
    g_autofree char *key = sql_columns("t", type->key);
    g_autofree char *rows =
        sql_fill(type->dialect, type->key->len > 0 ? "changes_by_key" : "changes_by_row", "source",
                 difference, "key", key, "hash", hash, NULL);
    g_autofree char *totals = sql_fill(type->dialect, "totals_of_changes", "source", rows, NULL);
    return sql_flatten(type->dialect, totals);
}

bool difference_digest(Warehouse *warehouse, const RowType *type, const char *difference,
                       Digest *digest, GError **error)
{
    g_autofree char *totals = difference_totals(type, difference, true);
    g_autoptr(Rows) rows = warehouse_query(warehouse, error, "SELECT t.* FROM %s AS t", totals);
    if (rows == NULL)
        return false;
    digest->counts =
        (Counts){rows_number(rows, 0, 0), rows_number(rows, 0, 1), rows_number(rows, 0, 2)};
    g_strlcpy(digest->fingerprint, rows_text(rows, 0, 3), sizeof digest->fingerprint);
    return true;
}

void difference_append_guard(GString *sql, const Plan *plan, const char *table, const RowType *type,
                             const char *difference, const Digest *digest)
{
    const Counts *counts = &digest->counts;
    const char *const names[] = {"inserted", "changed", "deleted"};
    const gint64 rows[] = {counts->inserted, counts->changed, counts->deleted};
    g_autoptr(GArray) aggregates = aggregates_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *count = g_strdup_printf("%" G_GINT64_FORMAT, rows[i]);
        aggregates_add(aggregates, names[i], NULL, NULL, count);
    }
    aggregates_add(aggregates, "fingerprint", NULL, NULL, digest->fingerprint);
    g_autofree char *totals = difference_totals(type, difference, true);
    guard_append(sql, plan,
                 &(Guard){.stops_if = "a row has changed",
                          table,
                          "rows that differ",
                          totals,
                          .rows = -1,
                          .aggregates = aggregates});
}

void difference_append_table(GString *sql, const RowType *type, const char *table,
                             const char *model, const char *integers)
{
    g_autofree char *copied = sql_copied_columns(type->dialect, type->columns);
    g_autofree char *columns = g_strconcat(integers, ", ", copied, NULL);
    sql_append(sql, type->dialect, "make_copy", "copy", table, "columns", columns, "source", model,
               "where", "1 = 0", NULL);
}
