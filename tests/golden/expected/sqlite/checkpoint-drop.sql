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
  "checks": []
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
-- mart.item: drop all of its checkpoints. There is NO UNDO for this.
-- mart.tag: drop all of its checkpoints. There is NO UNDO for this.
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

-- 1. Drop checkpoints: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
    AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), '') <> '00000007-0000-4000-8000-000000000000';
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_1_1' AND number < 2147483647;
DROP TABLE "loadrewind.shadow_000000060000_1_1";
DROP TABLE "loadrewind.changes_000000060000_1_1";
DELETE FROM "loadrewind.shadows" WHERE id = '000000060000_1_1';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop checkpoints', 'mart.item', NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Drop checkpoints: mart.tag.
-- Stop if a checkpoint was taken or dropped since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE
    AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), '') <> '00000007-0000-4000-8000-000000000000';
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_2_1' AND number < 2147483647;
DROP TABLE "loadrewind.shadow_000000060000_2_1";
DROP TABLE "loadrewind.changes_000000060000_2_1";
DELETE FROM "loadrewind.shadows" WHERE id = '000000060000_2_1';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop checkpoints', 'mart.tag', NULL, NULL);
SELECT 'Step 2 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
