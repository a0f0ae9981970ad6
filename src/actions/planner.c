#include "actions/planner.h"

#include "actions/advice.h"
#include "actions/apply.h"
#include "actions/lineage.h"
#include "actions/reach.h"
#include "actions/returning.h"
#include "actions/safety.h"
#include "actions/survey.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"
#include "plan/change.h"
#include "plan/work.h"
#include "script/script.h"
#include "script/summary.h"
#include "shapes/checkpointed/record.h"
#include "shapes/evidence.h"

bool planner_check_size(guint tables, GError **error)
{
    return tables <= PLAN_MOST_TABLES ||
           error_set(error, ERROR_USAGE, _("A plan takes at most %d tables, and this has %u."),
                     PLAN_MOST_TABLES, tables);
}

bool planner_add_named_targets(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) tables =
        lookup_tables(warehouse, (const char *const *)plan->request->tables, error);
    if (tables == NULL)
        return false;
    if (tables->len == 0)
        return error_set(error, ERROR_USAGE, _("Name a table."));
    if (!planner_check_size(tables->len, error))
        return false;
    for (guint i = 0; i < tables->len; i++) {
        Timeline *timeline = reach_read(warehouse, plan, tables->pdata[i], error);
        if (timeline != NULL)
            plan_add_target(plan, timeline->table, timeline);
        else if (!warehouse_goes_on(warehouse, error))
            return false;
    }
    return warehouse_is_answered(warehouse, error);
}

static bool visit(Warehouse *warehouse, GHashTable *waiting, const Table *table, GPtrArray *ordered,
                  GError **error)
{
    gpointer target = NULL;
    if (!g_hash_table_steal_extended(waiting, table, NULL, &target))
        return true;
    const Facts *facts = table->columns->len > 0 ? facts_get(warehouse, table, error) : NULL;
    if (facts == NULL && table->columns->len > 0)
        return warehouse_goes_on(warehouse, error);
    for (guint i = 0; facts != NULL && i < facts->references->len; i++) {
        const Reference *reference = facts->references->pdata[i];
        if (!visit(warehouse, waiting, reference->other, ordered, error))
            return false;
    }
    g_ptr_array_add(ordered, target);
    return true;
}

static bool ask_loaders(Warehouse *warehouse, Plan *plan, GError **error)
{
    FOR_EACH (Target, target, plan->targets) {
        const Loader *loader = loader_of(warehouse, target->table);
        const guint first = plan->checks->len;
        if (target->timeline != NULL && loader->recogniser.check != NULL &&
            layout_has_loads(target->table->layout) &&
            !loader->recogniser.check(warehouse, plan, target, error) &&
            !warehouse_goes_on(warehouse, error))
            return false;
        plan_tag_checks(plan, first, target->table);
    }
    for (const Loader *const *loader = plan->work->loaders; *loader != NULL; loader++) {
        if ((*loader)->audit != NULL && !(*loader)->audit->check(warehouse, plan, error))
            return false;
    }
    return true;
}

static bool record_states(Warehouse *warehouse, Plan *plan, GError **error)
{
    FOR_EACH (const Target, target, plan->targets) {
        if (plan->work->executor->ours && !record_action(warehouse, plan, target, error) &&
            !warehouse_goes_on(warehouse, error))
            return false;
    }
    return true;
}

static void settle(Plan *plan)
{
    const Request *request = plan->request;
    bool changes_rows = false;
    for (guint i = 0; i < plan->work->changes->len; i++)
        changes_rows |= ((const Change *)plan->work->changes->pdata[i])->rows != 0;
    FOR_EACH (Check, check, plan->checks)
        check->accepted = request_accepts(request, check, check->table);
    FOR_EACH (Target, target, plan->targets) {
        if (target->timeline != NULL && target->work->backouts == NULL &&
            (request->kind == ACTION_ROLLBACK || request->kind == ACTION_BACKOUT))
            g_ptr_array_extend_and_steal(target->assumes,
                                         evidence_assumes(target->timeline, target->keeps));
    }
    plan->undoable = plan->work->keeps_copies =
        changes_rows && !request->no_undo && plan->work->executor->ours;
    plan->is_whole = plan->work->executor->ours && plan->work->command == NULL;
    plan->idle = !changes_rows && plan->work->tasks->len == 0 && plan->work->command == NULL &&
                 plan->work->executor->ours && !plan_is_blocked(plan);
}

static bool is_utf8(const char *text)
{
    return text == NULL || g_utf8_validate(text, -1, NULL);
}

bool planner_for_each(Warehouse *warehouse, Plan *plan, TargetFunc build, GError **error)
{
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    FOR_EACH (Target, target, plan->targets)
        g_hash_table_insert(waiting, (gpointer)target->table, target);
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    bool sound = true;
    for (guint i = 0; sound && i < plan->targets->len; i++)
        sound =
            visit(warehouse, waiting, ((Target *)plan->targets->pdata[i])->table, ordered, error);
    sound = sound && warehouse_is_answered(warehouse, error);
    for (guint i = 0; sound && i < ordered->len; i++) {
        Target *target = ordered->pdata[i];
        const guint first = plan->checks->len;
        sound = (build(warehouse, plan, target, error) &&
                 advice_settle(warehouse, target->table, plan->checks, first, error)) ||
                warehouse_goes_on(warehouse, error);
        plan_tag_checks(plan, first, target->table);
    }
    return sound && warehouse_is_answered(warehouse, error);
}

/* NAME:TABLE takes a table's name as people type it. */
static bool spell_accepted_tables(const Warehouse *warehouse, Request *request, GError **error)
{
    for (GStrv entry = request->accept; entry != NULL && *entry != NULL; entry++) {
        const size_t name = strcspn(*entry, ":\n");
        if ((*entry)[name] != ':')
            continue;
        const Table *table = lookup_table(warehouse, g_strstrip(*entry + name + 1), error);
        if (table == NULL)
            return false;
        text_take(entry, g_strdup_printf("%.*s:%s", (int)name, *entry, table->label));
    }
    return true;
}

Plan *planner_begin(Warehouse *warehouse, const Request *request, GError **error)
{
    return survey_refresh(warehouse, error) ? planner_begin_surveyed(warehouse, request, error)
                                            : NULL;
}

Plan *planner_begin_surveyed(Warehouse *warehouse, const Request *request, GError **error)
{
    if (!is_utf8(request->reason) || !is_utf8(request->user))
        return error_null(error, ERROR_USAGE,
                          _("The reason and the user's name must be UTF-8 text."));
    if (!check_names_valid((const char *const *)request->accept, error))
        return NULL;
    if (warehouse->journal_error != NULL && warehouse->journal_error->code == ERROR_USAGE) {
        g_propagate_error(error, g_error_copy(warehouse->journal_error));
        return NULL;
    }
    const char *drop_ban = NULL;
    if (!loaders_ban_drop(warehouse, &drop_ban, error))
        return NULL;
    g_autoptr(Plan) plan = plan_new(warehouse, request);
    plan->work->drop_ban = drop_ban;
    plan->work->executor = &executor_script;
    return spell_accepted_tables(warehouse, plan->request, error) ? g_steal_pointer(&plan) : NULL;
}

bool planner_finish(Warehouse *warehouse, Plan *plan, GError **error)
{
    work_order_changes(plan->work);
    bool (*const steps[])(Warehouse *, Plan *, GError **) = {
        ask_loaders, record_states, safety_check, returning_check, lineage_read};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (!steps[i](warehouse, plan, error) && !warehouse_goes_on(warehouse, error))
            return false;
    }
    settle(plan);
    if (!returning_check_undo(warehouse, plan, error) ||
        !summary_measure_copies(warehouse, plan, error) || !warehouse_is_answered(warehouse, error))
        return false;
    script_write(warehouse, plan);
    return true;
}
