#include "actions/backout.h"

#include "actions/loads.h"
#include "actions/planner.h"
#include "actions/rollback.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/boundary.h"
#include "plan/loader.h"
#include "plan/work.h"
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

static bool remove_from_middle(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Cut cut = {.timeline = target->timeline, .removed = target->removes, .listed = true};
    FOR_EACH (const Check, check, target->timeline->checks) {
        if (!g_str_equal(check->name, "ambiguous-boundary"))
            checks_copy(plan->checks, check);
    }
    g_autofree char *removes = cut_removes(&cut, "t");
    g_autofree char *keeps = cut_keeps(&cut, "t");
    g_autofree char *remaining = rewind_select(target, target->table->sql, keeps);
    target->work->leaving = rewind_select(target, target->table->sql, removes);
    text_take(&target->work->newest_after,
              target->keeps != NULL ? g_strdup(target->keeps->id) : NULL);
    if (target->table->layout->delta->len > 0 && !plan->request->keep_set)
        checks_add(plan->checks, CHECK_WARNING, "not-fetched-again",
                   N_("Later loads hold the watermark of %s up, so its loader will not fetch the "
                      "removed rows again. Use repeat or resnapshot for that."),
                   target->table->label);
    return rewind_add(warehouse, plan, target, &cut, error) &&
           (target->timeline->status == STATUS_QUEUED ||
            watermark_set(warehouse, plan, target, remaining, error));
}

static bool remove_chosen(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{

    const bool newest = find_kept(target);
    if (target->removes->len == 0) {
        plan_copy_checks(plan, target, false);
        return true;
    }
    const Load *oldest = loads_oldest(target->removes);
    if (target->timeline->shape->chained && !newest) {
        checks_add(plan->checks, CHECK_FINAL, "ambiguous-boundary",
                   N_("Later loads of %s built on the versions of the load %s, so it cannot be "
                      "removed alone. Roll back instead: loadrewind rollback %s --before \"%s\""),
                   target->table->label, oldest->id, target->table->label, oldest->id);
        return true;
    }
    const bool as_rollback =
        newest && !target->timeline->unordered && oldest->status != STATUS_PENDING;
    return as_rollback ? rollback_target(warehouse, plan, target, error)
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
    return planner_for_each(warehouse, plan, remove_chosen, error);
}

static bool has_run(const Timeline *timeline, const char *run)
{
    FOR_EACH (const Load, load, timeline->loads) {
        if (load_is_live(load) && (load_is_of_run(load, run) || load->several_runs))
            return true;
    }
    return false;
}

static bool add_tables_of_run(Warehouse *warehouse, Plan *plan, GError **error)
{
    FOR_EACH (const Table, table, plan->catalog->listed) {
        if (table->layout->run == NULL && loader_of(warehouse, table)->log == NULL)
            continue;
        g_autoptr(Timeline) timeline = loads_read(warehouse, table, error);
        if (timeline == NULL)
            return false;
        if (has_run(timeline, plan->request->run))
            plan_add_target(plan, table, g_steal_pointer(&timeline));
    }
    return planner_check_size(plan->targets->len, error);
}

static int later_cycle_first(gconstpointer left, gconstpointer right)
{
    const char *one = *(const char *const *)left;
    const char *other = *(const char *const *)right;
    Moment first;
    Moment second;
    if (moment_parse_number(one, &first) && moment_parse_number(other, &second))
        return moment_compare(second, first);
    return 0;
}

/* A run's last cycles are the same for all of its tables. */
static GPtrArray *last_cycles(const Plan *plan)
{
    GPtrArray *cycles = g_ptr_array_new();
    for (guint i = 0; i < plan->targets->len; i++) {
        const GPtrArray *loads = ((const Target *)plan->targets->pdata[i])->timeline->loads;
        FOR_EACH (const Load, load, loads) {
            if (load_is_live(load) && load->cycle != NULL &&
                load_is_of_run(load, plan->request->run) &&
                !g_ptr_array_find_with_equal_func(cycles, load->cycle, g_str_equal, NULL))
                g_ptr_array_add(cycles, load->cycle);
        }
    }
    g_ptr_array_sort(cycles, later_cycle_first);
    g_ptr_array_set_size(cycles, MIN((int)cycles->len, plan->request->last));
    return cycles;
}

/* A log may hold a workflow's name where its id belongs, and then every night is "the run". */
static void check_one_run(Plan *plan, const Target *target)
{
    const GPtrArray *loads = target->removes;
    const Load *newest = loads->len > 1 ? loads->pdata[0] : NULL;
    const Load *oldest = loads->len > 1 ? loads->pdata[loads->len - 1] : NULL;
    if (newest != NULL && newest->run_id == NULL &&
        moment_compare(newest->at, moment_add(oldest->at, NANOS_PER_DAY / 2)) > 0)
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The log gives the name %s to loads of %s from %s to %s, so it may stand for "
                      "more than one run."),
                   plan->request->run, target->table->label, oldest->id, newest->id);
}

static void choose_run(Plan *plan, Target *target, GPtrArray *cycles)
{
    FOR_EACH (const Load, load, target->timeline->loads) {
        if (load->several_runs)
            checks_add(plan->checks, CHECK_FINAL, "ambiguous-boundary",
                       N_("The rows of the load %s in %s belong to more than one run or cycle."),
                       load->id, target->table->label);
        if (load_is_live(load) && load_is_of_run(load, plan->request->run) &&
            (cycles == NULL ||
             (load->cycle != NULL &&
              g_ptr_array_find_with_equal_func(cycles, load->cycle, g_str_equal, NULL))))
            g_ptr_array_add(target->removes, (gpointer)load);
    }
}

bool backout_run_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    const Request *request = plan->request;
    const bool named = request->tables != NULL && request->tables[0] != NULL;
    if (!(named ? planner_add_named_targets : add_tables_of_run)(warehouse, plan, error))
        return false;
    g_autoptr(GPtrArray) cycles = request->last > 0 ? last_cycles(plan) : NULL;
    guint chosen = 0;
    for (guint i = 0; i < plan->targets->len; i++) {
        choose_run(plan, plan->targets->pdata[i], cycles);
        check_one_run(plan, plan->targets->pdata[i]);
        chosen += ((const Target *)plan->targets->pdata[i])->removes->len;
    }
    if (chosen == 0 && !plan_is_blocked(plan))
        return error_set(error, ERROR_USAGE,
                         cycles != NULL ? _("No table has a cycle of the run %s.")
                                        : _("No table has a load of the run %s."),
                         request->run);
    return planner_for_each(warehouse, plan, remove_chosen, error);
}
