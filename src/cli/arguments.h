/* The command line, taken apart. */
#pragma once

#include "cli/command.h"
#include "loads/stamp.h"

typedef struct {
    const Command *command;
    GStrv operands; /* never NULL */
    GStrv program;  /* NULL unless the command takes one */
    gboolean flags[OPTION_COUNT];
    GStrv values[OPTION_COUNT];
} Arguments;

/* Known before parsing, so that a usage error is JSON too. */
bool arguments_want_json(char *const *argv);

/* The same for the value of --format, which may be NULL. */
const char *arguments_want_format(char *const *argv);

/* With --help or --version, it does not insist on what the command needs. */
Arguments *arguments_parse(char *const *argv, GError **error) MUST_CHECK;
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)

bool arguments_has(const Arguments *arguments, OptionId id);

/* NULL when the option was not given. */
const char *arguments_text(const Arguments *arguments, OptionId id);

/* These leave the result alone when the option was not given. */
bool arguments_number(const Arguments *arguments, OptionId id, int least, int *number,
                      GError **error) MUST_CHECK;
bool arguments_milliseconds(const Arguments *arguments, OptionId id, int *milliseconds,
                            GError **error) MUST_CHECK;
bool arguments_time(const Arguments *arguments, OptionId id, Stamp *time,
                    GError **error) MUST_CHECK;

/* Adds the command's synopsis to *error, and returns false. */
bool arguments_append_usage(const Arguments *arguments, GError **error);
