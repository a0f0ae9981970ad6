/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 32,
  "undoes": null,
  "label": "c2",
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
Take the checkpoint c2.
mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
Loaders wait until it is done.
It takes about 32 bytes more in the journal.
Keep the newest 1 checkpoints of each table, and drop older ones.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Take the checkpoint | mart.tag | -1
Drop checkpoints | mart.tag | -1
Take the checkpoint | mart.item | -1
Drop checkpoints | mart.item | -1
*/
-- Take the checkpoint c2.
-- mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
-- mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
-- Loaders wait until it is done.
-- It takes about 32 bytes more in the journal.
-- Keep the newest 1 checkpoints of each table, and drop older ones.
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
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), '') <> '00000006-0000-4000-8000-000000000000';
INSERT INTO "loadrewind.changes_000000060000_2_1"
SELECT 2, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, quote(t."item") || ',' ||
        quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') AS loadrewind_row
        FROM (SELECT t.* FROM (SELECT 1 AS loadrewind_sign, t."item", t."tag"
        FROM "mart.tag" AS t WHERE 1 = 1
            UNION ALL SELECT -1 AS loadrewind_sign, t."item", t."tag"
            FROM "loadrewind.shadow_000000060000_2_1" AS t WHERE 1 = 1) AS t
        WHERE quote(t."item") || ',' ||
            quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') IN (SELECT u.signature
            FROM (SELECT 1 AS sign, quote(t."item") || ',' ||
                quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') AS signature FROM "mart.tag" AS t
                UNION ALL SELECT -1, quote(t."item") || ',' ||
                    quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') FROM "loadrewind.shadow_000000060000_2_1" AS t) AS u
            GROUP BY u.signature HAVING SUM(u.sign) <> 0)) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t;
DELETE FROM "loadrewind.shadow_000000060000_2_1";
INSERT INTO "loadrewind.shadow_000000060000_2_1"
SELECT t."item", t."tag" FROM "mart.tag" AS t;
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, '000000060000_2_1', 'checkpoint', 'c2', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_2_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 2)
, loadrewind_2 AS (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
FROM loadrewind_1 AS t)
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "mart.tag" AS t) <> (SELECT s.row_count FROM "loadrewind.states" AS s
    WHERE s.shadow = '000000060000_2_1' AND s.number = 2);
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Take the checkpoint', 'mart.tag', NULL, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Drop checkpoints: mart.tag.
DELETE FROM "loadrewind.changes_000000060000_2_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_2_1' AND number < 2;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop checkpoints', 'mart.tag', NULL, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Take the checkpoint: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
    AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), '') <> '00000006-0000-4000-8000-000000000000';
INSERT INTO "loadrewind.changes_000000060000_1_1"
SELECT 2, t.* FROM (SELECT x.sign AS loadrewind_sign,
    CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
        CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
        CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
FROM "mart.item" AS t
LEFT JOIN "loadrewind.shadow_000000060000_1_1" AS s ON t."id" = s."id" AND t."id" = s."id" COLLATE BINARY
CROSS JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS x
WHERE (t."id", t."code" COLLATE BINARY, t."price")
IS NOT (s."id", s."code" COLLATE BINARY, s."price")
    AND (x.sign > 0 OR s."id" IS NOT NULL)
UNION ALL SELECT -1, s."id", s."code", s."price"
FROM "loadrewind.shadow_000000060000_1_1" AS s
LEFT JOIN "mart.item" AS t ON t."id" = s."id" AND t."id" = s."id" COLLATE BINARY
WHERE t."id" IS NULL) AS t;
DELETE FROM "loadrewind.shadow_000000060000_1_1" AS t
WHERE (t."id") IN (SELECT t."id"
    FROM (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t
    GROUP BY t."id" HAVING SUM(t.loadrewind_sign) < 0);
INSERT OR REPLACE INTO "loadrewind.shadow_000000060000_1_1"
SELECT t.* FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign > 0) AS t;
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, '000000060000_1_1', 'checkpoint', 'c2', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_1_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2)
, loadrewind_2 AS (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
FROM loadrewind_1 AS t GROUP BY t."id")
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "mart.item" AS t) <> (SELECT s.row_count FROM "loadrewind.states" AS s
    WHERE s.shadow = '000000060000_1_1' AND s.number = 2);
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Take the checkpoint', 'mart.item', NULL, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Drop checkpoints: mart.item.
DELETE FROM "loadrewind.changes_000000060000_1_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_1_1' AND number < 2;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop checkpoints', 'mart.item', NULL, NULL);
SELECT 'Step 5 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
