#include "yres/sample.h"

const char sample_after_second[] = "1|anna|1|2999-01-01 00:00:00\n"
                                   "1|ann|0|2026-03-02 02:00:05\n"
                                   "2|bob|1|2999-01-01 00:00:00\n"
                                   "keys 2, watermark 2026-03-01T12:30:00";

static void create_books(Fixture *fixture)
{
    fixture_sql(
        fixture,
        "CREATE TABLE {LoadManagement.UsedTables} (Source {text}, SourceSchema {text},"
        " SourceTable {text}, ActualTableName {text}, Active int, LoadType {text},"
        " DeltaColumn {text}, LatestRecord {text}, DataPlatform {text}, ArchivingDays int);"
        "CREATE TABLE {LoadManagement.SurrogateKeys} (intKey {identity}, hashKey {binary},"
        " jsonKey {text}, TableName {text}, CreatedAt {time});"
        "CREATE TABLE {LoadManagement.LoadLog} (RowId {identity}, TargetTable {text},"
        " LoadType {text}, WorkFlow {text}, Pipeline {text}, PlannedAt {time}, StartedAt {time},"
        " FinishedAt {time}, LoadStatus {text}, Error {text});"
        "CREATE TABLE {LoadManagement.DeletedLoads} (ProcessID {text}, TableName {text},"
        " DateFrom {time}, AppUSer {text}, DeletedRecords int, DurationMS int, Status {text});"
        "CREATE TABLE {Monitoring.LS_Pipeline} (WorkflowID {text}, PipelineID {text},"
        " PipelineName {text}, Process {text}, Target {text}, DateTime {time}, Started_by {text},"
        " LoadType {text}, CopiedRows int, ETLDate {time});"
        "CREATE TABLE {Monitoring.LS_Trans} (PipelineID {text}, \"Rows\" int, Step {text},"
        " DateTime {time}, Status {text}, Process {text}, \"log\" {text});"
        "CREATE TABLE {Config.ProcessLog} (processID {text}, logID {identity},"
        " \"timestamp\" {time}, appUser {text}, spName {text}, spStep {text}, returnCode int,"
        " message1 {text}, message2 {text}, message3 {text}, dbUser {text}, errorMessage {text})");
}

void sample_log(Fixture *fixture, int day, const char *type, const char *status)
{
    const bool ended = !g_str_equal(status, "RUNNING") && !g_str_equal(status, "PLANNED");
    g_autofree char *finished = g_strdup_printf("'2026-03-%02d 02:05:00'", day);
    fixture_sqlf(fixture,
                 "INSERT INTO {LoadManagement.LoadLog} (TargetTable, LoadType, WorkFlow, Pipeline,"
                 " StartedAt, FinishedAt, LoadStatus) VALUES ('Customer', '%s', 'night-%d', 'p%d',"
                 " '2026-03-%02d 02:00:00', %s, '%s')",
                 type, day, day, day, ended ? finished : "NULL", status);
}

static void fill_monitor(Fixture *fixture, int day, int added, int changed)
{
    sample_log(fixture, day, "DELTA", "SUCCEEDED");
    fixture_sqlf(fixture,
                 "INSERT INTO {Monitoring.LS_Pipeline} (WorkflowID, PipelineID, Process, Target,"
                 " DateTime, LoadType, CopiedRows, ETLDate) VALUES ('night-%1$d', 'p%1$d', 'Load',"
                 " 'Customer', '2026-03-0%1$d 02:00:01', 'DELTA', 10, '2026-03-0%1$d 02:00:05');"
                 "INSERT INTO {Monitoring.LS_Trans} (PipelineID, \"Rows\", Step, DateTime, Status)"
                 " VALUES ('p%1$d', %2$d, 'New rows', '2026-03-0%1$d 02:01:00', 'SUCCEEDED'),"
                 " ('p%1$d', %3$d, 'Delta rows', '2026-03-0%1$d 02:02:00', 'SUCCEEDED'),"
                 " ('p%1$d', 0, 'Closed rows', '2026-03-0%1$d 02:03:00', 'SUCCEEDED')",
                 day, added, changed);
}

static void fill(Fixture *fixture)
{
    fixture_sql(
        fixture,
        "CREATE TABLE {ODS.Customer} (Customer_RowID {identity}, Id int, Name {text},"
        " Modified {time}, ETL_Date {time}, ETL_EndDate {time}, IsCurrent int, KeyHash {binary});"
        "INSERT INTO {ODS.Customer} (Id, Name, Modified, ETL_Date, ETL_EndDate, IsCurrent, KeyHash)"
        " VALUES (1, 'ann', '2026-02-27 10:00:00', '" FIRST "', '" SECOND "', 0, {x:01}),"
        " (2, 'bob', '2026-02-28 11:00:00', '" FIRST "', '" THIRD "', 0, {x:02}),"
        " (1, 'anna', '2026-03-01 12:30:00', '" SECOND "', '2999-01-01 00:00:00', 1, {x:01}),"
        " (2, 'bobby', '2026-03-02 13:00:00', '" THIRD "', '2999-01-01 00:00:00', 1, {x:02}),"
        " (3, 'cy', '2026-03-02 14:00:00', '" THIRD "', '2999-01-01 00:00:00', 1, {x:03});"
        "INSERT INTO {LoadManagement.UsedTables} (Source, SourceSchema, SourceTable,"
        " ActualTableName, Active, LoadType, DeltaColumn, LatestRecord)"
        " VALUES ('ERP', 'dbo', 'Cust', 'Customer', 1, 'DELTA', 'Modified', '2026-03-02T14:00:00');"
        "INSERT INTO {LoadManagement.SurrogateKeys} (hashKey, TableName, CreatedAt) VALUES"
        " ({x:01}, 'Customer', '" FIRST "'), ({x:02}, 'Customer', '" FIRST "'),"
        " ({x:03}, 'Customer', '" THIRD "')");
    fill_monitor(fixture, 1, 2, 0);
    fill_monitor(fixture, 2, 0, 1);
    fill_monitor(fixture, 3, 1, 1);
}

Fixture *sample_new(void)
{
    Fixture *fixture = fixture_new();
    create_books(fixture);
    fill(fixture);
    return fixture;
}

Fixture *sample_new_installed(void)
{
    Fixture *fixture = fixture_new();
    fixture_do(fixture, REQUEST(ACTION_INSTALL));
    fill(fixture);
    return fixture;
}

void sample_install_first_edition(Fixture *fixture)
{
    g_autofree char *path =
        g_build_filename(g_getenv("LOADREWIND_TEST_SOURCE"), "tests/yres/edition1.sql", NULL);
    g_autofree char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    g_autoptr(GString) sql = g_string_new(strchr(text, '\n') + 1);
    if (fixture->babelfish) {
        g_string_replace(sql, "WITH EXECUTE AS OWNER", "", 0);
        g_string_replace(
            sql,
            "N'DECLARE @one int; SELECT TOP (1) @one = 1 FROM ', @Object, N' WITH (TABLOCKX, "
            "HOLDLOCK);'",
            "N'ALTER TABLE ', @Object, N' ADD CONSTRAINT loadrewind_lock CHECK (1 = 1); ',"
            " N'ALTER TABLE ', @Object, N' DROP CONSTRAINT loadrewind_lock;'",
            0);
    }
    fixture_sql(fixture,
                "DROP PROCEDURE LoadManagement.spReset; DROP PROCEDURE LoadManagement.spRollback;"
                "DROP PROCEDURE LoadManagement.spLoadrewind");
    g_auto(GStrv) batches = g_strsplit(sql->str, "\nGO\n", -1);
    for (GStrv batch = batches; *batch != NULL; batch++)
        fixture_sql(fixture, *batch);
}

void sample_set(Fixture *fixture, const char *setting, const char *value)
{
    if (!fixture_has_table(fixture, "Config.Settings"))
        fixture_sql(fixture,
                    "CREATE TABLE {Config.Settings} (SettingName {text}, SettingValue {text})");
    fixture_sqlf(fixture, "INSERT INTO {Config.Settings} VALUES ('%s', '%s')", setting, value);
}

char *sample_state(Fixture *fixture)
{
    g_autofree char *dump = fixture_dump(fixture, CUSTOMER);
    g_auto(GStrv) rows = g_strsplit(g_strchomp(dump), "\n", -1);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (GStrv row = rows; *row != NULL; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "|", -1);
        g_ptr_array_add(lines, g_strjoin("|", cells[1], cells[2], cells[6], cells[5], NULL));
    }
    g_autofree char *versions = fixture_sorted(lines);
    g_autofree char *sql = fixture_expand(
        fixture, "SELECT (SELECT COUNT(*) FROM {LoadManagement.SurrogateKeys}), LatestRecord"
                 " FROM {LoadManagement.UsedTables} WHERE SourceTable = 'Cust'");
    g_autoptr(Rows) books = db_query(fixture->db, sql, NULL);
    ck_assert_ptr_nonnull(books);
    return g_strdup_printf("%skeys %s, watermark %s", versions, rows_text(books, 0, 0),
                           rows_text(books, 0, 1) != NULL ? rows_text(books, 0, 1) : "NULL");
}

void sample_expect_state(Fixture *fixture, const char *state)
{
    g_autofree char *actual = sample_state(fixture);
    ck_assert_str_eq(actual, state);
}
