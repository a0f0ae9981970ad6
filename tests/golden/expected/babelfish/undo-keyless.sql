/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000005-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "dim.note",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2024-03-02 02:00:05",
      "delete": 0,
      "reopen": 0,
      "close": 1,
      "restore": 1,
      "change": 0,
      "removes": [],
      "returns": [
        "2024-03-02 02:00:05"
      ],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load.
Close 1 version. Put back 1 version.
Undo the rollback 00000005-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Close versions again | dim.note | 1
Put versions back | dim.note | 1
*/
-- dim.note: keep the load 2024-03-02 02:00:05. Bring back 1 load.
-- Close 1 version. Put back 1 version.
-- Undo the rollback 00000005-0000-4000-8000-000000000000, made by dba at
--   2025-01-01 12:00:00 UTC.
-- Can be undone.
--
-- loadrewind undo on warehouse, by dba.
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'undo', N'["dim.note"]',
    N'dba', SUSER_SNAME(), NULL, NULL, N'00000005-0000-4000-8000-000000000000', 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dim.note',
    CAST('2024-03-02T02:00:05' AS datetime2(6)), N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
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
EXEC @locked = sp_getapplock N'dim.note', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "dim"."note" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "dim"."note" DROP CONSTRAINT loadrewind_lock;
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT_BIG(*) FROM "dim"."note") <> 2
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."note"')) <> 4
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if a load has come or gone since this plan was made.
IF (SELECT CASE WHEN COUNT_BIG(*) = 2
    AND MAX(t."valid_from") = CAST('2024-03-01T02:00:05' AS datetime2(6))
    AND MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END)
        IS NULL
    THEN 0 ELSE 1 END
    FROM "dim"."note" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if columns, triggers or foreign keys have changed.
IF (SELECT CASE WHEN COUNT(*) = 1 AND COUNT(CASE WHEN s.structure IN (
    N'"dim"."note" 5486458114') THEN 1 END) = 1 THEN 0 ELSE 1 END
    FROM (SELECT CAST(CONCAT(v.name, N' ', (SELECT SUM(CAST(pg_catalog.hashtext(d.item) AS bigint)) FROM (
        SELECT pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d)) AS nvarchar(max)) AS structure
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"dim"."note"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Close versions again: dim.note, 1 row.
-- There is no key, so identical rows that are to stay are set aside.
SELECT t."body", t."valid_from", t."valid_to", t."is_current"
INTO "loadrewind"."undo_aaaaaaaaaaaa_spare1"
FROM (SELECT t."body", t."valid_from", t."valid_to", t."is_current",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY w.n) - w.n AS loadrewind_spare
FROM "dim"."note" AS t
CROSS JOIN (SELECT s.signature, COUNT_BIG(*) AS n
    FROM (SELECT pg_catalog.md5(pg_catalog.format('%L', c."body") + ',' +
        pg_catalog.format('%L', c."valid_from") + ',' +
        pg_catalog.format('%L', CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6))) + ',' +
        pg_catalog.format('%L', CAST(1 AS bit))) AS signature FROM "loadrewind"."undo_000000050000_2" AS c) AS s
    GROUP BY s.signature) AS w
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000050000_2" AS c))
    AND w.signature = pg_catalog.md5(pg_catalog.format('%L', t."body") + ',' +
        pg_catalog.format('%L', t."valid_from") + ',' +
        pg_catalog.format('%L', t."valid_to") + ',' +
        pg_catalog.format('%L', t."is_current"))) AS t
WHERE t.loadrewind_spare > 0;
DELETE t FROM "dim"."note" AS t
WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000050000_2" AS c))
    AND pg_catalog.md5(pg_catalog.format('%L', t."body") + ',' +
    pg_catalog.format('%L', t."valid_from") + ',' +
    pg_catalog.format('%L', t."valid_to") + ',' +
    pg_catalog.format('%L', t."is_current"))
    IN (SELECT pg_catalog.md5(pg_catalog.format('%L', c."body") + ',' +
    pg_catalog.format('%L', c."valid_from") + ',' +
    pg_catalog.format('%L', CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6))) + ',' +
    pg_catalog.format('%L', CAST(1 AS bit)))
    FROM "loadrewind"."undo_000000050000_2" AS c);
IF ROWCOUNT_BIG() <> 1 + (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1") THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1" AS c;
IF ROWCOUNT_BIG() <> (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare1") THROW 57701, N'loadrewind: stale plan', 1;
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare1";
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_000000050000_2" AS c;
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Close versions again', N'dim.note', 1, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Put versions back: dim.note, 1 row.
INSERT INTO "dim"."note" ("body", "valid_from", "valid_to", "is_current")
SELECT c."body", c."valid_from", c."valid_to", c."is_current"
FROM "loadrewind"."undo_000000050000_1" AS c;
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Put versions back', N'dim.note', 1, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind undo', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400),
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[{"table":["dim","note"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"2024-03-01 02:00:05","newest_after":"2024-03-02 02:00:05","rows_before":2,"rows_after":3,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],"loads":[]}],"changes":[{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000050000_2","rows":1,"columns":[["body","nvarchar(200)"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"],["is_current","bit"]],"key":[],"set":{"valid_to":"2999-01-01 00:00:00","is_current":"1"}},{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000050000_1","rows":1,"columns":[["body","nvarchar(200)"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"],["is_current","bit"]],"key":[],"set":{}}]}'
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
