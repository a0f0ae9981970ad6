#include "plan/plan.h"

#include "actions/lineage.h"
#include "actions/loads.h"
#include "actions/planner.h"
#include "actions/safety.h"
#include "actions/survey.h"
#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/lookup.h"
#include "script/script.h"
#include "script/summary.h"

static void target_free(gpointer data)
{
    Target *target = data;
    g_ptr_array_unref(target->removes);
    g_ptr_array_unref(target->returns);
    g_ptr_array_unref(target->dependents);
    g_free(target->newest_after);
    g_free(target->watermark);
    g_free(target->leaving);
    g_free(target->arriving);
    g_free(target->old_watermark);
    timeline_free(target->timeline);
    g_free(target);
}

static void step_free(gpointer data)
{
    g_free(((Step *)data)->table);
    g_free(data);
}

static Plan *plan_new(Warehouse *warehouse, const Request *request)
{
    Plan *plan = g_new0(Plan, 1);
    plan->id = g_uuid_string_random();
    plan->request = request_copy(request);
    if (plan->request->user == NULL)
        plan->request->user = g_strdup(g_get_user_name());
    plan->catalog = catalog_ref(warehouse->catalog);
    plan->loaders = warehouse->options.loaders;
    plan->targets = g_ptr_array_new_with_free_func(target_free);
    plan->checks = checks_new();
    plan->steps = g_ptr_array_new_with_free_func(step_free);
    plan->notes = text_list_new();
    plan->changes = changes_new();
    plan->guards = guards_new();
    plan->tasks = tasks_new();

    plan->before = text_list_new();
    plan->audit = text_list_new();
    return plan;
}

void plan_free(Plan *plan)
{
    if (plan == NULL)
        return;
    GPtrArray *arrays[] = {plan->targets, plan->checks, plan->steps,  plan->notes, plan->changes,
                           plan->guards,  plan->tasks,  plan->before, plan->audit};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);

    request_free(plan->request);
    catalog_unref(plan->catalog);
    g_strfreev(plan->command);
    g_strfreev(plan->environment);
    g_free(plan->id);
    g_free(plan->undoes);
    g_free(plan->script);
    g_free(plan->work);
    g_free(plan->commit);
    g_free(plan);
}

Target *plan_add_target(Plan *plan, const Table *table, Timeline *timeline)
{
    Target *target = g_new0(Target, 1);
    target->table = table;
    target->timeline = timeline;
    target->removes = g_ptr_array_new();
    target->returns = g_ptr_array_new();
    target->dependents = dependents_new();
    if (timeline != NULL) {
        target->keeps = timeline_newest(timeline);
        target->newest_after = target->keeps != NULL ? g_strdup(target->keeps->id) : NULL;
        target->rows_after = timeline->rows;
    }
    g_ptr_array_add(plan->targets, target);
    return target;
}

bool plan_check_size(guint tables, GError **error)
{
    return tables <= PLAN_MOST_TABLES ||
           error_set(error, ERROR_USAGE, _("A plan takes at most %d tables, and this has %u."),
                     PLAN_MOST_TABLES, tables);
}

bool plan_add_named_targets(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) tables =
        lookup_tables(warehouse, (const char *const *)plan->request->tables, error);
    if (tables == NULL)
        return false;
    if (tables->len == 0)
        return error_set(error, ERROR_USAGE, _("Name a table."));
    if (!plan_check_size(tables->len, error))
        return false;
    for (guint i = 0; i < tables->len; i++) {
        Timeline *timeline = loads_read(warehouse, tables->pdata[i], error);
        if (timeline == NULL)
            return false;
        plan_add_target(plan, timeline->table, timeline);
    }
    return true;
}

static bool visit(Warehouse *warehouse, GHashTable *waiting, const Table *table, GPtrArray *ordered,
                  GError **error)
{
    gpointer target = NULL;
    if (!g_hash_table_steal_extended(waiting, table, NULL, &target))
        return true;
    const Facts *facts = table->columns->len > 0 ? facts_get(warehouse, table, error) : NULL;
    if (facts == NULL && table->columns->len > 0)
        return false;
    for (guint i = 0; facts != NULL && i < facts->references->len; i++) {
        const Reference *reference = facts->references->pdata[i];
        if (!visit(warehouse, waiting, reference->from, ordered, error))
            return false;
    }
    g_ptr_array_add(ordered, target);
    return true;
}

GPtrArray *plan_targets_in_order(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    for (guint i = 0; i < plan->targets->len; i++) {
        Target *target = plan->targets->pdata[i];
        g_hash_table_insert(waiting, (gpointer)target->table, target);
    }
    for (guint i = 0; i < plan->targets->len; i++) {
        const Target *target = plan->targets->pdata[i];
        if (!visit(warehouse, waiting, target->table, ordered, error))
            return NULL;
    }
    return g_steal_pointer(&ordered);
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
    for (guint i = 0; i < target->timeline->checks->len; i++) {
        const Check *check = target->timeline->checks->pdata[i];
        if (all || (check->level == CHECK_FINAL && g_str_equal(check->name, "not-history")))
            checks_copy(plan->checks, check);
    }
}

static bool ask_loaders(Warehouse *warehouse, Plan *plan, GError **error)
{
    for (guint i = 0; i < plan->targets->len; i++) {
        Target *target = plan->targets->pdata[i];
        const Loader *loader = loader_of(warehouse, target->table);
        if (target->timeline != NULL && loader->check != NULL &&
            target->table->layout->shape != SHAPE_NONE &&
            !loader->check(warehouse, plan, target, error))
            return false;
    }
    for (const Loader *const *loader = plan->loaders; *loader != NULL; loader++) {
        if ((*loader)->check_audit != NULL && !(*loader)->check_audit(warehouse, plan, error))
            return false;
    }
    return true;
}

static void settle(Plan *plan)
{
    const Request *request = plan->request;
    bool changes_rows = false;
    for (guint i = 0; i < plan->changes->len; i++)
        changes_rows |= ((const Change *)plan->changes->pdata[i])->rows != 0;
    for (guint i = 0; i < plan->checks->len; i++) {
        Check *check = plan->checks->pdata[i];
        check->accepted = check->level == CHECK_BLOCKER && request_accepts(request, check->name);
    }
    plan->undoable = changes_rows && !request->no_undo && !request->procedures;
    plan->idle = !changes_rows && plan->tasks->len == 0 && plan->command == NULL &&
                 plan->verify == NULL && !plan_is_blocked(plan);
}

static bool is_utf8(const char *text)
{
    return text == NULL || g_utf8_validate(text, -1, NULL);
}

Plan *plan_build_with(Warehouse *warehouse, const Request *request, PlanBuilder builder,
                      gconstpointer data, GError **error)
{
    if (!is_utf8(request->reason) || !is_utf8(request->user)) {
        error_set(error, ERROR_USAGE, _("The reason and the user's name must be UTF-8 text."));
        return NULL;
    }
    if (!check_names_valid((const char *const *)request->accept, error) ||
        !survey_refresh(warehouse, error))
        return NULL;
    if (warehouse->journal_error != NULL && warehouse->journal_error->code == ERROR_USAGE) {
        g_propagate_error(error, g_error_copy(warehouse->journal_error));
        return NULL;
    }
    g_autoptr(Plan) plan = plan_new(warehouse, request);
    if (!builder(warehouse, plan, data, error) || !ask_loaders(warehouse, plan, error) ||
        !safety_check(warehouse, plan, error) || !lineage_read(warehouse, plan, error))
        return NULL;
    settle(plan);
    if (!summary_measure_copies(warehouse, plan, error))
        return NULL;
    script_write(warehouse, plan);
    return g_steal_pointer(&plan);
}

static bool ask_a_loader(Warehouse *warehouse, Plan *plan, gconstpointer data G_GNUC_UNUSED,
                         GError **error)
{
    const bool installs = plan->request->kind == ACTION_INSTALL;
    for (const Loader *const *loader = plan->loaders; *loader != NULL; loader++) {
        if (installs && (*loader)->install != NULL)
            return (*loader)->install(warehouse, plan, error);
        if (!installs && (*loader)->delegate != NULL)
            return (*loader)->delegate(warehouse, plan, error);
    }
    return error_set(error, ERROR_USAGE, _("No loader has procedures."));
}

static PlanBuilder builder_for(const Request *request)
{
    static const PlanBuilder builders[] = {
        [ACTION_ROLLBACK] = rollback_build, [ACTION_RESET] = reset_build,
        [ACTION_UNDO] = undo_build,         [ACTION_PURGE] = purge_build,
        [ACTION_BACKOUT] = backout_build,   [ACTION_PROMOTE] = promote_build,
        [ACTION_REPEAT] = repeat_build,     [ACTION_RESNAPSHOT] = resnapshot_build,
        [ACTION_INSTALL] = ask_a_loader,
    };
    if (request->procedures)
        return ask_a_loader;
    if (request->kind == ACTION_ROLLBACK && request->run != NULL)
        return backout_run_build;
    return builders[request->kind];
}

Plan *plan_build(Warehouse *warehouse, const Request *request, GError **error)
{
    /* Only a rollback and a reset have a procedure: other plans run our own script. */
    Request own = *request;
    own.procedures &= request->kind == ACTION_ROLLBACK || request->kind == ACTION_RESET;
    return plan_build_with(warehouse, &own, builder_for(&own), NULL, error);
}

bool plan_is_blocked(const Plan *plan)
{
    return checks_first_blocker(plan->checks) != NULL;
}
