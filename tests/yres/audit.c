/* What our own scripts write to DeletedLoads, ProcessLog and the monitor. */
#include "actions/apply.h"
#include "actions/loads.h"
#include "yres/sample.h"

#define AUDIT "SELECT TableName, AppUSer, DeletedRecords, Status FROM {LoadManagement.DeletedLoads}"
#define STEPS                                                                                      \
    "SELECT COUNT(*) FROM {Config.ProcessLog} AS p"                                                \
    " JOIN {LoadManagement.DeletedLoads} AS d ON d.ProcessID = p.processID"

START_TEST(a_rollback_is_audited)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .user = TEXT("o'dba")));
    fixture_expect_rows(fixture, AUDIT, "");
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, AUDIT " WHERE DateFrom = '" SECOND "' AND DurationMS >= 0",
                        "Customer|o'dba|2|Succeeded");
    ck_assert_int_eq(fixture_number(fixture, STEPS " WHERE p.returnCode = 0"), plan->steps->len);
    fixture_expect_rows(
        fixture, "SELECT message3 FROM {Config.ProcessLog} WHERE spStep = 'Reopen versions'", "1");
}
END_TEST

START_TEST(a_namesake_leaves_the_other_tables_audit_row_alone)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(
        fixture,
        "DROP TABLE {LoadManagement.DeletedLoads};"
        "CREATE TABLE {LoadManagement.DeletedLoads} (ProcessID int, TableName {text},"
        " DateFrom {time}, AppUSer {text}, DeletedRecords int, DurationMS int, Status {text});"
        "CREATE TABLE {fact.Customer} (job int); INSERT INTO {fact.Customer} VALUES (1), (2)");
    fixture_rules(fixture, "{ match = \"fact.Customer\"; load = \"job\"; }");
    fixture_do(fixture, ROLLBACK(.last = 1, .user = TEXT("dba")));
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.Customer"), .last = 1,
                                .user = TEXT("dba")));
    fixture_expect_rows(fixture, AUDIT " ORDER BY ProcessID",
                        "Customer|dba|2|Succeeded\nfact.Customer|dba|1|Succeeded");
}
END_TEST

START_TEST(a_reset_is_audited_without_a_boundary)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_do(fixture, REQUEST(ACTION_RESET, .tables = LIST(CUSTOMER), .user = TEXT("dba")));
    fixture_expect_rows(fixture, AUDIT " WHERE DateFrom IS NULL", "Customer|dba|5|Succeeded");
    sample_expect_state(fixture, "keys 3, watermark NULL");
}
END_TEST

START_TEST(a_dry_run_is_audited_unless_read_only)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture->options.read_only = _i == 1;
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .user = TEXT("dba")));
    ck_assert(apply_note_dry_run(fixture->warehouse, plan, NULL));
    fixture_expect_rows(fixture, AUDIT, _i == 1 ? "" : "Customer|dba|2|Deletion script printed");
    ck_assert_int_eq(fixture_number(fixture, STEPS), _i == 1 ? 0 : 1);
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));
}
END_TEST

START_TEST(a_failure_outlives_its_transaction)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .user = TEXT("dba")));
    fixture_sql(fixture,
                "UPDATE {LoadManagement.UsedTables} SET LatestRecord = '2026-03-09T00:00:00'");
    g_autofree char *before = sample_state(fixture);
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "");
    sample_expect_state(fixture, before);
    fixture_expect_rows(fixture, AUDIT, "Customer|dba|0|Failed: Stale plan");
    ck_assert_int_eq(
        fixture_number(fixture, STEPS " WHERE p.returnCode = 8 AND p.errorMessage = 'Stale plan'"),
        1);
    fixture_expect_rows(
        fixture,
        "SELECT p.Target, s.Process, s.Status, s.\"log\" FROM {Monitoring.LS_Trans} AS s"
        " JOIN {Monitoring.LS_Pipeline} AS p ON p.PipelineID = s.PipelineID WHERE p.Process = "
        "'Maintenance'",
        "Customer|Maintenance|FAILED|Stale plan");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_uint_eq(timeline->loads->len, 3);
    g_autoptr(GPtrArray) jobs = loads_read_jobs(fixture->warehouse, NULL);
    ck_assert_uint_eq(jobs->len, 1);
    ck_assert_str_eq(((const Event *)jobs->pdata[0])->status, "FAILED");
}
END_TEST

START_TEST(audit_tables_of_other_shapes_are_filled_as_far_as_they_go)
{
    static const struct {
        const char *columns;
        const char *expected;
    } shapes[] = {
        {"ProcessID {identity}, TableName {text}, Status {text}, Site {text} NOT NULL, Seen {time} "
         "NOT NULL",
         "Succeeded\nSucceeded"},
        {"ProcessID int NOT NULL PRIMARY KEY, TableName {text}, Status varchar(7), Shard int NOT "
         "NULL",
         "Succeed\nSucceed"},
        {"TableName {text}, Status {text}, DateFrom {zoned}", "Succeeded\nSucceeded"},
    };
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture,
                "DROP TABLE {LoadManagement.DeletedLoads}; DROP TABLE {Config.ProcessLog}");
    fixture_sqlf(fixture,
                 "CREATE TABLE {LoadManagement.DeletedLoads} (%s);"
                 "CREATE TABLE {Config.ProcessLog} (processID int, logID int NOT NULL PRIMARY KEY, "
                 "spStep int, message1 varchar(5))",
                 shapes[_i].columns);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "audit-incomplete", "has no column");
    fixture_apply(fixture, plan);
    sample_expect_state(fixture, sample_after_second);
    ck_assert_int_eq(fixture_number(fixture, "SELECT COUNT(*) FROM {Config.ProcessLog}"),
                     plan->steps->len);
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    /* SQLite enforces no length. */
    fixture_expect_rows(fixture, "SELECT Status FROM {LoadManagement.DeletedLoads}",
                        fixture->engine == ENGINE_SQLITE ? "Succeeded\nSucceeded"
                                                         : shapes[_i].expected);
}
END_TEST

void audit_add(Suite *suite)
{
    fixture_add(suite, a_rollback_is_audited, 1, ON_ALL);
    fixture_add(suite, a_namesake_leaves_the_other_tables_audit_row_alone, 1, ON_ALL);
    fixture_add(suite, a_reset_is_audited_without_a_boundary, 1, ON_ALL);
    fixture_add(suite, a_dry_run_is_audited_unless_read_only, 2, ON_ALL);
    fixture_add(suite, a_failure_outlives_its_transaction, 1, ON_ALL);
    fixture_add(suite, audit_tables_of_other_shapes_are_filled_as_far_as_they_go, 3, ON_ALL);
}
