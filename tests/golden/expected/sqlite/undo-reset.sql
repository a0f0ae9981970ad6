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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads. Put back 8 versions.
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
/* Review
loadrewind undo on warehouse, planned by dba.
dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads. Put back 8 versions.
Undo the reset 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on dim.product: dim.products (view), dim.price (foreign key).
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
  changed; rows have come that those which return would double; this is another database; the
  journal has a newer format; it has run before; rows have come or gone; the rows to change are not
  as planned.

2. Set the watermark: etl.marks, 1 row.
The rows are those that the action 00000005 changed, and kept in this copy.
UPDATE OR ABORT "etl.marks" AS t
SET "mark_value" = c."mark_value"
FROM "loadrewind.undo_000000050000_3" AS c
WHERE t."table_name" = c."table_name"
    AND quote(t."table_name") || iif(instr(t."table_name", char(0)), hex(t."table_name"), '') || ',' ||
    quote(t."mark_value")
    = quote(c."table_name") || iif(instr(c."table_name", char(0)), hex(c."table_name"), '') || ',' ||
    quote(NULL);
3. Put versions back: dim.product, 8 rows.
The rows are those that the action 00000005 changed, and kept in this copy.
INSERT OR ABORT INTO "dim.product" ("sk", "id", "changed", "valid_from", "valid_to")
SELECT c."sk", c."id", c."changed", c."valid_from", c."valid_to"
FROM "loadrewind.undo_000000050000_2" AS c;
4. Put child rows back: dim.price, 3 rows.
The rows are those that the action 00000005 changed, and kept in this copy.
INSERT OR ABORT INTO "dim.price" ("product", "cents", rowid)
SELECT c."product", c."cents",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000050000_1" AS c
    CROSS JOIN "dim.price" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000050000_1" AS c;
5. Restore the identity counter: dim.product.
DELETE FROM sqlite_sequence WHERE name = 'dim.product';
INSERT INTO sqlite_sequence VALUES ('dim.product', 8);

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads. Put back 8 versions.
-- Undo the reset 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
--   changed; rows have come that those which return would double; this is another database; the
--   journal has a newer format; it has run before; rows have come or gone; the rows to change are not
--   as planned.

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

-- ==== The transaction ====
BEGIN EXCLUSIVE;
INSERT INTO loadrewind_guard SELECT 'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' ||
    NULLIF(COALESCE((SELECT a.status FROM "loadrewind.actions" AS a WHERE a.id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running');

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: ' ||
    (SELECT MIN(REPLACE(s.name, '"', '') || ': columns, triggers and foreign keys: expected ' ||
        s.expected || '; found ' || s.structure)
    FROM (WITH v(name, expected) AS (VALUES ('etl.marks', '2 columns: table_name TEXT, mark_value INT'),
        ('dim.product', '5 columns: sk INTEGER, id INT, changed INT, valid_from DATETIME, valid_to DATETIME, key from dim.price.product NO ACTION'),
        ('dim.price', '2 columns: product bigint, cents INT'))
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
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "dim.product" AS t);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows: expected 0, highest id none; found ' ||
    (SELECT COALESCE(CAST(t.total AS text), 'none') || ', highest id ' || COALESCE(CAST(t.highest_id AS text), 'none')
    FROM (SELECT COUNT(*) AS total, MAX(t."sk") AS highest_id
        FROM "dim.product" AS t) AS t
    WHERE CASE WHEN t.total = 0 AND t.highest_id IS NULL THEN 0 ELSE 1 END = 1);
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.price: rows that would be doubled: expected 0, found ' ||
    (SELECT NULLIF(COUNT(*), 0) FROM "dim.price" AS t
    WHERE 1 = 1 AND t."product" IN (SELECT c."product" FROM "loadrewind.undo_000000050000_1" AS c));
REPLACE INTO loadrewind_done (step) VALUES (1) RETURNING 'Step 1 done' AS notice;

-- ---- Work on dim.product ----
-- 2. Set the watermark: etl.marks, 1 row.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000005 changed, and kept in this copy.
-- >>>
UPDATE OR ABORT "etl.marks" AS t
SET "mark_value" = c."mark_value"
FROM "loadrewind.undo_000000050000_3" AS c
WHERE t."table_name" = c."table_name"
    AND quote(t."table_name") || iif(instr(t."table_name", char(0)), hex(t."table_name"), '') || ',' ||
    quote(t."mark_value")
    = quote(c."table_name") || iif(instr(c."table_name", char(0)), hex(c."table_name"), '') || ',' ||
    quote(NULL);
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: etl.marks: rows changed by "Set the watermark": expected 1, found ' ||
    NULLIF(changes(), 1);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (2) RETURNING 'Step 2 done' AS notice;

-- 3. Put versions back: dim.product, 8 rows.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000005 changed, and kept in this copy.
-- >>>
INSERT OR ABORT INTO "dim.product" ("sk", "id", "changed", "valid_from", "valid_to")
SELECT c."sk", c."id", c."changed", c."valid_from", c."valid_to"
FROM "loadrewind.undo_000000050000_2" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.product: rows changed by "Put versions back": expected 8, found ' ||
    NULLIF(changes(), 8);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (3) RETURNING 'Step 3 done' AS notice;

-- 4. Put child rows back: dim.price, 3 rows.
PRAGMA ignore_check_constraints = ON;
-- The rows are those that the action 00000005 changed, and kept in this copy.
-- >>>
INSERT OR ABORT INTO "dim.price" ("product", "cents", rowid)
SELECT c."product", c."cents",
    iif(EXISTS (SELECT 1 FROM "loadrewind.undo_000000050000_1" AS c
    CROSS JOIN "dim.price" AS t WHERE t.rowid = c.rowid), NULL, c.rowid)
FROM "loadrewind.undo_000000050000_1" AS c;
-- <<<
INSERT INTO loadrewind_guard SELECT 'loadrewind: stale plan: dim.price: rows changed by "Put child rows back": expected 3, found ' ||
    NULLIF(changes(), 3);
PRAGMA ignore_check_constraints = OFF;
REPLACE INTO loadrewind_done (step) VALUES (4) RETURNING 'Step 4 done' AS notice;

-- 5. Restore the identity counter: dim.product.
-- >>>
DELETE FROM sqlite_sequence WHERE name = 'dim.product';
INSERT INTO sqlite_sequence VALUES ('dim.product', 8);
-- <<<
REPLACE INTO loadrewind_done (step) VALUES (5) RETURNING 'Step 5 done' AS notice;

-- ---- Bookkeeping ----
INSERT INTO "loadrewind.log" VALUES
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, (SELECT at FROM loadrewind_done WHERE step = 1), 'Lock and compare with the plan', NULL, NULL, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, (SELECT at FROM loadrewind_done WHERE step = 2), 'Set the watermark', 'etl.marks', 1, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, (SELECT at FROM loadrewind_done WHERE step = 3), 'Put versions back', 'dim.product', 8, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, (SELECT at FROM loadrewind_done WHERE step = 4), 'Put child rows back', 'dim.price', 3, NULL),
    ('aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, (SELECT at FROM loadrewind_done WHERE step = 5), 'Restore the identity counter', 'dim.product', NULL, NULL);
UPDATE OR ABORT "LoadManagement.DeletedLoads" AS t
SET "Status" = 'Succeeded', "DeletedRecords" = 0,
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
-- The manifest is what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = ('{"targets":[{"table":["dim","product"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_after":"2024-03-04 02:00:05","rows_before":0,"rows_after":8,' ||
        '"unsorted":false,"marker":[null,null],"loads":[]}],"changes":[{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,' ||
        '"backwards":true,"copy":"undo_000000050000_3","rows":1,"columns":[["table_name","TEXT"],["mark_value","INT"]],"key":["table_name"],' ||
        '"set":{"mark_value":null}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000050000_2",' ||
        '"rows":8,"columns":[["sk","INTEGER"],["id","INT"],["changed","INT"],["valid_from","DATETIME"],["valid_to","DATETIME"]],"key":["sk"],"set":{},' ||
        '"counter_before":"0"},{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":true,"copy":"undo_000000050000_1",' ||
        '"rows":3,"columns":[["product","bigint"],["cents","INT"]],"key":[],"set":{}}]}')
WHERE id = 'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';

-- ==== Commit ====
COMMIT;

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"undo","undoable":true,
-- "engine":"SQLite","database":"warehouse",
-- "user":"dba","undoes":"00000005-0000-4000-8000-000000000000",
-- "tables":[["dim","product"]]}
-- Seal: <hash>
