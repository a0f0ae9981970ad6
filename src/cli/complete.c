#include "cli/complete.h"

#include <stdio.h>

#include "base/checks.h"
#include "base/i18n.h"
#include "cli/command.h"
#include "config/config.h"

/* What the words before the last one say. */
typedef struct {
    const Command *command;
    const char *config;
    OptionId awaited; /* the option whose value comes next, or OPTION_COUNT */
    bool after_dashes;
    const char *start; /* the last word */
} Line;

static Line read_line(char *const *words)
{
    Line line = {.awaited = OPTION_COUNT};
    for (; words[0] != NULL && words[1] != NULL; words++) {
        const OptionId id = option_find(*words);
        if (line.awaited == OPTION_CONFIG)
            line.config = *words;
        /* Bash splits --name=value into three words. */
        if (line.awaited != OPTION_COUNT)
            line.awaited = g_str_equal(*words, "=") ? line.awaited : OPTION_COUNT;
        else if (g_str_equal(*words, "--"))
            line.after_dashes = true;
        else if (id != OPTION_COUNT && option_table[id].value != NULL)
            line.awaited = id;
        else if (line.command == NULL)
            line.command = command_find(*words, NULL);
    }
    line.start = words[0] == NULL || g_str_equal(words[0], "=") ? "" : words[0];
    return line;
}

static void offer(const Line *line, const char *candidate, const char *meaning)
{
    if (g_str_has_prefix(candidate, line->start))
        printf("%s\t%s\n", candidate, meaning);
}

static void offer_from_config(const Line *line)
{
    g_autoptr(Config) config = config_load(line->config, NULL);
    const GPtrArray *profiles = config != NULL ? config_profiles(config) : NULL;
    for (guint i = 0; profiles != NULL && i < profiles->len; i++) {
        const Profile *profile = profiles->pdata[i];
        if (line->awaited == OPTION_PROFILE)
            offer(line, profile->name, profile->address->label);
        for (guint j = 0; line->awaited == OPTION_BRANCH && j < profile->branches->len; j++)
            offer(line, ((const Branch *)profile->branches->pdata[j])->name, profile->name);
    }
}

static void offer_values(const Line *line)
{
    switch (line->awaited) {
    case OPTION_DATABASE:
    case OPTION_CONFIG:
    case OPTION_SAVE:
        puts(":files");
        break;
    case OPTION_PROFILE:
    case OPTION_BRANCH:
        offer_from_config(line);
        break;
    case OPTION_ACCEPT:
        for (const char *const *name = check_acceptable_names(); *name != NULL; name++)
            offer(line, *name, "");
        break;
    case OPTION_METHOD:
        offer(line, "script", "");
        offer(line, "procedures", "");
        break;
    case OPTION_FORMAT:
        offer(line, "text", "");
        offer(line, "nagios", "");
        offer(line, "prometheus", "");
        break;
    case OPTION_LOAD:
        offer(line, "pending", "");
        break;
    default:
        break;
    }
}

static void offer_options(const Line *line)
{
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        g_autofree char *word = g_strconcat("--", option_table[id].name, NULL);
        if (line->command != NULL ? command_takes(line->command, id)
                                  : option_in(OPTIONS_READ | OPTIONS_DEFAULTS | OPTIONS_ALWAYS, id))
            offer(line, word, gettext(option_table[id].help));
    }
}

static void offer_commands(const Line *line)
{
    for (const Command *const *command = command_table; *command != NULL; command++)
        offer(line, (*command)->name, gettext((*command)->summary));
}

void complete_print(char *const *words)
{
    const Line line = read_line(words);
    if (line.after_dashes)
        puts(":commands");
    else if (line.awaited != OPTION_COUNT)
        offer_values(&line);
    else if (line.start[0] == '-')
        offer_options(&line);
    else if (line.command == NULL)
        offer_commands(&line);
    else if (strstr(line.command->synopsis, "FILE") != NULL)
        puts(":files");
}
