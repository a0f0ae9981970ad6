/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 240,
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
      "keeps": "2024-03-01 02:00:05",
      "delete": 3,
      "reopen": 3,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05"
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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
dim.product: keep the load 2024-03-01 02:00:05. Remove 2 loads. Delete 3 versions. Reopen 3 versions.
Evidence: assumed. This plan takes for granted:
- valid_from shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
dim.product: the watermark goes from 30 to 13.
Can be undone: the copy takes about 240 bytes.
Depending on dim.product: dim.products (view), dim.price (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.price | 2
Delete child rows | dim.price | 2
Keep a copy | dim.product | 3
Delete versions | dim.product | 3
Keep a copy | dim.product | 3
Reopen versions | dim.product | 3
Keep a copy | etl.marks | 1
Set the watermark | etl.marks | 1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
dim.product: keep the load 2024-03-01 02:00:05. Remove 2 loads. Delete 3 versions. Reopen 3 versions.
Evidence: assumed. This plan takes for granted:
- valid_from shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
dim.product: the watermark goes from 30 to 13.
Can be undone: the copy takes about 240 bytes.
Depending on dim.product: dim.products (view), dim.price (foreign key).
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
  a second; rows that leave are now referenced; columns, triggers or foreign keys have changed; this
  is another database; the journal has a newer format; it has run before; rows have come or gone;
  the rows to change are not as planned.

3. Delete child rows: dim.price, 2 rows.
DELETE FROM "dim.price" AS t
WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > '2024-03-01 02:00:05'
            THEN 1 ELSE 0 END AS goes
        FROM "dim.product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1);
5. Delete versions: dim.product, 3 rows.
DELETE FROM "dim.product" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
7. Reopen versions: dim.product, 3 rows.
UPDATE OR ABORT "dim.product" AS t
SET "valid_to" = NULL
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';
9. Set the watermark: etl.marks, 1 row.
UPDATE OR ABORT "etl.marks" AS t
SET "mark_value" = 13
WHERE LOWER(t."table_name") IN (LOWER('dim.product'), LOWER('product'))
    AND t."mark_value" = 30;

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- dim.product: keep the load 2024-03-01 02:00:05. Remove 2 loads. Delete 3 versions. Reopen 3 versions.
-- Evidence: assumed. This plan takes for granted:
-- - valid_from shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does not come back.
-- dim.product: the watermark goes from 30 to 13.
-- Can be undone: the copy takes about 240 bytes.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
--   a second; rows that leave are now referenced; columns, triggers or foreign keys have changed; this
--   is another database; the journal has a newer format; it has run before; rows have come or gone;
--   the rows to change are not as planned.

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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' ||
    (SELECT MAX(f.version) FROM "loadrewind.format" AS f WHERE f.version <> 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' ||
    (SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'rollback', '["dim.product"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
INSERT INTO "LoadManagement.DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dim.product',
    '2024-03-01 02:00:05', 'dba', 'Initiating', 0, 0);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Running'
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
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
    FROM (WITH v(name, expected) AS (VALUES ('dim.price', '2 columns: product bigint, cents INT'),
        ('dim.product', '5 columns: sk INTEGER, id INT, changed INT, valid_from DATETIME, valid_to DATETIME, key from dim.price.product NO ACTION'),
        ('etl.marks', '2 columns: table_name TEXT, mark_value INT'))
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows: expected 7, found ' ||
    (SELECT NULLIF(COUNT(*), 7) FROM "dim.product" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: watermark: expected 30, found ' ||
    (SELECT CASE WHEN COUNT(CASE WHEN t."mark_value" = 30 THEN 1 END) = 0
        THEN COALESCE(MAX(COALESCE(CAST(CASE WHEN typeof(t."mark_value") <> 'real' OR CAST(CAST(t."mark_value" AS TEXT) AS REAL) = t."mark_value" THEN t."mark_value"
            WHEN CAST(printf('%!.16g', t."mark_value") AS REAL) = t."mark_value" THEN printf('%!.16g', t."mark_value")
            ELSE printf('%!.17g', t."mark_value") END AS text), 'none')), 'no row') END
    FROM "etl.marks" AS t WHERE LOWER(t."table_name") IN (LOWER('dim.product'), LOWER('product')));
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows of dim.price that point at those that leave: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "dim.price" AS t
    WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim.product" AS t WHERE t."valid_from" > '2024-03-01 02:00:05') AS p WHERE p."sk" = +t."product")
        AND CASE WHEN t."product" IN (SELECT p.id
        FROM (SELECT t."sk" AS id,
                CASE WHEN t."valid_from" > '2024-03-01 02:00:05'
                THEN 1 ELSE 0 END AS goes
            FROM "dim.product" AS t) AS p
        GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- ---- Work on dim.product ----
-- 2. Keep a copy: dim.price, 2 rows.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_1" AS SELECT t."product", t."cents" FROM "dim.price" AS t LIMIT 0;
INSERT INTO "loadrewind.undo_aaaaaaaaaaaa_1" (rowid, "product", "cents")
SELECT t.rowid, t."product", t."cents"
FROM "dim.price" AS t
WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > '2024-03-01 02:00:05'
            THEN 1 ELSE 0 END AS goes
        FROM "dim.product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.price: rows for "Delete child rows": expected 2, found ' ||
    (SELECT NULLIF(COUNT(*), 2) FROM "loadrewind.undo_aaaaaaaaaaaa_1" AS t);
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Delete child rows: dim.price, 2 rows.
-- >>>
DELETE FROM "dim.price" AS t
WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > '2024-03-01 02:00:05'
            THEN 1 ELSE 0 END AS goes
        FROM "dim.product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1);
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.price: rows changed by "Delete child rows": expected 2, found ' ||
    NULLIF(changes(), 2);
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Keep a copy: dim.product, 3 rows.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_2" AS
SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to"
FROM "dim.product" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows for "Delete versions": expected 3, newest stamp 2024-03-03 02:00:05, newest end none, highest id 7; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."valid_from") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end,
        MAX(t."sk") AS highest_id
        FROM "loadrewind.undo_aaaaaaaaaaaa_2" AS t) AS t
    WHERE CASE WHEN t.total = 3 AND t.newest_stamp = '2024-03-03 02:00:05' AND t.newest_end IS NULL AND t.highest_id = 7 THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Delete versions: dim.product, 3 rows.
-- >>>
DELETE FROM "dim.product" AS t
WHERE t."valid_from" > '2024-03-01 02:00:05';
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows changed by "Delete versions": expected 3, found ' ||
    NULLIF(changes(), 3);
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- 6. Keep a copy: dim.product, 3 rows.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_3" AS
SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to"
FROM "dim.product" AS t
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';
INSERT INTO loadrewind_guard SELECT ('loadrewind: stale plan: dim.product: rows for "Reopen versions": expected 3, newest stamp 2024-03-01 02:00:05, newest end 2024-03-03 02:00:05,' ||
    ' highest id 3; found ') ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', newest stamp ' || COALESCE(CAST(t.newest_stamp AS text), 'none') || ', newest end ' ||
        COALESCE(CAST(t.newest_end AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."valid_from") AS newest_stamp, MAX(CASE WHEN t."valid_to" < '<far year>-01-01' THEN t."valid_to" END) AS newest_end,
        MAX(t."sk") AS highest_id
        FROM "loadrewind.undo_aaaaaaaaaaaa_3" AS t) AS t
    WHERE CASE WHEN t.total = 3 AND t.newest_stamp = '2024-03-01 02:00:05' AND t.newest_end = '2024-03-03 02:00:05' AND t.highest_id = 3 THEN 0 ELSE 1 END = 1);
REPLACE INTO loadrewind_done (step) VALUES (6) RETURNING 'Step 6 done' AS notice;

-- 7. Reopen versions: dim.product, 3 rows.
-- >>>
UPDATE OR ABORT "dim.product" AS t
SET "valid_to" = NULL
WHERE t."valid_to" >= '2024-03-02 02:00:05'
    AND t."valid_to" < '<far year>-01-01'
    AND t."valid_from" <= '2024-03-01 02:00:05';
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows changed by "Reopen versions": expected 3, found ' ||
    NULLIF(changes(), 3);
REPLACE INTO loadrewind_done (step) VALUES (7) RETURNING 'Step 7 done' AS notice;

-- 8. Keep a copy: etl.marks, 1 row.
CREATE TABLE "loadrewind.undo_aaaaaaaaaaaa_4" AS
SELECT t."table_name", t."mark_value"
FROM "etl.marks" AS t
WHERE LOWER(t."table_name") IN (LOWER('dim.product'), LOWER('product'))
    AND t."mark_value" = 30;
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: etl.marks: rows for "Set the watermark": expected 1, found ' ||
    (SELECT NULLIF(COUNT(*), 1) FROM "loadrewind.undo_aaaaaaaaaaaa_4" AS t);
REPLACE INTO loadrewind_done (step) VALUES (8) RETURNING 'Step 8 done' AS notice;

-- 9. Set the watermark: etl.marks, 1 row.
-- >>>
UPDATE OR ABORT "etl.marks" AS t
SET "mark_value" = 13
WHERE LOWER(t."table_name") IN (LOWER('dim.product'), LOWER('product'))
    AND t."mark_value" = 30;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: etl.marks: rows changed by "Set the watermark": expected 1, found ' ||
    NULLIF(changes(), 1);
REPLACE INTO loadrewind_done (step) VALUES (9) RETURNING 'Step 9 done' AS notice;

-- ---- Guards on the result ----
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: keys with a current row: expected 4, current rows 4; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', current rows ' || COALESCE(CAST(t.current_rows AS text), 'none')
    FROM (SELECT COUNT(*) AS total, COALESCE(SUM(t.n), 0) AS current_rows
        FROM (SELECT COUNT(*) AS n FROM "dim.product" AS t
            WHERE (t."valid_to" IS NULL OR NOT (t."valid_to" < '<far year>-01-01'))
            AND t."id" IS NOT NULL GROUP BY t."id") AS t) AS t
    WHERE CASE WHEN t.total = 4 AND t.current_rows = 4 THEN 0 ELSE 1 END = 1);

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Keep a copy', 'dim.price', 2, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Delete child rows', 'dim.price', 2, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Keep a copy', 'dim.product', 3, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Delete versions', 'dim.product', 3, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, (SELECT at FROM loadrewind_done WHERE step = 6), 'Keep a copy', 'dim.product', 3, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, (SELECT at FROM loadrewind_done WHERE step = 7), 'Reopen versions', 'dim.product', 3, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8, (SELECT at FROM loadrewind_done WHERE step = 8), 'Keep a copy', 'etl.marks', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9, (SELECT at FROM loadrewind_done WHERE step = 9), 'Set the watermark', 'etl.marks', 1, NULL);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 3,
    "DurationMS" = (SELECT CAST((julianday('now') - julianday(a.started_at)) * 86400000 AS INTEGER)
    FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
WHERE t."ProcessID" = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config.ProcessLog" ("processID", "appUser", "spName", "timestamp", "spStep",
    "returnCode", "message1", "message2", "message3")
SELECT 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'dba',
    'loadrewind rollback', g.logged_at, g.step, 0, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM "loadrewind.log" AS g WHERE g.action_id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["dim","product"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:05","base_rows":4,"newest_before":"2024-03-03 02:00:05",' ||
        '"newest_after":"2024-03-01 02:00:05","rows_before":7,"rows_after":4,"unsorted":false,"marker":[null,null],"old_watermark":"30",' ||
        '"loads":[{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709431205,0],"first":[1709431205,0],' ||
        '"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"},' ||
        '{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown","inserted":2,"closed":2,"order":[1709344805,0],"first":[1709344805,0],' ||
        '"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05",' ||
        '"last_end":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":false,' ||
        '"copy":"undo_aaaaaaaaaaaa_1","rows":2,"columns":[["product","bigint"],["cents","INT"]],"key":[],"set":{}},{"table":["dim","product"],"owner":["dim",' ||
        '"product"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":3,"columns":[["sk","INTEGER"],["id","INT"],["changed","INT"],' ||
        '["valid_from","DATETIME"],["valid_to","DATETIME"]],"key":["sk"],"set":{}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,' ||
        '"backwards":false,"copy":"undo_aaaaaaaaaaaa_3","rows":3,"columns":[["sk","INTEGER"],["id","INT"],["changed","INT"],["valid_from","DATETIME"],["valid_to",' ||
        '"DATETIME"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":false,' ||
        '"copy":"undo_aaaaaaaaaaaa_4","rows":1,"columns":[["table_name","TEXT"],["mark_value","INT"]],"key":["table_name"],"set":{"mark_value":"13"}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba",
-- "tables":[["dim","product"]]}
-- Seal: <hash>
