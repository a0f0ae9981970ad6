#include "actions/purge.h"

#include "base/i18n.h"
#include "journal/copies.h"
#include "journal/journal.h"
#include "plan/work.h"
#include "sql/quote.h"

static void purge_action(const Warehouse *warehouse, Plan *plan, const Action *action)
{
    g_autofree char *prefix = copies_prefix(action->id);
    g_autoptr(GString) sql = g_string_new(NULL);
    FOR_EACH (const Table, table, warehouse->catalog->tables) {
        if (g_str_equal(table->schema, JOURNAL_SCHEMA) && g_str_has_prefix(table->name, prefix))
            sql_append(sql, warehouse->dialect, "drop", "copy", table->sql, NULL);
    }
    if (sql->len == 0)
        return;
    g_autofree char *id = sql_text(warehouse->dialect, action->id);
    sql_append(sql, warehouse->dialect, "mark_purged", "purged", id, NULL);
    work_add_task(plan->work, N_("Drop the undo copies"), action->id, sql->str);
}

bool purge_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (warehouse->journal_error != NULL)
        return error_set(error, ERROR_FAILED, "%s", warehouse->journal_error->message);
    const gint64 limit = moment_now().seconds - (gint64)plan->request->older_than * 86400;
    FOR_EACH (const Action, action, warehouse->actions) {
        Moment started;
        if (plan->request->older_than == 0 ||
            (moment_parse(action->started, &started) && started.seconds <= limit))
            purge_action(warehouse, plan, action);
    }
    plan_add_note(plan,
                  "Drop the undo copies older than %d days (actions: %u). Their records stay.",
                  plan->request->older_than, plan->work->tasks->len);
    return true;
}
