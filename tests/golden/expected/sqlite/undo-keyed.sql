/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000003-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "ODS.Customer",
      "layout": "yres",
      "shape": "versioned",
      "evidence": "loader",
      "assumes": [],
      "keeps": "2024-03-03 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 2,
      "restore": 3,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05"
      ],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
ODS.Customer: keep the load 2024-03-03 02:00:05. Bring back 2 loads.
Close 2 versions. Put back 3 versions.
Undo the rollback 00000003-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Set the watermark | LoadManagement.UsedTables | 1
Put surrogate keys back | LoadManagement.SurrogateKeys | 1
Close versions again | ODS.Customer | 2
Put versions back | ODS.Customer | 3
*/
-- ODS.Customer: keep the load 2024-03-03 02:00:05. Bring back 2 loads.
-- Close 2 versions. Put back 3 versions.
-- Undo the rollback 00000003-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
--
-- loadrewind undo on warehouse, by dba.
-- To run this script: sqlite3 DATABASE < FILE
.bail on
.timeout 5000

PRAGMA foreign_keys = ON;
-- A row in this table stops the script.
PRAGMA ignore_check_constraints = OFF;
CREATE TEMP TABLE IF NOT EXISTS refusal (why TEXT
    CONSTRAINT "loadrewind: stale plan" CHECK (why <> 'stale plan')
    CONSTRAINT "loadrewind: load running" CHECK (why <> 'load running')
    CONSTRAINT "loadrewind: already run" CHECK (why <> 'already run')
    CONSTRAINT "loadrewind: other database" CHECK (why <> 'other database')
    CONSTRAINT "loadrewind: blocked" CHECK (why IS NULL));

-- Record the action. This is committed on its own.
BEGIN IMMEDIATE;
INSERT INTO temp.refusal SELECT 'other database'
WHERE (SELECT d.file FROM pragma_database_list AS d WHERE d.name = 'main') <> 'warehouse';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO temp.refusal SELECT 'already run'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["ODS.Customer"]',
    'dba', NULL, NULL, NULL, '00000003-0000-4000-8000-000000000000', 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'Customer',
    '2024-03-03 02:00:05', 'dba', 'Initiating', 0, 0);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Running'
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
COMMIT;

-- The work, all in one transaction.
BEGIN EXCLUSIVE;
INSERT INTO temp.refusal SELECT 'already run'
WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.actions" AS a
    WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running');

-- 1. Lock and compare with the plan.
-- Stop if rows or columns have come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "ODS.Customer") <> 2;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('ODS.Customer')) <> 8;
-- Stop if a load has come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 2
    AND MAX(t."ETL_Date") = '2024-03-01 02:00:05'
    AND MAX(CASE WHEN t."ETL_EndDate" < '<far year>-01-01' THEN t."ETL_EndDate" END)
        IS NULL
    AND MAX(t."Customer_RowID") = 2
    THEN 0 ELSE 1 END
    FROM "ODS.Customer" AS t) = 1;
-- Stop if a load has been planned or started.
INSERT INTO temp.refusal SELECT 'load running'
WHERE (SELECT COUNT(*) FROM "LoadManagement.LoadLog" AS t
    WHERE LOWER(t."TargetTable") IN (LOWER('Customer'), LOWER('ODS.Customer'),
    LOWER('[ODS].[Customer]'))
    AND LOWER(t."LoadStatus") IN (LOWER('RUNNING'), LOWER('PLANNED'))) > 0;
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 3 AND COUNT(CASE WHEN s.structure IN (
    'LoadManagement.SurrogateKeys: intKey INTEGER, hashKey BLOB, jsonKey TEXT, TableName TEXT, CreatedAt DATETIME',
        'LoadManagement.UsedTables: Source TEXT, SourceSchema TEXT, SourceTable TEXT, ActualTableName TEXT, Active INT, LoadType TEXT, DeltaColumn TEXT, LatestRecord TEXT, DataPlatform TEXT, ArchivingDays INT',
        'ODS.Customer: Customer_RowID INTEGER, Id INT, Name TEXT, Modified DATETIME, ETL_Date DATETIME, ETL_EndDate DATETIME, IsCurrent INT, KeyHash BLOB') THEN 1 END) = 3 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('LoadManagement.UsedTables'), ('LoadManagement.SurrogateKeys'),
        ('ODS.Customer'))
    SELECT v.name || ': ' || (SELECT group_concat(c.name || ' ' || c.type, ', ')
        FROM pragma_table_xinfo(v.name) AS c) AS structure FROM v
    UNION ALL SELECT substr(m.sql, 1, 300) FROM sqlite_schema AS m
    WHERE m.type = 'trigger' AND m.tbl_name COLLATE NOCASE IN v
    UNION ALL SELECT m.name || '.' || f."from" || ' to ' || f."table" || ': ' || f.on_delete
    FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
    WHERE m.type = 'table' AND f."table" COLLATE NOCASE IN v) AS s) = 1;
-- Stop if rows have come that these would double.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "LoadManagement.SurrogateKeys" AS t
    WHERE LOWER(t."TableName") IN (LOWER('Customer'), LOWER('ODS.Customer'),
    LOWER('[ODS].[Customer]')) AND t."hashKey" IN (SELECT c."hashKey" FROM "loadrewind.undo_000000030000_3" AS c));
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Lock and compare with the plan', NULL, NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Set the watermark: LoadManagement.UsedTables, 1 row.
PRAGMA ignore_check_constraints = ON;
UPDATE OR ABORT "LoadManagement.UsedTables" AS t
SET "LatestRecord" = c."LatestRecord"
FROM "loadrewind.undo_000000030000_4" AS c
WHERE t."Source" = c."Source"
    AND t."SourceSchema" = c."SourceSchema"
    AND t."SourceTable" = c."SourceTable"
    AND t."ActualTableName" = c."ActualTableName"
    AND quote(t."Source") || iif(instr(t."Source", char(0)), hex(t."Source"), '') || ',' ||
    quote(t."SourceSchema") || iif(instr(t."SourceSchema", char(0)), hex(t."SourceSchema"), '') || ',' ||
    quote(t."SourceTable") || iif(instr(t."SourceTable", char(0)), hex(t."SourceTable"), '') || ',' ||
    quote(t."ActualTableName") || iif(instr(t."ActualTableName", char(0)), hex(t."ActualTableName"), '') || ',' ||
    quote(t."LatestRecord") || iif(instr(t."LatestRecord", char(0)), hex(t."LatestRecord"), '')
    = quote(c."Source") || iif(instr(c."Source", char(0)), hex(c."Source"), '') || ',' ||
    quote(c."SourceSchema") || iif(instr(c."SourceSchema", char(0)), hex(c."SourceSchema"), '') || ',' ||
    quote(c."SourceTable") || iif(instr(c."SourceTable", char(0)), hex(c."SourceTable"), '') || ',' ||
    quote(c."ActualTableName") || iif(instr(c."ActualTableName", char(0)), hex(c."ActualTableName"), '') || ',' ||
    quote('2024-02-28T11:00:00') || iif(instr('2024-02-28T11:00:00', char(0)), hex('2024-02-28T11:00:00'), '');
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Set the watermark', 'LoadManagement.UsedTables', 1, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Put surrogate keys back: LoadManagement.SurrogateKeys, 1 row.
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "LoadManagement.SurrogateKeys" ("intKey", "hashKey", "jsonKey", "TableName", "CreatedAt")
SELECT c."intKey", c."hashKey", c."jsonKey", c."TableName",
    c."CreatedAt"
FROM "loadrewind.undo_000000030000_3" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Put surrogate keys back', 'LoadManagement.SurrogateKeys', 1, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Close versions again: ODS.Customer, 2 rows.
PRAGMA ignore_check_constraints = ON;
UPDATE OR ABORT "ODS.Customer" AS t
SET "ETL_EndDate" = c."ETL_EndDate", "IsCurrent" = c."IsCurrent"
FROM "loadrewind.undo_000000030000_2" AS c
WHERE t."Customer_RowID" = c."Customer_RowID"
    AND quote(t."Customer_RowID") || ',' ||
    quote(t."Id") || ',' ||
    quote(t."Name") || iif(instr(t."Name", char(0)), hex(t."Name"), '') || ',' ||
    quote(t."Modified") || ',' ||
    quote(t."ETL_Date") || ',' ||
    quote(t."ETL_EndDate") || ',' ||
    quote(t."IsCurrent") || ',' ||
    quote(t."KeyHash")
    = quote(c."Customer_RowID") || ',' ||
    quote(c."Id") || ',' ||
    quote(c."Name") || iif(instr(c."Name", char(0)), hex(c."Name"), '') || ',' ||
    quote(c."Modified") || ',' ||
    quote(c."ETL_Date") || ',' ||
    quote('2999-01-01 00:00:00') || ',' ||
    quote(1) || ',' ||
    quote(c."KeyHash");
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 2;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Close versions again', 'ODS.Customer', 2, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Put versions back: ODS.Customer, 3 rows.
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "ODS.Customer" ("Customer_RowID", "Id", "Name", "Modified", "ETL_Date",
    "ETL_EndDate", "IsCurrent", "KeyHash")
SELECT c."Customer_RowID", c."Id", c."Name", c."Modified",
    c."ETL_Date", c."ETL_EndDate", c."IsCurrent", c."KeyHash"
FROM "loadrewind.undo_000000030000_1" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 3;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Put versions back', 'ODS.Customer', 3, NULL);
SELECT 'Step 5 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind undo', g.logged_at, g.step,
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["ODS","Customer"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-01 02:00:05","newest_after":"2024-03-03 02:00:05","rows_before":2,"rows_after":5,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"loads":[]}],"changes":[{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark","stage":0,"backwards":true,"copy":"undo_000000030000_4","rows":1,"columns":[["Source","TEXT"],["SourceSchema","TEXT"],["SourceTable","TEXT"],["ActualTableName","TEXT"],["LatestRecord","TEXT"]],"key":["Source","SourceSchema","SourceTable","ActualTableName"],"set":{"LatestRecord":"2024-02-28T11:00:00"}},{"table":["LoadManagement","SurrogateKeys"],"owner":["ODS","Customer"],"role":"surrogates","stage":0,"backwards":true,"copy":"undo_000000030000_3","rows":1,"columns":[["intKey","INTEGER"],["hashKey","BLOB"],["jsonKey","TEXT"],["TableName","TEXT"],["CreatedAt","DATETIME"]],"key":["intKey"],"set":{}},{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000030000_2","rows":2,"columns":[["Customer_RowID","INTEGER"],["Id","INT"],["Name","TEXT"],["Modified","DATETIME"],["ETL_Date","DATETIME"],["ETL_EndDate","DATETIME"],["IsCurrent","INT"],["KeyHash","BLOB"]],"key":["Customer_RowID"],"set":{"ETL_EndDate":"2999-01-01 00:00:00","IsCurrent":"1"}},{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000030000_1","rows":3,"columns":[["Customer_RowID","INTEGER"],["Id","INT"],["Name","TEXT"],["Modified","DATETIME"],["ETL_Date","DATETIME"],["ETL_EndDate","DATETIME"],["IsCurrent","INT"],["KeyHash","BLOB"]],"key":["Customer_RowID"],"set":{}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
