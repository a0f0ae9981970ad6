-- dim.customer: keep the load 2024-03-02 02:00:00. Remove 1 load.
-- Delete 2 versions. Reopen 1 version.
-- dim.customer: the watermark goes from 31 to 21.
-- Can be undone: the copy takes about 140 bytes.
-- | Delete versions where
-- |     t."valid_from" > '2024-03-02 02:00:00'
-- | Reopen versions where
-- |     t."valid_to" >= '2024-03-03 02:00:00'
-- |     AND t."valid_to" < '2046-01-01'
-- |     AND t."valid_from" <= '2024-03-02 02:00:00'
--
-- loadrewind rollback on <database>,
--   by dba.
\set ON_ERROR_STOP on

SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, YMD';
SET extra_float_digits = 3;
SET client_min_messages = notice;
SET lock_timeout = 10000;

-- Record the action. This is committed on its own.
DO $script$
BEGIN
    IF (SELECT d.datname || '/' || d.oid FROM pg_database AS d
        WHERE d.datname = current_database()) <> '<database>'
    THEN RAISE EXCEPTION 'loadrewind: other database'; END IF;
    PERFORM pg_advisory_xact_lock(hashtext('loadrewind'), 0);
    IF NOT EXISTS (SELECT 1 FROM pg_namespace AS n WHERE n.nspname = 'loadrewind')
    THEN CREATE SCHEMA loadrewind; END IF;
    CREATE TABLE IF NOT EXISTS loadrewind.format (version integer NOT NULL);
    CREATE TABLE IF NOT EXISTS loadrewind.actions (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id text NOT NULL UNIQUE, kind text NOT NULL, table_names text NOT NULL,
        app_user text NOT NULL, db_login text, reason text, accepted text,
        undoes text, status text NOT NULL, error text, started_at timestamp NOT NULL,
        finished_at timestamp, purged_at timestamp, manifest text);
    CREATE TABLE IF NOT EXISTS loadrewind.log (
        action_id text NOT NULL, line integer NOT NULL, logged_at timestamp NOT NULL,
        step text NOT NULL, table_name text, row_count bigint, detail text,
        PRIMARY KEY (action_id, line));
    INSERT INTO loadrewind.format (version)
    SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM loadrewind.format);
    IF EXISTS (SELECT 1 FROM loadrewind.format AS f WHERE f.version <> 1)
    THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.id = '9364dcd4-2c9f-4411-8819-a978645caccc')
    THEN RAISE EXCEPTION 'loadrewind: already run'; END IF;
    PERFORM pg_advisory_lock(hashtext('loadrewind'), hashtext('9364dcd4-2c9f-4411-8819-a978645caccc'));
    INSERT INTO loadrewind.actions (id, kind, table_names,
        app_user, db_login, reason, accepted, undoes, status, started_at)
    VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 'rollback', '["dim.customer"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
END $script$;

-- The work, all in one transaction.
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL row_security = off;
DO $script$
DECLARE
    loadrewind_rows bigint;
BEGIN
    IF NOT EXISTS (SELECT 1 FROM loadrewind.actions AS a
        WHERE a.id = '9364dcd4-2c9f-4411-8819-a978645caccc' AND a.status = 'Running')
    THEN RAISE EXCEPTION 'loadrewind: already run'; END IF;

    -- 1. Lock and compare with the plan.
    LOCK TABLE "dim"."customer" IN ACCESS EXCLUSIVE MODE;
    -- Stop if rows or columns have come or gone since this plan was made.
    IF (SELECT COUNT(*) FROM "dim"."customer") <> 6
    THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"dim"."customer"' AS regclass)) <> 6
    THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Keep a copy: dim.customer, 2 rows.
    CREATE TABLE "loadrewind"."undo_9364dcd42c9f_1" AS
    SELECT t."sk", t."id", t."city", t."changed", t."valid_from",
        t."valid_to"
    FROM "dim"."customer" AS t
    WHERE t."valid_from" > '2024-03-02 02:00:00';
    IF (SELECT CASE WHEN COUNT(*) = 2
        AND MAX(t."valid_from") = '2024-03-03 02:00:00'
        AND MAX(CASE WHEN t."valid_to" < '2046-01-01' THEN t."valid_to" END)
            IS NULL
        AND MAX(t."sk") = 6
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_9364dcd42c9f_1" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'dim.customer', 2, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Delete versions: dim.customer, 2 rows.
    DELETE FROM "dim"."customer" AS t
    WHERE t."valid_from" > '2024-03-02 02:00:00';
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 2 THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete versions', 'dim.customer', 2, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy: dim.customer, 1 row.
    CREATE TABLE "loadrewind"."undo_9364dcd42c9f_2" AS
    SELECT t."sk", t."id", t."city", t."changed", t."valid_from",
        t."valid_to"
    FROM "dim"."customer" AS t
    WHERE t."valid_to" >= '2024-03-03 02:00:00'
        AND t."valid_to" < '2046-01-01'
        AND t."valid_from" <= '2024-03-02 02:00:00';
    IF (SELECT CASE WHEN COUNT(*) = 1
        AND MAX(t."valid_from") = '2024-03-02 02:00:00'
        AND MAX(CASE WHEN t."valid_to" < '2046-01-01' THEN t."valid_to" END)
            = '2024-03-03 02:00:00'
        AND MAX(t."sk") = 3
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_9364dcd42c9f_2" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'dim.customer', 1, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Reopen versions: dim.customer, 1 row.
    UPDATE "dim"."customer" AS t
    SET "valid_to" = NULL
    WHERE (t."sk") IN (SELECT c."sk" FROM "loadrewind"."undo_9364dcd42c9f_2" AS c);
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1 THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Reopen versions', 'dim.customer', 1, NULL);
    RAISE NOTICE 'Step 5 done';

    -- 6. Keep a copy: etl.surrogates, 1 row.
    CREATE TABLE "loadrewind"."undo_9364dcd42c9f_3" AS
    SELECT t."id", t."added_at"
    FROM "etl"."surrogates" AS t
    WHERE 1 = 1
        AND t."added_at" > '2024-03-02 02:00:00';
    IF (SELECT CASE WHEN COUNT(*) = 1
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_9364dcd42c9f_3" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 6,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'etl.surrogates', 1, NULL);
    RAISE NOTICE 'Step 6 done';

    -- 7. Delete surrogate keys: etl.surrogates, 1 row.
    DELETE FROM "etl"."surrogates" AS t
    WHERE 1 = 1
        AND t."added_at" > '2024-03-02 02:00:00';
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1 THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 7,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete surrogate keys', 'etl.surrogates', 1, NULL);
    RAISE NOTICE 'Step 7 done';

    -- 8. Keep a copy: etl.marks, 1 row.
    CREATE TABLE "loadrewind"."undo_9364dcd42c9f_4" AS
    SELECT t."table_name", t."mark_value"
    FROM "etl"."marks" AS t
    WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.customer'), LOWER('customer'))
        AND t."mark_value" = 31;
    IF (SELECT CASE WHEN COUNT(*) = 1
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_9364dcd42c9f_4" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 8,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'etl.marks', 1, NULL);
    RAISE NOTICE 'Step 8 done';

    -- 9. Set the watermark: etl.marks, 1 row.
    UPDATE "etl"."marks" AS t
    SET "mark_value" = 21
    WHERE LOWER(CAST(t."table_name" AS text)) IN (LOWER('dim.customer'), LOWER('customer'))
        AND t."mark_value" = 31;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1 THEN RAISE EXCEPTION 'loadrewind: stale plan'; END IF;
    INSERT INTO loadrewind.log VALUES ('9364dcd4-2c9f-4411-8819-a978645caccc', 9,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Set the watermark', 'etl.marks', 1, NULL);
    RAISE NOTICE 'Step 9 done';

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[{"table":["dim","customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-02 02:00:00","base_rows":4,"newest_before":"2024-03-03 02:00:00","newest_after":"2024-03-02 02:00:00","rows_before":6,"rows_after":4,"unsorted":false,"marker":[null,null],"old_watermark":"31","loads":[{"id":"2024-03-03 02:00:00","time":"2024-03-03 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709431200,0],"first":[1709431200,0],"at":[1709431200,0],"starts":["2024-03-03 02:00:00"],"ends":["2024-03-03 02:00:00"],"last_start":"2024-03-03 02:00:00","last_end":"2024-03-03 02:00:00"}]}],"changes":[{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_9364dcd42c9f_1","rows":2,"columns":[["sk","bigint"],["id","integer"],["city","character varying(200)"],["changed","integer"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"]],"key":["sk"],"set":{}},{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_9364dcd42c9f_2","rows":1,"columns":[["sk","bigint"],["id","integer"],["city","character varying(200)"],["changed","integer"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","surrogates"],"owner":["dim","customer"],"role":"surrogates","stage":0,"backwards":false,"copy":"undo_9364dcd42c9f_3","rows":1,"columns":[["id","integer"],["added_at","timestamp without time zone"]],"key":["id"],"set":{}},{"table":["etl","marks"],"owner":["dim","customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_9364dcd42c9f_4","rows":1,"columns":[["table_name","character varying(200)"],["mark_value","integer"]],"key":["table_name"],"set":{"mark_value":"21"}}]}'
    WHERE id = '9364dcd4-2c9f-4411-8819-a978645caccc';
END $script$;

COMMIT;
