#include "sql/quote.h"

#include "base/text.h"

/* A statement's lists fit the console's pane on 80 columns. */
enum { LIST_WIDTH = 63, COMMENT_WIDTH = 100, SERIES_WIDTH = 140, LONGEST_LIST = 64 };

/* Of a long text. Parsers take only so many pieces in one expression, and any number of groups. */
enum { PIECE_LENGTH = 155, SHORTEST_PIECE = 115, GROUP_PIECES = 100 };

/* sqlcmd replaces $(name) wherever it stands, even in a literal or a comment. */
static bool starts_variable(const char *at)
{
    return at[0] == '$' && at[1] == '(';
}

static bool is_unsafe(const char *at)
{
    return text_is_control(g_utf8_get_char_validated(at, -1)) || starts_variable(at);
}

bool sql_name_is_safe(const char *name)
{
    for (const char *at = name; *at != '\0'; at++) {
        if (is_unsafe(at))
            return false;
    }
    return g_utf8_validate(name, -1, NULL);
}

char *sql_name(const char *name)
{
    GString *quoted = g_string_new(name);
    g_string_replace(quoted, "\"", "\"\"", 0);
    g_string_append_c(g_string_prepend_c(quoted, '"'), '"');
    return g_string_free(quoted, FALSE);
}

char *sql_table(const Dialect *dialect, const char *schema, const char *name)
{
    if (*schema == '\0')
        return sql_name(name);
    if (!dialect->has_schemas) {
        g_autofree char *whole = g_strconcat(schema, ".", name, NULL);
        return sql_name(whole);
    }
    g_autofree char *quoted_schema = sql_name(schema);
    g_autofree char *quoted_name = sql_name(name);
    return g_strconcat(quoted_schema, ".", quoted_name, NULL);
}

char *sql_column(const char *alias, const Column *column)
{
    g_autofree char *name = sql_name(column->name);
    return alias != NULL ? g_strconcat(alias, ".", name, NULL) : g_steal_pointer(&name);
}

static char *wrapped(const GPtrArray *items, const char *joint, size_t width)
{
    GString *list = g_string_new(NULL);
    size_t line = 0;
    for (guint i = 0; i < items->len; i++) {
        const size_t length = strlen(items->pdata[i]);
        const bool wraps = i > 0 && line + length > width;
        if (i > 0)
            g_string_append_printf(list, "%s%s", joint, wraps ? "\n    " : " ");
        line = (wraps ? 0 : line) + length + strlen(joint) + 1;
        g_string_append(list, items->pdata[i]);
    }
    return g_string_free(list, FALSE);
}

char *sql_list(const GPtrArray *items)
{
    return wrapped(items, ",", LIST_WIDTH);
}

char *sql_series(const GPtrArray *items, const char *joint)
{
    return wrapped(items, joint, SERIES_WIDTH);
}

char *sql_columns(const char *alias, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) names = text_list_new();
    for (guint i = 0; i < columns->len; i++)
        g_ptr_array_add(names, sql_column(alias, columns->pdata[i]));
    return sql_list(names);
}

char *sql_text_in_style(const LiteralStyle *style, const char *text)
{
    GString *literal = g_string_new(style->prefix);
    g_string_append_c(literal, '\'');
    bool joined = false;
    for (const char *at = text; *at != '\0'; at++) {
        if (is_unsafe(at)) {
            g_string_append_printf(literal, "' %s %s(%u) %s %s'", style->join, style->function,
                                   g_utf8_get_char(at), style->join, style->prefix);
            at = g_utf8_next_char(at) - 1;
            joined = true;
        } else {
            g_string_append_len(literal, *at == '\'' ? "''" : at, *at == '\'' ? 2 : 1);
        }
    }
    g_string_append_c(literal, '\'');
    if (joined)
        g_string_append_c(g_string_prepend(literal, style->open), ')');
    return g_string_free(literal, FALSE);
}

char *sql_text(const Dialect *dialect, const char *text)
{
    return text != NULL ? dialect->text(text) : g_strdup("NULL");
}

/* After a comma or else a blank, where one is near. */
static const char *end_of_piece(const char *start)
{
    const char *end = start + strnlen(start, PIECE_LENGTH);
    for (const char *mark = ", "; *end != '\0' && *mark != '\0'; mark++) {
        const char *at = memrchr(start + SHORTEST_PIECE, *mark, PIECE_LENGTH - SHORTEST_PIECE);
        if (at != NULL)
            return at + 1;
    }
    while (((guchar)*end & 0xc0) == 0x80)
        end++;
    return end;
}

static char *join_pieces(const Dialect *dialect, const GPtrArray *pieces, guint first, guint count)
{
    if (count == 1)
        return g_strdup(pieces->pdata[first]);
    const guint step = count > GROUP_PIECES ? MAX(GROUP_PIECES, count / GROUP_PIECES + 1) : 1;
    g_autoptr(GPtrArray) groups = text_list_new();
    for (guint done = 0; done < count; done += step)
        g_ptr_array_add(groups,
                        join_pieces(dialect, pieces, first + done, MIN(step, count - done)));
    g_autofree char *joint = sql_fill(dialect, "joint", NULL);
    g_autofree char *all = wrapped(groups, joint, 0);
    return sql_fill(dialect, "long_text", "pieces", all, NULL);
}

char *sql_long_text(const Dialect *dialect, const char *text)
{
    if (text == NULL)
        return sql_text(dialect, NULL);
    g_autoptr(GPtrArray) pieces = text_list_new();
    do {
        const char *end = end_of_piece(text);
        g_autofree char *piece = g_strndup(text, (gsize)(end - text));
        g_ptr_array_add(pieces, sql_text(dialect, piece));
        text = end;
    } while (*text != '\0');
    return join_pieces(dialect, pieces, 0, pieces->len);
}

bool sql_is_number(const char *text)
{
    const char *digits = "0123456789";
    const char *at = text + (*text == '-');
    const size_t whole = strspn(at, digits);
    const size_t fraction = at[whole] == '.' ? strspn(at + whole + 1, digits) : 0;
    return whole > 0 && at[whole + (fraction > 0 ? fraction + 1 : 0)] == '\0';
}

char *sql_value(const Dialect *dialect, const Column *column, const char *text)
{
    if (text == NULL)
        return g_strdup("NULL");
    char *own = dialect->value(column, text);
    if (own != NULL)
        return own;
    const bool numeric = column->type == TYPE_INTEGER || column->type == TYPE_NUMBER;
    return numeric && sql_is_number(text) ? g_strdup(text) : dialect->text(text);
}

char *sql_shown(const Dialect *dialect, const char *alias, const Column *column)
{
    g_autofree char *name = sql_column(alias, column);
    return sql_by_type(dialect, "shown", column, name);
}

char *sql_shown_of(const Dialect *dialect, const char *function, const char *alias,
                   const Column *column)
{
    g_autofree char *name = sql_column(alias, column);
    g_autofree char *call = g_strdup_printf("%s(%s)", function, name);
    return sql_by_type(dialect, "shown", column, call);
}

char *sql_compare(const Dialect *dialect, const char *alias, const Column *column,
                  const char *relation, const char *text)
{
    g_autofree char *name = sql_column(alias, column);
    g_autofree char *value = sql_value(dialect, column, text);
    return g_strdup_printf("%s %s %s", name, relation, value);
}

char *sql_equals(const Dialect *dialect, const char *alias, const Column *column, const char *text)
{
    return sql_compare(dialect, alias, column, text != NULL ? "=" : "IS", text);
}

char *sql_first_rows(const Dialect *dialect, const char *columns, const char *source,
                     const char *where, gint64 rows)
{
    g_autofree char *limit = g_strdup_printf("%" G_GINT64_FORMAT, rows);
    g_autofree char *query = sql_fill(dialect, "first_rows", "columns", columns, "source", source,
                                      "where", where, "limit", limit, NULL);
    return g_strdup_printf("(%s)", query);
}

char *sql_unless(const char *condition)
{
    return g_strdup_printf("CASE WHEN %s THEN 0 ELSE 1 END = 1", condition);
}

char *sql_names_one_of(const Dialect *dialect, const char *alias, const Column *column,
                       const char *const *names)
{
    g_autofree char *name = sql_column(alias, column);
    /* LOWER() would keep the server from seeking, and a scan may lock a whole log. */
    const bool plain = column->ignores_case && dialect->can_sort(column);
    g_autofree char *lower = sql_fill(dialect, "lower", "value", name, NULL);
    g_autoptr(GPtrArray) values = text_list_new();
    for (; *names != NULL; names++) {
        g_autofree char *literal =
            plain ? sql_value(dialect, column, *names) : sql_text(dialect, *names);
        text_list_add(values, plain ? "%s" : "LOWER(%s)", literal);
    }
    return sql_one_of(dialect, plain ? name : lower, values);
}

char *sql_one_of(const Dialect *dialect, const char *value, const GPtrArray *literals)
{
    const bool is_long = literals->len > LONGEST_LIST && sql_has(dialect, "in_long_list");
    g_autoptr(GPtrArray) items = text_list_new();
    FOR_EACH (const char, literal, literals)
        text_list_add(items, is_long ? "(%s)" : "%s", literal);
    g_autofree char *list = sql_list(items);
    return is_long ? sql_fill(dialect, "in_long_list", "value", value, "list", list, NULL)
                   : g_strdup_printf("%s IN (%s)", value, list);
}

char *sql_join(const char *left, const char *right, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *name = sql_column(NULL, columns->pdata[i]);
        text_list_add(terms, "%s.%s = %s.%s", left, name, right, name);
    }
    return text_join(terms, " AND ");
}

char *sql_dollar_tag(const char *stem, const char *body)
{
    GString *tag = g_string_new(stem);
    while (strstr(body, tag->str) != NULL)
        g_string_append_c(tag, '_');
    return g_string_free(g_string_append_c(tag, '$'), FALSE);
}

static GString *comment_text(const char *text)
{
    g_autofree char *printable = text_printable(text);
    GString *safe = g_string_new(printable);
    g_string_replace(safe, "$(", "$\\(", 0);
    return safe;
}

void sql_comment_lines(GString *script, const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\r\n", "\n", 0);
    g_string_replace(plain, "\t", "    ", 0);
    g_auto(GStrv) lines = g_strsplit(plain->str, "\n", -1);
    for (GStrv line = lines; *line != NULL; line++) {
        g_autoptr(GString) safe = comment_text(*line);
        g_string_append_printf(script, "-- | %s\n", safe->str);
    }
}

void sql_comment(GString *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) safe = comment_text(text);
    g_autoptr(GPtrArray) lines =
        text_wrap(safe->str, COMMENT_WIDTH, COMMENT_WIDTH - 2, WRAP_WHOLE_WORDS);
    g_autofree char *joined = text_join(lines, "\n--   ");
    g_string_append_printf(script, "--%s%s\n", lines->len > 0 ? " " : "", joined);
}

void sql_comment_line(GString *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) safe = comment_text(text);
    g_string_append_printf(script, "-- %s\n", safe->str);
}

bool sql_is_one_integer(const GPtrArray *key)
{
    return key->len == 1 && ((const Column *)key->pdata[0])->type == TYPE_INTEGER;
}

char *sql_in_copy(const Dialect *dialect, const GPtrArray *key, const char *source)
{
    g_autofree char *own = sql_columns("t", key);
    g_autofree char *theirs = sql_columns("c", key);
    g_autofree char *same = sql_join("c", "t", key);
    return sql_fill(dialect, "in_copy", "key", own, "copy_key", theirs, "same_key", same, "copy",
                    source, NULL);
}

char *sql_copied_columns(const Dialect *dialect, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, columns) {
        g_autofree char *value = sql_column("t", column);
        g_autofree char *name = sql_column(NULL, column);
        g_autofree char *plain = sql_by_type(dialect, "copied_identity", column, value);
        if (column->identity && !g_str_equal(plain, value))
            text_list_add(values, "%s AS %s", plain, name);
        else
            g_ptr_array_add(values, g_steal_pointer(&value));
    }
    return sql_list(values);
}
