/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "undoes": null,
  "label": null,
  "tables": [
    {
      "name": "mart.item",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": null,
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [],
      "returns": [],
      "dependents": []
    },
    {
      "name": "mart.tag",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": null,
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
mart.item: drop all of its checkpoints. There is NO UNDO for this.
mart.tag: drop all of its checkpoints. There is NO UNDO for this.
*/
/* Steps
Drop checkpoints | mart.item | -1
Drop checkpoints | mart.tag | -1
*/
/* Review
loadrewind checkpoint on warehouse, planned by dba.
mart.item: drop all of its checkpoints. There is NO UNDO for this.
mart.tag: drop all of its checkpoints. There is NO UNDO for this.
It stops, and changes nothing, if: a checkpoint was taken or dropped; this is another database; the
  journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- mart.item: drop all of its checkpoints. There is NO UNDO for this.
-- mart.tag: drop all of its checkpoints. There is NO UNDO for this.
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; this is another database; the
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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'checkpoint', '["mart.item","mart.tag"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
COMMIT;

-- ==== The transaction ====
BEGIN EXCLUSIVE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
    NULLIF(COALESCE((SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');

-- 1. Drop checkpoints: mart.item.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_1_1' AND number < 2147483647;
DROP TABLE "loadrewind.shadow_000000060000_1_1";
DROP TABLE "loadrewind.changes_000000060000_1_1";
DELETE FROM "loadrewind.shadows" WHERE id = '000000060000_1_1';
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- 2. Drop checkpoints: mart.tag.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_2_1' AND number < 2147483647;
DROP TABLE "loadrewind.shadow_000000060000_2_1";
DROP TABLE "loadrewind.changes_000000060000_2_1";
DELETE FROM "loadrewind.shadows" WHERE id = '000000060000_2_1';
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Drop checkpoints', 'mart.item', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Drop checkpoints', 'mart.tag', NULL, NULL);
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"checkpoint","undoable":false,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
