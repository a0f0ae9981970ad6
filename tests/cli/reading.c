/* The commands that change nothing. */
#include "cli/program.h"

START_TEST(tables_are_listed)
{
    const Outcome *outcome = program_run(0, "loadrewind tables --json");
    ck_assert_uint_eq(json_array_size(outcome_value(outcome, "tables")), 2);
    expect_json(outcome, "tables.0.name", "'dim.Customer'");
    expect_json(outcome, "tables.0.layout", "'rule'");
    expect_json(outcome, "tables.0.shape", "'versioned'");
    expect_json(outcome, "tables.0.rows", "5");
    expect_json(outcome, "tables.0.last_load", "'2024-03-03 02:00:00'");
    expect_json(outcome, "tables.0.status", "'unknown'");
    expect_json(outcome, "tables.1.last_load", "'2'");

    ck_assert_str_eq(program_run(0, "loadrewind tables")->out,
                     "Table         Layout  Last load            Status   Rows\n"
                     "dim.Customer  rule    2024-03-03 02:00:00  unknown     5\n"
                     "fact.Orders   rule    2                    unknown     3\n");
    expect_lacks(program_run(0, "loadrewind tables 'FACT.*'")->out, "dim.Customer");
}
END_TEST

START_TEST(one_unreadable_table_does_not_hide_the_rest)
{
    /* Reading its start overflows. */
    expect_sql("w.db",
               "CREATE TABLE [dim.Bad] (id INTEGER, until TEXT);"
               "INSERT INTO [dim.Bad] VALUES (-9223372036854775808, NULL);"
               "ALTER TABLE [dim.Bad] ADD since TEXT AS (abs(id));",
               "");
    const Outcome *outcome = program_run(0, "loadrewind tables --json");
    expect_json(outcome, "tables.0.rows", "null");
    expect_has(json_string_value(outcome_value(outcome, "tables.0.error")), "overflow");
    expect_json(outcome, "tables.1.rows", "5");
    expect_has(program_run(0, "loadrewind tables")->out, "unreadable");
    expect_has(program_run(0, "loadrewind check")->out, "dim.Bad cannot be read");
    program_run(1, "loadrewind check dim.Bad");
}
END_TEST

START_TEST(loads_come_newest_first_with_a_chart)
{
    const Outcome *outcome = program_run(0, "loadrewind --json loads dim.Customer");
    ck_assert_uint_eq(json_array_size(outcome_value(outcome, "loads")), 3);
    expect_json(outcome, "loads.0.id", "'2024-03-03 02:00:00'");
    expect_json(outcome, "loads.0.time", "'2024-03-03 02:00:00'");
    expect_json(outcome, "loads.0.status", "'unknown'");
    expect_json(outcome, "loads.0.inserted", "2");
    expect_json(outcome, "loads.0.closed", "1");
    expect_json(outcome, "loads.0.undone", "false");

    expect_has(program_run(0, "loadrewind loads dim.Customer")->out, "1       0  ██████\n");
    expect_has(program_run(0, "LC_ALL=C loadrewind loads dim.Customer")->out, "  ############\n");
}
END_TEST

static const char *const spellings[] = {"[dim].[Customer]", "\"dim\".\"Customer\"", "DIM.CUSTOMER",
                                        "customer"};

START_TEST(a_name_is_taken_as_pasted)
{
    expect_json(program_run(0, "loadrewind loads '%s' --json", spellings[_i]), "name",
                "'dim.Customer'");
}
END_TEST

START_TEST(a_misspelt_name_gets_a_suggestion)
{
    expect_has(program_run(2, "loadrewind loads dim.Custmer")->err, "dim.Customer");
}
END_TEST

START_TEST(check_covers_every_table)
{
    const Outcome *outcome = program_run(0, "loadrewind check --json");
    expect_json(outcome, "tables.0.evidence", "'assumed'");
    expect_json(outcome, "tables.0.exact", "false");
    expect_json(outcome, "unrecognised", "['notes']");
    expect_has(program_run(0, "loadrewind check notes")->out, "notes is not recognised");
    expect_has(program_run(0, "loadrewind check customer")->out, "CREATE INDEX");
}
END_TEST

START_TEST(check_fails_only_for_a_named_table)
{
    /* No open row shows what the open marker is. */
    expect_sql("w.db",
               "UPDATE [dim.Customer] SET until = '2024-03-04 02:00:00' WHERE until IS NULL", "");
    expect_has(program_run(0, "loadrewind check")->out, "cannot be rolled back as it is");
    const Outcome *outcome = program_run(4, "loadrewind check dim.Customer --json");
    expect_json(outcome, "tables.0.exact", "false");
    expect_json(outcome, "tables.0.checks.0.level", "'blocker'");
}
END_TEST

START_TEST(diff_shows_both_sides)
{
    const Outcome *outcome = program_run(0, "loadrewind diff dim.Customer --last 1");
    ck_assert(g_regex_match_simple("changes +id=1 +city +Bern +Gent", outcome->out, 0, 0));
    ck_assert(g_regex_match_simple("vanishes +id=4", outcome->out, 0, 0));

    outcome = program_run(0, "loadrewind diff dim.Customer --last 1 --limit 1 --json");
    ck_assert_uint_eq(json_array_size(outcome_value(outcome, "tables.0.rows")), 1);
    expect_json(outcome, "tables.0.more", "true");
    expect_json(program_run(0, "loadrewind diff dim.Customer --last 1 --limit 2 --json"),
                "tables.0.more", "false");
}
END_TEST

START_TEST(diff_reads_every_page)
{
    expect_sql("w.db",
               "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500) "
               "INSERT INTO [fact.Orders] SELECT i, 3 FROM n",
               "");
    const Outcome *outcome =
        program_run(0, "loadrewind diff fact.Orders --last 1 --limit 0 --json");
    ck_assert_uint_eq(json_array_size(outcome_value(outcome, "tables.0.rows")), 2500);
}
END_TEST

START_TEST(the_database_cannot_spoil_the_output)
{
    expect_sql("w.db",
               "UPDATE [dim.Customer] SET city = CAST(x'1b5b324aff' AS TEXT) WHERE city = 'Riga'",
               "");
    const Outcome *outcome = program_run(0, "loadrewind diff dim.Customer --last 1");
    expect_has(outcome->out, "\\x1b[2J\xef\xbf\xbd");
    expect_lacks(outcome->out, "\x1b");

    outcome = program_run(0, "loadrewind diff dim.Customer --last 1 --json");
    ck_assert(json_is_object(outcome->json));
    expect_has(outcome->out, "[2J\xef\xbf\xbd");
}
END_TEST

Suite *reading_suite(void)
{
    Suite *suite = suite_create("reading");
    TCase *group = program_case(suite, "reading");
    tcase_add_checked_fixture(group, program_warehouse, NULL);
    tcase_add_test(group, tables_are_listed);
    tcase_add_test(group, one_unreadable_table_does_not_hide_the_rest);
    tcase_add_test(group, loads_come_newest_first_with_a_chart);
    runner_add(group, a_name_is_taken_as_pasted, G_N_ELEMENTS(spellings), NULL);
    tcase_add_test(group, a_misspelt_name_gets_a_suggestion);
    tcase_add_test(group, check_covers_every_table);
    tcase_add_test(group, check_fails_only_for_a_named_table);
    tcase_add_test(group, diff_shows_both_sides);
    tcase_add_test(group, diff_reads_every_page);
    tcase_add_test(group, the_database_cannot_spoil_the_output);
    return suite;
}
