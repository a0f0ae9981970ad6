-- dim.customer: keep the load 2024-03-02 02:00:00. Remove 1 load.
-- Delete 2 versions. Reopen 1 version.
-- dim.customer: the watermark goes from 31 to 21.
-- Can be undone: the copy takes about 151 bytes.
-- | Delete versions where
-- |     t."valid_from" > '2024-03-02 02:00:00'
-- | Reopen versions where
-- |     t."valid_to" >= '2024-03-03 02:00:00'
-- |     AND t."valid_to" < '2046-01-01'
-- |     AND t."valid_from" <= '2024-03-02 02:00:00'
--
-- loadrewind rollback on <database>, by dba.
.bail on
.timeout 10000

PRAGMA foreign_keys = ON;
-- A row in this table stops the script.
CREATE TEMP TABLE IF NOT EXISTS refusal (why TEXT
    CONSTRAINT "loadrewind: stale plan" CHECK (why <> 'stale plan')
    CONSTRAINT "loadrewind: load running" CHECK (why <> 'load running')
    CONSTRAINT "loadrewind: already run" CHECK (why <> 'already run')
    CONSTRAINT "loadrewind: other database" CHECK (why <> 'other database')
    CONSTRAINT "loadrewind: blocked" CHECK (why IS NULL));

-- Record the action. This is committed on its own.
BEGIN IMMEDIATE;
INSERT INTO temp.refusal SELECT 'other database'
WHERE (SELECT d.file FROM pragma_database_list AS d WHERE d.name = 'main') <> '<database>';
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
WHERE EXISTS (SELECT 1 FROM "loadrewind.actions" AS a WHERE a.id = '7ddfe8e9-875e-4e7f-be66-176ea1cca211');
INSERT INTO "loadrewind.actions" (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 'rollback', '["dim.customer"]',
    'dba', NULL, NULL, NULL, NULL, 'Running', strftime('%Y-%m-%d %H:%M:%f', 'now'));
COMMIT;

-- The work, all in one transaction.
BEGIN EXCLUSIVE;
INSERT INTO temp.refusal SELECT 'already run'
WHERE NOT EXISTS (SELECT 1 FROM "loadrewind.actions" AS a
    WHERE a.id = '7ddfe8e9-875e-4e7f-be66-176ea1cca211' AND a.status = 'Running');

-- 1. Lock and compare with the plan.
-- Stop if rows or columns have come or gone since this plan was made.
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM "dim.customer") <> 6;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT COUNT(*) FROM pragma_table_xinfo('dim.customer')) <> 6;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 1,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Lock and compare with the plan', NULL, NULL, NULL);
SELECT 'Step 1 done' AS notice;

-- 2. Keep a copy: dim.customer, 2 rows.
CREATE TABLE "loadrewind.undo_7ddfe8e9875e_1" AS
SELECT t."sk", t."id", t."city", t."changed", t."valid_from",
    t."valid_to"
FROM "dim.customer" AS t
WHERE t."valid_from" > '2024-03-02 02:00:00';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 2
    AND MAX(t."valid_from") = '2024-03-03 02:00:00'
    AND MAX(CASE WHEN t."valid_to" < '2046-01-01' THEN t."valid_to" END)
        IS NULL
    AND MAX(t."sk") = 6
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_7ddfe8e9875e_1" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 2,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'dim.customer', 2, NULL);
SELECT 'Step 2 done' AS notice;

-- 3. Delete versions: dim.customer, 2 rows.
DELETE FROM "dim.customer" AS t
WHERE t."valid_from" > '2024-03-02 02:00:00';
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 2;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 3,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Delete versions', 'dim.customer', 2, NULL);
SELECT 'Step 3 done' AS notice;

-- 4. Keep a copy: dim.customer, 1 row.
CREATE TABLE "loadrewind.undo_7ddfe8e9875e_2" AS
SELECT t."sk", t."id", t."city", t."changed", t."valid_from",
    t."valid_to"
FROM "dim.customer" AS t
WHERE t."valid_to" >= '2024-03-03 02:00:00'
    AND t."valid_to" < '2046-01-01'
    AND t."valid_from" <= '2024-03-02 02:00:00';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    AND MAX(t."valid_from") = '2024-03-02 02:00:00'
    AND MAX(CASE WHEN t."valid_to" < '2046-01-01' THEN t."valid_to" END)
        = '2024-03-03 02:00:00'
    AND MAX(t."sk") = 3
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_7ddfe8e9875e_2" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 4,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'dim.customer', 1, NULL);
SELECT 'Step 4 done' AS notice;

-- 5. Reopen versions: dim.customer, 1 row.
UPDATE OR ABORT "dim.customer" AS t
SET "valid_to" = NULL
WHERE (t."sk") IN (SELECT c."sk" FROM "loadrewind.undo_7ddfe8e9875e_2" AS c);
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 5,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Reopen versions', 'dim.customer', 1, NULL);
SELECT 'Step 5 done' AS notice;

-- 6. Keep a copy: etl.surrogates, 1 row.
CREATE TABLE "loadrewind.undo_7ddfe8e9875e_3" AS
SELECT t."id", t."added_at"
FROM "etl.surrogates" AS t
WHERE 1 = 1
    AND t."added_at" > '2024-03-02 02:00:00';
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_7ddfe8e9875e_3" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 6,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'etl.surrogates', 1, NULL);
SELECT 'Step 6 done' AS notice;

-- 7. Delete surrogate keys: etl.surrogates, 1 row.
DELETE FROM "etl.surrogates" AS t
WHERE 1 = 1
    AND t."added_at" > '2024-03-02 02:00:00';
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 7,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Delete surrogate keys', 'etl.surrogates', 1, NULL);
SELECT 'Step 7 done' AS notice;

-- 8. Keep a copy: etl.marks, 1 row.
CREATE TABLE "loadrewind.undo_7ddfe8e9875e_4" AS
SELECT t."table_name", t."mark_value"
FROM "etl.marks" AS t
WHERE LOWER(t."table_name") IN (LOWER('dim.customer'), LOWER('customer'))
    AND t."mark_value" = 31;
INSERT INTO temp.refusal SELECT 'stale plan'
WHERE (SELECT CASE WHEN COUNT(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind.undo_7ddfe8e9875e_4" AS t) = 1;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 8,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Keep a copy', 'etl.marks', 1, NULL);
SELECT 'Step 8 done' AS notice;

-- 9. Set the watermark: etl.marks, 1 row.
UPDATE OR ABORT "etl.marks" AS t
SET "mark_value" = 21
WHERE LOWER(t."table_name") IN (LOWER('dim.customer'), LOWER('customer'))
    AND t."mark_value" = 31;
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> 1;
INSERT INTO "loadrewind.log" VALUES ('7ddfe8e9-875e-4e7f-be66-176ea1cca211', 9,
    strftime('%Y-%m-%d %H:%M:%f', 'now'), 'Set the watermark', 'etl.marks', 1, NULL);
SELECT 'Step 9 done' AS notice;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE "loadrewind.actions" SET status = 'Succeeded', finished_at = strftime('%Y-%m-%d %H:%M:%f', 'now'),
    manifest = '{"targets":[{"table":["dim","customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-02 02:00:00","base_rows":4,"newest_before":"2024-03-03 02:00:00","newest_after":"2024-03-02 02:00:00","rows_before":6,"rows_after":4,"unsorted":false,"marker":[null,null],"old_watermark":"31","loads":[{"id":"2024-03-03 02:00:00","time":"2024-03-03 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709431200,0],"first":[1709431200,0],"at":[1709431200,0],"starts":["2024-03-03 02:00:00"],"ends":["2024-03-03 02:00:00"],"last_start":"2024-03-03 02:00:00","last_end":"2024-03-03 02:00:00"}]}],"changes":[{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_7ddfe8e9875e_1","rows":2,"columns":[["sk","INTEGER"],["id","INT"],["city","TEXT"],["changed","INT"],["valid_from","DATETIME"],["valid_to","DATETIME"]],"key":["sk"],"set":{}},{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_7ddfe8e9875e_2","rows":1,"columns":[["sk","INTEGER"],["id","INT"],["city","TEXT"],["changed","INT"],["valid_from","DATETIME"],["valid_to","DATETIME"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","surrogates"],"owner":["dim","customer"],"role":"surrogates","stage":0,"backwards":false,"copy":"undo_7ddfe8e9875e_3","rows":1,"columns":[["id","INT"],["added_at","DATETIME"]],"key":["id"],"set":{}},{"table":["etl","marks"],"owner":["dim","customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_7ddfe8e9875e_4","rows":1,"columns":[["table_name","TEXT"],["mark_value","INT"]],"key":["table_name"],"set":{"mark_value":"21"}}]}'
WHERE id = '7ddfe8e9-875e-4e7f-be66-176ea1cca211';

COMMIT;
