/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "undoes": null,
  "tables": [
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": "1",
      "delete": 4,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "4",
        "3",
        "2"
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
fact.sale: keep the load 1. Remove 3 loads. Delete 4 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
There is NO UNDO for this.
*/
/* Steps
Lock and compare with the plan | - | -1
Delete rows | fact.sale | 4
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
fact.sale: keep the load 1. Remove 3 loads. Delete 4 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
There is NO UNDO for this.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: columns, triggers or foreign keys have changed; this is another
  database; the journal has a newer format; it has run before; the rows to change are not as
  planned; rows have come or gone.

2. Delete rows: fact.sale, 4 rows.
Few rows stay, so they were set aside in undo_aaaaaaaaaaaa_1. Gone for good are the rows where
| t."job" > 1
    TRUNCATE "fact"."sale";
    INSERT INTO "fact"."sale" ("id", "amount", "job", "run_id")
    OVERRIDING SYSTEM VALUE
    SELECT c."id", c."amount", c."job", c."run_id"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS c;

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- fact.sale: keep the load 1. Remove 3 loads. Delete 4 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
-- There is NO UNDO for this.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: columns, triggers or foreign keys have changed; this is another
--   database; the journal has a newer format; it has run before; the rows to change are not as
--   planned; rows have come or gone.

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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["fact.sale"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "appuser", "status", "deletedrecords",
        "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'fact.sale', 'dba',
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
    LOCK TABLE "fact"."sale" IN ACCESS EXCLUSIVE MODE;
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
        FROM (VALUES ('"fact"."sale"', '4 columns, fingerprint 47aeca4c031a0c9f')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- ---- Work on fact.sale ----
    -- 2. Delete rows: fact.sale, 4 rows.
    loadrewind_stop := 'loadrewind: stale plan: fact.sale: rows for "Delete rows": expected 4, newest stamp 4, highest id 6; found ' ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', highest id ' ||
            COALESCE(CAST(t.highest_id AS text), 'none')
        FROM (SELECT COUNT(*) AS total, MAX(t."job") AS newest_stamp, MAX(t."id") AS highest_id
            FROM "fact"."sale" AS t
            WHERE t."job" > 1) AS t
        WHERE CASE WHEN t.total = 4 AND t.newest_stamp = 4 AND t.highest_id = 6 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    CREATE UNLOGGED TABLE "loadrewind"."undo_aaaaaaaaaaaa_1" AS
    SELECT t."id", t."amount", t."job", t."run_id"
    FROM "fact"."sale" AS t
    WHERE CASE WHEN t."job" > 1 THEN 0 ELSE 1 END = 1;
    loadrewind_stop := 'loadrewind: stale plan: fact.sale: rows that stay: expected 2, found ' ||
        (SELECT NULLIF(COUNT(*), 2) FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    -- Few rows stay, so they were set aside in undo_aaaaaaaaaaaa_1. Gone for good are the rows where
    -- | t."job" > 1
    -- >>>
    TRUNCATE "fact"."sale";
    -- <<<
    -- >>>
    INSERT INTO "fact"."sale" ("id", "amount", "job", "run_id")
    OVERRIDING SYSTEM VALUE
    SELECT c."id", c."amount", c."job", c."run_id"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS c;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: fact.sale: rows changed by "Delete rows": expected 2, found ' ||
        NULLIF(loadrewind_rows, 2);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_1";
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Delete rows', 'fact.sale', 4, NULL);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 4,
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
        manifest = ('{"targets":[{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base":"1","base_rows":2,"newest_before":"4","newest_after":"1","rows_before":6,' ||
            '"rows_after":2,"unsorted":false,"loads":[{"id":"4","status":"unknown","inserted":1,"closed":0,"run":"c","order":[4,0],"first":[0,0],"at":[0,0],' ||
            '"starts":["4"],"ends":[],"last_start":"4"},{"id":"3","status":"unknown","inserted":1,"closed":0,"run":"b","order":[3,0],"first":[0,0],"at":[0,0],' ||
            '"starts":["3"],"ends":[],"last_start":"3"},{"id":"2","status":"unknown","inserted":2,"closed":0,"run":"b","order":[2,0],"first":[0,0],"at":[0,0],' ||
            '"starts":["2"],"ends":[],"last_start":"2"}]}],"changes":[]}')
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":false,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["fact","sale"]]}
-- Seal: <hash>
