/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 74,
  "undoes": null,
  "tables": [
    {
      "name": "dim.contract",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [
        "loaded_at shows which load wrote a row, and is no date from the source.",
        "Loads only add and close versions. What one overwrote or deleted does not come back.",
        "An end without a successor was written by a load of its own, at that time."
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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
dim.contract: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 74 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.contract | 1
Delete versions | dim.contract | 1
Keep a copy | dim.contract | 1
Reopen versions | dim.contract | 1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
dim.contract: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 74 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a key would lose its current row, or gain a second; columns,
  triggers or foreign keys have changed; this is another database; the journal has a newer format;
  it has run before; rows have come or gone; the rows to change are not as planned.

3. Delete versions: dim.contract, 1 row.
DELETE FROM "dim.contract" AS t
WHERE t."loaded_at" > '2024-03-01 02:00:05';
5. Reopen versions: dim.contract, 1 row.
The copy undo_aaaaaaaaaaaa_1 holds the rows that were deleted from dim.contract above.
UPDATE OR ABORT "dim.contract" AS t
SET "valid_to" = NULL
WHERE NOT EXISTS (SELECT 1 FROM "dim.contract" AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" <= '2024-03-01 02:00:05')
    AND (1 = 1
        OR EXISTS (SELECT 1 FROM (SELECT * FROM "loadrewind.undo_aaaaaaaaaaaa_1" LIMIT -1) AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" > '2024-03-01 02:00:05'))
    AND t."valid_to" < '<far year>-01-01'
    AND t."loaded_at" <= '2024-03-01 02:00:05';

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- dim.contract: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - loaded_at shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does not come back.
-- - An end without a successor was written by a load of its own, at that time.
-- Can be undone: the copy takes about 74 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a key would lose its current row, or gain a second; columns,
--   triggers or foreign keys have changed; this is another database; the journal has a newer format;
--   it has run before; rows have come or gone; the rows to change are not as planned.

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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["dim.contract"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.contract',
    '2024-03-01 02:00:05', 'dba', 'Initiating', 0, 0);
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
    FROM (WITH v(name, expected) AS (VALUES ('dim.contract', '4 columns: id INT, valid_from DATE, valid_to DATE, loaded_at DATETIME'))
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows: expected 3, found ' ||
    (SELECT NULLIF(COUNT(*), 3) FROM "dim.contract" AS t);
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- ---- Work on dim.contract ----
-- 2. Keep a copy: dim.contract, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "dim.contract" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_1" (rowid, "id", "valid_from", "valid_to", "loaded_at")
SELECT t.rowid, t."id", t."valid_from", t."valid_to", t."loaded_at"
FROM "dim.contract" AS t
WHERE t."loaded_at" > '2024-03-01 02:00:05';
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows for "Delete versions": expected 1, newest stamp 2024-03-02 02:00:05, newest end none; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."loaded_at") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end
        FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = '2024-03-02 02:00:05' AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Delete versions: dim.contract, 1 row.
-- >>>
DELETE FROM "dim.contract" AS t
WHERE t."loaded_at" > '2024-03-01 02:00:05';
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows changed by "Delete versions": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Keep a copy: dim.contract, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_2" AS SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "dim.contract" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_2" (rowid, "id", "valid_from", "valid_to", "loaded_at")
SELECT t.rowid, t."id", t."valid_from", t."valid_to", t."loaded_at"
FROM "dim.contract" AS t
WHERE NOT EXISTS (SELECT 1 FROM "dim.contract" AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" <= '2024-03-01 02:00:05')
    AND (1 = 1
        OR EXISTS (SELECT 1 FROM (SELECT * FROM "loadrewind.undo_aaaaaaaaaaaa_1" LIMIT -1) AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" > '2024-03-01 02:00:05'))
    AND t."valid_to" < '<far year>-01-01'
    AND t."loaded_at" <= '2024-03-01 02:00:05';
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows for "Reopen versions": expected 1, newest stamp 2024-03-01 02:00:05, newest end 2021-06-01; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."loaded_at") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end
        FROM "loadrewind.undo_aaaaaaaaaaaa_2" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = '2024-03-01 02:00:05' AND t.newest_end = '2021-06-01' THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Reopen versions: dim.contract, 1 row.
-- The copy undo_aaaaaaaaaaaa_1 holds the rows that were deleted from dim.contract above.
-- >>>
UPDATE OR ABORT "dim.contract" AS t
SET "valid_to" = NULL
WHERE NOT EXISTS (SELECT 1 FROM "dim.contract" AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" <= '2024-03-01 02:00:05')
    AND (1 = 1
        OR EXISTS (SELECT 1 FROM (SELECT * FROM "loadrewind.undo_aaaaaaaaaaaa_1" LIMIT -1) AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" > '2024-03-01 02:00:05'))
    AND t."valid_to" < '<far year>-01-01'
    AND t."loaded_at" <= '2024-03-01 02:00:05';
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows changed by "Reopen versions": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- ---- Guards on the result ----
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: keys with a current row: expected 2, current rows 2; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', current rows ' || COALESCE(CAST(t.current_rows AS text), 'none')
    FROM (SELECT COUNT(*) AS total, COALESCE(SUM(t.n), 0) AS current_rows
        FROM (SELECT COUNT(*) AS n FROM "dim.contract" AS t
            WHERE (t."valid_to" IS NULL OR NOT (t."valid_to" < '<far year>-01-01'))
            AND t."id" IS NOT NULL GROUP BY t."id") AS t) AS t
    WHERE CASE WHEN t.total = 2 AND t.current_rows = 2 THEN 0 ELSE 1 END = 1);

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Keep a copy', 'dim.contract', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Delete versions', 'dim.contract', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Keep a copy', 'dim.contract', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Reopen versions', 'dim.contract', 1, NULL);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 1,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind rollback', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["dim","contract"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:05","base_rows":2,"newest_before":"2024-03-02 02:00:05",' ||
        '"newest_after":"2024-03-01 02:00:05","rows_before":3,"rows_after":2,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-02 02:00:05",' ||
        '"time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],' ||
        '"starts":["2024-03-02 02:00:05"],"ends":[],"last_start":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","contract"],"owner":["dim","contract"],' ||
        '"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["id","INT"],["valid_from","DATE"],["valid_to","DATE"],' ||
        '["loaded_at","DATETIME"]],"key":["id","valid_from"],"set":{}},{"table":["dim","contract"],"owner":["dim","contract"],"role":"rows","stage":0,' ||
        '"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["id","INT"],["valid_from","DATE"],["valid_to","DATE"],["loaded_at","DATETIME"]],' ||
        '"key":["id","valid_from"],"set":{"valid_to":null}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[["dim","contract"]]}
-- Seal: <hash>
