#include "actions/whole_run.h"

#include "actions/backout.h"
#include "actions/loads.h"
#include "actions/planner.h"
#include "base/i18n.h"
#include "catalog/layout.h"
#include "plan/loader.h"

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

bool whole_run_remove(Warehouse *warehouse, Plan *plan, GError **error)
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
    return planner_for_each(warehouse, plan, backout_target, error);
}
