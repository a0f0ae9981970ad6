/* A table's rows as text that is the same on every engine. */
#include "base/text.h"
#include "engine/fixture.h"

enum { COLUMN_NAME, COLUMN_TYPE };

static Rows *query(Fixture *fixture, const char *sql)
{
    g_autoptr(GError) error = NULL;
    Rows *rows = db_query(fixture->db, sql, &error);
    ck_assert_msg(rows != NULL, "%.600s: %.900s", sql, error->message);
    return rows;
}

static char *quote_table(Fixture *fixture, const char *table)
{
    if (strchr(table, '.') == NULL)
        return g_strdup_printf("\"%s\"", table);
    g_autofree char *braced = g_strdup_printf("{%s}", table);
    return fixture_expand(fixture, braced);
}

static Rows *read_columns(Fixture *fixture, const char *table)
{
    g_autofree char *quoted = quote_table(fixture, table);
    g_autoptr(GString) name = g_string_new(fixture->engine == ENGINE_SQLITE ? table : quoted);
    g_string_replace(name, "'", "''", 0);
    g_autoptr(GString) sql = g_string_new(fixture_pick(
        "SELECT name, '' FROM pragma_table_xinfo('?') ORDER BY cid",
        "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute WHERE attnum > 0 "
        "AND attrelid = to_regclass('?') AND NOT attisdropped ORDER BY attnum",
        "SELECT name, TYPE_NAME(system_type_id) FROM sys.columns WHERE object_id = OBJECT_ID(N'?') "
        "ORDER BY column_id"));
    g_string_replace(sql, "?", name->str, 1);
    return query(fixture, sql->str);
}

bool fixture_has_table(Fixture *fixture, const char *table)
{
    g_autoptr(Rows) columns = read_columns(fixture, table);
    return columns->count > 0;
}

static bool is_time(const char *type)
{
    return strstr(type, "date") != NULL || g_str_has_prefix(type, "timestamp ");
}

static void append_column(GString *sql, const char *name, const char *type)
{
    const char *before = "";
    const char *after = "";
    if (g_str_equal(type, "boolean")) {
        after = "::integer";
    } else if (g_str_equal(type, "bytea")) {
        before = "encode(";
        after = ", 'hex')";
    } else if (fixture_engine() == ENGINE_SQLSERVER && is_time(type)) {
        before = "CONVERT(varchar(40), ";
        after = ", 121)";
    }
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(sql, "%st.\"%s\"%s", before, doubled->str, after);
}

static void append_cell(GString *line, const char *cell, const char *type)
{
    const char *point = cell != NULL && is_time(type) ? strchr(cell, '.') : NULL;
    if (point == NULL) {
        g_string_append(line, cell != NULL ? cell : "NULL");
        return;
    }
    const char *rest = point + 1 + strspn(point + 1, "0123456789");
    const char *end = rest;
    while (end[-1] == '0')
        end--;
    g_string_append_len(line, cell, (end == point + 1 ? point : end) - cell);
    g_string_append(line, rest);
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

char *fixture_sorted(GPtrArray *lines)
{
    g_ptr_array_sort(lines, compare_lines);
    GString *dump = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(dump, "%s\n", (const char *)lines->pdata[i]);
    return g_string_free(dump, FALSE);
}

char *fixture_dump(Fixture *fixture, const char *table)
{
    g_autoptr(Rows) columns = read_columns(fixture, table);
    ck_assert_msg(columns->count > 0, "there is no table %s", table);
    g_autoptr(GString) sql = g_string_new("SELECT ");
    for (guint i = 0; i < columns->count; i++) {
        g_string_append(sql, i > 0 ? ", " : "");
        append_column(sql, rows_text(columns, i, COLUMN_NAME), rows_text(columns, i, COLUMN_TYPE));
    }
    g_autofree char *quoted = quote_table(fixture, table);
    g_string_append_printf(sql, " FROM %s AS t", quoted);
    g_autoptr(Rows) rows = query(fixture, sql->str);
    g_autoptr(GPtrArray) lines = text_list_new();
    for (guint row = 0; row < rows->count; row++) {
        GString *line = g_string_new(NULL);
        for (guint i = 0; i < columns->count; i++) {
            g_string_append(line, i > 0 ? "|" : "");
            append_cell(line, rows_text(rows, row, i), rows_text(columns, i, COLUMN_TYPE));
        }
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    return fixture_sorted(lines);
}

void fixture_expect_same(const char *what, const char *actual, const char *expected)
{
    size_t line = 0;
    for (size_t at = 0; actual[at] == expected[at] && actual[at] != '\0'; at++) {
        if (actual[at] == '\n')
            line = at + 1;
    }
    ck_assert_msg(g_str_equal(actual, expected), "%.600s: expected\n%.500s\nbut got\n%.500s", what,
                  expected + line, actual + line);
}

void fixture_expect_table(Fixture *fixture, const char *table, const char *dump)
{
    g_autofree char *actual = fixture_dump(fixture, table);
    fixture_expect_same(table, actual, dump);
}
