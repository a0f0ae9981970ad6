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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
dim.product: keep no load. Remove 4 loads. Delete 8 versions.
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
/* Review
loadrewind reset on warehouse, planned by dba.
dim.product: keep no load. Remove 4 loads. Delete 8 versions.
dim.product: the watermark goes from 40 to NULL.
Can be undone: the copy takes about 321 bytes.
Depending on dim.product: dim.products (view), dim.price (foreign key).
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a watermark has moved; rows that leave are now referenced;
  columns, triggers or foreign keys have changed; an identity counter has moved; this is another
  database; the journal has a newer format; it has run before; rows have come or gone; the rows to
  change are not as planned; another table now shares a sequence.

3. Delete child rows: dim.price, 3 rows.
    DELETE FROM "dim"."price" AS t
    WHERE t."product" IN (SELECT p.id
        FROM (SELECT t."sk" AS id,
                CASE WHEN 1 = 1
                THEN 1 ELSE 0 END AS goes
            FROM "dim"."product" AS t) AS p
        GROUP BY p.id HAVING MIN(p.goes) = 1);
5. Delete versions: dim.product, 8 rows.
    DELETE FROM "dim"."product" AS t
    WHERE 1 = 1;
    EXECUTE format('ALTER SEQUENCE %s RESTART', pg_get_serial_sequence('"dim"."product"', 'sk'));
7. Set the watermark: etl.marks, 1 row.
    UPDATE "etl"."marks" AS t
    SET "mark_value" = NULL
    WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.product'), LOWER('product'))
        AND t."mark_value" = 40;

SHA-256 of the script: <hash>
*/
-- loadrewind reset on warehouse, planned by dba.
-- dim.product: keep no load. Remove 4 loads. Delete 8 versions.
-- dim.product: the watermark goes from 40 to NULL.
-- Can be undone: the copy takes about 321 bytes.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a watermark has moved; rows that leave are now referenced;
--   columns, triggers or foreign keys have changed; an identity counter has moved; this is another
--   database; the journal has a newer format; it has run before; rows have come or gone; the rows to
--   change are not as planned; another table now shares a sequence.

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
    LOCK TABLE "dim"."price" IN ACCESS EXCLUSIVE MODE;
    LOCK TABLE "dim"."product" IN ACCESS EXCLUSIVE MODE;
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
        FROM (VALUES ('"dim"."price"', '2 columns, fingerprint 95f7c22d77d62d85'),
            ('"dim"."product"', '5 columns, fingerprint 0c77063acc73af91'),
            ('"etl"."marks"', '2 columns, fingerprint f1904ebb11911e2f')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.product: rows: expected 8, found ' ||
        (SELECT NULLIF(COUNT(*), 8) FROM "dim"."product" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.product: watermark: expected 40, found ' ||
        (SELECT CASE WHEN COUNT(CASE WHEN t."mark_value" = 40 THEN 1 END) = 0
            THEN COALESCE(MAX(COALESCE(CAST(CAST(t."mark_value" AS text) AS text), 'none')), 'no row') END
        FROM "etl"."marks" AS t WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.product'), LOWER('product')));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.product: rows of dim.price that point at those that leave: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM "dim"."price" AS t
        WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim"."product" AS t WHERE 1 = 1) AS p WHERE p."sk" = t."product")
            AND CASE WHEN t."product" IN (SELECT p.id
            FROM (SELECT t."sk" AS id,
                    CASE WHEN 1 = 1
                    THEN 1 ELSE 0 END AS goes
                FROM "dim"."product" AS t) AS p
            GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.product: identity counter: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT 8 AS expected,
            (SELECT q.last_value - CASE WHEN q.is_called THEN 0 ELSE CAST(s.seqincrement AS numeric) END
            FROM dim.product_sk_seq AS q, pg_sequence AS s WHERE s.seqrelid = CAST(pg_get_serial_sequence('"dim"."product"', 'sk') AS regclass)) AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- ---- Work on dim.product ----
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
    loadrewind_stop := 'loadrewind: stale plan: dim.price: rows for "Delete child rows": expected 3, found ' ||
        (SELECT NULLIF(COUNT(*), 3) FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Delete child rows: dim.price, 3 rows.
    -- >>>
    DELETE FROM "dim"."price" AS t
    WHERE t."product" IN (SELECT p.id
        FROM (SELECT t."sk" AS id,
                CASE WHEN 1 = 1
                THEN 1 ELSE 0 END AS goes
            FROM "dim"."product" AS t) AS p
        GROUP BY p.id HAVING MIN(p.goes) = 1);
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.price: rows changed by "Delete child rows": expected 3, found ' ||
        NULLIF(loadrewind_rows, 3);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy: dim.product, 8 rows.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_2" AS
    SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to"
    FROM "dim"."product" AS t
    WHERE 1 = 1;
    loadrewind_stop := ('loadrewind: stale plan: dim.product: rows for "Delete versions": expected 8, newest stamp 2024-03-04 02:00:05, newest end 2024-03-04 02:00:05,' ||
        ' highest id 8; found ') ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
            COALESCE(CAST(t.newest_end AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
        FROM (SELECT COUNT(*) AS total, MAX(t."valid_from") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end,
            MAX(t."sk") AS highest_id
            FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) AS t
        WHERE CASE WHEN t.total = 8 AND t.newest_stamp = '2024-03-04 02:00:05' AND t.newest_end = '2024-03-04 02:00:05' AND t.highest_id = 8 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[4] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 4 done';

    -- 5. Delete versions: dim.product, 8 rows.
    -- >>>
    DELETE FROM "dim"."product" AS t
    WHERE 1 = 1;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.product: rows changed by "Delete versions": expected 8, found ' ||
        NULLIF(loadrewind_rows, 8);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.product: other tables on its sequence: expected none, found ' ||
        CASE WHEN (EXISTS (SELECT 1 FROM pg_depend AS d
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
            SELECT f.oid FROM family AS f))) THEN 'one' END;
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    -- >>>
    EXECUTE format('ALTER SEQUENCE %s RESTART', pg_get_serial_sequence('"dim"."product"', 'sk'));
    -- <<<
    loadrewind_done[5] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 5 done';

    -- 6. Keep a copy: etl.marks, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_3" AS
    SELECT t."table_name", t."mark_value"
    FROM "etl"."marks" AS t
    WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.product'), LOWER('product'))
        AND t."mark_value" = 40;
    loadrewind_stop := 'loadrewind: stale plan: etl.marks: rows for "Set the watermark": expected 1, found ' ||
        (SELECT NULLIF(COUNT(*), 1) FROM "loadrewind"."undo_aaaaaaaaaaaa_3" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[6] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 6 done';

    -- 7. Set the watermark: etl.marks, 1 row.
    -- >>>
    UPDATE "etl"."marks" AS t
    SET "mark_value" = NULL
    WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.product'), LOWER('product'))
        AND t."mark_value" = 40;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: etl.marks: rows changed by "Set the watermark": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[7] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 7 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Keep a copy', 'dim.price', 3, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Delete child rows', 'dim.price', 3, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, loadrewind_done[4], 'Keep a copy', 'dim.product', 8, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, loadrewind_done[5], 'Delete versions', 'dim.product', 8, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, loadrewind_done[6], 'Keep a copy', 'etl.marks', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, loadrewind_done[7], 'Set the watermark', 'etl.marks', 1, NULL);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 8,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind reset', session_user, g.logged_at,
        substr(g.step, 1, 200), 0, substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = ('{"targets":[{"table":["dim","product"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-04 02:00:05","rows_before":8,"rows_after":0,' ||
            '"unsorted":false,"marker":[null,null],"old_watermark":"40","loads":[{"id":"2024-03-04 02:00:05","time":"2024-03-04 02:00:05","status":"unknown",' ||
            '"inserted":1,"closed":1,"order":[1709517605,0],"first":[1709517605,0],"at":[1709517605,0],"starts":["2024-03-04 02:00:05"],"ends":["2024-03-04 02:00:05"],' ||
            '"last_start":"2024-03-04 02:00:05","last_end":"2024-03-04 02:00:05"},{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"unknown",' ||
            '"inserted":1,"closed":1,"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],' ||
            '"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"},{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown",' ||
            '"inserted":2,"closed":2,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],' ||
            '"last_start":"2024-03-02 02:00:05","last_end":"2024-03-02 02:00:05"},{"id":"2024-03-01 02:00:05","time":"2024-03-01 02:00:05","status":"unknown",' ||
            '"inserted":4,"closed":0,"order":[1709258405,0],"first":[1709258405,0],"at":[1709258405,0],"starts":["2024-03-01 02:00:05"],"ends":[],' ||
            '"last_start":"2024-03-01 02:00:05"}]}],"changes":[{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":false,' ||
            '"copy":"undo_aaaaaaaaaaaa_1","rows":3,"columns":[["product","bigint"],["cents","integer"]],"key":[],"set":{}},{"table":["dim","product"],"owner":["dim",' ||
            '"product"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":8,"columns":[["sk","bigint"],["id","integer"],["changed",' ||
            '"integer"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"]],"key":["sk"],"set":{},"counter":"8"},{"table":["etl",' ||
            '"marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_3","rows":1,"columns":[["table_name",' ||
            '"character varying(200)"],["mark_value","integer"]],"key":["table_name"],"set":{"mark_value":null}}]}')
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"reset","undoable":true,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["dim","product"]]}
-- Seal: <hash>
