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
  "checks": [],
  "sha256": "<hash>"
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
/* Review
loadrewind checkpoint on warehouse, planned by dba.
Take the checkpoint c2.
mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
All of its tables are read at one moment, and loaders go on meanwhile.
It takes about 92 bytes more in the journal.
Keep the newest 1 checkpoints of each table, and drop older ones.
Depending on mart.item: mart.tag (foreign key).
It stops, and changes nothing, if: a checkpoint was taken or dropped; a checkpoint has lost or
  gained rows; columns, triggers or foreign keys have changed; this is another database; the journal
  has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- Take the checkpoint c2.
-- mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
-- mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
-- All of its tables are read at one moment, and loaders go on meanwhile.
-- It takes about 92 bytes more in the journal.
-- Keep the newest 1 checkpoints of each table, and drop older ones.
-- Depending on mart.item: mart.tag (foreign key).
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; a checkpoint has lost or
--   gained rows; columns, triggers or foreign keys have changed; this is another database; the journal
--   has a newer format; it has run before.

-- The statements between >>> and <<< change the warehouse. The rest is guards, copies and records.
-- To run it: loadrewind apply FILE, or psql -X -f FILE URL
\set ON_ERROR_STOP on

-- ==== Settings ====
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, YMD';
SET extra_float_digits = 3;
SET client_min_messages = notice;
SET lock_timeout = 5000;

-- ==== Bookkeeping: record the action, and commit that on its own ====
DO $script$
DECLARE loadrewind_stop text;
BEGIN
    loadrewind_stop := 'loadrewind: other database: this connection: database: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT 'warehouse' AS expected,
            (SELECT d.datname || '/' || d.oid FROM pg_database AS d
                WHERE d.datname = current_database()) AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR004' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' ||
        (SELECT MAX(f.version) FROM loadrewind.format AS f WHERE f.version <> 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' ||
        (SELECT a.status FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR003' USING MESSAGE = loadrewind_stop; END IF;
    PERFORM pg_advisory_lock(hashtext('loadrewind'), hashtext('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'));
    INSERT INTO loadrewind.actions (id, kind, table_names,
        app_user, db_login, reason, accepted, undoes, status, started_at)
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'checkpoint', '["mart.item","mart.tag"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
END $script$;

-- ==== The transaction, on one snapshot ====
BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL row_security = off;
LOCK TABLE "mart"."item" IN ACCESS SHARE MODE;
LOCK TABLE "mart"."tag" IN ACCESS SHARE MODE;
LOCK TABLE "loadrewind"."shadow_000000060000_1_1" IN EXCLUSIVE MODE;
LOCK TABLE "loadrewind"."shadow_000000060000_2_1" IN EXCLUSIVE MODE;
DO $script$
DECLARE loadrewind_stop text; loadrewind_rows bigint; loadrewind_done timestamp[];
BEGIN
    loadrewind_stop := 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
        NULLIF(COALESCE((SELECT a.status FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR003' USING MESSAGE = loadrewind_stop; END IF;

    -- ---- Locks and guards ----
    -- 1. Lock and compare with the plan.
    loadrewind_stop := 'loadrewind: stale plan: ' ||
        (SELECT MIN(REPLACE(s.name, '"', '') || ': columns, triggers and foreign keys: expected ' ||
            s.expected || '; found ' || s.structure)
        FROM (SELECT v.name, v.expected, (SELECT COUNT(*) FROM pg_attribute AS a
            WHERE a.attrelid = f.oids[1] AND a.attnum > 0 AND NOT a.attisdropped) || ' columns, fingerprint ' || left(md5(array_to_string(ARRAY(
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
            ORDER BY 1), ',')), 16) AS structure
        FROM (VALUES ('"mart"."tag"', '2 columns, fingerprint a1d037e7b75f6c71'),
            ('"mart"."item"', '3 columns, fingerprint 469993c98f92d512')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- 2. Take the checkpoint: mart.tag.
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT '00000006-0000-4000-8000-000000000000' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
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
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: rows, by its checkpoints: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_2_1' AND s.number = 2) AS expected,
            (SELECT COUNT(*) FROM "mart"."tag" AS t) AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Drop checkpoints: mart.tag.
    DELETE FROM "loadrewind"."changes_000000060000_2_1" AS t
    WHERE t.loadrewind_state <= 2;
    DELETE FROM loadrewind.states WHERE shadow = '000000060000_2_1' AND number < 2;
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';

    -- 4. Take the checkpoint: mart.item.
    loadrewind_stop := 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT '00000006-0000-4000-8000-000000000000' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'item'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'item')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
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
    WHERE (t."id") IN (SELECT c."id" FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM
        "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign < 0) AS
        c);
    INSERT INTO "loadrewind"."shadow_000000060000_1_1"
    SELECT t."id", t."code", t."price" FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM
        "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign > 0) AS
        t;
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
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows, by its checkpoints: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_1_1' AND s.number = 2) AS expected,
            (SELECT COUNT(*) FROM "mart"."item" AS t) AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[4] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 4 done';

    -- 5. Drop checkpoints: mart.item.
    DELETE FROM "loadrewind"."changes_000000060000_1_1" AS t
    WHERE t.loadrewind_state <= 2;
    DELETE FROM loadrewind.states WHERE shadow = '000000060000_1_1' AND number < 2;
    loadrewind_done[5] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 5 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Take the checkpoint', 'mart.tag', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Drop checkpoints', 'mart.tag', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, loadrewind_done[4], 'Take the checkpoint', 'mart.item', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, loadrewind_done[5], 'Drop checkpoints', 'mart.item', NULL, NULL);
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[],"changes":[]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"checkpoint","undoable":false,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
