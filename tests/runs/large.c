/* Runs in large tables, of which only the newest loads are read. */
#include "base/text.h"
#include "runs/suites.h"

enum { RUNS = 30 };

static Fixture *large_star_new(int runs)
{
    Fixture *fixture = star_new(runs);
    fixture->options.always_recent = true;
    return fixture;
}

static void expect_read_whole(const Plan *plan, const char *labels)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Target, target, plan->targets) {
        if (target->timeline->recent == NULL)
            g_ptr_array_add(names, (gpointer)target->table->label);
    }
    g_autofree char *actual = text_join(names, " ");
    ck_assert_str_eq(actual, labels);
}

START_TEST(the_last_runs_go_without_a_look_at_the_first)
{
    const struct {
        const Request *request;
        int kept;
    } ways[] = {{RUN("30"), 29}, {TO_RUN("29"), 29}, {TO_RUN("26"), 26}};
    g_autoptr(Fixture) fixture = large_star_new(ways[_i].kept);
    g_autofree char *good = star_rows(fixture);
    for (int run = ways[_i].kept + 1; run <= RUNS; run++)
        star_run(fixture, run);
    g_autofree char *bad = star_rows(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, ways[_i].request);
    expect_read_whole(plan, "");
    ck_assert_uint_eq(plan->checks->len, 0);
    fixture_apply(fixture, plan);
    star_expect_rows(fixture, good);
    fixture_expect_rows(fixture, "SELECT MIN(batch_id) FROM {etl.batch_log} WHERE status <> 'OK'",
                        ways[_i].kept == 26 ? "27" : "30");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    star_expect_rows(fixture, bad);
}
END_TEST

START_TEST(a_run_in_the_middle_or_long_ago_has_its_tables_read_whole)
{
    g_autoptr(Fixture) fixture = large_star_new(RUNS);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN(_i == 0 ? "28" : "2"));
    expect_read_whole(plan, "dim.customer fact.sale fact.stock");
}
END_TEST

START_TEST(a_named_table_without_a_load_of_the_run_does_not_stop_the_undo)
{
    g_autoptr(Fixture) fixture = large_star_new(RUNS);
    fixture_sql(fixture, "DELETE FROM {fact.stock} WHERE loaded_at > '2025-03-30'");
    g_autofree char *before = star_rows(fixture);
    g_autoptr(Plan) plan =
        fixture_plan(fixture, RUN("30", .tables = LIST("fact.sale", "fact.stock")));
    expect_read_whole(plan, "fact.stock");
    fixture_apply(fixture, plan);
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    star_expect_rows(fixture, before);
}
END_TEST

START_TEST(a_late_run_with_a_low_id_is_found)
{
    g_autoptr(Fixture) fixture = large_star_new(RUNS);
    fixture_sql(fixture,
                "INSERT INTO {etl.batch_log} VALUES (0, '2025-03-31 02:00:00',"
                " '2025-03-31 02:10:00', 'OK'); INSERT INTO {fact.sale} VALUES (10, 1, 0)");
    fixture_expect_blocked(fixture, TO_RUN("29"), "ambiguous-boundary", "The load 0 of fact.sale");
    fixture_do(fixture, RUN("0"));
    fixture_expect_rows(fixture, "SELECT MIN(batch_id), COUNT(*) FROM {fact.sale}", "1|60");
}
END_TEST

/* Each run stamps yesterday's date, which only the runs that were skipped long ago give away. */
START_TEST(old_loads_that_contradict_the_log_still_block)
{
    g_autoptr(Fixture) fixture = large_star_new(RUNS);
    fixture_sql(fixture, "CREATE TABLE {fact.day} (of_day date); DELETE FROM {etl.batch_log} WHERE "
                         "batch_id IN (3, 6, 9)");
    fixture_config(fixture, STAR_MARKS "tables = ({ match = \"fact.day\"; load = \"of_day\"; });");
    for (int run = 2; run <= RUNS; run++) {
        if (run > 9 || run % 3 != 0)
            fixture_sqlf(fixture, "INSERT INTO {fact.day} VALUES ('2025-03-%02d')", run - 1);
    }
    fixture_expect_blocked(fixture, RUN("29", .tables = LIST("fact.day")), "ambiguous-boundary",
                           "moved by +24 h");
}
END_TEST

/* The table counts its own loads, and only the last of its numbers are also the log's. */
START_TEST(old_numbers_that_the_log_lacks_still_count)
{
    g_autoptr(Fixture) fixture = large_star_new(RUNS);
    fixture_sql(fixture, "DELETE FROM {etl.batch_log} WHERE batch_id BETWEEN 2 AND 17");
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("30"));
    expect_targets(plan, "dim.customer fact.stock");
    expect_some_warning(plan->checks, "left-out", "fact.sale");
}
END_TEST

START_TEST(an_old_gap_shows_that_a_quiet_table_has_no_counter)
{
    g_autoptr(Fixture) fixture = large_star_new(RUNS);
    fixture_sql(fixture, "DELETE FROM {fact.sale} WHERE batch_id IN (3, 30)");
    g_autoptr(Plan) plan = fixture_plan(fixture, TO_RUN("29"));
    ck_assert_uint_eq(plan->checks->len, 0);
}
END_TEST

START_TEST(only_the_newest_load_is_backed_out_without_the_first)
{
    g_autoptr(Fixture) fixture = large_star_new(RUNS);
    g_autofree char *before = star_rows(fixture);
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_BACKOUT, .tables = LIST("fact.sale"),
                                      .load = TEXT(_i == 0 ? "30" : "29")));
    expect_read_whole(plan, _i == 0 ? "" : "fact.sale");
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "SELECT MAX(batch_id), COUNT(*) FROM {fact.sale}",
                        _i == 0 ? "29|58" : "30|58");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    star_expect_rows(fixture, before);
}
END_TEST

void large_add(Suite *suite)
{
    fixture_add(suite, the_last_runs_go_without_a_look_at_the_first, 3, ON_ALL);
    fixture_add(suite, a_run_in_the_middle_or_long_ago_has_its_tables_read_whole, 2, ON_ALL);
    fixture_add(suite, a_named_table_without_a_load_of_the_run_does_not_stop_the_undo, 1, ON_ALL);
    fixture_add(suite, a_late_run_with_a_low_id_is_found, 1, ON_ALL);
    fixture_add(suite, old_loads_that_contradict_the_log_still_block, 1, ON_ALL);
    fixture_add(suite, old_numbers_that_the_log_lacks_still_count, 1, ON_ALL);
    fixture_add(suite, an_old_gap_shows_that_a_quiet_table_has_no_counter, 1, ON_ALL);
    fixture_add(suite, only_the_newest_load_is_backed_out_without_the_first, 2, ON_ALL);
}
