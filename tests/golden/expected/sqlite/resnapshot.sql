/* JSON
{
  "kind": "resnapshot",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 42,
  "undoes": null,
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
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
ODS.Customer: keep every row. The next load fetches everything.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
Can be undone: the copy takes about 42 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | LoadManagement.UsedTables | 1
Set the watermark | LoadManagement.UsedTables | 1
*/
/* Review
loadrewind resnapshot on warehouse, planned by dba.
ODS.Customer: keep every row. The next load fetches everything.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
Can be undone: the copy takes about 42 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a watermark has moved; a load has been planned or started;
  columns, triggers or foreign keys have changed; this is another database; the journal has a newer
  format; it has run before; rows have come or gone; the rows to change are not as planned.

3. Set the watermark: LoadManagement.UsedTables, 1 row.
UPDATE OR ABORT "LoadManagement.UsedTables" AS t
SET "LatestRecord" = NULL
WHERE t."Source" = 'ERP'
    AND t."SourceSchema" = 'dbo'
    AND t."SourceTable" = 'Cust'
    AND t."ActualTableName" = 'Customer'
    AND t."LatestRecord" = '2024-03-02T14:00:00';

SHA-256 of the script: <hash>
*/
-- loadrewind resnapshot on warehouse, planned by dba.
-- ODS.Customer: keep every row. The next load fetches everything.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
-- Can be undone: the copy takes about 42 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a watermark has moved; a load has been planned or started;
--   columns, triggers or foreign keys have changed; this is another database; the journal has a newer
--   format; it has run before; rows have come or gone; the rows to change are not as planned.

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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' ||
    (SELECT MAX(f.version) FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' ||
    (SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'resnapshot', '["ODS.Customer"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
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
        ('ODS.Customer', '8 columns: Customer_RowID INTEGER, Id INT, Name TEXT, Modified DATETIME, ETL_Date DATETIME, ETL_EndDate DATETIME, IsCurrent INT, KeyHash BLOB'))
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ODS.Customer: rows: expected 5, found ' ||
    (SELECT NULLIF(COUNT(*), 5) FROM "ODS.Customer" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ODS.Customer: watermark: expected 2024-03-02T14:00:00, found ' ||
    (SELECT CASE WHEN COUNT(CASE WHEN t."LatestRecord" = '2024-03-02T14:00:00' THEN 1 END) = 0
        THEN COALESCE(MAX(COALESCE(CAST(t."LatestRecord" AS text), 'none')), 'no row') END
    FROM "LoadManagement.UsedTables" AS t WHERE t."Source" = 'ERP'
        AND t."SourceSchema" = 'dbo'
        AND t."SourceTable" = 'Cust'
        AND t."ActualTableName" = 'Customer');
INSERT INTO loadrewind_guard SELECT 'loadrewind: load running: ODS.Customer: planned or running loads in LoadManagement.LoadLog: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "LoadManagement.LoadLog" AS t
    WHERE LOWER(t."TargetTable") IN (LOWER('Customer'), LOWER('ODS.Customer'),
        LOWER('[ODS].[Customer]'))
        AND LOWER(t."LoadStatus") IN (LOWER('RUNNING'), LOWER('PLANNED')));
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- ---- Work on ODS.Customer ----
-- 2. Keep a copy: LoadManagement.UsedTables, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS
SELECT t."Source", t."SourceSchema", t."SourceTable",
    t."ActualTableName", t."LatestRecord"
FROM "LoadManagement.UsedTables" AS t
WHERE t."Source" = 'ERP'
    AND t."SourceSchema" = 'dbo'
    AND t."SourceTable" = 'Cust'
    AND t."ActualTableName" = 'Customer'
    AND t."LatestRecord" = '2024-03-02T14:00:00';
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: LoadManagement.UsedTables: rows for "Set the watermark": expected 1, found ' ||
    (SELECT NULLIF(COUNT(*), 1) FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t);
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Set the watermark: LoadManagement.UsedTables, 1 row.
-- >>>
UPDATE OR ABORT "LoadManagement.UsedTables" AS t
SET "LatestRecord" = NULL
WHERE t."Source" = 'ERP'
    AND t."SourceSchema" = 'dbo'
    AND t."SourceTable" = 'Cust'
    AND t."ActualTableName" = 'Customer'
    AND t."LatestRecord" = '2024-03-02T14:00:00';
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: LoadManagement.UsedTables: rows changed by "Set the watermark": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Keep a copy', 'LoadManagement.UsedTables', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Set the watermark', 'LoadManagement.UsedTables', 1, NULL);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind resnapshot', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["ODS","Customer"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-03 02:00:05",' ||
        '"newest_after":"2024-03-03 02:00:05","rows_before":5,"rows_after":5,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],' ||
        '"old_watermark":"2024-03-02T14:00:00","loads":[]}],"changes":[{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark",' ||
        '"stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["Source","TEXT"],["SourceSchema","TEXT"],["SourceTable","TEXT"],' ||
        '["ActualTableName","TEXT"],["LatestRecord","TEXT"]],"key":["Source","SourceSchema","SourceTable","ActualTableName"],"set":{"LatestRecord":null}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"resnapshot","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[["ODS","Customer"]]}
-- Seal: <hash>
