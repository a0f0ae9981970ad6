/* The first screen: which tables are not all right, and the way back. */
#include "screen/suites.h"

/* A load of 20 rows a day for three weeks, up to some hours ago, and then that of the last one. */
static void add_daily_table(const char *name, int hours_ago, int last_rows)
{
    g_autofree char *sql = g_strdup_printf(
        "CREATE TABLE \"%s\" (id INTEGER PRIMARY KEY, job DATETIME2, run INTEGER, cycle INTEGER);"
        "WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 419 + %d)"
        "INSERT INTO \"%s\" (job) SELECT datetime('now', '-%d hours', (min(i / 20, 21) - 21) || ' "
        "days') FROM n",
        name, last_rows, name, hours_ago);
    fixture_execute(sql);
}

static void start_on_a_bad_morning(TmuxOptions options)
{
    add_daily_table("fact.Fine", 5, 21);
    add_daily_table("fact.Gone", 72, 20);
    add_daily_table("fact.Huge", 9, 1500);
    tmux_start(options);
    tmux_expect("6 tables: 3 ok, 1 failed, 1 volume, 1 late");
}

START_TEST(the_worst_tables_come_first)
{
    start_on_a_bad_morning((TmuxOptions){0});
    tmux_expect("Table +State▾ +Last load +New +Closed +Rows +Last 7 +Way back *│\n"
                "│> ODS.Product +FAILED +\\d+ d ago +1 +0 +2 +█ +loader *│\n"
                "│  fact.Huge +volume +9 h ago +1,500 +1,920 +▁{6}█ +assumed *│\n"
                "│  fact.Gone +late +3 d ago +20 +440 +█{5}·· +assumed *│\n"
                "│  fact.Fine +ok +5 h ago +21 +441 +█{7} +assumed *│\n"
                "│  fact.Sales +ok +load 3 +3 +7 ");
    tmux_expect("FAILED Run nightly failed, and left 1 row changed. The source hung up.");
    tmux_keys_expect("j j", "late No load for 3 d; one was due at 20");
    tmux_expect_gone("b roll back|b plans");
    tmux_keys_expect("j", "added 21 rows. It usually loads every");
    tmux_resize(140, 30);
    tmux_expect("^ dwh +warehouse.db +6 tables: .* 1 late +run nightly ended \\d+ d ago .* UTC$");
    tmux_expect("Last 14 loads .*\n.*\n.*▁{13}█");
}
END_TEST

START_TEST(it_needs_neither_colour_nor_unicode)
{
    start_on_a_bad_morning((TmuxOptions){.variable = _i == 0 ? "LC_ALL=C" : "NO_COLOR=1"});
    tmux_expect(_i == 0 ? "fact.Huge +volume .* \\.{6}# .*\n.* #{5}\\?\\? "
                        : "ODS.Product +FAILED");
    ck_assert_int_eq(tmux_styled_matches("\\e\\[(\\d+;)*[34][0-8]"), _i == 0);
}
END_TEST

START_TEST(one_key_plans_the_way_back)
{
    start_on_a_bad_morning((TmuxOptions){0});
    tmux_keys_expect("j", "volume The last load added 1,500 rows; a load usually adds about 20");
    tmux_expect("The last good load is .*\\. b plans the rollback to it");
    tmux_keys_expect("b", "Dry run. Rows: delete 1,500\\.");
    fixture_apply("fact.Huge");
    tmux_keys_expect("q", "6 tables: 4 ok, 1 failed, 1 late");
    tmux_expect("> fact.Huge +ok ");
    expect_rows(fixture_db(), "SELECT count(*) FROM \"fact.Huge\"", "420");
}
END_TEST

START_TEST(a_damaged_table_is_not_called_exact)
{
    fixture_execute("UPDATE \"ODS.Customer\" SET ETL_EndDate = '2999-01-01 00:00:00', IsCurrent = 1"
                    " WHERE City = 'Gouda'");
    tmux_start((TmuxOptions){0});
    tmux_expect("ODS.Customer +DAMAGED");
    fixture_select("ODS.Customer");
    tmux_expect("DAMAGED Run nightly left damage: two-current-rows \\(1 row\\)");
    tmux_expect_gone("exact");
}
END_TEST

START_TEST(the_filter_takes_a_state)
{
    start_on_a_bad_morning((TmuxOptions){0});
    tmux_keys_expect("/ L a t e", "Tables 1/6 .*\n.*\n│> fact.Gone");
    tmux_keys_expect("Space f a i l e d", "Tables 2/6 ");
    tmux_keys_expect("C-u !", "Tables 3/6 ");
    tmux_keys_expect("Space f a c t", "Tables 2/6 .*\n.*\n.*fact.Huge.*\n.*fact.Gone");
}
END_TEST

START_TEST(each_column_sorts_by_its_value)
{
    start_on_a_bad_morning((TmuxOptions){0});
    tmux_keys_expect(">", "Last load▾.*\n│> fact.Fine.*\n.*fact.Huge.*\n.*fact.Gone");
    tmux_keys_expect(">", "New▾.*\n│> fact.Huge.*\n.*fact.Fine.*\n.*fact.Gone.*\n.*fact.Sales");
    tmux_keys_expect(">", "Closed▾.*\n│> ODS.Customer.*\n.*ODS.Product");
    tmux_keys_expect(">", "Rows▾.*\n│> fact.Huge.*\n.*fact.Fine.*\n.*fact.Gone.*\n.*fact.Sales");
    tmux_keys_expect(">", "Way back▾.*\n(.*assumed.*\n){4}.*loader");
    tmux_keys_expect(">", "Table▾.*\n│> fact.Fine");
    tmux_keys_expect("<", "Way back▾");
}
END_TEST

START_TEST(a_refresh_keeps_the_selection)
{
    start_on_a_bad_morning((TmuxOptions){0});
    tmux_keys_expect("j j", "> fact.Gone +late");
    fixture_execute("INSERT INTO \"fact.Gone\" (job) SELECT datetime('now', '-1 hour') FROM "
                    "\"fact.Gone\" LIMIT 60");
    tmux_expect("fact.Fine .*\n│> fact.Gone +ok +1 h ago +60 ");
    tmux_expect("6 tables: 4 ok, 1 failed, 1 volume");
}
END_TEST

START_TEST(the_profile_can_be_switched)
{
    g_free(runner_write("config",
                        "default = \"dwh\"; profiles = { dwh = { url = \"warehouse.db\"; };"
                        " gone = { url = \"gone.db\"; };"
                        " live = { url = \"warehouse.db\"; production = true;"
                        " tables = ({ match = \"fact.*\"; load = \"job\"; }); }; };",
                        -1));
    tmux_start((TmuxOptions){0});
    tmux_expect("Tables 2 ");
    tmux_keys_expect("p", "3  live  warehouse.db  PRODUCTION");
    tmux_keys_expect("9 Enter", "There is no profile 9");
    tmux_keys_expect("p g o n e Enter", "^ Could not open gone: ");
    tmux_expect("^ dwh ");
    tmux_keys_expect("p 3 Enter", "^ PRODUCTION  live ");
    tmux_expect("fact.Sales +ok");
    tmux_keys("q");
    ck_assert_int_eq(tmux_exit_status(), 0);
    tmux_expect_restored();
}
END_TEST

Suite *overview_suite(void)
{
    Suite *suite = suite_create("overview");
    TCase *group = fixture_case(suite, "overview");
    tcase_add_test(group, the_worst_tables_come_first);
    tcase_add_loop_test(group, it_needs_neither_colour_nor_unicode, 0, 2);
    tcase_add_test(group, one_key_plans_the_way_back);
    tcase_add_test(group, a_damaged_table_is_not_called_exact);
    tcase_add_test(group, the_filter_takes_a_state);
    tcase_add_test(group, each_column_sorts_by_its_value);
    tcase_add_test(group, a_refresh_keeps_the_selection);
    tcase_add_test(group, the_profile_can_be_switched);
    return suite;
}
