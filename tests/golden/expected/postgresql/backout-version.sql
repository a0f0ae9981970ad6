/* JSON
{
  "kind": "backout",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 63,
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
      "keeps": "2024-03-03 02:00:05",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 1,
      "removes": [
        "2024-03-02 02:00:05"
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
dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 63 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy of the rows that differ | dim.contract | -1
Compare the rest with the plan | - | -1
Keep a copy | dim.contract | 1
Delete versions | dim.contract | 1
Change rows back | dim.contract | 1
*/
/* Review
loadrewind backout on warehouse, planned by dba.
dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 63 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a row has changed; columns, triggers or foreign keys have
  changed; this is another database; the journal has a newer format; it has run before; rows have
  come or gone; the rows to change are not as planned.

5. Delete versions: dim.contract, 1 row.
    DELETE FROM "dim"."contract" AS t
    WHERE t."loaded_at" IN ('2024-03-02 02:00:05');
6. Change rows back: dim.contract, 1 row.
These rows get the values that they have in the history without the load 2024-03-02 02:00:05.
    UPDATE "dim"."contract" AS t
    SET "valid_to" = c."valid_to", "loaded_at" = c."loaded_at"
    FROM (SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "loadrewind"."undo_aaaaaaaaaaaa_both1" AS t WHERE t.loadrewind_sign > 0) AS c
    WHERE t."id" = c."id" AND t."valid_from" = c."valid_from";

SHA-256 of the script: <hash>
*/
-- loadrewind backout on warehouse, planned by dba.
-- dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - loaded_at shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does not come back.
-- - An end without a successor was written by a load of its own, at that time.
-- Can be undone: the copy takes about 63 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a row has changed; columns, triggers or foreign keys have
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'backout', '["dim.contract"]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
    INSERT INTO "LoadManagement"."DeletedLoads" ("processid", "tablename", "datefrom", "appuser", "status",
        "deletedrecords", "durationms")
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.contract',
        '2024-03-03 02:00:05', 'dba', 'Initiating', 0, 0);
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
    LOCK TABLE "dim"."contract" IN ACCESS EXCLUSIVE MODE;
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
        FROM (VALUES ('"dim"."contract"', '4 columns, fingerprint 8cdd49bf0b21a10c')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_stop := 'loadrewind: stale plan: dim.contract: rows: expected 4, found ' ||
        (SELECT NULLIF(COUNT(*), 4) FROM "dim"."contract" AS t);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- 2. Keep a copy of the rows that differ: dim.contract.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS
    SELECT 0 AS loadrewind_fate, 0 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM "dim"."contract" AS t
    WHERE 1 = 0;
    INSERT INTO "loadrewind"."undo_aaaaaaaaaaaa_patch1"
    SELECT t.loadrewind_fate, t.loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM (SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id", t."valid_from") = 1 THEN 0
            WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from")
                = MAX(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from") THEN 1
            ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id", t."valid_from") END AS loadrewind_fate
    FROM (SELECT t.*, CAST(ROW(t."valid_from") AS text) COLLATE "C" AS loadrewind_values,
            CASE WHEN t.loadrewind_sign < 0 AND (1 = 0) THEN 1 ELSE 0 END AS loadrewind_held
        FROM (SELECT -1 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
        FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
            WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
                    WHERE s."id" = t."id"
                    AND s."valid_from" = t."valid_to"
                    AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                    AND CASE WHEN s."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1)
                AND (1 = 0
                    OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
                    WHERE s."id" = t."id"
                    AND s."valid_from" = t."valid_to"
                    AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                    AND s."loaded_at" IN ('2024-03-02 02:00:05')))
                AND t."valid_to" < '<far year>-01-01'
                AND CASE WHEN t."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1) AS t
        LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
                ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < '<far year>-01-01')) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
            FROM "dim"."contract" AS t WHERE t."loaded_at" IN ('2024-03-02 02:00:05')) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
        LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
            WHERE CASE WHEN t."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
        WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1
        UNION ALL SELECT 1, t."id", t."valid_from",
            CASE WHEN s.loadrewind_last = 1 THEN s."valid_to" ELSE CAST(NULL AS date) END,
            t."loaded_at"
        FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
            WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
                    WHERE s."id" = t."id"
                    AND s."valid_from" = t."valid_to"
                    AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                    AND CASE WHEN s."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1)
                AND (1 = 0
                    OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
                    WHERE s."id" = t."id"
                    AND s."valid_from" = t."valid_to"
                    AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                    AND s."loaded_at" IN ('2024-03-02 02:00:05')))
                AND t."valid_to" < '<far year>-01-01'
                AND CASE WHEN t."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1) AS t
        LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
                ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < '<far year>-01-01')) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
            FROM "dim"."contract" AS t WHERE t."loaded_at" IN ('2024-03-02 02:00:05')) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
        LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
            WHERE CASE WHEN t."loaded_at" IN ('2024-03-02 02:00:05') THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
        WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1) AS t) AS t) AS t;
    loadrewind_stop := 'loadrewind: stale plan: dim.contract: rows that differ: expected inserted 0, changed 1, deleted 0, fingerprint -9026119209287262830; found ' ||
        (SELECT 'inserted ' || COALESCE(CAST(t.inserted AS text), 'none') || ', changed ' || COALESCE(CAST(t.changed AS text), 'none') || ', deleted ' ||
            COALESCE(CAST(t.deleted AS text), 'none') || ', fingerprint ' || COALESCE(CAST(t.fingerprint AS text), 'none')
        FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
            COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
            COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
        FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * CAST(hashtextextended(CAST(ROW(t."id",
            t."valid_from",
            t."valid_to",
            t."loaded_at") AS text) COLLATE "C", 0) AS numeric)) AS hash
        FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t GROUP BY t."id", t."valid_from") AS t) AS t
        WHERE CASE WHEN t.inserted = 0 AND t.changed = 1 AND t.deleted = 0 AND t.fingerprint = -9026119209287262830 THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_both1" AS
    SELECT t.*
    FROM (SELECT t.loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
        FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t
        WHERE t.loadrewind_sign <> 0 AND t.loadrewind_fate IN (1, 3)) AS t
    WHERE 1 = 1;
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Compare the rest with the plan.
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';
    SET CONSTRAINTS ALL DEFERRED;

    -- ---- Work on dim.contract ----
    -- 4. Keep a copy: dim.contract, 1 row.
    CREATE TABLE "loadrewind"."undo_aaaaaaaaaaaa_1" AS
    SELECT t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM "dim"."contract" AS t
    WHERE t."loaded_at" IN ('2024-03-02 02:00:05');
    loadrewind_stop := 'loadrewind: stale plan: dim.contract: rows for "Delete versions": expected 1, newest stamp 2024-03-02 02:00:05, newest end none; found ' ||
        (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
            COALESCE(CAST(t.newest_end AS text), 'none')
        FROM (SELECT COUNT(*) AS total, MAX(t."loaded_at") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end
            FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) AS t
        WHERE CASE WHEN t.total = 1 AND t.newest_stamp = '2024-03-02 02:00:05' AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[4] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 4 done';

    -- 5. Delete versions: dim.contract, 1 row.
    -- >>>
    DELETE FROM "dim"."contract" AS t
    WHERE t."loaded_at" IN ('2024-03-02 02:00:05');
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.contract: rows changed by "Delete versions": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[5] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 5 done';

    -- 6. Change rows back: dim.contract, 1 row.
    -- These rows get the values that they have in the history without the load 2024-03-02 02:00:05.
    -- >>>
    UPDATE "dim"."contract" AS t
    SET "valid_to" = c."valid_to", "loaded_at" = c."loaded_at"
    FROM (SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "loadrewind"."undo_aaaaaaaaaaaa_both1" AS t WHERE t.loadrewind_sign > 0) AS c
    WHERE t."id" = c."id" AND t."valid_from" = c."valid_from";
    -- <<<
    GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
    loadrewind_stop := 'loadrewind: stale plan: dim.contract: rows changed by "Change rows back": expected 1, found ' ||
        NULLIF(loadrewind_rows, 1);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[6] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 6 done';
    SET CONSTRAINTS ALL IMMEDIATE;

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Keep a copy of the rows that differ', 'dim.contract', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Compare the rest with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, loadrewind_done[4], 'Keep a copy', 'dim.contract', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, loadrewind_done[5], 'Delete versions', 'dim.contract', 1, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, loadrewind_done[6], 'Change rows back', 'dim.contract', 1, NULL);
    DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch1";
    UPDATE "LoadManagement"."DeletedLoads" AS t
    SET "status" = 'Succeeded', "deletedrecords" = 1,
        "durationms" = (SELECT CAST(1000 * EXTRACT(epoch FROM (clock_timestamp() AT TIME ZONE 'UTC') - a.started_at) AS integer)
        FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    WHERE t."processid" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
    INSERT INTO "Config"."ProcessLog" ("processid", "appuser", "spname", "dbuser", "timestamp",
        "spstep", "returncode", "message1", "message2", "message3")
    SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
        'loadrewind backout', session_user, g.logged_at,
        substr(g.step, 1, 200), 0, substr(g.step, 1, 200),
        substr(COALESCE(g.table_name, ''), 1, 200),
        substr(COALESCE(CAST(g.row_count AS varchar(20)), ''), 1, 200)
    FROM loadrewind.log AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = ('{"targets":[{"table":["dim","contract"],"rewinds":false,"keeps_set":false,"base_rows":3,"newest_before":"2024-03-03 02:00:05",' ||
            '"newest_after":"2024-03-03 02:00:05","rows_before":4,"rows_after":3,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-02 02:00:05",' ||
            '"time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],' ||
            '"starts":["2024-03-02 02:00:05"],"ends":[],"last_start":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","contract"],"owner":["dim","contract"],' ||
            '"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["id","integer"],["valid_from","date"],["valid_to","date"],' ||
            '["loaded_at","timestamp without time zone"]],"key":["id","valid_from"],"set":{}},{"patch":"rewrites","table":["dim","contract"],"owner":["dim","contract"],' ||
            '"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_both1","rows":1,"columns":[["id","integer"],["valid_from","date"],["valid_to","date"],' ||
            '["loaded_at","timestamp without time zone"]],"key":["id","valid_from"],"set":{"loadrewind_sign":null}}]}')
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"backout","undoable":true,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["dim","contract"]]}
-- Seal: <hash>
