#include "plan/plan.h"

#include "base/checks.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "plan/work.h"

static void dependent_free(gpointer data)
{
    g_free(((Dependent *)data)->name);
    g_free(data);
}

static void target_free(gpointer data)
{
    Target *target = data;
    FREE_EACH(g_ptr_array_unref, target->removes, target->returns, target->dependents,
              target->assumes);
    target_work_free(target->work);
    timeline_free(target->timeline);
    g_free(target);
}

static void step_free(gpointer data)
{
    g_free(((Step *)data)->table);
    g_free(data);
}

Plan *plan_new(const Warehouse *warehouse, const Request *request)
{
    Plan *plan = g_new0(Plan, 1);
    plan->id = g_uuid_string_random();
    plan->request = request_copy(request);
    if (plan->request->user == NULL)
        plan->request->user = g_strdup(g_get_user_name());
    plan->applied_by = g_strdup(plan->request->user);
    plan->planned_as = g_strdup(warehouse->login);
    plan->catalog = catalog_ref(warehouse->catalog);

    plan->targets = g_ptr_array_new_with_free_func(target_free);
    plan->checks = checks_new();
    plan->steps = g_ptr_array_new_with_free_func(step_free);
    plan->notes = text_list_new();
    plan->work = work_new(warehouse->options.loaders);
    return plan;
}

void plan_free(Plan *plan)
{
    if (plan == NULL)
        return;
    FREE_EACH(g_ptr_array_unref, plan->targets, plan->checks, plan->steps, plan->notes);

    request_free(plan->request);
    catalog_unref(plan->catalog);
    work_free(plan->work);
    FREE_EACH(g_free, plan->id, plan->undoes, plan->script, plan->sha256, plan->planned_as,
              plan->applied_by);

    g_free(plan);
}

Target *plan_add_target(Plan *plan, const Table *table, Timeline *timeline)
{
    Target *target = g_new0(Target, 1);
    target->table = table;
    target->timeline = timeline;
    target->evidence = timeline != NULL && timeline->by_checkpoints
                           ? layout_evidence(table->layout)
                           : layout_stamps_evidence(table->layout);
    target->assumes = phrases_new();
    target->removes = g_ptr_array_new();
    target->returns = g_ptr_array_new();
    target->dependents = g_ptr_array_new_with_free_func(dependent_free);
    target->work = g_new0(TargetWork, 1);
    if (timeline != NULL) {
        target->keeps = timeline_newest(timeline);
        target->work->newest_after = target->keeps != NULL ? g_strdup(target->keeps->id) : NULL;
        target->work->rows_after = timeline->rows;
    }
    g_ptr_array_add(plan->targets, target);
    return target;
}

void plan_add_step(Plan *plan, const char *title, const char *table, gint64 rows)
{
    const Step step = {title, g_strdup(table), rows};
    g_ptr_array_add(plan->steps, g_memdup2(&step, sizeof step));
}

void plan_add_note(Plan *plan, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(plan->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void plan_copy_checks(Plan *plan, const Target *target, bool all)
{
    FOR_EACH (const Check, check, target->timeline->checks) {
        if (all || (check->level == CHECK_FINAL && g_str_equal(check->name, "not-history")))
            checks_copy(plan->checks, check);
    }
}

bool plan_is_blocked(const Plan *plan)
{
    return checks_first_blocker(plan->checks) != NULL;
}

bool plan_hands_on(const Plan *plan, const Check *check)
{
    return g_str_equal(check->name, "read-only") ||
           (g_str_equal(check->name, "permission") && !plan->work->misses_rows);
}

const Check *plan_script_blocker(const Plan *plan)
{
    FOR_EACH (const Check, check, plan->checks) {
        if (check_blocks(check) && !plan_hands_on(plan, check))
            return check;
    }
    return NULL;
}

bool plan_refuse_blocked(const Plan *plan, GError **error)
{
    const Check *blocker = checks_first_blocker(plan->checks);
    return blocker == NULL ||
           error_set(error, ERROR_BLOCKED, "%s: %s", blocker->name, blocker->shown);
}

void plan_tag_checks(Plan *plan, guint first, const Table *table)
{
    for (guint i = first; i < plan->checks->len; i++) {
        Check *check = plan->checks->pdata[i];
        check->table = check->table != NULL ? check->table : table->label;
    }
}

bool plan_target_has(const Plan *plan, const char *name)
{
    FOR_EACH (const Check, check, plan->checks) {
        if (check->table == NULL && g_str_equal(check->name, name))
            return true;
    }
    return false;
}
