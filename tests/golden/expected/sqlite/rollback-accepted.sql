/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 54,
  "undoes": null,
  "tables": [
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": null,
      "delete": 6,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "4",
        "3",
        "2",
        "1"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": [
    {
      "name": "empties-table",
      "level": "blocker",
      "message": "No load of fact.sale would remain. To start again from nothing, use reset.",
      "table": "fact.sale",
      "accepted": true,
      "acceptable": true
    }
  ]
}
*/
/* Notes
fact.sale: keep no load. Remove 4 loads.
Delete 6 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
Can be undone: the copy takes about 54 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | fact.sale | 6
Delete rows | fact.sale | 6
*/
-- fact.sale: keep no load. Remove 4 loads.
-- Delete 6 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again,
--   does not come back.
-- Can be undone: the copy takes about 54 bytes.
-- Accepted (empties-table): No load of fact.sale would remain. To start
--   again from nothing, use reset.
-- | Delete rows where
-- |     t."job" >= 1
--
-- loadrewind rollback on warehouse, by dba.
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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["fact.sale"]',
    'dba', NULL, NULL, 'empties-table', NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'fact.sale', 'dba',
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
WHERE (SELECT COUNT(*) FROM "fact.sale") <> 6;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('fact.sale')) <> 4;
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1 AND COUNT(CASE WHEN s.structure IN (
    'fact.sale: id INTEGER, amount INT, job INT, run_id TEXT') THEN 1 END) = 1 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('fact.sale'))
    SELECT v.name || ': ' || (SELECT group_concat(c.name || ' ' || c.type, ', ')
        FROM pragma_table_xinfo(v.name) AS c) AS structure FROM v
    UNION ALL SELECT substr(m.sql, 1, 300) FROM sqlite_schema AS m
    WHERE m.type = 'trigger' AND m.tbl_name COLLATE NOCASE IN v
    UNION ALL SELECT m.name || '.' || f."from" || ' to ' || f."table" || ': ' || f.on_delete
    FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
    WHERE m.type = 'table' AND f."table" COLLATE NOCASE IN v) AS s) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Lock and compare with the plan', NULL, NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Keep a copy: fact.sale, 6 rows.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS
SELECT t."id", t."amount", t."job", t."run_id"
FROM "fact.sale" AS t
WHERE t."job" >= 1;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 6
    AND MAX(t."job") = 4
    AND MAX(t."id") = 6
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'fact.sale', 6, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Delete rows: fact.sale, 6 rows.
DELETE FROM "fact.sale" AS t
WHERE t."job" >= 1;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 6;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Delete rows', 'fact.sale', 6, NULL);
SELECT 'Step 3 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 6,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind rollback', g.logged_at, g.step,
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"4","rows_before":6,"rows_after":0,"unsorted":false,"loads":[{"id":"4","status":"unknown","inserted":1,"closed":0,"run":"c","order":[4,0],"first":[0,0],"at":[0,0],"starts":["4"],"ends":[],"last_start":"4"},{"id":"3","status":"unknown","inserted":1,"closed":0,"run":"b","order":[3,0],"first":[0,0],"at":[0,0],"starts":["3"],"ends":[],"last_start":"3"},{"id":"2","status":"unknown","inserted":2,"closed":0,"run":"b","order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"},{"id":"1","status":"unknown","inserted":2,"closed":0,"run":"a","order":[1,0],"first":[0,0],"at":[0,0],"starts":["1"],"ends":[],"last_start":"1"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":6,"columns":[["id","INTEGER"],["amount","INT"],["job","INT"],["run_id","TEXT"]],"key":["id"],"set":{}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
