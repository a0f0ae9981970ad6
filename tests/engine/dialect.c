/* The tests' own portable SQL, which owes nothing to src/sql. */
#include "engine/fixture.h"

static const struct {
    const char *word, *sqlite, *postgresql, *sqlserver;
} words[] = {
    {"identity", "INTEGER PRIMARY KEY AUTOINCREMENT",
     "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "bigint IDENTITY PRIMARY KEY"},
    {"time", "DATETIME", "timestamp", "datetime2(6)"},
    {"zoned", "TEXT", "timestamptz", "datetimeoffset(6)"},
    {"date", "DATE", "date", "date"},
    {"bit", "INTEGER", "boolean", "bit"},
    {"text", "TEXT", "varchar(200)", "nvarchar(200)"},
    {"long", "TEXT", "text", "nvarchar(max)"},
    {"binary", "BLOB", "bytea", "varbinary(64)"},
    {"N", "", "", "N"},
    {"true", "1", "true", "1"},
    {"false", "0", "false", "0"},
};

static void append_name(GString *sql, const char *name)
{
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(sql, "\"%s\"", doubled->str);
}

static void create_schema(Fixture *fixture, const char *schema)
{
    /* The journal's schema is the product's to create. */
    if (g_strv_contains((const char *const[]){"dbo", "public", "loadrewind", NULL}, schema) ||
        !g_hash_table_add(fixture->schemas, g_strdup(schema)))
        return;
    g_autofree char *sql =
        fixture->engine == ENGINE_POSTGRESQL
            ? g_strdup_printf("CREATE SCHEMA IF NOT EXISTS \"%s\"", schema)
            : g_strdup_printf("IF SCHEMA_ID('%s') IS NULL EXEC ('CREATE SCHEMA \"%s\"')", schema,
                              schema);
    expect_rows(fixture->db, sql, "");
}

static void append_table(Fixture *fixture, const char *label, GString *sql)
{
    if (fixture->engine == ENGINE_SQLITE) {
        append_name(sql, label);
        return;
    }
    g_auto(GStrv) parts = g_strsplit(label, ".", 2);
    create_schema(fixture, parts[0]);
    append_name(sql, parts[0]);
    g_string_append_c(sql, '.');
    append_name(sql, parts[1]);
}

static void append_word(const char *word, GString *sql)
{
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_str_equal(words[i].word, word)) {
            g_string_append(sql,
                            fixture_pick(words[i].sqlite, words[i].postgresql, words[i].sqlserver));
            return;
        }
    }
    g_string_append_printf(sql, "{%s}", word);
}

static gboolean expand_one(const GMatchInfo *match, GString *sql, gpointer fixture)
{
    g_autofree char *inside = g_match_info_fetch(match, 1);
    if (g_str_has_prefix(inside, "x:"))
        g_string_append_printf(sql, "%s%s%s", fixture_pick("X'", "'\\x", "0x"), inside + 2,
                               fixture_pick("'", "'", ""));
    else if (strchr(inside, '.') != NULL)
        append_table(fixture, inside, sql);
    else
        append_word(inside, sql);
    return FALSE;
}

char *fixture_expand(Fixture *fixture, const char *sql)
{
    g_autoptr(GRegex) regex = g_regex_new("\\{(\\w+|\\w+\\.[^{}]+|x:[0-9a-f]*)\\}", G_REGEX_RAW,
                                          G_REGEX_MATCH_DEFAULT, NULL);
    return g_regex_replace_eval(regex, sql, -1, 0, G_REGEX_MATCH_DEFAULT, expand_one, fixture,
                                NULL);
}

void fixture_sql(Fixture *fixture, const char *sql)
{
    g_autofree char *expanded = fixture_expand(fixture, sql);
    g_autoptr(GError) error = NULL;
    ck_assert_msg(db_execute(fixture->db, expanded, &error), "%.600s: %.900s", expanded,
                  error->message);
}

void fixture_sqlf(Fixture *fixture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fixture_sql(fixture, sql);
}

gint64 fixture_number(Fixture *fixture, const char *sql)
{
    g_autofree char *expanded = fixture_expand(fixture, sql);
    g_autoptr(GError) error = NULL;
    gint64 number = 0;
    ck_assert_msg(db_number(fixture->db, expanded, &number, &error), "%.600s: %.900s", expanded,
                  error->message);
    return number;
}

void fixture_expect_rows(Fixture *fixture, const char *sql, const char *expected)
{
    g_autofree char *expanded = fixture_expand(fixture, sql);
    expect_rows(fixture->db, expanded, expected);
}
