#include "cli/csv.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

/* A spreadsheet would run text that starts like a formula, even behind blanks. A number is none. */
static bool is_formula(const char *text)
{
    const char *first = text + strspn(text, " \n");
    return *first != '\0' && strchr("=+-@\t\r", *first) != NULL &&
           !g_regex_match_simple("^-(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\z", text, G_REGEX_RAW,
                                 0);
}

void csv_print(const char *const *cells, size_t count)
{
    /* A file gets every byte, and a terminal none that it would obey. */
    static int is_terminal = -1;
    is_terminal = is_terminal < 0 ? isatty(STDOUT_FILENO) : is_terminal;
    for (size_t i = 0; i < count; i++) {
        const char *text = cells[i] != NULL ? cells[i] : "";
        g_autofree char *printable = is_terminal ? text_printable(text) : NULL;
        g_autoptr(GString) cell = g_string_new(printable != NULL ? printable : text);
        if (is_formula(cell->str))
            g_string_prepend_c(cell, '\'');
        g_string_replace(cell, "\"", "\"\"", 0);
        const bool is_quoted =
            strpbrk(cell->str, "\",;\t\r\n") != NULL || (cells[i] != NULL && *text == '\0');
        const char *quote = is_quoted ? "\"" : "";
        printf("%s%s%s%c", quote, cell->str, quote, i + 1 < count ? ',' : '\n');
    }
}
