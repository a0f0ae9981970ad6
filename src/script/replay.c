#include "script/replay.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "script/difference.h"
#include "script/guard.h"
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

static char *signature(const Dialect *dialect, const Change *change, Image image)
{
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, change->columns)
        g_ptr_array_add(values, value_in(dialect, change, column, image));
    return difference_signature_of(dialect, change->columns, values);
}

static GPtrArray *identity_in(const Dialect *dialect, const Change *change, Image image)
{
    GPtrArray *values = text_list_new();
    FOR_EACH (const Column, column, change->key)
        g_ptr_array_add(values, value_in(dialect, change, column, image));
    g_ptr_array_add(values, signature(dialect, change, image));
    return values;
}

static char *is_same_row(const Dialect *dialect, const Change *change)
{
    g_autoptr(GPtrArray) now = identity_in(dialect, change, IMAGE_TABLE);
    g_autoptr(GPtrArray) then = identity_in(dialect, change, image_before(change));
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; i < now->len; i++)
        text_list_add(terms, "%s%s= %s", (char *)now->pdata[i], i + 1 < now->len ? " " : "\n    ",
                      (char *)then->pdata[i]);
    return text_join(terms, "\n    AND ");
}

/* Ends in AND. Without a key, this spares most rows of the table their signature. */
static char *is_near(const Change *change, const char *copy)
{
    const Layout *layout = change->table->layout;
    const Column *stamp =
        layout != NULL && layout_has_loads(layout) ? layout_stamp_column(layout) : NULL;
    if (stamp == NULL || change_sets(change, stamp) || stamp->generated ||
        (stamp->type != TYPE_INTEGER && stamp->type != TYPE_TIME && stamp->type != TYPE_ZONED))
        return g_strdup("");
    g_autofree char *name = sql_column(NULL, stamp);
    return g_strdup_printf("(t.%s IS NULL OR t.%s >= (SELECT MIN(c.%s) FROM %s AS c))\n    AND ",
                           name, name, name, copy);
}

static void append_replay(const Writer *writer, const Change *change, const char *statement,
                          const char *expected)
{
    sql_append(writer->sql, writer->dialect, "begin_replay", NULL);
    way_append_change(writer, change, statement, expected);
    sql_append(writer->sql, writer->dialect, "end_replay", NULL);
}

static void append_update(const Writer *writer, const Change *change, const GPtrArray *list,
                          const char *copy, const char *where)
{
    g_autofree char *assignments = sql_list(list);
    g_autofree char *expected = way_expected(writer->dialect, change);
    g_autofree char *statement =
        sql_fill(writer->dialect, "update_from", "table", change->table->sql, "assignments",
                 assignments, "copy", copy, "where", where, NULL);
    append_replay(writer, change, statement, expected);
}

void replay_append_insert(const Writer *writer, const Change *change, const char *copy, Image image,
                          const char *expected)
{
    const Dialect *dialect = writer->dialect;
    g_autoptr(GPtrArray) list = text_list_new();
    FOR_EACH (const Column, column, change->columns)
        g_ptr_array_add(list, value_in(dialect, change, column, image));
    g_autofree char *columns = sql_columns(NULL, change->columns);
    if (change->rowid != NULL) {
        g_ptr_array_add(list, sql_fill(dialect, "free_rowid", "copy", copy, "table",
                                       change->table->sql, "rowid", change->rowid, NULL));
        text_take(&columns, g_strconcat(columns, ", ", change->rowid, NULL));
    }
    g_autofree char *values = sql_list(list);
    const bool identity = table_identity(change->table) != NULL;
    g_autofree char *statement =
        sql_fill(dialect, identity ? "insert_identity" : "insert", "table", change->table->sql,
                 "columns", columns, "values", values, "copy", copy, NULL);
    append_replay(writer, change, statement, expected);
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
    g_autofree char *same = is_same_row(dialect, change);
    g_autofree char *copy = copies_of(change, dialect);
    append_update(writer, change, list, copy, same);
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
    g_autofree char *near = is_near(change, copy);
    g_autofree char *order = g_strdup("w.n");
    if (change->rowid != NULL) {
        text_take(&columns,
                  g_strdup_printf("t.%s AS %s, %s", change->rowid, change->rowid, columns));
        text_take(&order, g_strdup_printf("t.%s NOT IN (SELECT c.%s FROM %s AS c)", change->rowid,
                                          change->rowid, copy));
    }
    g_autofree char *twins =
        sql_fill(dialect, "twins", "columns", columns, "table", change->table->sql, "copy", copy,
                 "signature", now, "copy_signature", then, "near", near, "order", order, NULL);
    g_autofree char *spare = way_count(dialect, scratch);
    g_autofree char *expected = way_expected(dialect, change);
    g_autofree char *all = g_strconcat(expected, " + ", spare, NULL);
    sql_comment(writer->sql, "There is no key, so identical rows that are to stay are set aside.");
    sql_append(writer->sql, dialect, "begin_hashing", NULL);
    way_append_copy(writer, change, COPY_SPARE, scratch, twins, "t.loadrewind_spare > 0");
    g_autofree char *statement = sql_fill(dialect, "delete", "table", change->table->sql, "where",
                                          way_condition(change), NULL);
    way_append_change(writer, change, statement, all);
    sql_append(writer->sql, dialect, "end_hashing", NULL);
    Change twin = *change;
    twin.which =
        (char[]){"There is no key, so identical rows went too. Those that are to stay return."};
    replay_append_insert(writer, &twin, scratch, IMAGE_OLD, spare);
    way_append_drop(writer, scratch);
    if (change_is_update(change))
        put_back(writer, change);
}

/* Neither the key nor an identity is set: rows that differ there go and come again. */
static void rewrite(const Writer *writer, const Change *change)
{
    const Dialect *dialect = writer->dialect;
    g_autoptr(GPtrArray) list = text_list_new();
    FOR_EACH (Column, column, change->columns) {
        g_autofree char *name = sql_column(NULL, column);
        if (!column->identity && !g_ptr_array_find(change->key, column, NULL))
            text_list_add(list, "%s = c.%s", name, name);
    }
    g_autofree char *old = copies_rows(change, dialect, -1, false);
    g_autofree char *new = copies_rows(change, dialect, 1, false);
    g_autofree char *same = is_same_row(dialect, change);
    g_autofree char *missing = sql_fill(dialect, "count_missing", "copy", old, "table",
                                        change->table->sql, "same", same, NULL);
    g_autofree char *found = g_strdup_printf("NULLIF((%s), 0)", missing);
    g_autofree char *same_key = sql_join("t", "c", change->key);
    if (change->source == NULL)
        guard_append(writer->sql, writer->plan,
                     &(Guard){.stops_if = WAY_STOPS_IF,
                              change->table->label,
                              "rows that are no longer as the action left them",
                              .found = found,
                              .expected = "0"});
    append_update(writer, change, list, new, same_key);
}

static const Way way_rewrite = {.change = rewrite};
static const Way way_put_back = {.verbs = "INSERT", .change = put_back};
static const Way way_update_from_copy = {.change = update_from_copy};
static const Way way_exchange = {.verbs = "DELETE INSERT", .change = exchange};

/* On alias t: the rows that it takes away or alters. */
static char *match_of(const Dialect *dialect, const Change *change, bool planning)
{
    g_autofree char *copy = copies_rows(change, dialect, -1, planning);
    /* A new patch has compared the rows already. */
    if (change->source != NULL && change->key->len > 0)
        return difference_is_in(&(RowType){dialect, change->columns, change->key}, copy);
    g_autoptr(GPtrArray) now = identity_in(dialect, change, IMAGE_TABLE);
    g_autoptr(GPtrArray) then = identity_in(dialect, change, image_before(change));
    g_autofree char *key = text_join(now, ", ");
    g_autofree char *copy_key = text_join(then, ", ");
    if (change->way == &way_exchange) {
        g_autofree char *near = is_near(change, copy);
        return g_strdup_printf("%s%s\n    IN (SELECT %s\n    FROM %s AS c)", near, key, copy_key,
                               copy);
    }
    g_autofree char *same = is_same_row(dialect, change);
    return sql_fill(dialect, "in_copy", "key", key, "copy_key", copy_key, "same_key", same, "copy",
                    copy, NULL);
}

bool replay_count_missing(Warehouse *warehouse, const Change *change, gint64 *missing,
                          GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *copy = copies_rows(change, dialect, -1, false);
    g_autofree char *same = is_same_row(dialect, change);
    g_autofree char *now = signature(dialect, change, IMAGE_TABLE);
    g_autofree char *then = signature(dialect, change, image_before(change));
    g_autofree char *near = is_near(change, copy);
    g_autoptr(Rows) rows = warehouse_ask(
        warehouse, error, change->way == &way_exchange ? "count_missing_alike" : "count_missing",
        "copy", copy, "table", change->table->sql, "same", same, "signature", now, "copy_signature",
        then, "near", near, NULL);
    *missing = rows != NULL ? rows_number(rows, 0, 0) : 0;
    return rows != NULL;
}

/* NULL equals nothing, so a key that the change sets to it no longer finds the row. */
static bool keeps_its_key(const Change *change)
{
    for (guint i = 0; i < change->assignments->len; i++) {
        const Assignment *assignment = &g_array_index(change->assignments, Assignment, i);
        if (assignment->value == NULL && g_ptr_array_find(change->key, assignment->column, NULL))
            return false;
    }
    return change->key->len > 0;
}

static const Way *way_of(const Change *change)
{
    if (change->rewrites)
        return &way_rewrite;
    if (change->backwards && !change_is_update(change))
        return &way_put_back;
    if (!keeps_its_key(change) && change->role != ROLE_WATERMARK)
        return &way_exchange;
    return change_is_update(change) ? &way_update_from_copy : &way_by_predicate;
}

Change replay_reversed(const Change *change)
{
    Change back = *change;
    back.backwards = !change->backwards;
    back.way = way_of(&back);
    return back;
}

void replay_bind(const Dialect *dialect, Change *change)
{
    change->way = way_of(change);
    if (change->way == &way_exchange)
        g_ptr_array_set_size(change->key, 0);
    if (change->way == &way_put_back)
        return;
    text_take(&change->where, match_of(dialect, change, true));
    if (change->source != NULL)
        text_take(&change->late_where, match_of(dialect, change, false));
}

void replay_add_reversed(Plan *plan, Change *change, int stage)
{
    change->backwards = !change->backwards;
    change->stage = stage;
    replay_bind(plan->catalog->dialect, change);
    g_ptr_array_add(plan->work->changes, change);
}
