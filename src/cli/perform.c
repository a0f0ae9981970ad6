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
#include "script/review.h"
#include "script/seal.h"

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

static bool shows_review(const Context *context, const Plan *plan)
{
    return plan->is_saved || arguments_has(context->arguments, OPTION_REVIEW);
}

/* Both escape what they quote, and must reach a file byte for byte. */
static void print_review(const Plan *plan, FILE *stream)
{
    g_autofree char *review = review_text(plan);
    (void)fputs(review, stream);
}

/* The review holds the summary already, though only in English. */
static bool print_plan(const Context *context, const Plan *plan, GError **error)
{
    if (context->report != NULL)
        return true;
    if (shows_review(context, plan))
        print_review(plan, stdout);
    else if (arguments_has(context->arguments, OPTION_SAVE))
        output_line(_("SHA-256 of the script: %s"), plan->sha256);
    else
        (void)fputs(plan->script, stdout);
    if (!output_flush(error))
        return false;
    if (!shows_review(context, plan))
        perform_describe(context, plan);
    else if (plan->is_saved || plan_script_blocker(plan) != NULL ||
             arguments_has(context->arguments, OPTION_EXECUTE))
        output_checks(plan->checks, output_note, "");
    return true;
}

/* A slip of the keyboard must not cost the warehouse or the config. */
static bool check_save(const Context *context, GError **error)
{
    const char *path = arguments_text(context->arguments, OPTION_SAVE);
    return path == NULL || !g_file_test(path, G_FILE_TEST_EXISTS) ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) && seal_is_script(path)) ||
           error_set(error, ERROR_USAGE,
                     _("%s exists, and is not a script of loadrewind's. Choose another name."),
                     path);
}

static bool save(const Context *context, const Plan *plan, GError **error)
{
    const char *path = arguments_text(context->arguments, OPTION_SAVE);
    g_autoptr(GError) failure = NULL;
    if (path != NULL && !g_file_set_contents(path, plan->script, -1, &failure))
        return error_set(error, ERROR_FAILED, _("Cannot save %s: %s."), path, failure->message);
    if (path != NULL && context->report == NULL)
        output_note(_("Saved the script as %s."), path);
    return true;
}

static void say_what_next(const Context *context, const Plan *plan)
{
    const char *path = arguments_text(context->arguments, OPTION_SAVE);
    g_autofree char *file = path != NULL ? text_shell_word(path) : NULL;
    if (file != NULL && plan->is_whole)
        output_note(_("This was a dry run. To run the script: loadrewind apply %s --sha256 %s "
                      "--execute"),
                    file, plan->sha256);
    else if (shows_review(context, plan) && !plan->is_saved && plan->is_whole)
        output_note(_("This was a dry run. Each plan has a hash of its own: to have this one "
                      "signed, add --save FILE."));
    else
        output_note(_("This was a dry run. Add --execute to run the script."));
}

/* Who plans or reviews for another login needs no right to run the script. */
static bool dry_run(Context *context, const Plan *plan, GError **error)
{
    if (!print_plan(context, plan, error))
        return false;
    g_autoptr(GError) problem = NULL;
    if (!apply_note_dry_run(context->warehouse, plan, &problem))
        output_note(_("warning: the dry run was not recorded: %s"), problem->message);
    const bool hands_on =
        (shows_review(context, plan) || arguments_has(context->arguments, OPTION_SAVE)) &&
        plan_script_blocker(plan) == NULL;
    if (!signals_check(error) || (!hands_on && !verdict_refusal(plan, error)))
        return false;
    if (context->report == NULL)
        say_what_next(context, plan);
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
    if (plan_is_blocked(plan))
        return print_plan(context, plan, error) && verdict_refusal(plan, error);
    if (asks || (shows_review(context, plan) && context->report == NULL))
        print_review(plan, stderr);
    else
        perform_describe(context, plan);
    return (!asks || confirm(context, plan, error)) && signals_check(error) &&
           perform_apply(context, plan, error);
}

bool perform_connect(Context *context, GError **error)
{
    if (arguments_has(context->arguments, OPTION_EXECUTE) &&
        !arguments_has(context->arguments, OPTION_YES) && !output_can_ask())
        return error_set(error, ERROR_USAGE,
                         _("There is no terminal to confirm on: add --yes to --execute."));
    return check_save(context, error) && context_connect(context, error);
}

bool perform_plan(Context *context, const Plan *plan, GError **error)
{
    if (context->report != NULL)
        report_plan(context->report, plan);
    if (!save(context, plan, error))
        return false;
    if (!plan->idle)
        return (arguments_has(context->arguments, OPTION_EXECUTE) ? execute : dry_run)(context,
                                                                                       plan, error);
    perform_describe(context, plan);
    if (context->report == NULL)
        output_note(_("There is nothing to do."));
    return true;
}

/* A plan that left the keys to its script lacks their blocker, so a new one tells why it fails. */
static bool perform_or_explain(Context *context, const Plan *plan, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!plan_is_blocked(plan) && perform_plan(context, plan, &failure))
        return true;
    g_autoptr(Request) request = request_copy(plan->request);
    request->runs_at_once = false;
    g_autoptr(Plan) full = failure == NULL || error_code(failure) == ERROR_FAILED
                               ? actions_plan(context->warehouse, request, NULL)
                               : NULL;
    if (full != NULL && plan_is_blocked(full))
        return perform_plan(context, full, error);
    if (failure == NULL)
        return perform_plan(context, plan, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool perform_request(Context *context, const Request *request, GError **error)
{
    if (!perform_connect(context, error))
        return false;
    g_autoptr(Plan) plan = actions_plan_surveyed(context->warehouse, request, error);
    return plan != NULL && purge_measure(context->warehouse, plan, error) &&
           (plan->leaves_keys ? perform_or_explain : perform_plan)(context, plan, error);
}

bool perform_action(Context *context, GError **error)
{
    g_autoptr(Request) request =
        intent_read(context->arguments, context->arguments->command->action, error);
    return request != NULL && perform_request(context, request, error);
}
