/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 70,
  "undoes": null,
  "label": "c1",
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
      "dependents": [
        {
          "name": "mart.tag",
          "kind": "foreign key",
          "depth": 1,
          "rebuild": false
        }
      ]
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
Take the checkpoint c1.
mart.tag: copy it to a new shadow (rows: 2).
mart.item: copy it to a new shadow (rows: 3).
Loaders wait until it is done.
It takes about 70 bytes more in the journal.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Take the checkpoint | mart.tag | -1
Take the checkpoint | mart.item | -1
*/
-- Take the checkpoint c1.
-- mart.tag: copy it to a new shadow (rows: 2).
-- mart.item: copy it to a new shadow (rows: 3).
-- Loaders wait until it is done.
-- It takes about 70 bytes more in the journal.
-- Depending on mart.item: mart.tag (foreign key).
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
EXEC sp_getapplock N'loadrewind journal', 'Exclusive', 'Transaction', 5000;
IF SCHEMA_ID('loadrewind') IS NULL EXEC ('CREATE SCHEMA loadrewind');
IF OBJECT_ID('loadrewind.format') IS NULL
    CREATE TABLE loadrewind.format (version int NOT NULL);
IF OBJECT_ID('loadrewind.actions') IS NULL
    CREATE TABLE loadrewind.actions (
        number bigint IDENTITY PRIMARY KEY, id varchar(36) NOT NULL UNIQUE,
        kind varchar(20) NOT NULL, table_names nvarchar(max) NOT NULL,
        app_user nvarchar(max) NOT NULL, db_login nvarchar(256) NULL,
        reason nvarchar(max) NULL, accepted varchar(400) NULL,
        undoes varchar(36) NULL, status varchar(20) NOT NULL,
        error nvarchar(max) NULL, started_at datetime2(3) NOT NULL,
        finished_at datetime2(3) NULL, purged_at datetime2(3) NULL,
        manifest nvarchar(max) NULL);
IF OBJECT_ID('loadrewind.log') IS NULL
    CREATE TABLE loadrewind.log (
        action_id varchar(36) NOT NULL, line int NOT NULL,
        logged_at datetime2(3) NOT NULL, step nvarchar(200) NOT NULL,
        table_name nvarchar(400) NULL, row_count bigint NULL,
        detail nvarchar(max) NULL, PRIMARY KEY (action_id, line));
INSERT INTO loadrewind.format (version)
SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM loadrewind.format);
IF OBJECT_ID('loadrewind.shadows') IS NULL
    CREATE TABLE loadrewind.shadows (
        id varchar(40) NOT NULL PRIMARY KEY, owner_schema nvarchar(128) NOT NULL,
        owner_name nvarchar(128) NOT NULL, definition nvarchar(max) NOT NULL);
IF OBJECT_ID('loadrewind.states') IS NULL
    CREATE TABLE loadrewind.states (
        shadow varchar(40) NOT NULL, number int NOT NULL, parent int NOT NULL,
        kind varchar(20) NOT NULL, label nvarchar(200) NULL, run nvarchar(max) NULL,
        action_id varchar(36) NOT NULL, backouts varchar(max) NOT NULL, watermarks int NOT NULL,
        watermark nvarchar(max) NULL, recorded_at datetime2(3) NOT NULL,
        row_count bigint NOT NULL, inserted bigint NOT NULL, changed bigint NOT NULL,
        deleted bigint NOT NULL, PRIMARY KEY (shadow, number));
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

-- 1. Lock and compare with the plan.
EXEC @locked = sp_getapplock N'mart.item', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "mart"."item" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "mart"."item" DROP CONSTRAINT loadrewind_lock;
EXEC @locked = sp_getapplock N'mart.tag', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "mart"."tag" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "mart"."tag" DROP CONSTRAINT loadrewind_lock;
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"mart"."item"')) <> 3
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"mart"."tag"')) <> 2
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if columns, triggers or foreign keys have changed.
IF (SELECT CASE WHEN COUNT(*) = 2 AND COUNT(CASE WHEN s.structure IN (
    N'"mart"."item" -2474041703', N'"mart"."tag" 1217806869') THEN 1 END) = 2 THEN 0 ELSE 1 END
    FROM (SELECT CAST(CONCAT(v.name, N' ', (SELECT SUM(CAST(pg_catalog.hashtext(d.item) AS bigint)) FROM (
        SELECT pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d)) AS nvarchar(max)) AS structure
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"mart"."tag"'), (N'"mart"."item"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Take the checkpoint: mart.tag.
-- Stop if a checkpoint was taken or dropped since this plan was made.
IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
    WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag'
    AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag')), '') <> N''
    THROW 57701, N'loadrewind: stale plan', 1;
SELECT t."item", t."tag"
INTO "loadrewind"."shadow_aaaaaaaaaaaa_2_1"
FROM "mart"."tag" AS t
WHERE 1 = 1;
SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, t."item", t."tag"
INTO "loadrewind"."changes_aaaaaaaaaaaa_2_1"
FROM "loadrewind"."shadow_aaaaaaaaaaaa_2_1" AS t
WHERE 1 = 0;
CREATE INDEX "loadrewind_aaaaaaaaaaaa_2_1" ON "loadrewind"."changes_aaaaaaaaaaaa_2_1" (loadrewind_state);
INSERT INTO loadrewind.shadows VALUES (N'aaaaaaaaaaaa_2_1', N'mart', N'tag',
    N'{"table":["mart","tag"],"columns":[["item","bigint",true],["tag","nvarchar(200)",true]],"key":[]}');
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 1, 0, N'aaaaaaaaaaaa_2_1', N'checkpoint', N'c1', NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), t.inserted,
    t.inserted, t.changed, t.deleted
FROM (SELECT (SELECT COUNT_BIG(*) FROM "loadrewind"."shadow_aaaaaaaaaaaa_2_1") AS inserted, 0 AS changed, 0 AS deleted) AS t;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Take the checkpoint', N'mart.tag', NULL, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Take the checkpoint: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
    WHERE o.owner_schema = N'mart' AND o.owner_name = N'item'
    AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = N'mart' AND o.owner_name = N'item')), '') <> N''
    THROW 57701, N'loadrewind: stale plan', 1;
SELECT CAST(t."id" AS bigint) AS "id", t."code", t."price"
INTO "loadrewind"."shadow_aaaaaaaaaaaa_1_1"
FROM "mart"."item" AS t
WHERE 1 = 1;
CREATE UNIQUE INDEX loadrewind_key ON "loadrewind"."shadow_aaaaaaaaaaaa_1_1" ("id");
SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, CAST(t."id" AS bigint) AS "id", t."code", t."price"
INTO "loadrewind"."changes_aaaaaaaaaaaa_1_1"
FROM "loadrewind"."shadow_aaaaaaaaaaaa_1_1" AS t
WHERE 1 = 0;
CREATE INDEX "loadrewind_aaaaaaaaaaaa_1_1" ON "loadrewind"."changes_aaaaaaaaaaaa_1_1" (loadrewind_state);
INSERT INTO loadrewind.shadows VALUES (N'aaaaaaaaaaaa_1_1', N'mart', N'item',
    N'{"table":["mart","item"],"columns":[["id","bigint",false],["code","nvarchar(200)",false],["price","int",true]],"key":["id"]}');
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 1, 0, N'aaaaaaaaaaaa_1_1', N'checkpoint', N'c1', NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), t.inserted,
    t.inserted, t.changed, t.deleted
FROM (SELECT (SELECT COUNT_BIG(*) FROM "loadrewind"."shadow_aaaaaaaaaaaa_1_1") AS inserted, 0 AS changed, 0 AS deleted) AS t;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Take the checkpoint', N'mart.item', NULL, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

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
