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
  "checks": []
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
-- Take the checkpoint c1.
-- mart.tag: copy it to a new shadow (rows: 2).
-- mart.item: copy it to a new shadow (rows: 3).
-- Loaders wait until it is done.
-- It takes about 29 bytes more in the journal.
-- Depending on mart.item: mart.tag (foreign key).
--
-- loadrewind checkpoint on warehouse, by dba.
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
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO temp.refusal SELECT 'already run'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'checkpoint', '["mart.item","mart.tag"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
COMMIT;

-- The work, all in one transaction.
BEGIN EXCLUSIVE;
INSERT INTO temp.refusal SELECT 'already run'
WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.actions" AS a
    WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running');

-- 1. Lock and compare with the plan.
-- Stop if rows or columns have come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('mart.item')) <> 3;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('mart.tag')) <> 2;
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 3 AND COUNT(CASE WHEN s.structure IN (
    'mart.item: id INTEGER, code TEXT, price INT',
        'mart.tag.item to mart.item: NO ACTION',
        'mart.tag: item bigint, tag TEXT') THEN 1 END) = 3 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('mart.tag'), ('mart.item'))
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

-- 2. Take the checkpoint: mart.tag.
-- Stop if a checkpoint was taken or dropped since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE
    AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), '') <> '';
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
FROM (SELECT (SELECT COUNT(*) FROM "loadrewind.shadow_aaaaaaaaaaaa_2_1") AS inserted, 0 AS changed, 0 AS deleted) AS t;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Take the checkpoint', 'mart.tag', NULL, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Take the checkpoint: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
    AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), '') <> '';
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
FROM (SELECT (SELECT COUNT(*) FROM "loadrewind.shadow_aaaaaaaaaaaa_1_1") AS inserted, 0 AS changed, 0 AS deleted) AS t;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Take the checkpoint', 'mart.item', NULL, NULL);
SELECT 'Step 3 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
