#include "script/steps.h"

#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "journal/states.h"
#include "plan/work.h"
#include "script/way.h"
#include "sql/quote.h"

enum { PART_CHANGES = 50 };

void steps_append_log(GString *sql, const Plan *plan, guint line, const char *title,
                      const char *name, const char *rows, const char *detail)
{
    const Dialect *dialect = plan->catalog->dialect;
    g_autofree char *number = g_strdup_printf("%u", line);
    g_autofree char *action = sql_text(dialect, plan->id);
    g_autofree char *step = sql_text(dialect, title);
    g_autofree char *table = sql_text(dialect, name);
    g_autofree char *text = sql_text(dialect, detail);
    sql_append(sql, dialect, "add_log", "action", action, "line", number, "step", step, "name",
               table, "rows", rows, "detail", text, NULL);
}

static void begin_step(Writer *writer, const char *title, const char *name, gint64 rows)
{
    const Step step = {title, g_strdup(name), rows};
    g_ptr_array_add(writer->plan->steps, g_memdup2(&step, sizeof step));
    g_autofree char *count = rows >= 0 ? text_count(rows) : NULL;
    g_string_append_c(writer->sql, '\n');
    sql_comment(writer->sql, "%u. %s%s%s%s%s%s", writer->plan->steps->len, title,
                name != NULL ? ": " : "", name != NULL ? name : "", count != NULL ? ", " : "",
                count != NULL ? count : "",
                count == NULL ? "."
                : rows == 1   ? " row."
                              : " rows.");
}

static void end_step(Writer *writer, const char *rows)
{
    const guint line = writer->plan->steps->len;
    const Step *step = writer->plan->steps->pdata[line - 1];
    g_autofree char *number = g_strdup_printf("%u", line);
    steps_append_log(writer->sql, writer->plan, line, step->title, step->table, rows, NULL);
    sql_append(writer->sql, writer->dialect, "report", "line", number, NULL);
}

static int by_label(gconstpointer left, gconstpointer right)
{
    return strcmp((*(const Table *const *)left)->label, (*(const Table *const *)right)->label);
}

/* Bookkeeping tables are shared with every loader, so only their rows are locked. */
static GPtrArray *tables_to_lock(const Plan *plan)
{
    GPtrArray *tables = g_ptr_array_new();
    FOR_EACH (const Change, change, plan->work->changes) {
        const Table *table = change->role <= ROLE_CHILDREN ? change->table : change->owner;
        if (!g_ptr_array_find(tables, table, NULL))
            g_ptr_array_add(tables, (gpointer)table);
    }
    FOR_EACH (Table, table, plan->work->locked) {
        if (!g_ptr_array_find(tables, table, NULL))
            g_ptr_array_add(tables, table);
    }
    g_ptr_array_sort(tables, by_label);
    return tables;
}

static void append_table_guards(Writer *writer, const GPtrArray *tables)
{
    sql_comment(writer->sql, "Stop if rows or columns have come or gone since this plan was made.");
    FOR_EACH (const Target, target, writer->plan->targets) {
        if (writer->plan->request->kind == ACTION_CHECKPOINT)
            break;
        g_autofree char *count = way_count(writer->dialect, target->table->sql);
        g_autofree char *when =
            g_strdup_printf("%s <> %" G_GINT64_FORMAT, count, target->timeline->rows);
        if (g_ptr_array_find((GPtrArray *)tables, target->table, NULL))
            sql_refuse(writer->sql, writer->dialect, REFUSAL_STALE, when);
    }
    FOR_EACH (const Table, table, tables) {
        g_autofree char *columns = table_fill(writer->dialect, table, "column_count", NULL, NULL);
        g_autofree char *when = g_strdup_printf("%s <> %u", columns, table->columns->len);
        sql_refuse(writer->sql, writer->dialect, REFUSAL_STALE, when);
    }
}

static void append_guards(GString *sql, const Dialect *dialect, const GPtrArray *guards)
{
    FOR_EACH (const Guard, guard, guards) {
        sql_comment(sql, "%s", guard->comment);
        sql_refuse(sql, dialect, guard->why, guard->when);
    }
}

void steps_append_guards(GString *sql, const Plan *plan)
{
    append_guards(sql, plan->catalog->dialect, plan->work->guards);
}

static void append_tasks(Writer *writer, const GPtrArray *tasks)
{
    FOR_EACH (const Task, task, tasks) {
        begin_step(writer, task->title, task->name, -1);
        g_string_append(writer->sql, task->sql);
        end_step(writer, "NULL");
    }
}

char *steps_locks_before_snapshot(const Plan *plan, int lock_timeout_ms)
{
    const Dialect *dialect = plan->catalog->dialect;
    g_autoptr(GPtrArray) tables = tables_to_lock(plan);
    g_autofree char *timeout = g_strdup_printf("%d", lock_timeout_ms);
    GString *sql = g_string_new(NULL);
    FOR_EACH (const Table, table, tables)
        table_append(sql, dialect, table, "lock_before_snapshot", "timeout", timeout);
    /* Two checkpoints of one table take turns. */
    FOR_EACH (const Table, table, tables) {
        const Holding *newest = state_holding(states_newest(table), table);
        if (newest != NULL && newest->shadow->copy != NULL)
            table_append(sql, dialect, newest->shadow->copy, "lock_shadow_before_snapshot", NULL,
                         NULL);
    }
    return g_string_free(sql, FALSE);
}

/* The guards come after the preludes, since those of a patch read its copies. */
static void append_locks(Writer *writer, int lock_timeout_ms)
{
    const Work *work = writer->plan->work;
    g_autoptr(GPtrArray) tables = tables_to_lock(writer->plan);
    g_autofree char *timeout = g_strdup_printf("%d", lock_timeout_ms);
    if (tables->len == 0)
        return;
    begin_step(writer, N_("Lock and compare with the plan"), NULL, -1);
    for (guint i = 0; !work->reads_snapshot && i < tables->len; i++)
        table_append(writer->sql, writer->dialect, tables->pdata[i],
                     work->changes->len > 0 ? "lock" : "lock_shared", "timeout", timeout);
    append_table_guards(writer, tables);
    if (work->preludes->len > 0) {
        end_step(writer, "NULL");
        append_tasks(writer, work->preludes);
        begin_step(writer, N_("Compare the rest with the plan"), NULL, -1);
    }
    steps_append_guards(writer->sql, writer->plan);
    end_step(writer, "NULL");
}

static bool has_patches(const Plan *plan)
{
    FOR_EACH (const Change, change, plan->work->changes) {
        if (change->patches)
            return true;
    }
    return false;
}

/* Compares the rows with the plan's: in their copy, or else where they are. */
static void append_comparison(Writer *writer, const Change *change, const char *copy)
{
    if (change->rows < 0)
        return;
    g_autofree char *count = sql_fill(writer->dialect, "count", NULL);
    g_autofree char *counted = g_strdup_printf("%s = %" G_GINT64_FORMAT, count, change->rows);
    g_autofree char *place =
        change->way->place != NULL ? change->way->place(writer->dialect, change) : NULL;
    const char *source = place != NULL ? place : change->table->sql;
    g_autofree char *filter =
        copy != NULL ? g_strdup("") : g_strconcat("\nWHERE ", way_condition(change), NULL);
    g_autofree char *when = sql_fill(writer->dialect, "differs", "holds",
                                     change->holds != NULL ? change->holds : counted, "source",
                                     copy != NULL ? copy : source, "filter", filter, NULL);
    sql_refuse(writer->sql, writer->dialect, REFUSAL_STALE, when);
}

static void append_change(Writer *writer, const Change *change)
{
    const char *label = change->table->label;
    g_autofree char *expected = way_expected(writer->dialect, change);
    g_autofree char *copy =
        way_makes_copy(writer->plan, change) ? copies_of(change, writer->dialect) : NULL;
    if (change_is_idle(change)) {
        g_string_append_c(writer->sql, '\n');
        sql_comment(writer->sql, "%s: %s, no rows. Stop if there are some now.", way_title(change),
                    label);
        append_comparison(writer, change, NULL);
        return;
    }
    if (copy != NULL) {
        begin_step(writer, N_("Keep a copy"), label, change->rows);
        if (change->way->copy != NULL)
            change->way->copy(writer, change);
        else
            way_append_copy(writer, change, COPY_KEPT, copy, change->table->sql,
                            way_condition(change));
        append_comparison(writer, change, copy);
        end_step(writer, expected);
    }
    begin_step(writer, way_title(change), label, change->rows);
    if (copy == NULL && change->holds != NULL)
        append_comparison(writer, change, NULL);
    change->way->change(writer, change);
    if (change->restarts)
        table_append(writer->sql, writer->dialect, change->table, "restart_counter", NULL, NULL);
    end_step(writer, expected);
}

/* Last, since on some servers a new seed outlasts a rollback. */
static void append_cleanup(Writer *writer, const Change *change)
{
    if (change->counter_after != NULL && sql_is_number(change->counter_after)) {
        begin_step(writer, N_("Restore the identity counter"), change->table->label, -1);
        table_append(writer->sql, writer->dialect, change->table, "set_counter", "counter",
                     change->counter_after);
        end_step(writer, "NULL");
    }
    if (way_makes_copy(writer->plan, change) && !writer->plan->work->keeps_copies) {
        g_autofree char *copy = copies_of(change, writer->dialect);
        way_append_drop(writer, copy);
    }
}

/* In a long plan, makes a part of the statements from *start on. */
static void end_part(const Writer *writer, gsize *start)
{
    if (writer->plan->work->changes->len <= PART_CHANGES || !sql_has(writer->dialect, "part"))
        return;
    g_autofree char *body = g_strchomp(g_strdup(writer->sql->str + *start));
    g_autofree char *tag = sql_dollar_tag("$part", body);
    sql_append(g_string_truncate(writer->sql, *start), writer->dialect, "part", "tag", tag, "body",
               body, NULL);
    *start = writer->sql->len;
}

void steps_append(GString *sql, Plan *plan, int lock_timeout_ms)
{
    Writer writer = {sql, plan, plan->catalog->dialect};
    gsize start = sql->len;
    append_locks(&writer, lock_timeout_ms);
    if (has_patches(plan))
        sql_append(sql, writer.dialect, "defer_constraints", NULL);
    for (guint i = 0; i < plan->work->changes->len; i++) {
        if (i % PART_CHANGES == 0)
            end_part(&writer, &start);
        append_change(&writer, plan->work->changes->pdata[i]);
    }
    if (has_patches(plan))
        sql_append(sql, writer.dialect, "check_constraints", NULL);
    g_string_append(sql, plan->work->proofs->len > 0 ? "\n" : "");
    append_guards(sql, writer.dialect, plan->work->proofs);
    for (guint i = 0; i < plan->work->changes->len; i++)
        append_cleanup(&writer, plan->work->changes->pdata[i]);
    append_tasks(&writer, plan->work->tasks);
    FOR_EACH (const char, spare, plan->work->spares)
        way_append_drop(&writer, spare);
    if (plan->work->command != NULL) {
        begin_step(&writer, N_("Run the reload command"), plan->work->command[0], -1);
        end_step(&writer, "NULL");
    }
}
