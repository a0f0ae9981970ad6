/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000004-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "dim.note",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2024-03-02 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 1,
      "restore": 1,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-02 02:00:05"
      ],
      "dependents": []
    }
  ],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load. Close 1 version. Put back 1 version.
Undo the rollback 00000004-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Close versions again | dim.note | 1
Put versions back | dim.note | 1
*/
/* Review
loadrewind undo on warehouse, planned by dba.
dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load. Close 1 version. Put back 1 version.
Undo the rollback 00000004-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
  changed; this is another database; the journal has a newer format; it has run before; rows have
  come or gone; the rows to change are not as planned.

2. Close versions again: dim.note, 1 row.
The rows are those that the action 00000004 changed, and kept in this copy.
    DELETE FROM "dim"."note" AS t
    WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000040000_2" AS c))
        AND CAST(ROW(t."body",
        t."valid_from",
        t."valid_to",
        t."is_current") AS text) COLLATE "C"
        IN (SELECT CAST(ROW(c."body",
        c."valid_from",
        CAST('2999-01-01 00:00:00' AS timestamp without time zone),
        CAST('true' AS boolean)) AS text) COLLATE "C"
        FROM "loadrewind"."undo_000000040000_2" AS c);
There is no key, so identical rows went too. Those that are to stay return.
    INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
    SELECT c."body", c."valid_from", c."valid_to", c."is_current"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1" AS c;
The rows are those that the action 00000004 changed, and kept in this copy.
    INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
    SELECT c."body", c."valid_from", c."valid_to", c."is_current"
    FROM "loadrewind"."undo_000000040000_2" AS c;
3. Put versions back: dim.note, 1 row.
The rows are those that the action 00000004 changed, and kept in this copy.
    INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
    SELECT c."body", c."valid_from", c."valid_to", c."is_current"
    FROM "loadrewind"."undo_000000040000_1" AS c;

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load. Close 1 version. Put back 1 version.
-- Undo the rollback 00000004-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
--   changed; this is another database; the journal has a newer format; it has run before; rows have
--   come or gone; the rows to change are not as planned.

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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["dim.note"]',
        'dba', session_user, NULL, NULL, '00000004-0000-4000-8000-000000000000', 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "datefrom", "appuser", "status",
        "deletedrecords", "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.note',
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
    LOCK TABLE "dim"."note" IN ACCESS EXCLUSIVE MODE;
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
        FROM (VALUES ('"dim"."note"', '4 columns, fingerprint 396610581115554a')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.note: rows: expected 2, found ' ||
        (SELECT NULLIF(COUNT(*), 2) FROM "dim"."note" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.note: rows: expected 2, newest stamp 2024-03-01 02:00:05, newest end none; found ' ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
            COALESCE(CAST(t.newest_end AS text), 'none')
        FROM (SELECT COUNT(*) AS total, MAX(t."valid_from") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end
            FROM "dim"."note" AS t) AS t
        WHERE CASE WHEN t.total = 2 AND t.newest_stamp = '2024-03-01 02:00:05' AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- ---- Work on dim.note ----
    -- 2. Close versions again: dim.note, 1 row.
    -- There is no key, so identical rows that are to stay are set aside.
    SET LOCAL enable_nestloop = off;
    CREATE UNLOGGED TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare1" AS
    SELECT t."body", t."valid_from", t."valid_to", t."is_current"
    FROM (SELECT t."body", t."valid_from", t."valid_to", t."is_current",
        ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY w.n) - w.n AS loadrewind_spare
    FROM "dim"."note" AS t
    CROSS JOIN (SELECT s.signature, COUNT(*) AS n
        FROM (SELECT CAST(ROW(c."body",
            c."valid_from",
            CAST('2999-01-01 00:00:00' AS timestamp without time zone),
            CAST('true' AS boolean)) AS text) COLLATE "C" AS signature FROM "loadrewind"."undo_000000040000_2" AS c) AS s
        GROUP BY s.signature) AS w
    WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000040000_2" AS c))
        AND w.signature = CAST(ROW(t."body",
            t."valid_from",
            t."valid_to",
            t."is_current") AS text) COLLATE "C") AS t
    WHERE t.loadrewind_spare > 0;
    -- The rows are those that the action 00000004 changed, and kept in this copy.
    -- >>>
    DELETE FROM "dim"."note" AS t
    WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000040000_2" AS c))
        AND CAST(ROW(t."body",
        t."valid_from",
        t."valid_to",
        t."is_current") AS text) COLLATE "C"
        IN (SELECT CAST(ROW(c."body",
        c."valid_from",
        CAST('2999-01-01 00:00:00' AS timestamp without time zone),
        CAST('true' AS boolean)) AS text) COLLATE "C"
        FROM "loadrewind"."undo_000000040000_2" AS c);
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.note: rows changed by "Close versions again": expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT 1 + (SELECT COUNT(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1") AS expected,
            loadrewind_rows AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    SET LOCAL enable_nestloop TO DEFAULT;
    -- There is no key, so identical rows went too. Those that are to stay return.
    -- >>>
    INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
    SELECT c."body", c."valid_from", c."valid_to", c."is_current"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1" AS c;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.note: rows changed by "Close versions again": expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT (SELECT COUNT(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1") AS expected,
            loadrewind_rows AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare1";
    -- The rows are those that the action 00000004 changed, and kept in this copy.
    -- >>>
    INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
    SELECT c."body", c."valid_from", c."valid_to", c."is_current"
    FROM "loadrewind"."undo_000000040000_2" AS c;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.note: rows changed by "Close versions again": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Put versions back: dim.note, 1 row.
    -- The rows are those that the action 00000004 changed, and kept in this copy.
    -- >>>
    INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
    SELECT c."body", c."valid_from", c."valid_to", c."is_current"
    FROM "loadrewind"."undo_000000040000_1" AS c;
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.note: rows changed by "Put versions back": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Close versions again', 'dim.note', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Put versions back', 'dim.note', 1, NULL);
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 0,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind undo', session_user, g.logged_at,
        substr(g.step, 1, 200), 0, substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = ('{"targets":[{"table":["dim","note"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-01 02:00:05",' ||
            '"newest_after":"2024-03-02 02:00:05","rows_before":2,"rows_after":3,"unsorted":false,"marker":["2999-01-01 00:00:00","true"],"loads":[]}],' ||
            '"changes":[{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000040000_2","rows":1,' ||
            '"columns":[["body","character varying(200)"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"],["is_current",' ||
            '"boolean"]],"key":[],"set":{"valid_to":"2999-01-01 00:00:00","is_current":"true"}},{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,' ||
            '"backwards":true,"copy":"undo_000000040000_1","rows":1,"columns":[["body","character varying(200)"],["valid_from","timestamp without time zone"],' ||
            '["valid_to","timestamp without time zone"],["is_current","boolean"]],"key":[],"set":{}}]}')
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"undo","undoable":true,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>","undoes":"00000004-0000-4000-8000-000000000000",
-- "tables":[["dim","note"]]}
-- Seal: <hash>
