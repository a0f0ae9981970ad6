#include "script/way.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "sql/quote.h"

enum { FEW_SHARE = 5 };

bool way_is_few(gint64 rows, const Change *change)
{
    return rows >= 0 && rows * FEW_SHARE < change->table_rows;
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
    sql_append(writer->sql, dialect, change_is_update(change) ? "update" : "delete", "table",
               change->table->sql, "assignments", assignments, "where", where, NULL);
    if (!change->cascades_within)
        sql_append(writer->sql, dialect, "expect", "rows", expected, NULL);
}

static void by_predicate(const Writer *writer, const Change *change)
{
    change_where(writer, change, way_condition(change));
}

static void by_key(const Writer *writer, const Change *change)
{
    g_autofree char *copy = copies_of(change, writer->dialect);
    g_autofree char *key = sql_columns("t", change->key);
    g_autofree char *copy_key = sql_columns("c", change->key);
    g_autofree char *same_key = sql_join("c", "t", change->key);
    g_autofree char *found = sql_fill(writer->dialect, "in_copy", "key", key, "copy_key", copy_key,
                                      "same_key", same_key, "copy", copy, NULL);
    change_where(writer, change,
                 way_makes_copy(writer->plan, change) ? found : way_condition(change));
}

static void by_truncating(const Writer *writer, const Change *change)
{
    table_append(writer->sql, writer->dialect, change->table, "truncate", NULL, NULL);
}

const Way way_by_predicate = {.change = by_predicate};
const Way way_by_key = {.change = by_key};
const Way way_truncate = {
    .title = N_("Empty the table"), .verbs = "TRUNCATE", .change = by_truncating};
