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
  "checks": []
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
-- Drop the undo copies older than 0 days (actions: 5). Their records stay.
--
-- loadrewind purge on warehouse, by dba.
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'purge', N'[]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
COMMIT TRANSACTION;
GO

-- The work, all in one transaction.
DECLARE @locked int, @seed decimal(38);
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
BEGIN TRANSACTION;
IF NOT EXISTS (SELECT 1 FROM loadrewind.actions AS a
    WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND a.status = 'Running')
    THROW 57703, N'loadrewind: already run', 1;

-- 1. Drop the undo copies: 00000006-0000-4000-8000-000000000000.
IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE N'%undo_000000060000_%'
    AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000'))
    THROW 57701, N'loadrewind: stale plan', 1;
DROP TABLE "loadrewind"."undo_000000060000_1";
DROP TABLE "loadrewind"."undo_000000060000_2";
DROP TABLE "loadrewind"."undo_000000060000_3";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000006-0000-4000-8000-000000000000';
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Drop the undo copies', N'00000006-0000-4000-8000-000000000000', NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Drop the undo copies: 00000005-0000-4000-8000-000000000000.
IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE N'%undo_000000050000_%'
    AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000'))
    THROW 57701, N'loadrewind: stale plan', 1;
DROP TABLE "loadrewind"."undo_000000050000_1";
DROP TABLE "loadrewind"."undo_000000050000_2";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000005-0000-4000-8000-000000000000';
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Drop the undo copies', N'00000005-0000-4000-8000-000000000000', NULL, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Drop the undo copies: 00000004-0000-4000-8000-000000000000.
IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE N'%undo_000000040000_%'
    AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000'))
    THROW 57701, N'loadrewind: stale plan', 1;
DROP TABLE "loadrewind"."undo_000000040000_1";
DROP TABLE "loadrewind"."undo_000000040000_2";
DROP TABLE "loadrewind"."undo_000000040000_3";
DROP TABLE "loadrewind"."undo_000000040000_4";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000004-0000-4000-8000-000000000000';
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Drop the undo copies', N'00000004-0000-4000-8000-000000000000', NULL, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Drop the undo copies: 00000003-0000-4000-8000-000000000000.
IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE N'%undo_000000030000_%'
    AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000'))
    THROW 57701, N'loadrewind: stale plan', 1;
DROP TABLE "loadrewind"."undo_000000030000_1";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000003-0000-4000-8000-000000000000';
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    SYSUTCDATETIME(), N'Drop the undo copies', N'00000003-0000-4000-8000-000000000000', NULL, NULL);
RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Drop the undo copies: 00000002-0000-4000-8000-000000000000.
IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.manifest LIKE N'%undo_000000020000_%'
    AND a.number > (SELECT n.number FROM loadrewind.actions AS n WHERE n.id = N'00000006-0000-4000-8000-000000000000'))
    THROW 57701, N'loadrewind: stale plan', 1;
DROP TABLE "loadrewind"."undo_000000020000_1";
DROP TABLE "loadrewind"."undo_000000020000_2";
UPDATE loadrewind.actions SET purged_at = SYSUTCDATETIME() WHERE id = N'00000002-0000-4000-8000-000000000000';
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    SYSUTCDATETIME(), N'Drop the undo copies', N'00000002-0000-4000-8000-000000000000', NULL, NULL);
RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[],"changes":[]}'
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
