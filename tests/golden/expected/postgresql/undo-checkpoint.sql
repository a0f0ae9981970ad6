/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000007-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "mart.item",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": "c1+1",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 1,
      "change": 1,
      "removes": [],
      "returns": [
        "c1+1"
      ],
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
      "keeps": "c1+1",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 1,
      "change": 0,
      "removes": [],
      "returns": [
        "c1+1"
      ],
      "dependents": []
    }
  ],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
mart.item: keep the load c1+1. Bring back 1 load. Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1+1. Bring back 1 load. Put back 1 row.
Undo the rollback 00000007-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Store what has changed since the checkpoint | mart.tag | -1
Store what has changed since the checkpoint | mart.item | -1
Compare the rest with the plan | - | -1
Delete rows | mart.item | 1
Change rows again | mart.item | 1
Put rows back | mart.item | 1
Put rows back | mart.tag | 1
Restore the identity counter | mart.item | -1
Advance the shadow | mart.item | -1
Advance the shadow | mart.tag | -1
*/
/* Review
loadrewind undo on warehouse, planned by dba.
mart.item: keep the load c1+1. Bring back 1 load. Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1+1. Bring back 1 load. Put back 1 row.
Undo the rollback 00000007-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on mart.item: mart.tag (foreign key).
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; a checkpoint was taken or dropped; a row
  has changed; a checkpoint has lost or gained rows; rows that leave are now referenced; columns,
  triggers or foreign keys have changed; this is another database; the journal has a newer format;
  it has run before; rows have come or gone; the rows to change are not as planned; another table
  now shares a sequence.

== mart.item ==
5. Delete rows: mart.item, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
    DELETE FROM "mart"."item" AS t
    WHERE (t."id", CAST(ROW(t."id",
        t."code",
        t."price") AS text) COLLATE "C") IN (SELECT c."id", CAST(ROW(c."id",
            c."code",
            c."price") AS text) COLLATE "C" FROM "loadrewind"."undo_000000070000_in2" AS c);
6. Change rows again: mart.item, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
    UPDATE "mart"."item" AS t
    SET "code" = c."code", "price" = c."price"
    FROM (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_000000070000_both2" AS t WHERE t.loadrewind_sign < 0) AS c
    WHERE t."id" = c."id";
7. Put rows back: mart.item, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
    INSERT INTO "mart"."item" ("id", "code", "price")
    OVERRIDING SYSTEM VALUE
    SELECT c."id", c."code", c."price"
    FROM "loadrewind"."undo_000000070000_out2" AS c;

== mart.tag ==
8. Put rows back: mart.tag, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
    INSERT INTO "mart"."tag" ("item", "tag")
    SELECT c."item", c."tag"
    FROM "loadrewind"."undo_000000070000_out1" AS c;
9. Restore the identity counter: mart.item.
    EXECUTE (SELECT format('ALTER SEQUENCE %s RESTART WITH %s', CAST(s.seqrelid AS regclass),
        4 + s.seqincrement)
        FROM pg_sequence AS s WHERE s.seqrelid = CAST(pg_get_serial_sequence('"mart"."item"', 'id') AS regclass));

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- mart.item: keep the load c1+1. Bring back 1 load. Delete 1 row. Change 1 row. Put back 1 row.
-- mart.tag: keep the load c1+1. Bring back 1 load. Put back 1 row.
-- Undo the rollback 00000007-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on mart.item: mart.tag (foreign key).
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; a checkpoint was taken or dropped; a row
--   has changed; a checkpoint has lost or gained rows; rows that leave are now referenced; columns,
--   triggers or foreign keys have changed; this is another database; the journal has a newer format;
--   it has run before; rows have come or gone; the rows to change are not as planned; another table
--   now shares a sequence.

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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["mart.item","mart.tag"]',
        'dba', session_user, NULL, NULL, '00000007-0000-4000-8000-000000000000', 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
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

-- ==== The transaction ====
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL row_security = off;
DO $script$
DECLARE loadrewind_stop text; loadrewind_rows bigint; loadrewind_done timestamp[];
BEGIN
    loadrewind_stop := 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
        NULLIF(COALESCE((SELECT a.status FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR003' USING MESSAGE = loadrewind_stop; END IF;

    -- ---- Locks and guards ----
    -- 1. Lock and compare with the plan.
    LOCK TABLE "mart"."item" IN ACCESS EXCLUSIVE MODE;
    LOCK TABLE "mart"."tag" IN ACCESS EXCLUSIVE MODE;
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
        FROM (VALUES ('"mart"."item"', '3 columns, fingerprint 469993c98f92d512'),
            ('"mart"."tag"', '2 columns, fingerprint a1d037e7b75f6c71')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows: expected 3, found ' ||
        (SELECT NULLIF(COUNT(*), 3) FROM "mart"."item" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: rows: expected 2, found ' ||
        (SELECT NULLIF(COUNT(*), 2) FROM "mart"."tag" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- 2. Store what has changed since the checkpoint: mart.tag.
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    INSERT INTO "loadrewind"."changes_000000060000_2_1"
    SELECT 4, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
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
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: rows that differ: expected inserted 0, changed 0, deleted 0, fingerprint 0; found ' ||
        (SELECT 'inserted ' || COALESCE(CAST(t.inserted AS text), 'none') || ', changed ' || COALESCE(CAST(t.changed AS text), 'none') || ', deleted ' ||
            COALESCE(CAST(t.deleted AS text), 'none') || ', fingerprint ' || COALESCE(CAST(t.fingerprint AS text), 'none')
        FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
            COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
            COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
        FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * CAST(hashtextextended(CAST(ROW(t."item",
            t."tag") AS text) COLLATE "C", 0) AS numeric) AS hash
        FROM (SELECT * FROM "loadrewind"."changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 4) AS t) AS t) AS t
        WHERE CASE WHEN t.inserted = 0 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = 0 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 4, 3, '000000060000_2_1', 'found', NULL, NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_2_1' AND s.number = 3) + t.inserted - t.deleted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 4) AS t) AS t) AS t;
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: rows, by its checkpoints: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_2_1' AND s.number = 4) AS expected,
            (SELECT COUNT(*) FROM "mart"."tag" AS t) AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Store what has changed since the checkpoint: mart.item.
    loadrewind_stop := 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'item'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'item')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    INSERT INTO "loadrewind"."changes_000000060000_1_1"
    SELECT 4, t.* FROM (SELECT x.sign AS loadrewind_sign,
        CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
            CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
            CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
    FROM "mart"."item" AS t
    FULL JOIN "loadrewind"."shadow_000000060000_1_1" AS s ON t."id" = s."id"
    CROSS JOIN (SELECT v.sign FROM (VALUES (1), (-1)) AS v(sign)) AS x
    WHERE ROW(t."id", CAST(t."code" AS text) COLLATE "C", t."price")
    IS DISTINCT FROM ROW(s."id", CAST(s."code" AS text) COLLATE "C", s."price")
        AND CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END IS DISTINCT FROM NULL) AS t;
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows that differ: expected inserted 0, changed 0, deleted 0, fingerprint 0; found ' ||
        (SELECT 'inserted ' || COALESCE(CAST(t.inserted AS text), 'none') || ', changed ' || COALESCE(CAST(t.changed AS text), 'none') || ', deleted ' ||
            COALESCE(CAST(t.deleted AS text), 'none') || ', fingerprint ' || COALESCE(CAST(t.fingerprint AS text), 'none')
        FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
            COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
            COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
        FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * CAST(hashtextextended(CAST(ROW(t."id",
            t."code",
            t."price") AS text) COLLATE "C", 0) AS numeric)) AS hash
        FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 4) AS t GROUP BY t."id") AS t) AS t
        WHERE CASE WHEN t.inserted = 0 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = 0 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 4, 3, '000000060000_1_1', 'found', NULL, NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_1_1' AND s.number = 3) + t.inserted - t.deleted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 4) AS t GROUP BY t."id") AS t) AS t;
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows, by its checkpoints: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_1_1' AND s.number = 4) AS expected,
            (SELECT COUNT(*) FROM "mart"."item" AS t) AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';

    -- 4. Compare the rest with the plan.
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows: expected 3, highest id 3; found ' ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
        FROM (SELECT COUNT(*) AS total, MAX(t."id") AS highest_id
            FROM "mart"."item" AS t) AS t
        WHERE CASE WHEN t.total = 3 AND t.highest_id = 3 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: rows: expected 2, found ' ||
        (SELECT NULLIF(COUNT(*), 2) FROM "mart"."tag" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows of mart.tag that point at those that leave: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM "mart"."tag" AS t
        WHERE EXISTS (SELECT 1 FROM (SELECT t."id" FROM "mart"."item" AS t WHERE (t."id", CAST(ROW(t."id",
            t."code",
            t."price") AS text) COLLATE "C") IN (SELECT c."id", CAST(ROW(c."id",
                c."code",
                c."price") AS text) COLLATE "C" FROM "loadrewind"."undo_000000070000_in2" AS c)) AS p WHERE p."id" = t."item"));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[4] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 4 done';
    SET CONSTRAINTS ALL DEFERRED;

    -- ---- Work on mart.item ----
    -- 5. Delete rows: mart.item, 1 row.
    -- The rows are those that the action 00000007 changed, and kept in this copy.
    -- >>>
    DELETE FROM "mart"."item" AS t
    WHERE (t."id", CAST(ROW(t."id",
        t."code",
        t."price") AS text) COLLATE "C") IN (SELECT c."id", CAST(ROW(c."id",
            c."code",
            c."price") AS text) COLLATE "C" FROM "loadrewind"."undo_000000070000_in2" AS c);
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows changed by "Delete rows": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[5] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 5 done';

    -- 6. Change rows again: mart.item, 1 row.
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows that are no longer as the action left them: expected 0, found ' ||
        NULLIF((SELECT COUNT(*) FROM (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_000000070000_both2" AS
            t WHERE t.loadrewind_sign > 0) AS c WHERE NOT EXISTS (SELECT 1 FROM "mart"."item" AS t WHERE t."id" =
            c."id"
            AND CAST(ROW(t."id",
            t."code",
            t."price") AS text) COLLATE "C"
            = CAST(ROW(c."id",
            c."code",
            c."price") AS text) COLLATE "C")), 0);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    -- The rows are those that the action 00000007 changed, and kept in this copy.
    -- >>>
    UPDATE "mart"."item" AS t
    SET "code" = c."code", "price" = c."price"
    FROM (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_000000070000_both2" AS t WHERE t.loadrewind_sign < 0) AS c
    WHERE t."id" = c."id";
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows changed by "Change rows again": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[6] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 6 done';

    -- 7. Put rows back: mart.item, 1 row.
    -- The rows are those that the action 00000007 changed, and kept in this copy.
    -- >>>
    INSERT INTO "mart"."item" ("id", "code", "price")
    OVERRIDING SYSTEM VALUE
    SELECT c."id", c."code", c."price"
    FROM "loadrewind"."undo_000000070000_out2" AS c;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: mart.item: rows changed by "Put rows back": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[7] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 7 done';

    -- ---- Work on mart.tag ----
    -- 8. Put rows back: mart.tag, 1 row.
    -- The rows are those that the action 00000007 changed, and kept in this copy.
    -- >>>
    INSERT INTO "mart"."tag" ("item", "tag")
    SELECT c."item", c."tag"
    FROM "loadrewind"."undo_000000070000_out1" AS c;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: rows changed by "Put rows back": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[8] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 8 done';
    SET CONSTRAINTS ALL IMMEDIATE;

    -- 9. Restore the identity counter: mart.item.
    loadrewind_stop := 'loadrewind: stale plan: mart.item: other tables on its sequence: expected none, found ' ||
        CASE WHEN (EXISTS (SELECT 1 FROM pg_depend AS d
            LEFT JOIN pg_attrdef AS a ON a.oid = d.objid AND d.classid = CAST('pg_attrdef' AS regclass)
            WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = CAST(pg_get_serial_sequence('"mart"."item"', 'id') AS regclass)
            AND d.deptype = 'n' AND coalesce(a.adrelid, 0) NOT IN (WITH RECURSIVE family(oid) AS (SELECT CAST(CAST('"mart"."item"' AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f))
        OR EXISTS (SELECT 1 FROM pg_attrdef AS a, pg_class AS q
            WHERE q.oid = CAST(pg_get_serial_sequence('"mart"."item"', 'id') AS regclass) AND CAST(a.adbin AS text) LIKE '%:funcid 1079 %'
            AND strpos(lower(pg_get_expr(a.adbin, a.adrelid)), lower(q.relname)) > 0
            AND a.adrelid NOT IN (WITH RECURSIVE family(oid) AS (SELECT CAST(CAST('"mart"."item"' AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f))) THEN 'one' END;
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    -- >>>
    EXECUTE (SELECT format('ALTER SEQUENCE %s RESTART WITH %s', CAST(s.seqrelid AS regclass),
        4 + s.seqincrement)
        FROM pg_sequence AS s WHERE s.seqrelid = CAST(pg_get_serial_sequence('"mart"."item"', 'id') AS regclass));
    -- <<<
    loadrewind_done[9] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 9 done';

    -- 10. Advance the shadow: mart.item.
    INSERT INTO "loadrewind"."changes_000000060000_1_1"
    SELECT 5, t.* FROM (SELECT x.sign AS loadrewind_sign,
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
        "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 5) AS t WHERE t.loadrewind_sign < 0) AS
        c);
    INSERT INTO "loadrewind"."shadow_000000060000_1_1"
    SELECT t."id", t."code", t."price" FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM
        "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 5) AS t WHERE t.loadrewind_sign > 0) AS
        t;
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 5, 2, '000000060000_1_1', 'made', NULL, NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_1_1' AND s.number = 4) + t.inserted - t.deleted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 5) AS t GROUP BY t."id") AS t) AS t;
    loadrewind_done[10] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 10 done';

    -- 11. Advance the shadow: mart.tag.
    INSERT INTO "loadrewind"."changes_000000060000_2_1"
    SELECT 5, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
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
    SELECT 5, 2, '000000060000_2_1', 'made', NULL, NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), (SELECT s.row_count FROM loadrewind.states AS s
            WHERE s.shadow = '000000060000_2_1' AND s.number = 4) + t.inserted - t.deleted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 5) AS t) AS t) AS t;
    loadrewind_done[11] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 11 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Store what has changed since the checkpoint', 'mart.tag', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Store what has changed since the checkpoint', 'mart.item', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, loadrewind_done[4], 'Compare the rest with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, loadrewind_done[5], 'Delete rows', 'mart.item', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, loadrewind_done[6], 'Change rows again', 'mart.item', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, loadrewind_done[7], 'Put rows back', 'mart.item', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8, loadrewind_done[8], 'Put rows back', 'mart.tag', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9, loadrewind_done[9], 'Restore the identity counter', 'mart.item', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 10, loadrewind_done[10], 'Advance the shadow', 'mart.item', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 11, loadrewind_done[11], 'Advance the shadow', 'mart.tag', NULL, NULL);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 1,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind undo', session_user, g.logged_at,
        substr(g.step, 1, 200), 0, substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 0,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
        'loadrewind undo', session_user, g.logged_at,
        substr(g.step, 1, 200), 0, substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0 AND g.table_name = 'mart.tag';
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = ('{"targets":[{"table":["mart","item"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1","newest_after":"c1+1","rows_before":3,' ||
            '"rows_after":3,"unsorted":true,"loads":[]},{"table":["mart","tag"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1",' ||
            '"newest_after":"c1+1","rows_before":2,"rows_after":3,"unsorted":true,"loads":[]}],"changes":[{"patch":"moves","table":["mart","item"],"owner":["mart",' ||
            '"item"],"role":"rows","stage":0,"backwards":false,"copy":"undo_000000070000_in2","rows":1,"columns":[["id","bigint"],["code","character varying(200)"],' ||
            '["price","integer"]],"key":["id"],"set":{},"counter":"4"},{"patch":"rewrites","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,' ||
            '"backwards":true,"copy":"undo_000000070000_both2","rows":1,"columns":[["id","bigint"],["code","character varying(200)"],["price","integer"]],"key":["id"],' ||
            '"set":{"loadrewind_sign":null}},{"patch":"moves","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":true,' ||
            '"copy":"undo_000000070000_out2","rows":1,"columns":[["id","bigint"],["code","character varying(200)"],["price","integer"]],"key":["id"],"set":{}},' ||
            '{"patch":"moves","table":["mart","tag"],"owner":["mart","tag"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000070000_out1","rows":1,' ||
            '"columns":[["item","bigint"],["tag","character varying(200)"]],"key":[],"set":{}}]}')
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"undo","undoable":true,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>","undoes":"00000007-0000-4000-8000-000000000000",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
