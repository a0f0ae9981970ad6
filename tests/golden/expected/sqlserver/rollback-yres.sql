/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 228,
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
Can be undone: the copy takes about 228 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | ODS.Customer | 2
Delete versions | ODS.Customer | 2
Keep a copy | ODS.Customer | 1
Reopen versions | ODS.Customer | 1
Keep a copy | LoadManagement.SurrogateKeys | 1
Delete surrogate keys | LoadManagement.SurrogateKeys | 1
Keep a copy | LoadManagement.UsedTables | 1
Set the watermark | LoadManagement.UsedTables | 1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
Evidence: loader, whose own metadata says that it only adds and closes rows.
ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
Can be undone: the copy takes about 228 bytes.
Reason: it's bad
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
  a second; a load has been planned or started; a load has failed since; this login cannot see or
  lock every row; columns, triggers or foreign keys have changed; this is another database; the
  journal has a newer format; it has run before; rows have come or gone; the rows to change are not
  as planned.

3. Delete versions: ODS.Customer, 2 rows.
DELETE t FROM "ODS"."Customer" AS t
WHERE t."ETL_Date" > CAST('2024-03-02T02:00:05' AS datetime2(6));
5. Reopen versions: ODS.Customer, 1 row.
UPDATE t SET "ETL_EndDate" = CAST('2999-01-01T00:00:00' AS datetime2(6)),
    "IsCurrent" = 1
FROM "ODS"."Customer" AS t
WHERE t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6));
7. Delete surrogate keys: LoadManagement.SurrogateKeys, 1 row.
DELETE t FROM "LoadManagement"."SurrogateKeys" AS t
WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."CreatedAt" > CAST('2024-03-01T02:00:05' AS datetime2(6));
9. Set the watermark: LoadManagement.UsedTables, 1 row.
UPDATE t SET "LatestRecord" = N'2024-03-01T12:30:00'
FROM "LoadManagement"."UsedTables" AS t
WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
    AND t."LatestRecord" = N'2024-03-02T14:00:00';

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- ODS.Customer: keep the load 2024-03-02 02:00:05. Remove 1 load. Delete 2 versions. Reopen 1 version.
-- Evidence: loader, whose own metadata says that it only adds and closes rows.
-- ODS.Customer: the watermark goes from 2024-03-02T14:00:00 to 2024-03-01T12:30:00.
-- Can be undone: the copy takes about 228 bytes.
-- Reason: it's bad
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a watermark has moved; a key would lose its current row, or gain
--   a second; a load has been planned or started; a load has failed since; this login cannot see or
--   lock every row; columns, triggers or foreign keys have changed; this is another database; the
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'rollback', N'["ODS.Customer"]',
    N'dba', SUSER_SNAME(), N'it''s bad', NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'Customer',
    CAST('2024-03-02T02:00:05' AS datetime2(6)), N'dba',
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
EXEC @locked = sp_getapplock N'ODS.Customer', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "ODS"."Customer" WITH (TABLOCKX, HOLDLOCK);
SET @stop = N'loadrewind: blocked: ' +
    CAST((SELECT MIN(CONCAT(REPLACE(v.name, '"', ''), N': what this login cannot see or lock: expected nothing, found ',
        b.kind, N' ', b.detail))
    FROM (VALUES (N'"ODS"."Customer"', N'0'),
        (N'"LoadManagement"."SurrogateKeys"', N'1'),
        (N'"LoadManagement"."UsedTables"', N'2')) AS v(name, expected) CROSS APPLY (
        SELECT 'hides', 'VIEW DEFINITION'
        WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
        UNION ALL SELECT 'hides', 'UNMASK'
        WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(v.name) AND m.is_masked = 1)
            AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
        UNION ALL SELECT 'filtered', ''
        FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
        WHERE p.target_object_id = OBJECT_ID(v.name) AND p.predicate_type = 0 AND y.is_enabled = 1
        UNION ALL SELECT 'lockless', ''
        FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(v.name) AND o.is_memory_optimized = 1) AS b(kind, detail)) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57705, @stop, 1;
SET @stop = N'loadrewind: stale plan: ' +
    CAST((SELECT MIN(REPLACE(s.name, '"', '') + ': columns, triggers and foreign keys: expected ' +
        s.expected + '; found ' + s.structure)
    FROM (SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
        SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
    FROM (VALUES (N'"ODS"."Customer"', N'8 columns, fingerprint 3798848392'),
        (N'"LoadManagement"."SurrogateKeys"', N'5 columns, fingerprint 3153663154'),
        (N'"LoadManagement"."UsedTables"', N'9 columns, fingerprint 5317290135')) AS v(name, expected) OUTER APPLY (
        SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
        FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
        UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
        FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
        WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
        UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
        FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
        ) AS d(is_column, item)
    GROUP BY v.name, v.expected) AS s
    WHERE s.structure <> s.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: ODS.Customer: rows: expected 5, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 5) FROM "ODS"."Customer" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: ODS.Customer: watermark: expected 2024-03-02T14:00:00, found ' +
    CAST((SELECT CASE WHEN COUNT(CASE WHEN t."LatestRecord" = N'2024-03-02T14:00:00' THEN 1 END) = 0
        THEN COALESCE(MAX(ISNULL(CAST(CAST(t."LatestRecord" AS nvarchar(max)) AS nvarchar(99)), N'none')), 'no row') END
    FROM "LoadManagement"."UsedTables" AS t WHERE t."Source" = N'ERP'
        AND t."SourceSchema" = N'dbo'
        AND t."SourceTable" = N'Cust'
        AND t."ActualTableName" = N'Customer') AS nvarchar(2048));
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
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- ---- Work on ODS.Customer ----
-- 2. Keep a copy: ODS.Customer, 2 rows.
SELECT CAST(t."Customer_RowID" AS bigint) AS "Customer_RowID", t."Id",
    t."Name", t."Modified", t."ETL_Date", t."ETL_EndDate",
    t."IsCurrent", t."KeyHash"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "ODS"."Customer" AS t
WHERE t."ETL_Date" > CAST('2024-03-02T02:00:05' AS datetime2(6));
SET @stop = N'loadrewind: stale plan: ODS.Customer: rows for "Delete versions": expected 2, newest stamp 2024-03-03 02:00:05, newest end none, highest id 5; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CONVERT(varchar(40), t.newest_stamp, 121), 'none') +
        N', newest end ' + ISNULL(CONVERT(varchar(40), t.newest_end, 121), 'none') + N', highest id ' +
        ISNULL(CAST(t.highest_id AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."ETL_Date") AS newest_stamp,
        MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END) AS newest_end,
        MAX(t."Customer_RowID") AS highest_id
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) AS t
    WHERE CASE WHEN t.total = 2 AND t.newest_stamp = CAST('2024-03-03T02:00:05' AS datetime2(6)) AND t.newest_end IS NULL AND t.highest_id = 5 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Delete versions: ODS.Customer, 2 rows.
-- >>>
DELETE t FROM "ODS"."Customer" AS t
WHERE t."ETL_Date" > CAST('2024-03-02T02:00:05' AS datetime2(6));
-- <<<
SET @stop = N'loadrewind: stale plan: ODS.Customer: rows changed by "Delete versions": expected 2, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 2) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Keep a copy: ODS.Customer, 1 row.
SELECT CAST(t."Customer_RowID" AS bigint) AS "Customer_RowID", t."Id",
    t."Name", t."Modified", t."ETL_Date", t."ETL_EndDate",
    t."IsCurrent", t."KeyHash"
INTO "loadrewind"."undo_aaaaaaaaaaaa_2"
FROM "ODS"."Customer" AS t
WHERE t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6));
SET @stop = (CAST(N'' AS nvarchar(max)) +
    N'loadrewind: stale plan: ODS.Customer: rows for "Reopen versions": expected 1, newest stamp 2024-03-01 02:00:05, newest end 2024-03-03 02:00:05,' +
        N' highest id 2; found ') +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CONVERT(varchar(40), t.newest_stamp, 121), 'none') +
        N', newest end ' + ISNULL(CONVERT(varchar(40), t.newest_end, 121), 'none') + N', highest id ' +
        ISNULL(CAST(t.highest_id AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."ETL_Date") AS newest_stamp,
        MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END) AS newest_end,
        MAX(t."Customer_RowID") AS highest_id
        FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = CAST('2024-03-01T02:00:05' AS datetime2(6)) AND t.newest_end = CAST('2024-03-03T02:00:05' AS datetime2(6)) AND
        t.highest_id = 2 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Reopen versions: ODS.Customer, 1 row.
-- >>>
UPDATE t SET "ETL_EndDate" = CAST('2999-01-01T00:00:00' AS datetime2(6)),
    "IsCurrent" = 1
FROM "ODS"."Customer" AS t
WHERE t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6));
-- <<<
SET @stop = N'loadrewind: stale plan: ODS.Customer: rows changed by "Reopen versions": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- 6. Keep a copy: LoadManagement.SurrogateKeys, 1 row.
SELECT CAST(t."intKey" AS bigint) AS "intKey", t."hashKey",
    t."jsonKey", t."TableName", t."CreatedAt"
INTO "loadrewind"."undo_aaaaaaaaaaaa_3"
FROM "LoadManagement"."SurrogateKeys" AS t
WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."CreatedAt" > CAST('2024-03-01T02:00:05' AS datetime2(6));
SET @stop = N'loadrewind: stale plan: LoadManagement.SurrogateKeys: rows for "Delete surrogate keys": expected 1, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 1) FROM "loadrewind"."undo_aaaaaaaaaaaa_3" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done6 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 6 done', 0, 1) WITH NOWAIT;

-- 7. Delete surrogate keys: LoadManagement.SurrogateKeys, 1 row.
-- >>>
DELETE t FROM "LoadManagement"."SurrogateKeys" AS t
WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."CreatedAt" > CAST('2024-03-01T02:00:05' AS datetime2(6));
-- <<<
SET @stop = N'loadrewind: stale plan: LoadManagement.SurrogateKeys: rows changed by "Delete surrogate keys": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done7 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 7 done', 0, 1) WITH NOWAIT;

-- 8. Keep a copy: LoadManagement.UsedTables, 1 row.
SELECT t."Source", t."SourceSchema", t."SourceTable",
    t."ActualTableName", t."LatestRecord"
INTO "loadrewind"."undo_aaaaaaaaaaaa_4"
FROM "LoadManagement"."UsedTables" AS t
WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
    AND t."LatestRecord" = N'2024-03-02T14:00:00';
SET @stop = N'loadrewind: stale plan: LoadManagement.UsedTables: rows for "Set the watermark": expected 1, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 1) FROM "loadrewind"."undo_aaaaaaaaaaaa_4" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done8 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 8 done', 0, 1) WITH NOWAIT;

-- 9. Set the watermark: LoadManagement.UsedTables, 1 row.
-- >>>
UPDATE t SET "LatestRecord" = N'2024-03-01T12:30:00'
FROM "LoadManagement"."UsedTables" AS t
WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
    AND t."LatestRecord" = N'2024-03-02T14:00:00';
-- <<<
SET @stop = N'loadrewind: stale plan: LoadManagement.UsedTables: rows changed by "Set the watermark": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done9 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 9 done', 0, 1) WITH NOWAIT;

-- ---- Guards on the result ----
SET @stop = N'loadrewind: stale plan: ODS.Customer: keys with a current row: expected 2, current rows 2; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', current rows ' + ISNULL(CAST(t.current_rows AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, COALESCE(SUM(t.n), 0) AS current_rows
        FROM (SELECT COUNT_BIG(*) AS n FROM "ODS"."Customer" AS t
            WHERE (t."ETL_EndDate" IS NULL OR NOT (t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))))
            AND t."KeyHash" IS NOT NULL GROUP BY t."KeyHash") AS t) AS t
    WHERE CASE WHEN t.total = 2 AND t.current_rows = 2 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Keep a copy', N'ODS.Customer', 2, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Delete versions', N'ODS.Customer', 2, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Keep a copy', N'ODS.Customer', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Reopen versions', N'ODS.Customer', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, @done6, N'Keep a copy', N'LoadManagement.SurrogateKeys', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, @done7, N'Delete surrogate keys', N'LoadManagement.SurrogateKeys', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8, @done8, N'Keep a copy', N'LoadManagement.UsedTables', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9, @done9, N'Set the watermark', N'LoadManagement.UsedTables', 1, NULL);
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 2,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind rollback', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400), 0, g.step, COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
-- The manifest is what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = (CAST(N'' AS nvarchar(max)) +
        N'{"targets":[{"table":["ODS","Customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-02 02:00:05","base_rows":3,"newest_before":"2024-03-03 02:00:05",' +
            N'"newest_after":"2024-03-02 02:00:05","rows_before":5,"rows_after":3,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],' +
            N'"old_watermark":"2024-03-02T14:00:00","loads":[{"id":"2024-03-03 02:00:05","time":"2024-03-03 02:00:05","status":"succeeded","inserted":2,"closed":1,' +
            N'"order":[1709431205,0],"first":[1709431205,0],"at":[1709431205,0],"starts":["2024-03-03 02:00:05"],"ends":["2024-03-03 02:00:05"],' +
            N'"last_start":"2024-03-03 02:00:05","last_end":"2024-03-03 02:00:05"}]}],"changes":[{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows",' +
            N'"stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":2,"columns":[["Customer_RowID","bigint"],["Id","int"],["Name","nvarchar(200)"],["Modified",' +
            N'"datetime2(6)"],["ETL_Date","datetime2(6)"],["ETL_EndDate","datetime2(6)"],["IsCurrent","int"],["KeyHash","varbinary(64)"]],"key":["Customer_RowID"],' +
            N'"set":{}},{"table":["ODS","Customer"],"owner":["ODS","Customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,' +
            N'"columns":[["Customer_RowID","bigint"],["Id","int"],["Name","nvarchar(200)"],["Modified","datetime2(6)"],["ETL_Date","datetime2(6)"],["ETL_EndDate",' +
            N'"datetime2(6)"],["IsCurrent","int"],["KeyHash","varbinary(64)"]],"key":["Customer_RowID"],"set":{"ETL_EndDate":"2999-01-01 00:00:00","IsCurrent":"1"}},' +
            N'{"table":["LoadManagement","SurrogateKeys"],"owner":["ODS","Customer"],"role":"surrogates","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_3",' +
            N'"rows":1,"columns":[["intKey","bigint"],["hashKey","varbinary(64)"],["jsonKey","nvarchar(max)"],["TableName","nvarchar(260)"],["CreatedAt",' +
            N'"datetime2(6)"]],"key":["intKey"],"set":{}},{"table":["LoadManagement","UsedTables"],"owner":["ODS","Customer"],"role":"watermark","stage":0,' +
            N'"backwards":false,"copy":"undo_aaaaaaaaaaaa_4","rows":1,"columns":[["Source","nvarchar(128)"],["SourceSchema","nvarchar(128)"],["SourceTable",' +
            N'"nvarchar(128)"],["ActualTableName","nvarchar(128)"],["LatestRecord","nvarchar(400)"]],"key":["Source","SourceSchema","SourceTable","ActualTableName"],' +
            N'"set":{"LatestRecord":"2024-03-01T12:30:00"}}]}')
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
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":true,
-- "engine":"SQL Server","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["ODS","Customer"]]}
-- Seal: <hash>
