/* `install`: puts a loader's procedures into the warehouse. */
#include "base/i18n.h"
#include "cli/perform.h"

const Command cmd_install = {
    .name = "install",
    .synopsis = "",
    .summary = N_("add spRollback and spReset to a SQL Server warehouse"),
    .details =
        N_("Creates what is missing of the bookkeeping tables and of LoadManagement.spRollback and "
           "spReset, for Data Factory or SQL Agent to call. It upgrades what it installed before, "
           "and replaces nothing else. It prints the script, and runs it only with --execute."),
    .example = "-p prod --execute",
    .options = OPTIONS_CHANGE,
    .run = perform_action,
    .action = ACTION_INSTALL,
};
