/*
 * What Babelfish answered, by question and by the state that the database was in. A state is named
 * after the case that led to it. The text is sorted, so the order of the questions leaves no trace.
 *
 *     ? a line of the question
 *     @ the states in which it had the answer below
 *     | a row, with a tab before each further cell and \N for NULL
 *     ! a message that came with it
 */
#pragma once

#include "db/db.h"

typedef struct Recording Recording;

Recording *recording_new(void);
Recording *recording_parse(const char *text);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* The caller frees the text. */
char *recording_text(const Recording *recording);

/* An answer is its | and ! lines. recording_find() returns NULL where it has none. */
void recording_add(Recording *recording, const char *state, const char *question,
                   const char *answer);
const char *recording_find(const Recording *recording, const char *state, const char *question);

/* These make one such line, for the caller to free. cells may hold NULL. */
char *recording_row(const GPtrArray *cells);
char *recording_message(const char *text);

/* Hands the answer's messages to db's listener, and returns its rows. */
Rows *recording_play(const char *answer, const Db *db);
