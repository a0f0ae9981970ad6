/* `reset`: empties a table. */
#include "base/i18n.h"
#include "cli/perform.h"

const Command cmd_reset = {
    .name = "reset",
    .synopsis = "TABLE...",
    .summary = N_("empty tables, so that the next load starts afresh"),
    .details = N_("Removes every row, restarts the identity and clears the watermark. It prints "
                  "the script, and runs it only with --execute."),
    .example = "ODS.Customer --execute",
    .min_operands = 1,
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_CHANGE | OPTION(NO_UNDO) | OPTION(METHOD),
    .run = perform_action,
    .action = ACTION_RESET,
};
