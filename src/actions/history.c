#include "actions/history.h"

#include "actions/planner.h"
#include "actions/survey.h"
#include "actions/undo.h"
#include "journal/journal.h"
#include "journal/manifest.h"

/* `rows` has, for each table, the count that the newest standing action left. */
static bool is_overtaken(const Action *action, GHashTable *rows)
{
    bool overtaken = false;
    for (guint i = 0; i < action->parsed->targets->len; i++) {
        const ManifestTarget *target = &g_array_index(action->parsed->targets, ManifestTarget, i);
        g_autofree char *name = g_strconcat(target->schema, "\n", target->name, NULL);
        const ManifestTarget *newest = g_hash_table_lookup(rows, name);
        if (newest != NULL)
            overtaken |= MIN(newest->rows_after, target->rows_after) >= 0
                             ? newest->rows_after != target->rows_after
                             : g_strcmp0(newest->newest_after, target->newest_after) != 0;
        if (newest == NULL)
            g_hash_table_insert(rows, g_steal_pointer(&name), (gpointer)target);
    }
    return overtaken;
}

/* What this connection may not do, another may. */
static bool plan_undo(Warehouse *warehouse, Action *action, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Plan) plan =
        planner_begin_surveyed(warehouse, &(Request){ACTION_UNDO, .action = action->id}, &failure);
    if (plan == NULL || !undo_build(warehouse, plan, &failure) ||
        !planner_finish(warehouse, plan, &failure)) {
        action->undo_blocker = "changed-since";
        return error_code(failure) == ERROR_USAGE || error_code(failure) == ERROR_STALE ||
               warehouse_tolerates(failure, error);
    }
    FOR_EACH (const Check, check, plan->checks) {
        if (action->undo_blocker == NULL && check_blocks(check) &&
            !g_str_equal(check->name, "read-only") && !g_str_equal(check->name, "permission"))
            action->undo_blocker = check->name;
    }
    return true;
}

GPtrArray *history_read(Warehouse *warehouse, GError **error)
{
    if (!survey_refresh(warehouse, error))
        return NULL;
    g_autoptr(GPtrArray) actions = journal_read(warehouse, warehouse->catalog, error);
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; actions != NULL && i < actions->len; i++) {
        Action *action = actions->pdata[i];
        if (g_str_equal(action->status, "running") &&
            !journal_mark_if_abandoned(warehouse, action, error))
            return NULL;
        if (action_stands(action) && action->parsed != NULL && is_overtaken(action, rows))
            action->undo_blocker = action->undoable ? "changed-since" : NULL;
        else if (action->undoable && !plan_undo(warehouse, action, error))
            return NULL;
        action->undoable &= action->undo_blocker == NULL;
    }
    return g_steal_pointer(&actions);
}
