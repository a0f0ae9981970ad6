/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000006-0000-4000-8000-000000000000",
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
Undo the reset 00000006-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on dim.product: dim.products (view), dim.price (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Set the watermark | etl.marks | 1
Put versions back | dim.product | 8
Put child rows back | dim.price | 3
*/
/* Review
loadrewind undo on warehouse, planned by dba.
dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads. Put back 8 versions.
Undo the reset 00000006-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
Depending on dim.product: dim.products (view), dim.price (foreign key).
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
  changed; rows have come that those which return would double; this is another database; the
  journal has a newer format; it has run before; rows have come or gone; the rows to change are not
  as planned.

2. Set the watermark: etl.marks, 1 row.
The rows are those that the action 00000006 changed, and kept in this copy.
UPDATE t SET "mark_value" = c."mark_value"
FROM "etl"."marks" AS t, "loadrewind"."undo_000000060000_3" AS c
WHERE t."table_name" = c."table_name"
    AND pg_catalog.md5(pg_catalog.format('%L', t."table_name") + ',' +
    pg_catalog.format('%L', t."mark_value"))
    = pg_catalog.md5(pg_catalog.format('%L', c."table_name") + ',' +
    pg_catalog.format('%L', CAST(NULL AS int)));
3. Put versions back: dim.product, 8 rows.
The rows are those that the action 00000006 changed, and kept in this copy.
SET IDENTITY_INSERT "dim"."product" ON;
INSERT INTO "dim"."product" ("sk", "id", "changed", "valid_from", "valid_to")
SELECT c."sk", c."id", c."changed", c."valid_from", c."valid_to"
FROM "loadrewind"."undo_000000060000_2" AS c;
4. Put child rows back: dim.price, 3 rows.
The rows are those that the action 00000006 changed, and kept in this copy.
INSERT INTO "dim"."price" ("product", "cents")
SELECT c."product", c."cents"
FROM "loadrewind"."undo_000000060000_1" AS c;

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads. Put back 8 versions.
-- Undo the reset 00000006-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; columns, triggers or foreign keys have
--   changed; rows have come that those which return would double; this is another database; the
--   journal has a newer format; it has run before; rows have come or gone; the rows to change are not
--   as planned.

-- The statements between >>> and <<< change the warehouse. The rest is guards, copies and records.
-- To run it: loadrewind apply FILE, or sqlcmd -b -f 65001 -S SERVER -d DATABASE -i FILE
-- Leave out -f 65001 with the Go edition of sqlcmd.

-- ==== Settings ====
SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT ON;
SET CONCAT_NULL_YIELDS_NULL, XACT_ABORT, NOCOUNT ON;
SET QUOTED_IDENTIFIER ON;
SET IMPLICIT_TRANSACTIONS OFF;
SET NUMERIC_ROUNDABORT OFF;
SET LOCK_TIMEOUT 5000;
GO

-- ==== Bookkeeping: record the action, and commit that on its own ====
DECLARE @stop nvarchar(2048);
BEGIN TRANSACTION;
SET @stop = N'loadrewind: other database: this connection: database: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT N'warehouse' AS expected,
        CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME()) AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57704, @stop, 1;
SET @stop = N'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' +
    CAST((SELECT MAX(f.version) FROM loadrewind.format AS f WHERE f.version <> 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' +
    CAST((SELECT a.status FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa') AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57703, @stop, 1;
EXEC sp_getapplock N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'Exclusive', 'Session', 0;
INSERT INTO loadrewind.actions (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'undo', N'["dim.product"]',
    N'dba', SUSER_SNAME(), NULL, NULL, N'00000006-0000-4000-8000-000000000000', 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dim.product',
    CAST('2024-03-04T02:00:05' AS datetime2(6)), N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
COMMIT TRANSACTION;
GO

-- ==== The transaction ====
DECLARE @stop nvarchar(2048), @locked int, @seed decimal(38);
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
BEGIN TRANSACTION;
SET @stop = N'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' +
    CAST(NULLIF(COALESCE((SELECT a.status FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running') AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57703, @stop, 1;

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
EXEC @locked = sp_getapplock N'dim.price', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "dim"."price" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "dim"."price" DROP CONSTRAINT loadrewind_lock;
EXEC @locked = sp_getapplock N'dim.product', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "dim"."product" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "dim"."product" DROP CONSTRAINT loadrewind_lock;
SET @stop = N'loadrewind: stale plan: ' +
    CAST((SELECT MIN(REPLACE(s.name, '"', '') + ': columns, triggers and foreign keys: expected ' +
        s.expected + '; found ' + s.structure)
    FROM (SELECT v.name, v.expected, (SELECT CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
        SUM(CAST(pg_catalog.hashtext(d.item) AS bigint))) FROM (
        SELECT 1 AS is_column, pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT 0, pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d) AS structure
    FROM (SELECT v.name, v.expected, OBJECT_ID(v.name) AS id FROM (VALUES (N'"etl"."marks"', N'2 columns, fingerprint 1540248809'),
        (N'"dim"."product"', N'5 columns, fingerprint 5377251203'),
        (N'"dim"."price"', N'2 columns, fingerprint -1169486451')) AS v(name, expected)) AS v) AS s
    WHERE s.structure <> s.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: dim.product: rows: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM "dim"."product" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: dim.product: rows: expected 0, highest id none; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', highest id ' + ISNULL(CAST(t.highest_id AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."sk") AS highest_id
        FROM "dim"."product" AS t) AS t
    WHERE CASE WHEN t.total = 0 AND t.highest_id IS NULL THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: dim.price: rows that would be doubled: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM "dim"."price" AS t
    WHERE 1 = 1 AND t."product" IN (SELECT c."product" FROM "loadrewind"."undo_000000060000_1" AS c)) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- ---- Work on dim.product ----
-- 2. Set the watermark: etl.marks, 1 row.
-- The rows are those that the action 00000006 changed, and kept in this copy.
-- >>>
UPDATE t SET "mark_value" = c."mark_value"
FROM "etl"."marks" AS t, "loadrewind"."undo_000000060000_3" AS c
WHERE t."table_name" = c."table_name"
    AND pg_catalog.md5(pg_catalog.format('%L', t."table_name") + ',' +
    pg_catalog.format('%L', t."mark_value"))
    = pg_catalog.md5(pg_catalog.format('%L', c."table_name") + ',' +
    pg_catalog.format('%L', CAST(NULL AS int)));
-- <<<
SET @stop = N'loadrewind: stale plan: etl.marks: rows changed by "Set the watermark": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Put versions back: dim.product, 8 rows.
-- The rows are those that the action 00000006 changed, and kept in this copy.
-- >>>
SET IDENTITY_INSERT "dim"."product" ON;
INSERT INTO "dim"."product" ("sk", "id", "changed", "valid_from", "valid_to")
SELECT c."sk", c."id", c."changed", c."valid_from", c."valid_to"
FROM "loadrewind"."undo_000000060000_2" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: dim.product: rows changed by "Put versions back": expected 8, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 8) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET IDENTITY_INSERT "dim"."product" OFF;
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Put child rows back: dim.price, 3 rows.
-- The rows are those that the action 00000006 changed, and kept in this copy.
-- >>>
INSERT INTO "dim"."price" ("product", "cents")
SELECT c."product", c."cents"
FROM "loadrewind"."undo_000000060000_1" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: dim.price: rows changed by "Put child rows back": expected 3, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 3) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Set the watermark', N'etl.marks', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Put versions back', N'dim.product', 8, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Put child rows back', N'dim.price', 3, NULL);
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind undo', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400), 0, g.step, COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
-- The manifest is what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = (CAST(N'' AS nvarchar(max)) +
        N'{"targets":[{"table":["dim","product"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_after":"2024-03-04 02:00:05","rows_before":0,"rows_after":8,' +
            N'"unsorted":false,"marker":[null,null],"loads":[]}],"changes":[{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,' +
            N'"backwards":true,"copy":"undo_000000060000_3","rows":1,"columns":[["table_name","nvarchar(200)"],["mark_value","int"]],"key":["table_name"],' +
            N'"set":{"mark_value":null}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000060000_2",' +
            N'"rows":8,"columns":[["sk","bigint"],["id","int"],["changed","int"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"]],"key":["sk"],"set":{}},' +
            N'{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":true,"copy":"undo_000000060000_1","rows":3,' +
            N'"columns":[["product","bigint"],["cents","int"]],"key":[],"set":{}}]}')
WHERE id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
GO

-- ==== Commit ====
IF XACT_STATE() = 1 AND EXISTS (SELECT 1 FROM loadrewind.actions AS a
    WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Succeeded')
    COMMIT TRANSACTION;
ELSE
BEGIN
    IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;
    THROW 50001, N'loadrewind: this run changed nothing', 1;
END;
GO

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"undo","undoable":true,
-- "engine":"Babelfish","database":"warehouse",
-- "user":"dba","login":"<login>","undoes":"00000006-0000-4000-8000-000000000000",
-- "tables":[["dim","product"]]}
-- Seal: <hash>
