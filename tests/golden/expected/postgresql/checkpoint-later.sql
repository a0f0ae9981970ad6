/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 92,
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
All of its tables are read at one moment, and loaders go on meanwhile.
It takes about 92 bytes more in the journal.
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
-- All of its tables are read at one moment, and loaders go on meanwhile.
-- It takes about 92 bytes more in the journal.
-- Keep the newest 1 checkpoints of each table, and drop older ones.
-- Depending on mart.item: mart.tag (foreign key).
--
-- loadrewind checkpoint on warehouse, by dba.
-- To run this script: psql -X -f FILE URL
\set ON_ERROR_STOP on

SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, YMD';
SET extra_float_digits = 3;
SET client_min_messages = notice;
SET lock_timeout = 5000;

-- Record the action. This is committed on its own.
DO $script$
BEGIN
    IF (SELECT d.datname || '/' || d.oid FROM pg_database AS d
        WHERE d.datname = current_database()) <> 'warehouse'
    THEN RAISE EXCEPTION 'loadrewind: other database' USING ERRCODE = 'LR004'; END IF;
    IF EXISTS (SELECT 1 FROM loadrewind.format AS f WHERE f.version <> 1)
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    THEN RAISE EXCEPTION 'loadrewind: already run' USING ERRCODE = 'LR003'; END IF;
    PERFORM pg_advisory_lock(hashtext('loadrewind'), hashtext('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'));
    INSERT INTO loadrewind.actions (id, kind, table_names,
        app_user, db_login, reason, accepted, undoes, status, started_at)
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'checkpoint', '["mart.item","mart.tag"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
END $script$;

-- The work, all in one transaction and on one snapshot.
BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL row_security = off;
LOCK TABLE "mart"."item" IN ACCESS SHARE MODE;
LOCK TABLE "mart"."tag" IN ACCESS SHARE MODE;
LOCK TABLE "loadrewind"."shadow_000000060000_1_1" IN EXCLUSIVE MODE;
LOCK TABLE "loadrewind"."shadow_000000060000_2_1" IN EXCLUSIVE MODE;
DO $script$
DECLARE
    loadrewind_rows bigint;
BEGIN
IF NOT EXISTS (SELECT 1 FROM loadrewind.actions AS a
    WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running')
THEN RAISE EXCEPTION 'loadrewind: already run' USING ERRCODE = 'LR003'; END IF;

-- 1. Lock and compare with the plan.
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
    AND a.attrelid = CAST('"mart"."item"' AS regclass)) <> 3
THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
    AND a.attrelid = CAST('"mart"."tag"' AS regclass)) <> 2
THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
-- Stop if columns, triggers or foreign keys have changed.
IF (SELECT CASE WHEN COUNT(*) = 2 AND COUNT(CASE WHEN s.structure IN (
    '"mart"."item" 469993c98f92d5125571ed1739f470b8',
        '"mart"."tag" a1d037e7b75f6c71e9af9c43f1474c48') THEN 1 END) = 2 THEN 0 ELSE 1 END
    FROM (SELECT v.name || ' ' || md5(array_to_string(ARRAY(
        SELECT concat_ws(' ', a.attname, a.atttypid, a.atttypmod, a.attgenerated)
        FROM pg_attribute AS a WHERE a.attrelid = f.oids[1] AND a.attnum > 0 AND NOT a.attisdropped
        UNION SELECT concat_ws(' ', g.tgname, g.tgtype, g.tgenabled)
        FROM pg_trigger AS g WHERE g.tgrelid = ANY (f.oids) AND NOT g.tgisinternal
        UNION SELECT concat_ws(' ', w.rulename, w.ev_type, w.ev_enabled)
        FROM pg_rewrite AS w WHERE w.ev_class = f.oids[1]
        UNION SELECT concat_ws(' ', k.conname, k.conkey, k.confkey, k.confdeltype)
        FROM pg_depend AS d JOIN pg_constraint AS k ON k.oid = d.objid AND k.confrelid = d.refobjid
        WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = ANY (f.oids) AND k.conparentid = 0
        UNION SELECT k.conname FROM pg_constraint AS k WHERE k.conrelid = ANY (f.oids) AND NOT k.convalidated
        UNION SELECT r.relname FROM pg_class AS r WHERE r.oid = ANY (f.oids) AND NOT r.relispartition
        ORDER BY 1), ',')) AS structure
    FROM (VALUES ('"mart"."tag"'), ('"mart"."item"')) AS v(name),
        LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
            SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
        SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s) = 1
THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
RAISE NOTICE 'Step 1 done';

-- 2. Take the checkpoint: mart.tag.
-- Stop if a checkpoint was taken or dropped since this plan was made.
IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag'
    AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag')), '') <> '00000006-0000-4000-8000-000000000000'
THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
INSERT INTO "loadrewind"."changes_000000060000_2_1"
SELECT 2, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, CAST(ROW(t."item",
        t."tag") AS text) COLLATE "C" AS loadrewind_row
        FROM (SELECT t.* FROM (SELECT 1 AS loadrewind_sign, t."item", t."tag"
        FROM "mart"."tag" AS t WHERE 1 = 1
            UNION ALL SELECT -1 AS loadrewind_sign, t."item", t."tag"
            FROM "loadrewind"."shadow_000000060000_2_1" AS t WHERE 1 = 1) AS t
        WHERE CAST(ROW(t."item",
            t."tag") AS text) COLLATE "C" IN (SELECT u.signature
            FROM (SELECT 1 AS sign, CAST(ROW(t."item",
                t."tag") AS text) COLLATE "C" AS signature FROM "mart"."tag" AS t
                UNION ALL SELECT -1, CAST(ROW(t."item",
                    t."tag") AS text) COLLATE "C" FROM "loadrewind"."shadow_000000060000_2_1" AS t) AS u
            GROUP BY u.signature HAVING SUM(u.sign) <> 0)) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t;
TRUNCATE "loadrewind"."shadow_000000060000_2_1";
INSERT INTO "loadrewind"."shadow_000000060000_2_1"
SELECT t."item", t."tag" FROM "mart"."tag" AS t;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, '000000060000_2_1', 'checkpoint', 'c2', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = '000000060000_2_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
FROM (SELECT * FROM "loadrewind"."changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 2) AS t) AS t) AS t;
IF (SELECT COUNT(*) FROM "mart"."tag" AS t) <> (SELECT s.row_count FROM loadrewind.states AS s
    WHERE s.shadow = '000000060000_2_1' AND s.number = 2)
THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    (clock_timestamp() AT TIME ZONE 'UTC'), 'Take the checkpoint', 'mart.tag', NULL, NULL);
RAISE NOTICE 'Step 2 done';

-- 3. Drop checkpoints: mart.tag.
DELETE FROM "loadrewind"."changes_000000060000_2_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM loadrewind.states WHERE shadow = '000000060000_2_1' AND number < 2;
INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop checkpoints', 'mart.tag', NULL, NULL);
RAISE NOTICE 'Step 3 done';

-- 4. Take the checkpoint: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' AND o.owner_name = 'item'
    AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' AND o.owner_name = 'item')), '') <> '00000006-0000-4000-8000-000000000000'
THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
INSERT INTO "loadrewind"."changes_000000060000_1_1"
SELECT 2, t.* FROM (SELECT x.sign AS loadrewind_sign,
    CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
        CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
        CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
FROM "mart"."item" AS t
FULL JOIN "loadrewind"."shadow_000000060000_1_1" AS s ON t."id" = s."id"
CROSS JOIN (SELECT v.sign FROM (VALUES (1), (-1)) AS v(sign)) AS x
WHERE ROW(t."id", CAST(t."code" AS text) COLLATE "C", t."price")
IS DISTINCT FROM ROW(s."id", CAST(s."code" AS text) COLLATE "C", s."price")
    AND CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END IS DISTINCT FROM NULL) AS t;
DELETE FROM "loadrewind"."shadow_000000060000_1_1" AS t
WHERE (t."id") IN (SELECT c."id" FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign < 0) AS c);
INSERT INTO "loadrewind"."shadow_000000060000_1_1"
SELECT t."id", t."code", t."price" FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign > 0) AS t;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, '000000060000_1_1', 'checkpoint', 'c2', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = '000000060000_1_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t GROUP BY t."id") AS t) AS t;
IF (SELECT COUNT(*) FROM "mart"."item" AS t) <> (SELECT s.row_count FROM loadrewind.states AS s
    WHERE s.shadow = '000000060000_1_1' AND s.number = 2)
THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    (clock_timestamp() AT TIME ZONE 'UTC'), 'Take the checkpoint', 'mart.item', NULL, NULL);
RAISE NOTICE 'Step 4 done';

-- 5. Drop checkpoints: mart.item.
DELETE FROM "loadrewind"."changes_000000060000_1_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM loadrewind.states WHERE shadow = '000000060000_1_1' AND number < 2;
INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop checkpoints', 'mart.item', NULL, NULL);
RAISE NOTICE 'Step 5 done';

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
