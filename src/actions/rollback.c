#include "actions/rollback.h"

#include "actions/planner.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/boundary.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "shapes/restore.h"
#include "shapes/rewind.h"
#include "shapes/shape.h"
#include "shapes/watermark.h"

static void check_removal(Plan *plan, const Target *target)
{
    const Load *pending = timeline_pending(target->timeline);
    const bool only_pending = pending != NULL && target->removes->len == 1;
    if (target->keeps == NULL && target->removes->len > 0 && !only_pending)
        checks_add(plan->checks, CHECK_BLOCKER, "empties-table",
                   N_("No load of %s would remain. To start again from nothing, use reset."),
                   target->table->label);
    if (target->keeps == NULL && plan->request->to != NULL && target->timeline->was_reset)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("%s was reset after that time. Name a crossed-out load to bring it back from "
                      "an undo copy, or restore a backup."),
                   target->table->label);
    rewind_check_pending(plan, target);
}

static void describe_rows(Target *target, const Cut *cut)
{
    const Shape *shape = target->timeline->shape;
    g_autofree char *removes = cut_removes(cut, "t");
    g_autofree char *current = shape->current(target->timeline);
    g_autofree char *leaves = g_strconcat(removes, " AND ", current, NULL);
    g_autofree char *arrives = shape->revived != NULL ? shape->revived(cut) : NULL;
    target->work->leaving = rewind_select(target, target->table->sql, leaves);
    target->work->arriving =
        arrives != NULL ? rewind_select(target, target->table->sql, arrives) : NULL;
}

bool rollback_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Timeline *timeline = target->timeline;
    plan_copy_checks(plan, target, true);
    if (!layout_has_loads(target->table->layout) || timeline->unreadable)
        return true;
    const Cut cut = {.timeline = timeline,
                     .kept = target->keeps,
                     .removed = target->removes,
                     .listed = timeline->unsorted};
    target->work->rewinds = true;
    target->work->base = target->keeps;
    text_take(&target->work->newest_after,
              target->keeps != NULL ? g_strdup(target->keeps->id) : NULL);
    check_removal(plan, target);
    describe_rows(target, &cut);
    g_autofree char *is_current = timeline->shape->current_after(&cut);
    g_autofree char *current = rewind_select(target, target->table->sql, is_current);
    return rewind_add(warehouse, plan, target, &cut, error) &&
           (target->work->knows_watermark ||
            watermark_rewind(warehouse, plan, target, &cut, error)) &&
           rewind_check_result(warehouse, plan, target, current, error);
}

static bool build_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Load *crossed = NULL;
    const bool usable = layout_has_loads(target->table->layout) && !target->timeline->unreadable;
    if (usable && !boundary_resolve(plan, target, &crossed, error)) {
        /* Only the journal knows the crossed-out loads. */
        if (warehouse->journal_error != NULL && plan->request->to != NULL)
            error_append(error, _("The journal cannot be read: %s"),
                         warehouse->journal_error->message);
        return false;
    }
    bool restored = false;
    if (crossed != NULL && plan->work->executor->ours &&
        !restore_target(warehouse, plan, target, crossed, &restored, error))
        return false;
    if (crossed != NULL && !restored)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("The load %s of %s was removed, and no undo copy leads back to it. Accept "
                      "this to keep the load before it."),
                   crossed->id, target->table->label);
    return restored || rollback_target(warehouse, plan, target, error);
}

bool rollback_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    return planner_add_named_targets(warehouse, plan, error) &&
           planner_for_each(warehouse, plan, build_target, error);
}
