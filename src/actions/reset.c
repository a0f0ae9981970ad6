#include "actions/reset.h"

#include "actions/planner.h"
#include "base/i18n.h"
#include "catalog/facts.h"
#include "plan/boundary.h"
#include "plan/work.h"
#include "script/way.h"
#include "shapes/changes.h"
#include "shapes/fingerprint.h"
#include "shapes/rewind.h"
#include "shapes/shape.h"
#include "shapes/watermark.h"

static bool choose_method(Warehouse *warehouse, Plan *plan, Change *change, GError **error)
{
    const Facts *facts = facts_get(warehouse, change->table, error);
    if (facts == NULL)
        return false;
    const bool counts = facts_have(facts, "autoincrement", NULL);
    const bool truncates = sql_has(warehouse->dialect, "truncate") && facts->references->len == 0 &&
                           !facts_have(facts, "untruncatable", NULL);
    change->way = truncates ? &way_truncate : change->way;
    change->restarts = counts && (truncates || sql_has(warehouse->dialect, "restart_counter"));
    if (!change->restarts &&
        (counts || facts_have(facts, "shared", NULL) ||
         (table_identity(change->table) != NULL && facts_have(facts, "lacks", "OWNER"))))
        checks_add(plan->checks, CHECK_WARNING, "identity-continues",
                   N_("%s cannot be truncated or its counter restarted, so its identity carries on "
                      "from where it is."),
                   change->table->label);
    return !change->restarts || facts_counter(warehouse, change->table, &change->counter, error);
}

static bool reset_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Timeline *timeline = target->timeline;
    plan_copy_checks(plan, target, false);
    if (!layout_has_loads(target->table->layout))
        return true;
    boundary_keep(target, NULL);
    rewind_check_pending(plan, target);
    const Cut cut = {.timeline = timeline, .removed = target->removes, .everything = true};
    if (!rewind_children(warehouse, plan, target, &cut, error))
        return false;
    Change *change = changes_add(warehouse, plan, target, target->table, ROLE_ROWS, "1 = 1", error);
    if (change == NULL || !choose_method(warehouse, plan, change, error))
        return false;
    if (change->rows != timeline->rows)
        return fingerprint_fail_stale(timeline, error);
    g_autofree char *current = timeline->shape->current(timeline);
    target->work->leaving = rewind_select(target, target->table->sql, current);
    target->work->rewinds = true;
    target->deleted = change->rows;
    target->work->rows_after = 0;
    g_clear_pointer(&target->work->newest_after, g_free);
    return watermark_set(warehouse, plan, target, NULL, error);
}

bool reset_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    return planner_add_named_targets(warehouse, plan, error) &&
           planner_for_each(warehouse, plan, reset_target, error);
}
