#include "actions/guard.h"

#include "actions/planner.h"
#include "base/checks.h"
#include "base/i18n.h"
#include "plan/boundary.h"
#include "shapes/watermark.h"

struct GuardedRun {
    Plan *before; /* its targets hold the timelines from before the run */
};

static bool note_tables(Warehouse *warehouse, Plan *plan, gconstpointer data G_GNUC_UNUSED,
                        GError **error)
{
    if (!plan_add_named_targets(warehouse, plan, error))
        return false;
    for (guint i = 0; i < plan->targets->len; i++) {
        Target *target = plan->targets->pdata[i];
        if (!watermark_read(warehouse, target->table->layout, &target->knows_watermark,
                            &target->watermark, error))
            return false;
        const bool promotes = target->table->layout->pending != NULL;
        plan_copy_checks(plan, target, true);
        g_autofree char *next = promotes ? promote_next_value(plan, target, error) : NULL;
        if (promotes && next == NULL)
            return false;
        if (timeline_pending(target->timeline) != NULL)
            checks_add(plan->checks, CHECK_FINAL, "running-load",
                       N_("%s has pending rows of an earlier job, which this one would promote "
                          "with its own. If that job crashed, remove them with backout."),
                       target->table->label);
    }
    return true;
}

GuardedRun *guard_begin(Warehouse *warehouse, const Request *request, GError **error)
{
    Request noting = *request;
    noting.kind = ACTION_PROMOTE;
    noting.procedures = false;
    g_autoptr(Plan) before = plan_build_with(warehouse, &noting, note_tables, NULL, error);
    if (before == NULL)
        return NULL;
    const Check *blocker = checks_first_blocker(before->checks);
    if (blocker != NULL) {
        error_set(error, ERROR_BLOCKED, "%s: %s", blocker->name, blocker->shown);
        return NULL;
    }
    GuardedRun *guarded = g_new0(GuardedRun, 1);
    guarded->before = g_steal_pointer(&before);
    return guarded;
}

void guarded_run_free(GuardedRun *guarded)
{
    if (guarded != NULL)
        plan_free(guarded->before);
    g_free(guarded);
}

static bool take_back_target(Warehouse *warehouse, Plan *plan, Target *target, const Target *before,
                             GError **error)
{
    const Load *kept = timeline_find(target->timeline, before->newest_after);
    const bool still_there = before->newest_after == NULL || (kept != NULL && load_is_live(kept));
    target->knows_watermark = before->knows_watermark;
    if (still_there)
        boundary_keep(target, kept);
    if (still_there && target->removes->len > 0 && !rollback_target(warehouse, plan, target, error))
        return false;
    if (before->knows_watermark &&
        !watermark_restore(warehouse, plan, target, before->watermark, error))
        return false;
    if (!still_there || target->rows_after != before->timeline->rows ||
        (kept != NULL && kept->closed != before->keeps->closed))
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The run changed rows of %s that belong to earlier loads, so its stamps do "
                      "not show what to take back."),
                   target->table->label);
    return true;
}

static bool take_back(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error)
{
    const Plan *before = data;
    if (!plan_add_named_targets(warehouse, plan, error))
        return false;
    g_autoptr(GPtrArray) targets = plan_targets_in_order(warehouse, plan, error);
    for (guint i = 0; targets != NULL && i < targets->len; i++) {
        guint index = 0;
        g_ptr_array_find(plan->targets, targets->pdata[i], &index);
        if (!take_back_target(warehouse, plan, targets->pdata[i], before->targets->pdata[index],
                              error))
            return false;
    }
    return targets != NULL;
}

Plan *guard_end(Warehouse *warehouse, const GuardedRun *guarded, bool succeeded, GError **error)
{
    g_autoptr(Request) request = request_copy(guarded->before->request);
    g_clear_pointer(&request->tables, g_strfreev);
    bool only_pending = true;
    for (guint i = 0; i < guarded->before->targets->len; i++) {
        const Table *table = ((const Target *)guarded->before->targets->pdata[i])->table;
        request_add_table(request, table->label);
        only_pending &= table->layout->pending != NULL;
    }
    if (succeeded)
        return plan_build(warehouse, request, error);
    /* The load that is running is the one that failed, and the result is what was there before. */
    static const char *const moot[] = {"running-load", "failed-load", "empties-table",
                                       "broken-result", "snapshot-queued"};
    for (size_t i = 0; i < G_N_ELEMENTS(moot); i++)
        request_add_accept(request, moot[i]);
    request->kind = only_pending ? ACTION_BACKOUT : ACTION_ROLLBACK;
    return plan_build_with(warehouse, request, take_back, guarded->before, error);
}
