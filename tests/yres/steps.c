/* The steps of the procedures, on columns of every time type and on tables that bar them. */
#include "yres/sample.h"

#define HOURLY "ODS.Hourly"
#define DROP_HOURLY "DROP TABLE IF EXISTS ODS.Hourly"
#define BACK REQUEST(ACTION_ROLLBACK, .tables = LIST(HOURLY), .last = 1, .procedures = true)
#define CALL_FOR_SECOND "EXEC LoadManagement.spRollback 1, 'Customer', '2026-03-02T02:00:05'"

/* One key, changed at two and at three o'clock, and one that came at three. */
static void create_hourly(Fixture *fixture, const char *end_type, const char *offset)
{
    fixture_sql(fixture, DROP_HOURLY);
    fixture_sqlf(fixture,
                 "CREATE TABLE ODS.Hourly (n int, ETL_Date datetimeoffset, ETL_EndDate %s,"
                 " IsCurrent bit, KeyHash varbinary(8))",
                 end_type);
    fixture_sqlf(fixture,
                 "INSERT INTO ODS.Hourly SELECT n, CAST(a AS datetimeoffset), CAST(b AS "
                 "datetimeoffset), c, h FROM (VALUES"
                 " (1, '2026-03-01T01:00:00%1$s', '2026-03-01T02:00:00%1$s', 0, 0x01),"
                 " (2, '2026-03-01T02:00:00%1$s', '2026-03-01T03:00:00%1$s', 0, 0x01),"
                 " (3, '2026-03-01T03:00:00%1$s', '2999-01-01T00:00:00+00:00', 1, 0x01),"
                 " (4, '2026-03-01T03:00:00%1$s', '2999-01-01T00:00:00+00:00', 1, 0x02))"
                 " AS v(n, a, b, c, h)",
                 offset);
}

static void install_documented_steps(Fixture *fixture)
{
    fixture_sql(
        fixture,
        "CREATE PROCEDURE LoadManagement.spRollback @Execute bit, @HIS_TABLE nvarchar(1024),"
        " @DateTime datetime2, @AppUser nvarchar(4000) AS BEGIN"
        " IF @Execute = 0 OR @HIS_TABLE <> 'Hourly' RETURN;"
        " DELETE FROM ODS.Hourly WHERE ETL_Date > @DateTime;"
        " UPDATE ODS.Hourly SET IsCurrent = 1, ETL_EndDate = '2999-01-01'"
        " WHERE ETL_EndDate > @DateTime AND IsCurrent <> 1;"
        " INSERT INTO LoadManagement.DeletedLoads (ProcessID, TableName, Status)"
        " VALUES (NEWID(), @HIS_TABLE, 'Succeeded'); END");
}

/* Ours, the first release's, or the vendor's. */
static Fixture *with_procedures(int whose)
{
    Fixture *fixture = whose == 2 ? sample_new() : sample_new_installed();
    if (whose == 1)
        sample_install_first_edition(fixture);
    if (whose == 2)
        install_documented_steps(fixture);
    return fixture;
}

START_TEST(stamps_with_an_offset_are_cut_at_the_kept_load)
{
    g_autoptr(Fixture) fixture = with_procedures(MIN(_i, 2));
    create_hourly(fixture, "datetimeoffset", _i < 3 ? "-05:00" : "+05:30");
    fixture_sql(fixture, "CREATE TABLE {STAGE.Hourly} (n int)");
    fixture_do(fixture, BACK);
    fixture_expect_rows(fixture, "SELECT n, IsCurrent FROM ODS.Hourly ORDER BY n", "1|0\n2|1");
}
END_TEST

START_TEST(a_plan_blocks_where_the_procedure_would_take_other_rows)
{
    g_autoptr(Fixture) fixture = with_procedures(2);
    create_hourly(fixture, "datetime2", "-05:00");
    fixture_expect_blocked(fixture, BACK, "ambiguous-boundary", "--method script");
    fixture_sql(fixture, "UPDATE ODS.Customer SET IsCurrent = 1 WHERE Name = 'bob'");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1, .procedures = true), "ambiguous-boundary",
                           "IsCurrent");
}
END_TEST

static void expect_one_offset_to_be_refused(Fixture *fixture)
{
    create_hourly(fixture, "datetime2", "-05:00");
    expect_failure(fixture->db, "EXEC LoadManagement.spRollback 1, 'Hourly', '2026-03-01T07:00:00'",
                   ERROR_FAILED, "only one has an offset");
}

static void expect_local_keys_to_go_by_hash(Fixture *fixture)
{
    create_hourly(fixture, "datetimeoffset", "-05:00");
    fixture_sql(
        fixture,
        "INSERT INTO LoadManagement.SurrogateKeys (hashKey, TableName, CreatedAt) VALUES"
        " (0x01, 'Hourly', '2026-03-01T01:00:00'), (0x02, 'Hourly', '2026-03-01T03:00:00')");
    fixture_sql(fixture, "EXEC LoadManagement.spRollback 1, 'Hourly', '2026-03-01T07:00:00'");
    fixture_expect_rows(
        fixture, "SELECT intKey FROM LoadManagement.SurrogateKeys WHERE TableName = 'Hourly'", "4");
}

static void expect_a_rounded_end_to_stay(Fixture *fixture, int which)
{
    fixture_sql(fixture, DROP_HOURLY);
    fixture_sqlf(
        fixture,
        "CREATE TABLE ODS.Hourly (n int, ETL_Date datetime2(6), ETL_EndDate %s, IsCurrent bit)",
        which == 0 ? "datetime" : "datetime2(0)");
    fixture_sqlf(fixture,
                 "INSERT INTO ODS.Hourly VALUES (1, '2026-03-01T01:00:00', '%s', 0),"
                 " (2, '2026-03-01T02:00:00.5096', '2026-03-01T03:00:00', 0),"
                 " (3, '2026-03-01T03:00:00', '2999-01-01T00:00:00', 1)",
                 which == 0 ? "2026-03-01T02:00:00.510" : "2026-03-01T02:00:01");
    fixture_sql(fixture, "EXEC LoadManagement.spRollback 1, 'Hourly', '2026-03-01T02:00:00.5096'");
    fixture_expect_rows(fixture, "SELECT n, IsCurrent FROM ODS.Hourly ORDER BY n", "1|0\n2|1");
}

static const struct {
    const char *first, *second; /* the delta columns' values in the kept load */
    const char *type, *old;     /* of LatestRecord */
    const char *expected;
} watermarks[] = {
#define ZONED "CAST('2026-03-01T10:00:00-05:00' AS datetimeoffset)"
    {ZONED, ZONED, "datetime2", "'2026-03-02T16:00:00'", "2026-03-01 10:00:00"},
    {ZONED, ZONED, "datetime", "'2026-03-02T16:00:00'", "2026-03-01 10:00:00"},
    {ZONED, ZONED, "nvarchar(50)", "'2026-03-02T16:00:00'", "2026-03-01T10:00:00"},
    {ZONED, ZONED, "nvarchar(50)", "'20260302160000'", "20260301100000"},
    {ZONED, ZONED, "nvarchar(50)", "'2026-03-02T21:00:00Z'", "2026-03-01T15:00:00Z"},
    {ZONED, ZONED, "nvarchar(50)", "'2026-03-02 16:00:00.000 -04:00'",
     "2026-03-01 11:00:00.000 -04:00"},
    {"CAST('2026-03-01T09:00:00' AS datetime)", "CAST('2026-03-01T10:00:00.1236' AS datetime2)",
     "nvarchar(50)", "'2026-03-02 16:00:00'", "2026-03-01 10:00:00.1236"},
    {"CAST('2026-03-01T09:00:00' AS datetime2)", "CAST('2026-03-01T10:00:00.003' AS datetime)",
     "nvarchar(50)", "'2026-03-02 16:00:00'", "2026-03-01 10:00:00.003"},
    {"CAST('2026-03-01T10:00:00.25' AS datetime2)", "CAST(NULL AS datetime2)", "datetime",
     "'2026-03-02T16:00:00'", "2026-03-01 10:00:00.25"},
};

static void expect_watermark(Fixture *fixture, size_t which)
{
    fixture_sql(fixture, DROP_HOURLY);
    fixture_sqlf(fixture,
                 "SELECT %s AS a, %s AS b, CAST('2026-03-01T02:00:00' AS datetime2) AS ETL_Date,"
                 " CAST('2999-01-01' AS datetime2) AS ETL_EndDate, 1 AS IsCurrent INTO ODS.Hourly",
                 watermarks[which].first, watermarks[which].second);
    fixture_sqlf(
        fixture,
        "DROP TABLE LoadManagement.UsedTables;"
        "CREATE TABLE LoadManagement.UsedTables (LatestRecord %s, Source {text}, SourceSchema "
        "{text},"
        " SourceTable {text}, ActualTableName {text}, LoadType {text}, DeltaColumn {text})",
        watermarks[which].type);
    fixture_sqlf(fixture,
                 "INSERT INTO LoadManagement.UsedTables VALUES (%s, 'a', 'b', 'c', 'Hourly', "
                 "'DELTA', 'a,b')",
                 watermarks[which].old);
    fixture_sql(fixture, "EXEC LoadManagement.spRollback 1, 'Hourly', '2026-03-01T02:00:00'");
    g_autofree char *dump = fixture_dump(fixture, "LoadManagement.UsedTables");
    *strchr(dump, '|') = '\0';
    ck_assert_str_eq(dump, watermarks[which].expected);
}

START_TEST(the_procedure_goes_by_hash_without_a_time)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    fixture_sql(fixture, "SELECT intKey + 0 AS intKey, hashKey, TableName INTO dbo.k FROM "
                         "LoadManagement.SurrogateKeys;"
                         "DROP TABLE LoadManagement.SurrogateKeys");
    fixture_sql(fixture, "SELECT * INTO LoadManagement.SurrogateKeys FROM dbo.k");
    fixture_sql(fixture, "INSERT INTO LoadManagement.SurrogateKeys VALUES (8, 0x03, 'Other'), (9, "
                         "0x09, 'Customer')");
    fixture_do(fixture, ROLLBACK(.last = 1, .procedures = true));
    fixture_expect_rows(fixture, "SELECT intKey FROM LoadManagement.SurrogateKeys ORDER BY 1",
                        "1\n2\n8\n9");
    fixture_expect_rows(
        fixture,
        "SELECT DeletedRecords FROM LoadManagement.DeletedLoads WHERE Status = 'Succeeded'", "2");
}
END_TEST

static void expect_no_cascade(Fixture *fixture)
{
    fixture_sql(fixture, "CREATE TABLE dbo.Sale (Customer bigint);"
                         "ALTER TABLE dbo.Sale ADD CONSTRAINT sold FOREIGN KEY (Customer)"
                         " REFERENCES ODS.Customer (Customer_RowID) ON DELETE CASCADE");
    fixture_sql(fixture, "INSERT INTO dbo.Sale VALUES (1)");
    expect_failure(fixture->db, "EXEC LoadManagement.spReset 1, 'Customer'", ERROR_FAILED,
                   "cascade");
    fixture_sql(fixture,
                "UPDATE dbo.Sale SET Customer = NULL; EXEC LoadManagement.spReset 1, 'Customer'");
    fixture_expect_table(fixture, CUSTOMER, "");
    fixture_expect_table(fixture, "dbo.Sale", "NULL\n");
}

/* Babelfish lacks the catalogs of policies and of indexed views, so tables stand in for them. */
static Fixture *with_mock_catalogs(void)
{
    Fixture *fixture = sample_new_installed();
    g_autoptr(Rows) rows = db_query(fixture->db,
                                    "SELECT definition FROM sys.sql_modules WHERE object_id = "
                                    "OBJECT_ID('LoadManagement.spLoadrewind')",
                                    NULL);
    ck_assert_ptr_nonnull(rows);
    g_autoptr(GString) text = g_string_new(rows_text(rows, 0, 0));
    ck_assert_uint_eq(g_string_replace(text, "@Babelfish = 0", "1 = 1", 0), 2);
    g_string_replace(text, "sys.security_", "dbo.security_", 0);
    g_string_replace(text, "sys.dm_sql_referencing_entities(@Object, N''OBJECT'')",
                     "dbo.referencing", 0);
    g_string_replace(text, "sys.views", "sys.tables", 0);
    g_string_replace(text, "'VIEW DEFINITION') = 0", "'VIEW DEFINITION') = 2", 0);
    fixture_sql(fixture, "DROP PROCEDURE LoadManagement.spLoadrewind;"
                         "CREATE TABLE dbo.security_policies (object_id int, is_enabled bit);"
                         "CREATE TABLE dbo.security_predicates (object_id int, target_object_id "
                         "int, predicate_type int);"
                         "CREATE TABLE dbo.referencing (referencing_id int PRIMARY KEY)");
    fixture_sql(fixture, text->str);
    return fixture;
}

static void expect_a_policy_to_stop_it(Fixture *fixture, int which)
{
    static const char *const tables[] = {CUSTOMER, "LoadManagement.SurrogateKeys",
                                         "LoadManagement.UsedTables"};
    g_autofree char *before = sample_state(fixture);
    fixture_sqlf(fixture,
                 "INSERT INTO dbo.security_policies VALUES (%1$d, 1);"
                 "INSERT INTO dbo.security_predicates VALUES (%1$d, OBJECT_ID('%2$s'), 0)",
                 which, tables[which]);
    expect_failure(fixture->db, CALL_FOR_SECOND, ERROR_FAILED, "row-level security");
    sample_expect_state(fixture, before);
    fixture_sql(fixture, "UPDATE dbo.security_policies SET is_enabled = 0");
}

static void expect_an_indexed_view_to_bar_truncate(Fixture *fixture)
{
    fixture_sql(fixture, "INSERT INTO dbo.referencing VALUES (OBJECT_ID('dbo.referencing'));"
                         "EXEC LoadManagement.spReset 1, 'Customer'");
    fixture_expect_rows(fixture,
                        "SELECT spStep, message3 FROM Config.ProcessLog WHERE spStep LIKE 'Empty%'",
                        "Empty the table (its identity carries on)|3");
    sample_expect_state(fixture, "keys 2, watermark NULL");
}

static void expect_a_lock_to_time_out(Fixture *fixture)
{
    g_autoptr(Db) loader = fixture_connect(fixture);
    g_autofree char *before = sample_state(fixture);
    expect_rows(loader, "BEGIN TRANSACTION; UPDATE ODS.Customer SET Name = Name", "");
    expect_failure(fixture->db, "SET LOCK_TIMEOUT -1; EXEC LoadManagement.spReset 1, 'Customer'",
                   fixture->babelfish ? ERROR_LOCK_TIMEOUT : ERROR_FAILED, "");
    expect_rows(loader, "ROLLBACK", "");
    fixture_expect_rows(fixture, "SELECT @@TRANCOUNT, @@LOCK_TIMEOUT", "0|-1");
    sample_expect_state(fixture, before);
}

/* These share a connection, as Babelfish takes many seconds to parse the procedure for each. */
START_TEST(the_procedure_takes_times_of_every_type)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    expect_one_offset_to_be_refused(fixture);
    /* Babelfish does not round a value that it casts to DATETIME. */
    for (int which = fixture->babelfish ? 1 : 0; which < 2; which++)
        expect_a_rounded_end_to_stay(fixture, which);
    expect_local_keys_to_go_by_hash(fixture);
    fixture_sql(fixture, "DELETE FROM LoadManagement.SurrogateKeys");
    for (size_t which = 0; which < G_N_ELEMENTS(watermarks); which++)
        expect_watermark(fixture, which);
}
END_TEST

START_TEST(a_reset_neither_waits_for_ever_nor_cascades)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    expect_a_lock_to_time_out(fixture);
    expect_no_cascade(fixture);
}
END_TEST

START_TEST(the_procedures_heed_policies_and_indexed_views)
{
    g_autoptr(Fixture) fixture = with_mock_catalogs();
    for (int which = 0; which < 3; which++)
        expect_a_policy_to_stop_it(fixture, which);
    fixture_sql(fixture, CALL_FOR_SECOND);
    sample_expect_state(fixture, sample_after_second);
    expect_an_indexed_view_to_bar_truncate(fixture);
}
END_TEST

void steps_add(Suite *suite)
{
    fixture_add(suite, stamps_with_an_offset_are_cut_at_the_kept_load, 4, ON_SQLSERVER);
    fixture_add(suite, a_plan_blocks_where_the_procedure_would_take_other_rows, 1, ON_SQLSERVER);
    fixture_add(suite, the_procedure_takes_times_of_every_type, 1, ON_SQLSERVER);
    fixture_add(suite, a_reset_neither_waits_for_ever_nor_cascades, 1, ON_SQLSERVER);
    fixture_add(suite, the_procedures_heed_policies_and_indexed_views, 1, ON_SQLSERVER);
    fixture_add(suite, the_procedure_goes_by_hash_without_a_time, 1, ON_SQLSERVER);
}
