/* `console`: opens the terminal console. */
#include <unistd.h>

#include "base/i18n.h"
#include "base/text.h"
#include "cli/context.h"
#include "cli/intent.h"
#include "cli/output.h"
#include "tui/tui.h"

/* It connects outside the console, where a password can be asked for. A failure leads back. */
static bool switch_profile(Context *context, const Profile *chosen, char **complaint,
                           GError **error)
{
    const Profile *before = context->profile;
    g_autoptr(GError) problem = NULL;
    output_note(_("Connecting to %s..."), chosen->address->label);
    context_switch(context, chosen);
    if (context_connect(context, &problem))
        return true;
    if (error_code(problem) == ERROR_INTERRUPTED) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    *complaint = g_strdup_printf(_("Could not open %s: %s"), chosen->name, problem->message);
    context_switch(context, before);
    return context_connect(context, error);
}

static bool visit(Context *context, const Request *defaults, GError **error)
{
    g_autofree char *complaint = NULL;
    for (;;) {
        ProfileChoice choice = {config_profiles(context->config), complaint, NULL};
        if (!tui_run(g_steal_pointer(&context->warehouse), defaults, &choice, error))
            return false;
        text_take(&complaint, NULL);
        if (choice.chosen == NULL)
            return true;
        if (!switch_profile(context, choice.chosen, &complaint, error))
            return false;
    }
}

static bool run(Context *context, GError **error)
{
    g_autoptr(Request) defaults = intent_read_defaults(context->arguments, error);
    if (defaults == NULL || !context_choose(context, error))
        return false;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(error, ERROR_USAGE,
                         _("The console needs a terminal. In a script, give a command such as "
                           "tables: see loadrewind --help."));
    context->cache_folder = cache_usual_folder();
    return context_connect(context, error) && visit(context, defaults, error);
}

const Command cmd_console = {
    .details =
        N_("Rolls back bad warehouse loads. Without a command it opens the console: pick a load, "
           "read the script, run it. Nothing changes without --execute or a typed confirmation."),
    .options = OPTIONS_CONNECT | OPTIONS_DEFAULTS,
    .run = run,
};
