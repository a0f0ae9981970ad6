#include "tui/applying.h"

#include <errno.h>
#include <stdio.h>

#include "actions/init.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/planning.h"
#include "tui/schedule.h"
#include "tui/words.h"

static bool run_apply(Job *job, Warehouse *warehouse, GError **error)
{
    return apply_plan(warehouse, job->draft->plan, job_report, job, error);
}

static void enter_state(Draft *draft, DraftState state, const char *announcement)
{
    if (draft->state != state)
        draft_log_text(draft, state == DRAFT_COMMITTING ? STYLE_DIM : STYLE_WARNING, announcement);
    draft->state = state;
}

static void show_progress(Job *job, Console *console G_GNUC_UNUSED, const Progress *progress)
{
    Draft *draft = job->draft;
    switch (progress->kind) {
    case PROGRESS_STEP_DONE:
        draft_log_step(draft, progress->step, progress->rows);
        break;
    case PROGRESS_OUTPUT:
        draft_log_text(draft, STYLE_PLAIN, progress->text);
        break;
    case PROGRESS_COMMITTING:
        enter_state(draft, DRAFT_COMMITTING, progress->text);
        break;
    case PROGRESS_ROLLING_BACK:
        enter_state(draft, DRAFT_ROLLING_BACK, progress->text);
        break;
    case PROGRESS_RECONNECTING:
        enter_state(draft, DRAFT_RECONNECTING, progress->text);
        break;
    }
}

static void expire_targets(Console *console, const Plan *plan)
{
    FOR_EACH (const Target, target, plan->targets) {
        Entry *entry = browser_find(&console->browser, target->table);
        if (entry != NULL)
            entry_expire(entry);
    }
    console->browser.paused = false;
    console->catalog_outdated = true;
}

static void announce_success(Console *console, Draft *draft, gint64 started)
{
    g_autofree char *took =
        text_duration((g_get_monotonic_time() - started) / G_TIME_SPAN_MILLISECOND);
    g_autofree char *text =
        g_strdup_printf(_("Done in %s. The action's id is %s."), took, draft->plan->id);
    draft->state = DRAFT_APPLIED;
    draft_log_text(draft, STYLE_GOOD, text);
    console_say(console, STYLE_GOOD, "%s",
                draft->plan->undoable ? _("Applied. Press u to take it back.") : _("Applied."));
    browser_unmark_all(&console->browser);
    console->interrupted = false;
}

static void announce_failure(Console *console, Draft *draft, const GError *error)
{
    draft->state = DRAFT_FAILED;
    draft_log_text(draft, STYLE_BAD, error->message);
    console_say(console, STYLE_BAD, "%s",
                error_code(error) == ERROR_OUTCOME_UNKNOWN
                    ? _("The outcome is unknown. Look the action up in the history (H).")
                    : _("Not applied: the Log says why. Press r to build the plan again."));
    if (console->quitting)
        console->outcome = g_error_copy(error);
}

static void finish_apply(Job *job, Console *console)
{
    if (job->error == NULL)
        announce_success(console, job->draft, job->started);
    else
        announce_failure(console, job->draft, job->error);
    expire_targets(console, job->draft->plan);
}

static void start_apply(Console *console)
{
    static const JobType type = {
        .run = run_apply, .finish = finish_apply, .progress = show_progress};
    Job *job = job_new(&type, sizeof *job, URGENCY_ASKED, g_strdup(_("Applying the plan")));
    job->draft = draft_ref(console->draft);
    job->draft->state = DRAFT_APPLYING;
    page_reset(&console->pages[PANE_LOG]);
    console->pages[PANE_LOG].follows = true;
    console_focus(console, PANE_LOG);
    schedule_ask(console, job);
}

static void confirmation_entered(Console *console, const char *typed)
{
    const Plan *plan = console->draft->plan;
    g_autofree char *expected = verdict_confirmation(plan, console->profile);
    if (!verdict_is_confirmed(plan, console->profile, typed))
        console_say(console, STYLE_BAD, _("That is not \"%s\". Nothing was changed."), expected);
    else if (applying_why_not(console) != NULL)
        console_say(console, STYLE_BAD, "%s", applying_why_not(console));
    else
        start_apply(console);
}

void applying_confirm(Console *console, int unused G_GNUC_UNUSED)
{
    const Plan *plan = console->draft->plan;
    const char *kind = action_kind_name(plan->request->kind);
    g_autofree char *title = console->profile->production
                                 ? g_strdup_printf(_("Apply in PRODUCTION: %s"), kind)
                                 : g_strdup_printf(_("Apply: %s"), kind);
    g_autofree char *explanation = verdict_summary(plan);
    g_autofree char *expected = verdict_confirmation(plan, console->profile);
    g_autofree char *label = g_strdup_printf(_("Type \"%s\" to apply it:"), expected);
    const PromptSpec spec = {
        .title = title, .explanation = explanation, .label = label, .grave = true};
    console_ask(console, &spec, confirmation_entered, NULL);
}

const char *applying_why_not(const Console *console)
{
    const Draft *draft = console->draft;
    if (planning_why_busy(console) != NULL)
        return planning_why_busy(console);
    if (draft == NULL)
        return console_why_no_plan(console);
    if (draft->state == DRAFT_APPLIED)
        return _("This plan has been applied.");
    if (draft->state == DRAFT_FAILED)
        return _("A plan is tried only once. Press r to build it again.");
    if (console->read_only)
        return _("The connection is read-only. Press w to save the script.");
    if (plan_is_blocked(draft->plan))
        return _("A check blocks this plan. Press 3 to see it.");
    return draft->plan->idle ? _("There is nothing to do.") : NULL;
}

static bool run_note(Job *job, Warehouse *warehouse, GError **error)
{
    return apply_note_dry_run(warehouse, job->draft->plan, error);
}

static void finish_note(Job *job, Console *console)
{
    job->draft->noted = job->error == NULL;
    if (job->error != NULL)
        console_say(console, STYLE_WARNING,
                    _("The script is saved, but the dry run could not be recorded: %s"),
                    job->error->message);
}

/* Browsing through plans would flood the audit table; a script that leaves the console counts. */
static void note_dry_run(Console *console)
{
    static const JobType type = {.run = run_note, .finish = finish_note};
    if (console->draft->noted || console->draft->state != DRAFT_READY || console->lost)
        return;
    Job *job = job_new(&type, sizeof *job, URGENCY_ASKED, g_strdup(_("Recording the dry run")));
    job->draft = draft_ref(console->draft);
    schedule_ask(console, job);
}

/* Returns 0, or errno. Half a script is never left behind. */
static int write_new_file(const char *path, const char *script)
{
    FILE *file = fopen(path, "wbxe");
    if (file == NULL)
        return errno;
    int failure = fputs(script, file) == EOF ? errno : 0;
    if (fclose(file) != 0 && failure == 0)
        failure = errno;
    if (failure != 0)
        (void)remove(path);
    return failure;
}

static void announce_saved(Console *console)
{
    console_say(console, STYLE_GOOD, _("Saved the script as %s."), console->save_path);
    note_dry_run(console);
}

static void overwrite_answered(Console *console, const char *answer)
{
    g_autoptr(GError) error = NULL;
    if (!text_same(answer, _("yes")) && !text_same(answer, "yes"))
        console_say(console, STYLE_WARNING, _("Not saved. The file is as it was."));
    else if (g_file_set_contents(console->save_path, console->draft->plan->script, -1, &error))
        announce_saved(console);
    else
        console_say(console, STYLE_BAD, _("Cannot save %s: %s."), console->save_path,
                    error->message);
}

static void ask_to_overwrite(Console *console)
{
    g_autofree char *explanation = g_strdup_printf(_("%s exists already."), console->save_path);
    g_autofree char *label = g_strdup_printf(_("Type \"%s\" to overwrite it:"), _("yes"));
    const PromptSpec spec = {
        .title = _("Save the script"), .explanation = explanation, .label = label, .grave = true};
    console_ask(console, &spec, overwrite_answered, NULL);
}

static char *expand_home(const char *typed)
{
    return g_str_has_prefix(typed, "~/") ? g_build_filename(g_get_home_dir(), typed + 2, NULL)
                                         : g_strdup(typed);
}

static void path_entered(Console *console, const char *typed)
{
    if (*typed == '\0')
        return;
    text_take(&console->save_path, expand_home(typed));
    const int failure = write_new_file(console->save_path, console->draft->plan->script);
    if (failure == 0)
        announce_saved(console);
    else if (failure == EEXIST && g_file_test(console->save_path, G_FILE_TEST_IS_REGULAR))
        ask_to_overwrite(console);
    else
        console_say(console, STYLE_BAD, _("Cannot save %s: %s."), console->save_path,
                    g_strerror(failure));
}

static char *suggest_name(const Plan *plan)
{
    const Target *only = plan->targets->len == 1 ? plan->targets->pdata[0] : NULL;
    char *name =
        g_strdup_printf("%s%s%s-%.8s.sql", action_kind_name(plan->request->kind),
                        only != NULL ? "-" : "", only != NULL ? only->table->label : "", plan->id);
    return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.", '_');
}

void applying_ask_path(Console *console, int unused G_GNUC_UNUSED)
{
    g_autofree char *name = suggest_name(console->draft->plan);
    const PromptSpec spec = {
        .title = _("Save the script"), .label = _("File name:"), .initial = name};
    console_ask(console, &spec, path_entered, NULL);
}

const char *applying_why_no_save(const Console *console)
{
    if (console->draft == NULL)
        return console_why_no_plan(console);
    return schedule_why_busy(console);
}

/* A config may be years of work, so none is ever overwritten. */
static void config_path_entered(Console *console, const char *typed)
{
    const GPtrArray *one = console->answers[PANE_INIT].items;
    if (*typed == '\0' || one == NULL)
        return;
    g_autofree char *path = expand_home(typed);
    const int failure = write_new_file(path, ((const Init *)one->pdata[0])->config);
    if (failure == 0)
        console_say(console, STYLE_GOOD, _("Saved. To use it, start again with --config %s."),
                    path);
    else
        console_say(console, STYLE_BAD, _("Cannot save %s: %s."), path, g_strerror(failure));
}

void applying_ask_config_path(Console *console, int unused G_GNUC_UNUSED)
{
    const PromptSpec spec = {
        .title = _("Save the config"), .label = _("File name:"), .initial = "warehouse.conf"};
    console_ask(console, &spec, config_path_entered, NULL);
}

const char *applying_why_no_config(const Console *console)
{
    return console->answers[PANE_INIT].items == NULL ? _("There is no config to save yet.") : NULL;
}
