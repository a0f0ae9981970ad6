#include "sql/flatten.h"

#include "base/text.h"

static bool opens_source(const GString *before, const char *inside)
{
    const char *last = before->str + before->len - MIN(before->len, strlen("FROM "));
    return (g_str_equal(last, "FROM ") || g_str_equal(last, "JOIN ")) &&
           g_str_has_prefix(inside, "SELECT");
}

/* Returns the text up to the closing parenthesis, with a name for each source in it. */
static char *hoist(const char **at, GPtrArray *sources)
{
    GString *text = g_string_new(NULL);
    while (**at != '\0' && **at != ')') {
        const char *start = (*at)++;
        if (*start == '\'' || *start == '"')
            *at = strchr(*at, *start) + 1;
        if (*start != '(') {
            g_string_append_len(text, start, *at - start);
            continue;
        }
        g_autofree char *inside = hoist(at, sources);
        ++*at;
        guint index = 0;
        if (!opens_source(text, inside)) {
            g_string_append_printf(text, "(%s)", inside);
            continue;
        }
        if (!g_ptr_array_find_with_equal_func(sources, inside, g_str_equal, &index)) {
            index = sources->len;
            g_ptr_array_add(sources, g_steal_pointer(&inside));
        }
        g_string_append_printf(text, "loadrewind_%u", index + 1);
    }
    return g_string_free(text, FALSE);
}

char *sql_flatten(const Dialect *dialect, const char *source)
{
    if (!dialect->nests_little || !g_str_has_prefix(source, "(SELECT"))
        return g_strdup(source);
    g_autoptr(GPtrArray) sources = text_list_new();
    const char *at = source + 1;
    g_autofree char *select = hoist(&at, sources);
    GString *flat = g_string_new("(");
    FOR_EACH (const char, each, sources)
        g_string_append_printf(flat, "%s loadrewind_%u AS (%s)\n", each_at == 0 ? "WITH" : ",",
                               each_at + 1, each);
    g_string_append_printf(flat, "%s)", select);
    return g_string_free(flat, FALSE);
}
