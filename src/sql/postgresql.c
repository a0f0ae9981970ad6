/* PostgreSQL's types and literals. Its statements are in postgresql.sql. */
#include "sql/quote.h"

static const char templates[] =
#include "sql/postgresql.inc"
    ;

static ColumnType classify(const char *declared)
{
    static const TypeName names[] = {
        {"text", TYPE_TEXT},        {"character", TYPE_TEXT},  {"citext", TYPE_TEXT},
        {"smallint", TYPE_INTEGER}, {"integer", TYPE_INTEGER}, {"bigint", TYPE_INTEGER},
        {"numeric", TYPE_NUMBER},   {"real", TYPE_NUMBER},     {"double", TYPE_NUMBER},
        {"boolean", TYPE_BOOLEAN},  {"date", TYPE_DATE},       {"timestamp", TYPE_TIME},
        {"bytea", TYPE_BINARY},     {"uuid", TYPE_UUID},       {NULL, TYPE_OTHER},
    };
    if (g_str_has_suffix(declared, "[]"))
        return TYPE_OTHER;
    const ColumnType type = sql_type_named(names, declared);
    return type == TYPE_TIME && strstr(declared, "with time zone") != NULL ? TYPE_ZONED : type;
}

static bool can_sort(const Column *column)
{
    return column->type != TYPE_OTHER && column->type != TYPE_BINARY;
}

static char *text_literal(const char *text)
{
    static const LiteralStyle style = {.prefix = "", .function = "chr", .join = "||", .open = "("};
    return sql_text_in_style(&style, text);
}

/* A quoted literal takes the type of the column beside it. As a number, 0.1 is no real's value. */
static char *value_literal(const Column *column, const char *text)
{
    if (column->type == TYPE_BINARY && g_regex_match_simple("^0x[[:xdigit:]]*\\z", text, 0, 0))
        return g_strdup_printf("decode('%s', 'hex')", text + 2);
    return column->type == TYPE_NUMBER ? text_literal(text) : NULL;
}

const Dialect dialect_postgresql = {
    .title = "PostgreSQL",
    .files = (const char *const[]){templates, sql_portable, NULL},
    .has_schemas = true,
    .names_have_case = true,
    .has_time_types = true,
    .classify = classify,
    .can_sort = can_sort,
    .text = text_literal,
    .value = value_literal,
};
