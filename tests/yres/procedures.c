/* --method procedures, with our procedures and with stand-ins for a vendor's. */
#include "yres/sample.h"

#define AUDIT_ROW(status)                                                                          \
    "INSERT INTO LoadManagement.DeletedLoads (TableName, Status) VALUES (@HIS_TABLE, '" status "'" \
    ")"                                                                                            \
    ";"

static Fixture *with_stand_in(const char *printing, const char *executing)
{
    Fixture *fixture = sample_new();
    fixture_sqlf(
        fixture,
        "CREATE PROCEDURE LoadManagement.spRollback @Execute bit = 0, @HIS_TABLE nvarchar(1024),"
        " @DateTime datetime2, @AppUser nvarchar(4000) = 'Unknown' AS BEGIN"
        " IF @Execute = 0 BEGIN %s END ELSE BEGIN %s END END",
        printing, executing);
    return fixture;
}

START_TEST(our_procedures_roll_back_and_reset)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    g_autoptr(Plan) plan =
        fixture_plan(fixture, ROLLBACK(.last = 1, .procedures = true, .user = TEXT("a\nGO\n$(b)")));
    ck_assert(!plan->undoable);
    ck_assert_ptr_nonnull(strstr(plan->script, "NO UNDO"));
    ck_assert_ptr_nonnull(strstr(plan->script, "-- | DELETE FROM \"ODS\".\"Customer\""));
    fixture_apply(fixture, plan);
    sample_expect_state(fixture, sample_after_second);
    fixture_expect_rows(
        fixture, "SELECT AppUSer FROM {LoadManagement.DeletedLoads} WHERE Status = 'Succeeded'",
        "a\nGO\n$(b)");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "");
    fixture_do(fixture, REQUEST(ACTION_RESET, .tables = LIST(CUSTOMER), .procedures = true));
    sample_expect_state(fixture, "keys 2, watermark NULL");
}
END_TEST

START_TEST(our_checks_run_first)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_expect_no_plan(fixture, ROLLBACK(.last = 1, .procedures = true), ERROR_USAGE,
                           "loadrewind install");
    g_autoptr(Fixture) other = with_stand_in("PRINT 'x'", "DELETE FROM ODS.Customer");
    sample_log(other, 4, "DELTA", "RUNNING");
    fixture_expect_blocked(other, ROLLBACK(.last = 1, .procedures = true), "running-load", "");
    fixture_expect_no_plan(
        other, REQUEST(ACTION_ROLLBACK, .tables = LIST("Custmer"), .last = 1, .procedures = true),
        ERROR_USAGE, "Did you mean");
    fixture_sql(other, "UPDATE {LoadManagement.SurrogateKeys} SET CreatedAt = '2026-03-02 "
                       "02:01:00' WHERE intKey = 2");
    fixture_expect_blocked(other, ROLLBACK(.last = 1, .procedures = true), "loader-state",
                           "after its own stamp");
}
END_TEST

START_TEST(a_script_of_twenty_thousand_characters_is_shown_whole)
{
    g_autoptr(Fixture) fixture =
        with_stand_in(_i == 0 ? "DECLARE @n int = 0; WHILE @n < 5 BEGIN PRINT REPLICATE(N'é', "
                                "4000); SET @n = @n + 1; END; PRINT 'end'"
                              : "PRINT REPLICATE(N'é', 4000)",
                      "PRINT 'x'");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .procedures = true));
    g_autoptr(GString) whole = g_string_new(" ");
    for (int i = 0; i < (_i == 0 ? 20000 : 4000); i++)
        g_string_append(whole, "é");
    g_string_append(whole, _i == 0 ? "end\n" : "\n");
    ck_assert_ptr_nonnull(strstr(plan->script, whole->str));
    ck_assert_int_eq(checks_find(plan->checks, "script-cut") != NULL, _i == 1);
}
END_TEST

START_TEST(a_quiet_failure_is_found_out)
{
    static const struct {
        const char *executing;
        ErrorCode code;
        const char *words;
    } failures[] = {
        {AUDIT_ROW("Failed: disk full"), ERROR_FAILED, "disk full"},
        {AUDIT_ROW("Succeeded"), ERROR_FAILED, "as it was before"},
        {"PRINT 'nothing'", ERROR_FAILED, "no outcome"},
        {"THROW 50000, 'raised', 1", ERROR_FAILED, "raised"},
        {"DELETE FROM ODS.Customer WHERE ETL_Date > @DateTime;" AUDIT_ROW("Succeeded"),
         ERROR_OUTCOME_UNKNOWN, "neither"},
    };
    g_autoptr(Fixture) fixture = with_stand_in("PRINT 'x'", failures[_i].executing);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .procedures = true));
    fixture_expect_no_apply(fixture, plan, failures[_i].code, failures[_i].words);
}
END_TEST

START_TEST(a_login_with_execute_alone_goes_by_the_returned_log)
{
    g_autoptr(Fixture) fixture = with_stand_in(
        "PRINT 'x'",
        "SELECT CASE WHEN @HIS_TABLE = 'Customer' AND @DateTime = '2026-03-02T12:00:00'"
        " THEN 0 ELSE 8 END AS returnCode, 'no such table' AS errorMessage");
    g_autofree char *login = fixture_use_new_login(fixture);
    fixture_sqlf(fixture, "GRANT EXECUTE ON LoadManagement.spRollback TO %s", login);
    fixture_expect_no_plan(fixture, ROLLBACK(.last = 1, .procedures = true), ERROR_USAGE, "--to");
    g_autoptr(Plan) plan =
        fixture_plan(fixture, ROLLBACK(.to = TEXT("2026-03-02 12:00:00"), .procedures = true));
    expect_warning(plan->checks, "unchecked", "no check has run");
    fixture_apply(fixture, plan);
    g_autoptr(Plan) wrong =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("Other"),
                                      .to = TEXT("2026-03-02 12:00:00"), .procedures = true));
    fixture_expect_no_apply(fixture, wrong, ERROR_OUTCOME_UNKNOWN, "no such table");
}
END_TEST

void procedures_add(Suite *suite)
{
    fixture_add(suite, our_procedures_roll_back_and_reset, 1, ON_SQLSERVER);
    fixture_add(suite, our_checks_run_first, 1, ON_SQLSERVER);
    fixture_add(suite, a_script_of_twenty_thousand_characters_is_shown_whole, 2, ON_SQLSERVER);
    fixture_add(suite, a_quiet_failure_is_found_out, 5, ON_SQLSERVER);
    fixture_add(suite, a_login_with_execute_alone_goes_by_the_returned_log, 1, ON_SQLSERVER);
}
