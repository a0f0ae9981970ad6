/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000007-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "mart.item",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": "c1+1",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 1,
      "change": 1,
      "removes": [],
      "returns": [
        "c1+1"
      ],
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
      "keeps": "c1+1",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 1,
      "change": 0,
      "removes": [],
      "returns": [
        "c1+1"
      ],
      "dependents": []
    }
  ],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
mart.item: keep the load c1+1. Bring back 1 load. Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1+1. Bring back 1 load. Put back 1 row.
Undo the rollback 00000007-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Store what has changed since the checkpoint | mart.tag | -1
Store what has changed since the checkpoint | mart.item | -1
Compare the rest with the plan | - | -1
Delete rows | mart.item | 1
Change rows again | mart.item | 1
Put rows back | mart.item | 1
Put rows back | mart.tag | 1
Restore the identity counter | mart.item | -1
Advance the shadow | mart.item | -1
Advance the shadow | mart.tag | -1
*/
/* Review
loadrewind undo on warehouse, planned by dba.
mart.item: keep the load c1+1. Bring back 1 load. Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1+1. Bring back 1 load. Put back 1 row.
Undo the rollback 00000007-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on mart.item: mart.tag (foreign key).
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; a checkpoint was taken or dropped; a row
  has changed; a checkpoint has lost or gained rows; rows that leave are now referenced; columns,
  triggers or foreign keys have changed; this is another database; the journal has a newer format;
  it has run before; rows have come or gone; the rows to change are not as planned.

== mart.item ==
5. Delete rows: mart.item, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
DELETE FROM "mart.item" AS t
WHERE (t."id", quote(t."id") || ',' ||
    quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
    quote(t."price")) IN (SELECT c."id", quote(c."id") || ',' ||
        quote(c."code") || iif(instr(c."code", char(0)), hex(c."code"), '') || ',' ||
        quote(c."price") FROM "loadrewind.undo_000000070000_in2" AS c);
6. Change rows again: mart.item, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
UPDATE OR ABORT "mart.item" AS t
SET "code" = c."code", "price" = c."price"
FROM (SELECT t."id", t."code", t."price" FROM "loadrewind.undo_000000070000_both2" AS t WHERE t.loadrewind_sign < 0) AS c
WHERE t."id" = c."id";
7. Put rows back: mart.item, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
INSERT OR ABORT INTO "mart.item" ("id", "code", "price")
SELECT c."id", c."code", c."price"
FROM "loadrewind.undo_000000070000_out2" AS c;

== mart.tag ==
8. Put rows back: mart.tag, 1 row.
The rows are those that the action 00000007 changed, and kept in this copy.
INSERT OR ABORT INTO "mart.tag" ("item", "tag", rowid)
SELECT c."item", c."tag",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000070000_out1" AS c
    CROSS JOIN "mart.tag" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000070000_out1" AS c;
9. Restore the identity counter: mart.item.
DELETE FROM sqlite_sequence WHERE name = 'mart.item';
INSERT INTO sqlite_sequence VALUES ('mart.item', 4);

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- mart.item: keep the load c1+1. Bring back 1 load. Delete 1 row. Change 1 row. Put back 1 row.
-- mart.tag: keep the load c1+1. Bring back 1 load. Put back 1 row.
-- Undo the rollback 00000007-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on mart.item: mart.tag (foreign key).
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; a checkpoint was taken or dropped; a row
--   has changed; a checkpoint has lost or gained rows; rows that leave are now referenced; columns,
--   triggers or foreign keys have changed; this is another database; the journal has a newer format;
--   it has run before; rows have come or gone; the rows to change are not as planned.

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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["mart.item","mart.tag"]',
    'dba', NULL, NULL, NULL, '00000007-0000-4000-8000-000000000000', 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'mart.item',
    '2025-01-01 12:00:00', 'dba', 'Initiating', 0, 0);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Running'
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'mart.tag',
    '2025-01-01 12:00:00', 'dba', 'Initiating', 0, 0);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Running'
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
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
    FROM (WITH v(name, expected) AS (VALUES ('mart.item', '3 columns: id INTEGER, code TEXT, price INT, key from mart.tag.item NO ACTION'),
        ('mart.tag', '2 columns: item bigint, tag TEXT'))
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows: expected 3, found ' ||
    (SELECT NULLIF(COUNT(*), 3) FROM "mart.item" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: rows: expected 2, found ' ||
    (SELECT NULLIF(COUNT(*), 2) FROM "mart.tag" AS t);
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- 2. Store what has changed since the checkpoint: mart.tag.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
INSERT INTO "loadrewind.changes_000000060000_2_1"
SELECT 4, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: rows that differ: expected inserted 0, changed 0, deleted 0, fingerprint 0; found ' ||
    (SELECT 'inserted ' || COALESCE(CAST(t.inserted AS text), 'none') || ', changed ' || COALESCE(CAST(t.changed AS text), 'none') || ', deleted ' ||
        COALESCE(CAST(t.deleted AS text), 'none') || ', fingerprint ' || COALESCE(CAST(t.fingerprint AS text), 'none')
    FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 4)
    , loadrewind_2 AS (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * CAST(substr(replace(replace(replace(replace(replace(replace(hex(sha3(quote(t."item") || ',' ||
        quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), ''))),
        'A', ''), 'B', ''), 'C', ''), 'D', ''), 'E', ''), 'F', ''), 1, 10) AS INTEGER) AS hash
    FROM loadrewind_1 AS t)
    SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM loadrewind_2 AS t) AS t
    WHERE CASE WHEN t.inserted = 0 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = 0 THEN 0 ELSE 1 END = 1);
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 4, 3, '000000060000_2_1', 'found', NULL, NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_2_1' AND s.number = 3) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 4)
, loadrewind_2 AS (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
FROM loadrewind_1 AS t)
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: rows, by its checkpoints: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_2_1' AND s.number = 4) AS expected,
        (SELECT COUNT(*) FROM "mart.tag" AS t) AS found) AS t
    WHERE t.found <> t.expected);
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Store what has changed since the checkpoint: mart.item.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: action that recorded it last: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT '00000007-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
            WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
            AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
                WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), 'none') AS found) AS t
    WHERE t.found <> t.expected);
INSERT INTO "loadrewind.changes_000000060000_1_1"
SELECT 4, t.* FROM (SELECT x.sign AS loadrewind_sign,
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows that differ: expected inserted 0, changed 0, deleted 0, fingerprint 0; found ' ||
    (SELECT 'inserted ' || COALESCE(CAST(t.inserted AS text), 'none') || ', changed ' || COALESCE(CAST(t.changed AS text), 'none') || ', deleted ' ||
        COALESCE(CAST(t.deleted AS text), 'none') || ', fingerprint ' || COALESCE(CAST(t.fingerprint AS text), 'none')
    FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 4)
    , loadrewind_2 AS (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * CAST(substr(replace(replace(replace(replace(replace(replace(hex(sha3(quote(t."id") || ',' ||
        quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
        quote(t."price"))),
        'A', ''), 'B', ''), 'C', ''), 'D', ''), 'E', ''), 'F', ''), 1, 10) AS INTEGER)) AS hash
    FROM loadrewind_1 AS t GROUP BY t."id")
    SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM loadrewind_2 AS t) AS t
    WHERE CASE WHEN t.inserted = 0 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = 0 THEN 0 ELSE 1 END = 1);
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 4, 3, '000000060000_1_1', 'found', NULL, NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_1_1' AND s.number = 3) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 4)
, loadrewind_2 AS (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
FROM loadrewind_1 AS t GROUP BY t."id")
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows, by its checkpoints: expected ' ||
    (SELECT t.expected || ', found ' || t.found
    FROM (SELECT (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_1_1' AND s.number = 4) AS expected,
        (SELECT COUNT(*) FROM "mart.item" AS t) AS found) AS t
    WHERE t.found <> t.expected);
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Compare the rest with the plan.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows: expected 3, highest id 3; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."id") AS highest_id
        FROM "mart.item" AS t) AS t
    WHERE CASE WHEN t.total = 3 AND t.highest_id = 3 THEN 0 ELSE 1 END = 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: rows: expected 2, found ' ||
    (SELECT NULLIF(COUNT(*), 2) FROM "mart.tag" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows of mart.tag that point at those that leave: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "mart.tag" AS t
    WHERE EXISTS (SELECT 1 FROM (SELECT t."id" FROM "mart.item" AS t WHERE (t."id", quote(t."id") || ',' ||
        quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
        quote(t."price")) IN (SELECT c."id", quote(c."id") || ',' ||
            quote(c."code") || iif(instr(c."code", char(0)), hex(c."code"), '') || ',' ||
            quote(c."price") FROM "loadrewind.undo_000000070000_in2" AS c)) AS p WHERE p."id" = +t."item")
        AND NOT EXISTS (SELECT 1 FROM "loadrewind.undo_000000070000_out2" AS p WHERE p."id" = +t."item"));
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;
PRAGMA defer_foreign_keys = ON;

-- ---- Work on mart.item ----
-- 5. Delete rows: mart.item, 1 row.
-- The rows are those that the action 00000007 changed, and kept in this copy.
-- >>>
DELETE FROM "mart.item" AS t
WHERE (t."id", quote(t."id") || ',' ||
    quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
    quote(t."price")) IN (SELECT c."id", quote(c."id") || ',' ||
        quote(c."code") || iif(instr(c."code", char(0)), hex(c."code"), '') || ',' ||
        quote(c."price") FROM "loadrewind.undo_000000070000_in2" AS c);
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows changed by "Delete rows": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- 6. Change rows again: mart.item, 1 row.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows that are no longer as the action left them: expected 0, found ' ||
    NULLIF((SELECT COUNT(*) FROM (SELECT t."id", t."code", t."price" FROM "loadrewind.undo_000000070000_both2" AS t
        WHERE t.loadrewind_sign > 0) AS c WHERE NOT EXISTS (SELECT 1 FROM "mart.item" AS t WHERE t."id" = c."id"
        AND quote(t."id") || ',' ||
        quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
        quote(t."price")
        = quote(c."id") || ',' ||
        quote(c."code") || iif(instr(c."code", char(0)), hex(c."code"), '') || ',' ||
        quote(c."price"))), 0);
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000007 changed, and kept in this copy.
-- >>>
UPDATE OR ABORT "mart.item" AS t
SET "code" = c."code", "price" = c."price"
FROM (SELECT t."id", t."code", t."price" FROM "loadrewind.undo_000000070000_both2" AS t WHERE t.loadrewind_sign < 0) AS c
WHERE t."id" = c."id";
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows changed by "Change rows again": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (6) RETURNING 'Step 6 done' AS notice;

-- 7. Put rows back: mart.item, 1 row.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000007 changed, and kept in this copy.
-- >>>
INSERT OR ABORT INTO "mart.item" ("id", "code", "price")
SELECT c."id", c."code", c."price"
FROM "loadrewind.undo_000000070000_out2" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.item: rows changed by "Put rows back": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (7) RETURNING 'Step 7 done' AS notice;

-- ---- Work on mart.tag ----
-- 8. Put rows back: mart.tag, 1 row.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000007 changed, and kept in this copy.
-- >>>
INSERT OR ABORT INTO "mart.tag" ("item", "tag", rowid)
SELECT c."item", c."tag",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000070000_out1" AS c
    CROSS JOIN "mart.tag" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000070000_out1" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: mart.tag: rows changed by "Put rows back": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (8) RETURNING 'Step 8 done' AS notice;

-- 9. Restore the identity counter: mart.item.
-- >>>
DELETE FROM sqlite_sequence WHERE name = 'mart.item';
INSERT INTO sqlite_sequence VALUES ('mart.item', 4);
-- <<<
REPLACE INTO loadrewind_done (step) VALUES (9) RETURNING 'Step 9 done' AS notice;

-- 10. Advance the shadow: mart.item.
INSERT INTO "loadrewind.changes_000000060000_1_1"
SELECT 5, t.* FROM (SELECT x.sign AS loadrewind_sign,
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
    FROM (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 5) AS t
    GROUP BY t."id" HAVING SUM(t.loadrewind_sign) < 0);
INSERT OR REPLACE INTO "loadrewind.shadow_000000060000_1_1"
SELECT t.* FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 5) AS t WHERE t.loadrewind_sign > 0) AS t;
INSERT INTO "loadrewind.states" (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 5, 2, '000000060000_1_1', 'made', NULL, NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_1_1' AND s.number = 4) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 5)
, loadrewind_2 AS (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
FROM loadrewind_1 AS t GROUP BY t."id")
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
REPLACE INTO loadrewind_done (step) VALUES (10) RETURNING 'Step 10 done' AS notice;

-- 11. Advance the shadow: mart.tag.
INSERT INTO "loadrewind.changes_000000060000_2_1"
SELECT 5, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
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
SELECT 5, 2, '000000060000_2_1', 'made', NULL, NULL,
'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', '[]', 0, NULL,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), (SELECT s.row_count FROM "loadrewind.states" AS s
        WHERE s.shadow = '000000060000_2_1' AND s.number = 4) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 5)
, loadrewind_2 AS (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
FROM loadrewind_1 AS t)
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t;
REPLACE INTO loadrewind_done (step) VALUES (11) RETURNING 'Step 11 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Store what has changed since the checkpoint', 'mart.tag', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Store what has changed since the checkpoint', 'mart.item', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Compare the rest with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Delete rows', 'mart.item', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, (SELECT at FROM loadrewind_done WHERE step = 6), 'Change rows again', 'mart.item', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, (SELECT at FROM loadrewind_done WHERE step = 7), 'Put rows back', 'mart.item', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8, (SELECT at FROM loadrewind_done WHERE step = 8), 'Put rows back', 'mart.tag', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9, (SELECT at FROM loadrewind_done WHERE step = 9), 'Restore the identity counter', 'mart.item', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 10, (SELECT at FROM loadrewind_done WHERE step = 10), 'Advance the shadow', 'mart.item', NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 11, (SELECT at FROM loadrewind_done WHERE step = 11), 'Advance the shadow', 'mart.tag', NULL, NULL);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 1,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind undo', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
    'loadrewind undo', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0 AND g.table_name = 'mart.tag';
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["mart","item"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1","newest_after":"c1+1","rows_before":3,' ||
        '"rows_after":3,"unsorted":true,"loads":[]},{"table":["mart","tag"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1",' ||
        '"newest_after":"c1+1","rows_before":2,"rows_after":3,"unsorted":true,"loads":[]}],"changes":[{"patch":"moves","table":["mart","item"],"owner":["mart",' ||
        '"item"],"role":"rows","stage":0,"backwards":false,"copy":"undo_000000070000_in2","rows":1,"columns":[["id","INTEGER"],["code","TEXT"],["price","INT"]],' ||
        '"key":["id"],"set":{},"counter":"4"},{"patch":"rewrites","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":true,' ||
        '"copy":"undo_000000070000_both2","rows":1,"columns":[["id","INTEGER"],["code","TEXT"],["price","INT"]],"key":["id"],"set":{"loadrewind_sign":null}},' ||
        '{"patch":"moves","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000070000_out2","rows":1,' ||
        '"columns":[["id","INTEGER"],["code","TEXT"],["price","INT"]],"key":["id"],"set":{}},{"patch":"moves","table":["mart","tag"],"owner":["mart","tag"],' ||
        '"role":"rows","stage":0,"backwards":true,"copy":"undo_000000070000_out1","rows":1,"columns":[["item","bigint"],["tag","TEXT"]],"key":[],"set":{}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"undo","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba","undoes":"00000007-0000-4000-8000-000000000000",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
