/* CSV as in RFC 4180, fit to be opened in a spreadsheet. */
#pragma once

#include <glib.h>

/* NULL is an empty field, and the empty text "". */
void csv_print(const char *const *cells, size_t count);
