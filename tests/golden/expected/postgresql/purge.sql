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
  "checks": []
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
-- Drop the undo copies older than 0 days (actions: 5). Their records stay.
--
-- loadrewind purge on warehouse, by dba.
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'purge', '[]',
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
        WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running')
    THEN RAISE EXCEPTION 'loadrewind: already run' USING ERRCODE = 'LR003'; END IF;

    -- 1. Drop the undo copies: 00000005-0000-4000-8000-000000000000.
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE '%undo_000000050000_%'
        AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DROP TABLE "loadrewind"."undo_000000050000_1";
    DROP TABLE "loadrewind"."undo_000000050000_2";
    DROP TABLE "loadrewind"."undo_000000050000_3";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000005-0000-4000-8000-000000000000';
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop the undo copies', '00000005-0000-4000-8000-000000000000', NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Drop the undo copies: 00000004-0000-4000-8000-000000000000.
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE '%undo_000000040000_%'
        AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DROP TABLE "loadrewind"."undo_000000040000_1";
    DROP TABLE "loadrewind"."undo_000000040000_2";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000004-0000-4000-8000-000000000000';
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop the undo copies', '00000004-0000-4000-8000-000000000000', NULL, NULL);
    RAISE NOTICE 'Step 2 done';

    -- 3. Drop the undo copies: 00000003-0000-4000-8000-000000000000.
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE '%undo_000000030000_%'
        AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DROP TABLE "loadrewind"."undo_000000030000_1";
    DROP TABLE "loadrewind"."undo_000000030000_2";
    DROP TABLE "loadrewind"."undo_000000030000_3";
    DROP TABLE "loadrewind"."undo_000000030000_4";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000003-0000-4000-8000-000000000000';
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop the undo copies', '00000003-0000-4000-8000-000000000000', NULL, NULL);
    RAISE NOTICE 'Step 3 done';

    -- 4. Drop the undo copies: 00000002-0000-4000-8000-000000000000.
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE '%undo_000000020000_%'
        AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DROP TABLE "loadrewind"."undo_000000020000_1";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000002-0000-4000-8000-000000000000';
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop the undo copies', '00000002-0000-4000-8000-000000000000', NULL, NULL);
    RAISE NOTICE 'Step 4 done';

    -- 5. Drop the undo copies: 00000001-0000-4000-8000-000000000000.
    IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE '%undo_000000010000_%'
        AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = '00000005-0000-4000-8000-000000000000'))
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DROP TABLE "loadrewind"."undo_000000010000_1";
    DROP TABLE "loadrewind"."undo_000000010000_2";
    UPDATE loadrewind.actions SET purged_at = (clock_timestamp() AT TIME ZONE 'UTC') WHERE id = '00000001-0000-4000-8000-000000000000';
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop the undo copies', '00000001-0000-4000-8000-000000000000', NULL, NULL);
    RAISE NOTICE 'Step 5 done';

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[],"changes":[]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
