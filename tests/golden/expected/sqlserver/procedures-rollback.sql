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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
Evidence: loader, whose own metadata says that it only adds and closes rows.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
The procedure LoadManagement.spRollback does the work, on ODS.Customer.
There is NO UNDO for this.
*/
/* Steps
Call the procedure | LoadManagement.spRollback | -1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
Evidence: loader, whose own metadata says that it only adds and closes rows.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
The procedure LoadManagement.spRollback does the work, on ODS.Customer.
There is NO UNDO for this.
It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
  a second; a load has come or gone; a load has been planned or started; a load has failed since;
  this is another database.

-- With @Execute = 0, LoadManagement.spRollback prints:
-- | SET XACT_ABORT, QUOTED_IDENTIFIER ON;
-- | SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;
-- | SET NUMERIC_ROUNDABORT OFF;
-- | BEGIN TRANSACTION;
-- | -- 1. Delete surrogate keys
-- | DELETE k FROM LoadManagement.SurrogateKeys AS k WHERE UPPER(k.TableName) IN (N'ODS.CUSTOMER', N'CUSTOMER') AND
--   k."CreatedAt" > CAST('2024-03-02T02:00:05' AS datetime2) AND NOT EXISTS (SELECT 1 FROM "ODS"."Customer" AS t WHERE
--   t.KeyHash = k.hashKey AND (t.ETL_Date <= CAST('2024-03-02T02:00:05' AS datetime2) OR t.ETL_Date IS NULL));
-- | -- 2. Delete versions
-- | DELETE FROM "ODS"."Customer" WHERE ETL_Date > CAST('2024-03-02T02:00:05' AS datetime2);
-- | -- 3. Reopen versions
-- | UPDATE "ODS"."Customer" SET IsCurrent = 1, ETL_EndDate = '2999-01-01T00:00:00' WHERE ETL_EndDate > CAST('2024-03-02T02:00:05' AS datetime2) AND (IsCurrent <> 1 OR IsCurrent IS NULL);
-- | -- 4. Set the watermark
-- | UPDATE LoadManagement.UsedTables SET LatestRecord = (SELECT LEFT(f.v, CASE WHEN f.needed > 19 THEN CASE WHEN
--   f.needed < 19 THEN 19 ELSE f.needed END ELSE 19 END) + N'' FROM (SELECT e.v,
--   LEN(REPLACE(REPLACE(REPLACE(REPLACE(e.v, N'0', N' '), N'.', N' '), N':', N' '), N'T', N' ')) AS needed FROM (SELECT
--   LEFT(REPLACE(g.v, N' ', N'T') + CASE WHEN LEN(g.v) = 19 THEN N'.' ELSE N'' END + N'0000000', 27) AS v FROM (SELECT
--   CONVERT(varchar(27), CAST(MAX(d.v) AS datetime2(7)), 121) AS v FROM (SELECT MAX("Modified") AS v FROM
--   "ODS"."Customer") AS d) AS g) AS e) AS f) WHERE UPPER(COALESCE(NULLIF(ActualTableName, N''), CONCAT(Source, N'_',
--   SourceSchema, N'_', SourceTable))) IN (N'ODS.CUSTOMER', N'CUSTOMER') AND DeltaColumn <> N'';
-- | COMMIT TRANSACTION;
DECLARE @table nvarchar(1024) = N'Customer', @user nvarchar(4000) = N'dba';
DECLARE @boundary datetime2 = CAST('2024-03-02T02:00:05' AS datetime2(6));
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
EXEC LoadManagement.spRollback @Execute = 1, @HIS_TABLE = @table,
    @DateTime = @boundary, @AppUser = @user;

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
-- Evidence: loader, whose own metadata says that it only adds and closes rows.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
-- The procedure LoadManagement.spRollback does the work, on ODS.Customer.
-- There is NO UNDO for this.
-- It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
--   a second; a load has come or gone; a load has been planned or started; a load has failed since;
--   this is another database.

-- The statements between >>> and <<< change the warehouse. The rest is guards, copies and records.
-- To run it: sqlcmd -b -f 65001 -S SERVER -d DATABASE -i FILE
-- Leave out -f 65001 with the Go edition of sqlcmd.

-- ==== Settings ====
SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT ON;
SET CONCAT_NULL_YIELDS_NULL, XACT_ABORT, NOCOUNT ON;
SET QUOTED_IDENTIFIER ON;
SET IMPLICIT_TRANSACTIONS OFF;
SET NUMERIC_ROUNDABORT OFF;
SET LOCK_TIMEOUT 5000;
GO

-- ==== The guards, and the call ====
DECLARE @stop nvarchar(2048);
SET @stop = N'loadrewind: other database: this connection: database: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT N'warehouse' AS expected,
        CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME()) AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57704, @stop, 1;
SET @stop = N'loadrewind: stale plan: ODS.Customer: watermark: expected 2024-03-02T14:00:00, found ' +
    CAST((SELECT CASE WHEN COUNT(CASE WHEN t."LatestRecord" = N'2024-03-02T14:00:00' THEN 1 END) = 0
        THEN COALESCE(MAX(ISNULL(CAST(CAST(t."LatestRecord" AS nvarchar(max)) AS nvarchar(99)), N'none')), 'no row') END
    FROM "LoadManagement"."UsedTables" AS t WHERE t."Source" = N'ERP'
        AND t."SourceSchema" = N'dbo'
        AND t."SourceTable" = N'Cust'
        AND t."ActualTableName" = N'Customer') AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: ODS.Customer: rows: expected 5, newest stamp 2024-03-03 02:00:05, newest end 2024-03-03 02:00:05, highest id 5; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CONVERT(varchar(40), t.newest_stamp, 121), 'none') +
        N', newest end ' + ISNULL(CONVERT(varchar(40), t.newest_end, 121), 'none') + N', highest id ' +
        ISNULL(CAST(t.highest_id AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."ETL_Date") AS newest_stamp,
        MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END) AS newest_end,
        MAX(t."Customer_RowID") AS highest_id
        FROM "ODS"."Customer" AS t) AS t
    WHERE CASE WHEN t.total = 5 AND t.newest_stamp = CAST('2024-03-03T02:00:05' AS datetime2(6)) AND t.newest_end = CAST('2024-03-03T02:00:05' AS datetime2(6)) AND
        t.highest_id = 5 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: load running: ODS.Customer: planned or running loads in LoadManagement.LoadLog: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM "LoadManagement"."LoadLog" AS t
    WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
        AND t."LoadStatus" IN (N'RUNNING', N'PLANNED')) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57702, @stop, 1;
SET @stop = N'loadrewind: stale plan: ODS.Customer: failed loads in LoadManagement.LoadLog: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM "LoadManagement"."LoadLog" AS t
    WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
        AND t."LoadStatus" IN (N'FAILED')) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
-- >>>
-- With @Execute = 0, LoadManagement.spRollback prints:
-- | SET XACT_ABORT, QUOTED_IDENTIFIER ON;
-- | SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;
-- | SET NUMERIC_ROUNDABORT OFF;
-- | BEGIN TRANSACTION;
-- | -- 1. Delete surrogate keys
-- | DELETE k FROM LoadManagement.SurrogateKeys AS k WHERE UPPER(k.TableName) IN (N'ODS.CUSTOMER', N'CUSTOMER') AND
--   k."CreatedAt" > CAST('2024-03-02T02:00:05' AS datetime2) AND NOT EXISTS (SELECT 1 FROM "ODS"."Customer" AS t WHERE
--   t.KeyHash = k.hashKey AND (t.ETL_Date <= CAST('2024-03-02T02:00:05' AS datetime2) OR t.ETL_Date IS NULL));
-- | -- 2. Delete versions
-- | DELETE FROM "ODS"."Customer" WHERE ETL_Date > CAST('2024-03-02T02:00:05' AS datetime2);
-- | -- 3. Reopen versions
-- | UPDATE "ODS"."Customer" SET IsCurrent = 1, ETL_EndDate = '2999-01-01T00:00:00' WHERE ETL_EndDate > CAST('2024-03-02T02:00:05' AS datetime2) AND (IsCurrent <> 1 OR IsCurrent IS NULL);
-- | -- 4. Set the watermark
-- | UPDATE LoadManagement.UsedTables SET LatestRecord = (SELECT LEFT(f.v, CASE WHEN f.needed > 19 THEN CASE WHEN
--   f.needed < 19 THEN 19 ELSE f.needed END ELSE 19 END) + N'' FROM (SELECT e.v,
--   LEN(REPLACE(REPLACE(REPLACE(REPLACE(e.v, N'0', N' '), N'.', N' '), N':', N' '), N'T', N' ')) AS needed FROM (SELECT
--   LEFT(REPLACE(g.v, N' ', N'T') + CASE WHEN LEN(g.v) = 19 THEN N'.' ELSE N'' END + N'0000000', 27) AS v FROM (SELECT
--   CONVERT(varchar(27), CAST(MAX(d.v) AS datetime2(7)), 121) AS v FROM (SELECT MAX("Modified") AS v FROM
--   "ODS"."Customer") AS d) AS g) AS e) AS f) WHERE UPPER(COALESCE(NULLIF(ActualTableName, N''), CONCAT(Source, N'_',
--   SourceSchema, N'_', SourceTable))) IN (N'ODS.CUSTOMER', N'CUSTOMER') AND DeltaColumn <> N'';
-- | COMMIT TRANSACTION;
DECLARE @table nvarchar(1024) = N'Customer', @user nvarchar(4000) = N'dba';
DECLARE @boundary datetime2 = CAST('2024-03-02T02:00:05' AS datetime2(6));
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
EXEC LoadManagement.spRollback @Execute = 1, @HIS_TABLE = @table,
    @DateTime = @boundary, @AppUser = @user;
-- <<<
GO

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":false,"whole":false,
-- "engine":"SQL Server","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["ODS","Customer"]]}
-- Seal: <hash>
