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
  "checks": [],
  "sha256": "<hash>"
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
/* Review
loadrewind checkpoint on warehouse, planned by dba.
mart.item: drop all of its checkpoints. There is NO UNDO for this.
mart.tag: drop all of its checkpoints. There is NO UNDO for this.
It stops, and changes nothing, if: a checkpoint was taken or dropped; this is another database; the
  journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- mart.item: drop all of its checkpoints. There is NO UNDO for this.
-- mart.tag: drop all of its checkpoints. There is NO UNDO for this.
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; this is another database; the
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'checkpoint', N'["mart.item","mart.tag"]',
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

-- 1. Drop checkpoints: mart.item.
SET @stop = N'loadrewind: stale plan: mart.item: action that recorded it last: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT N'00000008-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = N'mart' AND o.owner_name = N'item'
            AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = N'mart' AND o.owner_name = N'item')), 'none') AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_1_1' AND number < 2147483647;
DROP TABLE "loadrewind"."shadow_000000070000_1_1";
DROP TABLE "loadrewind"."changes_000000070000_1_1";
DELETE FROM loadrewind.shadows WHERE id = N'000000070000_1_1';
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Drop checkpoints: mart.tag.
SET @stop = N'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT N'00000008-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag'
            AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag')), 'none') AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_2_1' AND number < 2147483647;
DROP TABLE "loadrewind"."shadow_000000070000_2_1";
DROP TABLE "loadrewind"."changes_000000070000_2_1";
DELETE FROM loadrewind.shadows WHERE id = N'000000070000_2_1';
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Drop checkpoints', N'mart.item', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Drop checkpoints', N'mart.tag', NULL, NULL);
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
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"checkpoint","undoable":false,
-- "engine":"SQL Server","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
