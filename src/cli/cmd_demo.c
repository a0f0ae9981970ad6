/* `demo`: opens the console on a sample warehouse. */
#include <unistd.h>

#include "base/i18n.h"
#include "base/text.h"
#include "cli/context.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/sample.h"

static char *choose_path(const Arguments *arguments)
{
    if (arguments->operands[0] != NULL)
        return g_strdup(arguments->operands[0]);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), PACKAGE_NAME, NULL);
    /* If this fails, so does creating the file, which says why. */
    (void)g_mkdir_with_parents(folder, 0700);
    return g_build_filename(folder, "demo.db", NULL);
}

static void suggest_commands(const char *path, const char *config, bool created)
{
    static const char *const commands[] = {"status", "tables", "loads ODS.Customer",
                                           "rollback ODS.Customer --last 1"};
    g_autofree char *file = text_shell_word(config);
    if (created)
        output_line(_("Made a sample warehouse in %s."), path);
    else
        output_line(_("The sample warehouse in %s is as you left it. Delete it to start afresh."),
                    path);
    output_line(
        _("Last night, several of its loads went wrong. Find them, and take the bad rows back:"));
    output_gap();
    output_line("  loadrewind --config %s", file);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        output_line("  loadrewind --config %s %s", file, commands[i]);
}

static bool open_console(Context *context, const char *config, GError **error)
{
    context->config = config_load(config, error);
    if (context->config == NULL)
        return false;
    context->profile = config_choose(context->config, NULL, NULL, error);
    return context->profile != NULL && output_flush(error) && cmd_console.run(context, error);
}

/* The sample's stand-in for a real loader, which `repeat` runs. */
static bool reload(const Context *context, const char *path, GError **error)
{
    const char *table = g_getenv("LOADREWIND_TABLE");
    const char *load = g_getenv("LOADREWIND_LOAD");
    const char *run = g_getenv("LOADREWIND_RUN");
    const char *cycle = g_getenv("LOADREWIND_CYCLE");
    if (table == NULL || load == NULL || run == NULL || cycle == NULL)
        return error_set(error, ERROR_USAGE,
                         _("--reload is the sample's reload command: the command repeat runs it."));
    const bool read_only = arguments_has(context->arguments, OPTION_READ_ONLY);
    g_autoptr(Db) db = sample_files_open(path, read_only, error);
    gint64 rows = 0;
    if (db == NULL || !sample_load_cycle(db, table, load, run, cycle, &rows, error))
        return false;
    if (context->report != NULL)
        report_count(context->report, "rows", rows);
    else
        output_line(ngettext("Loaded %d row of run %s, cycle %s.",
                             "Loaded %d rows of run %s, cycle %s.", (gulong)rows),
                    (int)rows, run, cycle);
    return true;
}

static bool run(Context *context, GError **error)
{
    g_autofree char *path = choose_path(context->arguments);
    if (arguments_has(context->arguments, OPTION_RELOAD))
        return reload(context, path, error);
    g_autofree char *config = g_strconcat(path, ".conf", NULL);
    bool created = false;
    if (!sample_files_ensure(path, config, &created, error))
        return false;
    if (context->report != NULL) {
        report_text(context->report, "file", path);
        report_text(context->report, "config", config);
        report_flag(context->report, "created", created);
        return true;
    }
    suggest_commands(path, config, created);
    return !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || open_console(context, config, error);
}

const Command cmd_demo = {
    .name = "demo",
    .synopsis = "[FILE]",
    .summary = N_("make a sample warehouse; on a terminal, open it"),
    .details = N_("Makes a SQLite warehouse with four weeks of loads, some of them bad, and a "
                  "config for it in FILE.conf. Without FILE it uses your cache folder. It never "
                  "overwrites a file: a sample that exists is opened again."),
    .max_operands = 1,
    .options = OPTIONS_DEFAULTS | OPTION(READ_ONLY) | OPTION(JSON) | OPTION(RELOAD),
    .run = run,
};
