/* `rollback`: returns tables to an earlier load. */
#include "base/i18n.h"
#include "cli/intent.h"
#include "cli/perform.h"

static bool run(Context *context, GError **error)
{
    g_autoptr(Request) request = intent_read_rollback(context->arguments, error);
    return request != NULL && perform_request(context, request, error);
}

const Command cmd_rollback = {
    .name = "rollback",
    .synopsis = "TABLE... --to X | --before X | --last N | --run ID",
    .summary = N_("put tables back as they were after an earlier load"),
    .details = N_(
        "Deletes what later loads added, reopens what they closed, and rewinds surrogate "
        "keys and the watermark, for all the tables in one transaction. A TABLE may be a "
        "pattern with * and ?. With --run or --to-run and no table, it covers every table, and "
        "names those that it must leave. It prints the script, and runs it only with --execute."),
    .example = "ODS.Customer --last 1 --reason 'duplicate rows' --execute",
    .max_operands = OPERANDS_ANY,
    .options =
        OPTIONS_CHANGE | OPTIONS_TARGET | OPTION(KEEP_SET) | OPTION(NO_UNDO) | OPTION(METHOD),
    .run = run,
};
