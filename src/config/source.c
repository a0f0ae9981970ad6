#include "config/source.h"

#include <errno.h>

#include "base/file.h"
#include "base/i18n.h"

static bool fail_at(const Source *source, guint line, const char *message, GError **error)
{
    return error_set(error, ERROR_USAGE, "%s:%u: %s", source->path, line, message);
}

char *source_origin(const Source *source, const config_setting_t *setting)
{
    return g_strdup_printf("%s:%u", source->path, config_setting_source_line(setting));
}

bool source_fail(const Source *source, const config_setting_t *setting, GError **error,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail_at(source, config_setting_source_line(setting), message, error);
}

static char *read_text(const char *path, GError **error)
{
    char *text = NULL;
    const int cause = file_read_text(path, SOURCE_MAX_BYTES, &text);
    if (cause == EFBIG)
        error_set(error, ERROR_USAGE, _("The config %s is larger than the limit of 1 MiB."), path);
    else if (cause == EILSEQ)
        error_set(error, ERROR_USAGE, _("The config %s is not text. Save it as UTF-8."), path);
    else if (cause != 0)
        error_set(error, ERROR_USAGE, _("Cannot read the config %s: %s."), path, g_strerror(cause));
    return text;
}

static bool check_lines(const Source *source, GError **error)
{
    for (guint i = 0; source->lines[i] != NULL; i++) {
        const char *line = source->lines[i];
        if (!g_utf8_validate(line, -1, NULL))
            return fail_at(source, i + 1, _("This line is not UTF-8. Save the file as UTF-8."),
                           error);
        /* An included file would escape the limits, and its lines could not be named. */
        if (g_str_has_prefix(line + strspn(line, " \t"), "@include"))
            return fail_at(source, i + 1, _("@include is not supported. Use one file."), error);
    }
    return true;
}

static bool check_depth(const Source *source, const config_setting_t *setting, int depth,
                        GError **error)
{
    if (depth > SOURCE_MAX_DEPTH && config_setting_is_aggregate(setting))
        return source_fail(source, setting, error, _("Settings may nest at most %d deep."),
                           SOURCE_MAX_DEPTH);
    for (guint i = 0; i < (guint)config_setting_length(setting); i++) {
        if (!check_depth(source, config_setting_get_elem(setting, i), depth + 1, error))
            return false;
    }
    return true;
}

/* What follows the string, comment or other character at `at`. NULL when it is never closed. */
static const char *skip_token(const char *at)
{
    if (*at == '#' || (at[0] == '/' && at[1] == '/'))
        return at + strcspn(at, "\n");
    if (*at == '"') {
        for (at++; *at != '"' && *at != '\0'; at++)
            at += at[0] == '\\' && at[1] != '\0';
        return *at == '"' ? at + 1 : NULL;
    }
    if (at[0] != '/' || at[1] != '*')
        return at + 1;
    /* One that runs over a setting and into a comment on a later line has borrowed its end. */
    bool setting = false;
    bool later_line = false;
    for (at += 2; *at != '\0'; at++) {
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
        if (setting && later_line && g_ascii_isspace(at[-1]) && at[0] == '/' && at[1] == '*' &&
            at[2] != '/')
            break;
        setting = setting || *at == '=';
        later_line = later_line || *at == '\n';
    }
    return NULL;
}

/* libconfig takes the end of the file for the end of either, and drops what lay between. */
static bool check_closed(const Source *source, const char *text, GError **error)
{
    guint line = 1;
    for (const char *at = text; *at != '\0';) {
        const char *next = skip_token(at);
        if (next == NULL)
            return fail_at(source, line,
                           *at == '"' ? _("The text that starts here has no closing \".")
                                      : _("The comment that starts here has no closing */."),
                           error);
        for (; at < next; at++)
            line += *at == '\n';
    }
    return true;
}

static bool parse(Source *source, GError **error)
{
    /* libconfig ends a comment only at a line feed, even on the last line. */
    g_autofree char *joined = g_strjoinv("\n", source->lines);
    g_autofree char *text = g_strconcat(joined, "\n", NULL);
    if (config_read_string(&source->tree, text))
        return check_closed(source, text, error) &&
               check_depth(source, config_root_setting(&source->tree), 0, error);
    const guint line = (guint)config_error_line(&source->tree);
    /* An earlier error is nearer the cause: after one lost quote, all the others pair up wrongly.
     */
    if (line >= g_strv_length(source->lines) && !check_closed(source, text, error))
        return false;
    fail_at(source, MIN(line, g_strv_length(source->lines)), config_error_text(&source->tree),
            error);
    error_append(error, _("A setting looks like name = \"text\"; and each is given once."));
    return false;
}

Source *source_read(const char *path, GError **error)
{
    g_autofree char *text = read_text(path, error);
    if (text == NULL)
        return NULL;
    g_autoptr(Source) source = g_new0(Source, 1);
    source->path = g_strdup(path);
    source->lines = g_regex_split_simple("\r\n?|\n", text, G_REGEX_RAW, G_REGEX_MATCH_DEFAULT);
    config_init(&source->tree);
    if (!check_lines(source, error) || !parse(source, error))
        return NULL;
    return g_steal_pointer(&source);
}

void source_free(Source *source)
{
    if (source == NULL)
        return;
    config_destroy(&source->tree);
    g_strfreev(source->lines);
    g_free(source->path);
    g_free(source);
}
