/* `purge`: drops old undo copies. */
#include "base/i18n.h"
#include "cli/perform.h"

static bool run(Context *context, GError **error)
{
    if (arguments_has(context->arguments, OPTION_OLDER_THAN))
        return perform_action(context, error);
    error_set(error, ERROR_USAGE, _("Say how old the copies must be."));
    return arguments_append_usage(context->arguments, error);
}

const Command cmd_purge = {
    .name = "purge",
    .synopsis = "--older-than DAYS",
    .summary = N_("free the undo copies of old actions"),
    .details = N_("Drops the undo copies of old actions, which stay in the history but can no "
                  "longer be undone. It prints the script and the space that it frees, and runs it "
                  "only with --execute."),
    .example = "--older-than 30 --execute",
    .options = OPTIONS_CHANGE | OPTION(OLDER_THAN),
    .run = run,
    .action = ACTION_PURGE,
};
