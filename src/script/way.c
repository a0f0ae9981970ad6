#include "script/way.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "script/guard.h"
#include "script/outline.h"
#include "sql/quote.h"

enum { FEW_SHARE = 5 };

bool way_is_few(gint64 rows, const Change *change)
{
    return rows >= 0 && (change->table_rows < 0 || rows * FEW_SHARE < change->table_rows);
}

const Way *way_plain(const Change *change)
{
    return change->key->len > 0 && way_is_few(change->rows, change) ? &way_by_key
                                                                    : &way_by_predicate;
}

void way_share(const Way *way, Change *deletion, Change *reopening)
{
    deletion->way = way;
    deletion->partner = reopening;
    if (reopening != NULL) {
        reopening->way = way;
        reopening->partner = deletion;
    }
}

const char *way_title(const Change *change)
{
    return change->way->title != NULL ? change->way->title : change_title(change);
}

const char *way_verbs(const Change *change)
{
    if (change->way->verbs != NULL)
        return change->way->verbs;
    return change_is_update(change) ? "UPDATE" : "DELETE";
}

bool way_makes_copy(const Plan *plan, const Change *change)
{
    return !change->replay && !change_is_idle(change) &&
           (plan->work->keeps_copies || change->needs_copy || change->rows < 0);
}

const char *way_condition(const Change *change)
{
    return change->late_where != NULL ? change->late_where : change->where;
}

char *way_count(const Dialect *dialect, const char *table)
{
    g_autofree char *count = sql_fill(dialect, "count", NULL);
    return g_strdup_printf("(SELECT %s FROM %s)", count, table);
}

char *way_expected(const Dialect *dialect, const Change *change)
{
    g_autofree char *copy = copies_of(change, dialect);
    return change->rows >= 0 ? g_strdup_printf("%" G_GINT64_FORMAT, change->rows)
                             : way_count(dialect, copy);
}

void way_append_copy(const Writer *writer, const Change *change, CopyKind kind, const char *copy,
                     const char *source, const char *where)
{
    /* Checks and later plans read the layout's columns from a copy, generated or not. */
    g_autoptr(GPtrArray) copied = change->role == ROLE_ROWS && !change->replay
                                      ? layout_columns(change->table)
                                      : g_ptr_array_ref(change->columns);
    g_autofree char *columns = sql_copied_columns(writer->dialect, copied);
    g_autofree char *names = sql_columns(NULL, copied);
    sql_append(writer->sql, writer->dialect,
               change->rowid != NULL ? "make_copy_with_rowids"
               : kind == COPY_SPARE  ? "spare_copy"
                                     : "make_copy",
               "copy", copy, "columns", columns, "source", source, "where", where, "rowid",
               change->rowid, "names", names, NULL);
}

void way_append_drop(const Writer *writer, const char *copy)
{
    const char *ban = writer->plan->work->drop_ban;
    if (ban == NULL) {
        sql_append(writer->sql, writer->dialect, "drop", "copy", copy, NULL);
        return;
    }
    sql_comment(writer->sql, "The setting %s forbids DROP, so this copy stays, empty.", ban);
    sql_append(writer->sql, writer->dialect, "delete", "table", copy, "where", "1 = 1", NULL);
    checks_add(writer->plan->checks, CHECK_WARNING, "drop-forbidden",
               N_("The loader's setting %s forbids DROP, so empty spare tables stay in the "
                  "journal's schema until a purge."),
               ban);
}

char *way_rows_of(const Change *change, const char *words)
{
    return g_strdup_printf("%s \"%s\"", words, way_title(change));
}

/* What a reader cannot tell from a statement that finds its rows through another step's copy. */
static char *which_rows(const Writer *writer, const Change *change)
{
    if (change->which != NULL)
        return g_strdup(change->which);
    if (change->replay)
        return g_strdup_printf("The rows are those that the action %.8s changed, and kept in this "
                               "copy.",
                               copies_action(change));
    FOR_EACH (const Change, other, writer->plan->work->changes) {
        g_autofree char *copy =
            change->late_where != NULL ? copies_of(other, writer->dialect) : NULL;
        if (copy != NULL && other != change && strstr(change->late_where, copy) != NULL)
            return g_strdup_printf("The copy %s holds the rows that were deleted from %s above.",
                                   other->copy, other->table->label);
    }
    return NULL;
}

void way_append_change(const Writer *writer, const Change *change, const char *statement,
                       const char *expected)
{
    const Dialect *dialect = writer->dialect;
    g_autofree char *which = which_rows(writer, change);
    outline_append_change(writer->sql, which, statement);
    if (expected == NULL)
        return;
    sql_append(writer->sql, dialect, "count_changed", NULL);
    g_autofree char *changed = sql_fill(dialect, "changed", NULL);
    g_autofree char *other = g_strdup_printf("NULLIF(%s, %s)", changed, expected);
    g_autofree char *what = way_rows_of(change, "rows changed by");
    const bool is_known = sql_is_number(expected);
    guard_append(writer->sql, writer->plan,
                 &(Guard){.stops_if = WAY_STOPS_IF,
                          change->table->label,
                          what,
                          .found = is_known ? other : changed,
                          .expected = expected,
                          .equals = is_known ? NULL : expected});
}

static void change_where(const Writer *writer, const Change *change, const char *where)
{
    const Dialect *dialect = writer->dialect;
    g_autoptr(GPtrArray) list = text_list_new();
    for (guint i = 0; i < change->assignments->len; i++) {
        const Assignment *assignment = &g_array_index(change->assignments, Assignment, i);
        g_ptr_array_add(list,
                        sql_compare(dialect, NULL, assignment->column, "=", assignment->value));
    }
    g_autofree char *assignments = sql_list(list);
    g_autofree char *expected = way_expected(dialect, change);
    g_autofree char *statement =
        sql_fill(dialect, change_is_update(change) ? "update" : "delete", "table",
                 change->table->sql, "assignments", assignments, "where", where, NULL);
    way_append_change(writer, change, statement, change->cascades_within ? NULL : expected);
}

static void by_predicate(const Writer *writer, const Change *change)
{
    change_where(writer, change, way_condition(change));
}

/* The condition says which rows, and the key finds them without a scan. */
static void by_key(const Writer *writer, const Change *change)
{
    g_autofree char *copy = copies_of(change, writer->dialect);
    g_autofree char *found = sql_in_copy(writer->dialect, change->key, copy);
    g_autofree char *key = sql_columns("t", change->key);
    if (sql_is_one_integer(change->key) && change->rows <= SQL_MOST_SORTED &&
        table_is_slow_to_scan(change->table_rows))
        text_take(&found, sql_fill(writer->dialect, "in_sorted_copy", "in_copy", found, "key", key,
                                   "copy", copy, NULL));
    const char *condition = way_condition(change);
    g_autofree char *both =
        g_strdup_printf(strstr(condition, " OR ") != NULL ? "(%s)\n    AND %s" : "%s\n    AND %s",
                        condition, found);
    change_where(writer, change, way_makes_copy(writer->plan, change) ? both : condition);
}

static void by_truncating(const Writer *writer, const Change *change)
{
    g_autofree char *statement = table_fill(writer->dialect, change->table, "truncate", NULL, NULL);
    way_append_change(writer, change, statement, NULL);
}

const Way way_by_predicate = {.change = by_predicate};
const Way way_by_key = {.change = by_key};
const Way way_truncate = {
    .title = N_("Empty the table"), .verbs = "TRUNCATE", .change = by_truncating};
