/* The list of runs, whole runs and relations in the console, and its offer of a config. */
#include "screen/suites.h"

static const char star[] =
    "CREATE TABLE etl_run (run_id INTEGER PRIMARY KEY, started_at DATETIME, finished_at DATETIME,"
    "  status TEXT);"
    "INSERT INTO etl_run SELECT column1, column2, datetime(column2, '+95 seconds'), 'OK' FROM"
    "  (VALUES (801, '2025-01-01 01:00:00'), (802, '2025-01-02 01:00:00'),"
    "    (803, '2025-01-03 01:00:00'));"
    "CREATE TABLE shop (shop_key INTEGER PRIMARY KEY, shop_id INTEGER, since DATETIME,"
    "  until DATETIME);"
    "INSERT INTO shop VALUES (1, 7, '2025-01-01 01:00:05', '2025-01-03 01:00:05'),"
    "  (2, 7, '2025-01-03 01:00:05', NULL);"
    "CREATE TABLE receipt (shop_key INTEGER, run_id INTEGER);"
    "INSERT INTO receipt VALUES (1, 801), (1, 802), (2, 803), (2, 803);";

static const char settings[] =
    "runs = { table = \"etl_run\"; id = \"run_id\"; started = \"started_at\";"
    "  finished = \"finished_at\"; status = \"status\"; succeeded = \"OK\";"
    "  rolled_back = \"BACK\"; };"
    "tables = ({ match = \"shop\"; valid_from = \"since\"; valid_to = \"until\"; },"
    "  { match = \"receipt\"; load = \"run_id\"; });"
    "relations = ({ table = \"receipt\"; column = \"shop_key\"; parent = \"shop\";"
    "  parent_column = \"shop_key\"; });";

static void start_on_star(void)
{
    fixture_execute(star);
    fixture_configure("warehouse.db", settings);
    tmux_start((TmuxOptions){0});
}

static void expect_star(const char *expected)
{
    expect_rows(fixture_db(),
                "SELECT (SELECT count(*) FROM shop), (SELECT count(*) FROM receipt),"
                " (SELECT group_concat(status) FROM etl_run)",
                expected);
}

START_TEST(a_whole_run_goes_back_from_the_list_of_runs)
{
    start_on_star();
    tmux_keys_expect("v", "> 803 +ok +2025-01-03 01:00:00 +1 min 35 s +2 +3 +1");
    tmux_expect("Run 803.*\n.*\n│ receipt +2 +0.*\n│ shop +1 +1");
    tmux_keys_expect("X", "needs the tables in view");
    tmux_keys_expect("B", "Dry run. Rows: delete 3, reopen 1");
    fixture_apply("2 tables");
    expect_star("1|2|OK,OK,BACK");
    tmux_expect("x803.*rolled back");
    tmux_keys_expect("q j j b", "Dry run. Rows: delete 1\\.");
    fixture_apply("receipt");
    expect_star("1|1|OK,BACK,BACK");
    tmux_keys_expect("q v", "Tables 5 ");
}
END_TEST

START_TEST(before_an_older_run_takes_the_later_ones_too)
{
    start_on_star();
    tmux_keys_expect("v", "> 803");
    tmux_keys_expect("j R", "Dry run. Rows: delete 1\\.");
    tmux_keys_expect("q B", "Dry run. Rows: delete 4, reopen 1");
}
END_TEST

START_TEST(one_key_adds_the_tables_that_a_blocker_names)
{
    start_on_star();
    fixture_open("shop");
    tmux_keys_expect("G b", "Press \\+ to add the tables");
    tmux_keys_expect("+", "Dry run. Rows: delete 3, reopen 1");
    fixture_apply("2 tables");
    expect_star("1|2|OK,OK,OK");
}
END_TEST

START_TEST(a_console_with_few_tables_offers_a_config)
{
    fixture_execute(star);
    g_free(runner_write("config", "profiles = { one = { url = \"warehouse.db\"; }; };", -1));
    tmux_start((TmuxOptions){0});
    tmux_expect("Listed: 2 of \\d+ tables. Press I");
    tmux_keys_expect("I", "Tables with a way back: ");
    tmux_expect("table = \"etl_run\"");
    tmux_keys_expect("w C-u", "Save the config");
    tmux_enter("config");
    tmux_expect("Cannot save config");
    tmux_keys_expect("w Enter", "start again with --config warehouse.conf");
    g_autofree char *saved = tmux_await_file("warehouse.conf");
    ck_assert_ptr_nonnull(strstr(saved, "{ match = \"receipt\"; load = \"run_id\"; }"));
    tmux_keys_expect("q", "Tables 2 ");
}
END_TEST

Suite *runs_suite(void)
{
    Suite *suite = suite_create("runs");
    TCase *group = fixture_case(suite, "runs");
    tcase_add_test(group, a_whole_run_goes_back_from_the_list_of_runs);
    tcase_add_test(group, before_an_older_run_takes_the_later_ones_too);
    tcase_add_test(group, one_key_adds_the_tables_that_a_blocker_names);
    tcase_add_test(group, a_console_with_few_tables_offers_a_config);
    return suite;
}
