/* What the `runs` setting gives each table, and what it refuses. */
#include "actions/runs.h"
#include "base/text.h"
#include "runs/suites.h"

#define COLUMNS                                                                                    \
    "id = \"batch_id\"; started = \"started_at\"; finished = \"finished_at\";"                     \
    " status = \"status\"; succeeded = \"ok\"; "

/* As "3 succeeded 2, 2 failed 2": each load's run, its status and its new rows. */
static void expect_loads(Fixture *fixture, const char *table, const char *expected)
{
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, table);
    g_autoptr(GPtrArray) loads = text_list_new();
    FOR_EACH (const Load, load, timeline->loads)
        text_list_add(loads, "%s %s %d", load_run_name(load) != NULL ? load_run_name(load) : "-",
                      status_name(load->status), (int)load->inserted);
    g_autofree char *actual = text_join(loads, ", ");
    ck_assert_str_eq(actual, expected);
}

START_TEST(a_table_a_view_and_a_query_give_every_table_its_runs)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_sql(fixture, "UPDATE {etl.batch_log} SET status = 'ABORTED' WHERE batch_id = 2");
    fixture_sql(fixture, "CREATE VIEW {etl.batches} AS SELECT * FROM {etl.batch_log}");
    g_autofree char *select = fixture_expand(fixture, "SELECT * FROM {etl.batch_log};");
    g_autofree char *escaped = g_strescape(select, NULL);
    g_autofree char *query = g_strdup_printf("query = \"%s\"", escaped);
    for (GStrv source = LIST("table = \"[ETL].[Batch_Log]\"", "table = \"etl.batches\"", query);
         *source != NULL; source++) {
        g_autofree char *config =
            g_strdup_printf("runs = { %s; " COLUMNS "};" STAR_TABLES, *source);
        fixture_config(fixture, config);
        expect_loads(fixture, "dim.product", "3 succeeded 1, 2 failed 0, 1 succeeded 1");
        expect_loads(fixture, "fact.sale", "3 succeeded 2, 2 failed 2, 1 succeeded 2");
        g_autoptr(Timeline) timeline = fixture_timeline(fixture, "fact.stock");
        ck_assert_str_eq(timeline->table->latest->id, "3");
        ck_assert_int_eq(run_duration_ms(timeline_newest(timeline)->run), 600000);
        fixture_expect_blocked(fixture, LAST("dim.customer"), "failed-load", "did not succeed");
        g_autoptr(Plan) plan = fixture_plan(fixture, LAST("fact.stock"));
        fixture_apply(fixture, plan);
        fixture_do(fixture, REQUEST(ACTION_UNDO));
    }
}

START_TEST(a_running_run_blocks_and_one_that_starts_later_stops_the_script)
{
    g_autoptr(Fixture) fixture = star_new(3);
    if (_i == 1)
        fixture_config(fixture, "runs = { table = \"etl.batch_log\"; " COLUMNS "};" STAR_TABLES);
    g_autofree char *before = star_rows(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST("dim.customer"));
    fixture_sql(fixture,
                "INSERT INTO {etl.batch_log} VALUES (4, '2025-03-04 02:00:00', NULL, 'Running')");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "A load has started");
    star_expect_rows(fixture, before);
    fixture_expect_blocked(fixture, LAST("dim.customer"), "running-load",
                           "the run 4 started at 2025-03-04 02:00:00 and has not finished");
    fixture_do(fixture, LAST("dim.customer", .accept = LIST("running-load")));

    g_autoptr(Plan) later =
        fixture_plan(fixture, LAST("fact.sale", .accept = LIST("running-load")));
    fixture_sql(fixture, "INSERT INTO {etl.batch_log} VALUES"
                         " (5, '2025-03-05 02:00:00', '2025-03-05 02:00:09', 'FAILED')");
    fixture_expect_no_apply(fixture, later, ERROR_STALE, "");
}

START_TEST(a_status_that_says_running_needs_no_list_and_outweighs_a_finish)
{
    g_autoptr(Fixture) fixture = star_new(2);
    fixture_config(fixture, "runs = { table = \"etl.batch_log\"; " COLUMNS "};" STAR_TABLES);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("2"));
    fixture_sql(fixture, "INSERT INTO {etl.batch_log} VALUES"
                         " (3, '2025-03-03 02:00:00', '2025-03-03 02:00:00', 'RUNNING')");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "A load has started");
    fixture_expect_blocked(fixture, RUN("2"), "running-load", "the run 3");
}

START_TEST(a_log_that_does_not_fit_is_named_and_blocks)
{
    g_autoptr(Fixture) fixture = star_new(2);
    static const char *const cases[][2] = {
        {"table = \"etl.batch_log\"; id = \"batch_id\"; started = \"begun\";",
         "etl.batch_log has no column begun"},
        {"table = \"etl.nothing\"; id = \"batch_id\"; started = \"started_at\";",
         "etl.nothing cannot be read"},
        {"query = \"SELECT 1 AS n\"; id = \"n\"; started = \"begun\";", "begun"},
        {"table = \"etl.batch_log\"; id = \"batch_id\"; started = \"status\";",
         "holds \"OK\" in status, which is no ISO time"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *config = g_strdup_printf("runs = { %s };" STAR_TABLES, cases[i][0]);
        fixture_config(fixture, config);
        fixture_expect_no_plan(fixture, RUN("2"), ERROR_USAGE, cases[i][1]);
        fixture_expect_blocked(fixture, LAST("fact.sale"), "running-load", cases[i][1]);
        g_autoptr(Timeline) timeline = fixture_timeline(fixture, "fact.sale");
        expect_warning(timeline->checks, "log-incomplete", cases[i][1]);
    }
}

START_TEST(a_load_during_two_runs_belongs_to_neither)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_sql(fixture, "INSERT INTO {etl.batch_log} VALUES"
                         " (9, '2025-03-03 02:07:00', '2025-03-03 02:30:00', 'OK')");
    for (GStrv run = LIST("3", "9"); *run != NULL; run++)
        fixture_expect_blocked(fixture, RUN(*run), "ambiguous-boundary",
                               "may be of the run 3 or of the run 9");
    fixture_expect_blocked(fixture, TO_RUN("3"), "ambiguous-boundary", "overlap");
    g_autoptr(Plan) earlier = fixture_plan(fixture, TO_RUN("2"));
    expect_unblocked(earlier->checks);

    /* That they overlapped once is no reason to refuse the next night's. */
    g_autofree char *before = star_rows(fixture);
    star_run(fixture, 4);
    fixture_do(fixture, RUN("4"));
    star_expect_rows(fixture, before);
}

START_TEST(a_run_without_a_finish_is_removed_only_when_that_is_accepted)
{
    g_autoptr(Fixture) fixture = star_new(2);
    g_autofree char *before = star_rows(fixture);
    star_run(fixture, 3);
    fixture_sql(fixture, "UPDATE {etl.batch_log} SET finished_at = NULL, status = 'RUNNING'"
                         " WHERE batch_id = 3");
    fixture_expect_blocked(fixture, RUN("3"), "running-load", "has not finished");
    fixture_expect_blocked(fixture, RUN("3", .accept = LIST("running-load")), "ambiguous-boundary",
                           "no finish for the run 3");
    fixture_do(fixture, RUN("3", .accept = LIST("running-load", "ambiguous-boundary")));
    star_expect_rows(fixture, before);
    star_expect_statuses(fixture, "OK\nOK\nROLLED BACK");
}

START_TEST(numbers_that_equal_the_logs_by_chance_are_refused_by_their_times)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_sql(fixture, "CREATE TABLE {fact.visit} (file_no int, loaded_at {time});"
                         "INSERT INTO {fact.visit} VALUES (1, '2025-03-02 02:03:00'),"
                         " (2, '2025-03-03 02:03:00')");
    fixture_config(fixture, STAR_MARKS "tables = ({ match = \"fact.visit\"; load = \"file_no\";"
                                       " loaded_at = \"loaded_at\"; });");
    fixture_expect_blocked(fixture, RUN("2", .tables = LIST("fact.visit")), "ambiguous-boundary",
                           "may be of the run");
}

START_TEST(a_log_with_a_zone_meets_stamps_without_one)
{
    g_autoptr(Fixture) fixture = star_new(2);
    fixture_sql(fixture, "CREATE TABLE {etl.jobs} (id int, began {zoned}, ended {zoned});"
                         "INSERT INTO {etl.jobs} VALUES"
                         " (7, '2025-03-02 01:00:00+00:00', '2025-03-02 01:10:00+00:00'),"
                         " (8, '2025-03-02 02:00:00+00:00', '2025-03-02 02:10:00+00:00')");
    fixture_config(fixture,
                   "timezone = \"Europe/Amsterdam\"; runs = { table = \"etl.jobs\";"
                   " id = \"id\"; started = \"began\"; finished = \"ended\"; };" STAR_TABLES);
    expect_loads(fixture, "dim.customer", "8 succeeded 0, 7 succeeded 2, - unknown 2");
}

START_TEST(runs_lists_each_run_with_its_tables)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_do(fixture, RUN("3"));
    (void)fixture_table(fixture, "fact.sale");
    g_autoptr(RunList) list = runs_read(fixture_warehouse(fixture), NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const RunReport, report, list->runs) {
        g_autofree char *started = run_report_time(report, false);
        g_string_append_printf(text, "%s %s %s %s:", report->run->id,
                               status_name(report->run->status),
                               report->run->undone ? "undone" : "stands", started);
        FOR_EACH (const RunTable, part, report->tables)
            g_string_append_printf(text, " %s+%d-%d", part->table->name, (int)part->inserted,
                                   (int)part->closed);
        g_string_append_c(text, '\n');
    }
    ck_assert_str_eq(
        text->str,
        "3 succeeded undone 2025-03-03 02:00:00: customer+2-1 product+1-1 sale+2-0 stock+2-0\n"
        "2 succeeded stands 2025-03-02 02:00:00: customer+2-1 sale+2-0 stock+2-0\n"
        "1 succeeded stands 2025-03-01 02:00:00: customer+2-0 product+1-0 sale+2-0 stock+2-0\n");
}

START_TEST(a_load_that_two_runs_share_is_counted_once)
{
    g_autoptr(Fixture) fixture = star_new(1);
    fixture_sql(fixture, "INSERT INTO {etl.batch_log} VALUES"
                         " (9, '2025-03-01 02:00:30', '2025-03-01 02:30:00', 'OK')");
    (void)fixture_table(fixture, "fact.sale");
    g_autoptr(RunList) list = runs_read(fixture_warehouse(fixture), NULL);
    gint64 inserted = 0;
    FOR_EACH (const RunReport, report, list->runs)
        inserted += report->inserted;
    ck_assert_int_eq(inserted, 7);
}

void log_add(Suite *suite)
{
    fixture_add(suite, a_status_that_says_running_needs_no_list_and_outweighs_a_finish, 1, ON_ALL);
    fixture_add(suite, a_load_that_two_runs_share_is_counted_once, 1, ON_SQLITE);
    fixture_add(suite, a_table_a_view_and_a_query_give_every_table_its_runs, 1, ON_ALL);
    fixture_add(suite, a_running_run_blocks_and_one_that_starts_later_stops_the_script, 2, ON_ALL);
    fixture_add(suite, a_log_that_does_not_fit_is_named_and_blocks, 1, ON_ALL);
    fixture_add(suite, a_load_during_two_runs_belongs_to_neither, 1, ON_ALL);
    fixture_add(suite, a_run_without_a_finish_is_removed_only_when_that_is_accepted, 1, ON_ALL);
    fixture_add(suite, numbers_that_equal_the_logs_by_chance_are_refused_by_their_times, 1, ON_ALL);
    fixture_add(suite, a_log_with_a_zone_meets_stamps_without_one, 1, ON_ALL);
    fixture_add(suite, runs_lists_each_run_with_its_tables, 1, ON_ALL);
}
