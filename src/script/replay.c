#include "script/replay.h"

#include "base/text.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "sql/quote.h"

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
    FOR_EACH (const Column, column, change->columns) {
        g_autofree char *value = value_in(dialect, change, column, image);
        g_ptr_array_add(terms, sql_by_type(dialect, "exact", column, value));
    }
    g_autofree char *joint = sql_fill(dialect, "signature_joint", NULL);
    g_autofree char *separator = g_strconcat(joint, "\n    ", NULL);
    g_autofree char *values = text_join(terms, separator);
    return sql_fill(dialect, "signature_of", "values", values, NULL);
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

void replay_append_insert(const Writer *writer, const Change *change, const char *copy, Image image,
                          const char *expected)
{
    const Dialect *dialect = writer->dialect;
    g_autoptr(GPtrArray) list = text_list_new();
    FOR_EACH (const Column, column, change->columns)
        g_ptr_array_add(list, value_in(dialect, change, column, image));
    g_autofree char *values = sql_list(list);
    g_autofree char *columns = sql_columns(NULL, change->columns);
    const bool identity = table_identity(change->table) != NULL;
    sql_append(writer->sql, dialect, identity ? "insert_identity" : "insert", "table",
               change->table->sql, "columns", columns, "values", values, "copy", copy, NULL);
    sql_append(writer->sql, dialect, "expect", "rows", expected, NULL);
    if (identity)
        sql_append(writer->sql, dialect, "end_identity", "table", change->table->sql, NULL);
}

static void put_back(const Writer *writer, const Change *change)
{
    g_autofree char *copy = copies_of(change, writer->dialect);
    g_autofree char *expected = way_expected(writer->dialect, change);
    replay_append_insert(writer, change, copy, image_after(change), expected);
}

static void update_from_copy(const Writer *writer, const Change *change)
{
    const Dialect *dialect = writer->dialect;
    g_autoptr(GPtrArray) list = text_list_new();
    for (guint i = 0; i < change->assignments->len; i++) {
        const Column *column = g_array_index(change->assignments, Assignment, i).column;
        g_autofree char *name = sql_column(NULL, column);
        g_autofree char *value = value_in(dialect, change, column, image_after(change));
        text_list_add(list, "%s = %s", name, value);
    }
    g_autofree char *assignments = sql_list(list);
    g_autofree char *same = is_same_row(dialect, change);
    g_autofree char *copy = copies_of(change, dialect);
    g_autofree char *expected = way_expected(dialect, change);
    sql_append(writer->sql, dialect, "update_from", "table", change->table->sql, "assignments",
               assignments, "copy", copy, "where", same, NULL);
    sql_append(writer->sql, dialect, "expect", "rows", expected, NULL);
}

/* Identical rows cannot be told apart: all go, and those not in the copy come straight back. */
static void exchange(const Writer *writer, const Change *change)
{
    const Dialect *dialect = writer->dialect;
    g_autofree char *copy = copies_of(change, dialect);
    g_autofree char *prefix = copies_prefix(writer->plan->id);
    g_autofree char *name = g_strdup_printf("%sspare%u", prefix, writer->plan->steps->len - 1);
    g_autofree char *scratch = copies_table(dialect, name);
    g_autofree char *columns = sql_columns("t", change->columns);
    g_autofree char *now = signature(dialect, change, IMAGE_TABLE);
    g_autofree char *then = signature(dialect, change, image_before(change));
    g_autofree char *twins =
        sql_fill(dialect, "twins", "columns", columns, "table", change->table->sql, "copy", copy,
                 "signature", now, "copy_signature", then, NULL);
    g_autofree char *spare = way_count(dialect, scratch);
    g_autofree char *expected = way_expected(dialect, change);
    g_autofree char *all = g_strconcat(expected, " + ", spare, NULL);
    sql_comment(writer->sql, "There is no key, so identical rows that are to stay are set aside.");
    way_append_copy(writer, change, COPY_SPARE, scratch, twins, "t.loadrewind_spare > 0");
    sql_append(writer->sql, dialect, "delete", "table", change->table->sql, "where", change->where,
               NULL);
    sql_append(writer->sql, dialect, "expect", "rows", all, NULL);
    replay_append_insert(writer, change, scratch, IMAGE_OLD, spare);
    sql_append(writer->sql, dialect, "drop", "copy", scratch, NULL);
    if (change_is_update(change))
        put_back(writer, change);
}

static const Way way_put_back = {.verbs = "INSERT", .change = put_back};
static const Way way_update_from_copy = {.change = update_from_copy};
static const Way way_exchange = {.verbs = "DELETE INSERT", .change = exchange};

/* On alias t: the rows that it takes away or alters. */
static char *match_of(const Dialect *dialect, const Change *change)
{
    g_autofree char *copy = copies_of(change, dialect);
    if (change->way == &way_exchange) {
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
        warehouse, error, change->way == &way_exchange ? "count_missing_alike" : "count_missing",
        "copy", copy, "table", change->table->sql, "same", same, "signature", now, "copy_signature",
        then, NULL);
    *missing = rows != NULL ? rows_number(rows, 0, 0) : 0;
    return rows != NULL;
}

void replay_add_reversed(Plan *plan, Change *change, int stage)
{
    change->backwards = !change->backwards;
    change->stage = stage;
    if (change->backwards && !change_is_update(change))
        change->way = &way_put_back;
    else if (change->key->len == 0 && change->role != ROLE_WATERMARK)
        change->way = &way_exchange;
    else
        change->way = change_is_update(change) ? &way_update_from_copy : &way_by_predicate;
    change->where = change->way != &way_put_back ? match_of(plan->catalog->dialect, change) : NULL;
    g_ptr_array_add(plan->work->changes, change);
}
