/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000001-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "fact.refund",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "5"
      ],
      "returns": [],
      "dependents": []
    },
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "4",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "5"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
fact.refund: keep the load 2. Remove 1 load.
fact.sale: keep the load 4. Remove 1 load.
Undo the promote 00000001-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Mark rows pending again | fact.sale | 1
Mark rows pending again | fact.refund | 2
*/
-- fact.refund: keep the load 2. Remove 1 load.
-- fact.sale: keep the load 4. Remove 1 load.
-- Undo the promote 00000001-0000-4000-8000-000000000000, made by dba at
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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["fact.refund","fact.sale"]',
    'dba', NULL, NULL, NULL, '00000001-0000-4000-8000-000000000000', 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'fact.refund', 'dba',
    'Initiating', 0, 0);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Running'
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'fact.sale', 'dba',
    'Initiating', 0, 0);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Running'
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
COMMIT;

-- The work, all in one transaction.
BEGIN EXCLUSIVE;
INSERT INTO temp.refusal SELECT 'already run'
WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.actions" AS a
    WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running');

-- 1. Lock and compare with the plan.
-- Stop if rows or columns have come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "fact.refund") <> 5;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "fact.sale") <> 7;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('fact.refund')) <> 3;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('fact.sale')) <> 4;
-- Stop if a load has come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 5
    AND MAX(t."job") = 5
    THEN 0 ELSE 1 END
    FROM "fact.refund" AS t) = 1;
-- Stop if a load has come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 7
    AND MAX(t."job") = 5
    AND MAX(t."id") = 7
    THEN 0 ELSE 1 END
    FROM "fact.sale" AS t) = 1;
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 2 AND COUNT(CASE WHEN s.structure IN (
    'fact.refund: amount INT, job INT, run_id TEXT',
        'fact.sale: id INTEGER, amount INT, job INT, run_id TEXT') THEN 1 END) = 2 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('fact.sale'), ('fact.refund'))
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

-- 2. Mark rows pending again: fact.sale, 1 row.
PRAGMA ignore_check_constraints = ON;
UPDATE OR ABORT "fact.sale" AS t
SET "job" = c."job"
FROM "loadrewind.undo_000000010000_2" AS c
WHERE t."id" = c."id"
    AND quote(t."id") || ',' ||
    quote(t."amount") || ',' ||
    quote(t."job") || ',' ||
    quote(t."run_id") || iif(instr(t."run_id", char(0)), hex(t."run_id"), '')
    = quote(c."id") || ',' ||
    quote(c."amount") || ',' ||
    quote(5) || ',' ||
    quote(c."run_id") || iif(instr(c."run_id", char(0)), hex(c."run_id"), '');
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Mark rows pending again', 'fact.sale', 1, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Mark rows pending again: fact.refund, 2 rows.
-- There is no key, so identical rows that are to stay are set aside.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_spare2" AS SELECT t."amount", t."job", t."run_id" FROM (SELECT t.rowid AS rowid, t."amount", t."job", t."run_id",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY t.rowid NOT IN (SELECT c.rowid FROM "loadrewind.undo_000000010000_1" AS c)) - w.n AS loadrewind_spare
FROM "fact.refund" AS t
CROSS JOIN (SELECT s.signature, COUNT(*) AS n
    FROM (SELECT quote(c."amount") || ',' ||
        quote(5) || ',' ||
        quote(c."run_id") || iif(instr(c."run_id", char(0)), hex(c."run_id"), '') AS signature FROM "loadrewind.undo_000000010000_1" AS c) AS s
    GROUP BY s.signature) AS w
WHERE w.signature = quote(t."amount") || ',' ||
    quote(t."job") || ',' ||
    quote(t."run_id") || iif(instr(t."run_id", char(0)), hex(t."run_id"), '')) AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_spare2" (rowid, "amount", "job", "run_id")
SELECT t.rowid, t."amount", t."job", t."run_id"
FROM (SELECT t.rowid AS rowid, t."amount", t."job", t."run_id",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY t.rowid NOT IN (SELECT c.rowid FROM "loadrewind.undo_000000010000_1" AS c)) - w.n AS loadrewind_spare
FROM "fact.refund" AS t
CROSS JOIN (SELECT s.signature, COUNT(*) AS n
    FROM (SELECT quote(c."amount") || ',' ||
        quote(5) || ',' ||
        quote(c."run_id") || iif(instr(c."run_id", char(0)), hex(c."run_id"), '') AS signature FROM "loadrewind.undo_000000010000_1" AS c) AS s
    GROUP BY s.signature) AS w
WHERE w.signature = quote(t."amount") || ',' ||
    quote(t."job") || ',' ||
    quote(t."run_id") || iif(instr(t."run_id", char(0)), hex(t."run_id"), '')) AS t
WHERE t.loadrewind_spare > 0;
DELETE FROM "fact.refund" AS t
WHERE quote(t."amount") || ',' ||
    quote(t."job") || ',' ||
    quote(t."run_id") || iif(instr(t."run_id", char(0)), hex(t."run_id"), '')
    IN (SELECT quote(c."amount") || ',' ||
    quote(5) || ',' ||
    quote(c."run_id") || iif(instr(c."run_id", char(0)), hex(c."run_id"), '')
    FROM "loadrewind.undo_000000010000_1" AS c);
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 2 + (SELECT COUNT(*) FROM "loadrewind.undo_aaaaaaaaaaaa_spare2");
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "fact.refund" ("amount", "job", "run_id", rowid)
SELECT c."amount", c."job", c."run_id",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_aaaaaaaaaaaa_spare2" AS c
    CROSS JOIN "fact.refund" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_aaaaaaaaaaaa_spare2" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> (SELECT COUNT(*) FROM "loadrewind.undo_aaaaaaaaaaaa_spare2");
DROP TABLE "loadrewind.undo_aaaaaaaaaaaa_spare2";
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "fact.refund" ("amount", "job", "run_id", rowid)
SELECT c."amount", c."job", c."run_id",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000010000_1" AS c
    CROSS JOIN "fact.refund" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000010000_1" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 2;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Mark rows pending again', 'fact.refund', 2, NULL);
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
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
    'loadrewind undo', g.logged_at, g.step,
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.table_name = 'fact.sale';
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["fact","refund"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"2","rows_before":5,"rows_after":5,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":2,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],"starts":["5"],"ends":[],"last_start":"5"}]},{"table":["fact","sale"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"4","rows_before":7,"rows_after":7,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":1,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],"starts":["5"],"ends":[],"last_start":"5"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000010000_2","rows":1,"columns":[["id","INTEGER"],["amount","INT"],["job","INT"],["run_id","TEXT"]],"key":["id"],"set":{"job":"5"}},{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000010000_1","rows":2,"columns":[["amount","INT"],["job","INT"],["run_id","TEXT"]],"key":[],"set":{"job":"5"}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
