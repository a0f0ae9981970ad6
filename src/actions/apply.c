#include "actions/apply.h"

#include <sys/wait.h>

#include "base/child.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/work.h"
#include "script/script.h"
#include "script/way.h"
#include "sql/quote.h"

enum { RECONNECT_PAUSE_US = 250000 };

struct Apply {
    Warehouse *warehouse;
    const Plan *plan;
    ProgressFunc report;
    void *data;
    atomic_bool *cancel;
    guint done;           /* steps */
    char *reload_failure; /* for the journal */
};

static void tell(const Apply *apply, Progress progress)
{
    if (apply->report != NULL)
        apply->report(&progress, apply->data);
}

static void tell_output(const char *text, void *apply)
{
    tell(apply, (Progress){.kind = PROGRESS_OUTPUT, .text = text});
}

static void on_notice(const char *text, bool cut G_GNUC_UNUSED, void *data)
{
    Apply *apply = data;
    g_autofree char *expected = g_strdup_printf("Step %u done", apply->done + 1);
    if (apply->done < apply->plan->steps->len && strstr(text, expected) != NULL) {
        const Step *step = apply->plan->steps->pdata[apply->done];
        tell(apply,
             (Progress){.kind = PROGRESS_STEP_DONE, .step = apply->done++, .rows = step->rows});
    } else if (!apply->plan->work->executor->ours) {
        tell_output(text, apply);
    }
}

/* Cleaning up and committing must run to their end. */
static void set_cancellable(Apply *apply, bool cancellable)
{
    apply->warehouse->options.cancel = cancellable ? apply->cancel : NULL;
    apply->warehouse->db->cancel = apply->warehouse->options.cancel;
}

static bool reconnect(Apply *apply)
{
    Warehouse *warehouse = apply->warehouse;
    const gint64 deadline =
        g_get_monotonic_time() + warehouse->options.lock_timeout_ms * (gint64)1000;
    tell(apply,
         (Progress){PROGRESS_RECONNECTING,
                    .text = _("The connection was lost. Reconnecting to learn the outcome...")});
    while (!warehouse_reconnect(warehouse, NULL)) {
        if (g_get_monotonic_time() >= deadline)
            return false;
        g_usleep(RECONNECT_PAUSE_US);
    }
    return true;
}

/* Leaves a connection without a transaction. Closing one ends its transaction too. */
static bool roll_back(Apply *apply)
{
    g_autoptr(Rows) done = warehouse_ask(apply->warehouse, NULL, "roll_back", NULL);
    return done != NULL || reconnect(apply);
}

static bool is_refusal(const GError *failure, Refusal why)
{
    return g_error_matches(failure, REFUSAL_DOMAIN, (int)why);
}

/* What the guard that stopped the script says of its table, or NULL for another failure. */
static const char *finding_of(const GError *failure)
{
    const char *start =
        failure->domain == REFUSAL_DOMAIN ? strstr(failure->message, DB_REFUSAL_START) : NULL;
    const char *colon = start != NULL ? strchr(start + strlen(DB_REFUSAL_START), ':') : NULL;
    return colon != NULL && colon[1] == ' ' ? colon + 2 : NULL;
}

/* The words for the journal, which are the same in every locale, and the error for the user. */
static const char *explain(const Apply *apply, const GError *failure, GError **error)
{
    const bool is_running = is_refusal(failure, REFUSAL_RUNNING);
    if (is_running || is_refusal(failure, REFUSAL_STALE) || is_refusal(failure, REFUSAL_HAS_RUN)) {
        error_set(error, ERROR_STALE, "%s",
                  is_running
                      ? _("A load has started since the plan was made.")
                      : _("The plan is stale: the warehouse has changed since it was made."));
        if (finding_of(failure) != NULL)
            error_append(error, "%s.", finding_of(failure));
        error_append(error, "%s",
                     is_running ? _("Nothing was changed. Let it end, and make a new plan.")
                                : _("Nothing was changed. Make a new plan."));
        return is_running ? "A load is running" : "Stale plan";
    }
    if (error_code(failure) == ERROR_LOCK_TIMEOUT) {
        error_set(error, ERROR_LOCK_TIMEOUT,
                  _("Another session holds a lock. Nothing was changed. "
                    "Pause the loader, or raise --lock-timeout."));
        return "Lock timeout";
    }
    const bool interrupted = error_code(failure) == ERROR_INTERRUPTED;
    const bool lost = error_code(failure) == ERROR_CONNECTION;
    error_set(error, interrupted ? ERROR_INTERRUPTED : ERROR_FAILED, "%s", failure->message);
    error_append(
        error, "%s",
        apply->plan->work->command != NULL
            ? _("Any rows that the command wrote are still there: look with `loadrewind loads`.")
            : _("Nothing was changed."));
    const char *reason = apply->reload_failure != NULL ? apply->reload_failure : failure->message;
    return interrupted ? "Interrupted" : lost ? "Connection lost" : reason;
}

/* The audit rows go in a transaction of their own, so that neither record can lose the other. */
static void record_failure(Apply *apply, const char *reason, const char *detail)
{
    g_autofree char *journal = script_failure(apply->plan, apply->done, reason, detail);
    g_autofree char *audit = script_audit(apply->plan, AUDIT_FAILED, reason);
    g_autofree char *prepare = sql_fill(apply->warehouse->dialect, "before_script", NULL);
    g_autoptr(GError) failure = NULL;
    if (*prepare != '\0' && !db_execute(apply->warehouse->db, prepare, NULL))
        return;
    if (!db_execute(apply->warehouse->db, journal, &failure) &&
        (!roll_back(apply) || is_refusal(failure, REFUSAL_HAS_RUN)))
        return;
    if (audit != NULL && !db_execute(apply->warehouse->db, audit, NULL))
        roll_back(apply);
}

static bool puts_rows_back(const Plan *plan)
{
    for (guint i = 0; i < plan->work->changes->len; i++) {
        if (strstr(way_verbs(plan->work->changes->pdata[i]), "INSERT") != NULL)
            return true;
    }
    return false;
}

static bool fail(Apply *apply, const GError *failure, bool recorded, GError **error)
{
    const char *reason = explain(apply, failure, error);
    set_cancellable(apply, false);
    tell(apply, (Progress){PROGRESS_ROLLING_BACK, .text = _("Rolling back...")});
    /* Recording the failure of an action that never began would wait for the same lock again. */
    const bool never_began =
        error_code(failure) == ERROR_LOCK_TIMEOUT ||
        (error_code(failure) == ERROR_INTERRUPTED && apply->warehouse->dialect->cancels_surely);
    const bool may_be_recorded = recorded || !never_began;
    if (roll_back(apply) && may_be_recorded && !is_refusal(failure, REFUSAL_HAS_RUN))
        record_failure(apply, reason, reason != failure->message ? finding_of(failure) : NULL);
    /* IDENTITY_INSERT outlasts a rollback, and would stop the next undo on another table. */
    if (recorded && sql_has(apply->warehouse->dialect, "end_identity") &&
        puts_rows_back(apply->plan))
        reconnect(apply);
    return false;
}

static Rows *ask_about_action(Apply *apply, const char *template)
{
    Warehouse *warehouse = apply->warehouse;
    g_autofree char *action = sql_text(warehouse->dialect, apply->plan->id);
    g_autofree char *timeout = g_strdup_printf("%d", warehouse->options.lock_timeout_ms);
    return warehouse_ask(warehouse, NULL, template, "action", action, "timeout", timeout, NULL);
}

/* "Running" means rolled back only once the session that ran the action has let go of it. */
static bool resolve_commit(Apply *apply, const GError *failure, GError **error)
{
    const bool connected = roll_back(apply);
    g_autoptr(Rows) ended = connected ? ask_about_action(apply, "await_action") : NULL;
    g_autoptr(Rows) outcome = connected ? ask_about_action(apply, "read_outcome") : NULL;
    if (outcome != NULL && text_same(rows_text(outcome, 0, 0), "Succeeded"))
        return true;
    if (outcome != NULL && ended != NULL)
        return fail(apply, failure, true, error);
    error_set(error, ERROR_OUTCOME_UNKNOWN, "%s", failure->message);
    error_append(error,
                 _("The commit was sent and its answer is lost: either all of the plan was applied "
                   "or none. Once the server is back, `loadrewind history %s` says which."),
                 apply->plan->id);
    return false;
}

static bool send_all(Apply *apply, const GPtrArray *batches, GError **error)
{
    for (guint i = 0; i < batches->len; i++) {
        if (!db_execute(apply->warehouse->db, batches->pdata[i], error))
            return false;
    }
    return true;
}

/* Where a script has no lock to show that its action is alive, the connection does. */
static bool claim_action(Apply *apply, GError **error)
{
    g_autofree char *action = sql_text(apply->warehouse->dialect, apply->plan->id);
    g_autoptr(Rows) claimed =
        warehouse_ask(apply->warehouse, error, "claim_action", "action", action, NULL);
    return claimed != NULL;
}

static bool not_cancelled(const Apply *apply, GError **error)
{
    return apply->cancel == NULL || !atomic_load(apply->cancel) ||
           error_set(error, ERROR_INTERRUPTED, _("Cancelled."));
}

/* A reload command of a `repeat` plan. */
static bool run_command(Apply *apply, const Reload *reload, GError **error)
{
    const ChildOptions options = {CHILD_IS_CAPTURED, reload->environment, true,
                                  apply->cancel,     .line = tell_output, .data = apply};
    int status = 0;
    g_autoptr(GError) failure = NULL;
    if (!child_run(reload->command, &options, &status, error)) {
        apply->reload_failure =
            g_strdup_printf("The reload command %s could not be started", reload->command[0]);
        return false;
    }
    if (g_spawn_check_wait_status(status, &failure))
        return true;
    apply->reload_failure =
        WIFEXITED(status)
            ? g_strdup_printf("The reload command failed with status %d", WEXITSTATUS(status))
            : g_strdup_printf("The reload command was killed by signal %d", WTERMSIG(status));
    return error_set(error, not_cancelled(apply, NULL) ? ERROR_FAILED : ERROR_INTERRUPTED,
                     _("The reload command failed: %s"), failure->message);
}

static bool run_script(Apply *apply, GError **error)
{
    const Plan *plan = apply->plan;
    g_autoptr(GError) failure = NULL;
    if (!claim_action(apply, &failure) || !send_all(apply, plan->work->before, &failure))
        return fail(apply, failure, false, error);
    g_autofree char *signature = script_signature(plan);
    if (!db_execute(apply->warehouse->db, signature, &failure))
        return fail(apply, failure, true, error);
    FOR_EACH (const Reload, reload, plan->work->reloads) {
        if (!run_command(apply, reload, &failure))
            return fail(apply, failure, true, error);
    }
    if (!db_execute(apply->warehouse->db, plan->work->transaction, &failure) ||
        !not_cancelled(apply, &failure))
        return fail(apply, failure, true, error);
    set_cancellable(apply, false);
    tell(apply, (Progress){PROGRESS_COMMITTING, .text = _("Committing...")});
    return db_execute(apply->warehouse->db, plan->work->commit, &failure) ||
           resolve_commit(apply, failure, error);
}

const Executor executor_script = {.ours = true, .write = script_write_ours, .run = run_script};

bool apply_call(Apply *apply, ApplyJudge judge, GError **error)
{
    const Plan *plan = apply->plan;
    g_autoptr(GError) failure = NULL;
    if (!send_all(apply, plan->work->before, error))
        return false;
    g_autoptr(Rows) result = db_query(apply->warehouse->db, plan->work->transaction, &failure);
    set_cancellable(apply, false);
    const bool refused = result == NULL && failure->domain == REFUSAL_DOMAIN;
    if (refused)
        explain(apply, failure, error);
    if (result == NULL)
        roll_back(apply);
    if (refused || !judge(apply->warehouse, plan, result, failure, error))
        return false;
    tell(apply, (Progress){.kind = PROGRESS_STEP_DONE, .step = 0, .rows = -1});
    return true;
}

/* A session that keeps a script's settings would browse under locks, so a new one replaces it. */
static bool restore_session(Warehouse *warehouse)
{
    return dialect_set_session(warehouse->dialect, warehouse->db,
                               warehouse->options.lock_timeout_ms, NULL) ||
           (!warehouse_is_lost(warehouse) && warehouse_reconnect(warehouse, NULL));
}

bool apply_plan(Warehouse *warehouse, const Plan *plan, ProgressFunc report, void *data,
                GError **error)
{
    if (!plan_refuse_blocked(plan, error))
        return false;
    if (plan->idle)
        return true;
    Apply apply = {warehouse, plan, report, data, warehouse->options.cancel, 0, NULL};
    warehouse->db->notice = on_notice;
    warehouse->db->notice_data = &apply;
    const bool done = plan->work->executor->run(&apply, error);
    g_free(apply.reload_failure);
    warehouse->db->notice = NULL;
    warehouse->db->notice_data = NULL;
    /* If that fails, the connection is lost, and the next request says so. */
    restore_session(warehouse);
    set_cancellable(&apply, true);
    return done;
}

bool apply_note_dry_run(Warehouse *warehouse, const Plan *plan, GError **error)
{
    if (warehouse->options.read_only || warehouse->database_read_only || plan->idle ||
        plan->is_saved || !plan->work->executor->ours)
        return true;
    g_autofree char *audit = script_audit(plan, AUDIT_PRINTED, NULL);
    if (audit == NULL || db_execute(warehouse->db, audit, error))
        return true;
    Apply apply = {.warehouse = warehouse, .plan = plan, .cancel = warehouse->options.cancel};
    set_cancellable(&apply, false);
    roll_back(&apply);
    set_cancellable(&apply, true);
    return false;
}
