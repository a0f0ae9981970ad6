/* Where the loads and the log disagree, a whole run is refused, or the table is named. */
#include "runs/suites.h"

#define ONLY(rule) STAR_MARKS "tables = ({ " rule " });"

static void expect_assumed(const Plan *plan, const char *words)
{
    ck_assert_msg(strstr(plan->script, words) != NULL, "no \"%s\" in:\n%.2000s", words,
                  plan->script);
}

START_TEST(a_load_stamped_after_the_kept_runs_finish_is_not_removed_unasked)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_sql(fixture, "UPDATE {etl.batch_log} SET finished_at = '2025-03-02 02:00:57'"
                         " WHERE batch_id = 2");
    g_autoptr(Plan) plan = fixture_plan(fixture, TO_RUN("2", .tables = LIST("dim.customer")));
    expect_blocker(plan->checks, "ambiguous-boundary", "it may be of the run 2");
    expect_assumed(plan, "go by one clock");

    /* Those loads lie closer to run 2, and run 3 has its own. */
    g_autoptr(Plan) next = fixture_plan(fixture, RUN("3"));
    ck_assert_uint_eq(next->checks->len, 0);
    g_autoptr(Plan) own = fixture_plan(fixture, RUN("2"));
    expect_some_warning(own->checks, "left-out", "The load 2025-03-02 02:01:00");
    fixture_apply(fixture, own);
    star_expect_statuses(fixture, "OK\nOK\nOK");
}

/* A date of the day before, and hourly runs that are logged on a clock an hour ahead. */
START_TEST(loads_that_are_shifted_by_a_run_block_or_are_named)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_sql(fixture,
                _i == 0
                    ? "CREATE TABLE {fact.day} (loaded date); INSERT INTO {fact.day} VALUES"
                      " ('2025-02-28'), ('2025-03-01'), ('2025-03-02')"
                    : "CREATE TABLE {fact.day} (loaded {time}); INSERT INTO {fact.day} VALUES"
                      " ('2025-03-01 01:05:00'), ('2025-03-01 02:05:00'), ('2025-03-01 03:05:00');"
                      "UPDATE {etl.batch_log} SET started_at = '2025-03-01 03:00:00',"
                      " finished_at = '2025-03-01 03:10:00' WHERE batch_id = 2;"
                      "UPDATE {etl.batch_log} SET started_at = '2025-03-01 04:00:00',"
                      " finished_at = '2025-03-01 04:10:00' WHERE batch_id = 3");
    fixture_config(fixture, ONLY("match = \"fact.day\"; load = \"loaded\"; },"
                                 " { match = \"fact.sale\"; load = \"batch_id\";"));
    const char *moved = _i == 0 ? "moved by +24 h" : "moved by +1 h";
    fixture_expect_blocked(fixture, RUN("2", .tables = LIST("fact.day")), "ambiguous-boundary",
                           moved);
    fixture_expect_blocked(fixture, TO_RUN("1", .tables = LIST("fact.day")), "ambiguous-boundary",
                           moved);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("3"));
    expect_some_warning(plan->checks, "left-out", moved);
    fixture_apply(fixture, plan);
    star_expect_statuses(fixture, "OK\nOK\nOK");
}

START_TEST(a_later_run_whose_value_sorts_lower_blocks_and_is_never_marked)
{
    g_autoptr(Fixture) fixture = star_new(4);
    fixture_sql(fixture, "UPDATE {etl.batch_log} SET batch_id = 0 WHERE batch_id = 3;"
                         "UPDATE {fact.sale} SET batch_id = 0 WHERE batch_id = 3");
    fixture_expect_blocked(fixture, TO_RUN("2"), "ambiguous-boundary", "The load 0 of fact.sale");
    fixture_do(fixture, TO_RUN("2", .accept = LIST("ambiguous-boundary")));
    star_expect_statuses(fixture, "OK\nOK\nOK\nROLLED BACK");
}

START_TEST(numbers_that_may_be_a_tables_own_count_are_named)
{
    g_autoptr(Fixture) fixture = star_new(4);
    fixture_sql(fixture,
                "CREATE TABLE {fact.own} (batch_id int); CREATE TABLE {fact.rare} (batch_id int);"
                "INSERT INTO {fact.own} VALUES (1), (2); INSERT INTO {fact.rare} VALUES (1), (3)");
    fixture_config(
        fixture,
        ONLY("match = [\"fact.own\", \"fact.rare\", \"fact.sale\"]; load = \"batch_id\";"));
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("4"));
    expect_some_warning(plan->checks, "left-out", "no count of their own: fact.own.");
}

/* Run N sets row N. It ends at 02:10 on the log's clock, and its checkpoint is at `time` in UTC. */
static Fixture *star_with_checkpoints(int first, bool named, const char *time)
{
    Fixture *fixture = star_new(0);
    fixture_sql(fixture, "CREATE TABLE {mart.total} (id int PRIMARY KEY, amount int);"
                         "INSERT INTO {mart.total} VALUES (1, 0), (2, 0), (3, 0)");
    for (int run = 1; run <= 3; run++) {
        g_autofree char *id = named ? g_strdup_printf("%d", run) : NULL;
        star_run(fixture, run);
        fixture_sqlf(fixture, "UPDATE {mart.total} SET amount = 9 WHERE id = %d", run);
        if (run < first)
            continue;
        fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("mart.total"), .run = id));
        fixture_sqlf(fixture,
                     "UPDATE {loadrewind.states} SET recorded_at = '2025-03-%02d %s'"
                     " WHERE recorded_at > '2025-04-01'",
                     run, time);
    }
    return fixture;
}

START_TEST(a_checkpoint_is_of_the_run_that_it_names_in_any_zone)
{
    static const char *const times[] = {"01:09:00", "07:09:00"};
    g_autoptr(Fixture) fixture = star_with_checkpoints(1, true, times[_i]);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("2"));
    ck_assert_ptr_null(checks_find(plan->checks, "left-out"));
    fixture_apply(fixture, plan);
    fixture_expect_table(fixture, "mart.total", "1|9\n2|0\n3|9\n");
}

START_TEST(a_checkpoint_in_the_middle_of_its_run_parts_no_runs)
{
    static const char *const times[] = {"02:03:00", "02:07:00"};
    g_autoptr(Fixture) fixture = star_with_checkpoints(1, true, times[_i]);
    fixture_config(fixture, "timezone = \"UTC\";" STAR_MARKS STAR_TABLES);
    fixture_expect_blocked(fixture, RUN("3"), "ambiguous-boundary", "mart.total");
    fixture_expect_blocked(fixture, TO_RUN("2"), "ambiguous-boundary", "mart.total");
}

START_TEST(a_checkpoint_that_names_no_run_needs_the_logs_zone)
{
    g_autoptr(Fixture) fixture = star_with_checkpoints(1, false, "01:15:00");
    fixture_expect_blocked(fixture, RUN("3"), "ambiguous-boundary", "set timezone");
    fixture_expect_blocked(fixture, TO_RUN("2"), "ambiguous-boundary", "set timezone");
    fixture_config(fixture, "timezone = \"Europe/Amsterdam\";" STAR_MARKS STAR_TABLES);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("2"));
    ck_assert_ptr_null(checks_find(plan->checks, "left-out"));
    fixture_apply(fixture, plan);
    fixture_expect_table(fixture, "mart.total", "1|9\n2|0\n3|9\n");
}

START_TEST(runs_within_one_second_that_share_a_difference_are_told_apart)
{
    g_autoptr(Fixture) fixture = star_with_checkpoints(1, false, "01:15:00");
    fixture_sql(fixture,
                "UPDATE {etl.batch_log} SET started_at = '2025-03-02 02:00:00.' || batch_id,"
                " finished_at = '2025-03-02 02:00:00.' || batch_id || '5'");
    fixture_expect_blocked(fixture, TO_RUN("2", .tables = LIST("mart.total")), "ambiguous-boundary",
                           "set timezone");
}

START_TEST(a_table_whose_oldest_checkpoint_holds_the_run_is_named)
{
    g_autoptr(Fixture) fixture = star_with_checkpoints(3, _i == 1, "09:00:00");
    for (int keeps = 0; keeps < 2; keeps++) {
        g_autoptr(Plan) plan = fixture_plan(fixture, keeps ? TO_RUN("2") : RUN("3"));
        expect_unblocked(plan->checks);
        expect_targets(plan, "dim.customer dim.product fact.sale fact.stock");
        expect_some_warning(plan->checks, "left-out",
                            "mart.total stays as it is. Its oldest checkpoint");
    }
}

START_TEST(a_relation_for_every_table_may_match_its_own_parent)
{
    g_autoptr(Fixture) fixture = star_new(2);
    fixture_sql(fixture,
                "CREATE TABLE {mart.note} (buyer int); INSERT INTO {mart.note} VALUES (10)");
    fixture_config(fixture, STAR_MARKS STAR_TABLES
                   "relations = ({ table = \"*\"; column = \"buyer\"; parent = \"dim.customer\";"
                   " parent_column = \"customer_sk\"; });");
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("2"));
    expect_unblocked(plan->checks);
    fixture_sql(fixture, "INSERT INTO {mart.note} VALUES (20)");
    fixture_expect_blocked(fixture, RUN("2"), "references", "referenced from mart.note");
}

void doubts_add(Suite *suite)
{
    fixture_add(suite, a_load_stamped_after_the_kept_runs_finish_is_not_removed_unasked, 1, ON_ALL);
    fixture_add(suite, loads_that_are_shifted_by_a_run_block_or_are_named, 2, ON_SQLITE);
    fixture_add(suite, loads_that_are_shifted_by_a_run_block_or_are_named, 1, ON_SERVERS);
    fixture_add(suite, a_later_run_whose_value_sorts_lower_blocks_and_is_never_marked, 1,
                ON_SQLITE);
    fixture_add(suite, numbers_that_may_be_a_tables_own_count_are_named, 1, ON_SQLITE);
    fixture_add(suite, a_checkpoint_is_of_the_run_that_it_names_in_any_zone, 2, ON_SQLITE);
    fixture_add(suite, a_checkpoint_in_the_middle_of_its_run_parts_no_runs, 2, ON_SQLITE);
    fixture_add(suite, a_checkpoint_that_names_no_run_needs_the_logs_zone, 1, ON_ALL);
    fixture_add(suite, runs_within_one_second_that_share_a_difference_are_told_apart, 1, ON_SQLITE);
    fixture_add(suite, a_table_whose_oldest_checkpoint_holds_the_run_is_named, 2, ON_SQLITE);
    fixture_add(suite, a_relation_for_every_table_may_match_its_own_parent, 1, ON_SQLITE);
}
