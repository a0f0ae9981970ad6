#include "cli/arguments.h"

#include "base/i18n.h"
#include "base/text.h"

enum { MAX_SECONDS = 86400 };

static guint count_before_dashes(char *const *argv)
{
    guint count = 0;
    while (argv[count] != NULL && !g_str_equal(argv[count], "--"))
        count++;
    return count;
}

bool arguments_want_json(char *const *argv)
{
    const guint count = count_before_dashes(argv);
    for (guint i = 1; i < count; i++) {
        const OptionId id = option_find(argv[i]);
        if (id == OPTION_JSON)
            return true;
        if (id != OPTION_COUNT && option_table[id].value != NULL)
            i++;
    }
    return false;
}

const char *arguments_want_format(char *const *argv)
{
    const guint count = count_before_dashes(argv);
    for (guint i = 1; i < count; i++) {
        const OptionId id = option_find(argv[i]);
        if (g_str_has_prefix(argv[i], "--format="))
            return strchr(argv[i], '=') + 1;
        if (id == OPTION_FORMAT)
            return argv[i + 1];
        if (id != OPTION_COUNT && option_table[id].value != NULL)
            i++;
    }
    return NULL;
}

/* Takes the known options out of *words. Values are read as file names: byte for byte. */
static bool take_options(Arguments *arguments, GStrv *words, GError **error)
{
    GOptionEntry entries[OPTION_COUNT + 1] = {0};
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const bool is_flag = option_table[id].value == NULL;
        entries[id] = (GOptionEntry){
            .long_name = option_table[id].name,
            .short_name = option_table[id].letter,
            .arg = is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
            .arg_data = is_flag ? (void *)&arguments->flags[id] : (void *)&arguments->values[id],
        };
    }
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, FALSE);
    g_option_context_set_ignore_unknown_options(parser, TRUE);
    g_option_context_add_main_entries(parser, entries, NULL);
    g_autoptr(GError) problem = NULL;
    return g_option_context_parse_strv(parser, words, &problem) ||
           error_set(error, ERROR_USAGE, "%s.", problem->message);
}

static bool refuse_option(const char *word, GError **error)
{
    /* What follows the name is not repeated: it may be a password. */
    g_autofree char *name = g_strndup(word, word[1] == '-' ? strcspn(word, "=") : 2);
    const char *names[OPTION_COUNT + 1] = {NULL};
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        names[id] = option_table[id].name;
    const char *nearest = name[1] == '-' ? text_nearest(name + 2, names) : NULL;

    error_set(error, ERROR_USAGE, _("There is no option %s."), name);
    if (g_str_equal(name, "--password") || g_str_equal(name, "-P"))
        error_append(error, _("A password comes from LOADREWIND_PASSWORD, the profile's "
                              "password_command or a prompt."));
    else if (g_str_equal(name, "--dry-run"))
        error_append(error, _("Without --execute, every change is a dry run."));
    else if (nearest != NULL)
        error_append(error, _("Did you mean --%s?"), nearest);
    else
        error_append(error, _("See loadrewind --help."));
    return false;
}

/* GOption reads --execute=no as --execute, and -dFILE as a row of letters. */
static bool check_spelling(char *const *words, GError **error)
{
    for (guint i = 1; words[i] != NULL; i++) {
        const char *word = words[i];
        if (word[0] != '-' || word[1] == '\0')
            continue;
        g_autofree char *name = g_strndup(word, word[1] == '-' ? strcspn(word, "=") : 2);
        const OptionId id = option_find(name);
        if (id == OPTION_COUNT)
            return refuse_option(word, error);
        const bool joined = word[strlen(name)] != '\0';
        const char *value = option_table[id].value;
        if (value == NULL && joined)
            return error_set(error, ERROR_USAGE, _("%s takes no value."), name);
        if (value != NULL && (joined ? word[1] != '-' : words[++i] == NULL))
            return error_set(error, ERROR_USAGE, _("Write %s %s."), name, value);
    }
    return true;
}

bool arguments_append_usage(const Arguments *arguments, GError **error)
{
    const Command *command = arguments->command;
    error_append(error, _("Usage: loadrewind %s%s%s"), command->name,
                 *command->synopsis != '\0' ? " " : "", command->synopsis);
    return false;
}

static bool check_option(const Arguments *arguments, OptionId id, GError **error)
{
    const char *command = arguments->command->name;
    const char *name = option_table[id].name;
    char *const *values = arguments->values[id];
    if (!command_takes(arguments->command, id) && command == NULL)
        return error_set(error, ERROR_USAGE, _("--%s needs a command. See loadrewind --help."),
                         name);
    if (!command_takes(arguments->command, id))
        return error_set(error, ERROR_USAGE,
                         _("--%s is not an option of %s. See loadrewind %s --help."), name, command,
                         command);
    if (values != NULL && values[1] != NULL && id != OPTION_ACCEPT)
        return error_set(error, ERROR_USAGE, _("--%s was given more than once."), name);
    /* An unset shell variable must not turn into a default. */
    if (values != NULL && *values[0] == '\0' && id != OPTION_REASON)
        return error_set(error, ERROR_USAGE, _("The value of --%s is empty."), name);
    return true;
}

static bool check_operands(const Arguments *arguments, GError **error)
{
    const Command *command = arguments->command;
    const guint count = g_strv_length(arguments->operands);
    if (count < command->min_operands)
        error_set(error, ERROR_USAGE, _("Name a table."));
    else if (count > command->max_operands)
        error_set(error, ERROR_USAGE, _("Too many arguments."));
    else if (g_strv_contains((const char *const *)arguments->operands, ""))
        error_set(error, ERROR_USAGE, _("An argument is empty."));
    else if (command->takes_program && arguments->program[0] == NULL)
        error_set(error, ERROR_USAGE, _("Put the command to run after --."));
    else
        return true;
    return arguments_append_usage(arguments, error);
}

static bool check_fit(const Arguments *arguments, GError **error)
{
    if (arguments_has(arguments, OPTION_HELP) || arguments_has(arguments, OPTION_VERSION))
        return true;
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (arguments_has(arguments, id) && !check_option(arguments, id, error))
            return false;
    }
    return check_operands(arguments, error);
}

/* `words` stood before the --, and `rest` after it. */
static bool take_operands(Arguments *arguments, char **words, char *const *rest, GError **error)
{
    if (g_strcmp0(words[0], "help") == 0) {
        arguments->flags[OPTION_HELP] = TRUE;
        words++;
    }
    if (words[0] == NULL && rest[0] != NULL)
        return error_set(error, ERROR_USAGE, _("The command goes before --."));
    arguments->command = words[0] == NULL ? &cmd_console : command_find(*words++, error);
    if (arguments->command == NULL)
        return false;
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    g_strv_builder_addv(operands, (const char **)words);
    if (arguments->command->takes_program)
        arguments->program = g_strdupv((char **)rest);
    else
        g_strv_builder_addv(operands, (const char **)rest);
    arguments->operands = g_strv_builder_end(operands);
    return true;
}

Arguments *arguments_parse(char *const *argv, GError **error)
{
    const guint count = count_before_dashes(argv);
    g_auto(GStrv) words = g_new0(char *, count + 2);
    words[0] = g_strdup(PACKAGE_NAME);
    for (guint i = 1; i < count; i++)
        words[i] = g_strdup(argv[i]);
    char *const *rest = argv + count + (argv[count] != NULL);

    g_autoptr(Arguments) arguments = g_new0(Arguments, 1);
    const bool parsed = check_spelling(words, error) && take_options(arguments, &words, error) &&
                        take_operands(arguments, words + 1, rest, error) &&
                        check_fit(arguments, error);
    return parsed ? g_steal_pointer(&arguments) : NULL;
}

void arguments_free(Arguments *arguments)
{
    if (arguments == NULL)
        return;
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        g_strfreev(arguments->values[id]);
    g_strfreev(arguments->operands);
    g_strfreev(arguments->program);
    g_free(arguments);
}

bool arguments_has(const Arguments *arguments, OptionId id)
{
    return arguments->flags[id] || arguments->values[id] != NULL;
}

const char *arguments_text(const Arguments *arguments, OptionId id)
{
    return arguments->values[id] != NULL ? arguments->values[id][0] : NULL;
}

bool arguments_number(const Arguments *arguments, OptionId id, int least, int *number,
                      GError **error)
{
    const char *text = arguments_text(arguments, id);
    gint64 value = *number;
    if (text != NULL && !g_ascii_string_to_signed(text, 10, least, G_MAXINT, &value, NULL))
        return error_set(error, ERROR_USAGE, _("--%s takes a whole number from %d up, not %s."),
                         option_table[id].name, least, text);
    *number = (int)value;
    return true;
}

bool arguments_milliseconds(const Arguments *arguments, OptionId id, int *milliseconds,
                            GError **error)
{
    const char *text = arguments_text(arguments, id);
    if (text == NULL)
        return true;
    char *end = NULL;
    const double seconds = g_ascii_strtod(text, &end);
    if (*end != '\0' || !(seconds >= 0 && seconds <= MAX_SECONDS))
        return error_set(error, ERROR_USAGE,
                         _("--%s takes seconds from 0 to %d, such as 10 or 0.5, not %s."),
                         option_table[id].name, MAX_SECONDS, text);
    /* To PostgreSQL a timeout of 0 means for ever. */
    *milliseconds = MAX(1, (int)(seconds * 1000));
    return true;
}

bool arguments_time(const Arguments *arguments, OptionId id, Stamp *time, GError **error)
{
    g_autofree char *text = g_strdup(arguments_text(arguments, id));
    return text == NULL || stamp_parse(g_strstrip(text), time) ||
           error_set(
               error, ERROR_USAGE,
               _("--%s takes a date or time such as 2026-12-24 or \"2026-12-24 06:00\", not %s."),
               option_table[id].name, text);
}
