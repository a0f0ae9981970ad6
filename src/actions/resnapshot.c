#include "actions/resnapshot.h"

#include "actions/planner.h"
#include "base/i18n.h"
#include "shapes/watermark.h"

bool resnapshot_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (!planner_add_named_targets(warehouse, plan, error))
        return false;
    FOR_EACH (Target, target, plan->targets) {
        const Bookkeeping *mark = &target->table->layout->watermark;
        if (mark->table == NULL && mark->doubt == NULL)
            return error_set(error, ERROR_USAGE,
                             _("%s has no watermark to clear. If its loader keeps one, name it "
                               "with `watermark` in the table's rule."),
                             target->table->label);
        plan_copy_checks(plan, target, false);
        plan_add_note(plan, "%s: keep every row. The next load fetches everything.",
                      target->table->label);
        if (layout_has_loads(target->table->layout) &&
            !watermark_set(warehouse, plan, target, NULL, error))
            return false;
    }
    return true;
}
