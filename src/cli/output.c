#include "cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/signals.h"

enum { ANSWER_MAX_BYTES = 4096, CANCEL_POLL_MS = 100 };

G_GNUC_PRINTF(2, 0) static void print_line(FILE *stream, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *printable = text_printable(text);
    (void)fprintf(stream, "%s\n", printable);
}

void output_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, format, arguments);
    va_end(arguments);
}

void output_gap(void)
{
    putchar('\n');
}

void output_note(const char *format, ...)
{
    /* Where both streams go to one place, they stay in order. */
    (void)fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, format, arguments);
    va_end(arguments);
}

void output_block(const char *text, int indent)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
    for (guint i = 0; lines[i] != NULL; i++)
        output_line("%*s%s", indent, "", lines[i]);
}

void output_error(const GError *error)
{
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", -1);
    for (guint i = 0; lines[i] != NULL; i++)
        output_note("%s%s", i == 0 ? PACKAGE_NAME ": " : "", lines[i]);
}

void output_checks(const GPtrArray *checks, void (*print)(const char *format, ...),
                   const char *indent)
{
    FOR_EACH (const Check, check, checks)
        print("%s%s [%s]: %s", indent, check_level_shown(check), check->name, check->shown);
}

/* Not by errno: the write that failed may lie many calls back. */
bool output_is_unwanted(void)
{
    GPollFD output = {.fd = STDOUT_FILENO, .events = G_IO_OUT};
    return ferror(stdout) && g_poll(&output, 1, 0) > 0 &&
           (output.revents & (G_IO_ERR | G_IO_HUP)) != 0;
}

bool output_flush(GError **error)
{
    const int cause = fflush(stdout) != 0 ? errno : 0;
    if (!ferror(stdout) || output_is_unwanted())
        return true;
    if (cause != 0)
        return error_set(error, ERROR_FAILED, _("Cannot write the output: %s."), g_strerror(cause));
    return error_set(error, ERROR_FAILED, _("Cannot write the output."));
}

bool output_can_ask(void)
{
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

/* A signal that came just before a blocking read would not end it. */
static bool await_input(void)
{
    GPollFD input = {.fd = STDIN_FILENO, .events = G_IO_IN};
    while (!atomic_load(signals_cancel_flag())) {
        if (g_poll(&input, 1, CANCEL_POLL_MS) > 0)
            return true;
    }
    return false;
}

char *output_ask(const char *question)
{
    g_autofree char *printable = text_printable(question);
    (void)fflush(stdout);
    /* What was typed before the question appeared is no answer to it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    (void)fprintf(stderr, "%s ", printable);
    char line[ANSWER_MAX_BYTES];
    if (await_input() && fgets(line, sizeof line, stdin) != NULL)
        return g_strdup(g_strstrip(line));
    (void)fputc('\n', stderr);
    return NULL;
}
