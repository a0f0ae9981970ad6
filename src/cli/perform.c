#include "cli/perform.h"

#include <stdio.h>

#include "actions/actions.h"
#include "actions/apply.h"
#include "actions/purge.h"
#include "actions/verdict.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/intent.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/signals.h"

void perform_describe(const Context *context, const Plan *plan)
{
    if (context->report != NULL)
        return;
    for (guint i = 0; i < plan->notes->len; i++)
        output_note("%s", (const char *)plan->notes->pdata[i]);
    g_autofree char *space = verdict_space(plan);
    if (space != NULL)
        output_note("%s", space);
    output_checks(plan->checks, output_note, "");
}

static void show_step(const Step *step, gint64 rows)
{
    g_autoptr(GString) line = g_string_new(gettext(step->title));
    if (step->table != NULL)
        g_string_append_printf(line, " (%s)", step->table);
    if (rows >= 0) {
        g_autofree char *count = text_rows(rows);
        g_string_append_printf(line, ": %s", count);
    }
    output_note("  %s", line->str);
}

static void show_progress(const Progress *progress, void *data)
{
    const Plan *plan = data;
    if (progress->kind == PROGRESS_STEP_DONE)
        show_step(plan->steps->pdata[progress->step], progress->rows);
    else
        output_note("  %s%s", progress->kind == PROGRESS_OUTPUT ? "| " : "", progress->text);
}

bool perform_apply(Context *context, const Plan *plan, GError **error)
{
    const gint64 start = g_get_monotonic_time();
    if (!apply_plan(context->warehouse, plan, show_progress, (void *)plan, error)) {
        context_name_holders(context, plan, error);
        return false;
    }
    context->changed = true;
    if (context->report != NULL) {
        report_flag(context->report, "executed", true);
        report_text(context->report, "action", plan->id);
        return true;
    }
    g_autofree char *took =
        text_duration((g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND);
    output_line(_("Done in %s: action %s."), took, plan->id);
    if (plan->undoable)
        output_line(_("To take it back: loadrewind undo %.8s"), plan->id);
    return true;
}

/* The script escapes what it quotes, and must reach a file byte for byte. */
static bool print_script(const Context *context, const Plan *plan, GError **error)
{
    if (context->report == NULL)
        (void)fputs(plan->script, stdout);
    return output_flush(error);
}

static bool dry_run(Context *context, const Plan *plan, GError **error)
{
    if (!print_script(context, plan, error))
        return false;
    perform_describe(context, plan);
    g_autoptr(GError) problem = NULL;
    if (!apply_note_dry_run(context->warehouse, plan, &problem))
        output_note(_("warning: the dry run was not recorded: %s"), problem->message);
    if (!signals_check(error) || !verdict_refusal(plan, error))
        return false;
    if (context->report == NULL)
        output_note(_("This was a dry run. Add --execute to run the script."));
    return true;
}

static bool confirm(const Context *context, const Plan *plan, GError **error)
{
    const Profile *profile = context->profile;
    g_autofree char *wanted = verdict_confirmation(plan, profile);
    g_autofree char *question = g_strdup_printf(
        profile->production ? _("This changes %s, in PRODUCTION. Type %s to go ahead:")
                            : _("This changes %s. Type %s to go ahead:"),
        profile->address->label, wanted);
    g_autofree char *answer = output_ask(question);
    if (!signals_check(error))
        return false;
    return (answer != NULL && verdict_is_confirmed(plan, profile, answer)) ||
           error_set(error, ERROR_FAILED, _("That was not %s. Nothing was changed."), wanted);
}

static bool execute(Context *context, const Plan *plan, GError **error)
{
    const bool asks = !arguments_has(context->arguments, OPTION_YES);
    const bool blocked = plan_is_blocked(plan);
    if (asks && !blocked)
        (void)fputs(plan->script, stderr);
    if (blocked && !print_script(context, plan, error))
        return false;
    perform_describe(context, plan);
    return verdict_refusal(plan, error) && (!asks || confirm(context, plan, error)) &&
           signals_check(error) && perform_apply(context, plan, error);
}

bool perform_request(Context *context, const Request *request, GError **error)
{
    const bool executes = arguments_has(context->arguments, OPTION_EXECUTE);
    if (executes && !arguments_has(context->arguments, OPTION_YES) && !output_can_ask())
        return error_set(error, ERROR_USAGE,
                         _("There is no terminal to confirm on: add --yes to --execute."));
    if (!context_connect(context, error))
        return false;
    g_autoptr(Plan) plan = actions_plan(context->warehouse, request, error);
    if (plan == NULL || !purge_measure(context->warehouse, plan, error))
        return false;
    if (context->report != NULL)
        report_plan(context->report, plan);
    if (!plan->idle || plan_is_blocked(plan))
        return executes ? execute(context, plan, error) : dry_run(context, plan, error);
    perform_describe(context, plan);
    if (context->report == NULL)
        output_note(_("There is nothing to do."));
    return true;
}

bool perform_action(Context *context, GError **error)
{
    g_autoptr(Request) request =
        intent_read(context->arguments, context->arguments->command->action, error);
    return request != NULL && perform_request(context, request, error);
}
