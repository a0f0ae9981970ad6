#include "cli/command.h"

#include "base/i18n.h"
#include "base/text.h"

const Command *const command_table[] = {
    &cmd_init,       &cmd_status,  &cmd_tables,     &cmd_loads,    &cmd_runs,  &cmd_check,
    &cmd_show,       &cmd_diff,    &cmd_checkpoint, &cmd_rollback, &cmd_reset, &cmd_undo,
    &cmd_apply,      &cmd_history, &cmd_purge,      &cmd_backout,  &cmd_guard, &cmd_repeat,
    &cmd_resnapshot, &cmd_install, &cmd_demo,       NULL,
};

const Command *command_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(command_table)] = {NULL};
    for (size_t i = 0; command_table[i] != NULL; i++) {
        if (g_str_equal(command_table[i]->name, name))
            return command_table[i];
        names[i] = command_table[i]->name;
    }
    /* A URL is not repeated, as it may hold a password. */
    if (strstr(name, "://") != NULL || g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return error_null(error, ERROR_USAGE,
                          _("To open a warehouse, put -d before its URL or file."));
    const char *nearest = text_nearest(name, names);
    error_set(error, ERROR_USAGE, _("There is no command %s."), name);
    if (nearest != NULL)
        error_append(error, _("Did you mean %s?"), nearest);
    else
        error_append(error, _("See loadrewind --help."));
    return NULL;
}

bool command_takes(const Command *command, OptionId id)
{
    return option_in(command->options | OPTIONS_ALWAYS, id);
}
