/* The golden files in tests/golden/expected, a folder at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define UPDATE_COMMAND "LOADREWIND_TEST_UPDATE=1 ./dev test golden"

/* Whether LOADREWIND_TEST_UPDATE asks for the files to be written anew. */
bool files_updating(void);

/* An empty map from a file's name to its text. It owns both. */
GTree *files_new(void);

/* The caller frees the text. */
char *files_read(const char *folder, const char *name);

/* Makes the folder hold these files and no other. */
void files_write(const char *folder, GTree *files);

/* Fails unless it does. Each text that differs is left in the build folder. */
void files_expect(const char *folder, GTree *files);

/* Whichever of those two files_updating() asks for. */
void files_settle(const char *folder, GTree *files);
