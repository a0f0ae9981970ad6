/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "undoes": null,
  "label": null,
  "tables": [
    {
      "name": "mart.item",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": null,
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [],
      "returns": [],
      "dependents": []
    },
    {
      "name": "mart.tag",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": null,
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
mart.item: drop all of its checkpoints. There is NO UNDO for this.
mart.tag: drop all of its checkpoints. There is NO UNDO for this.
*/
/* Steps
Drop checkpoints | mart.item | -1
Drop checkpoints | mart.tag | -1
*/
-- mart.item: drop all of its checkpoints. There is NO UNDO for this.
-- mart.tag: drop all of its checkpoints. There is NO UNDO for this.
--
-- loadrewind checkpoint on warehouse, by dba.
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'checkpoint', N'["mart.item","mart.tag"]',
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

-- 1. Drop checkpoints: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
    WHERE o.owner_schema = N'mart' AND o.owner_name = N'item'
    AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = N'mart' AND o.owner_name = N'item')), '') <> N'00000008-0000-4000-8000-000000000000'
    THROW 57701, N'loadrewind: stale plan', 1;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_1_1' AND number < 2147483647;
DROP TABLE "loadrewind"."shadow_000000070000_1_1";
DROP TABLE "loadrewind"."changes_000000070000_1_1";
DELETE FROM loadrewind.shadows WHERE id = N'000000070000_1_1';
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Drop checkpoints', N'mart.item', NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Drop checkpoints: mart.tag.
-- Stop if a checkpoint was taken or dropped since this plan was made.
IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
    WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag'
    AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag')), '') <> N'00000008-0000-4000-8000-000000000000'
    THROW 57701, N'loadrewind: stale plan', 1;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_2_1' AND number < 2147483647;
DROP TABLE "loadrewind"."shadow_000000070000_2_1";
DROP TABLE "loadrewind"."changes_000000070000_2_1";
DELETE FROM loadrewind.shadows WHERE id = N'000000070000_2_1';
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Drop checkpoints', N'mart.tag', NULL, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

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
