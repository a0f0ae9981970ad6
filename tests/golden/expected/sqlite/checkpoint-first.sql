/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 29,
  "undoes": null,
  "label": "c1",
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
      "dependents": [
        {
          "name": "mart.tag",
          "kind": "foreign key",
          "depth": 1,
          "rebuild": false
        }
      ]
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
Take the checkpoint c1.
mart.tag: copy it to a new shadow (rows: 2).
mart.item: copy it to a new shadow (rows: 3).
Loaders wait until it is done.
It takes about 29 bytes more in the journal.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Take the checkpoint | mart.tag | -1
Take the checkpoint | mart.item | -1
*/
/* Review
loadrewind checkpoint on warehouse, planned by dba.
Take the checkpoint c1.
mart.tag: copy it to a new shadow (rows: 2).
mart.item: copy it to a new shadow (rows: 3).
Loaders wait until it is done.
It takes about 29 bytes more in the journal.
Depending on mart.item: mart.tag (foreign key).
It stops, and changes nothing, if: a checkpoint was taken or dropped; columns, triggers or foreign
  keys have changed; this is another database; the journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- Take the checkpoint c1.
-- mart.tag: copy it to a new shadow (rows: 2).
-- mart.item: copy it to a new shadow (rows: 3).
-- Loaders wait until it is done.
-- It takes about 29 bytes more in the journal.
-- Depending on mart.item: mart.tag (foreign key).
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; columns, triggers or foreign
--   keys have changed; this is another database; the journal has a newer format; it has run before.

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
CREATE TABLE IF NOT EXISTS "loadrewind.shadows" (
    id text NOT NULL PRIMARY KEY, owner_schema text NOT NULL, owner_name text NOT NULL,
    definition text NOT NULL);
CREATE TABLE IF NOT EXISTS "loadrewind.states" (
    shadow text NOT NULL, number integer NOT NULL, parent integer NOT NULL, kind text NOT NULL,
    label text, run text, action_id text NOT NULL, backouts text NOT NULL,
    watermarks integer NOT NULL, watermark text, recorded_at text NOT NULL,
    row_count bigint NOT NULL, inserted bigint NOT NULL, changed bigint NOT NULL,
    deleted bigint NOT NULL, PRIMARY KEY (shadow, number));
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

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ' ||
    (SELECT MIN(REPLACE(s.name, '"', '') || ': columns, triggers and foreign keys: expected ' ||
        s.expected || '; found ' || s.structure)
    FROM (WITH v(name, expected) AS (VALUES ('mart.tag', '2 columns: item bigint, tag TEXT'),
        ('mart.item', '3 columns: id INTEGER, code TEXT, price INT, key from mart.tag.item NO ACTION'))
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
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- 2. Take the checkpoint: mart.tag.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT 'none' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
CREATE TABLE "loadrewind.shadow_aaaaaaaaaaaa_2_1" AS
SELECT t."item", t."tag"
FROM "mart.tag" AS t
WHERE 1 = 1;
CREATE TABLE "loadrewind.changes_aaaaaaaaaaaa_2_1" AS
SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, t."item", t."tag"
FROM "loadrewind.shadow_aaaaaaaaaaaa_2_1" AS t
WHERE 1 = 0;
CREATE INDEX "loadrewind_aaaaaaaaaaaa_2_1" ON "loadrewind.changes_aaaaaaaaaaaa_2_1" (loadrewind_state);
INSERT INTO "loadrewind.shadows" VALUES ('aaaaaaaaaaaa_2_1', 'mart', 'tag',
    '{"table":["mart","tag"],"columns":[["item","bigint",true],["tag","TEXT",true]],"key":[]}');
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 1, 0, 'aaaaaaaaaaaa_2_1', 'checkpoint', 'c1', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), t.inserted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(*) AS inserted, 0 AS changed, 0 AS deleted FROM "loadrewind.shadow_aaaaaaaaaaaa_2_1") AS t;
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Take the checkpoint: mart.item.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT 'none' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
CREATE TABLE "loadrewind.shadow_aaaaaaaaaaaa_1_1" ("id" INTEGER, "code" "TEXT", "price" "INT",
    PRIMARY KEY ("id"));
INSERT INTO "loadrewind.shadow_aaaaaaaaaaaa_1_1"
SELECT t."id", t."code", t."price" FROM "mart.item" AS t;
CREATE TABLE "loadrewind.changes_aaaaaaaaaaaa_1_1" AS
SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, t."id", t."code", t."price"
FROM "loadrewind.shadow_aaaaaaaaaaaa_1_1" AS t
WHERE 1 = 0;
CREATE INDEX "loadrewind_aaaaaaaaaaaa_1_1" ON "loadrewind.changes_aaaaaaaaaaaa_1_1" (loadrewind_state);
INSERT INTO "loadrewind.shadows" VALUES ('aaaaaaaaaaaa_1_1', 'mart', 'item',
    '{"table":["mart","item"],"columns":[["id","INTEGER",false],["code","TEXT",false],["price","INT",true]],"key":["id"]}');
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 1, 0, 'aaaaaaaaaaaa_1_1', 'checkpoint', 'c1', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), t.inserted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(*) AS inserted, 0 AS changed, 0 AS deleted FROM "loadrewind.shadow_aaaaaaaaaaaa_1_1") AS t;
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Take the checkpoint', 'mart.tag', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Take the checkpoint', 'mart.item', NULL, NULL);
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
