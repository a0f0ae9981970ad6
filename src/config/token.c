#include "config/token.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/child.h"
#include "base/i18n.h"

enum { OUTPUT_MAX_BYTES = 65536, COMPLAINT_MAX_BYTES = 500 };

/* A bearer token's characters (RFC 6750): alone, in quotes, or in what az or OAuth 2 answers. */
#define TOKEN_PATTERN                                                                              \
    "(?|^(?:\\xef\\xbb\\xbf)?\\s*\"?([\\w.~+/=-]+)\"?\\s*$|"                                       \
    "\"access_?token\"\\s*:\\s*\"([\\w.~+/=-]+)\")"

/* The buffer never grows, so that no copy is left behind. */
typedef struct {
    char text[OUTPUT_MAX_BYTES + 2];
    bool too_long;
} Output;

static void take_line(const char *text, void *data)
{
    Output *output = data;
    output->too_long =
        output->too_long || g_strlcat(output->text, text, sizeof output->text) > OUTPUT_MAX_BYTES;
    if (!output->too_long)
        g_strlcat(output->text, "\n", sizeof output->text);
}

static char *find_token(const Output *output)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(TOKEN_PATTERN, G_REGEX_CASELESS | G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return !output->too_long && g_regex_match(pattern, output->text, G_REGEX_MATCH_DEFAULT, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

/* What it said on stderr, such as "Please run 'az login'", less anything as long as a token. */
static void append_complaint(int complaints, GError **error)
{
    char text[COMPLAINT_MAX_BYTES + 1] = "";
    if (pread(complaints, text, COMPLAINT_MAX_BYTES, 0) <= 0)
        return;
    g_autofree char *valid = g_utf8_make_valid(g_strdelimit(text, "\r\n", ' '), -1);
    g_autoptr(GRegex) pattern = g_regex_new("[\\w.~+/=-]{40,}|eyJ[\\w.~+/=-]*", G_REGEX_DEFAULT,
                                            G_REGEX_MATCH_DEFAULT, NULL);
    g_autofree char *shown =
        g_regex_replace_literal(pattern, valid, -1, 0, "...", G_REGEX_MATCH_DEFAULT, NULL);
    error_append(error, _("It said: %s"), g_strstrip(shown));
}

static char *run(GStrv command, const ChildOptions *options, GError **error)
{
    const Output *output = options->data;
    int status = 0;
    g_autoptr(GError) problem = NULL;
    const bool succeeded = child_run(command, options, &status, &problem) &&
                           g_spawn_check_wait_status(status, &problem);
    if (options->cancel != NULL && atomic_load(options->cancel))
        return error_null(error, ERROR_INTERRUPTED, _("Cancelled."));
    char *token = succeeded ? find_token(output) : NULL;
    if (token != NULL)
        return token;
    const char *cause =
        succeeded ? _("it must print the token alone, or JSON with accessToken") : problem->message;
    if (g_get_monotonic_time() > options->deadline)
        cause = _("it did not end within connect_timeout");
    error_set(error, ERROR_CONNECTION,
              _("The token_command %s gave no token: %s. Try it in a shell."), command[0], cause);
    /* One that got as far as printing may have a token, and may have told stderr too. */
    if (output->text[strspn(output->text, "\n")] == '\0')
        append_complaint(options->complaints, error);
    return NULL;
}

char *token_fetch(GStrv command, int seconds, atomic_bool *cancel, GError **error)
{
    g_autofree Output *output = g_new0(Output, 1);
    const ChildOptions options = {
        .streams = CHILD_IS_UNSEEN,
        .complaints = memfd_create("stderr", MFD_CLOEXEC),
        .own_group = true,
        .cancel = cancel,
        .deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND,
        .line = take_line,
        .data = output,
    };
    char *token = run(command, &options, error);
    explicit_bzero(output, sizeof *output);
    close(options.complaints);
    return token;
}
