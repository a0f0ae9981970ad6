/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000004-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "ODS.Customer",
      "layout": "yres",
      "shape": "versioned",
      "evidence": "loader",
      "assumes": [],
      "keeps": "2024-03-03 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 2,
      "restore": 3,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05"
      ],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
ODS.Customer: keep the load 2024-03-03 02:00:05. Bring back 2 loads.
Close 2 versions. Put back 3 versions.
Undo the rollback 00000004-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Set the watermark | LoadManagement.UsedTables | 1
Put surrogate keys back | LoadManagement.SurrogateKeys | 1
Close versions again | ODS.Customer | 2
Put versions back | ODS.Customer | 3
*/
-- ODS.Customer: keep the load 2024-03-03 02:00:05. Bring back 2 loads.
-- Close 2 versions. Put back 3 versions.
-- Undo the rollback 00000004-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'undo', N'["ODS.Customer"]',
    N'dba', SUSER_SNAME(), NULL, NULL, N'00000004-0000-4000-8000-000000000000', 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'Customer',
    CAST('2024-03-03T02:00:05' AS datetime2(6)), N'dba',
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
EXEC @locked = sp_getapplock N'ODS.Customer', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "ODS"."Customer" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "ODS"."Customer" DROP CONSTRAINT loadrewind_lock;
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT_BIG(*) FROM "ODS"."Customer") <> 2
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"ODS"."Customer"')) <> 8
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if a load has come or gone since this plan was made.
IF (SELECT CASE WHEN COUNT_BIG(*) = 2
    AND MAX(t."ETL_Date") = CAST('2024-03-01T02:00:05' AS datetime2(6))
    AND MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END)
        IS NULL
    AND MAX(t."Customer_RowID") = 2
    THEN 0 ELSE 1 END
    FROM "ODS"."Customer" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if a load has been planned or started.
IF (SELECT COUNT(*) FROM "LoadManagement"."LoadLog" AS t
    WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."LoadStatus" IN (N'RUNNING', N'PLANNED')) > 0
    THROW 57702, N'loadrewind: load running', 1;
-- Stop if columns, triggers or foreign keys have changed.
IF (SELECT CASE WHEN COUNT(*) = 3 AND COUNT(CASE WHEN s.structure IN (
    N'"LoadManagement"."SurrogateKeys" 3153663154',
        N'"LoadManagement"."UsedTables" 5317290135',
        N'"ODS"."Customer" 3798848392') THEN 1 END) = 3 THEN 0 ELSE 1 END
    FROM (SELECT CAST(CONCAT(v.name, N' ', (SELECT SUM(CAST(pg_catalog.hashtext(d.item) AS bigint)) FROM (
        SELECT pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d)) AS nvarchar(max)) AS structure
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"LoadManagement"."UsedTables"'),
        (N'"LoadManagement"."SurrogateKeys"'), (N'"ODS"."Customer"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if rows have come that these would double.
IF EXISTS (SELECT 1 FROM "LoadManagement"."SurrogateKeys" AS t
    WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]') AND t."hashKey" IN (SELECT c."hashKey" FROM "loadrewind"."undo_000000040000_3" AS c))
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Set the watermark: LoadManagement.UsedTables, 1 row.
UPDATE t SET "LatestRecord" = c."LatestRecord"
FROM "LoadManagement"."UsedTables" AS t, "loadrewind"."undo_000000040000_4" AS c
WHERE t."Source" = c."Source"
    AND t."SourceSchema" = c."SourceSchema"
    AND t."SourceTable" = c."SourceTable"
    AND t."ActualTableName" = c."ActualTableName"
    AND pg_catalog.md5(pg_catalog.format('%L', t."Source") + ',' +
    pg_catalog.format('%L', t."SourceSchema") + ',' +
    pg_catalog.format('%L', t."SourceTable") + ',' +
    pg_catalog.format('%L', t."ActualTableName") + ',' +
    pg_catalog.format('%L', t."LatestRecord"))
    = pg_catalog.md5(pg_catalog.format('%L', c."Source") + ',' +
    pg_catalog.format('%L', c."SourceSchema") + ',' +
    pg_catalog.format('%L', c."SourceTable") + ',' +
    pg_catalog.format('%L', c."ActualTableName") + ',' +
    pg_catalog.format('%L', CAST(N'2024-02-28T11:00:00' AS nvarchar(400))));
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Set the watermark', N'LoadManagement.UsedTables', 1, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Put surrogate keys back: LoadManagement.SurrogateKeys, 1 row.
SET IDENTITY_INSERT "LoadManagement"."SurrogateKeys" ON;
INSERT INTO "LoadManagement"."SurrogateKeys" ("intKey", "hashKey", "jsonKey", "TableName", "CreatedAt")
SELECT c."intKey", c."hashKey", c."jsonKey", c."TableName",
    c."CreatedAt"
FROM "loadrewind"."undo_000000040000_3" AS c;
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
SET IDENTITY_INSERT "LoadManagement"."SurrogateKeys" OFF;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Put surrogate keys back', N'LoadManagement.SurrogateKeys', 1, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Close versions again: ODS.Customer, 2 rows.
UPDATE t SET "ETL_EndDate" = c."ETL_EndDate", "IsCurrent" = c."IsCurrent"
FROM "ODS"."Customer" AS t, "loadrewind"."undo_000000040000_2" AS c
WHERE t."Customer_RowID" = c."Customer_RowID"
    AND pg_catalog.md5(pg_catalog.format('%L', t."Customer_RowID") + ',' +
    pg_catalog.format('%L', t."Id") + ',' +
    pg_catalog.format('%L', t."Name") + ',' +
    pg_catalog.format('%L', t."Modified") + ',' +
    pg_catalog.format('%L', t."ETL_Date") + ',' +
    pg_catalog.format('%L', t."ETL_EndDate") + ',' +
    pg_catalog.format('%L', t."IsCurrent") + ',' +
    pg_catalog.format('%L', t."KeyHash"))
    = pg_catalog.md5(pg_catalog.format('%L', c."Customer_RowID") + ',' +
    pg_catalog.format('%L', c."Id") + ',' +
    pg_catalog.format('%L', c."Name") + ',' +
    pg_catalog.format('%L', c."Modified") + ',' +
    pg_catalog.format('%L', c."ETL_Date") + ',' +
    pg_catalog.format('%L', CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6))) + ',' +
    pg_catalog.format('%L', CAST(1 AS int)) + ',' +
    pg_catalog.format('%L', c."KeyHash"));
IF ROWCOUNT_BIG() <> 2 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    SYSUTCDATETIME(), N'Close versions again', N'ODS.Customer', 2, NULL);
RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Put versions back: ODS.Customer, 3 rows.
SET IDENTITY_INSERT "ODS"."Customer" ON;
INSERT INTO "ODS"."Customer" ("Customer_RowID", "Id", "Name", "Modified", "ETL_Date",
    "ETL_EndDate", "IsCurrent", "KeyHash")
SELECT c."Customer_RowID", c."Id", c."Name", c."Modified",
    c."ETL_Date", c."ETL_EndDate", c."IsCurrent", c."KeyHash"
FROM "loadrewind"."undo_000000040000_1" AS c;
IF ROWCOUNT_BIG() <> 3 THROW 57701, N'loadrewind: stale plan', 1;
SET IDENTITY_INSERT "ODS"."Customer" OFF;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    SYSUTCDATETIME(), N'Put versions back', N'ODS.Customer', 3, NULL);
RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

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
    manifest = N'{"targets":[{"table":["ODS","Customer"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-01 02:00:05","newest_after":"2024-03-03 02:00:05","rows_before":2,"rows_after":5,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"loads":[]}],"changes":[{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark","stage":0,"backwards":true,"copy":"undo_000000040000_4","rows":1,"columns":[["Source","nvarchar(128)"],["SourceSchema","nvarchar(128)"],["SourceTable","nvarchar(128)"],["ActualTableName","nvarchar(128)"],["LatestRecord","nvarchar(400)"]],"key":["Source","SourceSchema","SourceTable","ActualTableName"],"set":{"LatestRecord":"2024-02-28T11:00:00"}},{"table":["LoadManagement","SurrogateKeys"],"owner":["ODS","Customer"],"role":"surrogates","stage":0,"backwards":true,"copy":"undo_000000040000_3","rows":1,"columns":[["intKey","bigint"],["hashKey","varbinary(64)"],["jsonKey","nvarchar(max)"],["TableName","nvarchar(260)"],["CreatedAt","datetime2(6)"]],"key":["intKey"],"set":{}},{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000040000_2","rows":2,"columns":[["Customer_RowID","bigint"],["Id","int"],["Name","nvarchar(200)"],["Modified","datetime2(6)"],["ETL_Date","datetime2(6)"],["ETL_EndDate","datetime2(6)"],["IsCurrent","int"],["KeyHash","varbinary(64)"]],"key":["Customer_RowID"],"set":{"ETL_EndDate":"2999-01-01 00:00:00","IsCurrent":"1"}},{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000040000_1","rows":3,"columns":[["Customer_RowID","bigint"],["Id","int"],["Name","nvarchar(200)"],["Modified","datetime2(6)"],["ETL_Date","datetime2(6)"],["ETL_EndDate","datetime2(6)"],["IsCurrent","int"],["KeyHash","varbinary(64)"]],"key":["Customer_RowID"],"set":{}}]}'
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
