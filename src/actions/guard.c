#include "actions/guard.h"

#include "actions/planner.h"
#include "actions/rollback.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/boundary.h"
#include "plan/work.h"
#include "script/difference.h"
#include "shapes/changes.h"
#include "shapes/checkpointed/restore.h"
#include "shapes/watermark.h"
#include "sql/quote.h"

struct GuardedRun {
    Plan *before;           /* its targets hold the timelines from before the run */
    GHashTable *watermarks; /* by label, of the tables that have one */
};

static char *next_number(const Plan *plan, const Target *target, GError **error)
{
    const Layout *layout = target->table->layout;
    if (layout->rule->promote_to != NULL)
        return g_strdup(layout->rule->promote_to);
    /* The tables of one job share its number, and a removed load's is not given out again. */
    gint64 greatest = 0;
    int width = 0;
    FOR_EACH (const Target, other, plan->targets) {
        const Layout *its = other->table->layout;
        for (guint j = 0; its->pending != NULL && its->rule->promote_to == NULL &&
                          j < other->timeline->loads->len;
             j++) {
            const Load *load = other->timeline->loads->pdata[j];
            Moment number;
            if (load->status == STATUS_PENDING)
                continue;
            if (!moment_parse_number(load->id, &number) || number.seconds >= G_MAXINT64 - 2)
                return error_null(
                    error, ERROR_USAGE,
                    _("The loads of %s are not numbered. Set promote_to in its rule."),
                    other->table->label);
            greatest = MAX(greatest, number.seconds);
            width = *load->id == '0' ? (int)strlen(load->id) : width;
        }
    }
    Moment marker;
    const bool taken =
        moment_parse_number(layout->pending, &marker) && marker.seconds == greatest + 1;
    return g_strdup_printf("%0*" G_GINT64_FORMAT, width, greatest + 1 + taken);
}

static bool promote_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Layout *layout = target->table->layout;
    g_autofree char *value = next_number(plan, target, error);
    g_autofree char *where =
        sql_equals(warehouse->dialect, "t", layout->load, layout_value(layout->pending));
    Change *change =
        value != NULL ? changes_add(warehouse, plan, target, target->table, ROLE_ROWS, where, error)
                      : NULL;
    if (change == NULL)
        return false;
    change_set(change, layout->load, value);
    g_autofree char *count = text_count(change->rows);
    plan_add_note(plan, "%s: promote %s pending rows to %s.", target->table->label, count, value);
    Moment number;
    if (target->keeps == NULL || !moment_parse_number(value, &number) ||
        moment_compare(number, target->keeps->order) > 0)
        text_take(&target->work->newest_after, g_strdup(value));
    return true;
}

bool guard_promote_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (!planner_add_named_targets(warehouse, plan, error))
        return false;
    FOR_EACH (Target, target, plan->targets) {
        if (timeline_pending(target->timeline) != NULL &&
            !promote_target(warehouse, plan, target, error))
            return false;
    }
    return true;
}

static bool note_tables(Warehouse *warehouse, const GuardedRun *guarded, GError **error)
{
    Plan *plan = guarded->before;
    if (!planner_add_named_targets(warehouse, plan, error))
        return false;
    FOR_EACH (Target, target, plan->targets) {
        bool known = false;
        char *watermark = NULL;
        if (!watermark_read(warehouse, target->table->layout, &known, &watermark, error))
            return false;
        if (known)
            g_hash_table_insert(guarded->watermarks, (gpointer)target->table->label, watermark);
        const bool promotes = target->table->layout->pending != NULL;
        plan_copy_checks(plan, target, plan->request->to == NULL);
        g_autofree char *next = promotes ? next_number(plan, target, error) : NULL;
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
    g_autoptr(GuardedRun) guarded = g_new0(GuardedRun, 1);
    guarded->watermarks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    guarded->before = planner_begin(warehouse, &noting, error);
    const bool sound = guarded->before != NULL && note_tables(warehouse, guarded, error) &&
                       planner_finish(warehouse, guarded->before, error) &&
                       plan_refuse_blocked(guarded->before, error);
    return sound ? g_steal_pointer(&guarded) : NULL;
}

void guarded_run_free(GuardedRun *guarded)
{
    if (guarded == NULL)
        return;
    g_hash_table_unref(guarded->watermarks);
    plan_free(guarded->before);
    g_free(guarded);
}

/* Whether the table differs from its newest checkpoint just as it did. */
static bool has_same_changes(const Timeline *before, const Timeline *now)
{
    const GArray *old = before->pending;
    if (old == NULL || now->pending == NULL)
        return true;
    bool same = old->len == now->pending->len;
    for (guint i = 0; same && i < old->len; i++)
        same = g_str_equal(g_array_index(old, Digest, i).fingerprint,
                           g_array_index(now->pending, Digest, i).fingerprint);
    return same;
}

static bool take_back(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const GuardedRun *guarded = plan->work->context;
    guint index = 0;
    g_ptr_array_find(plan->targets, target, &index);
    const Target *before = guarded->before->targets->pdata[index];
    const State *state = checkpointed_state_named(target->timeline, plan->request->to);
    if (state != NULL)
        return checkpointed_restore(warehouse, plan, target, state, error);
    if (before->timeline->parts != NULL && target->table->columns->len == 0) {
        plan_copy_checks(plan, target, true);
        return true;
    }
    const Load *kept = timeline_find(target->timeline, before->work->newest_after);
    const bool still_there =
        before->work->newest_after == NULL || (kept != NULL && load_is_live(kept));
    gpointer watermark = NULL;
    target->work->knows_watermark =
        g_hash_table_lookup_extended(guarded->watermarks, target->table->label, NULL, &watermark);
    if (still_there)
        boundary_keep(target, kept);
    if (still_there && target->removes->len > 0 && !rollback_target(warehouse, plan, target, error))
        return false;
    if (target->work->knows_watermark &&
        !watermark_restore(warehouse, plan, target, watermark, error))
        return false;
    if (target->removes->len == 0 && !has_same_changes(before->timeline, target->timeline))
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The run changed %s, and no checkpoint parts that from the changes before "
                      "it. Next time, add --checkpoint."),
                   target->table->label);
    else if (!still_there || target->work->rows_after != before->timeline->rows ||
             (kept != NULL && kept->closed != before->keeps->closed))
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The run changed rows of %s that belong to earlier loads, so its stamps do "
                      "not show what to take back."),
                   target->table->label);
    return true;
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
    /* The load that is running is the one that failed, and the result is what was there before. */
    static const char *const moot[] = {"running-load", "failed-load", "empties-table",
                                       "broken-result", "snapshot-queued"};
    for (size_t i = 0; !succeeded && i < G_N_ELEMENTS(moot); i++)
        request_add_accept(request, moot[i]);
    if (!succeeded)
        request->kind = only_pending ? ACTION_BACKOUT : ACTION_ROLLBACK;
    g_autoptr(Plan) plan = planner_begin(warehouse, request, error);
    if (plan == NULL)
        return NULL;
    plan->work->context = guarded;
    const bool built = succeeded ? guard_promote_build(warehouse, plan, error)
                                 : planner_add_named_targets(warehouse, plan, error) &&
                                       planner_for_each(warehouse, plan, take_back, error);
    return built && planner_finish(warehouse, plan, error) ? g_steal_pointer(&plan) : NULL;
}
