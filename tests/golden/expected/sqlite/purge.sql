/* JSON
{
  "kind": "purge",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "freed_bytes": 0,
  "undoes": null,
  "tables": [],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
Drop the undo copies older than 0 days (actions: 5). Their records stay.
*/
/* Steps
Drop the undo copies | 00000005-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000004-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000003-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000002-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000001-0000-4000-8000-000000000000 | -1
*/
/* Review
loadrewind purge on warehouse, planned by dba.
Drop the undo copies older than 0 days (actions: 5). Their records stay.
It stops, and changes nothing, if: a newer action uses those copies; this is another database; the
  journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind purge on warehouse, planned by dba.
-- Drop the undo copies older than 0 days (actions: 5). Their records stay.
-- It stops, and changes nothing, if: a newer action uses those copies; this is another database; the
--   journal has a newer format; it has run before.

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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'purge', '[]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
COMMIT;

-- ==== The transaction ====
BEGIN EXCLUSIVE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
    NULLIF(COALESCE((SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');

-- 1. Drop the undo copies: 00000005-0000-4000-8000-000000000000.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "loadrewind.actions" AS t
    WHERE t.manifest LIKE '%undo_000000050000_%'
        AND t.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000050000_1";
DROP TABLE "loadrewind.undo_000000050000_2";
DROP TABLE "loadrewind.undo_000000050000_3";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000005-0000-4000-8000-000000000000';
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- 2. Drop the undo copies: 00000004-0000-4000-8000-000000000000.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "loadrewind.actions" AS t
    WHERE t.manifest LIKE '%undo_000000040000_%'
        AND t.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000040000_1";
DROP TABLE "loadrewind.undo_000000040000_2";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000004-0000-4000-8000-000000000000';
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Drop the undo copies: 00000003-0000-4000-8000-000000000000.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "loadrewind.actions" AS t
    WHERE t.manifest LIKE '%undo_000000030000_%'
        AND t.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000030000_1";
DROP TABLE "loadrewind.undo_000000030000_2";
DROP TABLE "loadrewind.undo_000000030000_3";
DROP TABLE "loadrewind.undo_000000030000_4";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000003-0000-4000-8000-000000000000';
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Drop the undo copies: 00000002-0000-4000-8000-000000000000.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "loadrewind.actions" AS t
    WHERE t.manifest LIKE '%undo_000000020000_%'
        AND t.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000020000_1";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000002-0000-4000-8000-000000000000';
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Drop the undo copies: 00000001-0000-4000-8000-000000000000.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "loadrewind.actions" AS t
    WHERE t.manifest LIKE '%undo_000000010000_%'
        AND t.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000010000_1";
DROP TABLE "loadrewind.undo_000000010000_2";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000001-0000-4000-8000-000000000000';
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Drop the undo copies', '00000005-0000-4000-8000-000000000000', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Drop the undo copies', '00000004-0000-4000-8000-000000000000', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Drop the undo copies', '00000003-0000-4000-8000-000000000000', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Drop the undo copies', '00000002-0000-4000-8000-000000000000', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Drop the undo copies', '00000001-0000-4000-8000-000000000000', NULL, NULL);
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"purge","undoable":false,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[]}
-- Seal: <hash>
