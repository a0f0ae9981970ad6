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
  "checks": []
}
*/
/* Notes
mart.item: keep the load c1+1. Bring back 1 load.
Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1+1. Bring back 1 load.
Put back 1 row.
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
-- mart.item: keep the load c1+1. Bring back 1 load.
-- Delete 1 row. Change 1 row. Put back 1 row.
-- mart.tag: keep the load c1+1. Bring back 1 load.
-- Put back 1 row.
-- Undo the rollback 00000007-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on mart.item: mart.tag (foreign key).
--
-- loadrewind undo on warehouse, by dba.
-- To run this script: sqlite3 DATABASE < FILE
.bail on
.timeout 5000

PRAGMA foreign_keys = ON;
-- A row in this table stops the script.
PRAGMA ignore_check_constraints = OFF;
CREATE TEMP TABLE IF NOT EXISTS refusal (why TEXT
    CONSTRAINT "loadrewind: stale plan" CHECK (why <> 'stale plan')
    CONSTRAINT "loadrewind: load running" CHECK (why <> 'load running')
    CONSTRAINT "loadrewind: already run" CHECK (why <> 'already run')
    CONSTRAINT "loadrewind: other database" CHECK (why <> 'other database')
    CONSTRAINT "loadrewind: blocked" CHECK (why IS NULL));

-- Record the action. This is committed on its own.
BEGIN IMMEDIATE;
INSERT INTO temp.refusal SELECT 'other database'
WHERE (SELECT d.file FROM pragma_database_list AS d WHERE d.name = 'main') <> 'warehouse';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO temp.refusal SELECT 'already run'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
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

-- The work, all in one transaction.
BEGIN EXCLUSIVE;
INSERT INTO temp.refusal SELECT 'already run'
WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.actions" AS a
    WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running');

-- 1. Lock and compare with the plan.
-- Stop if rows or columns have come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "mart.item") <> 3;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "mart.tag") <> 2;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('mart.item')) <> 3;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('mart.tag')) <> 2;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Lock and compare with the plan', NULL, NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Store what has changed since the checkpoint: mart.tag.
-- Stop if a checkpoint was taken or dropped since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE
    AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'tag' COLLATE NOCASE)), '') <> '00000007-0000-4000-8000-000000000000';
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
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE NOT EXISTS (SELECT 1 FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_2_1" AS t WHERE t.loadrewind_state = 4)
, loadrewind_2 AS (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * CAST(substr(replace(replace(replace(replace(replace(replace(hex(sha3(quote(t."item") || ',' ||
    quote(t."tag") || iif(instr(t."tag", char(0)), hex(t."tag"), ''))),
    'A', ''), 'B', ''), 'C', ''), 'D', ''), 'E', ''), 'F', ''), 1, 10) AS INTEGER) AS hash
FROM loadrewind_1 AS t)
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t
    WHERE t.inserted = 0 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = 0);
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
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "mart.tag" AS t) <> (SELECT s.row_count FROM "loadrewind.states" AS s
    WHERE s.shadow = '000000060000_2_1' AND s.number = 4);
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Store what has changed since the checkpoint', 'mart.tag', NULL, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Store what has changed since the checkpoint: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE COALESCE((SELECT MAX(s.action_id) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
    WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE
    AND s.number = (SELECT MAX(s.number) FROM "loadrewind.states" AS s JOIN "loadrewind.shadows" AS o ON o.id = s.shadow
        WHERE o.owner_schema = 'mart' COLLATE NOCASE AND o.owner_name = 'item' COLLATE NOCASE)), '') <> '00000007-0000-4000-8000-000000000000';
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
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE NOT EXISTS (SELECT 1 FROM (WITH loadrewind_1 AS (SELECT * FROM "loadrewind.changes_000000060000_1_1" AS t WHERE t.loadrewind_state = 4)
, loadrewind_2 AS (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * CAST(substr(replace(replace(replace(replace(replace(replace(hex(sha3(quote(t."id") || ',' ||
    quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
    quote(t."price"))),
    'A', ''), 'B', ''), 'C', ''), 'D', ''), 'E', ''), 'F', ''), 1, 10) AS INTEGER)) AS hash
FROM loadrewind_1 AS t GROUP BY t."id")
SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM loadrewind_2 AS t) AS t
    WHERE t.inserted = 0 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = 0);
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
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "mart.item" AS t) <> (SELECT s.row_count FROM "loadrewind.states" AS s
    WHERE s.shadow = '000000060000_1_1' AND s.number = 4);
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Store what has changed since the checkpoint', 'mart.item', NULL, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Compare the rest with the plan.
-- Stop if a load has come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 3
    AND MAX(t."id") = 3
    THEN 0 ELSE 1 END
    FROM "mart.item" AS t) = 1;
-- Stop if a load has come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 2
    THEN 0 ELSE 1 END
    FROM "mart.tag" AS t) = 1;
-- Stop if rows that leave are now referenced.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "mart.tag" AS t
    WHERE EXISTS (SELECT 1 FROM (SELECT t."id" FROM "mart.item" AS t WHERE (t."id", quote(t."id") || ',' ||
    quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
    quote(t."price")) IN (SELECT c."id", quote(c."id") || ',' ||
        quote(c."code") || iif(instr(c."code", char(0)), hex(c."code"), '') || ',' ||
        quote(c."price") FROM "loadrewind.undo_000000070000_in2" AS c)) AS p WHERE p."id" = +t."item")
    AND NOT EXISTS (SELECT 1 FROM "loadrewind.undo_000000070000_out2" AS p WHERE p."id" = +t."item"));
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 3 AND COUNT(CASE WHEN s.structure IN (
    'mart.item: id INTEGER, code TEXT, price INT',
        'mart.tag.item to mart.item: NO ACTION',
        'mart.tag: item bigint, tag TEXT') THEN 1 END) = 3 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('mart.item'), ('mart.tag'))
    SELECT v.name || ': ' || (SELECT group_concat(c.name || ' ' || c.type, ', ')
        FROM pragma_table_xinfo(v.name) AS c) AS structure FROM v
    UNION ALL SELECT substr(m.sql, 1, 300) FROM sqlite_schema AS m
    WHERE m.type = 'trigger' AND m.tbl_name COLLATE NOCASE IN v
    UNION ALL SELECT m.name || '.' || f."from" || ' to ' || f."table" || ': ' || f.on_delete
    FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
    WHERE m.type = 'table' AND f."table" COLLATE NOCASE IN v) AS s) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Compare the rest with the plan', NULL, NULL, NULL);
SELECT 'Step 4 done' AS notice;
PRAGMA defer_foreign_keys = ON;

-- 5. Delete rows: mart.item, 1 row.
DELETE FROM "mart.item" AS t
WHERE (t."id", quote(t."id") || ',' ||
    quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
    quote(t."price")) IN (SELECT c."id", quote(c."id") || ',' ||
        quote(c."code") || iif(instr(c."code", char(0)), hex(c."code"), '') || ',' ||
        quote(c."price") FROM "loadrewind.undo_000000070000_in2" AS c);
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Delete rows', 'mart.item', 1, NULL);
SELECT 'Step 5 done' AS notice;

-- 6. Change rows again: mart.item, 1 row.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM (SELECT t."id", t."code", t."price" FROM "loadrewind.undo_000000070000_both2" AS t WHERE t.loadrewind_sign > 0) AS c WHERE NOT EXISTS (SELECT 1 FROM "mart.item" AS t WHERE t."id" = c."id"
    AND quote(t."id") || ',' ||
    quote(t."code") || iif(instr(t."code", char(0)), hex(t."code"), '') || ',' ||
    quote(t."price")
    = quote(c."id") || ',' ||
    quote(c."code") || iif(instr(c."code", char(0)), hex(c."code"), '') || ',' ||
    quote(c."price"))) > 0;
PRAGMA ignore_check_constraints = ON;
UPDATE OR ABORT "mart.item" AS t
SET "code" = c."code", "price" = c."price"
FROM (SELECT t."id", t."code", t."price" FROM "loadrewind.undo_000000070000_both2" AS t WHERE t.loadrewind_sign < 0) AS c
WHERE t."id" = c."id";
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Change rows again', 'mart.item', 1, NULL);
SELECT 'Step 6 done' AS notice;

-- 7. Put rows back: mart.item, 1 row.
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "mart.item" ("id", "code", "price")
SELECT c."id", c."code", c."price"
FROM "loadrewind.undo_000000070000_out2" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Put rows back', 'mart.item', 1, NULL);
SELECT 'Step 7 done' AS notice;

-- 8. Put rows back: mart.tag, 1 row.
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "mart.tag" ("item", "tag", rowid)
SELECT c."item", c."tag",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000070000_out1" AS c
    CROSS JOIN "mart.tag" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000070000_out1" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Put rows back', 'mart.tag', 1, NULL);
SELECT 'Step 8 done' AS notice;

-- 9. Restore the identity counter: mart.item.
DELETE FROM sqlite_sequence WHERE name = 'mart.item';
INSERT INTO sqlite_sequence VALUES ('mart.item', 4);
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Restore the identity counter', 'mart.item', NULL, NULL);
SELECT 'Step 9 done' AS notice;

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
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 10,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Advance the shadow', 'mart.item', NULL, NULL);
SELECT 'Step 10 done' AS notice;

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
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 11,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Advance the shadow', 'mart.tag', NULL, NULL);
SELECT 'Step 11 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 1,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind undo', g.logged_at, g.step,
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', 'dba',
    'loadrewind undo', g.logged_at, g.step,
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.table_name = 'mart.tag';
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["mart","item"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1","newest_after":"c1+1","rows_before":3,"rows_after":3,"unsorted":true,"loads":[]},{"table":["mart","tag"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1","newest_after":"c1+1","rows_before":2,"rows_after":3,"unsorted":true,"loads":[]}],"changes":[{"patch":"moves","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":false,"copy":"undo_000000070000_in2","rows":1,"columns":[["id","INTEGER"],["code","TEXT"],["price","INT"]],"key":["id"],"set":{},"counter":"4"},{"patch":"rewrites","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000070000_both2","rows":1,"columns":[["id","INTEGER"],["code","TEXT"],["price","INT"]],"key":["id"],"set":{"loadrewind_sign":null}},{"patch":"moves","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000070000_out2","rows":1,"columns":[["id","INTEGER"],["code","TEXT"],["price","INT"]],"key":["id"],"set":{}},{"patch":"moves","table":["mart","tag"],"owner":["mart","tag"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000070000_out1","rows":1,"columns":[["item","bigint"],["tag","TEXT"]],"key":[],"set":{}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
