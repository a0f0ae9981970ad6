/* `checkpoint`: records what tables hold. */
#include "base/i18n.h"
#include "cli/context.h"
#include "cli/intent.h"
#include "cli/perform.h"

static bool run(Context *context, GError **error)
{
    const Arguments *arguments = context->arguments;
    g_autoptr(Request) request = intent_read(arguments, ACTION_CHECKPOINT, error);
    if (request == NULL)
        return false;
    request->label = g_strdup(arguments_text(arguments, OPTION_LABEL));
    request->drops = arguments_has(arguments, OPTION_DROP);
    if (request->drops && (request->label != NULL || request->run != NULL || request->keep > 0))
        return error_set(error, ERROR_USAGE,
                         _("--drop drops all of a table's checkpoints, and goes with none of "
                           "--label, --run and --keep."));
    return perform_request(context, request, error);
}

const Command cmd_checkpoint = {
    .name = "checkpoint",
    .synopsis = "TABLE... [--label TEXT] [--run ID] [--keep N] | --drop",
    .summary = N_("record what tables hold, so that any load can be taken back"),
    .details =
        N_("Keeps one copy of each table in the journal, and for earlier checkpoints only the "
           "rows that differ. It takes any table, and does not alter it. It prints the script "
           "and the space that it takes, and runs it only with --execute."),
    .example = "'dim.*' fact.Stock --keep 14 --execute --yes",
    .min_operands = 1,
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_CHANGE | OPTION(LABEL) | OPTION(RUN) | OPTION(KEEP) | OPTION(DROP),
    .run = run,
};
