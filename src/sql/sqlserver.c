/* T-SQL's types and literals. Its statements are in sqlserver.sql and babelfish.sql. */
#include "sql/quote.h"

enum { DATE_LENGTH = 10, MINUTE_LENGTH = 16, MILLISECOND_LENGTH = 23 };

static const char templates[] =
#include "sql/sqlserver.inc"
    ;

static const char babelfish_templates[] =
#include "sql/babelfish.inc"
    ;

static ColumnType classify(const char *declared)
{
    static const TypeName names[] = {
        {"char", TYPE_TEXT},
        {"varchar", TYPE_TEXT},
        {"nchar", TYPE_TEXT},
        {"nvarchar", TYPE_TEXT},
        {"text", TYPE_TEXT},
        {"ntext", TYPE_TEXT},
        {"tinyint", TYPE_INTEGER},
        {"smallint", TYPE_INTEGER},
        {"int", TYPE_INTEGER},
        {"bigint", TYPE_INTEGER},
        {"decimal", TYPE_NUMBER},
        {"numeric", TYPE_NUMBER},
        {"money", TYPE_NUMBER},
        {"smallmoney", TYPE_NUMBER},
        {"float", TYPE_NUMBER},
        {"real", TYPE_NUMBER},
        {"bit", TYPE_BOOLEAN},
        {"date", TYPE_DATE},
        {"datetime", TYPE_TIME},
        {"smalldatetime", TYPE_TIME},
        {"datetime2", TYPE_TIME},
        {"datetimeoffset", TYPE_ZONED},
        {"binary", TYPE_BINARY},
        {"varbinary", TYPE_BINARY},
        {"image", TYPE_BINARY},
        {"timestamp", TYPE_BINARY},
        {"uniqueidentifier", TYPE_UUID},
        {NULL, TYPE_OTHER},
    };
    return sql_type_named(names, declared);
}

/* Text without a length may be of a type that cannot be sorted. */
static bool can_sort(const Column *column)
{
    return column->type != TYPE_OTHER && column->type != TYPE_BINARY &&
           (column->type != TYPE_TEXT || column->length > 0);
}

/* Parts that are not of a max type would be cut at 4,000 characters when joined. */
static char *text_literal(const char *text)
{
    static const LiteralStyle style = {
        .prefix = "N", .function = "NCHAR", .join = "+", .open = "(CAST(N'' AS nvarchar(max)) + "};
    return sql_text_in_style(&style, text);
}

/* Only the whole ISO form, with its T, means the same under every language setting. */
static char *iso_time(const char *text)
{
    GString *iso = g_string_new(text);
    if (iso->len == DATE_LENGTH)
        g_string_append(iso, "T00:00");
    if (iso->len == MINUTE_LENGTH)
        g_string_append(iso, ":00");
    if (iso->len > DATE_LENGTH)
        iso->str[DATE_LENGTH] = 'T';
    g_string_replace(iso, " ", "", 0);
    return g_string_free(iso, FALSE);
}

/* N'...' makes the server convert a varchar column, and not seek in it. Only ASCII is safe bare. */
static char *narrow_literal(const Column *column, const char *text)
{
    char *literal = text_literal(text);
    if (g_ascii_tolower(*column->declared) != 'n' && *literal == 'N' && g_str_is_ascii(text))
        memmove(literal, literal + 1, strlen(literal));
    return literal;
}

/* A time is cast to the column's own type: DATETIME's .003 is not DATETIME2's. */
static char *value_literal(const Column *column, const char *text)
{
    if ((column->type == TYPE_BOOLEAN && sql_is_number(text)) ||
        (column->type == TYPE_BINARY && g_regex_match_simple("^0x[[:xdigit:]]*\\z", text, 0, 0)))
        return g_strdup(text);
    if (column->type == TYPE_TEXT)
        return narrow_literal(column, text);
    if (column->type != TYPE_DATE && column->type != TYPE_TIME && column->type != TYPE_ZONED)
        return NULL;
    g_autofree char *iso = column->type == TYPE_DATE ? g_strdup(text) : iso_time(text);
    g_autofree char *literal = text_literal(iso);
    /* Text with more than three decimals is no DATETIME, though Babelfish's may hold them. */
    const bool too_fine =
        g_str_equal(column->declared, "datetime") && strlen(iso) > MILLISECOND_LENGTH;
    return g_strdup_printf(too_fine ? "CAST(CAST(%s AS datetime2(7)) AS %s)" : "CAST(%s AS %s)",
                           literal + (*literal == 'N'), column->declared);
}

const Dialect dialect_sqlserver = {
    .title = "SQL Server",
    .files = (const char *const[]){templates, sql_portable, NULL},
    .has_schemas = true,
    .has_time_types = true,
    .classify = classify,
    .can_sort = can_sort,
    .text = text_literal,
    .value = value_literal,
};

const Dialect dialect_babelfish = {
    .title = "Babelfish",
    .files = (const char *const[]){babelfish_templates, templates, sql_portable, NULL},
    .has_schemas = true,
    .has_time_types = true,
    .classify = classify,
    .can_sort = can_sort,
    .text = text_literal,
    .value = value_literal,
};
