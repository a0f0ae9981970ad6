/* `backout`: takes back one load, and keeps the later ones. */
#include "base/i18n.h"
#include "cli/intent.h"
#include "cli/perform.h"

static bool run(Context *context, GError **error)
{
    g_autoptr(Request) request = intent_read(context->arguments, ACTION_BACKOUT, error);
    if (request == NULL)
        return false;
    if (request->load == NULL)
        request->load = g_strdup("pending");
    return perform_request(context, request, error);
}

const Command cmd_backout = {
    .name = "backout",
    .synopsis = "TABLE... [--load ID]",
    .summary = N_("remove one load, and keep the later ones"),
    .details = N_("Removes one load of any table, even from the middle. Without --load, or "
                  "with --load pending, it removes the rows that a crashed job left pending. It "
                  "prints the script, and runs it only with --execute."),
    .example = "fact.Payments --load 17 --keep-set --execute",
    .min_operands = 1,
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_CHANGE | OPTION(LOAD) | OPTION(KEEP_SET) | OPTION(NO_UNDO),
    .run = run,
};
