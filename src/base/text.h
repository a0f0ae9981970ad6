/* Text for people. The caller frees every string returned. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A control character, or one that breaks the line or turns its direction. */
bool text_is_control(gunichar character);

/* Valid UTF-8 in which control and direction characters are spelled out: \n, \x1b, \u202e. */
char *text_printable(const char *text);

/* Terminal cells that printable text takes. */
int text_cells(gunichar character);
int text_width(const char *text);

/* The end of the longest start of printable text that fits in this many cells. */
const char *text_fitting_end(const char *text, int width);

typedef enum {
    /* Each break takes the place of one blank, and nothing else changes: a long word sticks out. */
    WRAP_WHOLE_WORDS,

    /*
     * For a screen: the lines are printable, a newline starts one, a long word is cut, and the
     * blanks after a break are dropped.
     */
    WRAP_TO_FIT,
} Wrap;

/* Breaks text at blanks into lines, of which "" has none. The caller unrefs the array. */
GPtrArray *text_wrap(const char *text, int first_width, int later_width, Wrap wrap);

/* 1234567 as "1,234,567", in every locale. */
char *text_count(gint64 count);

/* The same with the separator of the user's language: never for a script or a record. */
char *text_count_shown(gint64 count);

/* "1,234 rows", in the user's language. */
char *text_rows(gint64 count);

/* "850 ms", "12 s", "3 min 4 s", "2 h 5 min". */
char *text_duration(gint64 milliseconds);

/* Equal apart from letter case. NULL equals only NULL. */
bool text_same(const char *left, const char *right);

/* Matches a pattern with * and ?, apart from letter case. */
bool text_matches(const char *pattern, const char *text);

/* The candidate that text is most likely a misspelling of (not a copy), or NULL. */
const char *text_nearest(const char *text, const char *const *candidates);

/* Joins an array of strings. */
char *text_join(const GPtrArray *parts, const char *separator);

/* A new array that owns its strings. */
GPtrArray *text_list_new(void);
void text_list_add(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Frees *slot and stores value, which it takes, there. */
void text_take(char **slot, char *value);

/* Matches a name, in lower case and without its punctuation, against a pattern that is a literal.
 */
bool text_is_named(const char *name, const char *pattern);

/* For a command that the user may paste: quoted only if a shell needs that. */
char *text_shell_word(const char *text);
