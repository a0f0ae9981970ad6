/* JSON
{
  "kind": "reset",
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
The procedure LoadManagement.spReset does the work, on ODS.Customer.
There is NO UNDO for this.
*/
/* Steps
Call the procedure | LoadManagement.spReset | -1
*/
-- ODS.Customer: keep no load. Remove 3 loads.
-- Delete 5 versions.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to NULL.
-- The procedure LoadManagement.spReset does the work, on ODS.Customer.
-- There is NO UNDO for this.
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

IF CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME()) <> N'warehouse'
    THROW 57704, N'loadrewind: other database', 1;
-- Stop if a load has been planned or started.
IF (SELECT COUNT(*) FROM "LoadManagement"."LoadLog" AS t
    WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."LoadStatus" IN (N'RUNNING', N'PLANNED')) > 0
    THROW 57702, N'loadrewind: load running', 1;
-- Stop if a load has come or gone since this plan was made.
IF (SELECT CASE WHEN COUNT_BIG(*) = 5
    AND MAX(t."ETL_Date") = CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END)
        = CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND MAX(t."Customer_RowID") = 5
    THEN 0 ELSE 1 END
    FROM "ODS"."Customer" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- With @Execute = 0, LoadManagement.spReset prints:
-- | SET XACT_ABORT, QUOTED_IDENTIFIER ON;
-- | SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;
-- | SET NUMERIC_ROUNDABORT OFF;
-- | BEGIN TRANSACTION;
-- | -- 1. Empty the table
-- | TRUNCATE TABLE "ODS"."Customer";
-- | -- 4. Clear the watermark
-- | UPDATE LoadManagement.UsedTables SET LatestRecord = NULL WHERE UPPER(COALESCE(NULLIF(ActualTableName, N''), CONCAT(Source, N'_', SourceSchema, N'_', SourceTable))) IN (N'ODS.CUSTOMER', N'CUSTOMER') AND DeltaColumn <> N'';
-- | COMMIT TRANSACTION;
DECLARE @table nvarchar(1024) = N'Customer', @user nvarchar(4000) = N'dba';
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
EXEC LoadManagement.spReset @Execute = 1, @HIS_TABLE = @table,
    @AppUser = @user;
GO
