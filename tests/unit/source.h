/* The program's own source, for the tests that read it. */
#pragma once

#include "base/each.h"

typedef struct {
    char *path;   /* below src/ */
    char *module; /* the same, without its extension */
    char *text;
    char *code; /* the text without its comments */
} Source;

Source *source_new(const char *path, const char *text);

/* The files whose path matches the pattern. The array owns them. */
GPtrArray *source_files(const char *pattern);

/* The first group of each match. The array owns the texts. */
GPtrArray *source_matches(const char *text, const char *pattern);
