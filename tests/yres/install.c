/* `install`, and the procedures that it creates, called as Data Factory would call them. */
#include "yres/sample.h"

START_TEST(install_is_for_sql_server)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_expect_no_plan(fixture, REQUEST(ACTION_INSTALL), ERROR_USAGE, "SQL Server");
    fixture_expect_no_plan(fixture, ROLLBACK(.last = 1, .procedures = true), ERROR_USAGE,
                           "SQL Server");
}
END_TEST

START_TEST(install_creates_what_is_missing_once)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "DROP TABLE {Config.ProcessLog}");
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_INSTALL));
    ck_assert_uint_eq(plan->steps->len, 4);
    ck_assert(!fixture_has_table(fixture, "Config.ProcessLog"));
    fixture_apply(fixture, plan);
    g_autoptr(Plan) again = fixture_plan(fixture, REQUEST(ACTION_INSTALL));
    ck_assert(again->idle);
    fixture_expect_rows(
        fixture,
        "SELECT LOWER(name) FROM sys.all_parameters"
        " WHERE object_id = OBJECT_ID('LoadManagement.spRollback') ORDER BY parameter_id",
        "@execute\n@his_table\n@datetime\n@appuser");
    fixture_sql(fixture, "EXEC LoadManagement.spRollback 1, 'Customer', '2026-03-02T02:00:05'");
    sample_expect_state(fixture, sample_after_second);
    expect_failure(fixture->db, "DELETE FROM Config.ProcessLog", ERROR_FAILED, "insert only");
}
END_TEST

START_TEST(install_upgrades_its_own_and_leaves_the_rest)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    fixture_sql(fixture,
                "DROP PROCEDURE LoadManagement.spReset; DROP PROCEDURE LoadManagement.spRollback");
    fixture_sql(fixture, "CREATE PROCEDURE LoadManagement.spReset AS SELECT 'theirs'");
    fixture_sql(fixture, "CREATE PROCEDURE LoadManagement.spRollback @Execute bit AS BEGIN\n"
                         "-- Installed by loadrewind, edition 0.\nSELECT 'old' END");
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_INSTALL));
    expect_warning(plan->checks, "not-ours", "spReset");
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "EXEC LoadManagement.spReset", "theirs");
    fixture_sql(fixture, "EXEC LoadManagement.spRollback 1, 'Customer', '2026-03-02T02:00:05'");
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(install_upgrades_the_first_release)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    sample_install_first_edition(fixture);
    g_autoptr(Plan) outdated = fixture_plan(fixture, ROLLBACK(.last = 1, .procedures = true));
    expect_warning(outdated->checks, "outdated", "loadrewind install");
    expect_unblocked(outdated->checks);
    fixture_sql(fixture, "ALTER TABLE {LoadManagement.SurrogateKeys} ADD UsedAt datetime2");
    expect_failure(fixture->db,
                   "EXEC LoadManagement.spRollback 1, 'Customer', '2026-03-02T02:00:05'",
                   ERROR_FAILED, "exactly one time column");

    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_INSTALL));
    ck_assert_uint_eq(plan->steps->len, 3);
    ck_assert_ptr_nonnull(
        strstr(plan->script, "Upgrade the procedure LoadManagement.spLoadrewind"));
    fixture_apply(fixture, plan);
    g_autoptr(Plan) again = fixture_plan(fixture, REQUEST(ACTION_INSTALL));
    ck_assert(again->idle);
    fixture_sql(fixture, "EXEC LoadManagement.spRollback 1, 'Customer', '2026-03-02T02:00:05'");
    sample_expect_state(fixture, sample_after_second);
    g_autoptr(Plan) current =
        fixture_plan(fixture, REQUEST(ACTION_RESET, .tables = LIST(CUSTOMER), .procedures = true));
    ck_assert_ptr_null(checks_find(current->checks, "outdated"));
}
END_TEST

START_TEST(install_names_the_rights_that_it_lacks)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree char *login = fixture_use_new_login(fixture);
    fixture_expect_blocked(fixture, REQUEST(ACTION_INSTALL), "permission",
                           "db_owner (for CREATE SCHEMA LoadManagement");
}
END_TEST

START_TEST(install_names_a_column_that_the_procedures_lack)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_expect_blocked(fixture, REQUEST(ACTION_INSTALL), "loader-state", "errorNumber");
}
END_TEST

START_TEST(the_procedures_print_by_default)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    g_autofree char *before = sample_state(fixture);
    g_autoptr(GString) printed = expect_notices(fixture->db);
    fixture_sql(
        fixture,
        "EXEC LoadManagement.spRollback @HIS_TABLE = 'customer', @DateTime = '2026-03-02T02:00:05';"
        "EXEC LoadManagement.spReset @HIS_TABLE = '[ODS].[Customer]'");
    ck_assert_ptr_nonnull(strstr(printed->str, "-- 4. Set the watermark"));
    ck_assert_ptr_nonnull(strstr(printed->str, "TRUNCATE TABLE \"ODS\".\"Customer\""));
    sample_expect_state(fixture, before);
    fixture_expect_rows(fixture,
                        "SELECT DISTINCT AppUSer, Status FROM {LoadManagement.DeletedLoads}",
                        "Unknown|Deletion script printed");
}
END_TEST

START_TEST(the_procedures_refuse_a_null_or_unknown_table)
{
    static const char *const calls[][2] = {
        {"EXEC LoadManagement.spReset 1", "is NULL"},
        {"EXEC LoadManagement.spRollback 1, 'Unknown', '2999-12-31T23:59:59'",
         "no history table Unknown"},
        {"EXEC LoadManagement.spReset 1, 'UsedTables'", "no history table"},
        {"EXEC LoadManagement.spReset 1, 'Customer; DROP TABLE ODS.Customer --%s'",
         "no history table"},
        {"EXEC LoadManagement.spRollback 1, 'Customer', NULL", "@DateTime is NULL"},
    };
    g_autoptr(Fixture) fixture = sample_new_installed();
    g_autofree char *before = sample_state(fixture);
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        expect_failure(fixture->db, calls[i][0], ERROR_FAILED, calls[i][1]);
    sample_expect_state(fixture, before);
    fixture_expect_rows(
        fixture, "SELECT COUNT(*) FROM {LoadManagement.DeletedLoads} WHERE Status LIKE 'Failed: %'",
        "5");
    fixture_expect_rows(fixture,
                        "SELECT COUNT(*) FROM {Monitoring.LS_Trans} WHERE Process = 'Maintenance' "
                        "AND Status = 'FAILED'",
                        "5");
}
END_TEST

START_TEST(a_failing_last_step_takes_the_others_back)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    g_autofree char *before = sample_state(fixture);
    fixture_sql(fixture, "ALTER TABLE {LoadManagement.UsedTables} ADD CONSTRAINT late CHECK "
                         "(LatestRecord > '2026-03-02')");
    expect_failure(fixture->db,
                   "EXEC LoadManagement.spRollback 1, 'Customer', '2026-03-02T02:00:05'",
                   ERROR_FAILED, "late");
    sample_expect_state(fixture, before);
    fixture_expect_rows(fixture, "SELECT LEFT(Status, 7) FROM {LoadManagement.DeletedLoads}",
                        "Failed:");
    fixture_expect_rows(fixture, "SELECT spStep, returnCode FROM {Config.ProcessLog}",
                        "Set the watermark|8");
}
END_TEST

START_TEST(the_procedures_quote_names_and_keep_a_datetime_load)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    fixture_sql(fixture, "CREATE TABLE ODS.\"O'Neil x]\" (n int IDENTITY, ETL_Date datetime, "
                         "ETL_EndDate datetime, IsCurrent bit);"
                         "INSERT INTO ODS.\"O'Neil x]\" VALUES ('2026-03-01T02:00:00.003', "
                         "'2026-03-02T02:00:00', NULL),"
                         " ('2026-03-02T02:00:00', '2999-01-01T00:00:00', 1)");
    fixture_sql(fixture,
                "EXEC LoadManagement.spRollback 1, 'O''Neil x]', '2026-03-01T02:00:00.003'");
    fixture_expect_rows(fixture, "SELECT n, IsCurrent, YEAR(ETL_EndDate) FROM ODS.\"O'Neil x]\"",
                        "1|1|2999");
    fixture_sql(fixture, "EXEC LoadManagement.spReset 1, 'O''Neil x]'");
    fixture_expect_rows(
        fixture,
        "INSERT INTO ODS.\"O'Neil x]\" (IsCurrent) VALUES (1); SELECT n FROM ODS.\"O'Neil x]\"",
        "1");
}
END_TEST

void install_add(Suite *suite)
{
    fixture_add(suite, install_is_for_sql_server, 1, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, install_creates_what_is_missing_once, 1, ON_SQLSERVER);
    fixture_add(suite, install_upgrades_its_own_and_leaves_the_rest, 1, ON_SQLSERVER);
    fixture_add(suite, install_upgrades_the_first_release, 1, ON_SQLSERVER);
    fixture_add(suite, install_names_the_rights_that_it_lacks, 1, ON_SQLSERVER);
    fixture_add(suite, install_names_a_column_that_the_procedures_lack, 1, ON_SQLSERVER);
    fixture_add(suite, the_procedures_print_by_default, 1, ON_SQLSERVER);
    fixture_add(suite, the_procedures_refuse_a_null_or_unknown_table, 1, ON_SQLSERVER);
    fixture_add(suite, a_failing_last_step_takes_the_others_back, 1, ON_SQLSERVER);
    fixture_add(suite, the_procedures_quote_names_and_keep_a_datetime_load, 1, ON_SQLSERVER);
}
