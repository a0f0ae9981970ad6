/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000005-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "dim.product",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2024-03-04 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 8,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-04 02:00:05",
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05",
        "2024-03-01 02:00:05"
      ],
      "dependents": [
        {
          "name": "dim.products",
          "kind": "view",
          "depth": 1,
          "rebuild": false
        },
        {
          "name": "dim.price",
          "kind": "foreign key",
          "depth": 1,
          "rebuild": false
        }
      ]
    }
  ],
  "checks": []
}
*/
/* Notes
dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads.
Put back 8 versions.
Undo the reset 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on dim.product: dim.products (view), dim.price (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Set the watermark | etl.marks | 1
Put versions back | dim.product | 8
Put child rows back | dim.price | 3
Restore the identity counter | dim.product | -1
*/
-- dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads.
-- Put back 8 versions.
-- Undo the reset 00000005-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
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
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'undo', '["dim.product"]',
    'dba', NULL, NULL, NULL, '00000005-0000-4000-8000-000000000000', 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.product',
    '2024-03-04 02:00:05', 'dba', 'Initiating', 0, 0);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Running'
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
COMMIT;

-- The work, all in one transaction.
BEGIN EXCLUSIVE;
INSERT INTO temp.refusal SELECT 'already run'
WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.actions" AS a
    WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running');

-- 1. Lock and compare with the plan.
-- Stop if rows or columns have come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "dim.product") <> 0;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('dim.price')) <> 2;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('dim.product')) <> 5;
-- Stop if a load has come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 0
    THEN 0 ELSE 1 END
    FROM "dim.product" AS t) = 1;
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 4 AND COUNT(CASE WHEN s.structure IN (
    'dim.price.product to dim.product: NO ACTION',
        'dim.price: product bigint, cents INT',
        'dim.product: sk INTEGER, id INT, changed INT, valid_from DATETIME, valid_to DATETIME',
        'etl.marks: table_name TEXT, mark_value INT') THEN 1 END) = 4 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('etl.marks'), ('dim.product'), ('dim.price'))
    SELECT v.name || ': ' || (SELECT group_concat(c.name || ' ' || c.type, ', ')
        FROM pragma_table_xinfo(v.name) AS c) AS structure FROM v
    UNION ALL SELECT substr(m.sql, 1, 300) FROM sqlite_schema AS m
    WHERE m.type = 'trigger' AND m.tbl_name COLLATE NOCASE IN v
    UNION ALL SELECT m.name || '.' || f."from" || ' to ' || f."table" || ': ' || f.on_delete
    FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
    WHERE m.type = 'table' AND f."table" COLLATE NOCASE IN v) AS s) = 1;
-- Stop if rows have come that these would double.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "dim.price" AS t
    WHERE 1 = 1 AND t."product" IN (SELECT c."product" FROM "loadrewind.undo_000000050000_1" AS c));
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Lock and compare with the plan', NULL, NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Set the watermark: etl.marks, 1 row.
PRAGMA ignore_check_constraints = ON;
UPDATE OR ABORT "etl.marks" AS t
SET "mark_value" = c."mark_value"
FROM "loadrewind.undo_000000050000_3" AS c
WHERE t."table_name" = c."table_name"
    AND quote(t."table_name") || iif(instr(t."table_name", char(0)), hex(t."table_name"), '') || ',' ||
    quote(t."mark_value")
    = quote(c."table_name") || iif(instr(c."table_name", char(0)), hex(c."table_name"), '') || ',' ||
    quote(NULL);
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Set the watermark', 'etl.marks', 1, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Put versions back: dim.product, 8 rows.
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "dim.product" ("sk", "id", "changed", "valid_from", "valid_to")
SELECT c."sk", c."id", c."changed", c."valid_from", c."valid_to"
FROM "loadrewind.undo_000000050000_2" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 8;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Put versions back', 'dim.product', 8, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Put child rows back: dim.price, 3 rows.
PRAGMA ignore_check_constraints = ON;
INSERT OR ABORT INTO "dim.price" ("product", "cents", rowid)
SELECT c."product", c."cents",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000050000_1" AS c
    CROSS JOIN "dim.price" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000050000_1" AS c;
PRAGMA ignore_check_constraints = OFF;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 3;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Put child rows back', 'dim.price', 3, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Restore the identity counter: dim.product.
DELETE FROM sqlite_sequence WHERE name = 'dim.product';
INSERT INTO sqlite_sequence VALUES ('dim.product', 8);
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Restore the identity counter', 'dim.product', NULL, NULL);
SELECT 'Step 5 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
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
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["dim","product"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_after":"2024-03-04 02:00:05","rows_before":0,"rows_after":8,"unsorted":false,"marker":[null,null],"loads":[]}],"changes":[{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":true,"copy":"undo_000000050000_3","rows":1,"columns":[["table_name","TEXT"],["mark_value","INT"]],"key":["table_name"],"set":{"mark_value":null}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000050000_2","rows":8,"columns":[["sk","INTEGER"],["id","INT"],["changed","INT"],["valid_from","DATETIME"],["valid_to","DATETIME"]],"key":["sk"],"set":{},"counter_before":"0"},{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":true,"copy":"undo_000000050000_1","rows":3,"columns":[["product","bigint"],["cents","INT"]],"key":[],"set":{}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
