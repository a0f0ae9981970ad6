/* Named reasons to warn, or to refuse. */
#pragma once

#include "base/error.h"

/* Words that go into a script in English, and onto the screen in the user's language. */
typedef struct {
    char *english;
    char *shown;
} Phrase;

/* Replaces *slot. format is marked with N_(), and its arguments are not translated. */
void phrase_set(Phrase **slot, const char *format, ...) G_GNUC_PRINTF(2, 3);
Phrase *phrase_copy(const Phrase *phrase);

void phrase_free(Phrase *phrase);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Phrase, phrase_free)

/* An array that owns its Phrases. */
GPtrArray *phrases_new(void);
void phrases_add(GPtrArray *phrases, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef enum {
    CHECK_WARNING,
    CHECK_BLOCKER, /* --accept NAME lets it pass */
    CHECK_FINAL,   /* a blocker that cannot be accepted */
} CheckLevel;

typedef struct {
    const char *name;
    CheckLevel level;
    bool accepted;
    char *message;     /* in English, for scripts and JSON */
    char *shown;       /* in the user's language */
    const char *table; /* the label of the plan's table that it is about, or NULL */
    const char *wants; /* the label of a table that would mend it by joining the plan, or NULL */

    /* Until actions/advice.h has tried them: names and values of rule settings that may mend it. */
    GPtrArray *settings;
    const char *advice; /* what to say if they do, where they only stand in for the user's own */
} Check;

/* An array that owns its Checks. */
GPtrArray *checks_new(void);

/* format is marked with N_() and its arguments are not translated. A repeat is dropped. */
Check *checks_add(GPtrArray *checks, CheckLevel level, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The same, where one of the arguments is cause->english. */
void checks_add_caused(GPtrArray *checks, const Phrase *cause, CheckLevel level, const char *name,
                       const char *format, ...) G_GNUC_PRINTF(5, 6);
Check *checks_copy(GPtrArray *checks, const Check *check);

/* Adds a setting to try. With a NULL name it adds none, and the advice will be that none helps. */
void check_suggest(Check *check, const char *name, const char *value);

/* Adds a sentence, as checks_add() takes one. */
void check_append(Check *check, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool check_blocks(const Check *check);
const Check *checks_first_blocker(const GPtrArray *checks);

/* The first check of that name, or NULL. */
const Check *checks_find(const GPtrArray *checks, const char *name);

/* "warning" or "blocker". */
const char *check_level_name(const Check *check);

/* The same, or "accepted", in the user's language. */
const char *check_level_shown(const Check *check);

/* The names that --accept takes, ending in NULL. */
const char *const *check_acceptable_names(void);

/* Of NAME or NAME:TABLE, refuses a name that is no blocker's, or that cannot be accepted. */
bool check_names_valid(const char *const *names, GError **error) MUST_CHECK;
