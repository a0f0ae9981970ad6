/* `resnapshot`: makes the next load a full one. */
#include "base/i18n.h"
#include "cli/perform.h"

const Command cmd_resnapshot = {
    .name = "resnapshot",
    .synopsis = "TABLE...",
    .summary = N_("make the next load fetch everything"),
    .details = N_("Clears the watermark and keeps the rows. Until the next load arrives the table "
                  "shows as queued, and a rollback is blocked. It prints the script, and runs it "
                  "only with --execute."),
    .example = "ODS.Customer --execute",
    .min_operands = 1,
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_CHANGE | OPTION(NO_UNDO),
    .run = perform_action,
    .action = ACTION_RESNAPSHOT,
};
