/* Words that go into a script in English, and onto the screen in the user's language. */
#pragma once

#include <glib.h>

typedef struct {
    char *english;
    char *shown;
} Phrase;

/* Replaces *slot. format is marked with N_(), and its arguments are not translated. */
void phrase_set(Phrase **slot, const char *format, ...) G_GNUC_PRINTF(2, 3);
Phrase *phrase_vnew(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
Phrase *phrase_copy(const Phrase *phrase);

void phrase_free(Phrase *phrase);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Phrase, phrase_free)
