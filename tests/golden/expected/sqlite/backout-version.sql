/* JSON
{
  "kind": "backout",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 108,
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
      "keeps": "2024-03-03 02:00:05",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 1,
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
dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 108 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy of the rows that differ | dim.contract | -1
Compare the rest with the plan | - | -1
Keep a copy | dim.contract | 1
Delete versions | dim.contract | 1
Change rows back | dim.contract | 1
*/
/* Review
loadrewind backout on warehouse, planned by dba.
dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 108 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a row has changed; columns, triggers or foreign keys have
  changed; this is another database; the journal has a newer format; it has run before; rows have
  come or gone; the rows to change are not as planned.

5. Delete versions: dim.contract, 1 row.
DELETE FROM "dim.contract" AS t
WHERE t."loaded_at" IN ('2024-03-02 02:00:05');
6. Change rows back: dim.contract, 1 row.
These rows get the values that they have in the history without the load 2024-03-02 02:00:05.
UPDATE OR ABORT "dim.contract" AS t
SET "valid_to" = c."valid_to", "loaded_at" = c."loaded_at"
FROM (SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "loadrewind.undo_aaaaaaaaaaaa_both1" AS t WHERE t.loadrewind_sign > 0) AS c
WHERE t."id" = c."id" AND t."valid_from" = c."valid_from";

SHA-256 of the script: <hash>
*/
-- loadrewind backout on warehouse, planned by dba.
-- dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - loaded_at shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does not come back.
-- - An end without a successor was written by a load of its own, at that time.
-- Can be undone: the copy takes about 108 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a row has changed; columns, triggers or foreign keys have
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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'backout', '["dim.contract"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.contract',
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows: expected 4, found ' ||
    (SELECT NULLIF(COUNT(*), 4) FROM "dim.contract" AS t);
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- 2. Keep a copy of the rows that differ: dim.contract.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_patch1" AS
SELECT 0 AS loadrewind_fate, 0 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
FROM "dim.contract" AS t
WHERE 1 = 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_patch1"
SELECT t.loadrewind_fate, t.loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
FROM (WITH loadrewind_1 AS (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim.contract" AS t
        WHERE NOT EXISTS (SELECT 1 FROM "dim.contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND CASE WHEN s."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1)
            AND (1 = 0
                OR EXISTS (SELECT 1 FROM "dim.contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND s."loaded_at" IN ('2024-03-02 02:00:05')))
            AND t."valid_to" < '<far year>-01-01'
            AND CASE WHEN t."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1)
, loadrewind_2 AS (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
            ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < '<far year>-01-01')) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
        FROM "dim.contract" AS t WHERE t."loaded_at" IN ('2024-03-02 02:00:05'))
, loadrewind_3 AS (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim.contract" AS t
        WHERE CASE WHEN t."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1 GROUP BY t."id")
, loadrewind_4 AS (SELECT -1 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM loadrewind_1 AS t
    LEFT JOIN loadrewind_2 AS s ON s."id" = t."id" AND s.loadrewind_last = 1
    LEFT JOIN loadrewind_3 AS k ON k."id" = t."id"
    WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1
    UNION ALL SELECT 1, t."id", t."valid_from",
        CASE WHEN s.loadrewind_last = 1 THEN s."valid_to" ELSE NULL END,
        t."loaded_at"
    FROM loadrewind_1 AS t
    LEFT JOIN loadrewind_2 AS s ON s."id" = t."id" AND s.loadrewind_last = 1
    LEFT JOIN loadrewind_3 AS k ON k."id" = t."id"
    WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1)
, loadrewind_5 AS (SELECT t.*, quote(t."valid_from") || iif(instr(t."valid_from", char(0)), hex(t."valid_from"), '') || ',' ||
    quote(t."id") AS loadrewind_values,
        CASE WHEN t.loadrewind_sign < 0 AND (1 = 0) THEN 1 ELSE 0 END AS loadrewind_held
    FROM loadrewind_4 AS t)
SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id", t."valid_from") = 1 THEN 0
        WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from")
            = MAX(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from") THEN 1
        ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id", t."valid_from") END AS loadrewind_fate
FROM loadrewind_5 AS t) AS t;
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows that differ: expected inserted 0, changed 1, deleted 0, fingerprint -6556660179; found ' ||
    (SELECT 'inserted ' || COALESCE(CAST(t.inserted AS text), 'none') || ', changed ' || COALESCE(CAST(t.changed AS text), 'none') || ', deleted ' ||
        COALESCE(CAST(t.deleted AS text), 'none') || ', fingerprint ' || COALESCE(CAST(t.fingerprint AS text), 'none')
    FROM (WITH loadrewind_1 AS (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign *
        CAST(substr(replace(replace(replace(replace(replace(replace(hex(sha3(quote(t."id") || ',' ||
        quote(t."valid_from") || iif(instr(t."valid_from", char(0)), hex(t."valid_from"), '') || ',' ||
        quote(t."valid_to") || iif(instr(t."valid_to", char(0)), hex(t."valid_to"), '') || ',' ||
        quote(t."loaded_at"))),
        'A', ''), 'B', ''), 'C', ''), 'D', ''), 'E', ''), 'F', ''), 1, 10) AS INTEGER)) AS hash
    FROM "loadrewind.undo_aaaaaaaaaaaa_patch1" AS t GROUP BY t."id", t."valid_from")
    SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM loadrewind_1 AS t) AS t
    WHERE CASE WHEN t.inserted = 0 AND t.changed = 1 AND t.deleted = 0 AND t.fingerprint = -6556660179 THEN 0 ELSE 1 END = 1);
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_both1" AS
SELECT t.*
FROM (SELECT t.loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM "loadrewind.undo_aaaaaaaaaaaa_patch1" AS t
    WHERE t.loadrewind_sign <> 0 AND t.loadrewind_fate IN (1, 3)) AS t
WHERE 1 = 1;
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Compare the rest with the plan.
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;
PRAGMA defer_foreign_keys = ON;

-- ---- Work on dim.contract ----
-- 4. Keep a copy: dim.contract, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "dim.contract" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_1" (rowid, "id", "valid_from", "valid_to", "loaded_at")
SELECT t.rowid, t."id", t."valid_from", t."valid_to", t."loaded_at"
FROM "dim.contract" AS t
WHERE t."loaded_at" IN ('2024-03-02 02:00:05');
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows for "Delete versions": expected 1, newest stamp 2024-03-02 02:00:05, newest end none; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."loaded_at") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end
        FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = '2024-03-02 02:00:05' AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Delete versions: dim.contract, 1 row.
-- >>>
DELETE FROM "dim.contract" AS t
WHERE t."loaded_at" IN ('2024-03-02 02:00:05');
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows changed by "Delete versions": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- 6. Change rows back: dim.contract, 1 row.
PRAGMA ignore_check_constraints = ON;
-- These rows get the values that they have in the history without the load 2024-03-02 02:00:05.
-- >>>
UPDATE OR ABORT "dim.contract" AS t
SET "valid_to" = c."valid_to", "loaded_at" = c."loaded_at"
FROM (SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "loadrewind.undo_aaaaaaaaaaaa_both1" AS t WHERE t.loadrewind_sign > 0) AS c
WHERE t."id" = c."id" AND t."valid_from" = c."valid_from";
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.contract: rows changed by "Change rows back": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (6) RETURNING 'Step 6 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Keep a copy of the rows that differ', 'dim.contract', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Compare the rest with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Keep a copy', 'dim.contract', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Delete versions', 'dim.contract', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, (SELECT at FROM loadrewind_done WHERE step = 6), 'Change rows back', 'dim.contract', 1, NULL);
DROP TABLE "loadrewind.undo_aaaaaaaaaaaa_patch1";
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 1,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind backout', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["dim","contract"],"rewinds":false,"keeps_set":false,"base_rows":3,"newest_before":"2024-03-03 02:00:05",' ||
        '"newest_after":"2024-03-03 02:00:05","rows_before":4,"rows_after":3,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-02 02:00:05",' ||
        '"time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],' ||
        '"starts":["2024-03-02 02:00:05"],"ends":[],"last_start":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","contract"],"owner":["dim","contract"],' ||
        '"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["id","INT"],["valid_from","DATE"],["valid_to","DATE"],' ||
        '["loaded_at","DATETIME"]],"key":["id","valid_from"],"set":{}},{"patch":"rewrites","table":["dim","contract"],"owner":["dim","contract"],"role":"rows",' ||
        '"stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_both1","rows":1,"columns":[["id","INT"],["valid_from","DATE"],["valid_to","DATE"],["loaded_at",' ||
        '"DATETIME"]],"key":["id","valid_from"],"set":{"loadrewind_sign":null}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"backout","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[["dim","contract"]]}
-- Seal: <hash>
