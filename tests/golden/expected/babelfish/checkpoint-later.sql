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
  "checks": []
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
-- Take the checkpoint c2.
-- mart.tag: store what has changed: 1 inserted, 0 changed, 0 deleted.
-- mart.item: store what has changed: 1 inserted, 1 changed, 1 deleted.
-- Loaders wait until it is done.
-- It takes about 86 bytes more in the journal.
-- Keep the newest 1 checkpoints of each table, and drop older ones.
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
        WHERE o.owner_schema = N'mart' AND o.owner_name = N'tag')), '') <> N'00000007-0000-4000-8000-000000000000'
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO "loadrewind"."changes_000000070000_2_1"
SELECT 2, t.* FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, pg_catalog.md5(pg_catalog.format('%L', t."item") + ',' +
        pg_catalog.format('%L', t."tag")) AS loadrewind_row
        FROM (SELECT t.* FROM (SELECT 1 AS loadrewind_sign, t."item", t."tag"
        FROM "mart"."tag" AS t WHERE 1 = 1
            UNION ALL SELECT -1 AS loadrewind_sign, t."item", t."tag"
            FROM "loadrewind"."shadow_000000070000_2_1" AS t WHERE 1 = 1) AS t
        WHERE pg_catalog.md5(pg_catalog.format('%L', t."item") + ',' +
            pg_catalog.format('%L', t."tag")) IN (SELECT u.signature
            FROM (SELECT 1 AS sign, pg_catalog.md5(pg_catalog.format('%L', t."item") + ',' +
                pg_catalog.format('%L', t."tag")) AS signature FROM "mart"."tag" AS t
                UNION ALL SELECT -1, pg_catalog.md5(pg_catalog.format('%L', t."item") + ',' +
                    pg_catalog.format('%L', t."tag")) FROM "loadrewind"."shadow_000000070000_2_1" AS t) AS u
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
IF (SELECT COUNT_BIG(*) FROM "mart"."tag" AS t) <> (SELECT s.row_count FROM loadrewind.states AS s
    WHERE s.shadow = N'000000070000_2_1' AND s.number = 2)
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Take the checkpoint', N'mart.tag', NULL, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Drop checkpoints: mart.tag.
DELETE t FROM "loadrewind"."changes_000000070000_2_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_2_1' AND number < 2;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Drop checkpoints', N'mart.tag', NULL, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Take the checkpoint: mart.item.
-- Stop if a checkpoint was taken or dropped since this plan was made.
IF COALESCE((SELECT MAX(s.action_id) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
    WHERE o.owner_schema = N'mart' AND o.owner_name = N'item'
    AND s.number = (SELECT MAX(s.number) FROM loadrewind.states AS s JOIN loadrewind.shadows AS o ON o.id = s.shadow
        WHERE o.owner_schema = N'mart' AND o.owner_name = N'item')), '') <> N'00000007-0000-4000-8000-000000000000'
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO "loadrewind"."changes_000000070000_1_1"
SELECT 2, t.* FROM (SELECT x.sign AS loadrewind_sign,
    CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
        CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
        CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
FROM "mart"."item" AS t
FULL JOIN "loadrewind"."shadow_000000070000_1_1" AS s ON t."id" = s."id"
CROSS JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS x
WHERE EXISTS (SELECT t."id", pg_catalog.md5(pg_catalog.format('%L', t."code")),
    t."price"
    EXCEPT SELECT s."id", pg_catalog.md5(pg_catalog.format('%L', s."code")),
        s."price")
    AND CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END IS NOT NULL) AS t;
DELETE t FROM "loadrewind"."shadow_000000070000_1_1" AS t
WHERE EXISTS (SELECT 1 FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign < 0) AS c WHERE c."id" = t."id");
INSERT INTO "loadrewind"."shadow_000000070000_1_1"
SELECT t."id", t."code", t."price" FROM (SELECT t."id", t."code", t."price" FROM (SELECT * FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state = 2) AS t WHERE t.loadrewind_sign > 0) AS t;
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
IF (SELECT COUNT_BIG(*) FROM "mart"."item" AS t) <> (SELECT s.row_count FROM loadrewind.states AS s
    WHERE s.shadow = N'000000070000_1_1' AND s.number = 2)
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4,
    SYSUTCDATETIME(), N'Take the checkpoint', N'mart.item', NULL, NULL);
RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Drop checkpoints: mart.item.
DELETE t FROM "loadrewind"."changes_000000070000_1_1" AS t
WHERE t.loadrewind_state <= 2;
DELETE FROM loadrewind.states WHERE shadow = N'000000070000_1_1' AND number < 2;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5,
    SYSUTCDATETIME(), N'Drop checkpoints', N'mart.item', NULL, NULL);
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
