/* `apply`: runs a script that was saved, so that one person can plan and another approve. */
#include "actions/saved.h"
#include "base/i18n.h"
#include "cli/perform.h"

static bool run(Context *context, GError **error)
{
    const char *hash = arguments_text(context->arguments, OPTION_SHA256);
    g_autoptr(Seal) seal = seal_read(context->arguments->operands[0], error);
    if (seal == NULL || (hash != NULL && !saved_check_hash(seal, hash, error)) ||
        !perform_connect(context, error))
        return false;
    g_autoptr(Plan) plan = saved_plan(context->warehouse, seal,
                                      arguments_text(context->arguments, OPTION_USER), error);
    return plan != NULL && perform_plan(context, plan, error);
}

const Command cmd_apply = {
    .name = "apply",
    .synopsis = "FILE [--sha256 HASH]",
    .summary = N_("run a script that was saved with --save"),
    .details = N_("Refuses a file that was edited, is cut short, has run already or belongs to "
                  "another database. It prints the script's review, and runs the script only with "
                  "--execute. The journal records its hash, who planned it and who applied it."),
    .example = "CHG-1042.sql -p prod --execute",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS_RUN | OPTION(REVIEW) | OPTION(SHA256),
    .run = run,
};
