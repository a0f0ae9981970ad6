/* Lines for people. Whatever they quote is made printable first. */
#pragma once

#include "base/error.h"

/* One line on stdout. */
void output_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
void output_gap(void);

/* One line on stderr: progress, warnings and hints, which a redirected script must not hold. */
void output_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Each line of text, indented. */
void output_block(const char *text, int indent);

void output_error(const GError *error);

/* Checks of Check, one a line, in the user's language. */
void output_checks(const GPtrArray *checks, void (*print)(const char *format, ...),
                   const char *indent);

/*
 * Whether stdout's reader has left, as head(1) does. That is no error, and changes neither what a
 * command does nor its exit status; but a long listing may stop.
 */
bool output_is_unwanted(void);

/* Fails if anything written to stdout so far was lost, unless it is unwanted. */
bool output_flush(GError **error) MUST_CHECK;

/* Whether someone is there to read a question and answer it. */
bool output_can_ask(void);

/* The answer without outer blanks; NULL at the end of input, or after a signal. */
char *output_ask(const char *question);
