/* Building, reading, saving and applying plans on versioned tables. */
#include "screen/suites.h"

START_TEST(rollback_and_undo)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_expect(" -2024-03-03 02:00.*\n.*>=2024-03-02 02:00");
    fixture_expect_customers(3);
    fixture_apply("ODS.Customer");
    fixture_expect_customers(2);
    tmux_expect("✓ .* 2 rows");
    tmux_expect("x2024-03-03 02:00─+removed");
    tmux_expect("ODS.Customer +ok .* 1 *│");
    tmux_keys_expect("a", "has been applied");
    tmux_keys_expect("u", "Dry run. Rows: close 1, restore 2");
    fixture_expect_customers(2);
    fixture_apply("ODS.Customer");
    fixture_expect_customers(3);
    tmux_expect_gone("─removed");
}
END_TEST

START_TEST(a_removed_load_is_still_a_target)
{
    tmux_start((TmuxOptions){0});
    fixture_open("ODS.Customer");
    tmux_keys_expect("j B", "Dry run. Rows: delete 3, reopen 2");
    fixture_apply("ODS.Customer");
    fixture_expect_customers(1);
    tmux_keys_expect("q", "This load was removed by ada, \\d{4}-\\d\\d-\\d\\d ");
    tmux_keys_expect("b", "Dry run\\..* restore");
    fixture_apply("ODS.Customer");
    fixture_expect_customers(2);
}
END_TEST

START_TEST(rollback_to_a_typed_time)
{
    tmux_start((TmuxOptions){0});
    fixture_select("ODS.Customer");
    tmux_keys_expect("t", "Roll back to a time");
    tmux_enter("yesterday-ish");
    tmux_expect("^ \\w.*yesterday-ish|^ \"yesterday-ish");
    tmux_keys("t");
    tmux_enter("2024-03-01 18:00");
    tmux_expect("Dry run. Rows: delete 3, reopen 2");
    fixture_apply("ODS.Customer");
    fixture_expect_customers(1);
}
END_TEST

START_TEST(reset_with_a_reason_is_undone_from_the_history)
{
    tmux_start((TmuxOptions){0});
    fixture_select("ODS.Customer");
    tmux_keys_expect("X", "Dry run. Rows: delete 5");
    tmux_keys_expect("c", "Why is this done");
    tmux_enter("wrong source");
    tmux_expect("Reason: wrong source");
    fixture_apply("ODS.Customer");
    expect_rows(fixture_db(), "SELECT count(*) FROM \"ODS.Customer\"", "0");
    tmux_keys_expect("H", "reset +ODS.Customer +succeeded +ada");
    tmux_expect("Reason: wrong source");
    tmux_expect(" 5 rows");
    tmux_keys_expect("u", "Dry run. Rows: restore 5");
    fixture_apply("ODS.Customer");
    fixture_expect_customers(3);
    tmux_keys_expect("H", "reset +ODS.Customer +undone");
    tmux_keys_expect("j u", "has been undone already");
}
END_TEST

START_TEST(a_wrong_confirmation_changes_nothing)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    fixture_confirm("ODS.Product");
    tmux_expect("That is not \"ODS.Customer\". Nothing was changed.");
    tmux_keys_expect("a", "to apply it:");
    tmux_keys_expect("ODS.Customer", "> ODS.Customer  ");
    tmux_keys("Escape");
    tmux_expect_gone("to apply it:");
    tmux_keys_expect("5", "Nothing has been applied");
    fixture_expect_customers(3);
}
END_TEST

START_TEST(keys_typed_ahead_are_dropped)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_keys_expect("a ODS.Customer Enter", "to apply it:.*\n.*> +│");
    tmux_keys_expect("x Enter", "That is not");
    fixture_expect_customers(3);
}
END_TEST

START_TEST(production_wants_the_profile_too)
{
    g_autofree char *path = runner_path("warehouse.db");
    fixture_configure(path, "production = true;");
    tmux_start((TmuxOptions){0});
    tmux_expect("^ PRODUCTION  dwh ");
    fixture_plan_rollback();
    fixture_confirm("ODS.Customer");
    tmux_expect("That is not \"dwh ODS.Customer\"");
    fixture_expect_customers(3);
    fixture_apply("dwh ODS.Customer");
    fixture_expect_customers(2);
}
END_TEST

START_TEST(a_blocker_must_be_accepted)
{
    tmux_start((TmuxOptions){0});
    fixture_open("ODS.Customer");
    tmux_keys_expect("G B", "blocker empties-table");
    tmux_keys_expect("a", "A check blocks this plan");
    tmux_keys_expect("A", "Dry run. Rows: delete 5");
    tmux_keys_expect("3", "accepted empties-table");
    fixture_apply("ODS.Customer");
    expect_rows(fixture_db(), "SELECT count(*) FROM \"ODS.Customer\"", "0");
    tmux_keys_expect("H", "Accepted: empties-table");
    tmux_keys_expect("Tab G", "Removed from Customer: 2024-03-03 02:00:00, 2024-03-02");
}
END_TEST

START_TEST(only_the_selected_blocker_is_accepted)
{
    fixture_execute("CREATE TRIGGER one AFTER DELETE ON \"ODS.Customer\" BEGIN SELECT 1; END;"
                    "CREATE TRIGGER two AFTER DELETE ON \"ODS.Customer\" BEGIN SELECT 1; END");
    tmux_start((TmuxOptions){.height = 50});
    fixture_open("ODS.Customer");
    tmux_keys_expect("B", "trigger one.*\n.*\n.*> Press A");
    tmux_keys_expect("j", "trigger two.*\n.*\n.*> Press A");
    tmux_keys_expect("A", "accepted references.*\n.*trigger two");
    tmux_expect("blocker references.*\n.*trigger one");
}
END_TEST

START_TEST(read_only_cannot_be_accepted)
{
    tmux_start((TmuxOptions){.arguments = {"--read-only"}});
    tmux_expect("^ read-only  dwh ");
    fixture_select("ODS.Customer");
    tmux_keys_expect("X", "blocker read-only");
    tmux_keys_expect("A", "^ This blocker cannot be accepted");
    tmux_keys_expect("a", "^ The connection is read-only");
    fixture_expect_customers(3);
}
END_TEST

static void save_as(const char *name)
{
    tmux_keys_expect("w", "> rollback-ODS.Customer-.*\\.sql");
    tmux_keys("C-u");
    tmux_enter(name);
}

static void expect_file(const char *name, const char *expected)
{
    g_autofree char *text = tmux_await_file(name);
    ck_assert(g_str_equal(text, expected));
}

START_TEST(saving_never_overwrites_silently)
{
    g_free(runner_write("taken.sql", "mine\n", -1));
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    expect_rows(fixture_db(), "SELECT Status FROM \"LoadManagement.DeletedLoads\"", "");
    save_as("new.sql");
    tmux_expect("Saved the script as new.sql");
    tmux_expect("w save");
    save_as("missing/new.sql");
    tmux_expect("Cannot save missing/new.sql: No such file");
    save_as("taken.sql");
    tmux_expect("taken.sql exists already");
    tmux_keys_expect("Enter", "Not saved");
    expect_file("taken.sql", "mine\n");
    save_as("taken.sql");
    tmux_enter("yes");
    tmux_expect("Saved the script as taken.sql");
    g_autofree char *script = tmux_await_file("new.sql");
    expect_file("taken.sql", script);
    expect_rows(fixture_db(), "SELECT Status FROM \"LoadManagement.DeletedLoads\"",
                "Deletion script printed");
    fixture_expect_customers(3);

    g_autofree char *folder = runner_path("");
    const char *client[] = {"sqlite3", "warehouse.db", ".read new.sql", NULL};
    ck_assert(g_spawn_sync(folder, (char **)client, NULL,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                           NULL, NULL));
    fixture_expect_customers(2);
}
END_TEST

START_TEST(marked_tables_share_one_plan)
{
    tmux_start((TmuxOptions){0});
    fixture_select("ODS.Customer");
    tmux_keys_expect("Space g Space", "2 marked");
    tmux_expect("\\*ODS.Product.*\n.*\n.*\\*ODS.Customer");
    tmux_keys_expect("G Enter", "2024-03-02 02:00");
    tmux_keys_expect("j b", "Dry run. Rows: delete 3, reopen 1");
    tmux_keys_expect("a", "ODS.Product: remove 1 load, the last load will be 2024-03-01 02:00");
    tmux_enter("2 tables");
    tmux_expect("^ Applied\\.");
    tmux_expect_gone("marked");
    fixture_expect_customers(2);
    expect_rows(fixture_db(), "SELECT Name FROM \"ODS.Product\"", "Bolt");
}
END_TEST

START_TEST(rows_show_old_and_new)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_keys_expect("] O", "changes CustomerID=2");
    tmux_expect("\\* City +Nowhere +Gouda");
    tmux_expect("vanishes CustomerID=3 .*Cleo, Breda");
    tmux_expect_gone("ETL_Date|Name +Bram");
    tmux_keys_expect("Enter", "│     Name +Bram +Bram");
}
END_TEST

START_TEST(script_scrolls_and_is_searched)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_keys("O");
    tmux_expect_gone("Tables");
    tmux_keys("/");
    tmux_enter("delete from \"ods");
    tmux_expect("DELETE FROM \"ODS.Customer\"");
    tmux_keys_expect("Enter", "Enter review");
    tmux_keys_expect("G", "COMMIT");
    tmux_keys_expect("l", "\\[Script\\]");
    tmux_expect_gone("COMMIT");
    tmux_keys("/");
    tmux_enter("no such text");
    tmux_expect("is not in this pane");
    tmux_keys_expect("q", "Tables 1/3");
}
END_TEST

START_TEST(the_whole_script_folds_long_lines_and_keeps_empty_ones)
{
    tmux_start((TmuxOptions){.height = 200});
    fixture_plan_rollback();
    tmux_keys_expect("O Enter", "Enter review");
    tmux_expect("'none'\\),\\W+'Running'\\);");
    tmux_expect("│ +(│|┃)\n│ -- ==== The transaction");
}
END_TEST

/* What stands in the pane's first line. */
#define AT_TOP(pattern) "\\[Script\\].*\n│ " pattern

START_TEST(the_review_unfolds_where_it_is_read)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_expect(AT_TOP("loadrewind rollback on .*\n│ ODS.Customer: keep the load"));
    tmux_keys_expect("Enter", AT_TOP("-- The statements between"));
    tmux_keys_expect("Enter", AT_TOP("loadrewind rollback on"));
    tmux_keys_expect("}", AT_TOP("3. Delete versions: ODS.Customer, 2 rows.*\n│ DELETE FROM .*\n"
                                 "│ WHERE t.\"ETL_Date\" > '2024-03-02"));
    ck_assert(tmux_styled_matches("mDELETE\\e"));
    tmux_keys_expect("Enter", AT_TOP("-- ---- Work on ODS.Customer"));
    tmux_keys_expect("}", "No other table lies that way");
    tmux_keys_expect("Enter G", "SHA-256 of the script:[ │┃\n]+[0-9a-f]{64}");
    tmux_keys_expect("] }", "That key works in a plan's Script tab");
}
END_TEST

START_TEST(keys_jump_from_table_to_table)
{
    tmux_start((TmuxOptions){0});
    fixture_select("ODS.Customer");
    tmux_keys_expect("Space g Space", "2 marked");
    tmux_keys_expect("G Enter", "2024-03-02 02:00");
    tmux_keys_expect("j b", "Dry run. Rows: delete 3, reopen 1");
    tmux_keys_expect("}", AT_TOP("ODS.Customer +[│┃]"));
    tmux_keys_expect("Enter", AT_TOP("-- ---- Work on ODS.Customer"));
    tmux_keys_expect("}", AT_TOP("-- ---- Work on ODS.Product"));
    tmux_keys_expect("{ Enter", AT_TOP("ODS.Customer +[│┃]"));
    tmux_keys_expect("{", AT_TOP("loadrewind rollback on"));
}
END_TEST

START_TEST(a_narrow_review_cuts_no_statement_off)
{
    tmux_start((TmuxOptions){.width = 60, .height = 40});
    fixture_plan_rollback();
    tmux_keys_expect("O G", "\"IsCurrent\"[ │┃\n]+=[ │┃\n]+1");
    tmux_expect("SHA-256");
    tmux_expect_gone("^│ .*…");
}
END_TEST

START_TEST(depends_shows_a_tree)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_keys_expect("4", "[├└]─ Report.Current  view");
    tmux_expect("[├└]─ Sales cube  feed  rebuild it afterwards");
}
END_TEST

START_TEST(resnapshot_queues_the_table)
{
    tmux_start((TmuxOptions){0});
    fixture_execute("UPDATE \"LoadManagement.LoadLog\" SET LoadStatus = 'SUCCEEDED'");
    fixture_select("ODS.Product");
    tmux_keys_expect("S", "Dry run\\.");
    fixture_apply("ODS.Product");
    tmux_expect("ODS.Product .* queued");
    expect_rows(fixture_db(),
                "SELECT LatestRecord FROM \"LoadManagement.UsedTables\" WHERE LoadType = 'DELTA'",
                "NULL");
}
END_TEST

START_TEST(purge_ends_the_chance_to_undo)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    fixture_apply("ODS.Customer");
    tmux_keys_expect("P", "how many days");
    tmux_keys_expect("x Enter", "\"30x\" is not a number of days");
    tmux_keys_expect("P C-u 0 Enter", "Dry run\\. The purge frees [0-9.]+ kB");
    fixture_apply("purge");
    tmux_keys_expect("H", "rollback +ODS.Customer");
    tmux_keys_expect("G u", "cannot be undone: its undo copy was purged");
    fixture_expect_customers(2);
}
END_TEST

Suite *plans_suite(void)
{
    Suite *suite = suite_create("plans");
    TCase *group = fixture_case(suite, "plans");
    tcase_add_test(group, rollback_and_undo);
    tcase_add_test(group, a_removed_load_is_still_a_target);
    tcase_add_test(group, rollback_to_a_typed_time);
    tcase_add_test(group, reset_with_a_reason_is_undone_from_the_history);
    tcase_add_test(group, a_wrong_confirmation_changes_nothing);
    tcase_add_test(group, keys_typed_ahead_are_dropped);
    tcase_add_test(group, production_wants_the_profile_too);
    tcase_add_test(group, a_blocker_must_be_accepted);
    tcase_add_test(group, only_the_selected_blocker_is_accepted);
    tcase_add_test(group, read_only_cannot_be_accepted);
    tcase_add_test(group, saving_never_overwrites_silently);
    tcase_add_test(group, marked_tables_share_one_plan);
    tcase_add_test(group, rows_show_old_and_new);
    tcase_add_test(group, script_scrolls_and_is_searched);
    tcase_add_test(group, the_whole_script_folds_long_lines_and_keeps_empty_ones);
    tcase_add_test(group, the_review_unfolds_where_it_is_read);
    tcase_add_test(group, keys_jump_from_table_to_table);
    tcase_add_test(group, a_narrow_review_cuts_no_statement_off);
    tcase_add_test(group, depends_shows_a_tree);
    tcase_add_test(group, resnapshot_queues_the_table);
    tcase_add_test(group, purge_ends_the_chance_to_undo);
    return suite;
}
