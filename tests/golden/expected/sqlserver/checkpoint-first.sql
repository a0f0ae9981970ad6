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
  "checks": [],
  "sha256": "<hash>"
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
/* Review
loadrewind checkpoint on warehouse, planned by dba.
Take the checkpoint c1.
mart.tag: copy it to a new shadow (rows: 2).
mart.item: copy it to a new shadow (rows: 3).
Loaders wait until it is done.
It takes about 70 bytes more in the journal.
Depending on mart.item: mart.tag (foreign key).
It stops, and changes nothing, if: a checkpoint was taken or dropped; this login cannot see or lock
  every row; columns, triggers or foreign keys have changed; this is another database; the journal
  has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- Take the checkpoint c1.
-- mart.tag: copy it to a new shadow (rows: 2).
-- mart.item: copy it to a new shadow (rows: 3).
-- Loaders wait until it is done.
-- It takes about 70 bytes more in the journal.
-- Depending on mart.item: mart.tag (foreign key).
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; this login cannot see or lock
--   every row; columns, triggers or foreign keys have changed; this is another database; the journal
--   has a newer format; it has run before.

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

-- ---- Locks and guards ----
-- 1. Lock and compare with the plan.
EXEC @locked = sp_getapplock N'mart.item', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "mart"."item" WITH (TABLOCK, HOLDLOCK);
EXEC @locked = sp_getapplock N'mart.tag', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "mart"."tag" WITH (TABLOCK, HOLDLOCK);
SET @stop = N'loadrewind: blocked: ' +
    CAST((SELECT MIN(CONCAT(REPLACE(v.name, '"', ''), N': what this login cannot see or lock: expected nothing, found ',
        b.kind, N' ', b.detail))
    FROM (VALUES (N'"mart"."tag"', N'0'), (N'"mart"."item"', N'1')) AS v(name, expected) CROSS APPLY (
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
    FROM (VALUES (N'"mart"."tag"', N'2 columns, fingerprint 1217806869'),
        (N'"mart"."item"', N'3 columns, fingerprint -2474041703')) AS v(name, expected) OUTER APPLY (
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

-- 2. Take the checkpoint: mart.tag.
SET @stop = N'loadrewind: stale plan: mart.tag: action that recorded it last: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT N'none' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag'
            AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag')), 'none') AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SELECT t."item", t."tag"
INTO "loadrewind"."shadow_aaaaaaaaaaaa_2_1"
FROM "mart"."tag" AS t
WHERE 1 = 1;
SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, t."item", t."tag"
INTO "loadrewind"."changes_aaaaaaaaaaaa_2_1"
FROM "loadrewind"."shadow_aaaaaaaaaaaa_2_1" AS t
WHERE 1 = 0;
CREATE CLUSTERED INDEX "loadrewind_aaaaaaaaaaaa_2_1" ON "loadrewind"."changes_aaaaaaaaaaaa_2_1" (loadrewind_state);
INSERT INTO loadrewind.shadows VALUES (N'aaaaaaaaaaaa_2_1', N'mart', N'tag',
    N'{"table":["mart","tag"],"columns":[["item","bigint",true],["tag","nvarchar(200)",true]],"key":[]}');
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 1, 0, N'aaaaaaaaaaaa_2_1', N'checkpoint', N'c1', NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), t.inserted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT_BIG(*) AS inserted, 0 AS changed, 0 AS deleted FROM "loadrewind"."shadow_aaaaaaaaaaaa_2_1") AS t;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Take the checkpoint: mart.item.
SET @stop = N'loadrewind: stale plan: mart.item: action that recorded it last: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT N'none' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = N'mart' AND o.owner_name = N'item'
            AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = N'mart' AND o.owner_name = N'item')), 'none') AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SELECT CAST(t."id" AS bigint) AS "id", t."code", t."price"
INTO "loadrewind"."shadow_aaaaaaaaaaaa_1_1"
FROM "mart"."item" AS t
WHERE 1 = 1;
CREATE UNIQUE CLUSTERED INDEX loadrewind_key ON "loadrewind"."shadow_aaaaaaaaaaaa_1_1" ("id");
SELECT 0 AS loadrewind_state, 0 AS loadrewind_sign, CAST(t."id" AS bigint) AS "id", t."code", t."price"
INTO "loadrewind"."changes_aaaaaaaaaaaa_1_1"
FROM "loadrewind"."shadow_aaaaaaaaaaaa_1_1" AS t
WHERE 1 = 0;
CREATE CLUSTERED INDEX "loadrewind_aaaaaaaaaaaa_1_1" ON "loadrewind"."changes_aaaaaaaaaaaa_1_1" (loadrewind_state);
INSERT INTO loadrewind.shadows VALUES (N'aaaaaaaaaaaa_1_1', N'mart', N'item',
    N'{"table":["mart","item"],"columns":[["id","bigint",false],["code","nvarchar(200)",false],["price","int",true]],"key":["id"]}');
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 1, 0, N'aaaaaaaaaaaa_1_1', N'checkpoint', N'c1', NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), t.inserted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT_BIG(*) AS inserted, 0 AS changed, 0 AS deleted FROM "loadrewind"."shadow_aaaaaaaaaaaa_1_1") AS t;
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Take the checkpoint', N'mart.tag', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Take the checkpoint', N'mart.item', NULL, NULL);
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
