/* A checkpointed table in the console: its loads, its past, and searches beyond the first rows. */
#include "screen/suites.h"

/* Takes a checkpoint of 3,000 rows with C, and overwrites them all. */
static void open_overwritten_table(void)
{
    fixture_execute("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"
                    " INSERT INTO \"fact.Sales\" SELECT i * 1000, 4, 72, 1 FROM n");
    tmux_start((TmuxOptions){.width = 120});
    fixture_open("fact.Sales");
    tmux_keys_expect("C", "Takes the checkpoint c1");
    fixture_apply("fact.Sales");
    fixture_execute("UPDATE \"fact.Sales\" SET cycle = -1 WHERE id >= 1000");
    tmux_keys_expect("q r", "c1\\+1 .* 3,000");
    tmux_keys("g");
}

START_TEST(the_past_can_be_searched_to_its_last_row)
{
    open_overwritten_table();
    tmux_keys_expect("j s", "after c1: the first 1,000 rows; / searches them all");
    tmux_keys("/");
    tmux_enter("2999000");
    tmux_expect("1 row found");
    tmux_expect("2999000 +4 +72 +1");
    tmux_keys_expect("Escape", "the first 1,000 rows");
    tmux_keys_expect("q k f", "what the load c1\\+1 changed");
    tmux_expect("after +1000 +4 +72 +-1");
}
END_TEST

START_TEST(a_search_covers_all_rows_of_a_plan)
{
    open_overwritten_table();
    tmux_keys_expect("B", "Dry run. Rows: change 3,000");
    tmux_keys_expect("2", "changes id=1000");
    tmux_keys("/");
    tmux_enter("2999000");
    tmux_expect("changes id=2999000");
    fixture_apply("fact.Sales");
    expect_rows(fixture_db(), "SELECT min(cycle) FROM \"fact.Sales\"", "1");
}
END_TEST

START_TEST(a_stamped_table_shows_what_a_load_changed)
{
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_keys("K");
    tmux_enter("1");
    tmux_expect("the history of one key: 1 row");
    tmux_keys_expect("q f", "what the load 3 changed: 3 rows");
}
END_TEST

Suite *checkpoints_suite(void)
{
    Suite *suite = suite_create("checkpoints");
    TCase *group = fixture_case(suite, "checkpoints");
    tcase_add_test(group, the_past_can_be_searched_to_its_last_row);
    tcase_add_test(group, a_search_covers_all_rows_of_a_plan);
    tcase_add_test(group, a_stamped_table_shows_what_a_load_changed);
    return suite;
}
