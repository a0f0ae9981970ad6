/* Every option, described once: the parser, --help and the completions read this table. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OPTION_TO,
    OPTION_BEFORE,
    OPTION_LAST,
    OPTION_SINCE,
    OPTION_RUN,
    OPTION_TO_RUN,
    OPTION_CYCLE,
    OPTION_LOAD,
    OPTION_KEEP_SET,
    OPTION_LABEL,
    OPTION_KEEP,
    OPTION_DROP,
    OPTION_CHECKPOINT,
    OPTION_AT,
    OPTION_KEY,
    OPTION_OLDER_THAN,
    OPTION_LIMIT,
    OPTION_RELOAD,
    OPTION_FORMAT,
    OPTION_ALL_PROFILES,
    OPTION_NOW,
    OPTION_CSV,
    OPTION_SHA256,

    OPTION_REVIEW,
    OPTION_SAVE,
    OPTION_EXECUTE,
    OPTION_YES,
    OPTION_ACCEPT,
    OPTION_NO_UNDO,
    OPTION_METHOD,
    OPTION_REASON,
    OPTION_USER,

    OPTION_DATABASE,
    OPTION_PROFILE,
    OPTION_CONFIG,
    OPTION_BRANCH,
    OPTION_READ_ONLY,
    OPTION_LOCK_TIMEOUT,

    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} OptionId;

typedef guint64 OptionSet;

#define OPTION(name) ((OptionSet)1 << OPTION_##name)

#define OPTIONS_ALWAYS (OPTION(HELP) | OPTION(VERSION))
#define OPTIONS_CONNECT                                                                            \
    (OPTION(DATABASE) | OPTION(PROFILE) | OPTION(CONFIG) | OPTION(BRANCH) | OPTION(READ_ONLY) |    \
     OPTION(LOCK_TIMEOUT))
#define OPTIONS_READ (OPTIONS_CONNECT | OPTION(JSON))
#define OPTIONS_RUN (OPTIONS_READ | OPTION(EXECUTE) | OPTION(YES) | OPTION(USER))
#define OPTIONS_SCRIPT (OPTION(REVIEW) | OPTION(SAVE))
#define OPTIONS_CHANGE (OPTIONS_RUN | OPTIONS_SCRIPT | OPTION(ACCEPT) | OPTION(REASON))
#define OPTIONS_TARGET                                                                             \
    (OPTION(TO) | OPTION(BEFORE) | OPTION(LAST) | OPTION(SINCE) | OPTION(RUN) | OPTION(TO_RUN))

/* What the console's plans start from. */
#define OPTIONS_DEFAULTS                                                                           \
    (OPTION(ACCEPT) | OPTION(NO_UNDO) | OPTION(METHOD) | OPTION(REASON) | OPTION(USER))

typedef struct {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its placeholder; NULL for a flag */
    const char *help;  /* gettext() knows it */
} Option;

extern const Option option_table[OPTION_COUNT];

bool option_in(OptionSet set, OptionId id);

/* By "--name" or "-n". OPTION_COUNT when there is none. */
OptionId option_find(const char *word);
