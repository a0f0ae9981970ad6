#include "script/replay.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "sql/quote.h"

/* A row as it is in the table, as the copy holds it, or as the change made it of that. */
typedef enum { IMAGE_TABLE, IMAGE_OLD, IMAGE_NEW } Image;

static char *value_in(const Dialect *dialect, const Change *change, const Column *column,
                      Image image)
{
    for (guint i = 0; image == IMAGE_NEW && i < change->assignments->len; i++) {
        const Assignment *assignment = &g_array_index(change->assignments, Assignment, i);
        if (assignment->column == column) {
            g_autofree char *literal = sql_value(dialect, column, assignment->value);
            return sql_by_type(dialect, "typed", column, literal);
        }
    }
    return sql_column(image == IMAGE_TABLE ? "t" : "c", column);
}

static Image image_before(const Change *change)
{
    return change->backwards ? IMAGE_NEW : IMAGE_OLD;
}

static Image image_after(const Change *change)
{
    return change->backwards ? IMAGE_OLD : IMAGE_NEW;
}

/* One value that differs whenever two rows differ in any byte. */
static char *signature(const Dialect *dialect, const Change *change, Image image)
{
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; i < change->columns->len; i++) {
        const Column *column = change->columns->pdata[i];
        g_autofree char *value = value_in(dialect, change, column, image);
        g_ptr_array_add(terms, sql_by_type(dialect, "exact", column, value));
    }
    g_autofree char *joint = sql_fill(dialect, "signature_joint", NULL);
    g_autofree char *separator = g_strconcat(joint, "\n    ", NULL);
    g_autofree char *values = text_join(terms, separator);
    return sql_fill(dialect, "signature", "values", values, NULL);
}

static char *is_same_row(const Dialect *dialect, const Change *change)
{
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; i < change->key->len; i++) {
        g_autofree char *now = sql_column("t", change->key->pdata[i]);
        g_autofree char *then =
            value_in(dialect, change, change->key->pdata[i], image_before(change));
        text_list_add(terms, "%s = %s", now, then);
    }
    g_autofree char *now = signature(dialect, change, IMAGE_TABLE);
    g_autofree char *then = signature(dialect, change, image_before(change));
    text_list_add(terms, "%s\n    = %s", now, then);
    return text_join(terms, "\n    AND ");
}

char *replay_match(const Dialect *dialect, const Change *change)
{
    if (change->backwards && !change_is_update(change))
        return NULL;
    g_autofree char *copy = copies_of(change, dialect);
    if (change_is_keyless(change)) {
        g_autofree char *now = signature(dialect, change, IMAGE_TABLE);
        g_autofree char *then = signature(dialect, change, image_before(change));
        return g_strdup_printf("%s\n    IN (SELECT %s\n    FROM %s AS c)", now, then, copy);
    }
    g_autofree char *same = is_same_row(dialect, change);
    return g_strdup_printf("EXISTS (SELECT 1 FROM %s AS c\n    WHERE %s)", copy, same);
}

bool replay_count_missing(Warehouse *warehouse, const Change *change, gint64 *missing,
                          GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *copy = copies_of(change, dialect);
    g_autofree char *same = is_same_row(dialect, change);
    g_autofree char *now = signature(dialect, change, IMAGE_TABLE);
    g_autofree char *then = signature(dialect, change, image_before(change));
    g_autoptr(Rows) rows = warehouse_ask(
        warehouse, error, change_is_keyless(change) ? "count_missing_alike" : "count_missing",
        "copy", copy, "table", change->table->sql, "same", same, "signature", now, "copy_signature",
        then, NULL);
    *missing = rows != NULL ? rows_number(rows, 0, 0) : 0;
    return rows != NULL;
}

static char *count_of(const Dialect *dialect, const char *table)
{
    g_autofree char *count = sql_fill(dialect, "count", NULL);
    return g_strdup_printf("(SELECT %s FROM %s)", count, table);
}

char *replay_expected(const Dialect *dialect, const Change *change)
{
    g_autofree char *copy = copies_of(change, dialect);
    return change->rows >= 0 ? g_strdup_printf("%" G_GINT64_FORMAT, change->rows)
                             : count_of(dialect, copy);
}

void replay_append_copy(GString *sql, const Dialect *dialect, const Change *change, CopyKind kind,
                        const char *copy, const char *source, const char *where)
{
    /* Checks and later plans read the layout's columns from a copy, generated or not. */
    g_autoptr(GPtrArray) copied = change->role == ROLE_ROWS && !change->replay
                                      ? layout_columns(change->table)
                                      : g_ptr_array_ref(change->columns);
    g_autoptr(GPtrArray) values = text_list_new();
    for (guint i = 0; i < copied->len; i++) {
        const Column *column = copied->pdata[i];
        g_autofree char *value = sql_column("t", column);
        g_autofree char *name = sql_column(NULL, column);
        g_autofree char *plain = sql_by_type(dialect, "copied_identity", column, value);
        if (column->identity && !g_str_equal(plain, value))
            text_list_add(values, "%s AS %s", plain, name);
        else
            g_ptr_array_add(values, g_steal_pointer(&value));
    }
    g_autofree char *columns = sql_list(values);
    sql_append(sql, dialect, kind == COPY_SPARE ? "spare_copy" : "make_copy", "copy", copy,
               "columns", columns, "source", source, "where", where, NULL);
}

static void append_insert(GString *sql, const Dialect *dialect, const Change *change,
                          const char *copy, Image image, const char *expected)
{
    g_autoptr(GPtrArray) list = text_list_new();
    for (guint i = 0; i < change->columns->len; i++)
        g_ptr_array_add(list, value_in(dialect, change, change->columns->pdata[i], image));
    g_autofree char *values = sql_list(list);
    g_autofree char *columns = sql_columns(NULL, change->columns);
    const bool identity = table_identity(change->table) != NULL;
    sql_append(sql, dialect, identity ? "insert_identity" : "insert", "table", change->table->sql,
               "columns", columns, "values", values, "copy", copy, NULL);
    sql_append(sql, dialect, "expect", "rows", expected, NULL);
    if (identity)
        sql_append(sql, dialect, "end_identity", "table", change->table->sql, NULL);
}

void replay_append_insert(GString *sql, const Dialect *dialect, const Change *change,
                          const char *copy, const char *expected)
{
    append_insert(sql, dialect, change, copy, IMAGE_NEW, expected);
}

static void append_update(GString *sql, const Dialect *dialect, const Change *change,
                          const char *copy)
{
    g_autoptr(GPtrArray) list = text_list_new();
    for (guint i = 0; i < change->assignments->len; i++) {
        const Column *column = g_array_index(change->assignments, Assignment, i).column;
        g_autofree char *name = sql_column(NULL, column);
        g_autofree char *value = value_in(dialect, change, column, image_after(change));
        text_list_add(list, "%s = %s", name, value);
    }
    g_autofree char *assignments = sql_list(list);
    g_autofree char *same = is_same_row(dialect, change);
    sql_append(sql, dialect, "update_from", "table", change->table->sql, "assignments", assignments,
               "copy", copy, "where", same, NULL);
}

/* Identical rows cannot be told apart: all of them go, and those that the copy does not account
 * for come straight back. */
static void append_exchange(GString *sql, const Dialect *dialect, const Change *change,
                            const char *copy, const char *scratch, const char *expected)
{
    g_autofree char *columns = sql_columns("t", change->columns);
    g_autofree char *now = signature(dialect, change, IMAGE_TABLE);
    g_autofree char *then = signature(dialect, change, image_before(change));
    g_autofree char *twins =
        sql_fill(dialect, "twins", "columns", columns, "table", change->table->sql, "copy", copy,
                 "signature", now, "copy_signature", then, NULL);
    g_autofree char *spare = count_of(dialect, scratch);
    g_autofree char *all = g_strconcat(expected, " + ", spare, NULL);
    sql_comment(sql, "There is no key, so identical rows that are to stay are set aside.");
    replay_append_copy(sql, dialect, change, COPY_SPARE, scratch, twins, "t.loadrewind_spare > 0");
    sql_append(sql, dialect, "delete", "table", change->table->sql, "where", change->where, NULL);
    sql_append(sql, dialect, "expect", "rows", all, NULL);
    append_insert(sql, dialect, change, scratch, IMAGE_OLD, spare);
    sql_append(sql, dialect, "drop", "copy", scratch, NULL);
    if (change_is_update(change))
        append_insert(sql, dialect, change, copy, image_after(change), expected);
}

void replay_append(GString *sql, const Dialect *dialect, const Change *change, const char *scratch)
{
    g_autofree char *copy = copies_of(change, dialect);
    g_autofree char *expected = replay_expected(dialect, change);
    if (change->where == NULL) {
        append_insert(sql, dialect, change, copy, IMAGE_OLD, expected);
    } else if (change_is_keyless(change)) {
        append_exchange(sql, dialect, change, copy, scratch, expected);
    } else {
        if (change_is_update(change))
            append_update(sql, dialect, change, copy);
        else
            sql_append(sql, dialect, "delete", "table", change->table->sql, "where", change->where,
                       NULL);
        if (!change->cascades_within)
            sql_append(sql, dialect, "expect", "rows", expected, NULL);
    }
}

void replay_add_reversed(Plan *plan, Change *change, int stage)
{
    change->backwards = !change->backwards;
    change->stage = stage;
    change->where = replay_match(plan->catalog->dialect, change);
    g_ptr_array_add(plan->work->changes, change);
}
