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
  "checks": []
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
-- Drop the undo copies older than 0 days (actions: 5). Their records stay.
--
-- loadrewind purge on warehouse, by dba.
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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'purge', '[]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
COMMIT;

-- The work, all in one transaction.
BEGIN EXCLUSIVE;
INSERT INTO temp.refusal SELECT 'already run'
WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.actions" AS a
    WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running');

-- 1. Drop the undo copies: 00000005-0000-4000-8000-000000000000.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.manifest LIKE '%undo_000000050000_%'
    AND a.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000050000_1";
DROP TABLE "loadrewind.undo_000000050000_2";
DROP TABLE "loadrewind.undo_000000050000_3";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000005-0000-4000-8000-000000000000';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop the undo copies', '00000005-0000-4000-8000-000000000000', NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Drop the undo copies: 00000004-0000-4000-8000-000000000000.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.manifest LIKE '%undo_000000040000_%'
    AND a.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000040000_1";
DROP TABLE "loadrewind.undo_000000040000_2";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000004-0000-4000-8000-000000000000';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop the undo copies', '00000004-0000-4000-8000-000000000000', NULL, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Drop the undo copies: 00000003-0000-4000-8000-000000000000.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.manifest LIKE '%undo_000000030000_%'
    AND a.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000030000_1";
DROP TABLE "loadrewind.undo_000000030000_2";
DROP TABLE "loadrewind.undo_000000030000_3";
DROP TABLE "loadrewind.undo_000000030000_4";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000003-0000-4000-8000-000000000000';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop the undo copies', '00000003-0000-4000-8000-000000000000', NULL, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Drop the undo copies: 00000002-0000-4000-8000-000000000000.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.manifest LIKE '%undo_000000020000_%'
    AND a.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000020000_1";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000002-0000-4000-8000-000000000000';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop the undo copies', '00000002-0000-4000-8000-000000000000', NULL, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Drop the undo copies: 00000001-0000-4000-8000-000000000000.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.manifest LIKE '%undo_000000010000_%'
    AND a.number > (SELECT n.number FROM "loadrewind.actions" AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
DROP TABLE "loadrewind.undo_000000010000_1";
DROP TABLE "loadrewind.undo_000000010000_2";
UPDATE "loadrewind.actions" SET purged_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = '00000001-0000-4000-8000-000000000000';
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Drop the undo copies', '00000001-0000-4000-8000-000000000000', NULL, NULL);
SELECT 'Step 5 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
