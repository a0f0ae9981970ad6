/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "undoes": null,
  "label": null,
  "tables": [
    {
      "name": "mart.item",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": null,
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [],
      "returns": [],
      "dependents": []
    },
    {
      "name": "mart.tag",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": null,
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
mart.item: drop all of its checkpoints. There is NO UNDO for this.
mart.tag: drop all of its checkpoints. There is NO UNDO for this.
*/
/* Steps
Drop checkpoints | mart.item | -1
Drop checkpoints | mart.tag | -1
*/
-- mart.item: drop all of its checkpoints. There is NO UNDO for this.
-- mart.tag: drop all of its checkpoints. There is NO UNDO for this.
--
-- loadrewind checkpoint on warehouse, by dba.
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'checkpoint', '["mart.item","mart.tag"]',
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

    -- 1. Drop checkpoints: mart.item.
    -- Stop if a checkpoint was taken or dropped since this plan was made.
    IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' AND o.owner_name = 'item'
        AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' AND o.owner_name = 'item')), '') <> '00000007-0000-4000-8000-000000000000'
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DELETE FROM loadrewind.states WHERE shadow = '000000060000_1_1' AND number < 2147483647;
    DROP TABLE "loadrewind"."shadow_000000060000_1_1";
    DROP TABLE "loadrewind"."changes_000000060000_1_1";
    DELETE FROM loadrewind.shadows WHERE id = '000000060000_1_1';
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop checkpoints', 'mart.item', NULL, NULL);
    RAISE NOTICE 'Step 1 done';

    -- 2. Drop checkpoints: mart.tag.
    -- Stop if a checkpoint was taken or dropped since this plan was made.
    IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag'
        AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag')), '') <> '00000007-0000-4000-8000-000000000000'
    THEN RAISE EXCEPTION 'loadrewind: stale plan' USING ERRCODE = 'LR001'; END IF;
    DELETE FROM loadrewind.states WHERE shadow = '000000060000_2_1' AND number < 2147483647;
    DROP TABLE "loadrewind"."shadow_000000060000_2_1";
    DROP TABLE "loadrewind"."changes_000000060000_2_1";
    DELETE FROM loadrewind.shadows WHERE id = '000000060000_2_1';
    INSERT INTO loadrewind.log VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
        (clock_timestamp() AT TIME ZONE 'UTC'), 'Drop checkpoints', 'mart.tag', NULL, NULL);
    RAISE NOTICE 'Step 2 done';

    -- Mark the action as succeeded, with what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[],"changes":[]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

COMMIT;
