/* Names and text on their way into SQL, and typed names on their way out of quotes. */
#include "sql/quote.h"
#include "catalog/lookup.h"
#include "unit/suites.h"

static void expect_sql(char *actual, const char *expected)
{
    ck_assert_str_eq(actual, expected);
    g_free(actual);
}

static const struct {
    const char *typed, *schema, *name;
} names[] = {
    {" ODS.Customer ", "ODS", "Customer"},
    {"Customer", NULL, "Customer"},
    {"[ODS].[Order Line]", "ODS", "Order Line"},
    {"[a]]b].\"c\"\"d\"", "a]b", "c\"d"},
    {"[ODS.Customer]", NULL, "ODS.Customer"},
    {"a.b.c", "a", "b.c"},
    {"[open", NULL, "open"},
    {".", "", ""},
};

START_TEST(a_typed_name_splits_at_its_first_bare_dot)
{
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    lookup_split(names[_i].typed, &schema, &name);
    ck_assert_pstr_eq(schema, names[_i].schema);
    ck_assert_str_eq(name, names[_i].name);
}

START_TEST(a_name_is_quoted_or_refused)
{
    expect_sql(sql_table(&dialect_sqlserver, "a]", "b\"c"), "\"a]\".\"b\"\"c\"");
    expect_sql(sql_table(&dialect_sqlite, "ODS", "Customer"), "\"ODS.Customer\"");
    expect_sql(sql_table(&dialect_sqlite, "", "notes"), "\"notes\"");
    ck_assert(sql_name_is_safe("Größe in $ (net); --"));
    ck_assert(!sql_name_is_safe("a\rb") && !sql_name_is_safe("$(x)") && !sql_name_is_safe("\xe9"));
    ck_assert(!sql_name_is_safe("a\xc2\x9b") && !sql_name_is_safe("a\xe2\x80\xa8"));
}

START_TEST(a_literal_holds_nothing_that_a_client_obeys)
{
    expect_sql(sql_text(&dialect_sqlserver, "it's"), "N'it''s'");
    expect_sql(sql_text(&dialect_sqlserver, "\nGO"),
               "(CAST(N'' AS nvarchar(max)) + N'' + NCHAR(10) + N'GO')");
    expect_sql(sql_text(&dialect_postgresql, "$(x)"), "('' || chr(36) || '(x)')");
    expect_sql(sql_text(&dialect_sqlite, "a\rb"), "('a' || char(13) || 'b')");
    expect_sql(sql_text(&dialect_sqlite, "é\xc2\x9b\xff"), "('é' || char(155) || '\xff')");
    expect_sql(sql_text(&dialect_sqlite, NULL), "NULL");
}

START_TEST(a_value_has_its_columns_type)
{
    const Column number = {.name = "n", .declared = "int", .type = TYPE_INTEGER};
    const Column time = {.name = "t", .declared = "datetime", .type = TYPE_TIME};
    expect_sql(sql_value(&dialect_sqlserver, &number, "-12"), "-12");
    expect_sql(sql_value(&dialect_sqlserver, &number, "1 OR 1"), "N'1 OR 1'");
    expect_sql(sql_value(&dialect_sqlserver, &time, "2024-03-01 02:00:00.003"),
               "CAST('2024-03-01T02:00:00.003' AS datetime)");
    expect_sql(sql_value(&dialect_sqlserver, &time, "2024-03-01"),
               "CAST('2024-03-01T00:00:00' AS datetime)");
    expect_sql(sql_value(&dialect_sqlserver, &(Column){.declared = "date", .type = TYPE_DATE},
                         "2024-03-01"),
               "CAST('2024-03-01' AS date)");
    expect_sql(sql_value(&dialect_sqlserver,
                         &(Column){.declared = "datetimeoffset", .type = TYPE_ZONED},
                         "2024-03-01 02:00:00 +01:00"),
               "CAST('2024-03-01T02:00:00+01:00' AS datetimeoffset)");
    expect_sql(sql_value(&dialect_sqlserver, &(Column){.type = TYPE_BOOLEAN}, "1"), "1");
    expect_sql(sql_value(&dialect_sqlserver, &(Column){.type = TYPE_BOOLEAN}, "true"), "N'true'");
    expect_sql(sql_value(&dialect_sqlserver, &(Column){.type = TYPE_NUMBER}, "1.5"), "1.5");
    expect_sql(sql_equals(&dialect_postgresql, "t", &time, NULL), "t.\"t\" IS NULL");
    ck_assert(!sql_is_number("") && !sql_is_number("-") && !sql_is_number("1."));
}

/* SQL Server converts these to text, and not to bytes. */
START_TEST(json_and_vectors_are_compared_as_text)
{
    const Column column = {.declared = _i == 0 ? "json" : "vector", .type = TYPE_OTHER};
    expect_sql(
        sql_by_type(&dialect_sqlserver, "exact", &column, "t.c"),
        "ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t.c AS nvarchar(max))), 2), '-')");
}

START_TEST(a_comment_stays_a_comment)
{
    GString *script = g_string_new(NULL);
    sql_comment(script, "%s", "a\nDROP\r$(x)");
    sql_comment(script, "%097d %s", 0, "wrapped");
    g_autofree char *expected =
        g_strdup_printf("-- a\\nDROP\\r$\\(x)\n-- %097d\n--   wrapped\n", 0);
    expect_sql(g_string_free(script, FALSE), expected);
}

Suite *quote_suite(void)
{
    Suite *suite = suite_create("quote");
    TCase *group = runner_case(suite, "quote");
    runner_add(group, a_typed_name_splits_at_its_first_bare_dot, G_N_ELEMENTS(names), NULL);
    tcase_add_test(group, a_name_is_quoted_or_refused);
    tcase_add_test(group, a_literal_holds_nothing_that_a_client_obeys);
    tcase_add_test(group, a_value_has_its_columns_type);
    runner_add(group, json_and_vectors_are_compared_as_text, 2, NULL);
    tcase_add_test(group, a_comment_stays_a_comment);
    return suite;
}
