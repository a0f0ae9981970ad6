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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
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
/* Review
loadrewind rollback on warehouse, planned by dba.
dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- valid_from shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
Can be undone: the copy takes about 88 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: columns, triggers or foreign keys have changed; this is another
  database; the journal has a newer format; it has run before; rows have come or gone; the rows to
  change are not as planned.

3. Delete versions: dim.note, 1 row.
DELETE FROM "dim.note" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
5. Reopen versions: dim.note, 1 row.
UPDATE OR ABORT "dim.note" AS t
SET "valid_to" = '2999-01-01 00:00:00', "is_current" = 1
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - valid_from shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does not come back.
-- Can be undone: the copy takes about 88 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: columns, triggers or foreign keys have changed; this is another
--   database; the journal has a newer format; it has run before; rows have come or gone; the rows to
--   change are not as planned.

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

-- ==== The transaction ====
BEGIN EXCLUSIVE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
    NULLIF(COALESCE((SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ' ||
    (SELECT MIN(REPLACE(s.name, '"', '') || ': columns, triggers and foreign keys: expected ' ||
        s.expected || '; found ' || s.structure)
    FROM (WITH v(name, expected) AS (VALUES ('dim.note', '4 columns: body TEXT, valid_from DATETIME, valid_to DATETIME, is_current INTEGER'))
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.note: rows: expected 3, found ' ||
    (SELECT NULLIF(COUNT(*), 3) FROM "dim.note" AS t);
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- ---- Work on dim.note ----
-- 2. Keep a copy: dim.note, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS SELECT t."body", t."valid_from", t."valid_to", t."is_current" FROM "dim.note" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_1" (rowid, "body", "valid_from", "valid_to", "is_current")
SELECT t.rowid, t."body", t."valid_from", t."valid_to", t."is_current"
FROM "dim.note" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.note: rows for "Delete versions": expected 1, newest stamp 2024-03-02 02:00:05, newest end none; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."valid_from") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end
        FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = '2024-03-02 02:00:05' AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Delete versions: dim.note, 1 row.
-- >>>
DELETE FROM "dim.note" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.note: rows changed by "Delete versions": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Keep a copy: dim.note, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_2" AS SELECT t."body", t."valid_from", t."valid_to", t."is_current" FROM "dim.note" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_2" (rowid, "body", "valid_from", "valid_to", "is_current")
SELECT t.rowid, t."body", t."valid_from", t."valid_to", t."is_current"
FROM "dim.note" AS t
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.note: rows for "Reopen versions": expected 1, newest stamp 2024-03-01 02:00:05, newest end 2024-03-02 02:00:05; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."valid_from") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end
        FROM "loadrewind.undo_aaaaaaaaaaaa_2" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = '2024-03-01 02:00:05' AND t.newest_end = '2024-03-02 02:00:05' THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Reopen versions: dim.note, 1 row.
-- >>>
UPDATE OR ABORT "dim.note" AS t
SET "valid_to" = '2999-01-01 00:00:00', "is_current" = 1
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.note: rows changed by "Reopen versions": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Keep a copy', 'dim.note', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Delete versions', 'dim.note', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Keep a copy', 'dim.note', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Reopen versions', 'dim.note', 1, NULL);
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
    manifest = ('{"targets":[{"table":["dim","note"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:05","base_rows":2,"newest_before":"2024-03-02 02:00:05",' ||
        '"newest_after":"2024-03-01 02:00:05","rows_before":3,"rows_after":2,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],' ||
        '"loads":[{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],' ||
        '"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05",' ||
        '"last_end":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":false,' ||
        '"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["body","TEXT"],["valid_from","DATETIME"],["valid_to","DATETIME"],["is_current","INTEGER"]],"key":[],' ||
        '"set":{}},{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,' ||
        '"columns":[["body","TEXT"],["valid_from","DATETIME"],["valid_to","DATETIME"],["is_current","INTEGER"]],"key":[],"set":{"valid_to":"2999-01-01 00:00:00",' ||
        '"is_current":"1"}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[["dim","note"]]}
-- Seal: <hash>
