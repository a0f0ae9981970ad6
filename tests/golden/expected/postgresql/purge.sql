/* JSON
{
  "kind": "purge",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "freed_bytes": 0,
  "undoes": null,
  "tables": [],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
Drop the undo copies older than 0 days (actions: 5). Their records stay.
*/
/* Steps
Drop the undo copies | 00000005-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000004-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000003-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000002-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000001-0000-4000-8000-000000000000 | -1
*/
/* Review
loadrewind purge on warehouse, planned by dba.
Drop the undo copies older than 0 days (actions: 5). Their records stay.
It stops, and changes nothing, if: a newer action uses those copies; this is another database; the
  journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind purge on warehouse, planned by dba.
-- Drop the undo copies older than 0 days (actions: 5). Their records stay.
-- It stops, and changes nothing, if: a newer action uses those copies; this is another database; the
--   journal has a newer format; it has run before.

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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'purge', '[]',
        'dba', session_user, NULL, NULL, NULL, 'Running', (clock_timestamp() AT TIME ZONE 'UTC'));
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

    -- 1. Drop the undo copies: 00000005-0000-4000-8000-000000000000.
    loadrewind_stop := 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM loadrewind.actions AS t
        WHERE t.manifest LIKE '%undo_000000050000_%'
            AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DROP TABLE "loadrewind"."undo_000000050000_1";
    DROP TABLE "loadrewind"."undo_000000050000_2";
    DROP TABLE "loadrewind"."undo_000000050000_3";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000005-0000-4000-8000-000000000000';
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- 2. Drop the undo copies: 00000004-0000-4000-8000-000000000000.
    loadrewind_stop := 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM loadrewind.actions AS t
        WHERE t.manifest LIKE '%undo_000000040000_%'
            AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DROP TABLE "loadrewind"."undo_000000040000_1";
    DROP TABLE "loadrewind"."undo_000000040000_2";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000004-0000-4000-8000-000000000000';
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Drop the undo copies: 00000003-0000-4000-8000-000000000000.
    loadrewind_stop := 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM loadrewind.actions AS t
        WHERE t.manifest LIKE '%undo_000000030000_%'
            AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DROP TABLE "loadrewind"."undo_000000030000_1";
    DROP TABLE "loadrewind"."undo_000000030000_2";
    DROP TABLE "loadrewind"."undo_000000030000_3";
    DROP TABLE "loadrewind"."undo_000000030000_4";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000003-0000-4000-8000-000000000000';
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';

    -- 4. Drop the undo copies: 00000002-0000-4000-8000-000000000000.
    loadrewind_stop := 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM loadrewind.actions AS t
        WHERE t.manifest LIKE '%undo_000000020000_%'
            AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DROP TABLE "loadrewind"."undo_000000020000_1";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000002-0000-4000-8000-000000000000';
    loadrewind_done[4] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 4 done';

    -- 5. Drop the undo copies: 00000001-0000-4000-8000-000000000000.
    loadrewind_stop := 'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' ||
        (SELECT NULLIF(COUNT(*), 0) FROM loadrewind.actions AS t
        WHERE t.manifest LIKE '%undo_000000010000_%'
            AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'));
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DROP TABLE "loadrewind"."undo_000000010000_1";
    DROP TABLE "loadrewind"."undo_000000010000_2";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000001-0000-4000-8000-000000000000';
    loadrewind_done[5] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 5 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Drop the undo copies', '00000005-0000-4000-8000-000000000000', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Drop the undo copies', '00000004-0000-4000-8000-000000000000', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Drop the undo copies', '00000003-0000-4000-8000-000000000000', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, loadrewind_done[4], 'Drop the undo copies', '00000002-0000-4000-8000-000000000000', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, loadrewind_done[5], 'Drop the undo copies', '00000001-0000-4000-8000-000000000000', NULL, NULL);
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[],"changes":[]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"purge","undoable":false,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[]}
-- Seal: <hash>
