#include <sys/wait.h>

#include "actions/guard.h"
#include "actions/survey.h"
#include "base/i18n.h"
#include "cli/child.h"
#include "cli/intent.h"
#include "cli/perform.h"
#include "cli/report.h"
#include "cli/signals.h"

/* A load takes hours, and an idle link may have been dropped without a word. */
static bool revive(Warehouse *warehouse, GError **error)
{
    return survey_refresh(warehouse, NULL) ||
           ((!warehouse_is_lost(warehouse) || warehouse_reconnect(warehouse, error)) &&
            survey_refresh(warehouse, error));
}

static bool settle(Context *context, const GuardedRun *guarded, bool succeeded, GError **error)
{
    g_autoptr(Plan) plan = revive(context->warehouse, error)
                               ? guard_end(context->warehouse, guarded, succeeded, error)
                               : NULL;
    if (plan == NULL)
        return false;
    if (context->report != NULL)
        report_plan(context->report, plan);
    if (plan->idle && !plan_is_blocked(plan))
        return true;
    perform_describe(context, plan);
    return perform_check(plan, error) && perform_apply(context, plan, error);
}

static void report_command(json_t *report, int status, bool succeeded)
{
    json_t *command = json_object();
    report_flag(command, "succeeded", succeeded);
    report_count(command, "exit_code", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    report_count(command, "signal", WIFSIGNALED(status) ? WTERMSIG(status) : -1);
    json_object_set_new(report, "command", command);
}

static char *describe_end(const char *program, int status, bool interrupted)
{
    if (interrupted)
        return g_strdup_printf(_("%s was interrupted."), program);
    if (WIFSIGNALED(status))
        return g_strdup_printf(_("%s was killed by signal %d."), program, WTERMSIG(status));
    return g_strdup_printf(_("%s ended with status %d."), program, WEXITSTATUS(status));
}

static bool run_guarded(Context *context, const GuardedRun *guarded, GError **error)
{
    GStrv program = context->arguments->program;
    int status = 0;
    if (!signals_check(error) || !child_run(program, context->report != NULL, &status, error))
        return false;
    /* The signal was meant for the load. Only a further one stops us from clearing up. */
    const bool interrupted = atomic_exchange(signals_cancel_flag(), false);
    const bool succeeded = status == 0 && !interrupted;
    if (context->report != NULL)
        report_command(context->report, status, succeeded);

    g_autofree char *end = describe_end(program[0], status, interrupted);
    if (!settle(context, guarded, succeeded, error)) {
        if (error_code(*error) == ERROR_OUTCOME_UNKNOWN)
            error_append(error, "%s", end);
        else
            error_append(error, _("%s What it loaded is still in place: see the command loads."),
                         end);
        return false;
    }
    return succeeded ||
           error_set(error, interrupted ? ERROR_INTERRUPTED : ERROR_FAILED, "%s %s", end,
                     context->changed ? _("What it loaded was taken back.")
                                      : _("It had loaded nothing."));
}

static bool run(Context *context, GError **error)
{
    g_autoptr(Request) request = intent_read(context->arguments, ACTION_ROLLBACK, error);
    if (request == NULL || !context_connect(context, error))
        return false;
    g_autoptr(GuardedRun) guarded = guard_begin(context->warehouse, request, error);
    return guarded != NULL && run_guarded(context, guarded, error);
}

const Command cmd_guard = {
    .name = "guard",
    .synopsis = "TABLE... -- COMMAND...",
    .summary = N_("run a loader, and take its load back if it fails"),
    .details = N_("Runs COMMAND, without a shell. If it succeeds, pending rows become a batch. If "
                  "it fails or is interrupted, pending rows are removed, other tables are rolled "
                  "back to where they stood, and the exit status is not 0. It needs no --execute."),
    .example = "fact.Sales -- kitchen.sh -file=sales.kjb",
    .min_operands = 1,
    .max_operands = OPERANDS_ANY,
    .takes_program = true,
    .options = OPTIONS_CHANGE | OPTION(NO_UNDO),
    .run = run,
};
