/* Loads as the logs describe them, whichever of the logs exist. */
#include "actions/loads.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "faults/reading.h"
#include "yres/sample.h"

static const Load *nth(const Timeline *timeline, guint index)
{
    ck_assert_uint_lt(index, timeline->loads->len);
    return timeline->loads->pdata[index];
}

START_TEST(loads_come_with_what_the_logs_know)
{
    static const char *const dropped[] = {NULL, "LoadManagement.LoadLog", "Monitoring.LS_Pipeline",
                                          "Monitoring.LS_Trans"};
    g_autoptr(Fixture) fixture = sample_new();
    if (dropped[_i] != NULL)
        fixture_sqlf(fixture, "DROP TABLE {%s}", dropped[_i]);
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_uint_eq(timeline->loads->len, 3);
    const Load *load = nth(timeline, 0);
    ck_assert_str_eq(load->time, THIRD);
    ck_assert_int_eq(load->status, STATUS_SUCCEEDED);
    ck_assert_int_eq(load->inserted, 2);
    ck_assert_int_eq(load->closed, 1);
    ck_assert_str_eq(load->run->type, "DELTA");
    ck_assert_int_eq(run_duration_ms(load->run), _i == 1 ? 179000 : 300000);
    ck_assert_int_eq(load->run->copied, _i == 2 ? -1 : 10);
    ck_assert_int_eq(load->run->added, _i == 3 ? -1 : 1);
    ck_assert_int_eq(load->run->changed, _i == 3 ? -1 : 1);
    g_autoptr(GPtrArray) steps =
        loads_read_steps(fixture->warehouse, timeline->table, load->run->id, NULL);
    ck_assert_uint_eq(steps->len, _i == 3 ? 0 : 3);
    if (steps->len > 0)
        ck_assert_str_eq(((const Event *)steps->pdata[1])->step, "Delta rows");
}
END_TEST

START_TEST(a_failed_step_fails_a_load_that_only_the_monitor_knows)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "DELETE FROM {LoadManagement.LoadLog};"
                         "UPDATE {Monitoring.LS_Trans} SET Status = 'FAILED', \"log\" = 'deadlock'"
                         " WHERE PipelineID = 'p2' AND Step = 'Delta rows'");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_int_eq(nth(timeline, 1)->status, STATUS_FAILED);
    ck_assert_str_eq(nth(timeline, 1)->run->error, "deadlock");
}
END_TEST

START_TEST(a_stamp_finds_its_run_in_an_imprecise_log)
{
    static const struct {
        const char *set; /* on the third run */
        const char *run; /* of the third stamp */
    } cases[] = {
        {"FinishedAt = NULL", "p3"},
        {"FinishedAt = NULL, StartedAt = '2026-03-03 00:00:00'", NULL},
        {"FinishedAt = NULL, StartedAt = '2026-03-03 00:00:00', LoadStatus = 'RUNNING'", "p3"},
        {"StartedAt = '2026-03-03 02:00:05.5'", "p3"},
        {"LoadStatus = 'SKIPPED'", NULL},
        {"LoadStatus = 'PLANNED'", NULL},
    };
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sqlf(fixture,
                 "DROP TABLE {Monitoring.LS_Pipeline}; DROP TABLE {Monitoring.LS_Trans};"
                 "UPDATE {LoadManagement.LoadLog} SET %s WHERE Pipeline = 'p3'",
                 cases[_i].set);
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    const Run *run = timeline_newest(timeline)->run;
    ck_assert_pstr_eq(run != NULL ? run->id : NULL, cases[_i].run);
}
END_TEST

START_TEST(a_date_finds_the_run_of_its_day)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "DROP TABLE {ODS.Customer};"
                         "CREATE TABLE {ODS.Customer} (ETL_Date {date}, ETL_EndDate {date});"
                         "INSERT INTO {ODS.Customer} VALUES ('2026-02-20', '2026-03-02'),"
                         " ('2026-03-02', '2026-03-09'), ('2026-03-09', '2999-01-01')");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_ptr_null(timeline_find(timeline, "2026-02-20")->run);
    ck_assert_str_eq(load_run_name(timeline_find(timeline, "2026-03-02")), "night-2");
    ck_assert_ptr_null(timeline_find(timeline, "2026-03-09")->run);
}
END_TEST

START_TEST(reading_the_logs_stops_at_a_cancel_in_any_call)
{
    g_autoptr(Fixture) fixture = sample_new();
    injector_install(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .run = TEXT("night-3")));
    reading_sweep_plan(fixture, plan, FAULT_CANCEL);
    reading_sweep(fixture, reading_all_panes, plan, FAULT_CANCEL);
    fixture_apply(fixture, plan);
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(the_stamps_of_one_run_are_one_load)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "UPDATE {ODS.Customer} SET ETL_Date = '2026-03-03 02:04:00' WHERE Id = 3");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_uint_eq(timeline->loads->len, 3);
    ck_assert_str_eq(nth(timeline, 0)->time, "2026-03-03 02:04:00");
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT("2026-03-03 02:02:00")),
                           "ambiguous-boundary", "both sides");
    fixture_do(fixture, ROLLBACK(.last = 1));
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(a_run_without_stamps_is_listed_and_not_counted)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_log(fixture, 4, "DELTA", "FAILED");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_uint_eq(timeline->loads->len, 4);
    ck_assert_int_eq(timeline->status, STATUS_FAILED);
    ck_assert_int_eq(timeline->table->latest->status, STATUS_FAILED);
    fixture_do(fixture, ROLLBACK(.last = 1));
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(pruned_logs_leave_loads_that_never_block)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "DELETE FROM {LoadManagement.LoadLog} WHERE Pipeline <> 'p3';"
                         "DELETE FROM {Monitoring.LS_Pipeline} WHERE PipelineID <> 'p3'");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_int_eq(nth(timeline, 1)->status, STATUS_UNKNOWN);
    fixture_do(fixture, ROLLBACK(.to = TEXT(SECOND)));
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(loads_that_we_removed_are_crossed_out_until_undone)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_do(fixture, ROLLBACK(.last = 1, .user = TEXT("night shift")));
    g_autoptr(Timeline) after = fixture_timeline(fixture, CUSTOMER);
    ck_assert_uint_eq(after->loads->len, 3);
    ck_assert(nth(after, 0)->undone);
    ck_assert_str_eq(nth(after, 0)->removed_by, "night shift");
    ck_assert_ptr_nonnull(nth(after, 0)->removed_at);
    ck_assert_str_eq(after->last->time, SECOND);
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    g_autoptr(Timeline) undone = fixture_timeline(fixture, CUSTOMER);
    ck_assert(!nth(undone, 0)->undone);
}
END_TEST

START_TEST(loads_that_others_removed_are_crossed_out)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(
        fixture,
        "DELETE FROM {ODS.Customer} WHERE ETL_Date > '" SECOND "';"
        "UPDATE {ODS.Customer} SET ETL_EndDate = '2999-01-01 00:00:00', IsCurrent = 1 WHERE Id = 2;"
        "INSERT INTO {LoadManagement.DeletedLoads} (ProcessID, TableName, DateFrom, AppUSer, "
        "Status)"
        " VALUES ('x1', 'Customer', '" SECOND "', 'factory', 'Succeeded'),"
        " ('x2', 'Customer', '" FIRST "', 'other', 'Deletion script printed');"
        "INSERT INTO {Config.ProcessLog} (processID, \"timestamp\") VALUES ('x1', '2026-03-03 "
        "09:00:00')");
    sample_log(fixture, 4, "DELTA", "SUCCEEDED");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert(!nth(timeline, 0)->undone);
    ck_assert(nth(timeline, 1)->undone);
    ck_assert_str_eq(nth(timeline, 1)->removed_by, "factory");
    ck_assert_str_eq(nth(timeline, 1)->removed_at, "2026-03-03 09:00:00");
    ck_assert(!nth(timeline, 2)->undone);
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT(THIRD)), "history-gone", "no undo copy");
}
END_TEST

START_TEST(a_lake_only_table_is_listed_with_nothing_to_roll_back)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(
        fixture,
        "INSERT INTO {LoadManagement.UsedTables} (Source, SourceSchema, SourceTable, DataPlatform)"
        " VALUES ('Web', 'raw', 'Clicks', 'DL')");
    ck_assert_int_eq(fixture_table(fixture, "Web_raw_Clicks")->layout->shape, SHAPE_NONE);
    ck_assert_uint_eq(fixture->warehouse->catalog->listed->len, 2);
    fixture_expect_blocked(fixture,
                           REQUEST(ACTION_ROLLBACK, .tables = LIST("Web_raw_Clicks"), .last = 1),
                           "not-history", "data lake");
    fixture_expect_blocked(fixture, REQUEST(ACTION_RESET, .tables = LIST("Web_raw_Clicks")),
                           "not-history", "data lake");
}
END_TEST

START_TEST(a_copy_in_another_schema_has_no_share_in_the_bookkeeping)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {saved.Customer} (ETL_Date {time}, ETL_EndDate {time}, IsCurrent int);"
        "INSERT INTO {saved.Customer} SELECT ETL_Date, ETL_EndDate, IsCurrent FROM {ODS.Customer}");
    g_autofree char *before = sample_state(fixture);
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("saved.Customer"), .last = 1));
    sample_expect_state(fixture, before);
    fixture_do(fixture, ROLLBACK(.last = 1));
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(a_load_far_off_the_usual_is_marked)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(GString) values =
        g_string_new("(9, '2026-03-04 02:00:05'), (10, '2026-03-06 02:00:05')");
    for (int id = 100; id < 160; id++)
        g_string_append_printf(values, ", (%d, '2026-03-05 02:00:05')", id);
    fixture_sqlf(fixture, "INSERT INTO {ODS.Customer} (Id, ETL_Date) VALUES %s", values->str);
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    for (guint i = 0; i < timeline->loads->len; i++)
        ck_assert_int_eq(nth(timeline, i)->unusual, i == 1);
}
END_TEST

START_TEST(a_workflow_goes_from_a_large_table_by_its_newest_loads)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture->options.always_recent = true;
    g_autofree char *good = NULL;
    for (int day = 4; day <= 24; day++) {
        text_take(&good, fixture_dump(fixture, CUSTOMER));
        sample_log(fixture, day, "DELTA", "SUCCEEDED");
        fixture_sqlf(
            fixture,
            "UPDATE {ODS.Customer} SET IsCurrent = 0, ETL_EndDate = '2026-03-%1$02d 02:00:05'"
            " WHERE Id = 3 AND IsCurrent = 1;"
            "INSERT INTO {ODS.Customer} (Id, Modified, ETL_Date, ETL_EndDate, IsCurrent, KeyHash)"
            " VALUES (3, '2026-03-%1$02d 01:00:00', '2026-03-%1$02d 02:00:05',"
            " '2999-01-01 00:00:00', 1, {x:03})",
            day);
    }
    g_autoptr(Plan) plan =
        fixture_plan(fixture, _i == 0 ? REQUEST(ACTION_ROLLBACK, .run = TEXT("night-24"))
                                      : REQUEST(ACTION_ROLLBACK, .to_run = TEXT("night-23")));
    ck_assert_ptr_nonnull(((const Target *)plan->targets->pdata[0])->timeline->recent);
    fixture_apply(fixture, plan);
    fixture_expect_table(fixture, CUSTOMER, good);
    fixture_expect_rows(fixture, "SELECT LatestRecord FROM {LoadManagement.UsedTables}",
                        "2026-03-23T01:00:00");
}
END_TEST

START_TEST(a_workflow_is_a_run)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Plan) middle =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .run = TEXT("night-2")));
    const Target *target = middle->targets->pdata[0];
    ck_assert_uint_eq(target->removes->len, 1);
    ck_assert_str_eq(load_run_name(target->removes->pdata[0]), "night-2");
    ck_assert_str_eq(load_run_name(target->keeps), "night-3");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .run = TEXT("night-3")));
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

void monitor_add(Suite *suite)
{
    fixture_add(suite, loads_come_with_what_the_logs_know, 4, ON_ALL);
    fixture_add(suite, a_failed_step_fails_a_load_that_only_the_monitor_knows, 1, ON_ALL);
    fixture_add(suite, a_stamp_finds_its_run_in_an_imprecise_log, 6, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_date_finds_the_run_of_its_day, 1, ON_ALL);
    fixture_add(suite, reading_the_logs_stops_at_a_cancel_in_any_call, 1, ON_SQLITE);
    fixture_add(suite, the_stamps_of_one_run_are_one_load, 1, ON_ALL);
    fixture_add(suite, a_run_without_stamps_is_listed_and_not_counted, 1, ON_ALL);
    fixture_add(suite, pruned_logs_leave_loads_that_never_block, 1, ON_ALL);
    fixture_add(suite, loads_that_we_removed_are_crossed_out_until_undone, 1, ON_ALL);
    fixture_add(suite, loads_that_others_removed_are_crossed_out, 1, ON_ALL);
    fixture_add(suite, a_lake_only_table_is_listed_with_nothing_to_roll_back, 1, ON_ALL);
    fixture_add(suite, a_copy_in_another_schema_has_no_share_in_the_bookkeeping, 1, ON_ALL);
    fixture_add(suite, a_load_far_off_the_usual_is_marked, 1, ON_ALL);
    fixture_add(suite, a_workflow_goes_from_a_large_table_by_its_newest_loads, 2, ON_ALL);
    fixture_add(suite, a_workflow_is_a_run, 1, ON_ALL);
}
