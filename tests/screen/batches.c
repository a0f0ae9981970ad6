/* Plans on a batch table. */
#include <stdio.h>
#include <sys/stat.h>

#include "screen/suites.h"

static void expect_jobs(const char *expected)
{
    expect_rows(fixture_db(), "SELECT job, count(*) FROM \"fact.Sales\" GROUP BY 1", expected);
}

START_TEST(backout_keeps_later_loads)
{
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_keys_expect("j d", "Dry run. Rows: delete 2");
    fixture_apply("fact.Sales");
    expect_jobs("1|2\n3|3");
}
END_TEST

START_TEST(pending_rows_offer_their_backout)
{
    fixture_execute("INSERT INTO \"fact.Sales\" VALUES (8, 0, 72, 1)");
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_expect("d back out");
    tmux_keys("j");
    tmux_expect_gone("d back out");
    tmux_keys_expect("k d", "Dry run. Rows: delete 1");
    fixture_apply("fact.Sales");
    expect_jobs("1|2\n2|2\n3|3");
}
END_TEST

START_TEST(a_run_goes_with_all_its_cycles)
{
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_keys_expect("R", "Dry run. Rows: delete 5");
    fixture_apply("fact.Sales");
    expect_jobs("1|2");
}
END_TEST

START_TEST(repeat_streams_the_reload_into_the_log)
{
    g_autofree char *gate = runner_path("gate");
    ck_assert_int_eq(mkfifo(gate, 0600), 0);
    g_free(runner_write("reload",
                        "printf 'fetching \\033[2J the file\\n'; read -r line <gate\n"
                        "sqlite3 -cmd '.timeout 9000' warehouse.db"
                        " 'INSERT INTO \"fact.Sales\" VALUES (9, 2, 71, 1)'\n",
                        -1));
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_keys_expect("j D", "Dry run. Rows: delete 2");
    fixture_apply("fact.Sales");
    tmux_expect("> 2 +incomplete");
    tmux_keys_expect("e", "Dry run\\.");
    fixture_confirm("fact.Sales");
    tmux_expect("fetching \\\\x1b\\[2J the file");
    tmux_expect("Applying the plan .* Esc cancels");
    fclose(fopen(gate, "we"));
    tmux_expect("^ Applied\\.");
    expect_jobs("1|2\n2|1\n3|3");
    tmux_expect_gone("incomplete");
}
END_TEST

START_TEST(older_loads_are_read_at_the_end_of_the_list)
{
    fixture_execute(
        "CREATE TABLE busy (id INTEGER PRIMARY KEY, valid_from TEXT, valid_to TEXT);"
        "WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 8999)"
        "INSERT INTO busy SELECT i, date('2000-01-01', i || ' days'), NULL FROM n");
    tmux_start((TmuxOptions){0});
    fixture_open("busy");
    tmux_expect("Loads: busy \\(newest\\)");
    tmux_keys_expect("G", "Loads: busy ─");
    tmux_expect("> 2017-10-18 ");
    tmux_keys_expect("G", "> 2000-01-01 ");
}
END_TEST

START_TEST(rows_are_read_as_they_are_scrolled_to)
{
    fixture_execute("WITH RECURSIVE n (i) AS (SELECT 8 UNION ALL SELECT i + 1 FROM n WHERE i < 157)"
                    "INSERT INTO \"fact.Sales\" SELECT i, 4, 72, 1 FROM n");
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_keys_expect("B", "Dry run. Rows: delete 150");
    tmux_keys_expect("2", "vanishes.* 8, 4, 72");
    tmux_keys_expect("G", "vanishes.* 107, 4, 72");
    /* The next rows are still being read, and until then the end stays where it is. */
    for (int tries = 0; tries < 1000 && !tmux_styled_matches("157, 4, 72"); tries++)
        tmux_keys("G");
    tmux_expect("vanishes.* 157, 4, 72");
    tmux_keys("/");
    tmux_enter("150, 4");
    tmux_keys_expect("G", "vanishes.* 150, 4, 72");
}
END_TEST

Suite *batches_suite(void)
{
    Suite *suite = suite_create("batches");
    TCase *group = fixture_case(suite, "batches");
    tcase_add_test(group, backout_keeps_later_loads);
    tcase_add_test(group, pending_rows_offer_their_backout);
    tcase_add_test(group, a_run_goes_with_all_its_cycles);
    tcase_add_test(group, repeat_streams_the_reload_into_the_log);
    tcase_add_test(group, older_loads_are_read_at_the_end_of_the_list);
    tcase_add_test(group, rows_are_read_as_they_are_scrolled_to);
    return suite;
}
