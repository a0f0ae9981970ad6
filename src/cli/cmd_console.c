/* `console`: opens the terminal console. */
#include <unistd.h>

#include "base/i18n.h"
#include "cli/context.h"
#include "cli/intent.h"
#include "tui/tui.h"

static bool run(Context *context, GError **error)
{
    g_autoptr(Request) defaults = intent_read_defaults(context->arguments, error);
    if (defaults == NULL || !context_choose(context, error))
        return false;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(error, ERROR_USAGE,
                         _("The console needs a terminal. In a script, give a command such as "
                           "tables: see loadrewind --help."));
    return context_connect(context, error) &&
           tui_run(g_steal_pointer(&context->warehouse), defaults, error);
}

const Command cmd_console = {
    .details =
        N_("Rolls back bad warehouse loads. Without a command it opens the console: pick a load, "
           "read the script, run it. Nothing changes without --execute or a typed confirmation."),
    .options = OPTIONS_CONNECT | OPTIONS_DEFAULTS,
    .run = run,
};
