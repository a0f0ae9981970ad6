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
  "checks": [],
  "sha256": "<hash>"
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
/* Review
loadrewind undo on warehouse, planned by dba.
fact.refund: keep the load 2. Remove 1 load.
fact.sale: keep the load 4. Remove 1 load.
Undo the promote 00000001-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
  changed; this is another database; the journal has a newer format; it has run before; rows have
  come or gone; the rows to change are not as planned.

== fact.sale ==
2. Mark rows pending again: fact.sale, 1 row.
The rows are those that the action 00000001 changed, and kept in this copy.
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

== fact.refund ==
3. Mark rows pending again: fact.refund, 2 rows.
The rows are those that the action 00000001 changed, and kept in this copy.
DELETE FROM "fact.refund" AS t
WHERE quote(t."amount") || ',' ||
    quote(t."job") || ',' ||
    quote(t."run_id") || iif(instr(t."run_id", char(0)), hex(t."run_id"), '')
    IN (SELECT quote(c."amount") || ',' ||
    quote(5) || ',' ||
    quote(c."run_id") || iif(instr(c."run_id", char(0)), hex(c."run_id"), '')
    FROM "loadrewind.undo_000000010000_1" AS c);
There is no key, so identical rows went too. Those that are to stay return.
INSERT OR ABORT INTO "fact.refund" ("amount", "job", "run_id", rowid)
SELECT c."amount", c."job", c."run_id",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_aaaaaaaaaaaa_spare2" AS c
    CROSS JOIN "fact.refund" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_aaaaaaaaaaaa_spare2" AS c;
The rows are those that the action 00000001 changed, and kept in this copy.
INSERT OR ABORT INTO "fact.refund" ("amount", "job", "run_id", rowid)
SELECT c."amount", c."job", c."run_id",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000010000_1" AS c
    CROSS JOIN "fact.refund" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000010000_1" AS c;

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- fact.refund: keep the load 2. Remove 1 load.
-- fact.sale: keep the load 4. Remove 1 load.
-- Undo the promote 00000001-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
--   changed; this is another database; the journal has a newer format; it has run before; rows have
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

-- ==== The transaction ====
BEGIN EXCLUSIVE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
    NULLIF(COALESCE((SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ' ||
    (SELECT MIN(REPLACE(s.name, '"', '') || ': columns, triggers and foreign keys: expected ' ||
        s.expected || '; found ' || s.structure)
    FROM (WITH v(name, expected) AS (VALUES ('fact.sale', '4 columns: id INTEGER, amount INT, job INT, run_id TEXT'),
        ('fact.refund', '3 columns: amount INT, job INT, run_id TEXT'))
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.refund: rows: expected 5, found ' ||
    (SELECT NULLIF(COUNT(*), 5) FROM "fact.refund" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.sale: rows: expected 7, found ' ||
    (SELECT NULLIF(COUNT(*), 7) FROM "fact.sale" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.refund: rows: expected 5, newest stamp 5; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."job") AS newest_stamp
        FROM "fact.refund" AS t) AS t
    WHERE CASE WHEN t.total = 5 AND t.newest_stamp = 5 THEN 0 ELSE 1 END = 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.sale: rows: expected 7, newest stamp 5, highest id 7; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', highest id ' ||
        COALESCE(CAST(t.highest_id AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."job") AS newest_stamp, MAX(t."id") AS highest_id
        FROM "fact.sale" AS t) AS t
    WHERE CASE WHEN t.total = 7 AND t.newest_stamp = 5 AND t.highest_id = 7 THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- ---- Work on fact.sale ----
-- 2. Mark rows pending again: fact.sale, 1 row.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000001 changed, and kept in this copy.
-- >>>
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
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.sale: rows changed by "Mark rows pending again": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- ---- Work on fact.refund ----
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
-- The rows are those that the action 00000001 changed, and kept in this copy.
-- >>>
DELETE FROM "fact.refund" AS t
WHERE quote(t."amount") || ',' ||
    quote(t."job") || ',' ||
    quote(t."run_id") || iif(instr(t."run_id", char(0)), hex(t."run_id"), '')
    IN (SELECT quote(c."amount") || ',' ||
    quote(5) || ',' ||
    quote(c."run_id") || iif(instr(c."run_id", char(0)), hex(c."run_id"), '')
    FROM "loadrewind.undo_000000010000_1" AS c);
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.refund: rows changed by "Mark rows pending again": expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT 2 + (SELECT COUNT(*) FROM "loadrewind.undo_aaaaaaaaaaaa_spare2") AS expected,
        changes() AS found) AS t
    WHERE t.found <> t.expected);
PRAGMA ignore_check_constraints = ON;
-- There is no key, so identical rows went too. Those that are to stay return.
-- >>>
INSERT OR ABORT INTO "fact.refund" ("amount", "job", "run_id", rowid)
SELECT c."amount", c."job", c."run_id",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_aaaaaaaaaaaa_spare2" AS c
    CROSS JOIN "fact.refund" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_aaaaaaaaaaaa_spare2" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.refund: rows changed by "Mark rows pending again": expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT (SELECT COUNT(*) FROM "loadrewind.undo_aaaaaaaaaaaa_spare2") AS expected,
        changes() AS found) AS t
    WHERE t.found <> t.expected);
PRAGMA ignore_check_constraints = OFF;
DROP TABLE "loadrewind.undo_aaaaaaaaaaaa_spare2";
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000001 changed, and kept in this copy.
-- >>>
INSERT OR ABORT INTO "fact.refund" ("amount", "job", "run_id", rowid)
SELECT c."amount", c."job", c."run_id",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000010000_1" AS c
    CROSS JOIN "fact.refund" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000010000_1" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: fact.refund: rows changed by "Mark rows pending again": expected 2, found ' ||
    NULLIF(changes(), 2);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Mark rows pending again', 'fact.sale', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Mark rows pending again', 'fact.refund', 2, NULL);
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
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
    'loadrewind undo', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0 AND g.table_name = 'fact.sale';
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["fact","refund"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"2","rows_before":5,' ||
        '"rows_after":5,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":2,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],"starts":["5"],' ||
        '"ends":[],"last_start":"5"}]},{"table":["fact","sale"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"4",' ||
        '"rows_before":7,"rows_after":7,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":1,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],' ||
        '"starts":["5"],"ends":[],"last_start":"5"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":true,' ||
        '"copy":"undo_000000010000_2","rows":1,"columns":[["id","INTEGER"],["amount","INT"],["job","INT"],["run_id","TEXT"]],"key":["id"],"set":{"job":"5"}},' ||
        '{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000010000_1","rows":2,"columns":[["amount",' ||
        '"INT"],["job","INT"],["run_id","TEXT"]],"key":[],"set":{"job":"5"}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"undo","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba","undoes":"00000001-0000-4000-8000-000000000000",
-- "tables":[["fact","refund"], ["fact","sale"]]}
-- Seal: <hash>
