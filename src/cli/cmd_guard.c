/* `guard`: runs a loader, and takes back what a failed one wrote. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actions/actions.h"
#include "actions/apply.h"
#include "actions/guard.h"
#include "actions/survey.h"
#include "actions/verdict.h"
#include "base/child.h"
#include "base/i18n.h"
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
    return verdict_refusal(plan, error) && perform_apply(context, plan, error);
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

enum { STRAGGLER_POLLS = 250, STRAGGLER_PAUSE_US = 20000 };

static bool has_terminal(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

static void pass_signals_on(pid_t target, void *data)
{
    const bool too_late = atomic_load(signals_cancel_flag());
    signals_forward_to(*(pid_t *)data = target);
    if (too_late)
        kill(target, SIGTERM);
}

static bool run_loader(const Context *context, int *status, GError **error)
{
    pid_t target = 0;
    const ChildOptions options = {.streams =
                                      context->report != NULL ? CHILD_SPARES_STDOUT : CHILD_SHARES,
                                  .own_group = !has_terminal(),
                                  .started = pass_signals_on,
                                  .data = &target};
    g_autoptr(GError) problem = NULL;
    if (!child_run(context->arguments->program, &options, status, &problem))
        return error_set(error, ERROR_FAILED, _("%s. Nothing was changed."), problem->message);
    /* A wrapper script dies at once, while the loader under it may still be writing. */
    const bool stragglers = options.own_group && atomic_load(signals_cancel_flag());
    for (int i = 0; stragglers && i < STRAGGLER_POLLS && kill(target, 0) == 0; i++)
        g_usleep(STRAGGLER_PAUSE_US);
    signals_forward_to(0);
    return true;
}

static bool run_guarded(Context *context, const GuardedRun *guarded, GError **error)
{
    GStrv program = context->arguments->program;
    int status = 0;
    if (!signals_check(error) || !run_loader(context, &status, error))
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

/* The load that is running is the one that is about to be guarded. */
static bool take_checkpoint(Context *context, Request *request, GError **error)
{
    g_autoptr(Request) taking = request_copy(request);
    taking->kind = ACTION_CHECKPOINT;
    taking->runs_at_once = true;
    request_add_accept(taking, "running-load");
    g_autoptr(Plan) plan = actions_plan(context->warehouse, taking, error);
    if (plan == NULL)
        return false;
    perform_describe(context, plan);
    if (!verdict_refusal(plan, error) || !apply_plan(context->warehouse, plan, NULL, NULL, error))
        return false;
    request->to = g_strdup(plan->request->label);
    if (context->report != NULL)
        report_text(context->report, "checkpoint", request->to);
    return true;
}

static bool run(Context *context, GError **error)
{
    g_autoptr(Request) request = intent_read(context->arguments, ACTION_ROLLBACK, error);
    if (request == NULL || !context_connect(context, error))
        return false;
    if (request->keep > 0 && !arguments_has(context->arguments, OPTION_CHECKPOINT))
        return error_set(error, ERROR_USAGE, _("--keep goes with --checkpoint."));
    if (arguments_has(context->arguments, OPTION_CHECKPOINT) &&
        !take_checkpoint(context, request, error))
        return false;
    g_autoptr(GuardedRun) guarded = guard_begin(context->warehouse, request, error);
    return guarded != NULL && run_guarded(context, guarded, error);
}

const Command cmd_guard = {
    .name = "guard",
    .synopsis = "TABLE... [--checkpoint] -- COMMAND...",
    .summary = N_("run a loader, and take its load back if it fails"),
    .details = N_("Runs COMMAND, without a shell. If it succeeds, pending rows become a batch. If "
                  "it fails or is interrupted, pending rows are removed, other tables are rolled "
                  "back to where they stood, and the exit status is not 0. It needs no --execute."),
    .example = "fact.Sales -- kitchen.sh -file=sales.kjb",
    .min_operands = 1,
    .max_operands = OPERANDS_ANY,
    .takes_program = true,
    .options =
        (OPTIONS_CHANGE & ~OPTIONS_SCRIPT) | OPTION(NO_UNDO) | OPTION(CHECKPOINT) | OPTION(KEEP),
    .run = run,
};
