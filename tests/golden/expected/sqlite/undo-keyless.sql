/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000004-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "dim.note",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2024-03-02 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 1,
      "restore": 1,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-02 02:00:05"
      ],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load.
Close 1 version. Put back 1 version.
Undo the rollback 00000004-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Close versions again | dim.note | 1
Put versions back | dim.note | 1
*/
-- dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load.
-- Close 1 version. Put back 1 version.
-- Undo the rollback 00000004-0000-4000-8000-000000000000, made by dba at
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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["dim.note"]',
    'dba', NULL, NULL, NULL, '00000004-0000-4000-8000-000000000000', 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.note',
    '2024-03-02 02:00:05', 'dba', 'Initiating', 0, 0);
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
WHERE (SELECT COUNT(*) FROM "dim.note") <> 2;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('dim.note')) <> 4;
-- Stop if a load has come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 2
    AND MAX(t."valid_from") = '2024-03-01 02:00:05'
    AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
        IS NULL
    THEN 0 ELSE 1 END
    FROM "dim.note" AS t) = 1;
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

-- 2. Close versions again: dim.note, 1 row.
-- There is no key, so identical rows that are to stay are set aside.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_spare1" AS SELECT t."body", t."valid_from", t."valid_to", t."is_current" FROM (SELECT t.rowid AS rowid, t."body", t."valid_from", t."valid_to", t."is_current",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY t.rowid NOT IN (SELECT c.rowid FROM "loadrewind.undo_000000040000_2" AS c)) - w.n AS loadrewind_spare
FROM "dim.note" AS t
CROSS JOIN (SELECT s.signature, COUNT(*) AS n
    FROM (SELECT quote(c."body") || iif(instr(c."body", char(0)), hex(c."body"), '') || ',' ||
        quote(c."valid_from") || ',' ||
        quote('2999-01-01 00:00:00') || ',' ||
        quote(1) AS signature FROM "loadrewind.undo_000000040000_2" AS c) AS s
    GROUP BY s.signature) AS w
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind.undo_000000040000_2" AS c))
    AND w.signature = quote(t."body") || iif(instr(t."body", char(0)), hex(t."body"), '') || ',' ||
        quote(t."valid_from") || ',' ||
        quote(t."valid_to") || ',' ||
        quote(t."is_current")) AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_spare1" (rowid, "body", "valid_from", "valid_to", "is_current")
SELECT t.rowid, t."body", t."valid_from", t."valid_to", t."is_current"
FROM (SELECT t.rowid AS rowid, t."body", t."valid_from", t."valid_to", t."is_current",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY t.rowid NOT IN (SELECT c.rowid FROM "loadrewind.undo_000000040000_2" AS c)) - w.n AS loadrewind_spare
FROM "dim.note" AS t
CROSS JOIN (SELECT s.signature, COUNT(*) AS n
    FROM (SELECT quote(c."body") || iif(instr(c."body", char(0)), hex(c."body"), '') || ',' ||
        quote(c."valid_from") || ',' ||
        quote('2999-01-01 00:00:00') || ',' ||
        quote(1) AS signature FROM "loadrewind.undo_000000040000_2" AS c) AS s
    GROUP BY s.signature) AS w
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind.undo_000000040000_2" AS c))
    AND w.signature = quote(t."body") || iif(instr(t."body", char(0)), hex(t."body"), '') || ',' ||
        quote(t."valid_from") || ',' ||
        quote(t."valid_to") || ',' ||
        quote(t."is_current")) AS t
WHERE t.loadrewind_spare > 0;
DELETE FROM "dim.note" AS t
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind.undo_000000040000_2" AS c))
    AND quote(t."body") || iif(instr(t."body", char(0)), hex(t."body"), '') || ',' ||
    quote(t."valid_from") || ',' ||
    quote(t."valid_to") || ',' ||
    quote(t."is_current")
    IN (SELECT quote(c."body") || iif(instr(c."body", char(0)), hex(c."body"), '') || ',' ||
    quote(c."valid_from") || ',' ||
    quote('2999-01-01 00:00:00') || ',' ||
    quote(1)
    FROM "loadrewind.undo_000000040000_2" AS c);
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1 + (SELECT COUNT(*) FROM "loadrewind.undo_aaaaaaaaaaaa_spare1");
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "dim.note" ("body", "valid_from", "valid_to", "is_current", rowid)
SELECT c."body", c."valid_from", c."valid_to", c."is_current",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_aaaaaaaaaaaa_spare1" AS c
    CROSS JOIN "dim.note" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_aaaaaaaaaaaa_spare1" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> (SELECT COUNT(*) FROM "loadrewind.undo_aaaaaaaaaaaa_spare1");
DROP TABLE "loadrewind.undo_aaaaaaaaaaaa_spare1";
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "dim.note" ("body", "valid_from", "valid_to", "is_current", rowid)
SELECT c."body", c."valid_from", c."valid_to", c."is_current",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000040000_2" AS c
    CROSS JOIN "dim.note" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000040000_2" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Close versions again', 'dim.note', 1, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Put versions back: dim.note, 1 row.
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "dim.note" ("body", "valid_from", "valid_to", "is_current", rowid)
SELECT c."body", c."valid_from", c."valid_to", c."is_current",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000040000_1" AS c
    CROSS JOIN "dim.note" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000040000_1" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Put versions back', 'dim.note', 1, NULL);
SELECT 'Step 3 done' AS notice;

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
    manifest = '{"targets":[{"table":["dim","note"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-01 02:00:05","newest_after":"2024-03-02 02:00:05","rows_before":2,"rows_after":3,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"loads":[]}],"changes":[{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000040000_2","rows":1,"columns":[["body","TEXT"],["valid_from","DATETIME"],["valid_to","DATETIME"],["is_current","INTEGER"]],"key":[],"set":{"valid_to":"2999-01-01 00:00:00","is_current":"1"}},{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000040000_1","rows":1,"columns":[["body","TEXT"],["valid_from","DATETIME"],["valid_to","DATETIME"],["is_current","INTEGER"]],"key":[],"set":{}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
