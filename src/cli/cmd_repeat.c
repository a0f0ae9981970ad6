/* `repeat`: backs a load out, and runs its reload command. */
#include "base/i18n.h"
#include "cli/perform.h"

const Command cmd_repeat = {
    .name = "repeat",
    .synopsis = "TABLE [--load ID]",
    .summary = N_("refill an emptied load with the reload command"),
    .details = N_("Runs the reload command of the table's rule for a load that backout --keep-set "
                  "emptied, shows its output and records the outcome. It prints the plan, and runs "
                  "it only with --execute."),
    .example = "fact.Payments --execute",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS_CHANGE | OPTION(LOAD),
    .run = perform_action,
    .action = ACTION_REPEAT,
};
