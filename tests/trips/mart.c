#include "trips/mart.h"

#include "yres/sample.h"

static const char star_pair[] =
    "CREATE TABLE {mart.d#} (sk {identity}, id int NOT NULL, name {text}, since {time} NOT NULL,"
    " till {time} NULL, UNIQUE (id, since));"
    "INSERT INTO {mart.d#} (id, name, since, till) VALUES (1, 'a', '" FIRST "', '" SECOND "'),"
    " (2, 'b', '" FIRST "', '" THIRD "'), (1, 'c', '" SECOND "', NULL),"
    " (2, 'd', '" THIRD "', NULL), (3#, 'e', '" THIRD "', NULL);"
    "CREATE TABLE {mart.f#} (sk int REFERENCES {mart.d#} (sk), amount int, batch_id int);"
    "INSERT INTO {mart.f#} VALUES (1, 5, 1), (2, 6, 1), (3, 7, 2), (4, #, 3), (1, 9, 3);";

static const char yres_table[] =
    "CREATE TABLE {ODS.t#} (t#_RowID {identity}, Id int, Name {text}, Modified {time},"
    " ETL_Date {time}, ETL_EndDate {time}, IsCurrent int, KeyHash {binary});"
    "INSERT INTO {ODS.t#} (Id, Name, Modified, ETL_Date, ETL_EndDate, IsCurrent, KeyHash)"
    " SELECT Id, Name, Modified, ETL_Date, ETL_EndDate, IsCurrent, KeyHash FROM {ODS.Customer}"
    " ORDER BY Customer_RowID;"
    "INSERT INTO {LoadManagement.UsedTables} (Source, SourceSchema, SourceTable, ActualTableName,"
    " Active, LoadType, DeltaColumn, LatestRecord)"
    " VALUES ('ERP', 'dbo', 's#', 't#', 1, 'DELTA', 'Modified', '2026-03-02T14:00:00');"
    "INSERT INTO {LoadManagement.SurrogateKeys} (hashKey, TableName, CreatedAt) SELECT hashKey,"
    " 't#', CreatedAt FROM {LoadManagement.SurrogateKeys} WHERE TableName = 'Customer';"
    "INSERT INTO {LoadManagement.LoadLog} (TargetTable, LoadType, WorkFlow, Pipeline, StartedAt,"
    " FinishedAt, LoadStatus) SELECT 't#', LoadType, WorkFlow, Pipeline, StartedAt,"
    " FinishedAt, LoadStatus FROM {LoadManagement.LoadLog} WHERE TargetTable = 'Customer';";

void mart_grow(Fixture *fixture, MartKind kind, int first, int end)
{
    for (int i = first; i < end; i += kind == MART_STAR ? 2 : 1) {
        g_autoptr(GString) sql = g_string_new(kind == MART_STAR ? star_pair : yres_table);
        g_autofree char *number = g_strdup_printf("%d", i);
        g_string_replace(sql, "#", number, 0);
        fixture_sql(fixture, sql->str);
    }
}

static Fixture *star_new(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {etl.runs} (id int, began {time}, ended {time}, status"
                         " varchar(12));INSERT INTO {etl.runs} VALUES"
                         " (1, '2026-03-01 02:00:00', '2026-03-01 02:10:00', 'OK'),"
                         " (2, '2026-03-02 02:00:00', '2026-03-02 02:10:00', 'OK'),"
                         " (3, '2026-03-03 02:00:00', '2026-03-03 02:10:00', 'OK')");
    fixture_config(
        fixture, "runs = { table = \"etl.runs\"; id = \"id\"; started = \"began\"; finished ="
                 " \"ended\"; status = \"status\"; succeeded = [\"OK\"]; rolled_back = \"GONE\"; };"
                 "tables = ({ match = \"mart.d*\"; valid_from = \"since\"; valid_to = \"till\";"
                 " key = \"{unique}\"; }, { match = \"mart.f*\"; load = \"batch_id\"; });");
    return fixture;
}

Fixture *mart_new(MartKind kind, int tables)
{
    Fixture *fixture = kind == MART_STAR ? star_new() : sample_new();
    mart_grow(fixture, kind, kind == MART_YRES, tables);
    return fixture;
}

const char *mart_tables(MartKind kind)
{
    return kind == MART_STAR ? "mart.*" : "ODS.*";
}

const char *mart_last_run(MartKind kind)
{
    return kind == MART_STAR ? "3" : "night-3";
}
