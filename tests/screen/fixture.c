#include "screen/fixture.h"

#include "screen/tmux.h"
#include "support/runner.h"

#define DAY1 "'2024-03-01 02:00:00'"
#define DAY2 "'2024-03-02 02:00:00'"
#define DAY3 "'2024-03-03 02:00:00'"
#define OPEN "'2999-01-01 00:00:00'"
#define HISTORY_COLUMNS                                                                            \
    "ETL_Date DATETIME2, ETL_EndDate DATETIME2, IsCurrent BIT, KeyHash BLOB, RowHash BLOB"

static const char history_tables[] =
    "CREATE TABLE \"ODS.Customer\" (Customer_RowID INTEGER PRIMARY KEY, CustomerID INTEGER,"
    "  Name TEXT, City TEXT, " HISTORY_COLUMNS ");"
    "INSERT INTO \"ODS.Customer\" VALUES"
    "  (1, 1, 'Ada', 'Delft', " DAY1 ", " DAY2 ", 0, x'01', x'11'),"
    "  (2, 2, 'Bram', 'Gouda', " DAY1 ", " DAY3 ", 0, x'02', x'12'),"
    "  (3, 1, 'Ada', 'Leiden', " DAY2 ", " OPEN ", 1, x'01', x'13'),"
    "  (4, 2, 'Bram', 'Nowhere', " DAY3 ", " OPEN ", 1, x'02', x'14'),"
    "  (5, 3, 'Cleo', 'Breda', " DAY3 ", " OPEN ", 1, x'03', x'15');"
    "CREATE TABLE \"ODS.Product\" (Product_RowID INTEGER PRIMARY KEY, Name TEXT, " HISTORY_COLUMNS
    ");"
    "INSERT INTO \"ODS.Product\" VALUES (1, 'Bolt', " DAY1 ", " OPEN ", 1, x'01', x'11'),"
    "  (2, 'Nut', " DAY3 ", " OPEN ", 1, x'02', x'12');"
    "CREATE VIEW \"Report.Current\" AS SELECT Name FROM \"ODS.Customer\" WHERE IsCurrent = 1;";

static const char bookkeeping[] =
    "CREATE TABLE \"LoadManagement.UsedTables\" (Source TEXT, SourceSchema TEXT, SourceTable TEXT,"
    "  ActualTableName TEXT PRIMARY KEY, Active BIT, LoadType TEXT, DeltaColumn TEXT,"
    "  LatestRecord TEXT, DataPlatform TEXT);"
    "INSERT INTO \"LoadManagement.UsedTables\" VALUES"
    "  ('ERP', 'dbo', 'Customer', 'Customer', 1, 'FULL', NULL, NULL, 'DWH'),"
    "  ('ERP', 'dbo', 'Product', 'Product', 1, 'DELTA', 'Name', 'Nut', 'DWH');"
    "CREATE TABLE \"LoadManagement.LoadLog\" (RowId INTEGER PRIMARY KEY, TargetTable TEXT,"
    "  LoadType TEXT, WorkFlow TEXT, Pipeline TEXT, PlannedAt DATETIME2, StartedAt DATETIME2,"
    "  FinishedAt DATETIME2, LoadStatus TEXT, Error TEXT);"
    "INSERT INTO \"LoadManagement.LoadLog\""
    "  SELECT NULL, column1, 'FULL', 'nightly', column2, column3, column3,"
    "         datetime(column3, '+42 seconds'), iif(column4 IS NULL, 'SUCCEEDED', 'FAILED'), "
    "column4"
    "  FROM (VALUES ('Customer', 'c1', " DAY1 ", NULL), ('Customer', 'c2', " DAY2 ", NULL),"
    "    ('Customer', 'c3', " DAY3 ", NULL), ('Product', 'p1', " DAY1 ", NULL),"
    "    ('Product', 'p3', " DAY3 ", 'The source hung up.'));"
    "CREATE TABLE \"Monitoring.LS_Trans\" (PipelineID TEXT, \"Rows\" INTEGER, Step TEXT,"
    "  DateTime DATETIME2, Status TEXT, Process TEXT, log TEXT);"
    "INSERT INTO \"Monitoring.LS_Trans\""
    "  VALUES ('c3', 77, 'Copy page 1', " DAY3 ", 'SUCCEEDED', 'Load', NULL);"
    "CREATE TABLE \"LoadManagement.DeletedLoads\" (ProcessID TEXT, TableName TEXT,"
    "  DateFrom DATETIME2, AppUSer TEXT, DeletedRecords INTEGER, DurationMS INTEGER, Status TEXT);";

static const char batch_table[] =
    "CREATE TABLE \"fact.Sales\" (id INTEGER PRIMARY KEY, job INTEGER, run INTEGER, cycle INTEGER);"
    "INSERT INTO \"fact.Sales\" VALUES (1, 1, 70, 1), (2, 1, 70, 1), (3, 2, 71, 1), (4, 2, 71, 1),"
    "  (5, 3, 71, 2), (6, 3, 71, 2), (7, 3, 71, 2);";

static const char rules[] =
    "tables = (\n"
    "  { match = \"ODS.Customer\"; key = [\"CustomerID\"]; feeds = [\"Sales cube\"]; },\n"
    "  { match = \"fact.*\"; load = \"job\"; run = \"run\"; cycle = \"cycle\";\n"
    "    pending = \"0\"; reload = [\"sh\", \"reload\"]; }\n"
    ");\n";

static Db *db;

Db *fixture_db(void)
{
    return db;
}

void fixture_execute(const char *sql)
{
    expect_rows(db, sql, "");
}

void fixture_configure(const char *url, const char *settings)
{
    g_autofree char *text =
        g_strdup_printf("profiles = { dwh = { url = \"%s\"; %s }; };\n%s", url, settings, rules);
    g_free(runner_write("config", text, -1));
}

static void set_up(void)
{
    g_autofree char *path = runner_write("warehouse.db", "", 0);
    db = expect_open(path, (DbOptions){.lock_timeout_ms = 10000});
    fixture_execute("PRAGMA synchronous = OFF");
    fixture_execute(history_tables);
    fixture_execute(bookkeeping);
    fixture_execute(batch_table);
    fixture_configure(path, "");
}

static void tear_down(void)
{
    tmux_finish();
    g_clear_pointer(&db, db_close);
}

TCase *fixture_case(Suite *suite, const char *name)
{
    TCase *group = runner_case(suite, name);
    tcase_add_checked_fixture(group, set_up, tear_down);
    return group;
}

void fixture_expect_customers(int load)
{
    static const char *const states[] = {
        "1|Delft|2999-01-01|1\n2|Gouda|2999-01-01|1",
        "1|Delft|2024-03-02|0\n2|Gouda|2999-01-01|1\n3|Leiden|2999-01-01|1",
        "1|Delft|2024-03-02|0\n2|Gouda|2024-03-03|0\n3|Leiden|2999-01-01|1\n"
        "4|Nowhere|2999-01-01|1\n5|Breda|2999-01-01|1",
    };
    expect_rows(db,
                "SELECT Customer_RowID, City, date(ETL_EndDate), IsCurrent"
                " FROM \"ODS.Customer\" ORDER BY 1",
                states[load - 1]);
}

void fixture_select(const char *table)
{
    g_autofree char *selected = g_strdup_printf("> \\Q%s\\E ", table);
    tmux_expect_gone("to read");
    tmux_keys("/");
    tmux_enter(table);
    tmux_expect(selected);
    tmux_keys("Escape");
    tmux_expect_gone("Tables \\d+/");
}

void fixture_open(const char *table)
{
    g_autofree char *title = g_strdup_printf("Loads: \\Q%s\\E .*\n.* Status +New", table);
    tmux_keys("/");
    tmux_enter(table);
    tmux_keys_expect("Enter", title);
    tmux_expect("b roll back to here");
}

void fixture_plan_rollback(void)
{
    fixture_open("ODS.Customer");
    tmux_keys_expect("j b", "Dry run. Rows: delete 2, reopen 1. Can be undone.");
}

void fixture_confirm(const char *confirmation)
{
    tmux_keys_expect("a", "to apply it:");
    tmux_enter(confirmation);
}

void fixture_apply(const char *confirmation)
{
    fixture_confirm(confirmation);
    tmux_expect("^ Applied\\.");
}
