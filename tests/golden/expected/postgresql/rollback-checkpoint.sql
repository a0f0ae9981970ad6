/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 80,
  "undoes": null,
  "tables": [
    {
      "name": "mart.item",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": "c1",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 1,
      "change": 1,
      "removes": [
        "c1+1"
      ],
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
      "keeps": "c1",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "c1+1"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
mart.item: keep the load c1. Remove 1 load.
Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1. Remove 1 load.
Delete 1 row.
mart.tag: the rows come from its state c1.
mart.item: the rows come from its state c1.
Can be undone: the copy takes about 80 bytes.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Store what has changed since the checkpoint | mart.tag | -1
Store what has changed since the checkpoint | mart.item | -1
Keep a copy of the rows that differ | mart.tag | -1
Keep a copy of the rows that differ | mart.item | -1
Compare the rest with the plan | - | -1
Delete rows | mart.tag | 1
Delete rows | mart.item | 1
Change rows back | mart.item | 1
Put rows back | mart.item | 1
Advance the shadow | mart.item | -1
Advance the shadow | mart.tag | -1
*/
-- mart.item: keep the load c1. Remove 1 load.
-- Delete 1 row. Change 1 row. Put back 1 row.
-- mart.tag: keep the load c1. Remove 1 load.
-- Delete 1 row.
-- mart.tag: the rows come from its state c1.
-- mart.item: the rows come from its state c1.
-- Can be undone: the copy takes about 80 bytes.
-- Depending on mart.item: mart.tag (foreign key).
--
-- loadrewind rollback on warehouse, by dba.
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["mart.item","mart.tag"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "datefrom", "appuser", "status",
        "deletedrecords", "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'mart.item',
        '2025-01-01 12:00:00', 'dba', 'Initiating', 0, 0);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Running'
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "datefrom", "appuser", "status",
        "deletedrecords", "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'mart.tag',
        '2025-01-01 12:00:00', 'dba', 'Initiating', 0, 0);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Running'
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
END $script$;

-- The work, all in one transaction.
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL row_security = off;
DO $script$
DECLARE
    loadrewind_rows bigint;
BEGIN
    IF NOT EXISTS (SELECT 1 FROM loadrewind.actions AS a
        WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running')
    THEN RAISE EXCEPTION 'loadrewind: already run' USING ERRCODE = 'LR003'; END IF;

    -- 1. Lock and compare with the plan.
    LOCK TABLE "mart"."item" IN ACCESS EXCLUSIVE MODE;
    LOCK TABLE "mart"."tag" IN ACCESS EXCLUSIVE MODE;
    -- Stop if rows or columns have come or gone since this plan was made.
    IF (SELECT COUNT(*) FROM "mart"."item") <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM "mart"."tag") <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"mart"."item"' AS regclass)) <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"mart"."tag"' AS regclass)) <> 2
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Store what has changed since the checkpoint: mart.tag.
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
    IF NOT EXISTS (SELECT 1 FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * CAST(hashtextextended(CAST(ROW(t."item",
        t."tag") AS text) COLLATE "C", 0) AS numeric) AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 2) AS t) AS t) AS t
        WHERE t.inserted = 1 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = 2093156156128498245)
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 2, 1, '000000060000_2_1', 'found', NULL, NULL,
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
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Store what has changed since the checkpoint', 'mart.tag', NULL, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Store what has changed since the checkpoint: mart.item.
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
    IF NOT EXISTS (SELECT 1 FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * CAST(hashtextextended(CAST(ROW(t."id",
        t."code",
        t."price") AS text) COLLATE "C", 0) AS numeric)) AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t GROUP BY t."id") AS t) AS t
        WHERE t.inserted = 1 AND t.changed = 1 AND t.deleted = 1 AND t.fingerprint = 8021018135830858010)
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 2, 1, '000000060000_1_1', 'found', NULL, NULL,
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
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Store what has changed since the checkpoint', 'mart.item', NULL, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy of the rows that differ: mart.tag.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS
    SELECT 0 AS loadrewind_fate, 0 AS loadrewind_sign, t."item", t."tag"
    FROM "mart"."tag" AS t
    WHERE 1 = 0;
    INSERT INTO "loadrewind"."undo_aaaaaaaaaaaa_patch1"
    SELECT t.loadrewind_fate, t.loadrewind_sign, t."item", t."tag"
    FROM (SELECT t.*, 0 AS loadrewind_fate FROM (SELECT t.loadrewind_sign, t."item", t."tag"
    FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
            ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
                ORDER BY t.loadrewind_sign) AS loadrewind_nth
        FROM (SELECT t.*, CAST(ROW(t."item",
            t."tag") AS text) COLLATE "C" AS loadrewind_row
            FROM (SELECT -t.loadrewind_sign AS loadrewind_sign, t."item", t."tag"
            FROM "loadrewind"."changes_000000060000_2_1" AS t WHERE t.loadrewind_state > 1) AS t) AS t) AS t
    WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t) AS t;
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_out1" AS
    SELECT t.*
    FROM (SELECT t."item", t."tag"
        FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t
        WHERE t.loadrewind_sign < 0 AND t.loadrewind_fate IN (0, 2)) AS t
    WHERE 1 = 1;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy of the rows that differ', 'mart.tag', NULL, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Keep a copy of the rows that differ: mart.item.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS
    SELECT 0 AS loadrewind_fate, 0 AS loadrewind_sign, t."id", t."code", t."price"
    FROM "mart"."item" AS t
    WHERE 1 = 0;
    INSERT INTO "loadrewind"."undo_aaaaaaaaaaaa_patch2"
    SELECT t.loadrewind_fate, t.loadrewind_sign, t."id", t."code", t."price"
    FROM (SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id") = 1 THEN 0
            WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id")
                = MAX(t.loadrewind_values) OVER (PARTITION BY t."id") THEN 1
            ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id") END AS loadrewind_fate
    FROM (SELECT t.*, CAST(ROW(t."code") AS text) COLLATE "C" AS loadrewind_values,
            CASE WHEN t.loadrewind_sign < 0 AND (1 = 0 OR r0."item" IS NOT NULL) THEN 1 ELSE 0 END AS loadrewind_held
        FROM (SELECT t.loadrewind_sign, t."id", t."code", t."price"
        FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
                ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
                    ORDER BY t.loadrewind_sign) AS loadrewind_nth
            FROM (SELECT t.*, CAST(ROW(t."id",
                t."code",
                t."price") AS text) COLLATE "C" AS loadrewind_row
                FROM (SELECT -t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
                FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state > 1) AS t) AS t) AS t
        WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t
        LEFT JOIN (SELECT DISTINCT c."item" FROM "mart"."tag" AS c) AS r0 ON r0."item" = t."id") AS t) AS t;
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_out2" AS
    SELECT t.*
    FROM (SELECT t."id", t."code", t."price"
        FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t
        WHERE t.loadrewind_sign < 0 AND t.loadrewind_fate IN (0, 2)) AS t
    WHERE 1 = 1;
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_in2" AS
    SELECT t.*
    FROM (SELECT t."id", t."code", t."price"
        FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t
        WHERE t.loadrewind_sign > 0 AND t.loadrewind_fate IN (0, 2)) AS t
    WHERE 1 = 1;
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_both2" AS
    SELECT t.*
    FROM (SELECT t.loadrewind_sign, t."id", t."code", t."price"
        FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t
        WHERE t.loadrewind_sign <> 0 AND t.loadrewind_fate IN (1, 3)) AS t
    WHERE 1 = 1;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy of the rows that differ', 'mart.item', NULL, NULL);
    RAISE NOTICE 'Step 5 done';

    -- 6. Compare the rest with the plan.
    -- Stop if rows that leave are now referenced.
    IF EXISTS (SELECT 1 FROM "mart"."tag" AS t
        WHERE EXISTS (SELECT 1 FROM (SELECT t."id" FROM "mart"."item" AS t WHERE (t."id") IN (SELECT c."id" FROM "loadrewind"."undo_aaaaaaaaaaaa_out2" AS c)) AS p WHERE p."id" = t."item")
        AND CASE WHEN CAST(ROW(t."item",
        t."tag") AS text) COLLATE "C"
        IN (SELECT CAST(ROW(c."item",
        c."tag") AS text) COLLATE "C"
        FROM "loadrewind"."undo_aaaaaaaaaaaa_out1" AS c) THEN 0 ELSE 1 END = 1)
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
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Compare the rest with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 6 done';
    SET CONSTRAINTS ALL DEFERRED;

    -- 7. Delete rows: mart.tag, 1 row.
    -- There is no key, so identical rows that are to stay are set aside.
    SET LOCAL enable_nestloop = off;
    CREATE UNLOGGED TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare6" AS
    SELECT t."item", t."tag"
    FROM (SELECT t."item", t."tag",
        ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY w.n) - w.n AS loadrewind_spare
    FROM "mart"."tag" AS t
    CROSS JOIN (SELECT s.signature, COUNT(*) AS n
        FROM (SELECT CAST(ROW(c."item",
            c."tag") AS text) COLLATE "C" AS signature FROM "loadrewind"."undo_aaaaaaaaaaaa_out1" AS c) AS s
        GROUP BY s.signature) AS w
    WHERE w.signature = CAST(ROW(t."item",
        t."tag") AS text) COLLATE "C") AS t
    WHERE t.loadrewind_spare > 0;
    DELETE FROM "mart"."tag" AS t
    WHERE CAST(ROW(t."item",
        t."tag") AS text) COLLATE "C"
        IN (SELECT CAST(ROW(c."item",
        c."tag") AS text) COLLATE "C"
        FROM "loadrewind"."undo_aaaaaaaaaaaa_out1" AS c);
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1 + (SELECT COUNT(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare6")
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    SET LOCAL enable_nestloop TO DEFAULT;
    INSERT INTO "mart"."tag" ("item", "tag")
    SELECT c."item", c."tag"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_spare6" AS c;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> (SELECT COUNT(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare6")
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare6";
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete rows', 'mart.tag', 1, NULL);
    RAISE NOTICE 'Step 7 done';

    -- 8. Delete rows: mart.item, 1 row.
    DELETE FROM "mart"."item" AS t
    WHERE (t."id") IN (SELECT c."id" FROM "loadrewind"."undo_aaaaaaaaaaaa_out2" AS c);
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete rows', 'mart.item', 1, NULL);
    RAISE NOTICE 'Step 8 done';

    -- 9. Change rows back: mart.item, 1 row.
    UPDATE "mart"."item" AS t
    SET "code" = c."code", "price" = c."price"
    FROM (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_aaaaaaaaaaaa_both2" AS t WHERE t.loadrewind_sign > 0) AS c
    WHERE t."id" = c."id";
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Change rows back', 'mart.item', 1, NULL);
    RAISE NOTICE 'Step 9 done';

    -- 10. Put rows back: mart.item, 1 row.
    INSERT INTO "mart"."item" ("id", "code", "price")
    OVERRIDING SYSTEM VALUE
    SELECT c."id", c."code", c."price"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_in2" AS c;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 10,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Put rows back', 'mart.item', 1, NULL);
    RAISE NOTICE 'Step 10 done';
    SET CONSTRAINTS ALL IMMEDIATE;

    -- 11. Advance the shadow: mart.item.
    INSERT INTO "loadrewind"."changes_000000060000_1_1"
    SELECT 3, t.* FROM (SELECT t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t WHERE 1 = 1) AS t;
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 3, 1, '000000060000_1_1', 'made', NULL, NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_1_1' AND s.number = 2) + t.inserted - t.deleted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 3) AS t GROUP BY t."id") AS t) AS t;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 11,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Advance the shadow', 'mart.item', NULL, NULL);
    RAISE NOTICE 'Step 11 done';

    -- 12. Advance the shadow: mart.tag.
    INSERT INTO "loadrewind"."changes_000000060000_2_1"
    SELECT 3, t.* FROM (SELECT t.loadrewind_sign AS loadrewind_sign, t."item", t."tag"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t WHERE 1 = 1) AS t;
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 3, 1, '000000060000_2_1', 'made', NULL, NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_2_1' AND s.number = 2) + t.inserted - t.deleted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 3) AS t) AS t) AS t;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 12,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Advance the shadow', 'mart.tag', NULL, NULL);
    RAISE NOTICE 'Step 12 done';
    DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch1";
    DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch2";

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 1,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3",
        "errormessage")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind rollback', session_user, g.logged_at,
        substr(g.step, 1, 200),
        CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END,
        substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200),
        substr(CASE WHEN g.step = 'Failed' THEN g.detail END, 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 1,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3",
        "errormessage")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
        'loadrewind rollback', session_user, g.logged_at,
        substr(g.step, 1, 200),
        CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END,
        substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200),
        substr(CASE WHEN g.step = 'Failed' THEN g.detail END, 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.table_name = 'mart.tag';
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[{"table":["mart","item"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1+1","newest_after":"c1","rows_before":3,"rows_after":3,"unsorted":true,"loads":[{"id":"c1+1","status":"unknown","inserted":1,"closed":0,"starts":[],"ends":[],"state":2,"within":2,"is_difference":true,"changed":1,"deleted":1}]},{"table":["mart","tag"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1+1","newest_after":"c1","rows_before":3,"rows_after":2,"unsorted":true,"loads":[{"id":"c1+1","status":"unknown","inserted":1,"closed":0,"starts":[],"ends":[],"state":2,"within":2,"is_difference":true,"changed":0,"deleted":0}]}],"changes":[{"patch":"moves","table":["mart","tag"],"owner":["mart","tag"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_out1","rows":1,"columns":[["item","bigint"],["tag","character varying(200)"]],"key":[],"set":{}},{"patch":"moves","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_out2","rows":1,"columns":[["id","bigint"],["code","character varying(200)"],["price","integer"]],"key":["id"],"set":{}},{"patch":"rewrites","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_both2","rows":1,"columns":[["id","bigint"],["code","character varying(200)"],["price","integer"]],"key":["id"],"set":{"loadrewind_sign":null}},{"patch":"moves","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":true,"copy":"undo_aaaaaaaaaaaa_in2","rows":1,"columns":[["id","bigint"],["code","character varying(200)"],["price","integer"]],"key":["id"],"set":{},"counter_before":"4"}]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
