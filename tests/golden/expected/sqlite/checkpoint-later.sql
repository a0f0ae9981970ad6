/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 32,
  "undoes": null,
  "label": "c2",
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
Take the checkpoint c2.
mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
Loaders wait until it is done.
It takes about 32 bytes more in the journal.
Keep the newest 1 checkpoints of each table, and drop older ones.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Take the checkpoint | mart.tag | -1
Drop checkpoints | mart.tag | -1
Take the checkpoint | mart.item | -1
Drop checkpoints | mart.item | -1
*/
/* Review
loadrewind checkpoint on warehouse, planned by dba.
Take the checkpoint c2.
mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
Loaders wait until it is done.
It takes about 32 bytes more in the journal.
Keep the newest 1 checkpoints of each table, and drop older ones.
Depending on mart.item: mart.tag (foreign key).
It stops, and changes nothing, if: a checkpoint was taken or dropped; a checkpoint has lost or
  gained rows; columns, triggers or foreign keys have changed; this is another database; the journal
  has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- Take the checkpoint c2.
-- mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
-- mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
-- Loaders wait until it is done.
-- It takes about 32 bytes more in the journal.
-- Keep the newest 1 checkpoints of each table, and drop older ones.
-- Depending on mart.item: mart.tag (foreign key).
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; a checkpoint has lost or
--   gained rows; columns, triggers or foreign keys have changed; this is another database; the journal
--   has a newer format; it has run before.

-- The statements between >>> and <<< change the warehouse. The rest is guards, copies and records.
-- To run it: loadrewind apply FILE, or sqlite3 DATABASE < FILE
-- Behind a byte order mark, sqlite3 heeds the next commands only once a statement has ended.
;
.bail on
.timeout 5000

-- ==== Settings ====
PRAGMA foreign_keys = ON;
PRAGMA ignore_check_constraints = OFF;
CREATE TEMP TABLE IF NOT EXISTS loadrewind_done (step INTEGER PRIMARY KEY,
    at TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')));
-- A guard's message is NULL while all is well. Any other stops the script, as a bad JSON path:
-- that is an error in which SQLite repeats a text.
CREATE TEMP VIEW IF NOT EXISTS loadrewind_guard AS SELECT NULL AS message;
CREATE TEMP TRIGGER IF NOT EXISTS loadrewind_stop INSTEAD OF INSERT ON loadrewind_guard
WHEN new.message IS NOT NULL
BEGIN SELECT json_extract('0', char(10) || new.message || char(10)), RAISE(ABORT, 'loadrewind: stopped'); END;

-- ==== Bookkeeping: record the action, and commit that on its own ====
BEGIN IMMEDIATE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: other database: this connection: database: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT 'warehouse' AS expected,
        (SELECT d.file FROM pragma_database_list AS d WHERE d.name = 'main') AS found) AS t
    WHERE t.found <> t.expected);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' ||
    (SELECT MAX(f.version) FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' ||
    (SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'checkpoint', '["mart.item","mart.tag"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
COMMIT;

-- ==== The transaction ====
BEGIN EXCLUSIVE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
    NULLIF(COALESCE((SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ' ||
    (SELECT MIN(REPLACE(s.name, '"', '') || ': columns, triggers and foreign keys: expected ' ||
        s.expected || '; found ' || s.structure)
    FROM (WITH v(name, expected) AS (VALUES ('mart.tag', '2 columns: item bigint, tag TEXT'),
        ('mart.item', '3 columns: id INTEGER, code TEXT, price INT, key from mart.tag.item NO ACTION'))
    SELECT v.name, v.expected, coalesce(s.structure, '0 columns') AS structure FROM v LEFT JOIN (
        SELECT i.name, SUM(i.kind = 1) || ' columns: ' || group_concat(i.item, ', ') AS structure
        FROM (SELECT lower(v.name) AS name, 1 AS kind, c.cid, c.name || ' ' || c.type AS item
            FROM v, pragma_table_xinfo(v.name) AS c
            UNION ALL SELECT lower(m.tbl_name), 2, 0, substr(m.sql, 1, 300) FROM sqlite_schema AS m
            WHERE m.type = 'trigger'
            UNION ALL SELECT lower(f."table"), 3, 0, 'key from ' || m.name || '.' || f."from" || ' ' || f.on_delete
            FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f WHERE m.type = 'table'
            ORDER BY 1, 2, 3, 4) AS i GROUP BY i.name) AS s ON s.name = lower(v.name)) AS s
    WHERE s.structure <> s.expected);
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- 2. Take the checkpoint: mart.tag.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT '00000006-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
INSERT INTO "loadrewind.changes_000000060000_2_1"
SELECT 2, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, quote(t."item") || ',' ||
        quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') AS loadrewind_row
        FROM (SELECT t.* FROM (SELECT 1 AS loadrewind_sign, t."item", t."tag"
        FROM "mart.tag" AS t WHERE 1 = 1
            UNION ALL SELECT -1 AS loadrewind_sign, t."item", t."tag"
            FROM "loadrewind.shadow_000000060000_2_1" AS t WHERE 1 = 1) AS t
        WHERE quote(t."item") || ',' ||
            quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') IN (SELECT u.signature
            FROM (SELECT 1 AS sign, quote(t."item") || ',' ||
                quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') AS signature FROM "mart.tag" AS t
                UNION ALL SELECT -1, quote(t."item") || ',' ||
                    quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), '') FROM "loadrewind.shadow_000000060000_2_1" AS t) AS u
            GROUP BY u.signature HAVING SUM(u.sign) <> 0)) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t;
DELETE FROM "loadrewind.shadow_000000060000_2_1";
INSERT INTO "loadrewind.shadow_000000060000_2_1"
SELECT t."item", t."tag" FROM "mart.tag" AS t;
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, '000000060000_2_1', 'checkpoint', 'c2', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_2_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 2)
, loadrewind_2 AS (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
FROM loadrewind_1 AS t)
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: rows, by its checkpoints: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_2_1' AND s.number = 2) AS expected,
        (SELECT COUNT(*) FROM "mart.tag" AS t) AS found) AS t
    WHERE t.found <> t.expected);
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Drop checkpoints: mart.tag.
DELETE FROM "loadrewind.changes_000000060000_2_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_2_1' AND number < 2;
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Take the checkpoint: mart.item.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT '00000006-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
INSERT INTO "loadrewind.changes_000000060000_1_1"
SELECT 2, t.* FROM (SELECT x.sign AS loadrewind_sign,
    CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
        CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
        CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
FROM "mart.item" AS t
LEFT JOIN "loadrewind.shadow_000000060000_1_1" AS s ON t."id" = s."id" AND t."id" = s."id" COLLATE BINARY
CROSS JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS x
WHERE (t."id", t."code" COLLATE BINARY, t."price")
IS NOT (s."id", s."code" COLLATE BINARY, s."price")
    AND (x.sign > 0 OR s."id" IS NOT NULL)
UNION ALL SELECT -1, s."id", s."code", s."price"
FROM "loadrewind.shadow_000000060000_1_1" AS s
LEFT JOIN "mart.item" AS t ON t."id" = s."id" AND t."id" = s."id" COLLATE BINARY
WHERE t."id" IS NULL) AS t;
DELETE FROM "loadrewind.shadow_000000060000_1_1" AS t
WHERE (t."id") IN (SELECT t."id"
    FROM (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t
    GROUP BY t."id" HAVING SUM(t.loadrewind_sign) < 0);
INSERT OR REPLACE INTO "loadrewind.shadow_000000060000_1_1"
SELECT t.* FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign > 0) AS t;
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, '000000060000_1_1', 'checkpoint', 'c2', NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_1_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 2)
, loadrewind_2 AS (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
FROM loadrewind_1 AS t GROUP BY t."id")
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows, by its checkpoints: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_1_1' AND s.number = 2) AS expected,
        (SELECT COUNT(*) FROM "mart.item" AS t) AS found) AS t
    WHERE t.found <> t.expected);
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Drop checkpoints: mart.item.
DELETE FROM "loadrewind.changes_000000060000_1_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM "loadrewind.states" WHERE shadow = '000000060000_1_1' AND number < 2;
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Take the checkpoint', 'mart.tag', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Drop checkpoints', 'mart.tag', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Take the checkpoint', 'mart.item', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Drop checkpoints', 'mart.item', NULL, NULL);
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[],"changes":[]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"checkpoint","undoable":false,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
