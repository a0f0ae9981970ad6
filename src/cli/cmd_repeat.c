/* `repeat`: backs a load out, and runs its reload command. */
#include "base/i18n.h"
#include "cli/perform.h"

const Command cmd_repeat = {
    .name = "repeat",
    .synopsis = "TABLE [--load ID] | [TABLE...] --run ID [--cycle ID]",
    .summary = N_("refill an emptied load with the reload command"),
    .details = N_("Runs the reload command of the table's rule for a load that backout --keep-set "
                  "emptied, shows its output and records the outcome. With --run or --cycle, it "
                  "refills each such load, oldest first. It prints the plan, and runs "
                  "it only with --execute."),
    .example = "fact.Payments --execute",
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_CHANGE | OPTION(LOAD) | OPTION(RUN) | OPTION(CYCLE),
    .run = perform_action,
    .action = ACTION_REPEAT,
};
