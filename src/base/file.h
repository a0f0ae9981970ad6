/* Files that people edit and pass around. */
#pragma once

#include <glib.h>

/*
 * Reads a file as UTF-8 without a BOM, into *text, which the caller frees. Returns 0 or an errno:
 * EFBIG past the limit, and EILSEQ for what is no text.
 */
int file_read_text(const char *path, gsize limit, char **text);
