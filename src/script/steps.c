#include "script/steps.h"

#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "journal/states.h"
#include "script/guard.h"
#include "script/outline.h"
#include "script/rebuild.h"
#include "script/way.h"
#include "sql/quote.h"

/* T-SQL takes a thousand rows in one INSERT. */
enum { PART_CHANGES = 50, LOG_LINES = 500 };

/* A step only notes when it is done. The log is written behind the work. */
typedef struct {
    Writer writer;
    GPtrArray *lines; /* for the log, of the steps since it was last written */
} Steps;

/* `time` names a template, and `rows` is SQL. */
static char *log_line(const Plan *plan, guint line, const Step *step, const char *time,
                      const char *rows, const char *detail)
{
    const Dialect *dialect = plan->catalog->dialect;
    g_autofree char *number = g_strdup_printf("%u", line);
    g_autofree char *action = sql_text(dialect, plan->id);
    g_autofree char *title = sql_text(dialect, step->title);
    g_autofree char *table = sql_text(dialect, step->table);
    g_autofree char *text = sql_text(dialect, detail);
    g_autofree char *when = sql_fill(dialect, time, "line", number, NULL);
    return sql_fill(dialect, "log_line", "action", action, "line", number, "time", when, "step",
                    title, "name", table, "rows", rows, "detail", text, NULL);
}

void steps_append_log(GString *sql, const Plan *plan, guint line, const Step *step,
                      const char *detail)
{
    g_autofree char *rows =
        step->rows >= 0 ? g_strdup_printf("%" G_GINT64_FORMAT, step->rows) : g_strdup("NULL");
    g_autofree char *values = log_line(plan, line, step, "now", rows, detail);
    sql_append(sql, plan->catalog->dialect, "add_log", "lines", values, NULL);
}

static void write_log(const Steps *self)
{
    g_autofree char *lines = text_join(self->lines, ",\n");
    if (self->lines->len > 0)
        sql_append(self->writer.sql, self->writer.dialect, "add_log", "lines", lines, NULL);
    g_ptr_array_set_size(self->lines, 0);
}

static void begin_step(const Steps *self, const char *title, const char *name, gint64 rows)
{
    const GPtrArray *steps = self->writer.plan->steps;
    plan_add_step(self->writer.plan, title, name, rows);
    outline_append_step(self->writer.sql, steps->len, steps->pdata[steps->len - 1]);
}

static void end_step(const Steps *self, const char *rows)
{
    const Plan *plan = self->writer.plan;
    const guint line = plan->steps->len;
    g_autofree char *number = g_strdup_printf("%u", line);
    sql_append(self->writer.sql, self->writer.dialect, "report", "line", number, NULL);
    g_ptr_array_add(self->lines,
                    log_line(plan, line, plan->steps->pdata[line - 1], "step_time", rows, NULL));
    if (self->lines->len == LOG_LINES)
        write_log(self);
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

/* A plan that has read only the newest loads counts only those. */
static void append_table_guard(const Writer *writer, const Timeline *timeline)
{
    const Recent *recent = timeline->recent;
    Guard guard = {.stops_if = "rows have come or gone",
                   timeline->table->label,
                   "rows",
                   timeline->table->sql,
                   .rows = timeline->rows};
    if (recent == NULL) {
        guard_append(writer->sql, writer->plan, &guard);
        return;
    }
    /* A cut that names its stamps would itself miss a newer one on a row with a low id. */
    g_autofree char *added =
        g_strjoin("\n    AND ", recent->added,
                  timeline->unsorted || recent->may_renumber ? NULL : recent->starts.near, NULL);
    g_autofree char *what = g_strconcat("rows added after ", recent->starts.since, NULL);
    guard.stops_if = "rows have come, or gone from the newest loads";
    guard.what = what;
    guard.where = added;
    guard.rows = recent->rows;
    guard_append(writer->sql, writer->plan, &guard);
    guard.what = "rows with a new id";
    guard.where = recent->above;
    guard.rows = 0;
    if (recent->above != NULL)
        guard_append(writer->sql, writer->plan, &guard);
}

/* A rebuild counts the rows that go and those that stay. */
static bool counts_all(const Plan *plan, const Target *target)
{
    FOR_EACH (const Change, change, plan->work->changes) {
        if (change->table == target->table && change->way == &way_rebuild)
            return true;
    }
    return false;
}

static void append_table_guards(const Writer *writer, const GPtrArray *tables)
{
    FOR_EACH (const Target, target, writer->plan->targets) {
        if (writer->plan->request->kind != ACTION_CHECKPOINT && !counts_all(writer->plan, target) &&
            g_ptr_array_find((GPtrArray *)tables, target->table, NULL))
            append_table_guard(writer, target->timeline);
    }
}

static void append_tasks(const Steps *self, const GPtrArray *tasks)
{
    FOR_EACH (const Task, task, tasks) {
        begin_step(self, task->title, task->name, -1);
        g_string_append(self->writer.sql, task->sql);
        end_step(self, "NULL");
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

/* Most guards come after the preludes, since those of a patch read its copies. */
static void append_locks(const Steps *self, int lock_timeout_ms)
{
    const Writer *writer = &self->writer;
    const Work *work = writer->plan->work;
    g_autoptr(GPtrArray) tables = tables_to_lock(writer->plan);
    g_autofree char *timeout = g_strdup_printf("%d", lock_timeout_ms);
    if (tables->len == 0)
        return;
    outline_append_section(writer->sql, "Locks and guards");
    begin_step(self, N_("Lock and compare with the plan"), NULL, -1);
    for (guint i = 0; !work->reads_snapshot && i < tables->len; i++)
        table_append(writer->sql, writer->dialect, tables->pdata[i],
                     work->changes->len > 0 ? "lock" : "lock_shared", "timeout", timeout);
    guard_append_all(writer->sql, writer->plan, GUARD_FIRST);
    append_table_guards(writer, tables);
    if (work->preludes->len > 0) {
        end_step(self, "NULL");
        append_tasks(self, work->preludes);
        begin_step(self, N_("Compare the rest with the plan"), NULL, -1);
    }
    guard_append_all(writer->sql, writer->plan, GUARD_BEFORE);
    end_step(self, "NULL");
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
static void append_comparison(const Writer *writer, const Change *change, const char *copy)
{
    if (change->rows < 0)
        return;
    g_autofree char *place =
        change->way->place != NULL ? change->way->place(writer->dialect, change) : NULL;
    const char *source = place != NULL ? place : change->table->sql;
    g_autofree char *what = way_rows_of(change, "rows for");
    guard_append(writer->sql, writer->plan,
                 &(Guard){.stops_if = WAY_STOPS_IF,
                          change->table->label,
                          what,
                          copy != NULL ? copy : source,
                          copy != NULL ? NULL : way_condition(change),
                          change->rows,
                          .aggregates = change->rows > 0 ? change->aggregates : NULL});
}

static void append_counter(const Writer *writer, const Table *table, const char *template,
                           const char *counter)
{
    g_autofree char *shares = table_fill(writer->dialect, table, "shares_sequence", NULL, NULL);
    g_autofree char *found = g_strdup_printf("CASE WHEN %s THEN 'one' END", shares);
    if (*shares != '\0')
        guard_append(writer->sql, writer->plan,
                     &(Guard){.stops_if = "another table now shares a sequence",
                              table->label,
                              "other tables on its sequence",
                              .found = found,
                              .expected = "none"});
    g_autofree char *statement = table_fill(writer->dialect, table, template, "counter", counter);
    outline_append_change(writer->sql, NULL, statement);
}

static void append_change(const Steps *self, const Change *change)
{
    const Writer *writer = &self->writer;
    const char *label = change->table->label;
    g_autofree char *expected = way_expected(writer->dialect, change);
    g_autofree char *copy =
        way_makes_copy(writer->plan, change) ? copies_of(change, writer->dialect) : NULL;
    if (change_is_idle(change)) {
        sql_comment(g_string_append_c(writer->sql, '\n'), "%s: %s, no rows.", way_title(change),
                    label);
        append_comparison(writer, change, NULL);
        return;
    }
    if (copy != NULL) {
        begin_step(self, N_("Keep a copy"), label, change->rows);
        if (change->way->copy != NULL)
            change->way->copy(writer, change);
        else
            way_append_copy(writer, change, COPY_KEPT, copy, change->table->sql,
                            way_condition(change));
        append_comparison(writer, change, copy);
        end_step(self, expected);
    }
    begin_step(self, way_title(change), label, change->rows);
    if (copy == NULL && change->aggregates != NULL)
        append_comparison(writer, change, NULL);
    change->way->change(writer, change);
    if (change->restarts)
        append_counter(writer, change->table, "restart_counter", NULL);
    end_step(self, expected);
}

/* In a long plan, makes a part of the statements from *start on. It logs its own steps. */
static void end_part(const Steps *self, gsize *start)
{
    const Writer *writer = &self->writer;
    if (writer->plan->work->changes->len <= PART_CHANGES || !sql_has(writer->dialect, "part"))
        return;
    outline_append_section(writer->sql, "Bookkeeping");
    write_log(self);
    g_autofree char *body = g_strchomp(g_strdup(writer->sql->str + *start));
    g_autofree char *tag = sql_dollar_tag("$part", body);
    sql_append(g_string_truncate(writer->sql, *start), writer->dialect, "part", "tag", tag, "body",
               body, NULL);
    *start = writer->sql->len;
}

static void append_changes(const Steps *self, gsize start)
{
    const Writer *writer = &self->writer;
    const char *owner = NULL;
    if (has_patches(writer->plan))
        sql_append(writer->sql, writer->dialect, "defer_constraints", NULL);
    FOR_EACH (const Change, change, writer->plan->work->changes) {
        if (change_at % PART_CHANGES == 0)
            end_part(self, &start);
        if (change->owner->label != owner || change_at % PART_CHANGES == 0)
            outline_append_table(writer->sql, change->owner->label);
        owner = change->owner->label;
        append_change(self, change);
    }
    if (has_patches(writer->plan))
        sql_append(writer->sql, writer->dialect, "check_constraints", NULL);
}

/* Last, since on some servers a new seed outlasts a rollback. */
static void append_counters(const Steps *self)
{
    FOR_EACH (const Change, change, self->writer.plan->work->changes) {
        if (change->counter_after == NULL || !sql_is_number(change->counter_after))
            continue;
        begin_step(self, N_("Restore the identity counter"), change->table->label, -1);
        append_counter(&self->writer, change->table, "set_counter", change->counter_after);
        end_step(self, "NULL");
    }
}

static void drop_spares(const Writer *writer)
{
    const Work *work = writer->plan->work;
    FOR_EACH (const Change, change, work->changes) {
        g_autofree char *copy = copies_of(change, writer->dialect);
        if (way_makes_copy(writer->plan, change) && !work->keeps_copies)
            way_append_drop(writer, copy);
    }
    FOR_EACH (const char, spare, work->spares)
        way_append_drop(writer, spare);
}

void steps_append(GString *sql, Plan *plan, int lock_timeout_ms)
{
    g_autoptr(GPtrArray) lines = text_list_new();
    const Steps self = {{sql, plan, plan->catalog->dialect}, lines};
    const gsize start = sql->len;
    append_locks(&self, lock_timeout_ms);
    append_changes(&self, start);
    if (plan->work->guards[GUARD_AFTER]->len > 0)
        outline_append_section(sql, "Guards on the result");
    guard_append_all(sql, plan, GUARD_AFTER);
    append_counters(&self);
    append_tasks(&self, plan->work->tasks);
    if (plan->work->command != NULL) {
        begin_step(&self, N_("Run the reload command"), plan->work->command[0], -1);
        end_step(&self, "NULL");
    }
    outline_append_section(sql, "Bookkeeping");
    write_log(&self);
    drop_spares(&self.writer);
}
