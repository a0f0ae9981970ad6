/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000005-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "dim.product",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2024-03-04 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 8,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-04 02:00:05",
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05",
        "2024-03-01 02:00:05"
      ],
      "dependents": [
        {
          "name": "dim.products",
          "kind": "view",
          "depth": 1,
          "rebuild": false
        },
        {
          "name": "dim.price",
          "kind": "foreign key",
          "depth": 1,
          "rebuild": false
        }
      ]
    }
  ],
  "checks": []
}
*/
/* Notes
dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads.
Put back 8 versions.
Undo the reset 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on dim.product: dim.products (view), dim.price (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Set the watermark | etl.marks | 1
Put versions back | dim.product | 8
Put child rows back | dim.price | 3
Restore the identity counter | dim.product | -1
*/
-- dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads.
-- Put back 8 versions.
-- Undo the reset 00000005-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
--
-- loadrewind undo on warehouse, by dba.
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["dim.product"]',
        'dba', session_user, NULL, NULL, '00000005-0000-4000-8000-000000000000', 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "datefrom", "appuser", "status",
        "deletedrecords", "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.product',
        '2024-03-04 02:00:05', 'dba', 'Initiating', 0, 0);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Running'
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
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
    LOCK TABLE "dim"."price" IN ACCESS EXCLUSIVE MODE;
    LOCK TABLE "dim"."product" IN ACCESS EXCLUSIVE MODE;
    -- Stop if rows or columns have come or gone since this plan was made.
    IF (SELECT COUNT(*) FROM "dim"."product") <> 0
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"dim"."price"' AS regclass)) <> 2
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"dim"."product"' AS regclass)) <> 5
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if a load has come or gone since this plan was made.
    IF (SELECT CASE WHEN COUNT(*) = 0
        THEN 0 ELSE 1 END
        FROM "dim"."product" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if columns, triggers or foreign keys have changed.
    IF (SELECT CASE WHEN COUNT(*) = 3 AND COUNT(CASE WHEN s.structure IN (
        '"dim"."price" 95f7c22d77d62d8593792f69b1e553d5',
            '"dim"."product" 0c77063acc73af911f3a1ec006d3ac28',
            '"etl"."marks" f1904ebb11911e2fa8be43dbb6177193') THEN 1 END) = 3 THEN 0 ELSE 1 END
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
        FROM (VALUES ('"etl"."marks"'), ('"dim"."product"'), ('"dim"."price"')) AS v(name),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if rows have come that these would double.
    IF EXISTS (SELECT 1 FROM "dim"."price" AS t
        WHERE 1 = 1 AND t."product" IN (SELECT c."product" FROM "loadrewind"."undo_000000050000_1" AS c))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Set the watermark: etl.marks, 1 row.
    UPDATE "etl"."marks" AS t
    SET "mark_value" = c."mark_value"
    FROM "loadrewind"."undo_000000050000_3" AS c
    WHERE t."table_name" = c."table_name"
        AND CAST(ROW(t."table_name",
        t."mark_value") AS text) COLLATE "C"
        = CAST(ROW(c."table_name",
        CAST(NULL AS integer)) AS text) COLLATE "C";
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Set the watermark', 'etl.marks', 1, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Put versions back: dim.product, 8 rows.
    INSERT INTO "dim"."product" ("sk", "id", "changed", "valid_from", "valid_to")
    OVERRIDING SYSTEM VALUE
    SELECT c."sk", c."id", c."changed", c."valid_from", c."valid_to"
    FROM "loadrewind"."undo_000000050000_2" AS c;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 8
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Put versions back', 'dim.product', 8, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Put child rows back: dim.price, 3 rows.
    INSERT INTO "dim"."price" ("product", "cents")
    SELECT c."product", c."cents"
    FROM "loadrewind"."undo_000000050000_1" AS c;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Put child rows back', 'dim.price', 3, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Restore the identity counter: dim.product.
    IF (EXISTS (SELECT 1 FROM pg_depend AS d
        LEFT JOIN pg_attrdef AS a ON a.oid = d.objid AND d.classid = CAST('pg_attrdef' AS regclass)
        WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = CAST(pg_get_serial_sequence('"dim"."product"', 'sk') AS regclass)
        AND d.deptype = 'n' AND coalesce(a.adrelid, 0) NOT IN (WITH RECURSIVE family(oid) AS (SELECT CAST(CAST('"dim"."product"' AS regclass) AS oid) UNION
            SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
        SELECT f.oid FROM family AS f))
    OR EXISTS (SELECT 1 FROM pg_attrdef AS a, pg_class AS q
        WHERE q.oid = CAST(pg_get_serial_sequence('"dim"."product"', 'sk') AS regclass) AND CAST(a.adbin AS text) LIKE '%:funcid 1079 %'
        AND strpos(lower(pg_get_expr(a.adbin, a.adrelid)), lower(q.relname)) > 0
        AND a.adrelid NOT IN (WITH RECURSIVE family(oid) AS (SELECT CAST(CAST('"dim"."product"' AS regclass) AS oid) UNION
            SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
        SELECT f.oid FROM family AS f)))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    EXECUTE (SELECT format('ALTER SEQUENCE %s RESTART WITH %s', CAST(s.seqrelid AS regclass),
        8 + s.seqincrement)
        FROM pg_sequence AS s WHERE s.seqrelid = CAST(pg_get_serial_sequence('"dim"."product"', 'sk') AS regclass));
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Restore the identity counter', 'dim.product', NULL, NULL);
    RAISE NOTICE 'Step 5 done';

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 0,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3",
        "errormessage")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind undo', session_user, g.logged_at,
        substr(g.step, 1, 200),
        CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END,
        substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200),
        substr(CASE WHEN g.step = 'Failed' THEN g.detail END, 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[{"table":["dim","product"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_after":"2024-03-04 02:00:05","rows_before":0,"rows_after":8,"unsorted":false,"marker":[null,null],"loads":[]}],"changes":[{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":true,"copy":"undo_000000050000_3","rows":1,"columns":[["table_name","character varying(200)"],["mark_value","integer"]],"key":["table_name"],"set":{"mark_value":null}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000050000_2","rows":8,"columns":[["sk","bigint"],["id","integer"],["changed","integer"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"]],"key":["sk"],"set":{},"counter_before":"0"},{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":true,"copy":"undo_000000050000_1","rows":3,"columns":[["product","bigint"],["cents","integer"]],"key":[],"set":{}}]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
