/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 75,
  "undoes": null,
  "label": "c1",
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
      "dependents": [
        {
          "name": "mart.tag",
          "kind": "foreign key",
          "depth": 1,
          "rebuild": false
        }
      ]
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
Take the checkpoint c1.
mart.tag: copy it to a new shadow (rows: 2).
mart.item: copy it to a new shadow (rows: 3).
All of its tables are read at one moment, and loaders go on meanwhile.
It takes about 75 bytes more in the journal.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Take the checkpoint | mart.tag | -1
Take the checkpoint | mart.item | -1
*/
/* Review
loadrewind checkpoint on warehouse, planned by dba.
Take the checkpoint c1.
mart.tag: copy it to a new shadow (rows: 2).
mart.item: copy it to a new shadow (rows: 3).
All of its tables are read at one moment, and loaders go on meanwhile.
It takes about 75 bytes more in the journal.
Depending on mart.item: mart.tag (foreign key).
It stops, and changes nothing, if: a checkpoint was taken or dropped; columns, triggers or foreign
  keys have changed; this is another database; the journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- Take the checkpoint c1.
-- mart.tag: copy it to a new shadow (rows: 2).
-- mart.item: copy it to a new shadow (rows: 3).
-- All of its tables are read at one moment, and loaders go on meanwhile.
-- It takes about 75 bytes more in the journal.
-- Depending on mart.item: mart.tag (foreign key).
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; columns, triggers or foreign
--   keys have changed; this is another database; the journal has a newer format; it has run before.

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
    CREATE TABLE IF NOT EXISTS loadrewind.shadows (
        id text NOT NULL PRIMARY KEY, owner_schema text NOT NULL, owner_name text NOT NULL,
        definition text NOT NULL);
    CREATE TABLE IF NOT EXISTS loadrewind.states (
        shadow text NOT NULL, number integer NOT NULL, parent integer NOT NULL, kind text NOT NULL,
        label text, run text, action_id text NOT NULL, backouts text NOT NULL,
        watermarks integer NOT NULL, watermark text, recorded_at timestamp NOT NULL,
        row_count bigint NOT NULL, inserted bigint NOT NULL, changed bigint NOT NULL,
        deleted bigint NOT NULL, PRIMARY KEY (shadow, number));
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

-- ==== The transaction, on one snapshot ====
BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL row_security = off;
LOCK TABLE "mart"."item" IN ACCESS SHARE MODE;
LOCK TABLE "mart"."tag" IN ACCESS SHARE MODE;
DO $script$
DECLARE loadrewind_stop text; loadrewind_rows bigint; loadrewind_done timestamp[];
BEGIN
    loadrewind_stop := 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
        NULLIF(COALESCE((SELECT a.status FROM loadrewind.actions AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR003' USING MESSAGE = loadrewind_stop; END IF;

    -- ---- Locks and guards ----
    -- 1. Lock and compare with the plan.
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
        FROM (VALUES ('"mart"."tag"', '2 columns, fingerprint a1d037e7b75f6c71'),
            ('"mart"."item"', '3 columns, fingerprint 469993c98f92d512')) AS v(name, expected),
            LATERAL (SELECT ARRAY(WITH RECURSIVE family(oid) AS (SELECT CAST(CAST(v.name AS regclass) AS oid) UNION
                SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
            SELECT f.oid FROM family AS f) AS oids OFFSET 0) AS f) AS s
        WHERE s.structure <> s.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    loadrewind_done[1] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 1 done';

    -- 2. Take the checkpoint: mart.tag.
    loadrewind_stop := 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT 'none' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'tag')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    CREATE TABLE "loadrewind"."shadow_aaaaaaaaaaaa_2_1" AS
    SELECT t."item", t."tag"
    FROM "mart"."tag" AS t
    WHERE 1 = 1;
    CREATE TABLE "loadrewind"."changes_aaaaaaaaaaaa_2_1" AS
    SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, t."item", t."tag"
    FROM "loadrewind"."shadow_aaaaaaaaaaaa_2_1" AS t
    WHERE 1 = 0;
    CREATE INDEX "loadrewind_aaaaaaaaaaaa_2_1" ON "loadrewind"."changes_aaaaaaaaaaaa_2_1" (loadrewind_state);
    INSERT INTO loadrewind.shadows VALUES ('aaaaaaaaaaaa_2_1', 'mart', 'tag',
        '{"table":["mart","tag"],"columns":[["item","bigint",true],["tag","character varying(200)",true]],"key":[]}');
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 1, 0, 'aaaaaaaaaaaa_2_1', 'checkpoint', 'c1', NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), t.inserted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(*) AS inserted, 0 AS changed, 0 AS deleted FROM "loadrewind"."shadow_aaaaaaaaaaaa_2_1") AS t;
    loadrewind_done[2] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 2 done';

    -- 3. Take the checkpoint: mart.item.
    loadrewind_stop := 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
        (SELECT t.expected || ', found ' || t.found
        FROM (SELECT 'none' AS expected,
            COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' AND o.owner_name = 'item'
                AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                    WHERE o.owner_schema = 'mart' AND o.owner_name = 'item')), 'none') AS found) AS t
        WHERE t.found <> t.expected);
    IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR001' USING MESSAGE = loadrewind_stop; END IF;
    CREATE TABLE "loadrewind"."shadow_aaaaaaaaaaaa_1_1" AS
    SELECT t."id", t."code", t."price"
    FROM "mart"."item" AS t
    WHERE 1 = 1;
    ALTER TABLE "loadrewind"."shadow_aaaaaaaaaaaa_1_1" ADD PRIMARY KEY ("id");
    CREATE TABLE "loadrewind"."changes_aaaaaaaaaaaa_1_1" AS
    SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, t."id", t."code", t."price"
    FROM "loadrewind"."shadow_aaaaaaaaaaaa_1_1" AS t
    WHERE 1 = 0;
    CREATE INDEX "loadrewind_aaaaaaaaaaaa_1_1" ON "loadrewind"."changes_aaaaaaaaaaaa_1_1" (loadrewind_state);
    INSERT INTO loadrewind.shadows VALUES ('aaaaaaaaaaaa_1_1', 'mart', 'item',
        '{"table":["mart","item"],"columns":[["id","bigint",false],["code","character varying(200)",false],["price","integer",true]],"key":["id"]}');
    INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
        watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
    SELECT 1, 0, 'aaaaaaaaaaaa_1_1', 'checkpoint', 'c1', NULL,
    'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
        (clock_timestamp() AT TIME ZONE 'UTC'), t.inserted,
        t.inserted, t.changed, t.deleted
    FROM (SELECT COUNT(*) AS inserted, 0 AS changed, 0 AS deleted FROM "loadrewind"."shadow_aaaaaaaaaaaa_1_1") AS t;
    loadrewind_done[3] := (clock_timestamp() AT TIME ZONE 'UTC'); RAISE NOTICE 'Step 3 done';

    -- ---- Bookkeeping ----
    INSERT INTO loadrewind.log VALUES
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, loadrewind_done[1], 'Lock and compare with the plan', NULL, NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, loadrewind_done[2], 'Take the checkpoint', 'mart.tag', NULL, NULL),
        ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, loadrewind_done[3], 'Take the checkpoint', 'mart.item', NULL, NULL);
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
