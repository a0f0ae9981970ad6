/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 75,
  "undoes": null,
  "tables": [
    {
      "name": "mart.item",
      "layout": "checkpoint",
      "shape": "checkpointed",
      "evidence": "checkpoint",
      "assumes": [],
      "keeps": "c1",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 1,
      "change": 1,
      "removes": [
        "c1+1"
      ],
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
      "keeps": "c1",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "c1+1"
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
mart.item: keep the load c1. Remove 1 load. Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1. Remove 1 load. Delete 1 row.
Evidence: checkpoint, a record of what the table really held.
mart.tag: the rows come from its state c1.
mart.item: the rows come from its state c1.
Can be undone: the copy takes about 75 bytes.
Depending on mart.item: mart.tag (foreign key).
*/
/* Steps
Lock and compare with the plan | - | -1
Store what has changed since the checkpoint | mart.tag | -1
Store what has changed since the checkpoint | mart.item | -1
Keep a copy of the rows that differ | mart.tag | -1
Keep a copy of the rows that differ | mart.item | -1
Compare the rest with the plan | - | -1
Delete rows | mart.tag | 1
Delete rows | mart.item | 1
Change rows back | mart.item | 1
Put rows back | mart.item | 1
Advance the shadow | mart.item | -1
Advance the shadow | mart.tag | -1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
mart.item: keep the load c1. Remove 1 load. Delete 1 row. Change 1 row. Put back 1 row.
mart.tag: keep the load c1. Remove 1 load. Delete 1 row.
Evidence: checkpoint, a record of what the table really held.
mart.tag: the rows come from its state c1.
mart.item: the rows come from its state c1.
Can be undone: the copy takes about 75 bytes.
Depending on mart.item: mart.tag (foreign key).
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a checkpoint was taken or dropped; a row has changed; a
  checkpoint has lost or gained rows; rows that leave are now referenced; this login cannot see or
  lock every row; columns, triggers or foreign keys have changed; this is another database; the
  journal has a newer format; it has run before; rows have come or gone; the rows to change are not
  as planned.

== mart.tag ==
7. Delete rows: mart.tag, 1 row.
These rows are not, or not like this, in the table as of c1.
DELETE t FROM "mart"."tag" AS t
WHERE HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-'))
    IN (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."tag" AS varbinary(max))), 2), '-'))
    FROM "loadrewind"."undo_aaaaaaaaaaaa_out1" AS c);
There is no key, so identical rows went too. Those that are to stay return.
INSERT INTO "mart"."tag" ("item", "tag")
SELECT c."item", c."tag"
FROM "loadrewind"."undo_aaaaaaaaaaaa_spare6" AS c;

== mart.item ==
8. Delete rows: mart.item, 1 row.
These rows are not, or not like this, in the table as of c1.
DELETE t FROM "mart"."item" AS t
WHERE EXISTS (SELECT 1 FROM "loadrewind"."undo_aaaaaaaaaaaa_out2" AS c WHERE c."id" = t."id");
9. Change rows back: mart.item, 1 row.
These rows get the values that they have in the table as of c1.
UPDATE t SET "code" = c."code", "price" = c."price"
FROM "mart"."item" AS t, (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_aaaaaaaaaaaa_both2" AS t WHERE t.loadrewind_sign > 0) AS c
WHERE t."id" = c."id";
10. Put rows back: mart.item, 1 row.
These rows of the table as of c1 are missing, or were just deleted.
SET IDENTITY_INSERT "mart"."item" ON;
INSERT INTO "mart"."item" ("id", "code", "price")
SELECT c."id", c."code", c."price"
FROM "loadrewind"."undo_aaaaaaaaaaaa_in2" AS c;

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- mart.item: keep the load c1. Remove 1 load. Delete 1 row. Change 1 row. Put back 1 row.
-- mart.tag: keep the load c1. Remove 1 load. Delete 1 row.
-- Evidence: checkpoint, a record of what the table really held.
-- mart.tag: the rows come from its state c1.
-- mart.item: the rows come from its state c1.
-- Can be undone: the copy takes about 75 bytes.
-- Depending on mart.item: mart.tag (foreign key).
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a checkpoint was taken or dropped; a row has changed; a
--   checkpoint has lost or gained rows; rows that leave are now referenced; this login cannot see or
--   lock every row; columns, triggers or foreign keys have changed; this is another database; the
--   journal has a newer format; it has run before; rows have come or gone; the rows to change are not
--   as planned.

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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'rollback', N'["mart.item","mart.tag"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'mart.item',
    CAST('2025-01-01 12:00:00' AS datetime2(6)), N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', N'mart.tag',
    CAST('2025-01-01 12:00:00' AS datetime2(6)), N'dba',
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
EXEC @locked = sp_getapplock N'mart.item', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "mart"."item" WITH (TABLOCKX, HOLDLOCK);
EXEC @locked = sp_getapplock N'mart.tag', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "mart"."tag" WITH (TABLOCKX, HOLDLOCK);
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
SET @stop = N'loadrewind: stale plan: mart.item: rows: expected 3, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 3) FROM "mart"."item" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: mart.tag: rows: expected 3, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 3) FROM "mart"."tag" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Store what has changed since the checkpoint: mart.tag.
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
SET @stop = N'loadrewind: stale plan: mart.tag: rows that differ: expected inserted 1, changed 0, deleted 0, fingerprint -425882738; found ' +
    CAST((SELECT N'inserted ' + ISNULL(CAST(t.inserted AS nvarchar(99)), N'none') + N', changed ' + ISNULL(CAST(t.changed AS nvarchar(99)), N'none') +
        N', deleted ' + ISNULL(CAST(t.deleted AS nvarchar(99)), N'none') + N', fingerprint ' + ISNULL(CAST(t.fingerprint AS nvarchar(99)), N'none')
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * CAST(CAST(SUBSTRING(HASHBYTES('SHA2_256',
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')), 1, 7) AS bigint) AS decimal(38)) AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000070000_2_1" AS t WHERE t.loadrewind_state = 2) AS t) AS t) AS t
    WHERE CASE WHEN t.inserted = 1 AND t.changed = 0 AND t.deleted = 0 AND t.fingerprint = -425882738 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, N'000000070000_2_1', N'found', NULL, NULL,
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

-- 3. Store what has changed since the checkpoint: mart.item.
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
SET @stop = N'loadrewind: stale plan: mart.item: rows that differ: expected inserted 1, changed 1, deleted 1, fingerprint 2026162252; found ' +
    CAST((SELECT N'inserted ' + ISNULL(CAST(t.inserted AS nvarchar(99)), N'none') + N', changed ' + ISNULL(CAST(t.changed AS nvarchar(99)), N'none') +
        N', deleted ' + ISNULL(CAST(t.deleted AS nvarchar(99)), N'none') + N', fingerprint ' + ISNULL(CAST(t.fingerprint AS nvarchar(99)), N'none')
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign *
        CAST(CAST(SUBSTRING(HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS
        varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-')), 1, 7) AS bigint) AS decimal(38))) AS hash
    FROM (SELECT * FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state = 2) AS t GROUP BY t."id") AS t) AS t
    WHERE CASE WHEN t.inserted = 1 AND t.changed = 1 AND t.deleted = 1 AND t.fingerprint = 2026162252 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 2, 1, N'000000070000_1_1', N'found', NULL, NULL,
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
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Keep a copy of the rows that differ: mart.tag.
SELECT 0 AS loadrewind_fate, 0 AS loadrewind_sign, t."item", t."tag"
INTO "loadrewind"."undo_aaaaaaaaaaaa_patch1"
FROM "mart"."tag" AS t
WHERE 1 = 0;
INSERT INTO "loadrewind"."undo_aaaaaaaaaaaa_patch1"
SELECT t.loadrewind_fate, t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, 0 AS loadrewind_fate FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS loadrewind_row
        FROM (SELECT -t.loadrewind_sign AS loadrewind_sign, t."item", t."tag"
        FROM "loadrewind"."changes_000000070000_2_1" AS t WHERE t.loadrewind_state > 1) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t) AS t;
SELECT t.*
INTO "loadrewind"."undo_aaaaaaaaaaaa_out1"
FROM (SELECT t."item", t."tag"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t
    WHERE t.loadrewind_sign < 0 AND t.loadrewind_fate IN (0, 2)) AS t
WHERE 1 = 1;
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Keep a copy of the rows that differ: mart.item.
SELECT 0 AS loadrewind_fate, 0 AS loadrewind_sign, CAST(t."id" AS bigint) AS "id", t."code", t."price"
INTO "loadrewind"."undo_aaaaaaaaaaaa_patch2"
FROM "mart"."item" AS t
WHERE 1 = 0;
INSERT INTO "loadrewind"."undo_aaaaaaaaaaaa_patch2"
SELECT t.loadrewind_fate, t.loadrewind_sign, t."id", t."code", t."price"
FROM (SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id") = 1 THEN 0
        WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id")
            = MAX(t.loadrewind_values) OVER (PARTITION BY t."id") THEN 1
        ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id") END AS loadrewind_fate
FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-')) AS loadrewind_values,
        CASE WHEN t.loadrewind_sign < 0 AND (1 = 0 OR r0."item" IS NOT NULL) THEN 1 ELSE 0 END AS loadrewind_held
    FROM (SELECT t.loadrewind_sign, t."id", t."code", t."price"
    FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
            ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
                ORDER BY t.loadrewind_sign) AS loadrewind_nth
        FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-')) AS loadrewind_row
            FROM (SELECT -t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
            FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state > 1) AS t) AS t) AS t
    WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t
    LEFT JOIN (SELECT DISTINCT c."item" FROM "mart"."tag" AS c) AS r0 ON r0."item" = t."id") AS t) AS t;
SELECT t.*
INTO "loadrewind"."undo_aaaaaaaaaaaa_out2"
FROM (SELECT t."id", t."code", t."price"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t
    WHERE t.loadrewind_sign < 0 AND t.loadrewind_fate IN (0, 2)) AS t
WHERE 1 = 1;
SELECT t.*
INTO "loadrewind"."undo_aaaaaaaaaaaa_in2"
FROM (SELECT t."id", t."code", t."price"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t
    WHERE t.loadrewind_sign > 0 AND t.loadrewind_fate IN (0, 2)) AS t
WHERE 1 = 1;
SELECT t.*
INTO "loadrewind"."undo_aaaaaaaaaaaa_both2"
FROM (SELECT t.loadrewind_sign, t."id", t."code", t."price"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t
    WHERE t.loadrewind_sign <> 0 AND t.loadrewind_fate IN (1, 3)) AS t
WHERE 1 = 1;
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- 6. Compare the rest with the plan.
SET @stop = N'loadrewind: stale plan: mart.item: rows of mart.tag that point at those that leave: expected 0, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 0) FROM "mart"."tag" AS t
    WHERE EXISTS (SELECT 1 FROM (SELECT t."id" FROM "mart"."item" AS t WHERE EXISTS (SELECT 1 FROM "loadrewind"."undo_aaaaaaaaaaaa_out2" AS c WHERE c."id" = t."id")) AS p WHERE p."id" = t."item")
        AND CASE WHEN HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-'))
        IN (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."tag" AS varbinary(max))), 2), '-'))
        FROM "loadrewind"."undo_aaaaaaaaaaaa_out1" AS c) THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done6 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 6 done', 0, 1) WITH NOWAIT;

-- ---- Work on mart.tag ----
-- 7. Delete rows: mart.tag, 1 row.
-- There is no key, so identical rows that are to stay are set aside.
SELECT t."item", t."tag"
INTO "loadrewind"."undo_aaaaaaaaaaaa_spare6"
FROM (SELECT t."item", t."tag",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY w.n) - w.n AS loadrewind_spare
FROM "mart"."tag" AS t
CROSS JOIN (SELECT s.signature, COUNT_BIG(*) AS n
    FROM (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."tag" AS varbinary(max))), 2), '-')) AS signature FROM "loadrewind"."undo_aaaaaaaaaaaa_out1" AS c) AS s
    GROUP BY s.signature) AS w
WHERE w.signature = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-'))) AS t
WHERE t.loadrewind_spare > 0;
-- These rows are not, or not like this, in the table as of c1.
-- >>>
DELETE t FROM "mart"."tag" AS t
WHERE HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-'))
    IN (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."tag" AS varbinary(max))), 2), '-'))
    FROM "loadrewind"."undo_aaaaaaaaaaaa_out1" AS c);
-- <<<
SET @stop = N'loadrewind: stale plan: mart.tag: rows changed by "Delete rows": expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT 1 + (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare6") AS expected,
        ROWCOUNT_BIG() AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
-- There is no key, so identical rows went too. Those that are to stay return.
-- >>>
INSERT INTO "mart"."tag" ("item", "tag")
SELECT c."item", c."tag"
FROM "loadrewind"."undo_aaaaaaaaaaaa_spare6" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: mart.tag: rows changed by "Delete rows": expected ' +
    CAST((SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
    FROM (SELECT (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare6") AS expected,
        ROWCOUNT_BIG() AS found) AS t
    WHERE t.found <> t.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare6";
DECLARE @done7 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 7 done', 0, 1) WITH NOWAIT;

-- ---- Work on mart.item ----
-- 8. Delete rows: mart.item, 1 row.
-- These rows are not, or not like this, in the table as of c1.
-- >>>
DELETE t FROM "mart"."item" AS t
WHERE EXISTS (SELECT 1 FROM "loadrewind"."undo_aaaaaaaaaaaa_out2" AS c WHERE c."id" = t."id");
-- <<<
SET @stop = N'loadrewind: stale plan: mart.item: rows changed by "Delete rows": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done8 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 8 done', 0, 1) WITH NOWAIT;

-- 9. Change rows back: mart.item, 1 row.
-- These rows get the values that they have in the table as of c1.
-- >>>
UPDATE t SET "code" = c."code", "price" = c."price"
FROM "mart"."item" AS t, (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_aaaaaaaaaaaa_both2" AS t WHERE t.loadrewind_sign > 0) AS c
WHERE t."id" = c."id";
-- <<<
SET @stop = N'loadrewind: stale plan: mart.item: rows changed by "Change rows back": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done9 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 9 done', 0, 1) WITH NOWAIT;

-- 10. Put rows back: mart.item, 1 row.
-- These rows of the table as of c1 are missing, or were just deleted.
-- >>>
SET IDENTITY_INSERT "mart"."item" ON;
INSERT INTO "mart"."item" ("id", "code", "price")
SELECT c."id", c."code", c."price"
FROM "loadrewind"."undo_aaaaaaaaaaaa_in2" AS c;
-- <<<
SET @stop = N'loadrewind: stale plan: mart.item: rows changed by "Put rows back": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET IDENTITY_INSERT "mart"."item" OFF;
DECLARE @done10 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 10 done', 0, 1) WITH NOWAIT;

-- 11. Advance the shadow: mart.item.
INSERT INTO "loadrewind"."changes_000000070000_1_1"
SELECT 3, t.* FROM (SELECT t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
FROM "loadrewind"."undo_aaaaaaaaaaaa_patch2" AS t WHERE 1 = 1) AS t;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 3, 1, N'000000070000_1_1', N'made', NULL, NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = N'000000070000_1_1' AND s.number = 2) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * 0) AS hash
FROM (SELECT * FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state = 3) AS t GROUP BY t."id") AS t) AS t;
DECLARE @done11 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 11 done', 0, 1) WITH NOWAIT;

-- 12. Advance the shadow: mart.tag.
INSERT INTO "loadrewind"."changes_000000070000_2_1"
SELECT 3, t.* FROM (SELECT t.loadrewind_sign AS loadrewind_sign, t."item", t."tag"
FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t WHERE 1 = 1) AS t;
INSERT INTO loadrewind.states (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT 3, 1, N'000000070000_2_1', N'made', NULL, NULL,
N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'[]', 0, NULL,
    SYSUTCDATETIME(), (SELECT s.row_count FROM loadrewind.states AS s
        WHERE s.shadow = N'000000070000_2_1' AND s.number = 2) + t.inserted - t.deleted,
    t.inserted, t.changed, t.deleted
FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * 0 AS hash
FROM (SELECT * FROM "loadrewind"."changes_000000070000_2_1" AS t WHERE t.loadrewind_state = 3) AS t) AS t) AS t;
DECLARE @done12 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 12 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Store what has changed since the checkpoint', N'mart.tag', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Store what has changed since the checkpoint', N'mart.item', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Keep a copy of the rows that differ', N'mart.tag', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Keep a copy of the rows that differ', N'mart.item', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, @done6, N'Compare the rest with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, @done7, N'Delete rows', N'mart.tag', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8, @done8, N'Delete rows', N'mart.item', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9, @done9, N'Change rows back', N'mart.item', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 10, @done10, N'Put rows back', N'mart.item', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 11, @done11, N'Advance the shadow', N'mart.item', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 12, @done12, N'Advance the shadow', N'mart.tag', NULL, NULL);
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch1";
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch2";
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 1,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind rollback', SUSER_SNAME(), g.logged_at,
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
    N'loadrewind rollback', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400), 0, g.step, COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), '')
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.line > 0 AND g.table_name = N'mart.tag';
-- The manifest is what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = (CAST(N'' AS nvarchar(max)) +
        N'{"targets":[{"table":["mart","item"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1+1","newest_after":"c1","rows_before":3,' +
            N'"rows_after":3,"unsorted":true,"loads":[{"id":"c1+1","status":"unknown","inserted":1,"closed":0,"starts":[],"ends":[],"state":2,"within":2,' +
            N'"is_difference":true,"changed":1,"deleted":1}]},{"table":["mart","tag"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"c1+1",' +
            N'"newest_after":"c1","rows_before":3,"rows_after":2,"unsorted":true,"loads":[{"id":"c1+1","status":"unknown","inserted":1,"closed":0,"starts":[],"ends":[],' +
            N'"state":2,"within":2,"is_difference":true,"changed":0,"deleted":0}]}],"changes":[{"patch":"moves","table":["mart","tag"],"owner":["mart","tag"],' +
            N'"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_out1","rows":1,"columns":[["item","bigint"],["tag","nvarchar(200)"]],"key":[],' +
            N'"set":{}},{"patch":"moves","table":["mart","item"],"owner":["mart","item"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_out2",' +
            N'"rows":1,"columns":[["id","bigint"],["code","nvarchar(200)"],["price","int"]],"key":["id"],"set":{}},{"patch":"rewrites","table":["mart","item"],' +
            N'"owner":["mart","item"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_both2","rows":1,"columns":[["id","bigint"],["code",' +
            N'"nvarchar(200)"],["price","int"]],"key":["id"],"set":{"loadrewind_sign":null}},{"patch":"moves","table":["mart","item"],"owner":["mart","item"],' +
            N'"role":"rows","stage":0,"backwards":true,"copy":"undo_aaaaaaaaaaaa_in2","rows":1,"columns":[["id","bigint"],["code","nvarchar(200)"],["price","int"]],' +
            N'"key":["id"],"set":{},"counter_before":"4"}]}')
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
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":true,
-- "engine":"SQL Server","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["mart","item"], ["mart","tag"]]}
-- Seal: <hash>
