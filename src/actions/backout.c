#include "actions/backout.h"

#include "actions/planner.h"
#include "actions/rollback.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/boundary.h"
#include "plan/work.h"
#include "shapes/checkpointed/restore.h"
#include "shapes/evidence.h"
#include "shapes/rewind.h"
#include "shapes/shape.h"
#include "shapes/watermark.h"

static bool is_chosen(const Target *target, const Load *load)
{
    return g_ptr_array_find(target->removes, load, NULL);
}

/* Sets `keeps`, and tells whether the chosen loads are the newest, as in a rollback. */
static bool find_kept(Target *target)
{
    guint passed = 0;
    target->keeps = NULL;
    bool newest = true;
    for (guint i = 0; target->keeps == NULL && i < target->timeline->loads->len; i++) {
        const Load *load = target->timeline->loads->pdata[i];
        if (is_chosen(target, load))
            passed++;
        else if (load_is_live(load))
            target->keeps = load;
        else
            newest &= !load->stamped;
    }
    return newest && passed == target->removes->len;
}

/* Where versions build on each other, the layout must hold as for a rollback to before the load. */
static bool test_layout(Warehouse *warehouse, Plan *plan, const Target *target, GError **error)
{
    g_autoptr(GPtrArray) since = g_ptr_array_new();
    Cut cut = {
        .timeline = target->timeline, .removed = since, .listed = target->timeline->unsorted};
    FOR_EACH (Load, load, target->timeline->loads) {
        if (load_is_live(load) && loads_oldest(since) == loads_oldest(target->removes)) {
            cut.kept = load;
            break;
        }
        if (load->stamped)
            g_ptr_array_add(since, load);
    }
    return evidence_test(warehouse, &cut, plan->checks, error);
}

static void warn_of_watermark(Plan *plan, const Target *target)
{
    if (target->table->layout->delta->len > 0 && !plan->request->keep_set)
        checks_add(plan->checks, CHECK_WARNING, "not-fetched-again",
                   N_("Later loads hold the watermark of %s up, so its loader will not fetch the "
                      "removed rows again. Use repeat or resnapshot for that."),
                   target->table->label);
}

static bool remove_from_middle(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const bool is_chained = target->timeline->shape->bridge != NULL;
    const Cut cut = {.timeline = target->timeline,
                     .removed = target->removes,
                     .listed = true,
                     .from_middle = true};
    FOR_EACH (const Check, check, target->timeline->checks) {
        if (is_chained || !g_str_equal(check->name, "ambiguous-boundary"))
            checks_copy(plan->checks, check);
    }
    if (is_chained && checks_first_blocker(target->timeline->checks) == NULL &&
        !test_layout(warehouse, plan, target, error))
        return false;
    g_autofree char *removes = cut_removes(&cut, "t");
    g_autofree char *keeps = cut_keeps(&cut, "t");
    g_autofree char *remaining = rewind_select(target, target->table->sql, keeps);
    if (!is_chained)
        target->work->leaving = rewind_select(target, target->table->sql, removes);
    return rewind_add(warehouse, plan, target, &cut, error) &&
           (target->timeline->status == STATUS_QUEUED ||
            watermark_set(warehouse, plan, target, remaining, error));
}

bool backout_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const bool newest = find_kept(target);
    if (newest && target->removes->len > 0 && !target->timeline->unordered &&
        loads_oldest(target->removes)->status != STATUS_PENDING)
        return rollback_target(warehouse, plan, target, error);
    target->work->wants_all_loads = target->timeline->recent != NULL;
    if (target->removes->len == 0 || target->work->wants_all_loads) {
        plan_copy_checks(plan, target, false);
        return true;
    }
    text_take(&target->work->newest_after,
              target->keeps != NULL ? g_strdup(target->keeps->id) : NULL);
    warn_of_watermark(plan, target);
    return checkpointed_need_differences(target)
               ? checkpointed_back_out(warehouse, plan, target, error)
               : remove_from_middle(warehouse, plan, target, error);
}

static bool choose_load(Target *target, const char *typed, GError **error)
{
    const Timeline *timeline = target->timeline;
    if (!layout_has_loads(target->table->layout))
        return true;
    if (typed == NULL || text_same(typed, "pending") ||
        g_strcmp0(typed, target->table->layout->pending) == 0) {
        if (target->table->layout->pending == NULL)
            return error_set(error, ERROR_USAGE,
                             _("The rule of %s sets no pending marker. Name a load with --load."),
                             target->table->label);
        if (timeline_pending(timeline) != NULL)
            g_ptr_array_add(target->removes, (gpointer)timeline_pending(timeline));
        return true;
    }
    const Load *load = boundary_find_load(timeline, typed, error);
    if (load != NULL && !load->stamped)
        return error_set(error, ERROR_USAGE, _("The load %s has no rows in %s."), load->id,
                         target->table->label);
    if (load != NULL)
        g_ptr_array_add(target->removes, (gpointer)load);
    return load != NULL;
}

bool backout_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (!planner_add_named_targets(warehouse, plan, error))
        return false;
    for (guint i = 0; i < plan->targets->len; i++) {
        if (!choose_load(plan->targets->pdata[i], plan->request->load, error))
            return false;
    }
    return planner_for_each(warehouse, plan, backout_target, error);
}
