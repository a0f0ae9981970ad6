#include "cli/help.h"

#include "base/i18n.h"
#include "base/text.h"

enum { PAGE_WIDTH = 79, COMMAND_WIDTH = 12, OPTION_WIDTH = 24 };

/* Wrapped here, so that translators need not count columns. */
static void append_paragraph(GString *out, const char *text)
{
    g_autoptr(GPtrArray) lines = text_wrap(text, PAGE_WIDTH, PAGE_WIDTH, WRAP_WHOLE_WORDS);
    g_autofree char *joined = text_join(lines, "\n");
    g_string_append_printf(out, "\n%s\n", joined);
}

static void append_entry(GString *out, const char *term, int width, const char *meaning)
{
    const int room = PAGE_WIDTH - width - 2;
    g_autoptr(GPtrArray) lines = text_wrap(gettext(meaning), room, room, WRAP_WHOLE_WORDS);
    g_autofree char *line_break = g_strdup_printf("\n  %*s", width, "");
    g_autofree char *joined = text_join(lines, line_break);
    g_string_append_printf(out, "  %-*s%s\n", width, term, joined);
}

static void append_options(GString *out, const char *heading, OptionSet set)
{
    if (set != 0)
        append_paragraph(out, heading);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        if (!option_in(set, id))
            continue;
        g_autoptr(GString) term = g_string_new(NULL);
        if (option->letter != 0)
            g_string_printf(term, "-%c, ", option->letter);
        g_string_append_printf(term, "--%s %s", option->name,
                               option->value != NULL ? option->value : "");
        append_entry(out, term->str, OPTION_WIDTH, option->help);
    }
}

static void append_general(GString *out)
{
    g_string_append_printf(out, "%s\n", _("Usage: loadrewind [OPTIONS] [COMMAND]"));
    append_paragraph(out, gettext(cmd_console.details));
    append_paragraph(out, _("Commands:"));
    for (const Command *const *command = command_table; *command != NULL; command++)
        append_entry(out, (*command)->name, COMMAND_WIDTH, (*command)->summary);
    append_options(out, _("Changing:"),
                   OPTIONS_DEFAULTS | OPTIONS_SCRIPT | OPTION(EXECUTE) | OPTION(YES));
    append_options(out, _("Connecting:"), OPTIONS_CONNECT);
    append_options(out, _("Output:"), OPTION(JSON) | OPTIONS_ALWAYS);
    append_paragraph(out, _("Exit status: 0 done; 1 failed, nothing changed; 2 usage or config; "
                            "3 no connection; 4 blocked by a check; 5 stale plan; 6 lock timeout; "
                            "7 outcome unknown; 8 status has a finding; 130 interrupted."));
    append_paragraph(out, _("New here? Try loadrewind demo. For more, see loadrewind COMMAND "
                            "--help and man loadrewind."));
}

static void append_command(GString *out, const Command *command)
{
    g_autofree char *usage =
        g_strdup_printf(_("Usage: loadrewind %s%s%s"), command->name,
                        *command->synopsis != '\0' ? " " : "", command->synopsis);
    const char *line_break = "\n       ";
    g_autoptr(GPtrArray) lines =
        text_wrap(usage, PAGE_WIDTH, PAGE_WIDTH - (int)strlen(line_break), WRAP_WHOLE_WORDS);
    g_autofree char *joined = text_join(lines, line_break);
    g_string_append(out, joined);
    g_string_append_c(out, '\n');
    append_paragraph(out, gettext(command->details));
    append_options(out, _("Options:"), command->options & ~OPTIONS_CONNECT);
    append_options(out, _("Connecting:"), command->options & OPTIONS_CONNECT);
    if (command->example != NULL) {
        append_paragraph(out, _("Example:"));
        g_string_append_printf(out, "  loadrewind %s %s\n", command->name, command->example);
    }
}

char *help_text(const Command *command)
{
    GString *out = g_string_new(NULL);
    if (command->name == NULL)
        append_general(out);
    else
        append_command(out, command);
    return g_string_free(out, FALSE);
}
