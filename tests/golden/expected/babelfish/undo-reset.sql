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
  "checks": []
}
*/
/* Notes
dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads.
Put back 8 versions.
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
-- dim.product: keep the load 2024-03-04 02:00:05. Bring back 4 loads.
-- Put back 8 versions.
-- Undo the reset 00000006-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
--
-- loadrewind undo on warehouse, by dba.
-- To run this script: sqlcmd -b -f 65001 -S SERVER -d DATABASE -i FILE
-- Leave out -f 65001 with the Go edition of sqlcmd.

SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT ON;
SET CONCAT_NULL_YIELDS_NULL, XACT_ABORT, NOCOUNT ON;
SET QUOTED_IDENTIFIER ON;
SET IMPLICIT_TRANSACTIONS OFF;
SET NUMERIC_ROUNDABORT OFF;
SET LOCK_TIMEOUT 5000;
GO

-- Record the action. This is committed on its own.
BEGIN TRANSACTION;
IF CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME()) <> N'warehouse'
    THROW 57704, N'loadrewind: other database', 1;
IF EXISTS (SELECT 1 FROM loadrewind.format AS f WHERE f.version <> 1)
    THROW 57701, N'loadrewind: stale plan', 1;
IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
    THROW 57703, N'loadrewind: already run', 1;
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

-- The work, all in one transaction.
DECLARE @locked int, @seed decimal(38);
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
BEGIN TRANSACTION;
IF NOT EXISTS (SELECT 1 FROM loadrewind.actions AS a
    WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running')
    THROW 57703, N'loadrewind: already run', 1;

-- 1. Lock and compare with the plan.
EXEC @locked = sp_getapplock N'dim.price', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "dim"."price" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "dim"."price" DROP CONSTRAINT loadrewind_lock;
EXEC @locked = sp_getapplock N'dim.product', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "dim"."product" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "dim"."product" DROP CONSTRAINT loadrewind_lock;
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT_BIG(*) FROM "dim"."product") <> 0
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."price"')) <> 2
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."product"')) <> 5
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if a load has come or gone since this plan was made.
IF (SELECT CASE WHEN COUNT_BIG(*) = 0
    THEN 0 ELSE 1 END
    FROM "dim"."product" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if columns, triggers or foreign keys have changed.
IF (SELECT CASE WHEN COUNT(*) = 3 AND COUNT(CASE WHEN s.structure IN (
    N'"dim"."price" -1169486451', N'"dim"."product" 5377251203',
        N'"etl"."marks" 1540248809') THEN 1 END) = 3 THEN 0 ELSE 1 END
    FROM (SELECT CAST(CONCAT(v.name, N' ', (SELECT SUM(CAST(pg_catalog.hashtext(d.item) AS bigint)) FROM (
        SELECT pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d)) AS nvarchar(max)) AS structure
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"etl"."marks"'), (N'"dim"."product"'), (N'"dim"."price"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if rows have come that these would double.
IF EXISTS (SELECT 1 FROM "dim"."price" AS t
    WHERE 1 = 1 AND t."product" IN (SELECT c."product" FROM "loadrewind"."undo_000000060000_1" AS c))
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Set the watermark: etl.marks, 1 row.
UPDATE t SET "mark_value" = c."mark_value"
FROM "etl"."marks" AS t, "loadrewind"."undo_000000060000_3" AS c
WHERE t."table_name" = c."table_name"
    AND pg_catalog.md5(pg_catalog.format('%L', t."table_name") + ',' +
    pg_catalog.format('%L', t."mark_value"))
    = pg_catalog.md5(pg_catalog.format('%L', c."table_name") + ',' +
    pg_catalog.format('%L', CAST(NULL AS int)));
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Set the watermark', N'etl.marks', 1, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Put versions back: dim.product, 8 rows.
SET IDENTITY_INSERT "dim"."product" ON;
INSERT INTO "dim"."product" ("sk", "id", "changed", "valid_from", "valid_to")
SELECT c."sk", c."id", c."changed", c."valid_from", c."valid_to"
FROM "loadrewind"."undo_000000060000_2" AS c;
IF ROWCOUNT_BIG() <> 8 THROW 57701, N'loadrewind: stale plan', 1;
SET IDENTITY_INSERT "dim"."product" OFF;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Put versions back', N'dim.product', 8, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Put child rows back: dim.price, 3 rows.
INSERT INTO "dim"."price" ("product", "cents")
SELECT c."product", c."cents"
FROM "loadrewind"."undo_000000060000_1" AS c;
IF ROWCOUNT_BIG() <> 3 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    SYSUTCDATETIME(), N'Put child rows back', N'dim.price', 3, NULL);
RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind undo', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400),
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[{"table":["dim","product"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_after":"2024-03-04 02:00:05","rows_before":0,"rows_after":8,"unsorted":false,"marker":[null,null],"loads":[]}],"changes":[{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":true,"copy":"undo_000000060000_3","rows":1,"columns":[["table_name","nvarchar(200)"],["mark_value","int"]],"key":["table_name"],"set":{"mark_value":null}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000060000_2","rows":8,"columns":[["sk","bigint"],["id","int"],["changed","int"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"]],"key":["sk"],"set":{}},{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":true,"copy":"undo_000000060000_1","rows":3,"columns":[["product","bigint"],["cents","int"]],"key":[],"set":{}}]}'
WHERE id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
GO

IF XACT_STATE() = 1 AND EXISTS (SELECT 1 FROM loadrewind.actions AS a
    WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Succeeded')
    COMMIT TRANSACTION;
ELSE
BEGIN
    IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;
    THROW 50001, N'loadrewind: this run changed nothing', 1;
END;
GO
