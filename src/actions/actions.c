#include "actions/actions.h"

#include "actions/backout.h"
#include "actions/checkpoint.h"
#include "actions/guard.h"
#include "actions/planner.h"
#include "actions/purge.h"
#include "actions/reach.h"
#include "actions/repeat.h"
#include "actions/reset.h"
#include "actions/resnapshot.h"
#include "actions/rollback.h"
#include "actions/run_marks.h"
#include "actions/survey.h"
#include "actions/undo.h"
#include "actions/whole_run.h"
#include "base/i18n.h"
#include "catalog/lookup.h"
#include "plan/loader.h"
#include "plan/work.h"

typedef bool (*Builder)(Warehouse *warehouse, Plan *plan, GError **error);

/* `install` is our own script, whichever executor it installs. */
static bool ask_a_loader(Warehouse *warehouse, Plan *plan, GError **error)
{
    const Loader *const *loader = plan->work->loaders;
    while (*loader != NULL && (*loader)->executor == NULL)
        loader++;
    if (*loader == NULL)
        return error_set(error, ERROR_USAGE, _("No loader has procedures."));
    if (plan->request->kind == ACTION_INSTALL)
        return (*loader)->executor->install(warehouse, plan, error);
    plan->work->executor = (*loader)->executor;
    return plan->work->executor->build(warehouse, plan, error);
}

static Builder builder_for(const Request *request)
{
    static const Builder builders[] = {
        [ACTION_ROLLBACK] = rollback_build, [ACTION_RESET] = reset_build,
        [ACTION_UNDO] = undo_build,         [ACTION_PURGE] = purge_build,
        [ACTION_BACKOUT] = backout_build,   [ACTION_PROMOTE] = guard_promote_build,
        [ACTION_REPEAT] = repeat_build,     [ACTION_RESNAPSHOT] = resnapshot_build,
        [ACTION_INSTALL] = ask_a_loader,    [ACTION_CHECKPOINT] = checkpoint_build,
    };
    if (request->procedures)
        return ask_a_loader;
    if (request->kind == ACTION_ROLLBACK && request->run != NULL)
        return whole_run_remove;
    if (request->kind == ACTION_ROLLBACK && request->to_run != NULL)
        return whole_run_keep;
    return builders[request->kind];
}

static bool removes_loads(const Request *request)
{
    return request->kind == ACTION_ROLLBACK || request->kind == ACTION_BACKOUT;
}

/* A plan for a run marks the log itself. */
static bool heed_log(Warehouse *warehouse, Plan *plan, GError **error)
{
    const Request *request = plan->request;
    return run_marks_guard(warehouse, plan, error) &&
           (!removes_loads(request) || request->run != NULL || request->to_run != NULL ||
            run_marks_of_targets(warehouse, plan, error));
}

static Plan *try_plan(Warehouse *warehouse, const Request *request, GError **error)
{
    const Builder build = builder_for(request);
    g_autoptr(GHashTable) whole = g_hash_table_new(NULL, NULL);
    for (;;) {
        g_autoptr(Plan) plan = planner_begin_surveyed(warehouse, request, error);
        if (plan == NULL)
            return NULL;
        plan->work->read_whole = removes_loads(request) && !request->procedures ? whole : NULL;
        g_autoptr(GError) failure = NULL;
        const bool built = build(warehouse, plan, &failure) &&
                           heed_log(warehouse, plan, &failure) &&
                           planner_finish(warehouse, plan, &failure);
        if (reach_widen(plan, failure))
            continue;
        plan->work->read_whole = NULL;
        if (!built)
            g_propagate_error(error, g_steal_pointer(&failure));
        return built ? g_steal_pointer(&plan) : NULL;
    }
}

/* One table has no questions to share a trip, and only these plans leave the survey as it is. */
static bool is_worth_rehearsing(const Warehouse *warehouse, const Request *request)
{
    if (request->procedures || !(removes_loads(request) || request->kind == ACTION_RESET))
        return false;
    if (request->tables == NULL || request->tables[0] == NULL)
        return warehouse->catalog->listed->len > 1;
    g_autoptr(GPtrArray) tables =
        lookup_tables(warehouse, (const char *const *)request->tables, NULL);
    return tables != NULL && tables->len > 1;
}

Plan *actions_plan(Warehouse *warehouse, const Request *request, GError **error)
{
    return survey_refresh(warehouse, error) ? actions_plan_surveyed(warehouse, request, error)
                                            : NULL;
}

Plan *actions_plan_surveyed(Warehouse *warehouse, const Request *request, GError **error)
{
    /* Only a rollback and a reset have a procedure: other plans run our own script. */
    Request own = *request;
    own.procedures &= request->kind == ACTION_ROLLBACK || request->kind == ACTION_RESET;
    g_autoptr(Rehearsal) rehearsal =
        is_worth_rehearsing(warehouse, &own) ? warehouse_rehearse(warehouse) : NULL;
    for (;;) {
        g_autoptr(Plan) plan = try_plan(warehouse, &own, error);
        if (!rehearsal_again(rehearsal))
            return g_steal_pointer(&plan);
        g_clear_error(error);
    }
}
