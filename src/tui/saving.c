#include "tui/saving.h"

#include <errno.h>
#include <stdio.h>

#include "base/i18n.h"
#include "base/text.h"
#include "tui/navigation.h"
#include "tui/schedule.h"

typedef struct {
    Job job;
    Draft *draft;
} Note;

static bool run_note(Job *job, Warehouse *warehouse, GError **error)
{
    return apply_note_dry_run(warehouse, ((Note *)job)->draft->plan, error);
}

static void finish_note(Job *job, Console *console)
{
    ((Note *)job)->draft->noted = job->error == NULL;
    if (job->error != NULL)
        console_say(console, STYLE_WARNING,
                    _("The script is saved, but the dry run could not be recorded: %s"),
                    job->error->message);
}

static void clear_note(Job *job)
{
    draft_unref(((Note *)job)->draft);
}

/* Browsing through plans would flood the audit table; a script that leaves the console counts. */
static void note_dry_run(Console *console)
{
    static const JobType type = {.run = run_note, .finish = finish_note, .clear = clear_note};
    if (console->draft->noted || console->draft->state != DRAFT_READY || console->lost)
        return;
    Note *note = job_new(&type, sizeof *note, URGENCY_ASKED, g_strdup(_("Recording the dry run")));
    note->draft = draft_ref(console->draft);
    schedule_ask(console, &note->job);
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
    prompt_open(console, &(PromptSpec){.title = _("Save the script"),
                                       .explanation = explanation,
                                       .label = label,
                                       .grave = true,
                                       .accept = overwrite_answered});
}

static void path_entered(Console *console, const char *typed)
{
    if (*typed == '\0')
        return;
    text_take(&console->save_path, g_str_has_prefix(typed, "~/")
                                       ? g_build_filename(g_get_home_dir(), typed + 2, NULL)
                                       : g_strdup(typed));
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

void saving_ask(Console *console, int unused G_GNUC_UNUSED)
{
    g_autofree char *name = suggest_name(console->draft->plan);
    prompt_open(console, &(PromptSpec){.title = _("Save the script"),
                                       .label = _("File name:"),
                                       .initial = name,
                                       .accept = path_entered});
}

const char *saving_why_not(const Console *console)
{
    if (console->draft == NULL)
        return navigation_why_no_plan(console);
    return navigation_why_no_refresh(console);
}
