/* A quoted name splits back into itself, and no text gets out of a comment or a literal. */
#include "base/text.h"
#include "catalog/lookup.h"
#include "fuzz/fuzz.h"
#include "sql/quote.h"

static void check_split(const char *text)
{
    g_autofree char *quoted = sql_table(&dialect_sqlserver, "a.b", text);
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    lookup_split(quoted, &schema, &name);
    g_assert_cmpstr(schema, ==, "a.b");
    g_assert_cmpstr(name, ==, text);
}

static void check_comment(const char *text)
{
    g_autoptr(GString) script = g_string_new(NULL);
    sql_comment(script, "%s", text);
    g_assert_true(g_utf8_validate(script->str, -1, NULL));
    g_assert_true(strchr(script->str, '\r') == NULL && strstr(script->str, "$(") == NULL);
    for (const char *line = script->str; *line != '\0'; line = strchr(line, '\n') + 1)
        g_assert_true(g_str_has_prefix(line, "--"));
}

static void check_literal(const Dialect *dialect, const char *text)
{
    g_autofree char *literal = sql_text(dialect, text);
    g_assert_true(strpbrk(literal, "\r\n") == NULL && strstr(literal, "$(") == NULL);
    size_t quotes = 0;
    for (const char *at = literal; *at != '\0'; at++)
        quotes += *at == '\'';
    g_assert_cmpuint(quotes % 2, ==, 0);
}

void fuzz_text(const char *text)
{
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    lookup_split(text, &schema, &name);
    g_assert_true(text_matches("*", name));
    check_split(text);
    check_comment(text);
    check_literal(&dialect_sqlite, text);
    check_literal(&dialect_postgresql, text);
    check_literal(&dialect_sqlserver, text);
}
