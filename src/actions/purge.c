#include "actions/purge.h"

#include "base/i18n.h"
#include "journal/copies.h"
#include "journal/journal.h"
#include "plan/work.h"
#include "script/guard.h"
#include "sql/quote.h"

/* An undo, or a rollback to a crossed-out load, uses the copies of the action that it replays. */
static bool is_used(const GPtrArray *newer, const char *prefix)
{
    FOR_EACH (const Action, action, newer) {
        if (action->manifest != NULL && strstr(action->manifest, prefix) != NULL)
            return true;
    }
    return false;
}

static bool is_copy(const Table *table, const char *prefix)
{
    return g_str_equal(table->schema, JOURNAL_SCHEMA) && g_str_has_prefix(table->name, prefix);
}

static void purge_action(const Warehouse *warehouse, Plan *plan, const Action *action,
                         const GPtrArray *newer)
{
    g_autofree char *prefix = copies_prefix(action->id);
    g_autoptr(GString) sql = g_string_new(NULL);
    FOR_EACH (const Table, table, warehouse->catalog->tables) {
        if (is_copy(table, prefix))
            sql_append(sql, warehouse->dialect, "drop", "copy", table->sql, NULL);
    }
    if (sql->len == 0 || is_used(newer, prefix))
        return;
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *like = g_strconcat("%", prefix, "%", NULL);
    g_autofree char *pattern = sql_text(dialect, like);
    g_autofree char *newest = sql_text(dialect, ((const Action *)warehouse->actions->pdata[0])->id);
    g_autofree char *used =
        sql_fill(dialect, "is_used_since", "pattern", pattern, "action", newest, NULL);
    g_autoptr(GString) task = g_string_new(NULL);
    g_autofree char *actions = sql_fill(dialect, "actions", NULL);
    guard_append(task, plan,
                 &(Guard){.stops_if = "a newer action uses those copies",
                          JOURNAL_SCHEMA ".actions",
                          "newer actions that use these copies",
                          actions,
                          used});
    g_string_append(task, sql->str);
    g_autofree char *id = sql_text(dialect, action->id);
    sql_append(task, dialect, "mark_purged", "purged", id, NULL);
    work_add_task(plan->work, N_("Drop the undo copies"), action->id, task->str);
}

bool purge_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (warehouse->journal_error != NULL)
        return error_set(error, ERROR_FAILED, "%s", warehouse->journal_error->message);
    const gint64 limit = moment_now().seconds - (gint64)plan->request->older_than * 86400;
    g_autoptr(GPtrArray) newer = g_ptr_array_new();
    FOR_EACH (Action, action, warehouse->actions) {
        Moment started;
        if (plan->request->older_than == 0 ||
            (moment_parse(action->started, &started) && started.seconds <= limit))
            purge_action(warehouse, plan, action, newer);
        else
            g_ptr_array_add(newer, action);
    }
    if (plan->work->drop_ban != NULL && plan->work->tasks->len > 0)
        checks_add(plan->checks, CHECK_BLOCKER, "loader-state",
                   N_("The loader's setting %s forbids DROP. Turn it on for the purge, or accept "
                      "this to try."),
                   plan->work->drop_ban);
    plan_add_note(plan,
                  "Drop the undo copies older than %d days (actions: %u). Their records stay.",
                  plan->request->older_than, plan->work->tasks->len);
    return true;
}

/* An engine that will not tell leaves the size unknown, and stops no purge. */
bool purge_measure(Warehouse *warehouse, Plan *plan, GError **error)
{
    for (guint i = 0; plan->request->kind == ACTION_PURGE && i < plan->work->tasks->len; i++) {
        g_autofree char *prefix = copies_prefix(((const Task *)plan->work->tasks->pdata[i])->name);
        FOR_EACH (const Table, table, plan->catalog->tables) {
            if (!is_copy(table, prefix))
                continue;
            g_autoptr(GError) failure = NULL;
            g_autoptr(Rows) size = warehouse_ask_about(warehouse, table, "table_bytes", &failure);
            if (size == NULL) {
                plan->freed_bytes = -1;
                return warehouse_tolerates(failure, error);
            }
            plan->freed_bytes += rows_number(size, 0, 0);
        }
    }
    return true;
}
