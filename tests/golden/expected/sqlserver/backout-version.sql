/* JSON
{
  "kind": "backout",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 63,
  "undoes": null,
  "tables": [
    {
      "name": "dim.contract",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [
        "loaded_at shows which load wrote a row, and is no date from the source.",
        "Loads only add and close versions. What one overwrote or deleted does not come back.",
        "An end without a successor was written by a load of its own, at that time."
      ],
      "keeps": "2024-03-03 02:00:05",
      "delete": 1,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 1,
      "removes": [
        "2024-03-02 02:00:05"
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
dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 63 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy of the rows that differ | dim.contract | -1
Compare the rest with the plan | - | -1
Keep a copy | dim.contract | 1
Delete versions | dim.contract | 1
Change rows back | dim.contract | 1
*/
/* Review
loadrewind backout on warehouse, planned by dba.
dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
Evidence: assumed. This plan takes for granted:
- loaded_at shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
- An end without a successor was written by a load of its own, at that time.
Can be undone: the copy takes about 63 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: a row has changed; this login cannot see or lock every row;
  columns, triggers or foreign keys have changed; this is another database; the journal has a newer
  format; it has run before; rows have come or gone; the rows to change are not as planned.

5. Delete versions: dim.contract, 1 row.
DELETE t FROM "dim"."contract" AS t
WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)));
6. Change rows back: dim.contract, 1 row.
These rows get the values that they have in the history without the load 2024-03-02 02:00:05.
UPDATE t SET "valid_to" = c."valid_to", "loaded_at" = c."loaded_at"
FROM "dim"."contract" AS t, (SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "loadrewind"."undo_aaaaaaaaaaaa_both1" AS t WHERE t.loadrewind_sign > 0) AS c
WHERE t."id" = c."id" AND t."valid_from" = c."valid_from";

SHA-256 of the script: <hash>
*/
-- loadrewind backout on warehouse, planned by dba.
-- dim.contract: keep the load 2024-03-03 02:00:05. Remove 1 load. Delete 1 version. Change 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - loaded_at shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does not come back.
-- - An end without a successor was written by a load of its own, at that time.
-- Can be undone: the copy takes about 63 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: a row has changed; this login cannot see or lock every row;
--   columns, triggers or foreign keys have changed; this is another database; the journal has a newer
--   format; it has run before; rows have come or gone; the rows to change are not as planned.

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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'backout', N'["dim.contract"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dim.contract',
    CAST('2024-03-03T02:00:05' AS datetime2(6)), N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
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
EXEC @locked = sp_getapplock N'dim.contract', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
SELECT TOP (1) @locked = 1 FROM "dim"."contract" WITH (TABLOCKX, HOLDLOCK);
SET @stop = N'loadrewind: blocked: ' +
    CAST((SELECT MIN(CONCAT(REPLACE(v.name, '"', ''), N': what this login cannot see or lock: expected nothing, found ',
        b.kind, N' ', b.detail))
    FROM (VALUES (N'"dim"."contract"', N'0')) AS v(name, expected) CROSS APPLY (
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
    FROM (VALUES (N'"dim"."contract"', N'4 columns, fingerprint 300800072')) AS v(name, expected) OUTER APPLY (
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
SET @stop = N'loadrewind: stale plan: dim.contract: rows: expected 4, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 4) FROM "dim"."contract" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Keep a copy of the rows that differ: dim.contract.
SELECT 0 AS loadrewind_fate, 0 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
INTO "loadrewind"."undo_aaaaaaaaaaaa_patch1"
FROM "dim"."contract" AS t
WHERE 1 = 0;
INSERT INTO "loadrewind"."undo_aaaaaaaaaaaa_patch1"
SELECT t.loadrewind_fate, t.loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
FROM (SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id", t."valid_from") = 1 THEN 0
        WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from")
            = MAX(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from") THEN 1
        ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id", t."valid_from") END AS loadrewind_fate
FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-')) AS loadrewind_values,
        CASE WHEN t.loadrewind_sign < 0 AND (1 = 0) THEN 1 ELSE 0 END AS loadrewind_held
    FROM (SELECT -1 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
        WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
            AND (1 = 0
                OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
            AND t."valid_to" < CAST('<far year>-01-01' AS date)
            AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
    LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
            ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
        FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
    LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
        WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
    WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1
    UNION ALL SELECT 1, t."id", t."valid_from",
        CASE WHEN s.loadrewind_last = 1 THEN s."valid_to" ELSE CAST(NULL AS date) END,
        t."loaded_at"
    FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
        WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
            AND (1 = 0
                OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
            AND t."valid_to" < CAST('<far year>-01-01' AS date)
            AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
    LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
            ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
        FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
    LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
        WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
    WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1) AS t) AS t) AS t;
SET @stop = N'loadrewind: stale plan: dim.contract: rows that differ: expected inserted 0, changed 1, deleted 0, fingerprint 1698148514; found ' +
    CAST((SELECT N'inserted ' + ISNULL(CAST(t.inserted AS nvarchar(99)), N'none') + N', changed ' + ISNULL(CAST(t.changed AS nvarchar(99)), N'none') +
        N', deleted ' + ISNULL(CAST(t.deleted AS nvarchar(99)), N'none') + N', fingerprint ' + ISNULL(CAST(t.fingerprint AS nvarchar(99)), N'none')
    FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
        COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
        COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
    FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign *
        CAST(CAST(SUBSTRING(HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS
        varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_to" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."loaded_at" AS varbinary(max))), 2), '-')), 1, 7) AS bigint) AS decimal(38))) AS hash
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t GROUP BY t."id", t."valid_from") AS t) AS t
    WHERE CASE WHEN t.inserted = 0 AND t.changed = 1 AND t.deleted = 0 AND t.fingerprint = 1698148514 THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SELECT t.*
INTO "loadrewind"."undo_aaaaaaaaaaaa_both1"
FROM (SELECT t.loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM "loadrewind"."undo_aaaaaaaaaaaa_patch1" AS t
    WHERE t.loadrewind_sign <> 0 AND t.loadrewind_fate IN (1, 3)) AS t
WHERE 1 = 1;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Compare the rest with the plan.
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- ---- Work on dim.contract ----
-- 4. Keep a copy: dim.contract, 1 row.
SELECT t."id", t."valid_from", t."valid_to", t."loaded_at"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "dim"."contract" AS t
WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)));
SET @stop = N'loadrewind: stale plan: dim.contract: rows for "Delete versions": expected 1, newest stamp 2024-03-02 02:00:05, newest end none; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CONVERT(varchar(40), t.newest_stamp, 121), 'none') +
        N', newest end ' + ISNULL(CAST(t.newest_end AS nvarchar(99)), N'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."loaded_at") AS newest_stamp,
        MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01' AS date) THEN t."valid_to" END) AS newest_end
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = CAST('2024-03-02T02:00:05' AS datetime2(6)) AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Delete versions: dim.contract, 1 row.
-- >>>
DELETE t FROM "dim"."contract" AS t
WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)));
-- <<<
SET @stop = N'loadrewind: stale plan: dim.contract: rows changed by "Delete versions": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- 6. Change rows back: dim.contract, 1 row.
-- These rows get the values that they have in the history without the load 2024-03-02 02:00:05.
-- >>>
UPDATE t SET "valid_to" = c."valid_to", "loaded_at" = c."loaded_at"
FROM "dim"."contract" AS t, (SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "loadrewind"."undo_aaaaaaaaaaaa_both1" AS t WHERE t.loadrewind_sign > 0) AS c
WHERE t."id" = c."id" AND t."valid_from" = c."valid_from";
-- <<<
SET @stop = N'loadrewind: stale plan: dim.contract: rows changed by "Change rows back": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done6 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 6 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Keep a copy of the rows that differ', N'dim.contract', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Compare the rest with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Keep a copy', N'dim.contract', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Delete versions', N'dim.contract', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, @done6, N'Change rows back', N'dim.contract', 1, NULL);
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_patch1";
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 1,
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
-- The manifest is what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = (CAST(N'' AS nvarchar(max)) +
        N'{"targets":[{"table":["dim","contract"],"rewinds":false,"keeps_set":false,"base_rows":3,"newest_before":"2024-03-03 02:00:05",' +
            N'"newest_after":"2024-03-03 02:00:05","rows_before":4,"rows_after":3,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-02 02:00:05",' +
            N'"time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],"at":[1709344805,0],' +
            N'"starts":["2024-03-02 02:00:05"],"ends":[],"last_start":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","contract"],"owner":["dim","contract"],' +
            N'"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["id","int"],["valid_from","date"],["valid_to","date"],' +
            N'["loaded_at","datetime2(6)"]],"key":["id","valid_from"],"set":{}},{"patch":"rewrites","table":["dim","contract"],"owner":["dim","contract"],"role":"rows",' +
            N'"stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_both1","rows":1,"columns":[["id","int"],["valid_from","date"],["valid_to","date"],["loaded_at",' +
            N'"datetime2(6)"]],"key":["id","valid_from"],"set":{"loadrewind_sign":null}}]}')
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
-- "tables":[["dim","contract"]]}
-- Seal: <hash>
