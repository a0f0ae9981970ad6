/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 42,
  "undoes": null,
  "tables": [
    {
      "name": "dim.contract",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [
        "loaded_at shows which load wrote a row, and is no date from the source.",
        "Loads only add and close versions. What one overwrote or deleted does not come back.",
        "An end without a successor was written by a load of its own, at that time."
      ],
      "keeps": "2024-03-01 02:00:05",
      "delete": 1,
      "reopen": 1,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-02 02:00:05"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
dim.contract: keep the load 2024-03-01 02:00:05. Remove 1 load.
Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 42 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.contract | 1
Delete versions | dim.contract | 1
Keep a copy | dim.contract | 1
Reopen versions | dim.contract | 1
*/
-- dim.contract: keep the load 2024-03-01 02:00:05. Remove 1 load.
-- Delete 1 version. Reopen 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - loaded_at shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does
--   not come back.
-- - An end without a successor was written by a load of its own, at that
--   time.
-- Can be undone: the copy takes about 42 bytes.
-- | Delete versions where
-- |     t."loaded_at" > '2024-03-01 02:00:05'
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["dim.contract"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "datefrom", "appuser", "status",
        "deletedrecords", "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.contract',
        '2024-03-01 02:00:05', 'dba', 'Initiating', 0, 0);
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
    LOCK TABLE "dim"."contract" IN ACCESS EXCLUSIVE MODE;
    -- Stop if rows or columns have come or gone since this plan was made.
    IF (SELECT COUNT(*) FROM "dim"."contract") <> 3
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    IF (SELECT COUNT(*) FROM pg_attribute AS a WHERE a.attnum > 0 AND NOT a.attisdropped
        AND a.attrelid = CAST('"dim"."contract"' AS regclass)) <> 4
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    -- Stop if columns, triggers or foreign keys have changed.
    IF (SELECT CASE WHEN COUNT(*) = 1 AND COUNT(CASE WHEN s.structure IN (
        '"dim"."contract" 8cdd49bf0b21a10c64ddf1746bca06ff') THEN 1 END) = 1 THEN 0 ELSE 1 END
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
        FROM (VALUES ('"dim"."contract"')) AS v(name),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Lock and compare with the plan', NULL, NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Keep a copy: dim.contract, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_1" AS
    SELECT t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM "dim"."contract" AS t
    WHERE t."loaded_at" > '2024-03-01 02:00:05';
    IF (SELECT CASE WHEN COUNT(*) = 1
        AND MAX(t."loaded_at") = '2024-03-02 02:00:05'
        AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
            IS NULL
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'dim.contract', 1, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Delete versions: dim.contract, 1 row.
    DELETE FROM "dim"."contract" AS t
    WHERE t."loaded_at" > '2024-03-01 02:00:05';
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Delete versions', 'dim.contract', 1, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy: dim.contract, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_2" AS
    SELECT t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM "dim"."contract" AS t
    WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" <= '2024-03-01 02:00:05')
        AND (1 = 1
            OR EXISTS (SELECT 1 FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" > '2024-03-01 02:00:05'))
        AND t."valid_to" < '<far year>-01-01'
        AND t."loaded_at" <= '2024-03-01 02:00:05';
    IF (SELECT CASE WHEN COUNT(*) = 1
        AND MAX(t."loaded_at") = '2024-03-01 02:00:05'
        AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
            = '2021-06-01'
        THEN 0 ELSE 1 END
        FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Keep a copy', 'dim.contract', 1, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Reopen versions: dim.contract, 1 row.
    UPDATE "dim"."contract" AS t
    SET "valid_to" = NULL
    WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" <= '2024-03-01 02:00:05')
        AND (1 = 1
            OR EXISTS (SELECT 1 FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" > '2024-03-01 02:00:05'))
        AND t."valid_to" < '<far year>-01-01'
        AND t."loaded_at" <= '2024-03-01 02:00:05';
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    IF loadrewind_rows <> 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Reopen versions', 'dim.contract', 1, NULL);
    RAISE NOTICE 'Step 5 done';

    -- Stop if a key has lost its current row, or has gained a second.
    IF (SELECT CASE WHEN COUNT(*) = 2 AND COALESCE(SUM(t.n), 0) = 2
        THEN 0 ELSE 1 END
        FROM (SELECT COUNT(*) AS n FROM "dim"."contract" AS t
            WHERE (t."valid_to" IS NULL OR NOT (t."valid_to" < '<far year>-01-01'))
            AND t."id" IS NOT NULL GROUP BY t."id") AS t) = 1
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;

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
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[{"table":["dim","contract"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:05","base_rows":2,"newest_before":"2024-03-02 02:00:05","newest_after":"2024-03-01 02:00:05","rows_before":3,"rows_after":2,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":[],"last_start":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","contract"],"owner":["dim","contract"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["id","integer"],["valid_from","date"],["valid_to","date"],["loaded_at","timestamp without time zone"]],"key":["id","valid_from"],"set":{}},{"table":["dim","contract"],"owner":["dim","contract"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["id","integer"],["valid_from","date"],["valid_to","date"],["loaded_at","timestamp without time zone"]],"key":["id","valid_from"],"set":{"valid_to":null}}]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
