/* `init`: prints a config for the warehouse. */
#include <stdio.h>
#include <unistd.h>

#include "actions/init.h"
#include "base/i18n.h"
#include "cli/context.h"
#include "cli/output.h"
#include "cli/report.h"

static void report_init(json_t *report, const Init *init)
{
    report_text(report, "config", init->config);
    json_t *tables = report_array(report, "tables");
    FOR_EACH (const InitTable, table, init->tables) {
        json_t *item = report_item(tables);
        report_text(item, "name", table->name);
        report_text(item, "evidence", table->evidence);
    }
}

static bool run(Context *context, GError **error)
{
    const char *url = arguments_text(context->arguments, OPTION_DATABASE);
    g_autoptr(Init) init =
        context_connect(context, error) ? init_read(context->warehouse, url, error) : NULL;
    if (init == NULL)
        return false;
    if (context->report != NULL) {
        report_init(context->report, init);
        return true;
    }
    (void)fputs(init->config, stdout);
    if (!output_flush(error))
        return false;
    if (isatty(STDOUT_FILENO))
        output_note(_("Nothing was written. Save this as %s, or in a file for --config."),
                    config_path(context->config));
    else
        output_note("%s", init->count);
    return true;
}

const Command cmd_init = {
    .name = "init",
    .synopsis = "",
    .summary = N_("print a config for this warehouse"),
    .details =
        N_("Looks for the run log, tests a rule on each table, and prints a commented config "
           "of those that pass, with likely relations and the tables that need checkpoints. "
           "It reads every table, and writes nothing."),
    .example = "-d warehouse.db > warehouse.conf",
    .options = OPTIONS_READ,
    .run = run,
};
