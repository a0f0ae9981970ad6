/* SQLite's types and literals. Its statements are in sqlite.sql. */
#include <glib/gstdio.h>

#include "sql/quote.h"

static const char templates[] =
#include "sql/sqlite.inc"
    ;

/* SQLite's own rules for affinity come first; the names of time types only hint at the content. */
static ColumnType classify(const char *declared)
{
    static const struct {
        const char *part;
        ColumnType type;
    } parts[] = {
        {"INT", TYPE_INTEGER},   {"CHAR", TYPE_TEXT},    {"CLOB", TYPE_TEXT},
        {"TEXT", TYPE_TEXT},     {"BLOB", TYPE_BINARY},  {"TIME", TYPE_TIME},
        {"DATE", TYPE_DATE},     {"BOOL", TYPE_BOOLEAN}, {"BIT", TYPE_BOOLEAN},
        {"BINARY", TYPE_BINARY}, {"UUID", TYPE_UUID},    {"UNIQUEID", TYPE_UUID},
        {"ANY", TYPE_OTHER},
    };
    g_autofree char *upper = g_ascii_strup(declared, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (strstr(upper, parts[i].part) != NULL)
            return parts[i].type;
    }
    return *declared == '\0' ? TYPE_OTHER : TYPE_NUMBER;
}

static bool can_sort(const Column *column G_GNUC_UNUSED)
{
    return true;
}

static char *text_literal(const char *text)
{
    static const LiteralStyle style = {.prefix = "", .function = "char", .join = "||", .open = "("};
    return sql_text_in_style(&style, text);
}

/* In a column without a type, 1 and '1' differ: shown.OTHER leaves the quotes on the second. */
static char *value_literal(const Column *column, const char *text)
{
    if (column->type == TYPE_TEXT)
        return NULL;
    const bool quoted_number = column->type == TYPE_OTHER && *text == '\'' &&
                               g_regex_match_simple("^'-?[0-9.]+'\\z", text, 0, 0);
    if (column->type == TYPE_BINARY && g_regex_match_simple("^0x([0-9A-F]{2})*\\z", text, 0, 0))
        return g_strdup_printf("X'%s'", text + 2);
    const bool scientific =
        strchr(text, 'e') != NULL && g_regex_match_simple("^-?\\d\\.\\d+e[-+]\\d+\\z", text, 0, 0);
    return quoted_number || scientific || sql_is_number(text) ? g_strdup(text) : NULL;
}

static bool is_read_only(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_access(path, W_OK) != 0 || g_access(folder, W_OK) != 0;
}

const Dialect dialect_sqlite = {
    .title = "SQLite",
    .files = (const char *const[]){templates, sql_portable, NULL},
    .cancels_surely = true,
    .nests_little = true,
    .classify = classify,
    .can_sort = can_sort,
    .text = text_literal,
    .value = value_literal,
    .is_read_only = is_read_only,
};
