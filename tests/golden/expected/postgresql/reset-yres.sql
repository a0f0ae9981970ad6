/* JSON
{
  "kind": "reset",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 317,
  "undoes": null,
  "tables": [
    {
      "name": "ODS.Customer",
      "layout": "yres",
      "shape": "versioned",
      "evidence": "loader",
      "assumes": [],
      "keeps": null,
      "delete": 5,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05",
        "2024-03-01 02:00:05"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
ODS.Customer: keep no load. Remove 3 loads.
Delete 5 versions.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
Can be undone: the copy takes about 317 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | ODS.Customer | 5
Empty the table | ODS.Customer | 5
Keep a copy | LoadManagement.UsedTables | 1
Set the watermark | LoadManagement.UsedTables | 1
*/
-- ODS.Customer: keep no load. Remove 3 loads.
-- Delete 5 versions.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
-- Can be undone: the copy takes about 317 bytes.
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
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    THEN RAISE EXCEPTION 'loadrewind: already run' USING ERRCODE = 'LR003'; END IF;
    PERFORM pg_advisory_lock(hashtext('loadrewind'), hashtext('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'));
    INSERT INTO loadrewind.actions (id, kind, table_names,
        app_user, db_login, reason, accepted, undoes, status, started_at)
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'reset', '["ODS.Customer"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "appuser", "status", "deletedrecords",
        "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'Customer', 'dba',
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
    LOCK TABLE "ODS"."Customer" IN ACCESS EXCLUSIVE MODE;
    -- Stop if rows or columns have come or gone since this plan was made.
    IF (SELECT COUNT(*) FROM "ODS"."Customer") <> 5
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"ODS"."Customer"' AS regclass)) <> 8
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if a load has been planned or started.
    IF (SELECT COUNT(*) FROM "LoadManagement"."LoadLog" AS t
        WHERE LOWER(CAST(t."targettable" AS text)) IN (LOWER('Customer'), LOWER('ODS.Customer'),
        LOWER('[ODS].[Customer]'))
        AND LOWER(CAST(t."loadstatus" AS text)) IN (LOWER('RUNNING'), LOWER('PLANNED'))) > 0
    THEN RAISE EXCEPTION 'loadrewind: load running' USING ERRCODE = 'LR002'; END IF;
    -- Stop if columns, triggers or foreign keys have changed.
    IF (SELECT CASE WHEN COUNT(*) = 3 AND COUNT(CASE WHEN s.structure IN (
        '"LoadManagement"."SurrogateKeys" 1d8f502d9bc86c4919165f8dc0d61573',
            '"LoadManagement"."UsedTables" 59d29a5b3fff807ebb19962e3ed823f6',
            '"ODS"."Customer" 0b80a299fef35c0787ed18e645635154') THEN 1 END) = 3 THEN 0 ELSE 1 END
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
        FROM (VALUES ('"ODS"."Customer"'), ('"LoadManagement"."SurrogateKeys"'),
            ('"LoadManagement"."UsedTables"')) AS v(name),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if the identity counter has moved.
    IF (SELECT q.last_value - CASE WHEN q.is_called THEN 0 ELSE CAST(s.seqincrement AS numeric) END
    FROM "ODS"."Customer_customer_rowid_seq" AS q, pg_sequence AS s WHERE s.seqrelid = CAST(pg_get_serial_sequence('"ODS"."Customer"', 'customer_rowid') AS regclass)) <> 5
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Keep a copy: ODS.Customer, 5 rows.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_1" AS
    SELECT t."customer_rowid", t."id", t."name", t."modified",
        t."etl_date", t."etl_enddate", t."iscurrent", t."keyhash"
    FROM "ODS"."Customer" AS t
    WHERE 1 = 1;
    IF (SELECT CASE WHEN COUNT(*) = 5
        AND MAX(t."etl_date") = '2024-03-03 02:00:05'
        AND MAX(CASE WHEN t."etl_enddate" < '<far year>-01-01' THEN t."etl_enddate" END)
            = '2024-03-03 02:00:05'
        AND MAX(t."customer_rowid") = 5
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'ODS.Customer', 5, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Empty the table: ODS.Customer, 5 rows.
    TRUNCATE "ODS"."Customer";
    IF (EXISTS (SELECT 1 FROM pg_depend AS d
        LEFT JOIN pg_attrdef AS a ON a.oid = d.objid AND d.classid = CAST('pg_attrdef' AS regclass)
        WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = CAST(pg_get_serial_sequence('"ODS"."Customer"', 'customer_rowid') AS regclass)
        AND d.deptype = 'n' AND coalesce(a.adrelid, 0) NOT IN (WITH RECURSIVE family(oid) AS (SELECT CAST(CAST('"ODS"."Customer"' AS regclass) AS oid) UNION
            SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
        SELECT f.oid FROM family AS f))
    OR EXISTS (SELECT 1 FROM pg_attrdef AS a, pg_class AS q
        WHERE q.oid = CAST(pg_get_serial_sequence('"ODS"."Customer"', 'customer_rowid') AS regclass) AND CAST(a.adbin AS text) LIKE '%:funcid 1079 %'
        AND strpos(lower(pg_get_expr(a.adbin, a.adrelid)), lower(q.relname)) > 0
        AND a.adrelid NOT IN (WITH RECURSIVE family(oid) AS (SELECT CAST(CAST('"ODS"."Customer"' AS regclass) AS oid) UNION
            SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
        SELECT f.oid FROM family AS f)))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    EXECUTE format('ALTER SEQUENCE %s RESTART', pg_get_serial_sequence('"ODS"."Customer"', 'customer_rowid'));
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Empty the table', 'ODS.Customer', 5, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy: LoadManagement.UsedTables, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_2" AS
    SELECT t."source", t."sourceschema", t."sourcetable",
        t."actualtablename", t."latestrecord"
    FROM "LoadManagement"."UsedTables" AS t
    WHERE t."source" = 'ERP'
        AND t."sourceschema" = 'dbo'
        AND t."sourcetable" = 'Cust'
        AND t."actualtablename" = 'Customer'
        AND t."latestrecord" = '2024-03-02T14:00:00';
    IF (SELECT CASE WHEN COUNT(*) = 1
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'LoadManagement.UsedTables', 1, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Set the watermark: LoadManagement.UsedTables, 1 row.
    UPDATE "LoadManagement"."UsedTables" AS t
    SET "latestrecord" = NULL
    WHERE t."source" = 'ERP'
        AND t."sourceschema" = 'dbo'
        AND t."sourcetable" = 'Cust'
        AND t."actualtablename" = 'Customer'
        AND t."latestrecord" = '2024-03-02T14:00:00';
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Set the watermark', 'LoadManagement.UsedTables', 1, NULL);
    RAISE NOTICE 'Step 5 done';

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 5,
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
        manifest = '{"targets":[{"table":["ODS","Customer"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-03 02:00:05","rows_before":5,"rows_after":0,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"old_watermark":"2024-03-02T14:00:00","loads":[{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"succeeded","inserted":2,"closed":1,"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"},{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"succeeded","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05","last_end":"2024-03-02 02:00:05"},{"id":"2024-03-01 02:00:05","time":"2024-03-01 02:00:05","status":"succeeded","inserted":2,"closed":0,"order":[1709258405,0],"first":[1709258405,0],"at":[1709258405,0],"starts":["2024-03-01 02:00:05"],"ends":[],"last_start":"2024-03-01 02:00:05"}]}],"changes":[{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":5,"columns":[["customer_rowid","bigint"],["id","integer"],["name","character varying(200)"],["modified","timestamp without time zone"],["etl_date","timestamp without time zone"],["etl_enddate","timestamp without time zone"],["iscurrent","integer"],["keyhash","bytea"]],"key":["customer_rowid"],"set":{},"counter":"5"},{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["source","character varying(200)"],["sourceschema","character varying(200)"],["sourcetable","character varying(200)"],["actualtablename","character varying(200)"],["latestrecord","character varying(200)"]],"key":["source","sourceschema","sourcetable","actualtablename"],"set":{"latestrecord":null}}]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
