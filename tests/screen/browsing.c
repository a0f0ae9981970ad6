/* Looking around, without a plan. */
#include "screen/suites.h"

START_TEST(first_screen_lists_tables_and_loads)
{
    tmux_start((TmuxOptions){0});
    tmux_expect("^ dwh +warehouse.db .* \\d\\d:\\d\\d:\\d\\d UTC$");
    fixture_select("ODS.Customer");
    tmux_expect("Can be rolled back exactly");
    tmux_keys_expect("Enter", "> 2024-03-03 02:00 +ok +2 +1");
    tmux_keys_expect("q", "q quit");
    tmux_keys("q");
    ck_assert_int_eq(tmux_exit_status(), 0);
    tmux_expect_restored();
    expect_rows(fixture_db(), "SELECT name FROM sqlite_master WHERE name LIKE 'loadrewind%'", "");
}
END_TEST

START_TEST(wide_screen_adds_columns)
{
    tmux_start((TmuxOptions){.width = 180, .height = 40});
    tmux_expect("> ODS.Product");
    tmux_keys_expect("Enter", "2024-03-03 02:00:00 +FAILED +1 +0 +FULL +42 s +The source hung up");
    tmux_keys_expect("h j Enter", "Batch +Status +New +Run +Cycle");
}
END_TEST

START_TEST(verdict_names_the_blocker)
{
    fixture_execute("CREATE TABLE \"fact.Broken\" (id INTEGER)");
    tmux_start((TmuxOptions){0});
    fixture_select("fact.Broken");
    tmux_expect("> fact.Broken .* not-history");
    tmux_expect("blocker not-history");
}
END_TEST

START_TEST(filter_narrows_as_it_is_typed)
{
    tmux_start((TmuxOptions){0});
    tmux_keys_expect("/ o d s", "Tables 2/3 /ods");
    tmux_expect_gone("fact.Sales");
    tmux_keys_expect("* D u c", "Tables 1/3 /ods\\*Duc .*\n.*\n│> ODS.Product");
    tmux_keys_expect("z Enter", "No table matches");
    tmux_keys_expect("X", "No table is listed");
    tmux_keys_expect("Escape", "Tables 3 ");
}
END_TEST

START_TEST(help_lists_the_keys)
{
    tmux_start((TmuxOptions){0});
    tmux_keys_expect("?", "b +roll back to the selected load");
    tmux_keys_expect("G", "~ +an estimate");
    tmux_keys("/");
    tmux_enter("maximise");
    tmux_expect("O +maximise the pane");
    tmux_keys_expect("q", "Tables 3");
}
END_TEST

START_TEST(a_key_that_is_off_says_why)
{
    fixture_execute("UPDATE \"LoadManagement.LoadLog\" SET WorkFlow = NULL");
    tmux_start((TmuxOptions){0});
    fixture_select("fact.Sales");
    tmux_keys_expect("b", "Select a load first");
    tmux_keys_expect("p", "no other profile");
    tmux_keys_expect("a", "There is no plan yet");
    tmux_keys_expect("z", "That key does nothing here");
    fixture_open("ODS.Customer");
    tmux_keys_expect("Space", "works in the list of tables");
    tmux_keys_expect("R", "carries no run id");
}
END_TEST

START_TEST(a_workflows_name_is_no_run)
{
    tmux_start((TmuxOptions){0});
    fixture_open("ODS.Customer");
    tmux_keys_expect("R", "The log gives the name nightly");
}
END_TEST

START_TEST(a_load_shows_its_error_and_steps)
{
    tmux_start((TmuxOptions){0});
    tmux_expect("The source hung up");
    fixture_open("ODS.Customer");
    tmux_expect("succeeded, type FULL, started 2024-03-03 02:00:00, took 42 s");
    tmux_keys_expect("Enter", "Copy page 1 .* 77 rows");
    tmux_keys_expect("q j Enter", "No steps are logged");
}
END_TEST

START_TEST(an_unusual_load_stands_out)
{
    fixture_execute(
        "DELETE FROM \"fact.Sales\";"
        "WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 5999)"
        "INSERT INTO \"fact.Sales\""
        "  SELECT NULL, iif(i < 1000, 1 + i / 100, 9), NULL, NULL FROM n");
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_expect("9 +- ! +5,100");
    tmux_expect("Rows per load, up to 5,100");
    tmux_expect("(▁ ){8}█ ▁.*\n.* ! \\^");
    tmux_keys_expect("/ ! Enter", "far off this table's usual");
}
END_TEST

START_TEST(new_loads_appear_by_themselves)
{
    tmux_start((TmuxOptions){0});
    tmux_expect("fact.Sales +ok +load 3 +3 +7");
    fixture_execute("INSERT INTO \"fact.Sales\" VALUES (8, 4, 72, 1)");
    tmux_keys_expect("r", "fact.Sales +ok +load 4 +1 +8");
    fixture_execute("INSERT INTO \"LoadManagement.LoadLog\" (TargetTable, StartedAt, LoadStatus)"
                    "  VALUES ('Customer', datetime('now'), 'RUNNING')");
    tmux_expect("ODS.Customer .* running");
    tmux_keys_expect("H", "Jobs 1 .*\n.*(?i)running.*Customer");
    tmux_expect("No action has been applied");
}
END_TEST

START_TEST(long_lists_scroll)
{
    g_autoptr(GString) sql = g_string_new("BEGIN;");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(sql, "CREATE TABLE \"fact.t%03d\" AS SELECT * FROM \"fact.Sales\";",
                               i);
    fixture_execute(g_string_append(sql, "COMMIT")->str);
    fixture_execute(
        "WITH RECURSIVE n (i) AS (SELECT 4 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
        "INSERT INTO \"fact.Sales\" SELECT NULL, i, 72, 1 FROM n");
    tmux_start((TmuxOptions){0});
    tmux_expect("Tables 303");
    tmux_expect("303 tables: 302 ok, 1 failed");
    tmux_keys_expect("G", "fact.t299 +ok +load 3 +3 +7");
    tmux_keys_expect("g j Enter", "> 5000 ");
    tmux_keys_expect("G", "> 1 ");
    tmux_keys_expect("/ 2 5 0 0 Enter", "> 2500 ");
}
END_TEST

Suite *browsing_suite(void)
{
    Suite *suite = suite_create("browsing");
    TCase *group = fixture_case(suite, "browsing");
    tcase_add_test(group, first_screen_lists_tables_and_loads);
    tcase_add_test(group, wide_screen_adds_columns);
    tcase_add_test(group, verdict_names_the_blocker);
    tcase_add_test(group, filter_narrows_as_it_is_typed);
    tcase_add_test(group, help_lists_the_keys);
    tcase_add_test(group, a_key_that_is_off_says_why);
    tcase_add_test(group, a_workflows_name_is_no_run);
    tcase_add_test(group, a_load_shows_its_error_and_steps);
    tcase_add_test(group, an_unusual_load_stands_out);
    tcase_add_test(group, new_loads_appear_by_themselves);
    tcase_add_test(group, long_lists_scroll);
    return suite;
}
