#include "sql/fold.h"

#include <glib.h>
#include <stdbool.h>

enum { FOLDED_WIDTH = 120, DEEPEST_INDENT = 40 };

/* A word runs to the next blank outside quotes. *quote is the open one, and '-' in a comment. */
static const char *end_of_word(const char *at, char *quote)
{
    for (; *at != '\0' && *at != '\n' && (*at != ' ' || *quote == '\'' || *quote == '"'); at++) {
        if (*quote == '\0' && (*at == '\'' || *at == '"' || (at[0] == '-' && at[1] == '-')))
            *quote = *at;
        else if (*quote == *at && *quote != '-')
            *quote = '\0';
    }
    return at;
}

/* A line that is longer than `longest` is broken at `width`. Returns the line's end. */
static const char *append_line(GString *folded, const char *line, char *quote, int longest,
                               int width)
{
    const char *end = line + strcspn(line, "\n");
    const size_t indent = *quote == '\0' ? strspn(line, " ") : 0;
    const char *written = line;
    size_t margin = 0;
    for (const char *at = end_of_word(line + indent, quote); at < end;) {
        const bool is_comment = *quote == '-';
        const char *next = end_of_word(at + 1, quote);
        if (end - line > longest && margin + (size_t)(next - written) > (size_t)width &&
            next > at + 1 && at > line + indent + strlen("--")) {
            margin = MIN(indent, DEEPEST_INDENT) + 4;
            g_string_append_len(folded, written, at - written);
            g_string_append_printf(folded, "\n%*s%s", (int)margin - 4, "",
                                   is_comment ? "--  " : "   ");
            written = at;
        }
        at = next;
    }
    g_string_append_len(folded, written, end - written + (*end == '\n'));
    if (*quote == '-')
        *quote = '\0';
    return end;
}

static char *fold(const char *sql, int longest, int width)
{
    GString *folded = g_string_new(NULL);
    char quote = '\0';
    while (*sql != '\0') {
        sql = append_line(folded, sql, &quote, longest, width);
        sql += *sql == '\n';
    }
    return g_string_free(folded, FALSE);
}

char *sql_fold(const char *sql)
{
    return fold(sql, SQL_LONGEST_LINE, FOLDED_WIDTH);
}

char *sql_fold_to(const char *sql, int width)
{
    return fold(sql, width, width);
}
