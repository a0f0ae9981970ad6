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
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": "1",
      "delete": 4,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "4",
        "3",
        "2"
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
fact.sale: keep the load 1. Remove 3 loads. Delete 4 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
There is NO UNDO for this.
*/
/* Steps
Lock and compare with the plan | - | -1
Delete rows | fact.sale | 4
Restore the identity counter | fact.sale | -1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
fact.sale: keep the load 1. Remove 3 loads. Delete 4 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
There is NO UNDO for this.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: this login cannot see or lock every row; columns, triggers or
  foreign keys have changed; this is another database; the journal has a newer format; it has run
  before; the rows to change are not as planned; rows have come or gone.

2. Delete rows: fact.sale, 4 rows.
Few rows stay, so they were set aside in undo_aaaaaaaaaaaa_1. Gone for good are the rows where
| t."job" > 1
TRUNCATE TABLE "fact"."sale";
SET IDENTITY_INSERT "fact"."sale" ON;
INSERT INTO "fact"."sale" ("id", "amount", "job", "run_id")
SELECT c."id", c."amount", c."job", c."run_id"
FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS c;
3. Restore the identity counter: fact.sale.
SET @seed = 6 + (SELECT CASE WHEN c.last_value IS NULL THEN CAST(c.increment_value AS decimal(38)) ELSE 0 END
    FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."sale"'));
DBCC CHECKIDENT (N'"fact"."sale"', RESEED, @seed) WITH NO_INFOMSGS;

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- fact.sale: keep the load 1. Remove 3 loads. Delete 4 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
-- There is NO UNDO for this.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: this login cannot see or lock every row; columns, triggers or
--   foreign keys have changed; this is another database; the journal has a newer format; it has run
--   before; the rows to change are not as planned; rows have come or gone.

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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'rollback', N'["fact.sale"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'fact.sale', N'dba',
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
EXEC @locked = sp_getapplock N'fact.sale', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "fact"."sale" WITH (TABLOCKX, HOLDLOCK);
SET @stop = N'loadrewind: blocked: ' +
    CAST((SELECT MIN(CONCAT(REPLACE(v.name, '"', ''), N': what this login cannot see or lock: expected nothing, found ',
        b.kind, N' ', b.detail))
    FROM (VALUES (N'"fact"."sale"', N'0')) AS v(name, expected) CROSS APPLY (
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
    FROM (VALUES (N'"fact"."sale"', N'4 columns, fingerprint 3650757519')) AS v(name, expected) OUTER APPLY (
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
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- ---- Work on fact.sale ----
-- 2. Delete rows: fact.sale, 4 rows.
SET @stop = N'loadrewind: stale plan: fact.sale: rows for "Delete rows": expected 4, newest stamp 4, highest id 6; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CAST(t.newest_stamp AS nvarchar(99)), N'none') +
        N', highest id ' + ISNULL(CAST(t.highest_id AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."job") AS newest_stamp, MAX(t."id") AS highest_id
        FROM "fact"."sale" AS t
        WHERE t."job" > 1) AS t
    WHERE CASE WHEN t.total = 4 AND t.newest_stamp = 4 AND t.highest_id = 6 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SELECT CAST(t."id" AS bigint) AS "id", t."amount", t."job", t."run_id"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "fact"."sale" AS t
WHERE CASE WHEN t."job" > 1 THEN 0 ELSE 1 END = 1;
SET @stop = N'loadrewind: stale plan: fact.sale: rows that stay: expected 2, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 2) FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
-- Few rows stay, so they were set aside in undo_aaaaaaaaaaaa_1. Gone for good are the rows where
-- | t."job" > 1
-- >>>
TRUNCATE TABLE "fact"."sale";
-- <<<
-- >>>
SET IDENTITY_INSERT "fact"."sale" ON;
INSERT INTO "fact"."sale" ("id", "amount", "job", "run_id")
SELECT c."id", c."amount", c."job", c."run_id"
FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: fact.sale: rows changed by "Delete rows": expected 2, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 2) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET IDENTITY_INSERT "fact"."sale" OFF;
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_1";
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Restore the identity counter: fact.sale.
-- >>>
SET @seed = 6 + (SELECT CASE WHEN c.last_value IS NULL THEN CAST(c.increment_value AS decimal(38)) ELSE 0 END
    FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."sale"'));
DBCC CHECKIDENT (N'"fact"."sale"', RESEED, @seed) WITH NO_INFOMSGS;
-- <<<
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Delete rows', N'fact.sale', 4, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Restore the identity counter', N'fact.sale', NULL, NULL);
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 4,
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
        N'{"targets":[{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base":"1","base_rows":2,"newest_before":"4","newest_after":"1","rows_before":6,' +
            N'"rows_after":2,"unsorted":false,"loads":[{"id":"4","status":"unknown","inserted":1,"closed":0,"run":"c","order":[4,0],"first":[0,0],"at":[0,0],' +
            N'"starts":["4"],"ends":[],"last_start":"4"},{"id":"3","status":"unknown","inserted":1,"closed":0,"run":"b","order":[3,0],"first":[0,0],"at":[0,0],' +
            N'"starts":["3"],"ends":[],"last_start":"3"},{"id":"2","status":"unknown","inserted":2,"closed":0,"run":"b","order":[2,0],"first":[0,0],"at":[0,0],' +
            N'"starts":["2"],"ends":[],"last_start":"2"}]}],"changes":[]}')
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
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":false,
-- "engine":"SQL Server","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["fact","sale"]]}
-- Seal: <hash>
