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
  "checks": [],
  "sha256": "<hash>"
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
/* Review
loadrewind checkpoint on warehouse, planned by dba.
mart.item: drop all of its checkpoints. There is NO UNDO for this.
mart.tag: drop all of its checkpoints. There is NO UNDO for this.
It stops, and changes nothing, if: a checkpoint was taken or dropped; this is another database; the
  journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- mart.item: drop all of its checkpoints. There is NO UNDO for this.
-- mart.tag: drop all of its checkpoints. There is NO UNDO for this.
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; this is another database; the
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
    VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'checkpoint', '["mart.item","mart.tag"]',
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

    -- 1. Drop checkpoints: mart.item.
    loadrewind_stop := 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'item'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'item')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DELETE FROM loadrewind.states WHERE shadow = '000000060000_1_1' AND number < 2147483647;
    DROP TABLE "loadrewind"."shadow_000000060000_1_1";
    DROP TABLE "loadrewind"."changes_000000060000_1_1";
    DELETE FROM loadrewind.shadows WHERE id = '000000060000_1_1';
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- 2. Drop checkpoints: mart.tag.
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    DELETE FROM loadrewind.states WHERE shadow = '000000060000_2_1' AND number < 2147483647;
    DROP TABLE "loadrewind"."shadow_000000060000_2_1";
    DROP TABLE "loadrewind"."changes_000000060000_2_1";
    DELETE FROM loadrewind.shadows WHERE id = '000000060000_2_1';
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Drop checkpoints', 'mart.item', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Drop checkpoints', 'mart.tag', NULL, NULL);
    -- The manifest is what an undo needs to know.
    UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = (clock_timestamp() AT TIME ZONE 'UTC'),
        manifest = '{"targets":[],"changes":[]}'
    WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
END $script$;

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"checkpoint","undoable":false,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
