/* `undo`: takes back an action. */
#include "base/i18n.h"
#include "cli/perform.h"

const Command cmd_undo = {
    .name = "undo",
    .synopsis = "[ACTION]",
    .summary = N_("take an action back"),
    .details = N_("Puts back the rows, keys and watermark that an action removed or changed. "
                  "ACTION is an id from history, or the start of one; without it, the newest "
                  "action not yet undone. It prints the script, and runs it only with --execute."),
    .example = "--execute",
    .max_operands = 1,
    .options = OPTIONS_CHANGE,
    .run = perform_action,
    .action = ACTION_UNDO,
};
