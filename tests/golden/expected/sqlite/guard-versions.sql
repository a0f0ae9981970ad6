/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 86,
  "undoes": null,
  "tables": [
    {
      "name": "dim.product",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [
        "valid_from shows which load wrote a row, and is no date from the source.",
        "Loads only add and close versions. What one overwrote or deleted does not come back."
      ],
      "keeps": "2024-03-03 02:00:05",
      "delete": 1,
      "reopen": 1,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-04 02:00:05"
      ],
      "returns": [],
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
dim.product: keep the load 2024-03-03 02:00:05. Remove 1 load.
Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- valid_from shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
dim.product: the watermark goes from 40 to 30.
Can be undone: the copy takes about 86 bytes.
Depending on dim.product: dim.products (view), dim.price (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.product | 1
Delete versions | dim.product | 1
Keep a copy | dim.product | 1
Reopen versions | dim.product | 1
Keep a copy | etl.marks | 1
Set the watermark | etl.marks | 1
*/
-- dim.product: keep the load 2024-03-03 02:00:05. Remove 1 load.
-- Delete 1 version. Reopen 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - valid_from shows which load wrote a row, and is no date from the
--   source.
-- - Loads only add and close versions. What one overwrote or deleted does
--   not come back.
-- dim.product: the watermark goes from 40 to 30.
-- Can be undone: the copy takes about 86 bytes.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
-- | Delete versions where
-- |     t."valid_from" > '2024-03-03 02:00:05'
-- | Reopen versions where
-- |     t."valid_to" >= '2024-03-04 02:00:05'
-- |     AND t."valid_to" < '<far year>-01-01'
-- |     AND t."valid_from" <= '2024-03-03 02:00:05'
--
-- loadrewind rollback on warehouse, by dba.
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
CREATE TABLE IF NOT EXISTS "loadrewind.format" (version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS "loadrewind.actions" (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    table_names TEXT NOT NULL, app_user TEXT NOT NULL, db_login TEXT,
    reason TEXT, accepted TEXT, undoes TEXT, status TEXT NOT NULL, error TEXT,
    started_at TEXT NOT NULL, finished_at TEXT, purged_at TEXT, manifest TEXT);
CREATE TABLE IF NOT EXISTS "loadrewind.log" (
    action_id TEXT NOT NULL, line INTEGER NOT NULL, logged_at TEXT NOT NULL,
    step TEXT NOT NULL, table_name TEXT, row_count INTEGER, detail TEXT,
    PRIMARY KEY (action_id, line));
INSERT INTO "loadrewind.format" (version)
SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.format");
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO temp.refusal SELECT 'already run'
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["dim.product"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.product',
    '2024-03-03 02:00:05', 'dba', 'Initiating', 0, 0);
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
WHERE (SELECT COUNT(*) FROM "dim.product") <> 8;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('dim.price')) <> 2;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('dim.product')) <> 5;
-- Stop if rows that leave are now referenced.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE EXISTS (SELECT 1 FROM "dim.price" AS t
    WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim.product" AS t WHERE t."valid_from" > '2024-03-03 02:00:05') AS p WHERE p."sk" = +t."product")
    AND CASE WHEN t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > '2024-03-03 02:00:05'
            THEN 1 ELSE 0 END AS goes
        FROM "dim.product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1);
-- Stop if columns, triggers or foreign keys have changed.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 4 AND COUNT(CASE WHEN s.structure IN (
    'dim.price.product to dim.product: NO ACTION',
        'dim.price: product bigint, cents INT',
        'dim.product: sk INTEGER, id INT, changed INT, valid_from DATETIME, valid_to DATETIME',
        'etl.marks: table_name TEXT, mark_value INT') THEN 1 END) = 4 THEN 0 ELSE 1 END
    FROM (WITH v(name) AS (VALUES ('dim.price'), ('dim.product'), ('etl.marks'))
    SELECT v.name || ': ' || (SELECT group_concat(c.name || ' ' || c.type, ', ')
        FROM pragma_table_xinfo(v.name) AS c) AS structure FROM v
    UNION ALL SELECT substr(m.sql, 1, 300) FROM sqlite_schema AS m
    WHERE m.type = 'trigger' AND m.tbl_name COLLATE NOCASE IN v
    UNION ALL SELECT m.name || '.' || f."from" || ' to ' || f."table" || ': ' || f.on_delete
    FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
    WHERE m.type = 'table' AND f."table" COLLATE NOCASE IN v) AS s) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Lock and compare with the plan', NULL, NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- Delete child rows: dim.price, no rows. Stop if there are some now.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 0
    THEN 0 ELSE 1 END
    FROM "dim.price" AS t
    WHERE t."product" IN (SELECT p.id
        FROM (SELECT t."sk" AS id,
                CASE WHEN t."valid_from" > '2024-03-03 02:00:05'
                THEN 1 ELSE 0 END AS goes
            FROM "dim.product" AS t) AS p
        GROUP BY p.id HAVING MIN(p.goes) = 1)) = 1;

-- 2. Keep a copy: dim.product, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_2" AS
SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to"
FROM "dim.product" AS t
WHERE t."valid_from" > '2024-03-03 02:00:05';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    AND MAX(t."valid_from") = '2024-03-04 02:00:05'
    AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
        IS NULL
    AND MAX(t."sk") = 8
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_2" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'dim.product', 1, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Delete versions: dim.product, 1 row.
DELETE FROM "dim.product" AS t
WHERE (t."sk") IN (SELECT c."sk" FROM "loadrewind.undo_aaaaaaaaaaaa_2" AS c);
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Delete versions', 'dim.product', 1, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Keep a copy: dim.product, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_3" AS
SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to"
FROM "dim.product" AS t
WHERE t."valid_to" >= '2024-03-04 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-03 02:00:05';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    AND MAX(t."valid_from") = '2024-03-01 02:00:05'
    AND MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END)
        = '2024-03-04 02:00:05'
    AND MAX(t."sk") = 4
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_3" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'dim.product', 1, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Reopen versions: dim.product, 1 row.
UPDATE OR ABORT "dim.product" AS t
SET "valid_to" = NULL
WHERE (t."sk") IN (SELECT c."sk" FROM "loadrewind.undo_aaaaaaaaaaaa_3" AS c);
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Reopen versions', 'dim.product', 1, NULL);
SELECT 'Step 5 done' AS notice;

-- 6. Keep a copy: etl.marks, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_4" AS
SELECT t."table_name", t."mark_value"
FROM "etl.marks" AS t
WHERE LOWER(t."table_name") IN (LOWER('dim.product'), LOWER('product'))
    AND t."mark_value" = 40;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_aaaaaaaaaaaa_4" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'etl.marks', 1, NULL);
SELECT 'Step 6 done' AS notice;

-- 7. Set the watermark: etl.marks, 1 row.
UPDATE OR ABORT "etl.marks" AS t
SET "mark_value" = 30
WHERE LOWER(t."table_name") IN (LOWER('dim.product'), LOWER('product'))
    AND t."mark_value" = 40;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Set the watermark', 'etl.marks', 1, NULL);
SELECT 'Step 7 done' AS notice;

-- Stop if a key has lost its current row, or has gained a second.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 4 AND COALESCE(SUM(t.n), 0) = 4
    THEN 0 ELSE 1 END
    FROM (SELECT COUNT(*) AS n FROM "dim.product" AS t
        WHERE (t."valid_to" IS NULL OR NOT (t."valid_to" < '<far year>-01-01'))
        AND t."id" IS NOT NULL GROUP BY t."id") AS t) = 1;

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
    'loadrewind rollback', g.logged_at, g.step,
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["dim","product"],"rewinds":true,"keeps_set":false,"base":"2024-03-03 02:00:05","base_rows":7,"newest_before":"2024-03-04 02:00:05","newest_after":"2024-03-03 02:00:05","rows_before":8,"rows_after":7,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-04 02:00:05","time":"2024-03-04 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709517605,0],"first":[1709517605,0],"at":[1709517605,0],"starts":["2024-03-04 02:00:05"],"ends":["2024-03-04 02:00:05"],"last_start":"2024-03-04 02:00:05","last_end":"2024-03-04 02:00:05"}]}],"changes":[{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["sk","INTEGER"],["id","INT"],["changed","INT"],["valid_from","DATETIME"],["valid_to","DATETIME"]],"key":["sk"],"set":{}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_3","rows":1,"columns":[["sk","INTEGER"],["id","INT"],["changed","INT"],["valid_from","DATETIME"],["valid_to","DATETIME"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_4","rows":1,"columns":[["table_name","TEXT"],["mark_value","INT"]],"key":["table_name"],"set":{"mark_value":"30"}}]}'
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

COMMIT;
