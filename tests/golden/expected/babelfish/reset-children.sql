/* JSON
{
  "kind": "reset",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 320,
  "undoes": null,
  "tables": [
    {
      "name": "dim.product",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": null,
      "delete": 8,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-04 02:00:05",
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05",
        "2024-03-01 02:00:05"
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
  "checks": [
    {
      "name": "identity-continues",
      "level": "warning",
      "message": "dim.product cannot be truncated or its counter restarted, so its identity carries on from where it is.",
      "table": "dim.product",
      "accepted": false,
      "acceptable": false
    }
  ]
}
*/
/* Notes
dim.product: keep no load. Remove 4 loads.
Delete 8 versions.
dim.product: the watermark goes from 40 to NULL.
Can be undone: the copy takes about 320 bytes.
Depending on dim.product: dim.products (view), dim.price (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.price | 3
Delete child rows | dim.price | 3
Keep a copy | dim.product | 8
Delete versions | dim.product | 8
Keep a copy | etl.marks | 1
Set the watermark | etl.marks | 1
*/
-- dim.product: keep no load. Remove 4 loads.
-- Delete 8 versions.
-- dim.product: the watermark goes from 40 to NULL.
-- Can be undone: the copy takes about 320 bytes.
-- Depending on dim.product: dim.products (view), dim.price (foreign key).
-- Warning (identity-continues): dim.product cannot be truncated or its
--   counter restarted, so its identity carries on from where it is.
--
-- loadrewind reset on warehouse, by dba.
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'reset', N'["dim.product"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dim.product', N'dba',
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
IF (SELECT COUNT_BIG(*) FROM "dim"."product") <> 8
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."price"')) <> 2
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."product"')) <> 5
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if rows that leave are now referenced.
IF EXISTS (SELECT 1 FROM "dim"."price" AS t
    WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim"."product" AS t WHERE 1 = 1) AS p WHERE p."sk" = t."product")
    AND CASE WHEN t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN 1 = 1
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1)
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
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"dim"."price"'), (N'"dim"."product"'), (N'"etl"."marks"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Keep a copy: dim.price, 3 rows.
SELECT t."product", t."cents"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "dim"."price" AS t
WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN 1 = 1
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1);
IF (SELECT CASE WHEN COUNT_BIG(*) = 3
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Keep a copy', N'dim.price', 3, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Delete child rows: dim.price, 3 rows.
DELETE t FROM "dim"."price" AS t
WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN 1 = 1
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1);
IF ROWCOUNT_BIG() <> 3 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Delete child rows', N'dim.price', 3, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Keep a copy: dim.product, 8 rows.
SELECT CAST(t."sk" AS bigint) AS "sk", t."id", t."changed",
    t."valid_from", t."valid_to"
INTO "loadrewind"."undo_aaaaaaaaaaaa_2"
FROM "dim"."product" AS t
WHERE 1 = 1;
IF (SELECT CASE WHEN COUNT_BIG(*) = 8
    AND MAX(t."valid_from") = CAST('2024-03-04T02:00:05' AS datetime2(6))
    AND MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END)
        = CAST('2024-03-04T02:00:05' AS datetime2(6))
    AND MAX(t."sk") = 8
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    SYSUTCDATETIME(), N'Keep a copy', N'dim.product', 8, NULL);
RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Delete versions: dim.product, 8 rows.
DELETE t FROM "dim"."product" AS t
WHERE 1 = 1;
IF ROWCOUNT_BIG() <> 8 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    SYSUTCDATETIME(), N'Delete versions', N'dim.product', 8, NULL);
RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- 6. Keep a copy: etl.marks, 1 row.
SELECT t."table_name", t."mark_value"
INTO "loadrewind"."undo_aaaaaaaaaaaa_3"
FROM "etl"."marks" AS t
WHERE t."table_name" IN (N'dim.product', N'product')
    AND t."mark_value" = 40;
IF (SELECT CASE WHEN COUNT_BIG(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_aaaaaaaaaaaa_3" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6,
    SYSUTCDATETIME(), N'Keep a copy', N'etl.marks', 1, NULL);
RAISERROR('Step 6 done', 0, 1) WITH NOWAIT;

-- 7. Set the watermark: etl.marks, 1 row.
UPDATE t SET "mark_value" = NULL
FROM "etl"."marks" AS t
WHERE t."table_name" IN (N'dim.product', N'product')
    AND t."mark_value" = 40;
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7,
    SYSUTCDATETIME(), N'Set the watermark', N'etl.marks', 1, NULL);
RAISERROR('Step 7 done', 0, 1) WITH NOWAIT;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 8,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind reset', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400),
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[{"table":["dim","product"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-04 02:00:05","rows_before":8,"rows_after":0,"unsorted":false,"marker":[null,null],"old_watermark":"40","loads":[{"id":"2024-03-04 02:00:05","time":"2024-03-04 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709517605,0],"first":[1709517605,0],"at":[1709517605,0],"starts":["2024-03-04 02:00:05"],"ends":["2024-03-04 02:00:05"],"last_start":"2024-03-04 02:00:05","last_end":"2024-03-04 02:00:05"},{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"},{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown","inserted":2,"closed":2,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05","last_end":"2024-03-02 02:00:05"},{"id":"2024-03-01 02:00:05","time":"2024-03-01 02:00:05","status":"unknown","inserted":4,"closed":0,"order":[1709258405,0],"first":[1709258405,0],"at":[1709258405,0],"starts":["2024-03-01 02:00:05"],"ends":[],"last_start":"2024-03-01 02:00:05"}]}],"changes":[{"table":["dim","price"],"owner":["dim","product"],"role":"children","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":3,"columns":[["product","bigint"],["cents","int"]],"key":[],"set":{}},{"table":["dim","product"],"owner":["dim","product"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":8,"columns":[["sk","bigint"],["id","int"],["changed","int"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"]],"key":["sk"],"set":{}},{"table":["etl","marks"],"owner":["dim","product"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_3","rows":1,"columns":[["table_name","nvarchar(200)"],["mark_value","int"]],"key":["table_name"],"set":{"mark_value":null}}]}'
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
