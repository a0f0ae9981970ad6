/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 88,
  "undoes": null,
  "tables": [
    {
      "name": "dim.note",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [
        "valid_from shows which load wrote a row, and is no date from the source.",
        "Loads only add and close versions. What one overwrote or deleted does not come back."
      ],
      "keeps": "2024-03-01 02:00:05",
      "delete": 1,
      "reopen": 1,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-02 02:00:05"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load.
Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- valid_from shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
Can be undone: the copy takes about 88 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.note | 1
Delete versions | dim.note | 1
Keep a copy | dim.note | 1
Reopen versions | dim.note | 1
*/
-- dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load.
-- Delete 1 version. Reopen 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - valid_from shows which load wrote a row, and is no date from the
--   source.
-- - Loads only add and close versions. What one overwrote or deleted does
--   not come back.
-- Can be undone: the copy takes about 88 bytes.
-- | Delete versions where
-- |     t."valid_from" > '2024-03-01 02:00:05'
-- | Reopen versions where
-- |     t."valid_to" >= '2024-03-02 02:00:05'
-- |     AND t."valid_to" < '<far year>-01-01'
-- |     AND t."valid_from" <= '2024-03-01 02:00:05'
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
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO temp.refusal SELECT 'already run'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["dim.note"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.note',
    '2024-03-01 02:00:05', 'dba', 'Initiating', 0, 0);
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
WHERE (SELECT COUNT(*) FROM "dim.note") <> 3;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('dim.note')) <> 4;
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1 AND COUNT(CASE WHEN s.structure IN (
    'dim.note: body TEXT, valid_from DATETIME, valid_to DATETIME, is_current INTEGER') THEN 1 END) = 1 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('dim.note'))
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

-- 2. Keep a copy: dim.note, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS SELECT t."body", t."valid_from", t."valid_to", t."is_current" FROM "dim.note" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_1" (rowid, "body", "valid_from", "valid_to", "is_current")
SELECT t.rowid, t."body", t."valid_from", t."valid_to", t."is_current"
FROM "dim.note" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    AND MAX(t."valid_from") = '2024-03-02 02:00:05'
    AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
        IS NULL
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'dim.note', 1, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Delete versions: dim.note, 1 row.
DELETE FROM "dim.note" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Delete versions', 'dim.note', 1, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Keep a copy: dim.note, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_2" AS SELECT t."body", t."valid_from", t."valid_to", t."is_current" FROM "dim.note" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_2" (rowid, "body", "valid_from", "valid_to", "is_current")
SELECT t.rowid, t."body", t."valid_from", t."valid_to", t."is_current"
FROM "dim.note" AS t
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    AND MAX(t."valid_from") = '2024-03-01 02:00:05'
    AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
        = '2024-03-02 02:00:05'
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_2" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'dim.note', 1, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Reopen versions: dim.note, 1 row.
UPDATE OR ABORT "dim.note" AS t
SET "valid_to" = '2999-01-01 00:00:00', "is_current" = 1
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Reopen versions', 'dim.note', 1, NULL);
SELECT 'Step 5 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 1,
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
    manifest = '{"targets":[{"table":["dim","note"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:05","base_rows":2,"newest_before":"2024-03-02 02:00:05","newest_after":"2024-03-01 02:00:05","rows_before":3,"rows_after":2,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"loads":[{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05","last_end":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["body","TEXT"],["valid_from","DATETIME"],["valid_to","DATETIME"],["is_current","INTEGER"]],"key":[],"set":{}},{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["body","TEXT"],["valid_from","DATETIME"],["valid_to","DATETIME"],["is_current","INTEGER"]],"key":[],"set":{"valid_to":"2999-01-01 00:00:00","is_current":"1"}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
