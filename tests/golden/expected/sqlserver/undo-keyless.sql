/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000005-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "dim.note",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2024-03-02 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 1,
      "restore": 1,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-02 02:00:05"
      ],
      "dependents": []
    }
  ],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load. Close 1 version. Put back 1 version.
Undo the rollback 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Close versions again | dim.note | 1
Put versions back | dim.note | 1
*/
/* Review
loadrewind undo on warehouse, planned by dba.
dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load. Close 1 version. Put back 1 version.
Undo the rollback 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a load has come or gone; this login cannot see or lock every row;
  columns, triggers or foreign keys have changed; this is another database; the journal has a newer
  format; it has run before; rows have come or gone; the rows to change are not as planned.

2. Close versions again: dim.note, 1 row.
The rows are those that the action 00000005 changed, and kept in this copy.
DELETE t FROM "dim"."note" AS t
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000050000_2" AS c))
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."body" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_to" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."is_current" AS varbinary(max))), 2), '-'))
    IN (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."body" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."valid_from" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6)) AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(1 AS bit) AS varbinary(max))), 2), '-'))
    FROM "loadrewind"."undo_000000050000_2" AS c);
There is no key, so identical rows went too. Those that are to stay return.
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1" AS c;
The rows are those that the action 00000005 changed, and kept in this copy.
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_000000050000_2" AS c;
3. Put versions back: dim.note, 1 row.
The rows are those that the action 00000005 changed, and kept in this copy.
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_000000050000_1" AS c;

SHA-256 of the script: <hash>
*/
-- loadrewind undo on warehouse, planned by dba.
-- dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load. Close 1 version. Put back 1 version.
-- Undo the rollback 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
-- Can be undone.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a load has come or gone; this login cannot see or lock every row;
--   columns, triggers or foreign keys have changed; this is another database; the journal has a newer
--   format; it has run before; rows have come or gone; the rows to change are not as planned.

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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'undo', N'["dim.note"]',
    N'dba', SUSER_SNAME(), NULL, NULL, N'00000005-0000-4000-8000-000000000000', 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dim.note',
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
EXEC @locked = sp_getapplock N'dim.note', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "dim"."note" WITH (TABLOCKX, HOLDLOCK);
SET @stop = N'loadrewind: blocked: ' +
    CAST((SELECT MIN(CONCAT(REPLACE(v.name, '"', ''), N': what this login cannot see or lock: expected nothing, found ',
        b.kind, N' ', b.detail))
    FROM (VALUES (N'"dim"."note"', N'0')) AS v(name, expected) CROSS APPLY (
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
    FROM (VALUES (N'"dim"."note"', N'4 columns, fingerprint 5486458114')) AS v(name, expected) OUTER APPLY (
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
SET @stop = N'loadrewind: stale plan: dim.note: rows: expected 2, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 2) FROM "dim"."note" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: dim.note: rows: expected 2, newest stamp 2024-03-01 02:00:05, newest end none; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CONVERT(varchar(40), t.newest_stamp, 121), 'none') +
        N', newest end ' + ISNULL(CONVERT(varchar(40), t.newest_end, 121), 'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."valid_from") AS newest_stamp,
        MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END) AS newest_end
        FROM "dim"."note" AS t) AS t
    WHERE CASE WHEN t.total = 2 AND t.newest_stamp = CAST('2024-03-01T02:00:05' AS datetime2(6)) AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- ---- Work on dim.note ----
-- 2. Close versions again: dim.note, 1 row.
-- There is no key, so identical rows that are to stay are set aside.
SELECT t."body", t."valid_from", t."valid_to", t."is_current"
INTO "loadrewind"."undo_aaaaaaaaaaaa_spare1"
FROM (SELECT t."body", t."valid_from", t."valid_to", t."is_current",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY w.n) - w.n AS loadrewind_spare
FROM "dim"."note" AS t
CROSS JOIN (SELECT s.signature, COUNT_BIG(*) AS n
    FROM (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."body" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."valid_from" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6)) AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(1 AS bit) AS varbinary(max))), 2), '-')) AS signature FROM "loadrewind"."undo_000000050000_2" AS c) AS s
    GROUP BY s.signature) AS w
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000050000_2" AS c))
    AND w.signature = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."body" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_to" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."is_current" AS varbinary(max))), 2), '-'))) AS t
WHERE t.loadrewind_spare > 0;
-- The rows are those that the action 00000005 changed, and kept in this copy.
-- >>>
DELETE t FROM "dim"."note" AS t
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000050000_2" AS c))
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."body" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_to" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."is_current" AS varbinary(max))), 2), '-'))
    IN (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."body" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."valid_from" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6)) AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(1 AS bit) AS varbinary(max))), 2), '-'))
    FROM "loadrewind"."undo_000000050000_2" AS c);
-- <<<
SET @stop = N'loadrewind: stale plan: dim.note: rows changed by "Close versions again": expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT 1 + (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1") AS expected,
        ROWCOUNT_BIG() AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
-- There is no key, so identical rows went too. Those that are to stay return.
-- >>>
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: dim.note: rows changed by "Close versions again": expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1") AS expected,
        ROWCOUNT_BIG() AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare1";
-- The rows are those that the action 00000005 changed, and kept in this copy.
-- >>>
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_000000050000_2" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: dim.note: rows changed by "Close versions again": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Put versions back: dim.note, 1 row.
-- The rows are those that the action 00000005 changed, and kept in this copy.
-- >>>
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_000000050000_1" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: dim.note: rows changed by "Put versions back": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Close versions again', N'dim.note', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Put versions back', N'dim.note', 1, NULL);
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
        N'{"targets":[{"table":["dim","note"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-01 02:00:05",' +
            N'"newest_after":"2024-03-02 02:00:05","rows_before":2,"rows_after":3,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"loads":[]}],' +
            N'"changes":[{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000050000_2","rows":1,' +
            N'"columns":[["body","nvarchar(200)"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"],["is_current","bit"]],"key":[],' +
            N'"set":{"valid_to":"2999-01-01 00:00:00","is_current":"1"}},{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":true,' +
            N'"copy":"undo_000000050000_1","rows":1,"columns":[["body","nvarchar(200)"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"],["is_current","bit"]],' +
            N'"key":[],"set":{}}]}')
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
-- "engine":"SQL Server","database":"warehouse",
-- "user":"dba","login":"<login>","undoes":"00000005-0000-4000-8000-000000000000",
-- "tables":[["dim","note"]]}
-- Seal: <hash>
