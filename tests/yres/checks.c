/* The checks that come from Yres's bookkeeping, and warehouses that lack parts of it. */
#include "actions/loads.h"
#include "yres/sample.h"

START_TEST(a_planned_or_running_load_blocks)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_log(fixture, 4, "DELTA", _i == 0 ? "RUNNING" : "PLANNED");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "running-load", "2026-03-04");
    fixture_expect_blocked(fixture, REQUEST(ACTION_RESET, .tables = LIST(CUSTOMER)), "running-load",
                           "");
    g_autoptr(GPtrArray) jobs = loads_read_jobs(fixture->warehouse, NULL);
    ck_assert_uint_eq(jobs->len, 1);
    ck_assert_str_eq(((const Event *)jobs->pdata[0])->table, "Customer");
    fixture_do(fixture, ROLLBACK(.last = 1, .accept = LIST("running-load")));
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(a_load_that_starts_after_the_plan_stops_it)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autofree char *before = sample_state(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    sample_log(fixture, 4, "DELTA", "RUNNING");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "A load has started");
    sample_expect_state(fixture, before);
}
END_TEST

START_TEST(a_failed_load_may_be_removed_and_not_kept)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Plan) earlier = fixture_plan(fixture, ROLLBACK(.last = 1));
    fixture_sql(fixture,
                "UPDATE {LoadManagement.LoadLog} SET LoadStatus = 'FAILED' WHERE Pipeline = 'p2'");
    fixture_expect_no_apply(fixture, earlier, ERROR_STALE, "stale");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "failed-load", SECOND);
    fixture_do(fixture, ROLLBACK(.last = 2));
    sample_expect_state(fixture, "1|ann|1|2999-01-01 00:00:00\n2|bob|1|2999-01-01 00:00:00\n"
                                 "keys 2, watermark 2026-02-28T11:00:00");
}
END_TEST

START_TEST(history_before_an_overwrite_is_gone)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture,
                "UPDATE {LoadManagement.LoadLog} SET LoadType = 'OVERWRITE' WHERE Pipeline = 'p2';"
                "DELETE FROM {ODS.Customer} WHERE ETL_Date < '" SECOND "'");
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT(FIRST)), "history-gone", "OVERWRITE");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 2), "history-gone", "OVERWRITE");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_unblocked(plan->checks);
}
END_TEST

START_TEST(history_before_an_archive_purge_is_gone)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_log(fixture, 4, "ARCHIVING", "SUCCEEDED");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "history-gone", "Archiving");
}
END_TEST

START_TEST(history_before_a_reset_is_gone)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture,
                "DELETE FROM {ODS.Customer} WHERE ETL_Date < '" THIRD "';"
                "INSERT INTO {LoadManagement.DeletedLoads} (ProcessID, TableName, AppUSer, Status)"
                " VALUES ('x1', 'Customer', 'factory', 'Succeeded')");
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT("2026-03-02 12:00:00")), "history-gone",
                           "reset");
}
END_TEST

START_TEST(the_lake_and_the_archive_are_warned_of)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(
        fixture,
        "UPDATE {LoadManagement.UsedTables} SET DataPlatform = 'SQL,DL', ArchivingDays = 30");
    g_autoptr(Plan) plan = fixture_plan(
        fixture, _i == 0 ? ROLLBACK(.last = 1) : REQUEST(ACTION_RESET, .tables = LIST(CUSTOMER)));
    expect_unblocked(plan->checks);
    expect_warning(plan->checks, "archive", "Parquet");
    expect_warning(plan->checks, "lake-feed", "spResetLakeIndex @Target = N'Customer'");
}
END_TEST

START_TEST(only_additional_tables_may_have_several_current_rows)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture,
                "UPDATE {ODS.Customer} SET ETL_EndDate = '2999-01-01 00:00:00', IsCurrent = 1");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "broken-result", "keys: 1");
    fixture_sql(fixture, "UPDATE {LoadManagement.UsedTables} SET LoadType = 'ADDITIONAL'");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {ODS.Customer}", "3");
}
END_TEST

START_TEST(a_lack_in_the_bookkeeping_is_named)
{
    static const struct {
        const char *sql;
        const char *words;
    } lacks[] = {
        {"ALTER TABLE {LoadManagement.UsedTables} DROP COLUMN LatestRecord",
         "no column LatestRecord"},
        {"ALTER TABLE {LoadManagement.UsedTables} DROP COLUMN DeltaColumn", "no DeltaColumn"},
        {"UPDATE {LoadManagement.UsedTables} SET DeltaColumn = 'Modified, Gone'",
         "no delta column Gone"},
        {"UPDATE {LoadManagement.UsedTables} SET LatestRecord = 'Mar 2 2026 2:00PM'", "format"},
        {"INSERT INTO {LoadManagement.UsedTables} SELECT * FROM {LoadManagement.UsedTables}",
         "several rows"},
        {"ALTER TABLE {LoadManagement.SurrogateKeys} DROP COLUMN CreatedAt;"
         "ALTER TABLE {LoadManagement.SurrogateKeys} DROP COLUMN hashKey",
         "no time column"},
        {"ALTER TABLE {LoadManagement.SurrogateKeys} ADD UsedAt {time};"
         "ALTER TABLE {LoadManagement.SurrogateKeys} DROP COLUMN hashKey",
         "more than one time column"},
        {"ALTER TABLE {LoadManagement.SurrogateKeys} DROP COLUMN TableName", "no column TableName"},
    };
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, lacks[_i].sql);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", lacks[_i].words);
    fixture_do(fixture, ROLLBACK(.last = 1, .accept = LIST("loader-state")));
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {ODS.Customer}", "3");
}
END_TEST

START_TEST(the_watermarks_row_is_found_however_it_is_spelled)
{
    static const char *const changes[] = {
        "UPDATE {LoadManagement.UsedTables} SET ActualTableName = NULL, Source = NULL,"
        " SourceSchema = '', SourceTable = 'Customer' WHERE SourceTable = 'Cust'",
        "INSERT INTO {LoadManagement.UsedTables} (Source, DeltaColumn, LatestRecord)"
        " VALUES ('Customer', 'Modified', 'none')",
    };
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, changes[_i]);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_unblocked(plan->checks);
    ck_assert_ptr_nonnull(strstr(plan->script, "the watermark goes from 2026-03-02T14:00:00"));
}
END_TEST

START_TEST(the_later_run_is_the_latest_under_either_name)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_log(fixture, 4, "DELTA", "FAILED");
    fixture_sqlf(fixture,
                 "UPDATE {LoadManagement.LoadLog} SET TargetTable = 'ODS.Customer'"
                 " WHERE LoadStatus %s 'FAILED'",
                 _i == 0 ? "=" : "<>");
    ck_assert_int_eq(fixture_table(fixture, CUSTOMER)->latest->status, STATUS_FAILED);
}
END_TEST

START_TEST(a_log_without_its_status_is_warned_of)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "ALTER TABLE {LoadManagement.LoadLog} DROP COLUMN LoadStatus");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "log-incomplete", "LoadStatus");
    fixture_apply(fixture, plan);
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

/* A key of the kept load is stamped hours after it, and one of the removed load hours before. */
START_TEST(keys_between_two_loads_go_by_their_hash)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "UPDATE {LoadManagement.SurrogateKeys} SET CreatedAt = '2026-03-02 "
                         "12:00:00' WHERE intKey > 1");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT intKey FROM {LoadManagement.SurrogateKeys} ORDER BY 1",
                        "1\n2");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_sql(fixture,
                "UPDATE {LoadManagement.SurrogateKeys} SET hashKey = {x:ff} WHERE intKey = 3");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "between two loads");
}
END_TEST

START_TEST(a_table_without_open_rows_gets_the_loaders_marker)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autofree char *before = sample_state(fixture);
    fixture_sql(fixture,
                "CREATE TABLE {ODS.Other} (ETL_Date {time}, ETL_EndDate {time}, IsCurrent int);"
                "INSERT INTO {ODS.Other} VALUES ('" FIRST "', '2999-01-01 00:00:00', 1);"
                "UPDATE {ODS.Customer} SET ETL_EndDate = '2026-03-04 02:00:05.5', IsCurrent = 0 "
                "WHERE IsCurrent = 1");
    fixture_do(fixture, ROLLBACK(.last = 1));
    sample_expect_state(fixture, before);
}
END_TEST

void checks_add_tests(Suite *suite)
{
    fixture_add(suite, a_planned_or_running_load_blocks, 2, ON_ALL);
    fixture_add(suite, a_load_that_starts_after_the_plan_stops_it, 1, ON_ALL);
    fixture_add(suite, a_failed_load_may_be_removed_and_not_kept, 1, ON_ALL);
    fixture_add(suite, history_before_an_overwrite_is_gone, 1, ON_ALL);
    fixture_add(suite, history_before_an_archive_purge_is_gone, 1, ON_ALL);
    fixture_add(suite, history_before_a_reset_is_gone, 1, ON_ALL);
    fixture_add(suite, the_lake_and_the_archive_are_warned_of, 2, ON_ALL);
    fixture_add(suite, only_additional_tables_may_have_several_current_rows, 1, ON_ALL);
    fixture_add(suite, a_lack_in_the_bookkeeping_is_named, 8, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, the_watermarks_row_is_found_however_it_is_spelled, 2, ON_ALL);
    fixture_add(suite, the_later_run_is_the_latest_under_either_name, 2, ON_ALL);
    fixture_add(suite, a_log_without_its_status_is_warned_of, 1, ON_ALL);
    fixture_add(suite, keys_between_two_loads_go_by_their_hash, 1, ON_ALL);
    fixture_add(suite, a_table_without_open_rows_gets_the_loaders_marker, 1, ON_ALL);
}
