/* JSON
{
  "kind": "reset",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 402,
  "undoes": null,
  "tables": [
    {
      "name": "ODS.Customer",
      "layout": "yres",
      "shape": "versioned",
      "evidence": "loader",
      "assumes": [],
      "keeps": null,
      "delete": 5,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05",
        "2024-03-01 02:00:05"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
ODS.Customer: keep no load. Remove 3 loads.
Delete 5 versions.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
Can be undone: the copy takes about 402 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | ODS.Customer | 5
Delete versions | ODS.Customer | 5
Keep a copy | LoadManagement.UsedTables | 1
Set the watermark | LoadManagement.UsedTables | 1
*/
-- ODS.Customer: keep no load. Remove 3 loads.
-- Delete 5 versions.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
-- Can be undone: the copy takes about 402 bytes.
--
-- loadrewind reset on warehouse, by dba.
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
CREATE TABLE IF NOT EXISTS "loadrewind.format" (version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS "loadrewind.actions" (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    table_names TEXT NOT NULL, app_user TEXT NOT NULL, db_login TEXT,
    reason TEXT, accepted TEXT, undoes TEXT, status TEXT NOT NULL, error TEXT,
    started_at TEXT NOT NULL, finished_at TEXT, purged_at TEXT, manifest TEXT);
CREATE TABLE IF NOT EXISTS "loadrewind.log" (
    action_id TEXT NOT NULL, line INTEGER NOT NULL, logged_at TEXT NOT NULL,
    step TEXT NOT NULL, table_name TEXT, row_count INTEGER, detail TEXT,
    PRIMARY KEY (action_id, line));
INSERT INTO "loadrewind.format" (version)
SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.format");
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO temp.refusal SELECT 'already run'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'reset', '["ODS.Customer"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'Customer', 'dba',
    'Initiating', 0, 0);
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
WHERE (SELECT COUNT(*) FROM "ODS.Customer") <> 5;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('ODS.Customer')) <> 8;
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
    FROM (WITH v(name) AS (VALUES ('ODS.Customer'), ('LoadManagement.SurrogateKeys'),
        ('LoadManagement.UsedTables'))
    SELECT v.name || ': ' || (SELECT group_concat(c.name || ' ' || c.type, ', ')
        FROM pragma_table_xinfo(v.name) AS c) AS structure FROM v
    UNION ALL SELECT substr(m.sql, 1, 300) FROM sqlite_schema AS m
    WHERE m.type = 'trigger' AND m.tbl_name COLLATE NOCASE IN v
    UNION ALL SELECT m.name || '.' || f."from" || ' to ' || f."table" || ': ' || f.on_delete
    FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
    WHERE m.type = 'table' AND f."table" COLLATE NOCASE IN v) AS s) = 1;
-- Stop if the identity counter has moved.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT coalesce(max(s.seq), 0) FROM sqlite_sequence AS s WHERE s.name = 'ODS.Customer') <> 5;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Lock and compare with the plan', NULL, NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Keep a copy: ODS.Customer, 5 rows.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS
SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash"
FROM "ODS.Customer" AS t
WHERE 1 = 1;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 5
    AND MAX(t."ETL_Date") = '2024-03-03 02:00:05'
    AND MAX(CASE WHEN t."ETL_EndDate" < '<far year>-01-01' THEN t."ETL_EndDate" END)
        = '2024-03-03 02:00:05'
    AND MAX(t."Customer_RowID") = 5
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'ODS.Customer', 5, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Delete versions: ODS.Customer, 5 rows.
DELETE FROM "ODS.Customer" AS t
WHERE 1 = 1;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 5;
DELETE FROM sqlite_sequence WHERE name = 'ODS.Customer';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Delete versions', 'ODS.Customer', 5, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Keep a copy: LoadManagement.UsedTables, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_2" AS
SELECT t."Source", t."SourceSchema", t."SourceTable",
    t."ActualTableName", t."LatestRecord"
FROM "LoadManagement.UsedTables" AS t
WHERE t."Source" = 'ERP'
    AND t."SourceSchema" = 'dbo'
    AND t."SourceTable" = 'Cust'
    AND t."ActualTableName" = 'Customer'
    AND t."LatestRecord" = '2024-03-02T14:00:00';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_2" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'LoadManagement.UsedTables', 1, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Set the watermark: LoadManagement.UsedTables, 1 row.
UPDATE OR ABORT "LoadManagement.UsedTables" AS t
SET "LatestRecord" = NULL
WHERE t."Source" = 'ERP'
    AND t."SourceSchema" = 'dbo'
    AND t."SourceTable" = 'Cust'
    AND t."ActualTableName" = 'Customer'
    AND t."LatestRecord" = '2024-03-02T14:00:00';
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Set the watermark', 'LoadManagement.UsedTables', 1, NULL);
SELECT 'Step 5 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 5,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind reset', g.logged_at, g.step,
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["ODS","Customer"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-03 02:00:05","rows_before":5,"rows_after":0,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"old_watermark":"2024-03-02T14:00:00","loads":[{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"succeeded","inserted":2,"closed":1,"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"},{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"succeeded","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05","last_end":"2024-03-02 02:00:05"},{"id":"2024-03-01 02:00:05","time":"2024-03-01 02:00:05","status":"succeeded","inserted":2,"closed":0,"order":[1709258405,0],"first":[1709258405,0],"at":[1709258405,0],"starts":["2024-03-01 02:00:05"],"ends":[],"last_start":"2024-03-01 02:00:05"}]}],"changes":[{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":5,"columns":[["Customer_RowID","INTEGER"],["Id","INT"],["Name","TEXT"],["Modified","DATETIME"],["ETL_Date","DATETIME"],["ETL_EndDate","DATETIME"],["IsCurrent","INT"],["KeyHash","BLOB"]],"key":["Customer_RowID"],"set":{},"counter":"5"},{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["Source","TEXT"],["SourceSchema","TEXT"],["SourceTable","TEXT"],["ActualTableName","TEXT"],["LatestRecord","TEXT"]],"key":["Source","SourceSchema","SourceTable","ActualTableName"],"set":{"LatestRecord":null}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
