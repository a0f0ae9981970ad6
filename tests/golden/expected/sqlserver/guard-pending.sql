/* JSON
{
  "kind": "backout",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 42,
  "undoes": null,
  "tables": [
    {
      "name": "fact.refund",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": "5",
      "delete": 2,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "0"
      ],
      "returns": [],
      "dependents": []
    },
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": "5",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "0"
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
fact.refund: keep the load 5. Remove 1 load. Delete 2 rows.
fact.sale: keep the load 5. Remove 1 load. Delete 1 row.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
Can be undone: the copy takes about 42 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | fact.refund | 2
Delete rows | fact.refund | 2
Keep a copy | fact.sale | 1
Delete rows | fact.sale | 1
*/
/* Review
loadrewind backout on warehouse, planned by dba.
fact.refund: keep the load 5. Remove 1 load. Delete 2 rows.
fact.sale: keep the load 5. Remove 1 load. Delete 1 row.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
Can be undone: the copy takes about 42 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: this login cannot see or lock every row; columns, triggers or
  foreign keys have changed; this is another database; the journal has a newer format; it has run
  before; rows have come or gone; the rows to change are not as planned.

== fact.refund ==
3. Delete rows: fact.refund, 2 rows.
DELETE t FROM "fact"."refund" AS t
WHERE (t."job" > 5 OR t."job" = 0);

== fact.sale ==
5. Delete rows: fact.sale, 1 row.
DELETE t FROM "fact"."sale" AS t
WHERE ((t."job" > 5 OR t."job" = 0))
    AND EXISTS (SELECT 1 FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS c WHERE c."id" = t."id");

SHA-256 of the script: <hash>
*/
-- loadrewind backout on warehouse, planned by dba.
-- fact.refund: keep the load 5. Remove 1 load. Delete 2 rows.
-- fact.sale: keep the load 5. Remove 1 load. Delete 1 row.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
-- Can be undone: the copy takes about 42 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: this login cannot see or lock every row; columns, triggers or
--   foreign keys have changed; this is another database; the journal has a newer format; it has run
--   before; rows have come or gone; the rows to change are not as planned.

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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'backout', N'["fact.refund","fact.sale"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'fact.refund', N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', N'fact.sale', N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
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
EXEC @locked = sp_getapplock N'fact.refund', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "fact"."refund" WITH (TABLOCKX, HOLDLOCK);
EXEC @locked = sp_getapplock N'fact.sale', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "fact"."sale" WITH (TABLOCKX, HOLDLOCK);
SET @stop = N'loadrewind: blocked: ' +
    CAST((SELECT MIN(CONCAT(REPLACE(v.name, '"', ''), N': what this login cannot see or lock: expected nothing, found ',
        b.kind, N' ', b.detail))
    FROM (VALUES (N'"fact"."refund"', N'0'), (N'"fact"."sale"', N'1')) AS v(name, expected) CROSS APPLY (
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
    FROM (VALUES (N'"fact"."refund"', N'3 columns, fingerprint 3356645215'),
        (N'"fact"."sale"', N'4 columns, fingerprint 3650757519')) AS v(name, expected) OUTER APPLY (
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
SET @stop = N'loadrewind: stale plan: fact.refund: rows: expected 7, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 7) FROM "fact"."refund" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: fact.sale: rows: expected 7, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 7) FROM "fact"."sale" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- ---- Work on fact.refund ----
-- 2. Keep a copy: fact.refund, 2 rows.
SELECT t."amount", t."job", t."run_id"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "fact"."refund" AS t
WHERE (t."job" > 5 OR t."job" = 0);
SET @stop = N'loadrewind: stale plan: fact.refund: rows for "Delete rows": expected 2, newest stamp 0; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CAST(t.newest_stamp AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."job") AS newest_stamp
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) AS t
    WHERE CASE WHEN t.total = 2 AND t.newest_stamp = 0 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Delete rows: fact.refund, 2 rows.
-- >>>
DELETE t FROM "fact"."refund" AS t
WHERE (t."job" > 5 OR t."job" = 0);
-- <<<
SET @stop = N'loadrewind: stale plan: fact.refund: rows changed by "Delete rows": expected 2, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 2) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- ---- Work on fact.sale ----
-- 4. Keep a copy: fact.sale, 1 row.
SELECT CAST(t."id" AS bigint) AS "id", t."amount", t."job", t."run_id"
INTO "loadrewind"."undo_aaaaaaaaaaaa_2"
FROM "fact"."sale" AS t
WHERE (t."job" > 5 OR t."job" = 0);
SET @stop = N'loadrewind: stale plan: fact.sale: rows for "Delete rows": expected 1, newest stamp 0, highest id 8; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CAST(t.newest_stamp AS nvarchar(99)), N'none') +
        N', highest id ' + ISNULL(CAST(t.highest_id AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."job") AS newest_stamp, MAX(t."id") AS highest_id
        FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = 0 AND t.highest_id = 8 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Delete rows: fact.sale, 1 row.
-- >>>
DELETE t FROM "fact"."sale" AS t
WHERE ((t."job" > 5 OR t."job" = 0))
    AND EXISTS (SELECT 1 FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS c WHERE c."id" = t."id");
-- <<<
SET @stop = N'loadrewind: stale plan: fact.sale: rows changed by "Delete rows": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Keep a copy', N'fact.refund', 2, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Delete rows', N'fact.refund', 2, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Keep a copy', N'fact.sale', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Delete rows', N'fact.sale', 1, NULL);
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 2,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind backout', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400), 0, g.step, COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0;
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 1,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', N'dba',
    N'loadrewind backout', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400), 0, g.step, COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0 AND g.table_name = N'fact.sale';
-- The manifest is what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = (CAST(N'' AS nvarchar(max)) +
        N'{"targets":[{"table":["fact","refund"],"rewinds":true,"keeps_set":false,"base":"5","base_rows":5,"newest_before":"5","newest_after":"5","rows_before":7,' +
            N'"rows_after":5,"unsorted":false,"loads":[]},{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base":"5","base_rows":6,"newest_before":"5",' +
            N'"newest_after":"5","rows_before":7,"rows_after":6,"unsorted":false,"loads":[]}],"changes":[{"table":["fact","refund"],"owner":["fact","refund"],' +
            N'"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":2,"columns":[["amount","int"],["job","int"],["run_id","nvarchar(200)"]],' +
            N'"key":[],"set":{}},{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,' +
            N'"columns":[["id","bigint"],["amount","int"],["job","int"],["run_id","nvarchar(200)"]],"key":["id"],"set":{}}]}')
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
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"backout","undoable":true,
-- "engine":"SQL Server","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["fact","refund"], ["fact","sale"]]}
-- Seal: <hash>
