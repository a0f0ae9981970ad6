/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000001-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "fact.refund",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "5"
      ],
      "returns": [],
      "dependents": []
    },
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "4",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "5"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
fact.refund: keep the load 2. Remove 1 load.
fact.sale: keep the load 4. Remove 1 load.
Undo the promote 00000001-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Mark rows pending again | fact.sale | 1
Mark rows pending again | fact.refund | 2
*/
-- fact.refund: keep the load 2. Remove 1 load.
-- fact.sale: keep the load 4. Remove 1 load.
-- Undo the promote 00000001-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["fact.refund","fact.sale"]',
        'dba', session_user, NULL, NULL, '00000001-0000-4000-8000-000000000000', 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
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
    IF (SELECT COUNT(*) FROM "fact"."refund") <> 5
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM "fact"."sale") <> 7
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"fact"."refund"' AS regclass)) <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"fact"."sale"' AS regclass)) <> 4
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if a load has come or gone since this plan was made.
    IF (SELECT CASE WHEN COUNT(*) = 5
        AND MAX(t."job") = 5
        THEN 0 ELSE 1 END
        FROM "fact"."refund" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if a load has come or gone since this plan was made.
    IF (SELECT CASE WHEN COUNT(*) = 7
        AND MAX(t."job") = 5
        AND MAX(t."id") = 7
        THEN 0 ELSE 1 END
        FROM "fact"."sale" AS t) = 1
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
        FROM (VALUES ('"fact"."sale"'), ('"fact"."refund"')) AS v(name),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Mark rows pending again: fact.sale, 1 row.
    UPDATE "fact"."sale" AS t
    SET "job" = c."job"
    FROM "loadrewind"."undo_000000010000_2" AS c
    WHERE t."id" = c."id"
        AND CAST(ROW(t."id",
        t."amount",
        t."job",
        t."run_id") AS text) COLLATE "C"
        = CAST(ROW(c."id",
        c."amount",
        CAST(5 AS integer),
        c."run_id") AS text) COLLATE "C";
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Mark rows pending again', 'fact.sale', 1, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Mark rows pending again: fact.refund, 2 rows.
    -- There is no key, so identical rows that are to stay are set aside.
    SET LOCAL enable_nestloop = off;
    CREATE UNLOGGED TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare2" AS
    SELECT t."amount", t."job", t."run_id"
    FROM (SELECT t."amount", t."job", t."run_id",
        ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY w.n) - w.n AS loadrewind_spare
    FROM "fact"."refund" AS t
    CROSS JOIN (SELECT s.signature, COUNT(*) AS n
        FROM (SELECT CAST(ROW(c."amount",
            CAST(5 AS integer),
            c."run_id") AS text) COLLATE "C" AS signature FROM "loadrewind"."undo_000000010000_1" AS c) AS s
        GROUP BY s.signature) AS w
    WHERE w.signature = CAST(ROW(t."amount",
        t."job",
        t."run_id") AS text) COLLATE "C") AS t
    WHERE t.loadrewind_spare > 0;
    DELETE FROM "fact"."refund" AS t
    WHERE CAST(ROW(t."amount",
        t."job",
        t."run_id") AS text) COLLATE "C"
        IN (SELECT CAST(ROW(c."amount",
        CAST(5 AS integer),
        c."run_id") AS text) COLLATE "C"
        FROM "loadrewind"."undo_000000010000_1" AS c);
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 2 + (SELECT COUNT(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare2")
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    SET LOCAL enable_nestloop TO DEFAULT;
    INSERT INTO "fact"."refund" ("amount", "job", "run_id")
    SELECT c."amount", c."job", c."run_id"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_spare2" AS c;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> (SELECT COUNT(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare2")
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare2";
    INSERT INTO "fact"."refund" ("amount", "job", "run_id")
    SELECT c."amount", c."job", c."run_id"
    FROM "loadrewind"."undo_000000010000_1" AS c;
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 2
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Mark rows pending again', 'fact.refund', 2, NULL);
    RAISE NOTICE 'Step 3 done';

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
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 0,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3",
        "errormessage")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
        'loadrewind undo', session_user, g.logged_at,
        substr(g.step, 1, 200),
        CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END,
        substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200),
        substr(CASE WHEN g.step = 'Failed' THEN g.detail END, 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.table_name = 'fact.sale';
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[{"table":["fact","refund"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"2","rows_before":5,"rows_after":5,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":2,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],"starts":["5"],"ends":[],"last_start":"5"}]},{"table":["fact","sale"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"4","rows_before":7,"rows_after":7,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":1,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],"starts":["5"],"ends":[],"last_start":"5"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000010000_2","rows":1,"columns":[["id","bigint"],["amount","integer"],["job","integer"],["run_id","character varying(200)"]],"key":["id"],"set":{"job":"5"}},{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000010000_1","rows":2,"columns":[["amount","integer"],["job","integer"],["run_id","character varying(200)"]],"key":[],"set":{"job":"5"}}]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
