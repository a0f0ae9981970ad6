/* Reads the command line, runs one command, and turns its error into the exit status. */
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "base/i18n.h"
#include "base/text.h"
#include "cli/board.h"
#include "cli/complete.h"
#include "cli/context.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/signals.h"

/* A closed stream's number would go to the next file or socket opened, and our text with it. */
static void reserve_standard_streams(void)
{
    int descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO)
        descriptor = open("/dev/null", O_RDONLY);
    if (descriptor >= 0)
        close(descriptor);
}

static void set_locale(bool for_programs)
{
    (void)setlocale(LC_CTYPE, "");
    if (!for_programs)
        (void)setlocale(LC_MESSAGES, "");
    const char *folder = g_getenv("LOADREWIND_LOCALEDIR");
    bindtextdomain(PACKAGE_NAME, folder != NULL && *folder != '\0' ? folder : LOCALEDIR);
    bind_textdomain_codeset(PACKAGE_NAME, "UTF-8");
    textdomain(PACKAGE_NAME);
}

static void show_about(const Context *context, const char *key, const char *text)
{
    if (context->report != NULL)
        report_text(context->report, key, text);
    else
        output_block(text, 0);
}

static bool run(Context *context, GError **error)
{
    const Arguments *arguments = context->arguments;
    if (arguments_has(arguments, OPTION_HELP)) {
        g_autofree char *help = help_text(arguments->command);
        show_about(context, "help", help);
        return true;
    }
    if (arguments_has(arguments, OPTION_VERSION)) {
        show_about(context, "version", context->report != NULL ? PACKAGE_VERSION : PACKAGE_STRING);
        return true;
    }
    if (arguments->command->run(context, error))
        return true;
    context_name_holders(context, NULL, error);
    return false;
}

static void print_report(const Context *context, const GError *error)
{
    json_t *report = context->report;
    if (error != NULL) {
        report_text(report, "error", error->message);
        report_count(report, "exit_code", error_code(error));
    }
    json_dumpf(report, stdout, JSON_INDENT(2) | (context->report_is_open ? JSON_EMBED : 0));
    puts(context->report_is_open ? "}" : "");
}

static int finish(const Context *context, const GError *error)
{
    if (context->report != NULL)
        print_report(context, error);
    g_autoptr(GError) lost = NULL;
    const bool written = output_flush(&lost);
    if (error != NULL && (context->report == NULL || !written || output_is_unwanted()))
        output_error(error);
    if (error != NULL || written)
        return error != NULL ? (int)error_code(error) : context->exit_status;

    /* Status 1 would promise that nothing changed. */
    if (context->changed)
        error_append(&lost, _("The action itself succeeded: see loadrewind history."));
    output_error(lost);
    return context->changed ? ERROR_OUTCOME_UNKNOWN : ERROR_FAILED;
}

/* A monitoring plugin has four statuses of its own, and says everything on stdout. */
static int finish_as_plugin(const Context *context, const GError *error)
{
    if (error != NULL)
        board_print_unknown(error);
    return output_flush(NULL) && error == NULL ? context->exit_status : PLUGIN_UNKNOWN;
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    if (argc > 1 && g_str_equal(argv[1], "--complete")) {
        set_locale(false);
        complete_print(argv + 2);
        return EXIT_SUCCESS;
    }
    const bool json = arguments_want_json(argv);
    const bool plugin = !json && text_same(arguments_want_format(argv), "nagios");
    set_locale(json || plugin);
    signals_install();

    g_autoptr(GError) error = NULL;
    g_autoptr(Arguments) arguments = arguments_parse(argv, &error);
    Context context = {.arguments = arguments, .report = json ? json_object() : NULL};
    const bool done = arguments != NULL && run(&context, &error);
    const int status = (plugin ? finish_as_plugin : finish)(&context, done ? NULL : error);
    context_clear(&context);
    return status;
}
