/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "undoes": null,
  "tables": [
    {
      "name": "ODS.Customer",
      "layout": "yres",
      "shape": "versioned",
      "evidence": "loader",
      "assumes": [],
      "keeps": "2024-03-02 02:00:05",
      "delete": 2,
      "reopen": 1,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "2024-03-03 02:00:05"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load.
Delete 2 versions. Reopen 1 version.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
The procedure LoadManagement.spRollback does the work, on ODS.Customer.
There is NO UNDO for this.
*/
/* Steps
Call the procedure | LoadManagement.spRollback | -1
*/
-- ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load.
-- Delete 2 versions. Reopen 1 version.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to
--   2024-03-01T12:30:00.
-- The procedure LoadManagement.spRollback does the work, on ODS.Customer.
-- There is NO UNDO for this.
--
-- loadrewind rollback on warehouse, by dba.
-- To run this script: sqlcmd -b -f 65001 -S SERVER -d DATABASE -i FILE
-- Leave out -f 65001 with the Go edition of sqlcmd.

SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT ON;
SET CONCAT_NULL_YIELDS_NULL, XACT_ABORT, NOCOUNT ON;
SET QUOTED_IDENTIFIER ON;
SET IMPLICIT_TRANSACTIONS OFF;
SET NUMERIC_ROUNDABORT OFF;
SET LOCK_TIMEOUT 5000;
GO

IF CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME()) <> N'warehouse'
    THROW 57704, N'loadrewind: other database', 1;
-- Stop if a load has been planned or started.
IF (SELECT COUNT(*) FROM "LoadManagement"."LoadLog" AS t
    WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."LoadStatus" IN (N'RUNNING', N'PLANNED')) > 0
    THROW 57702, N'loadrewind: load running', 1;
-- Stop if a load has been logged as failed since.
IF (SELECT COUNT(*) FROM "LoadManagement"."LoadLog" AS t
    WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."LoadStatus" IN (N'FAILED')) > 0
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if a load has come or gone since this plan was made.
IF (SELECT CASE WHEN COUNT_BIG(*) = 5
    AND MAX(t."ETL_Date") = CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END)
        = CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND MAX(t."Customer_RowID") = 5
    THEN 0 ELSE 1 END
    FROM "ODS"."Customer" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- With @Execute = 0, LoadManagement.spRollback prints:
-- | SET XACT_ABORT, QUOTED_IDENTIFIER ON;
-- | SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;
-- | SET NUMERIC_ROUNDABORT OFF;
-- | BEGIN TRANSACTION;
-- | -- 1. Delete surrogate keys
-- | DELETE k FROM LoadManagement.SurrogateKeys AS k WHERE UPPER(k.TableName) IN (N'ODS.CUSTOMER', N'CUSTOMER') AND k."CreatedAt" > CAST('2024-03-02T02:00:05' AS datetime2) AND NOT EXISTS (SELECT 1 FROM "ODS"."Customer" AS t WHERE t.KeyHash = k.hashKey AND (t.ETL_Date <= CAST('2024-03-02T02:00:05' AS datetime2) OR t.ETL_Date IS NULL));
-- | -- 2. Delete versions
-- | DELETE FROM "ODS"."Customer" WHERE ETL_Date > CAST('2024-03-02T02:00:05' AS datetime2);
-- | -- 3. Reopen versions
-- | UPDATE "ODS"."Customer" SET IsCurrent = 1, ETL_EndDate = '2999-01-01T00:00:00' WHERE ETL_EndDate > CAST('2024-03-02T02:00:05' AS datetime2) AND (IsCurrent <> 1 OR IsCurrent IS NULL);
-- | -- 4. Set the watermark
-- | UPDATE LoadManagement.UsedTables SET LatestRecord = (SELECT LEFT(f.v, CASE WHEN f.needed > 19 THEN CASE WHEN f.needed < 19 THEN 19 ELSE f.needed END ELSE 19 END) + N'' FROM (SELECT e.v, LEN(REPLACE(REPLACE(REPLACE(REPLACE(e.v, N'0', N' '), N'.', N' '), N':', N' '), N'T', N' ')) AS needed FROM (SELECT LEFT(REPLACE(g.v, N' ', N'T') + CASE WHEN LEN(g.v) = 19 THEN N'.' ELSE N'' END + N'0000000', 27) AS v FROM (SELECT CONVERT(varchar(27), CAST(MAX(d.v) AS datetime2(7)), 121) AS v FROM (SELECT MAX("Modified") AS v FROM "ODS"."Customer") AS d) AS g) AS e) AS f) WHERE UPPER(COALESCE(NULLIF(ActualTableName, N''), CONCAT(Source, N'_', SourceSchema, N'_', SourceTable))) IN (N'ODS.CUSTOMER', N'CUSTOMER') AND DeltaColumn <> N'';
-- | COMMIT TRANSACTION;
DECLARE @table nvarchar(1024) = N'Customer', @user nvarchar(4000) = N'dba';
DECLARE @boundary datetime2 = CAST('2024-03-02T02:00:05' AS datetime2(6));
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
EXEC LoadManagement.spRollback @Execute = 1, @HIS_TABLE = @table,
    @DateTime = @boundary, @AppUser = @user;
GO
