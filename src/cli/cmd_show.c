/* `show`: a table as of a load, or the history of one key. */
#include "base/i18n.h"
#include "cli/grid.h"

static bool run(Context *context, GError **error)
{
    const Arguments *arguments = context->arguments;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!arguments_has(arguments, OPTION_KEY) && arguments->operands[1] != NULL) {
        error_set(error, ERROR_USAGE, _("Name one table."));
        return arguments_append_usage(arguments, error);
    }
    if (arguments_has(arguments, OPTION_KEY))
        g_strv_builder_addv(builder, (const char **)arguments->values[OPTION_KEY]);
    g_strv_builder_addv(builder, (const char **)arguments->operands + 1);
    g_auto(GStrv) key = g_strv_builder_end(builder);
    return grid_show(
        context,
        &(ShowRequest){arguments_text(arguments, OPTION_AT), .key = (const char *const *)key},
        error);
}

const Command cmd_show = {
    .name = "show",
    .synopsis = "TABLE [--at X] [--key VALUE...] [--csv]",
    .summary = N_("show a table as it was after a load, or the history of one key"),
    .details =
        N_("Prints the rows that a rollback to X would leave, without one. With --key alone, it "
           "prints each version of that key. Text stops at 100 rows; JSON and CSV have them all."),
    .example = "dim.Product --at c12 --csv",
    .min_operands = 1,
    .max_operands = OPERANDS_ANY,
    .options =
        OPTIONS_READ | OPTION(AT) | OPTION(KEY) | OPTION(CSV) | OPTION(LIMIT) | OPTION(ACCEPT),
    .run = run,
};
