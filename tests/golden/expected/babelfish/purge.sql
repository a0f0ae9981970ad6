/* JSON
{
  "kind": "purge",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "freed_bytes": 0,
  "undoes": null,
  "tables": [],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
Drop the undo copies older than 0 days (actions: 5). Their records stay.
*/
/* Steps
Drop the undo copies | 00000006-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000005-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000004-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000003-0000-4000-8000-000000000000 | -1
Drop the undo copies | 00000002-0000-4000-8000-000000000000 | -1
*/
/* Review
loadrewind purge on warehouse, planned by dba.
Drop the undo copies older than 0 days (actions: 5). Their records stay.
It stops, and changes nothing, if: a newer action uses those copies; this is another database; the
  journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind purge on warehouse, planned by dba.
-- Drop the undo copies older than 0 days (actions: 5). Their records stay.
-- It stops, and changes nothing, if: a newer action uses those copies; this is another database; the
--   journal has a newer format; it has run before.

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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'purge', N'[]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
COMMIT TRANSACTION;
GO

-- ==== The transaction ====
DECLARE @stop nvarchar(2048), @locked int, @seed decimal(38);
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
BEGIN TRANSACTION;
SET @stop = N'loadrewind: already run: loadrewind.actions: status of this action: expected Running, found ' +
    CAST(NULLIF(COALESCE((SELECT a.status FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa'), 'none'), 'Running') AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57703, @stop, 1;

-- 1. Drop the undo copies: 00000006-0000-4000-8000-000000000000.
SET @stop = N'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM loadrewind.actions AS t
    WHERE t.manifest LIKE N'%undo_000000060000_%'
        AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000')) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DROP TABLE "loadrewind"."undo_000000060000_1";
DROP TABLE "loadrewind"."undo_000000060000_2";
DROP TABLE "loadrewind"."undo_000000060000_3";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000006-0000-4000-8000-000000000000';
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Drop the undo copies: 00000005-0000-4000-8000-000000000000.
SET @stop = N'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM loadrewind.actions AS t
    WHERE t.manifest LIKE N'%undo_000000050000_%'
        AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000')) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DROP TABLE "loadrewind"."undo_000000050000_1";
DROP TABLE "loadrewind"."undo_000000050000_2";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000005-0000-4000-8000-000000000000';
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Drop the undo copies: 00000004-0000-4000-8000-000000000000.
SET @stop = N'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM loadrewind.actions AS t
    WHERE t.manifest LIKE N'%undo_000000040000_%'
        AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000')) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DROP TABLE "loadrewind"."undo_000000040000_1";
DROP TABLE "loadrewind"."undo_000000040000_2";
DROP TABLE "loadrewind"."undo_000000040000_3";
DROP TABLE "loadrewind"."undo_000000040000_4";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000004-0000-4000-8000-000000000000';
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Drop the undo copies: 00000003-0000-4000-8000-000000000000.
SET @stop = N'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM loadrewind.actions AS t
    WHERE t.manifest LIKE N'%undo_000000030000_%'
        AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000')) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DROP TABLE "loadrewind"."undo_000000030000_1";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000003-0000-4000-8000-000000000000';
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Drop the undo copies: 00000002-0000-4000-8000-000000000000.
SET @stop = N'loadrewind: stale plan: loadrewind.actions: newer actions that use these copies: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM loadrewind.actions AS t
    WHERE t.manifest LIKE N'%undo_000000020000_%'
        AND t.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000')) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DROP TABLE "loadrewind"."undo_000000020000_1";
DROP TABLE "loadrewind"."undo_000000020000_2";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000002-0000-4000-8000-000000000000';
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Drop the undo copies', N'00000006-0000-4000-8000-000000000000', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Drop the undo copies', N'00000005-0000-4000-8000-000000000000', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Drop the undo copies', N'00000004-0000-4000-8000-000000000000', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Drop the undo copies', N'00000003-0000-4000-8000-000000000000', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Drop the undo copies', N'00000002-0000-4000-8000-000000000000', NULL, NULL);
-- The manifest is what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[],"changes":[]}'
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
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"purge","undoable":false,
-- "engine":"Babelfish","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[]}
-- Seal: <hash>
