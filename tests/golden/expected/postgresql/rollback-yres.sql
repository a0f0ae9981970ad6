/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 241,
  "undoes": null,
  "tables": [
    {
      "name": "ODS.Customer",
      "layout": "yres",
      "shape": "versioned",
      "evidence": "loader",
      "assumes": [],
      "keeps": "2024-03-02 02:00:05",
      "delete": 2,
      "reopen": 1,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-03 02:00:05"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
Evidence: loader, whose own metadata says that it only adds and closes rows.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
Can be undone: the copy takes about 241 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | ODS.Customer | 2
Delete versions | ODS.Customer | 2
Keep a copy | ODS.Customer | 1
Reopen versions | ODS.Customer | 1
Keep a copy | LoadManagement.SurrogateKeys | 1
Delete surrogate keys | LoadManagement.SurrogateKeys | 1
Keep a copy | LoadManagement.UsedTables | 1
Set the watermark | LoadManagement.UsedTables | 1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
Evidence: loader, whose own metadata says that it only adds and closes rows.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
Can be undone: the copy takes about 241 bytes.
Reason: it's bad
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
  a second; a load has been planned or started; a load has failed since; columns, triggers or
  foreign keys have changed; this is another database; the journal has a newer format; it has run
  before; rows have come or gone; the rows to change are not as planned.

3. Delete versions: ODS.Customer, 2 rows.
    DELETE FROM "ODS"."Customer" AS t
    WHERE t."etl_date" > '2024-03-02 02:00:05';
5. Reopen versions: ODS.Customer, 1 row.
    UPDATE "ODS"."Customer" AS t
    SET "etl_enddate" = '2999-01-01 00:00:00', "iscurrent" = 1
    WHERE t."etl_enddate" >= '2024-03-03 02:00:05'
        AND t."etl_enddate" < '<far year>-01-01'
        AND t."etl_date" <= '2024-03-02 02:00:05';
7. Delete surrogate keys: LoadManagement.SurrogateKeys, 1 row.
    DELETE FROM "LoadManagement"."SurrogateKeys" AS t
    WHERE LOWER(CAST(t."tablename" AS text)) IN (LOWER('Customer'), LOWER('ODS.Customer'),
        LOWER('[ODS].[Customer]'))
        AND t."createdat" > '2024-03-01 02:00:05';
9. Set the watermark: LoadManagement.UsedTables, 1 row.
    UPDATE "LoadManagement"."UsedTables" AS t
    SET "latestrecord" = '2024-03-01T12:30:00'
    WHERE t."source" = 'ERP'
        AND t."sourceschema" = 'dbo'
        AND t."sourcetable" = 'Cust'
        AND t."actualtablename" = 'Customer'
        AND t."latestrecord" = '2024-03-02T14:00:00';

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
-- Evidence: loader, whose own metadata says that it only adds and closes rows.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
-- Can be undone: the copy takes about 241 bytes.
-- Reason: it's bad
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
--   a second; a load has been planned or started; a load has failed since; columns, triggers or
--   foreign keys have changed; this is another database; the journal has a newer format; it has run
--   before; rows have come or gone; the rows to change are not as planned.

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
    loadrewind_stop := 'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' ||
        (SELECT MAX(f.version) FROM loadrewind.format AS f WHERE f.version <> 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' ||
        (SELECT a.status FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR003' USING MESSAGE = loadrewind_stop; END IF;
    PERFORM pg_advisory_lock(hashtext('loadrewind'), hashtext('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'));
    INSERT INTO loadrewind.actions (id, kind, table_names,
        app_user, db_login, reason, accepted, undoes, status, started_at)
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["ODS.Customer"]',
        'dba', session_user, 'it''s bad', NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "datefrom", "appuser", "status",
        "deletedrecords", "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'Customer',
        '2024-03-02 02:00:05', 'dba', 'Initiating', 0, 0);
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
    LOCK TABLE "ODS"."Customer" IN ACCESS EXCLUSIVE MODE;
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
        FROM (VALUES ('"ODS"."Customer"', '8 columns, fingerprint 0b80a299fef35c07'),
            ('"LoadManagement"."SurrogateKeys"', '5 columns, fingerprint 1d8f502d9bc86c49'),
            ('"LoadManagement"."UsedTables"', '10 columns, fingerprint 59d29a5b3fff807e')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: ODS.Customer: rows: expected 5, found ' ||
        (SELECT NULLIF(COUNT(*), 5) FROM "ODS"."Customer" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: ODS.Customer: watermark: expected 2024-03-02T14:00:00, found ' ||
        (SELECT CASE WHEN COUNT(CASE WHEN t."latestrecord" = '2024-03-02T14:00:00' THEN 1 END) = 0
            THEN COALESCE(MAX(COALESCE(CAST(CAST(t."latestrecord" AS text) AS text), 'none')), 'no row') END
        FROM "LoadManagement"."UsedTables" AS t WHERE t."source" = 'ERP'
            AND t."sourceschema" = 'dbo'
            AND t."sourcetable" = 'Cust'
            AND t."actualtablename" = 'Customer');
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: load running: ODS.Customer: planned or running loads in LoadManagement.LoadLog: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM "LoadManagement"."LoadLog" AS t
        WHERE LOWER(CAST(t."targettable" AS text)) IN (LOWER('Customer'), LOWER('ODS.Customer'),
            LOWER('[ODS].[Customer]'))
            AND LOWER(CAST(t."loadstatus" AS text)) IN (LOWER('RUNNING'), LOWER('PLANNED')));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR002' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: ODS.Customer: failed loads in LoadManagement.LoadLog: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM "LoadManagement"."LoadLog" AS t
        WHERE LOWER(CAST(t."targettable" AS text)) IN (LOWER('Customer'), LOWER('ODS.Customer'),
            LOWER('[ODS].[Customer]'))
            AND LOWER(CAST(t."loadstatus" AS text)) IN (LOWER('FAILED')));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- ---- Work on ODS.Customer ----
    -- 2. Keep a copy: ODS.Customer, 2 rows.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_1" AS
    SELECT t."customer_rowid", t."id", t."name", t."modified",
        t."etl_date", t."etl_enddate", t."iscurrent", t."keyhash"
    FROM "ODS"."Customer" AS t
    WHERE t."etl_date" > '2024-03-02 02:00:05';
    loadrewind_stop := 'loadrewind: stale plan: ODS.Customer: rows for "Delete versions": expected 2, newest stamp 2024-03-03 02:00:05, newest end none, highest id 5; found ' ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
            COALESCE(CAST(t.newest_end AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
        FROM (SELECT COUNT(*) AS total, MAX(t."etl_date") AS newest_stamp, MAX(CASE WHEN t."etl_enddate" < '<far year>-01-01' THEN t."etl_enddate" END) AS newest_end,
            MAX(t."customer_rowid") AS highest_id
            FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) AS t
        WHERE CASE WHEN t.total = 2 AND t.newest_stamp = '2024-03-03 02:00:05' AND t.newest_end IS NULL AND t.highest_id = 5 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Delete versions: ODS.Customer, 2 rows.
    -- >>>
    DELETE FROM "ODS"."Customer" AS t
    WHERE t."etl_date" > '2024-03-02 02:00:05';
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: ODS.Customer: rows changed by "Delete versions": expected 2, found ' ||
        NULLIF(loadrewind_rows, 2);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';

    -- 4. Keep a copy: ODS.Customer, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_2" AS
    SELECT t."customer_rowid", t."id", t."name", t."modified",
        t."etl_date", t."etl_enddate", t."iscurrent", t."keyhash"
    FROM "ODS"."Customer" AS t
    WHERE t."etl_enddate" >= '2024-03-03 02:00:05'
        AND t."etl_enddate" < '<far year>-01-01'
        AND t."etl_date" <= '2024-03-02 02:00:05';
    loadrewind_stop := ('loadrewind: stale plan: ODS.Customer: rows for "Reopen versions": expected 1, newest stamp 2024-03-01 02:00:05, newest end 2024-03-03 02:00:05,' ||
        ' highest id 2; found ') ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
            COALESCE(CAST(t.newest_end AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
        FROM (SELECT COUNT(*) AS total, MAX(t."etl_date") AS newest_stamp, MAX(CASE WHEN t."etl_enddate" < '<far year>-01-01' THEN t."etl_enddate" END) AS newest_end,
            MAX(t."customer_rowid") AS highest_id
            FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) AS t
        WHERE CASE WHEN t.total = 1 AND t.newest_stamp = '2024-03-01 02:00:05' AND t.newest_end = '2024-03-03 02:00:05' AND t.highest_id = 2 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[4] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 4 done';

    -- 5. Reopen versions: ODS.Customer, 1 row.
    -- >>>
    UPDATE "ODS"."Customer" AS t
    SET "etl_enddate" = '2999-01-01 00:00:00', "iscurrent" = 1
    WHERE t."etl_enddate" >= '2024-03-03 02:00:05'
        AND t."etl_enddate" < '<far year>-01-01'
        AND t."etl_date" <= '2024-03-02 02:00:05';
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: ODS.Customer: rows changed by "Reopen versions": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[5] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 5 done';

    -- 6. Keep a copy: LoadManagement.SurrogateKeys, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_3" AS
    SELECT t."intkey", t."hashkey", t."jsonkey", t."tablename",
        t."createdat"
    FROM "LoadManagement"."SurrogateKeys" AS t
    WHERE LOWER(CAST(t."tablename" AS text)) IN (LOWER('Customer'), LOWER('ODS.Customer'),
        LOWER('[ODS].[Customer]'))
        AND t."createdat" > '2024-03-01 02:00:05';
    loadrewind_stop := 'loadrewind: stale plan: LoadManagement.SurrogateKeys: rows for "Delete surrogate keys": expected 1, found ' ||
        (SELECT NULLIF(COUNT(*), 1) FROM "loadrewind"."undo_aaaaaaaaaaaa_3" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[6] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 6 done';

    -- 7. Delete surrogate keys: LoadManagement.SurrogateKeys, 1 row.
    -- >>>
    DELETE FROM "LoadManagement"."SurrogateKeys" AS t
    WHERE LOWER(CAST(t."tablename" AS text)) IN (LOWER('Customer'), LOWER('ODS.Customer'),
        LOWER('[ODS].[Customer]'))
        AND t."createdat" > '2024-03-01 02:00:05';
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: LoadManagement.SurrogateKeys: rows changed by "Delete surrogate keys": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[7] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 7 done';

    -- 8. Keep a copy: LoadManagement.UsedTables, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_4" AS
    SELECT t."source", t."sourceschema", t."sourcetable",
        t."actualtablename", t."latestrecord"
    FROM "LoadManagement"."UsedTables" AS t
    WHERE t."source" = 'ERP'
        AND t."sourceschema" = 'dbo'
        AND t."sourcetable" = 'Cust'
        AND t."actualtablename" = 'Customer'
        AND t."latestrecord" = '2024-03-02T14:00:00';
    loadrewind_stop := 'loadrewind: stale plan: LoadManagement.UsedTables: rows for "Set the watermark": expected 1, found ' ||
        (SELECT NULLIF(COUNT(*), 1) FROM "loadrewind"."undo_aaaaaaaaaaaa_4" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[8] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 8 done';

    -- 9. Set the watermark: LoadManagement.UsedTables, 1 row.
    -- >>>
    UPDATE "LoadManagement"."UsedTables" AS t
    SET "latestrecord" = '2024-03-01T12:30:00'
    WHERE t."source" = 'ERP'
        AND t."sourceschema" = 'dbo'
        AND t."sourcetable" = 'Cust'
        AND t."actualtablename" = 'Customer'
        AND t."latestrecord" = '2024-03-02T14:00:00';
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: LoadManagement.UsedTables: rows changed by "Set the watermark": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[9] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 9 done';

    -- ---- Guards on the result ----
    loadrewind_stop := 'loadrewind: stale plan: ODS.Customer: keys with a current row: expected 2, current rows 2; found ' ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', current rows ' || COALESCE(CAST(t.current_rows AS text), 'none')
        FROM (SELECT COUNT(*) AS total, COALESCE(SUM(t.n), 0) AS current_rows
            FROM (SELECT COUNT(*) AS n FROM "ODS"."Customer" AS t
                WHERE (t."etl_enddate" IS NULL OR NOT (t."etl_enddate" < '<far year>-01-01'))
                AND t."keyhash" IS NOT NULL GROUP BY t."keyhash") AS t) AS t
        WHERE CASE WHEN t.total = 2 AND t.current_rows = 2 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Keep a copy', 'ODS.Customer', 2, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Delete versions', 'ODS.Customer', 2, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, loadrewind_done[4], 'Keep a copy', 'ODS.Customer', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, loadrewind_done[5], 'Reopen versions', 'ODS.Customer', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, loadrewind_done[6], 'Keep a copy', 'LoadManagement.SurrogateKeys', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, loadrewind_done[7], 'Delete surrogate keys', 'LoadManagement.SurrogateKeys', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8, loadrewind_done[8], 'Keep a copy', 'LoadManagement.UsedTables', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9, loadrewind_done[9], 'Set the watermark', 'LoadManagement.UsedTables', 1, NULL);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 2,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind rollback', session_user, g.logged_at,
        substr(g.step, 1, 200), 0, substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = ('{"targets":[{"table":["ODS","Customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-02 02:00:05","base_rows":3,"newest_before":"2024-03-03 02:00:05",' ||
            '"newest_after":"2024-03-02 02:00:05","rows_before":5,"rows_after":3,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],' ||
            '"old_watermark":"2024-03-02T14:00:00","loads":[{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"succeeded","inserted":2,"closed":1,' ||
            '"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],' ||
            '"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"}]}],"changes":[{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows",' ||
            '"stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":2,"columns":[["customer_rowid","bigint"],["id","integer"],["name",' ||
            '"character varying(200)"],["modified","timestamp without time zone"],["etl_date","timestamp without time zone"],["etl_enddate",' ||
            '"timestamp without time zone"],["iscurrent","integer"],["keyhash","bytea"]],"key":["customer_rowid"],"set":{}},{"table":["ODS","Customer"],"owner":["ODS",' ||
            '"Customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["customer_rowid","bigint"],["id","integer"],' ||
            '["name","character varying(200)"],["modified","timestamp without time zone"],["etl_date","timestamp without time zone"],["etl_enddate",' ||
            '"timestamp without time zone"],["iscurrent","integer"],["keyhash","bytea"]],"key":["customer_rowid"],"set":{"etl_enddate":"2999-01-01 00:00:00",' ||
            '"iscurrent":"1"}},{"table":["LoadManagement","SurrogateKeys"],"owner":["ODS","Customer"],"role":"surrogates","stage":0,"backwards":false,' ||
            '"copy":"undo_aaaaaaaaaaaa_3","rows":1,"columns":[["intkey","bigint"],["hashkey","bytea"],["jsonkey","character varying(200)"],["tablename",' ||
            '"character varying(200)"],["createdat","timestamp without time zone"]],"key":["intkey"],"set":{}},{"table":["LoadManagement","UsedTables"],"owner":["ODS",' ||
            '"Customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_4","rows":1,"columns":[["source","character varying(200)"],' ||
            '["sourceschema","character varying(200)"],["sourcetable","character varying(200)"],["actualtablename","character varying(200)"],["latestrecord",' ||
            '"character varying(200)"]],"key":["source","sourceschema","sourcetable","actualtablename"],"set":{"latestrecord":"2024-03-01T12:30:00"}}]}')
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":true,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["ODS","Customer"]]}
-- Seal: <hash>
