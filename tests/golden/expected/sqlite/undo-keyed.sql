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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
ODS.Customer: keep the load 2024-03-03 02:00:05. Bring back 2 loads. Close 2 versions. Put back 3 versions.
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
/* Review
loadrewind undo on warehouse, planned by dba.
ODS.Customer: keep the load 2024-03-03 02:00:05. Bring back 2 loads. Close 2 versions. Put back 3 versions.
Undo the rollback 00000003-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; a load has been planned or started;
  columns, triggers or foreign keys have changed; rows have come that those which return would
  double; this is another database; the journal has a newer format; it has run before; rows have
  come or gone; the rows to change are not as planned.

2. Set the watermark: LoadManagement.UsedTables, 1 row.
The rows are those that the action 00000003 changed, and kept in this copy.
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
3. Put surrogate keys back: LoadManagement.SurrogateKeys, 1 row.
The rows are those that the action 00000003 changed, and kept in this copy.
INSERT OR ABORT INTO "LoadManagement.SurrogateKeys" ("intKey", "hashKey", "jsonKey", "TableName", "CreatedAt")
SELECT c."intKey", c."hashKey", c."jsonKey", c."TableName",
    c."CreatedAt"
FROM "loadrewind.undo_000000030000_3" AS c;
4. Close versions again: ODS.Customer, 2 rows.
The rows are those that the action 00000003 changed, and kept in this copy.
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
5. Put versions back: ODS.Customer, 3 rows.
The rows are those that the action 00000003 changed, and kept in this copy.
INSERT OR ABORT INTO "ODS.Customer" ("Customer_RowID", "Id", "Name", "Modified", "ETL_Date",
    "ETL_EndDate", "IsCurrent", "KeyHash")
SELECT c."Customer_RowID", c."Id", c."Name", c."Modified",
    c."ETL_Date", c."ETL_EndDate", c."IsCurrent", c."KeyHash"
FROM "loadrewind.undo_000000030000_1" AS c;

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- ODS.Customer: keep the load 2024-03-03 02:00:05. Bring back 2 loads. Close 2 versions. Put back 3 versions.
-- Undo the rollback 00000003-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; a load has been planned or started;
--   columns, triggers or foreign keys have changed; rows have come that those which return would
--   double; this is another database; the journal has a newer format; it has run before; rows have
--   come or gone; the rows to change are not as planned.

-- The statements between >>> and <<< change the warehouse. The rest is guards, copies and records.
-- To run it: loadrewind apply FILE, or sqlite3 DATABASE < FILE
-- Behind a byte order mark, sqlite3 heeds the next commands only once a statement has ended.
;
.bail on
.timeout 5000

-- ==== Settings ====
PRAGMA foreign_keys = ON;
PRAGMA ignore_check_constraints = OFF;
CREATE TEMP TABLE IF NOT EXISTS loadrewind_done (step INTEGER PRIMARY KEY,
    at TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')));
-- A guard's message is NULL while all is well. Any other stops the script, as a bad JSON path:
-- that is an error in which SQLite repeats a text.
CREATE TEMP VIEW IF NOT EXISTS loadrewind_guard AS SELECT NULL AS message;
CREATE TEMP TRIGGER IF NOT EXISTS loadrewind_stop INSTEAD OF INSERT ON loadrewind_guard
WHEN new.message IS NOT NULL
BEGIN SELECT json_extract('0', char(10) || new.message || char(10)), RAISE(ABORT, 'loadrewind: stopped'); END;

-- ==== Bookkeeping: record the action, and commit that on its own ====
BEGIN IMMEDIATE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: other database: this connection: database: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT 'warehouse' AS expected,
        (SELECT d.file FROM pragma_database_list AS d WHERE d.name = 'main') AS found) AS t
    WHERE t.found <> t.expected);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' ||
    (SELECT MAX(f.version) FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' ||
    (SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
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

-- ==== The transaction ====
BEGIN EXCLUSIVE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
    NULLIF(COALESCE((SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ' ||
    (SELECT MIN(REPLACE(s.name, '"', '') || ': columns, triggers and foreign keys: expected ' ||
        s.expected || '; found ' || s.structure)
    FROM (WITH v(name, expected) AS (VALUES ('LoadManagement.UsedTables',
        ('10 columns: Source TEXT, SourceSchema TEXT, SourceTable TEXT, ActualTableName TEXT, Active INT, LoadType TEXT, DeltaColumn TEXT, LatestRecord TEXT,'
        ||
        ' DataPlatform TEXT, ArchivingDays INT')),
        ('ODS.Customer', '8 columns: Customer_RowID INTEGER, Id INT, Name TEXT, Modified DATETIME, ETL_Date DATETIME, ETL_EndDate DATETIME, IsCurrent INT, KeyHash BLOB'),
        ('LoadManagement.SurrogateKeys', '5 columns: intKey INTEGER, hashKey BLOB, jsonKey TEXT, TableName TEXT, CreatedAt DATETIME'))
    SELECT v.name, v.expected, coalesce(s.structure, '0 columns') AS structure FROM v LEFT JOIN (
        SELECT i.name, SUM(i.kind = 1) || ' columns: ' || group_concat(i.item, ', ') AS structure
        FROM (SELECT lower(v.name) AS name, 1 AS kind, c.cid, c.name || ' ' || c.type AS item
            FROM v, pragma_table_xinfo(v.name) AS c
            UNION ALL SELECT lower(m.tbl_name), 2, 0, substr(m.sql, 1, 300) FROM sqlite_schema AS m
            WHERE m.type = 'trigger'
            UNION ALL SELECT lower(f."table"), 3, 0, 'key from ' || m.name || '.' || f."from" || ' ' || f.on_delete
            FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f WHERE m.type = 'table'
            ORDER BY 1, 2, 3, 4) AS i GROUP BY i.name) AS s ON s.name = lower(v.name)) AS s
    WHERE s.structure <> s.expected);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ODS.Customer: rows: expected 2, found ' ||
    (SELECT NULLIF(COUNT(*), 2) FROM "ODS.Customer" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ODS.Customer: rows: expected 2, newest stamp 2024-03-01 02:00:05, newest end none, highest id 2; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."ETL_Date") AS newest_stamp, MAX(CASE WHEN t."ETL_EndDate" < '<far year>-01-01' THEN t."ETL_EndDate" END) AS newest_end,
        MAX(t."Customer_RowID") AS highest_id
        FROM "ODS.Customer" AS t) AS t
    WHERE CASE WHEN t.total = 2 AND t.newest_stamp = '2024-03-01 02:00:05' AND t.newest_end IS NULL AND t.highest_id = 2 THEN 0 ELSE 1 END = 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: load running: ODS.Customer: planned or running loads in LoadManagement.LoadLog: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "LoadManagement.LoadLog" AS t
    WHERE LOWER(t."TargetTable") IN (LOWER('Customer'), LOWER('ODS.Customer'),
        LOWER('[ODS].[Customer]'))
        AND LOWER(t."LoadStatus") IN (LOWER('RUNNING'), LOWER('PLANNED')));
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: LoadManagement.SurrogateKeys: rows that would be doubled: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "LoadManagement.SurrogateKeys" AS t
    WHERE LOWER(t."TableName") IN (LOWER('Customer'), LOWER('ODS.Customer'),
        LOWER('[ODS].[Customer]')) AND t."hashKey" IN (SELECT c."hashKey" FROM "loadrewind.undo_000000030000_3" AS c));
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- ---- Work on ODS.Customer ----
-- 2. Set the watermark: LoadManagement.UsedTables, 1 row.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000003 changed, and kept in this copy.
-- >>>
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
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: LoadManagement.UsedTables: rows changed by "Set the watermark": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Put surrogate keys back: LoadManagement.SurrogateKeys, 1 row.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000003 changed, and kept in this copy.
-- >>>
INSERT OR ABORT INTO "LoadManagement.SurrogateKeys" ("intKey", "hashKey", "jsonKey", "TableName", "CreatedAt")
SELECT c."intKey", c."hashKey", c."jsonKey", c."TableName",
    c."CreatedAt"
FROM "loadrewind.undo_000000030000_3" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: LoadManagement.SurrogateKeys: rows changed by "Put surrogate keys back": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Close versions again: ODS.Customer, 2 rows.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000003 changed, and kept in this copy.
-- >>>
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
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ODS.Customer: rows changed by "Close versions again": expected 2, found ' ||
    NULLIF(changes(), 2);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Put versions back: ODS.Customer, 3 rows.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000003 changed, and kept in this copy.
-- >>>
INSERT OR ABORT INTO "ODS.Customer" ("Customer_RowID", "Id", "Name", "Modified", "ETL_Date",
    "ETL_EndDate", "IsCurrent", "KeyHash")
SELECT c."Customer_RowID", c."Id", c."Name", c."Modified",
    c."ETL_Date", c."ETL_EndDate", c."IsCurrent", c."KeyHash"
FROM "loadrewind.undo_000000030000_1" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ODS.Customer: rows changed by "Put versions back": expected 3, found ' ||
    NULLIF(changes(), 3);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Set the watermark', 'LoadManagement.UsedTables', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Put surrogate keys back', 'LoadManagement.SurrogateKeys', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Close versions again', 'ODS.Customer', 2, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Put versions back', 'ODS.Customer', 3, NULL);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind undo', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["ODS","Customer"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-01 02:00:05",' ||
        '"newest_after":"2024-03-03 02:00:05","rows_before":2,"rows_after":5,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"loads":[]}],' ||
        '"changes":[{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark","stage":0,"backwards":true,"copy":"undo_000000030000_4",' ||
        '"rows":1,"columns":[["Source","TEXT"],["SourceSchema","TEXT"],["SourceTable","TEXT"],["ActualTableName","TEXT"],["LatestRecord","TEXT"]],"key":["Source",' ||
        '"SourceSchema","SourceTable","ActualTableName"],"set":{"LatestRecord":"2024-02-28T11:00:00"}},{"table":["LoadManagement","SurrogateKeys"],"owner":["ODS",' ||
        '"Customer"],"role":"surrogates","stage":0,"backwards":true,"copy":"undo_000000030000_3","rows":1,"columns":[["intKey","INTEGER"],["hashKey","BLOB"],' ||
        '["jsonKey","TEXT"],["TableName","TEXT"],["CreatedAt","DATETIME"]],"key":["intKey"],"set":{}},{"table":["ODS","Customer"],"owner":["ODS","Customer"],' ||
        '"role":"rows","stage":0,"backwards":true,"copy":"undo_000000030000_2","rows":2,"columns":[["Customer_RowID","INTEGER"],["Id","INT"],["Name","TEXT"],' ||
        '["Modified","DATETIME"],["ETL_Date","DATETIME"],["ETL_EndDate","DATETIME"],["IsCurrent","INT"],["KeyHash","BLOB"]],"key":["Customer_RowID"],' ||
        '"set":{"ETL_EndDate":"2999-01-01 00:00:00","IsCurrent":"1"}},{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,' ||
        '"backwards":true,"copy":"undo_000000030000_1","rows":3,"columns":[["Customer_RowID","INTEGER"],["Id","INT"],["Name","TEXT"],["Modified","DATETIME"],' ||
        '["ETL_Date","DATETIME"],["ETL_EndDate","DATETIME"],["IsCurrent","INT"],["KeyHash","BLOB"]],"key":["Customer_RowID"],"set":{}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"undo","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba","undoes":"00000003-0000-4000-8000-000000000000",
-- "tables":[["ODS","Customer"]]}
-- Seal: <hash>
