/* JSON
{
  "kind": "reset",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 302,
  "undoes": null,
  "tables": [
    {
      "name": "ODS.Customer",
      "layout": "yres",
      "shape": "versioned",
      "evidence": "loader",
      "assumes": [],
      "keeps": null,
      "delete": 5,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-03 02:00:05",
        "2024-03-02 02:00:05",
        "2024-03-01 02:00:05"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
ODS.Customer: keep no load. Remove 3 loads.
Delete 5 versions.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
Can be undone: the copy takes about 302 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | ODS.Customer | 5
Empty the table | ODS.Customer | 5
Keep a copy | LoadManagement.UsedTables | 1
Set the watermark | LoadManagement.UsedTables | 1
*/
-- ODS.Customer: keep no load. Remove 3 loads.
-- Delete 5 versions.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
-- Can be undone: the copy takes about 302 bytes.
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'reset', N'["ODS.Customer"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'Customer', N'dba',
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
IF (SELECT COUNT_BIG(*) FROM "ODS"."Customer") <> 5
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"ODS"."Customer"')) <> 8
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
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"ODS"."Customer"'), (N'"LoadManagement"."SurrogateKeys"'),
        (N'"LoadManagement"."UsedTables"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if the identity counter has moved.
IF (SELECT IDENT_CURRENT(N'"ODS"."Customer"') - CASE WHEN pg_catalog.pg_sequence_last_value((SELECT d.objid FROM pg_catalog.pg_depend AS d
    WHERE d.refobjid = OBJECT_ID(N'"ODS"."Customer"') AND d.refobjsubid > 0 AND CAST(d.deptype AS varchar(1)) = 'i'
    AND d.objid IN (SELECT s.seqrelid FROM pg_catalog.pg_sequence AS s))) IS NULL THEN IDENT_INCR(N'"ODS"."Customer"') ELSE 0 END) <> 5
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Keep a copy: ODS.Customer, 5 rows.
SELECT CAST(t."Customer_RowID" AS bigint) AS "Customer_RowID", t."Id",
    t."Name", t."Modified", t."ETL_Date", t."ETL_EndDate",
    t."IsCurrent", t."KeyHash"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "ODS"."Customer" AS t
WHERE 1 = 1;
IF (SELECT CASE WHEN COUNT_BIG(*) = 5
    AND MAX(t."ETL_Date") = CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END)
        = CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND MAX(t."Customer_RowID") = 5
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Keep a copy', N'ODS.Customer', 5, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Empty the table: ODS.Customer, 5 rows.
TRUNCATE TABLE "ODS"."Customer";
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Empty the table', N'ODS.Customer', 5, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Keep a copy: LoadManagement.UsedTables, 1 row.
SELECT t."Source", t."SourceSchema", t."SourceTable",
    t."ActualTableName", t."LatestRecord"
INTO "loadrewind"."undo_aaaaaaaaaaaa_2"
FROM "LoadManagement"."UsedTables" AS t
WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
    AND t."LatestRecord" = N'2024-03-02T14:00:00';
IF (SELECT CASE WHEN COUNT_BIG(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    SYSUTCDATETIME(), N'Keep a copy', N'LoadManagement.UsedTables', 1, NULL);
RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Set the watermark: LoadManagement.UsedTables, 1 row.
UPDATE t SET "LatestRecord" = NULL
FROM "LoadManagement"."UsedTables" AS t
WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
    AND t."LatestRecord" = N'2024-03-02T14:00:00';
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    SYSUTCDATETIME(), N'Set the watermark', N'LoadManagement.UsedTables', 1, NULL);
RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 5,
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
    manifest = N'{"targets":[{"table":["ODS","Customer"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-03 02:00:05","rows_before":5,"rows_after":0,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"old_watermark":"2024-03-02T14:00:00","loads":[{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"succeeded","inserted":2,"closed":1,"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"},{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"succeeded","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05","last_end":"2024-03-02 02:00:05"},{"id":"2024-03-01 02:00:05","time":"2024-03-01 02:00:05","status":"succeeded","inserted":2,"closed":0,"order":[1709258405,0],"first":[1709258405,0],"at":[1709258405,0],"starts":["2024-03-01 02:00:05"],"ends":[],"last_start":"2024-03-01 02:00:05"}]}],"changes":[{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":5,"columns":[["Customer_RowID","bigint"],["Id","int"],["Name","nvarchar(200)"],["Modified","datetime2(6)"],["ETL_Date","datetime2(6)"],["ETL_EndDate","datetime2(6)"],["IsCurrent","int"],["KeyHash","varbinary(64)"]],"key":["Customer_RowID"],"set":{},"counter":"5"},{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,"columns":[["Source","nvarchar(128)"],["SourceSchema","nvarchar(128)"],["SourceTable","nvarchar(128)"],["ActualTableName","nvarchar(128)"],["LatestRecord","nvarchar(400)"]],"key":["Source","SourceSchema","SourceTable","ActualTableName"],"set":{"LatestRecord":null}}]}'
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
