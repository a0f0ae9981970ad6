/* JSON
{
  "kind": "reset",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 321,
  "undoes": null,
  "tables": [
    {
      "name": "dim.product",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": null,
      "delete": 8,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-04 02:00:05",
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05",
        "2024-03-01 02:00:05"
      ],
      "returns": [],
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
dim.product: keep no load. Remove 4 loads.
Delete 8 versions.
dim.product: the watermark goes from 40 to NULL.
Can be undone: the copy takes about 321 bytes.
Depending on dim.product: dim.products (view), dim.price (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.price | 3
Delete child rows | dim.price | 3
Keep a copy | dim.product | 8
Delete versions | dim.product | 8
Keep a copy | etl.marks | 1
Set the watermark | etl.marks | 1
*/
-- dim.product: keep no load. Remove 4 loads.
-- Delete 8 versions.
-- dim.product: the watermark goes from 40 to NULL.
-- Can be undone: the copy takes about 321 bytes.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
--
-- loadrewind reset on warehouse, by dba.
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'reset', '["dim.product"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "appuser", "status", "deletedrecords",
        "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.product', 'dba',
        'Initiating', 0, 0);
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
    IF (SELECT COUNT(*) FROM "dim"."product") <> 8
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"dim"."price"' AS regclass)) <> 2
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"dim"."product"' AS regclass)) <> 5
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if rows that leave are now referenced.
    IF EXISTS (SELECT 1 FROM "dim"."price" AS t
        WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim"."product" AS t WHERE 1 = 1) AS p WHERE p."sk" = t."product")
        AND CASE WHEN t."product" IN (SELECT p.id
        FROM (SELECT t."sk" AS id,
                CASE WHEN 1 = 1
                THEN 1 ELSE 0 END AS goes
            FROM "dim"."product" AS t) AS p
        GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1)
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
        FROM (VALUES ('"dim"."price"'), ('"dim"."product"'), ('"etl"."marks"')) AS v(name),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if the identity counter has moved.
    IF (SELECT q.last_value - CASE WHEN q.is_called THEN 0 ELSE CAST(s.seqincrement AS numeric) END
    FROM dim.product_sk_seq AS q, pg_sequence AS s WHERE s.seqrelid = CAST(pg_get_serial_sequence('"dim"."product"', 'sk') AS regclass)) <> 8
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Keep a copy: dim.price, 3 rows.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_1" AS
    SELECT t."product", t."cents"
    FROM "dim"."price" AS t
    WHERE t."product" IN (SELECT p.id
        FROM (SELECT t."sk" AS id,
                CASE WHEN 1 = 1
                THEN 1 ELSE 0 END AS goes
            FROM "dim"."product" AS t) AS p
        GROUP BY p.id HAVING MIN(p.goes) = 1);
    IF (SELECT CASE WHEN COUNT(*) = 3
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'dim.price', 3, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Delete child rows: dim.price, 3 rows.
    DELETE FROM "dim"."price" AS t
    WHERE t."product" IN (SELECT p.id
        FROM (SELECT t."sk" AS id,
                CASE WHEN 1 = 1
                THEN 1 ELSE 0 END AS goes
            FROM "dim"."product" AS t) AS p
        GROUP BY p.id HAVING MIN(p.goes) = 1);
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete child rows', 'dim.price', 3, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy: dim.product, 8 rows.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_2" AS
    SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to"
    FROM "dim"."product" AS t
    WHERE 1 = 1;
    IF (SELECT CASE WHEN COUNT(*) = 8
        AND MAX(t."valid_from") = '2024-03-04 02:00:05'
        AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
            = '2024-03-04 02:00:05'
        AND MAX(t."sk") = 8
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'dim.product', 8, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Delete versions: dim.product, 8 rows.
    DELETE FROM "dim"."product" AS t
    WHERE 1 = 1;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 8
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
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
    EXECUTE format('ALTER SEQUENCE %s RESTART', pg_get_serial_sequence('"dim"."product"', 'sk'));
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete versions', 'dim.product', 8, NULL);
    RAISE NOTICE 'Step 5 done';

    -- 6. Keep a copy: etl.marks, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_3" AS
    SELECT t."table_name", t."mark_value"
    FROM "etl"."marks" AS t
    WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.product'), LOWER('product'))
        AND t."mark_value" = 40;
    IF (SELECT CASE WHEN COUNT(*) = 1
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_3" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'etl.marks', 1, NULL);
    RAISE NOTICE 'Step 6 done';

    -- 7. Set the watermark: etl.marks, 1 row.
    UPDATE "etl"."marks" AS t
    SET "mark_value" = NULL
    WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.product'), LOWER('product'))
        AND t."mark_value" = 40;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Set the watermark', 'etl.marks', 1, NULL);
    RAISE NOTICE 'Step 7 done';

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 8,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3",
        "errormessage")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind reset', session_user, g.logged_at,
        substr(g.step, 1, 200),
        CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END,
        substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200),
        substr(CASE WHEN g.step = 'Failed' THEN g.detail END, 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[{"table":["dim","product"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-04 02:00:05","rows_before":8,"rows_after":0,"unsorted":false,"marker":[null,null],"old_watermark":"40","loads":[{"id":"2024-03-04 02:00:05","time":"2024-03-04 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709517605,0],"first":[1709517605,0],"at":[1709517605,0],"starts":["2024-03-04 02:00:05"],"ends":["2024-03-04 02:00:05"],"last_start":"2024-03-04 02:00:05","last_end":"2024-03-04 02:00:05"},{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"},{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown","inserted":2,"closed":2,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05","last_end":"2024-03-02 02:00:05"},{"id":"2024-03-01 02:00:05","time":"2024-03-01 02:00:05","status":"unknown","inserted":4,"closed":0,"order":[1709258405,0],"first":[1709258405,0],"at":[1709258405,0],"starts":["2024-03-01 02:00:05"],"ends":[],"last_start":"2024-03-01 02:00:05"}]}],"changes":[{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":3,"columns":[["product","bigint"],["cents","integer"]],"key":[],"set":{}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":8,"columns":[["sk","bigint"],["id","integer"],["changed","integer"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"]],"key":["sk"],"set":{},"counter":"8"},{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_3","rows":1,"columns":[["table_name","character varying(200)"],["mark_value","integer"]],"key":["table_name"],"set":{"mark_value":null}}]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
