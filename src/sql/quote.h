/* Users' text as SQL that stays text. The caller frees every string returned. */
#pragma once

#include "sql/dialect.h"

/* False for a name that no quoting makes safe in a saved script. */
bool sql_name_is_safe(const char *name);

char *sql_name(const char *name);
char *sql_table(const Dialect *dialect, const char *schema, const char *name);

/* alias."column" */
char *sql_column(const char *alias, const Column *column);

/* An array of SQL texts, with commas, wrapped. */
char *sql_list(const GPtrArray *items);

/* The same with another joint, such as " AND", on longer lines. */
char *sql_series(const GPtrArray *items, const char *joint);

/* left."column" = right."column" for each Column. */
char *sql_join(const char *left, const char *right, const GPtrArray *columns);

bool sql_is_one_integer(const GPtrArray *key); /* of Column */

enum { SQL_MOST_SORTED = 5000000 }; /* keys for the template in_sorted_copy */

/* On alias t: some row of `source` has the same values in these Columns. */
char *sql_in_copy(const Dialect *dialect, const GPtrArray *key, const char *source);

/* An array of Column, with commas; unqualified when alias is NULL. */
char *sql_columns(const char *alias, const GPtrArray *columns);

/* The same on alias t, for a copy that must not inherit an identity. */
char *sql_copied_columns(const Dialect *dialect, const GPtrArray *columns);

/* A string literal, or NULL's keyword for NULL. */
char *sql_text(const Dialect *dialect, const char *text);

/* The same for text of any length, in pieces that each fit a line. It is no constant then. */
char *sql_long_text(const Dialect *dialect, const char *text);

/* A literal of the column's own type, or NULL's keyword for NULL. */
char *sql_value(const Dialect *dialect, const Column *column, const char *text);

/* alias."column" as text that loses nothing, for sql_value() to read back. */
char *sql_shown(const Dialect *dialect, const char *alias, const Column *column);

/* The same for MAX(alias."column"), or another aggregate. */
char *sql_shown_of(const Dialect *dialect, const char *function, const char *alias,
                   const Column *column);

/* alias."column" > value, or any other relation. */
char *sql_compare(const Dialect *dialect, const char *alias, const Column *column,
                  const char *relation, const char *text);

/* alias."column" = value, or IS NULL. */
char *sql_equals(const Dialect *dialect, const char *alias, const Column *column, const char *text);

/* A source of the first rows of another that meet the condition. */
char *sql_first_rows(const Dialect *dialect, const char *columns, const char *source,
                     const char *where, gint64 rows);

/* True where the condition is false or NULL, which NOT would miss. */
char *sql_unless(const char *condition);

/* value IN (...), for a list of any length but 0. */
char *sql_one_of(const Dialect *dialect, const char *value, const GPtrArray *literals);

/* alias."column" is one of these names, apart from letter case. The list ends in NULL. */
char *sql_names_one_of(const Dialect *dialect, const char *alias, const Column *column,
                       const char *const *names);

/* For an engine that puts a body between dollar quotes: a tag from this stem that it lacks. */
char *sql_dollar_tag(const char *stem, const char *body);

/* Appends text as -- comments, wrapped, with control characters spelled out. */
void sql_comment(GString *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same on one line. */
void sql_comment_line(GString *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends each line of text as a comment, unwrapped, behind a bar. */
void sql_comment_lines(GString *script, const char *text);

/* For dialects: a literal whose unsafe characters are built by a function. */
typedef struct {
    const char *prefix;   /* before each opening quote */
    const char *function; /* builds a character from its number */
    const char *join;
    const char *open; /* starts a literal of several parts */
} LiteralStyle;
char *sql_text_in_style(const LiteralStyle *style, const char *text);

bool sql_is_number(const char *text);
