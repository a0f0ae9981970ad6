/* JSON
{
  "kind": "backout",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 70,
  "undoes": null,
  "tables": [
    {
      "name": "fact.refund",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": "1",
      "delete": 2,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2"
      ],
      "returns": [],
      "dependents": []
    },
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": "4",
      "delete": 2,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
fact.refund: keep the load 1. Remove 1 load.
Delete 2 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
fact.sale: keep the load 4. Remove 1 load.
Delete 2 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
Can be undone: the copy takes about 70 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | fact.refund | 2
Delete rows | fact.refund | 2
Keep a copy | fact.sale | 2
Delete rows | fact.sale | 2
*/
-- fact.refund: keep the load 1. Remove 1 load.
-- Delete 2 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again,
--   does not come back.
-- fact.sale: keep the load 4. Remove 1 load.
-- Delete 2 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again,
--   does not come back.
-- Can be undone: the copy takes about 70 bytes.
--
-- loadrewind backout on warehouse, by dba.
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'backout', '["fact.refund","fact.sale"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "appuser", "status", "deletedrecords",
        "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'fact.refund', 'dba',
        'Initiating', 0, 0);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Running'
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "appuser", "status", "deletedrecords",
        "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'fact.sale', 'dba',
        'Initiating', 0, 0);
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
    LOCK TABLE "fact"."refund" IN ACCESS EXCLUSIVE MODE;
    LOCK TABLE "fact"."sale" IN ACCESS EXCLUSIVE MODE;
    -- Stop if rows or columns have come or gone since this plan was made.
    IF (SELECT COUNT(*) FROM "fact"."refund") <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM "fact"."sale") <> 6
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"fact"."refund"' AS regclass)) <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"fact"."sale"' AS regclass)) <> 4
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if columns, triggers or foreign keys have changed.
    IF (SELECT CASE WHEN COUNT(*) = 2 AND COUNT(CASE WHEN s.structure IN (
        '"fact"."refund" 559510cb9c687ab909237f717d5200ba',
            '"fact"."sale" 47aeca4c031a0c9f94c0e5d3651eb072') THEN 1 END) = 2 THEN 0 ELSE 1 END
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
        FROM (VALUES ('"fact"."refund"'), ('"fact"."sale"')) AS v(name),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Keep a copy: fact.refund, 2 rows.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_1" AS
    SELECT t."amount", t."job", t."run_id"
    FROM "fact"."refund" AS t
    WHERE t."job" > 1;
    IF (SELECT CASE WHEN COUNT(*) = 2
        AND MAX(t."job") = 2
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'fact.refund', 2, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Delete rows: fact.refund, 2 rows.
    DELETE FROM "fact"."refund" AS t
    WHERE t."job" > 1;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 2
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete rows', 'fact.refund', 2, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy: fact.sale, 2 rows.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_2" AS
    SELECT t."id", t."amount", t."job", t."run_id"
    FROM "fact"."sale" AS t
    WHERE t."job" IN (2);
    IF (SELECT CASE WHEN COUNT(*) = 2
        AND MAX(t."job") = 2
        AND MAX(t."id") = 4
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'fact.sale', 2, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Delete rows: fact.sale, 2 rows.
    DELETE FROM "fact"."sale" AS t
    WHERE t."job" IN (2);
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 2
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete rows', 'fact.sale', 2, NULL);
    RAISE NOTICE 'Step 5 done';

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 2,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3",
        "errormessage")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind backout', session_user, g.logged_at,
        substr(g.step, 1, 200),
        CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END,
        substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200),
        substr(CASE WHEN g.step = 'Failed' THEN g.detail END, 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 2,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3",
        "errormessage")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
        'loadrewind backout', session_user, g.logged_at,
        substr(g.step, 1, 200),
        CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END,
        substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200),
        substr(CASE WHEN g.step = 'Failed' THEN g.detail END, 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.table_name = 'fact.sale';
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[{"table":["fact","refund"],"rewinds":true,"keeps_set":false,"base":"1","base_rows":1,"newest_before":"2","newest_after":"1","rows_before":3,"rows_after":1,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":2,"closed":0,"run":"b","order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"}]},{"table":["fact","sale"],"rewinds":false,"keeps_set":false,"base_rows":4,"newest_before":"4","newest_after":"4","rows_before":6,"rows_after":4,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":2,"closed":0,"run":"b","order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"}]}],"changes":[{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":2,"columns":[["amount","integer"],["job","integer"],["run_id","character varying(200)"]],"key":[],"set":{}},{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":2,"columns":[["id","bigint"],["amount","integer"],["job","integer"],["run_id","character varying(200)"]],"key":["id"],"set":{}}]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
