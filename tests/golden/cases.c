#include "golden/cases.h"

#define DAY_1 "'2024-03-01 02:00:05'"
#define DAY_2 "'2024-03-02 02:00:05'"
#define DAY_3 "'2024-03-03 02:00:05'"
#define DAY_4 "'2024-03-04 02:00:05'"
#define OPEN "'2999-01-01 00:00:00'"

#define YRES LIST("ODS.Customer")
#define PRODUCT LIST("dim.product")
#define SALE LIST("fact.sale")
#define FACTS LIST("fact.*")
#define MART LIST("mart.*")
#define ROLLBACK(...) REQUEST(ACTION_ROLLBACK, __VA_ARGS__)

/* On T-SQL, `install` makes these. */
static const char yres_books_sql[] =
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
    " message1 {text}, message2 {text}, message3 {text}, dbUser {text}, errorMessage {text})";

static const char yres_table_sql[] =
    "CREATE TABLE {ODS.Customer} (Customer_RowID {identity}, Id int, Name {text},"
    " Modified {time}, ETL_Date {time}, ETL_EndDate {time}, IsCurrent int, KeyHash {binary});"
    "INSERT INTO {ODS.Customer} (Id, Name, Modified, ETL_Date, ETL_EndDate, IsCurrent, KeyHash)"
    " VALUES (1, 'ann', '2024-02-27 10:00:00', " DAY_1 ", " DAY_2 ", 0, {x:01}),"
    " (2, 'bob', '2024-02-28 11:00:00', " DAY_1 ", " DAY_3 ", 0, {x:02}),"
    " (1, 'anna', '2024-03-01 12:30:00', " DAY_2 ", " OPEN ", 1, {x:01}),"
    " (2, 'bobby', '2024-03-02 13:00:00', " DAY_3 ", " OPEN ", 1, {x:02}),"
    " (3, 'cy', '2024-03-02 14:00:00', " DAY_3 ", " OPEN ", 1, {x:03});"
    "INSERT INTO {LoadManagement.UsedTables} (Source, SourceSchema, SourceTable,"
    " ActualTableName, Active, LoadType, DeltaColumn, LatestRecord)"
    " VALUES ('ERP', 'dbo', 'Cust', 'Customer', 1, 'DELTA', 'Modified', '2024-03-02T14:00:00');"
    "INSERT INTO {LoadManagement.SurrogateKeys} (hashKey, TableName, CreatedAt) VALUES"
    " ({x:01}, 'Customer', " DAY_1 "), ({x:02}, 'Customer', " DAY_1 "),"
    " ({x:03}, 'Customer', " DAY_3 ");"
    "INSERT INTO {LoadManagement.LoadLog} (TargetTable, LoadType, WorkFlow, Pipeline, LoadStatus,"
    " StartedAt, FinishedAt) VALUES"
    " ('Customer', 'DELTA', 'w1', 'p1', 'SUCCEEDED', '2024-03-01 02:00', '2024-03-01 02:05'),"
    " ('Customer', 'DELTA', 'w2', 'p2', 'SUCCEEDED', '2024-03-02 02:00', '2024-03-02 02:05'),"
    " ('Customer', 'DELTA', 'w3', 'p3', 'SUCCEEDED', '2024-03-03 02:00', '2024-03-03 02:05')";

/* The last load of dim.product is under a fifth of the table, so its rows are found by key. */
static const char versioned_tables[] =
    "CREATE TABLE {dim.product} (sk {identity}, id int, changed int, valid_from {time},"
    " valid_to {time} NULL);"
    "INSERT INTO {dim.product} (id, changed, valid_from, valid_to) VALUES"
    " (1, 10, " DAY_1 ", " DAY_2 "), (2, 11, " DAY_1 ", " DAY_2 "), (3, 12, " DAY_1 ", " DAY_3 "),"
    " (4, 13, " DAY_1 ", NULL), (1, 20, " DAY_2 ", NULL), (2, 21, " DAY_2 ", NULL),"
    " (3, 30, " DAY_3 ", NULL);"
    "CREATE TABLE {dim.price} (product bigint REFERENCES {dim.product} (sk), cents int);"
    "INSERT INTO {dim.price} VALUES (1, 100), (5, 110), (7, 300);"
    "CREATE TABLE {etl.marks} (table_name {text} PRIMARY KEY, mark_value int NULL);"
    "INSERT INTO {etl.marks} VALUES ('dim.product', 30), ('other', 99);"
    "CREATE TABLE {dim.contract} (id int NOT NULL, valid_from {date} NOT NULL,"
    " valid_to {date} NULL, loaded_at {time}, PRIMARY KEY (id, valid_from));"
    "INSERT INTO {dim.contract} VALUES (1, '2020-01-01', '2021-06-01', " DAY_1 "),"
    " (2, '2022-01-01', NULL, " DAY_1 "), (1, '2021-06-01', NULL, " DAY_2 ");"
    "CREATE TABLE {dim.note} (body {text}, valid_from {time}, valid_to {time}, is_current {bit});"
    "INSERT INTO {dim.note} VALUES ('a', " DAY_1 ", " DAY_2 ", {false}),"
    " ('b', " DAY_1 ", " OPEN ", {true}), ('c', " DAY_2 ", " OPEN ", {true})";

static const char batch_tables[] =
    "CREATE TABLE {fact.sale} (id {identity}, amount int, job int, run_id {text} NULL);"
    "INSERT INTO {fact.sale} (amount, job, run_id) VALUES (10, 1, 'a'), (11, 1, 'a'),"
    " (20, 2, 'b'), (21, 2, 'b'), (30, 3, 'b'), (40, 4, 'c');"
    "CREATE TABLE {fact.refund} (amount int, job int, run_id {text} NULL);"
    "INSERT INTO {fact.refund} VALUES (1, 1, 'a'), (2, 2, 'b'), (2, 2, 'b')";

static const char pending_rows[] = "INSERT INTO {fact.sale} (amount, job) VALUES (50, 0);"
                                   "INSERT INTO {fact.refund} (amount, job) VALUES (5, 0), (5, 0)";

static const char product_load[] =
    "UPDATE {dim.product} SET valid_to = " DAY_4 " WHERE id = 4;"
    "INSERT INTO {dim.product} (id, changed, valid_from) VALUES (4, 40, " DAY_4 ");"
    "UPDATE {etl.marks} SET mark_value = 40 WHERE table_name = 'dim.product'";

static const char mart_tables[] =
    "CREATE TABLE {mart.item} (id {identity}, code {text} NOT NULL UNIQUE, price int);"
    "INSERT INTO {mart.item} (code, price) VALUES ('a', 10), ('b', 20), ('c', 30);"
    "CREATE TABLE {mart.tag} (item bigint REFERENCES {mart.item} (id), tag {text});"
    "INSERT INTO {mart.tag} VALUES (1, 'x'), (1, 'x')";

static const char mart_load[] =
    "UPDATE {mart.item} SET price = 0 WHERE id = 1; DELETE FROM {mart.item} WHERE id = 2;"
    "INSERT INTO {mart.item} (code, price) VALUES ('d', 40); INSERT INTO {mart.tag} VALUES (1, "
    "'x')";

const char cases_rules[] =
    "{ match = \"dim.product\"; valid_from = \"valid_from\"; valid_to = \"valid_to\"; key = \"id\";"
    "  watermark = { delta = [\"changed\"]; table = \"etl.marks\"; value = \"mark_value\";"
    "                name = \"table_name\"; };"
    "  children = ({ table = \"dim.price\"; column = \"product\"; parent_column = \"sk\"; }); },"
    "{ match = \"dim.contract\"; valid_from = \"valid_from\"; valid_to = \"valid_to\";"
    "  loaded_at = \"loaded_at\"; key = \"id\"; },"
    "{ match = \"dim.note\"; valid_from = \"valid_from\"; valid_to = \"valid_to\";"
    "  current = \"is_current\"; },"
    "{ match = \"fact.*\"; load = \"job\"; pending = \"0\"; run = \"run_id\";"
    "  reload = [\"load-facts\", \"--again\"]; }";

const Case cases_all[] = {
    {"install", REQUEST(ACTION_INSTALL), .except = ON_SQLITE | ON_POSTGRESQL, .apply = true},
    {"books", .sql = yres_books_sql, .except = ON_SQLSERVER},
    {"yres", .sql = yres_table_sql},
    {"versions", .sql = versioned_tables},
    {"batches", .sql = batch_tables},
    {"start", .sql = "CREATE VIEW {dim.products} AS SELECT id FROM {dim.product}"},

    {"rollback-yres", .request = ROLLBACK(.tables = YRES, .last = 1, .reason = TEXT("it's bad"))},
    {"rollback-gather", ROLLBACK(.tables = YRES, .last = 1), .gather = true},
    {"rollback-no-undo", .request = ROLLBACK(.tables = YRES, .last = 1, .no_undo = true)},
    {"rollback-rebuild", ROLLBACK(.tables = YRES, .last = 1, .no_undo = true), .rebuild = true},
    {"rollback-by-key", .request = ROLLBACK(.tables = PRODUCT, .last = 1)},
    {"rollback-by-predicate", .request = ROLLBACK(.tables = PRODUCT, .last = 2)},
    {"rollback-loaded-at", .request = ROLLBACK(.tables = LIST("dim.contract"), .last = 1)},
    {"rollback-batch", .request = ROLLBACK(.tables = SALE, .to = TEXT("2"))},
    {"rollback-batch-rebuild", ROLLBACK(.tables = SALE, .last = 3, .no_undo = true),
     .rebuild = true},
    {"rollback-run", .request = ROLLBACK(.run = TEXT("b"))},
    {"rollback-blocked", .request = ROLLBACK(.tables = SALE, .last = 4)},
    {"rollback-accepted",
     .request = ROLLBACK(.tables = SALE, .last = 4, .accept = LIST("empties-table"))},
    {"rollback-idle", .request = ROLLBACK(.tables = SALE, .to = TEXT("4"))},
    {"reset-yres", .request = REQUEST(ACTION_RESET, .tables = YRES)},
    {"backout-middle", .request = REQUEST(ACTION_BACKOUT, .tables = FACTS, .load = TEXT("2"))},
    {"resnapshot", .request = REQUEST(ACTION_RESNAPSHOT, .tables = YRES)},
    {"procedures-rollback", ROLLBACK(.tables = YRES, .last = 1, .procedures = true),
     .except = ON_SQLITE | ON_POSTGRESQL},
    {"procedures-reset", REQUEST(ACTION_RESET, .tables = YRES, .procedures = true),
     .except = ON_SQLITE | ON_POSTGRESQL},

    {"guard-versions", REQUEST(ACTION_PROMOTE, .tables = PRODUCT), product_load,
     .guard = GUARD_FAILS},
    {"guard-promote", REQUEST(ACTION_PROMOTE, .tables = FACTS), pending_rows,
     .guard = GUARD_SUCCEEDS, .apply = true},
    {"undo-promote", .request = REQUEST(ACTION_UNDO)},
    {"backout-keep-set",
     REQUEST(ACTION_BACKOUT, .tables = SALE, .load = TEXT("3"), .keep_set = true), .apply = true},
    {"repeat", .request = REQUEST(ACTION_REPEAT, .tables = SALE)},
    {"guard-pending", REQUEST(ACTION_PROMOTE, .tables = FACTS), pending_rows, .guard = GUARD_FAILS},
    {"backout-pending", .request = REQUEST(ACTION_BACKOUT, .tables = FACTS)},

    {"rollback-two-loads", ROLLBACK(.tables = YRES, .last = 2), .apply = true},
    {"undo-keyed", .request = REQUEST(ACTION_UNDO)},
    {"rollback-crossed-out",
     .request = ROLLBACK(.tables = YRES, .to = TEXT("2024-03-02 02:00:05"))},
    {"rollback-keyless", ROLLBACK(.tables = LIST("dim.note"), .last = 1), .apply = true},
    {"undo-keyless", .request = REQUEST(ACTION_UNDO)},
    {"reset-children", REQUEST(ACTION_RESET, .tables = PRODUCT), .apply = true},
    {"undo-reset", .request = REQUEST(ACTION_UNDO)},
    {"purge", .request = REQUEST(ACTION_PURGE)},

    {"backout-version",
     REQUEST(ACTION_BACKOUT, .tables = LIST("dim.contract"), .load = TEXT("2024-03-02 02:00:05")),
     "INSERT INTO {dim.contract} VALUES (3, '2023-01-01', NULL, " DAY_3 ")", .apply = false},
    {"checkpoint-first", REQUEST(ACTION_CHECKPOINT, .tables = MART), mart_tables, .apply = true},
    {"checkpoint-later", REQUEST(ACTION_CHECKPOINT, .tables = MART, .keep = 1), mart_load,
     .apply = false},
    {"rollback-checkpoint", ROLLBACK(.tables = MART, .last = 1), .apply = true},
    {"undo-checkpoint", .request = REQUEST(ACTION_UNDO)},
    {"checkpoint-drop", .request = REQUEST(ACTION_CHECKPOINT, .tables = MART, .drops = true)},
    {0},
};
