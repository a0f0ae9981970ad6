/* JSON
{
  "kind": "checkpoint",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 86,
  "undoes": null,
  "label": "c2",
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
Take the checkpoint c2.
mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
Loaders wait until it is done.
It takes about 86 bytes more in the journal.
Keep the newest 1 checkpoints of each table, and drop older ones.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Take the checkpoint | mart.tag | -1
Drop checkpoints | mart.tag | -1
Take the checkpoint | mart.item | -1
Drop checkpoints | mart.item | -1
*/
/* Review
loadrewind checkpoint on warehouse, planned by dba.
Take the checkpoint c2.
mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
Loaders wait until it is done.
It takes about 86 bytes more in the journal.
Keep the newest 1 checkpoints of each table, and drop older ones.
Depending on mart.item: mart.tag (foreign key).
It stops, and changes nothing, if: a checkpoint was taken or dropped; a checkpoint has lost or
  gained rows; this login cannot see or lock every row; columns, triggers or foreign keys have
  changed; this is another database; the journal has a newer format; it has run before.

SHA-256 of the script: <hash>
*/
-- loadrewind checkpoint on warehouse, planned by dba.
-- Take the checkpoint c2.
-- mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
-- mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
-- Loaders wait until it is done.
-- It takes about 86 bytes more in the journal.
-- Keep the newest 1 checkpoints of each table, and drop older ones.
-- Depending on mart.item: mart.tag (foreign key).
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; a checkpoint has lost or
--   gained rows; this login cannot see or lock every row; columns, triggers or foreign keys have
--   changed; this is another database; the journal has a newer format; it has run before.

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
    FROM (SELECT N'00000007-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag'
            AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag')), 'none') AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
INSERT INTO "loadrewind"."changes_000000070000_2_1"
SELECT 2, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS loadrewind_row
        FROM (SELECT t.* FROM (SELECT 1 AS loadrewind_sign, t."item", t."tag"
        FROM "mart"."tag" AS t WHERE 1 = 1
            UNION ALL SELECT -1 AS loadrewind_sign, t."item", t."tag"
            FROM "loadrewind"."shadow_000000070000_2_1" AS t WHERE 1 = 1) AS t
        WHERE HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) IN (SELECT u.signature
            FROM (SELECT 1 AS sign, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS signature FROM "mart"."tag" AS t
                UNION ALL SELECT -1, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) FROM "loadrewind"."shadow_000000070000_2_1" AS t) AS u
            GROUP BY u.signature HAVING SUM(u.sign) <> 0)) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t;
TRUNCATE TABLE "loadrewind"."shadow_000000070000_2_1";
INSERT INTO "loadrewind"."shadow_000000070000_2_1"
SELECT t."item", t."tag" FROM "mart"."tag" AS t;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, N'000000070000_2_1', N'checkpoint', N'c2', NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = N'000000070000_2_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
FROM (SELECT * FROM "loadrewind"."changes_000000070000_2_1" AS t WHERE t.loadrewind_state = 2) AS t) AS t) AS t;
SET @stop = N'loadrewind: stale plan: mart.tag: rows, by its checkpoints: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = N'000000070000_2_1' AND s.number = 2) AS expected,
        (SELECT COUNT_BIG(*) FROM "mart"."tag" AS t) AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Drop checkpoints: mart.tag.
DELETE t FROM "loadrewind"."changes_000000070000_2_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_2_1' AND number < 2;
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Take the checkpoint: mart.item.
SET @stop = N'loadrewind: stale plan: mart.item: action that recorded it last: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT N'00000007-0000-4000-8000-000000000000' AS expected,
        COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
            WHERE o.owner_schema = N'mart' AND o.owner_name = N'item'
            AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
                WHERE o.owner_schema = N'mart' AND o.owner_name = N'item')), 'none') AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
INSERT INTO "loadrewind"."changes_000000070000_1_1"
SELECT 2, t.* FROM (SELECT x.sign AS loadrewind_sign,
    CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
        CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
        CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
FROM "mart"."item" AS t
FULL JOIN "loadrewind"."shadow_000000070000_1_1" AS s ON t."id" = s."id"
CROSS JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS x
WHERE EXISTS (SELECT t."id",
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-'),
    t."price"
    EXCEPT SELECT s."id",
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(s."code" AS varbinary(max))), 2), '-'),
        s."price")
    AND CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END IS NOT NULL) AS t;
DELETE t FROM "loadrewind"."shadow_000000070000_1_1" AS t
WHERE EXISTS (SELECT 1 FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM
    "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign < 0) AS c
    WHERE c."id" = t."id");
INSERT INTO "loadrewind"."shadow_000000070000_1_1"
SELECT t."id", t."code", t."price" FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM
    "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign > 0) AS t;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, N'000000070000_1_1', N'checkpoint', N'c2', NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = N'000000070000_1_1' AND s.number = 1) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
FROM (SELECT * FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state = 2) AS t GROUP BY t."id") AS t) AS t;
SET @stop = N'loadrewind: stale plan: mart.item: rows, by its checkpoints: expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = N'000000070000_1_1' AND s.number = 2) AS expected,
        (SELECT COUNT_BIG(*) FROM "mart"."item" AS t) AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Drop checkpoints: mart.item.
DELETE t FROM "loadrewind"."changes_000000070000_1_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_1_1' AND number < 2;
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Take the checkpoint', N'mart.tag', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Drop checkpoints', N'mart.tag', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Take the checkpoint', N'mart.item', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Drop checkpoints', N'mart.item', NULL, NULL);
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
