#include "faults/reading.h"

#include "actions/actions.h"
#include "actions/check.h"
#include "actions/diff.h"
#include "actions/history.h"
#include "actions/loads.h"
#include "journal/journal.h"
#include "plan/work.h"

static bool survives(Warehouse *warehouse, Reader read, gconstpointer data, Fault fault)
{
    static const ErrorCode codes[] = {[FAULT_ERROR] = ERROR_FAILED,
                                      [FAULT_CANCEL] = ERROR_INTERRUPTED,
                                      [FAULT_LOST_AFTER] = ERROR_CONNECTION};
    g_autofree char *what = fault_describe(fault);
    g_autoptr(GError) error = NULL;
    injector_arm(fault, (Fault){0});
    const bool done = read(warehouse, data, &error);
    const bool reached = injector_disarm() > 0;
    ck_assert_msg(done == (error == NULL), "%s: the result and the error disagree", what);
    /* Without the journal, a crossed-out load is not found. */
    const bool lacks_journal =
        !done && fault.kind == FAULT_ERROR && error_code(error) == ERROR_USAGE &&
        strstr(error->message, "The journal cannot be read: injected") != NULL;
    if (done)
        ck_assert_msg(!reached || fault.kind == FAULT_ERROR, "%s went unnoticed", what);
    else
        ck_assert_msg(reached && (error_code(error) == codes[fault.kind] || lacks_journal),
                      "%s: exit %d: %s", what, error->code, error->message);
    ck_assert(!warehouse_is_lost(warehouse) || warehouse_reconnect(warehouse, NULL));
    return reached;
}

void reading_sweep(Fixture *fixture, Reader read, gconstpointer data, FaultKind kind)
{
    int call = 1;
    injector_remember(true);
    while (survives(fixture_warehouse(fixture), read, data, (Fault){kind, call, 0}))
        call++;
    injector_remember(false);
    ck_assert_int_gt(call, 1);
}

/* Plans of one request differ in their ids, and in the names of the copies made from those. */
static char *work_without_id(const Plan *plan)
{
    GString *work = g_string_new(plan->work->transaction);
    g_autofree char *copies = g_strdup_printf("%.8s%.4s", plan->id, plan->id + 9);
    g_string_replace(work, plan->id, "ID", 0);
    g_string_replace(work, copies, "ID", 0);
    return g_string_free(work, FALSE);
}

static bool plan_again(Warehouse *warehouse, gconstpointer data, GError **error)
{
    const Plan *model = data;
    g_autoptr(Plan) plan = actions_plan(warehouse, model->request, error);
    if (plan == NULL || plan_is_blocked(plan))
        return plan != NULL;
    ck_assert_msg(!plan_is_blocked(model), "a refused query lifted a blocker");
    g_autofree char *actual = work_without_id(plan);
    g_autofree char *expected = work_without_id(model);
    fixture_expect_same("the plan after a refused query", actual, expected);
    return true;
}

void reading_sweep_plan(Fixture *fixture, const Plan *model, FaultKind kind)
{
    reading_sweep(fixture, plan_again, model, kind);
}

static bool read_target(Warehouse *warehouse, const Target *target, GError **error)
{
    g_autoptr(TableCheck) checked = check_table(warehouse, target->table, error);
    g_autoptr(GPtrArray) steps =
        checked != NULL ? loads_read_steps(warehouse, target->table, "p1", error) : NULL;
    if (steps == NULL || (target->work->leaving == NULL && target->work->arriving == NULL))
        return steps != NULL;
    g_autoptr(DiffPage) page = diff_read(warehouse, target, &(DiffCursor){0}, 100, error);
    return page != NULL;
}

bool reading_all_panes(Warehouse *warehouse, gconstpointer data, GError **error)
{
    const Plan *plan = data;
    g_autoptr(GPtrArray) actions = history_read(warehouse, error);
    g_autoptr(GPtrArray) jobs = actions != NULL ? loads_read_jobs(warehouse, error) : NULL;
    if (jobs == NULL)
        return false;
    for (guint i = 0; i < actions->len; i++) {
        g_autoptr(GPtrArray) log =
            journal_log(warehouse, ((const Action *)actions->pdata[i])->id, error);
        if (log == NULL)
            return false;
    }
    for (guint i = 0; i < plan->targets->len; i++) {
        if (!read_target(warehouse, plan->targets->pdata[i], error))
            return false;
    }
    return true;
}
