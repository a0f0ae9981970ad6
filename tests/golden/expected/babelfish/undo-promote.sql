/* JSON
{
  "kind": "undo",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 0,
  "undoes": "00000002-0000-4000-8000-000000000000",
  "tables": [
    {
      "name": "fact.refund",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "2",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "5"
      ],
      "returns": [],
      "dependents": []
    },
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [],
      "keeps": "4",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "5"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
fact.refund: keep the load 2. Remove 1 load.
fact.sale: keep the load 4. Remove 1 load.
Undo the promote 00000002-0000-4000-8000-000000000000, made by dba at 2025-01-01 12:00:00 UTC.
Can be undone.
*/
/* Steps
Lock and compare with the plan | - | -1
Mark rows pending again | fact.sale | 1
Mark rows pending again | fact.refund | 2
*/
-- fact.refund: keep the load 2. Remove 1 load.
-- fact.sale: keep the load 4. Remove 1 load.
-- Undo the promote 00000002-0000-4000-8000-000000000000, made by dba at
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'undo', N'["fact.refund","fact.sale"]',
    N'dba', SUSER_SNAME(), NULL, NULL, N'00000002-0000-4000-8000-000000000000', 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'fact.refund', N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', N'fact.sale', N'dba',
    N'Initiating', 0, 0);
UPDATE t SET "Status" = N'Running'
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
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
EXEC @locked = sp_getapplock N'fact.refund', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "fact"."refund" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "fact"."refund" DROP CONSTRAINT loadrewind_lock;
EXEC @locked = sp_getapplock N'fact.sale', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "fact"."sale" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "fact"."sale" DROP CONSTRAINT loadrewind_lock;
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT_BIG(*) FROM "fact"."refund") <> 5
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT_BIG(*) FROM "fact"."sale") <> 7
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."refund"')) <> 3
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."sale"')) <> 4
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if a load has come or gone since this plan was made.
IF (SELECT CASE WHEN COUNT_BIG(*) = 5
    AND MAX(t."job") = 5
    THEN 0 ELSE 1 END
    FROM "fact"."refund" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if a load has come or gone since this plan was made.
IF (SELECT CASE WHEN COUNT_BIG(*) = 7
    AND MAX(t."job") = 5
    AND MAX(t."id") = 7
    THEN 0 ELSE 1 END
    FROM "fact"."sale" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if columns, triggers or foreign keys have changed.
IF (SELECT CASE WHEN COUNT(*) = 2 AND COUNT(CASE WHEN s.structure IN (
    N'"fact"."refund" 3356645215', N'"fact"."sale" 3650757519') THEN 1 END) = 2 THEN 0 ELSE 1 END
    FROM (SELECT CAST(CONCAT(v.name, N' ', (SELECT SUM(CAST(pg_catalog.hashtext(d.item) AS bigint)) FROM (
        SELECT pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d)) AS nvarchar(max)) AS structure
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"fact"."sale"'), (N'"fact"."refund"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Mark rows pending again: fact.sale, 1 row.
UPDATE t SET "job" = c."job"
FROM "fact"."sale" AS t, "loadrewind"."undo_000000020000_2" AS c
WHERE t."id" = c."id"
    AND pg_catalog.md5(pg_catalog.format('%L', t."id") + ',' +
    pg_catalog.format('%L', t."amount") + ',' +
    pg_catalog.format('%L', t."job") + ',' +
    pg_catalog.format('%L', t."run_id"))
    = pg_catalog.md5(pg_catalog.format('%L', c."id") + ',' +
    pg_catalog.format('%L', c."amount") + ',' +
    pg_catalog.format('%L', CAST(5 AS int)) + ',' +
    pg_catalog.format('%L', c."run_id"));
IF ROWCOUNT_BIG() <> 1 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Mark rows pending again', N'fact.sale', 1, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Mark rows pending again: fact.refund, 2 rows.
-- There is no key, so identical rows that are to stay are set aside.
SELECT t."amount", t."job", t."run_id"
INTO "loadrewind"."undo_aaaaaaaaaaaa_spare2"
FROM (SELECT t."amount", t."job", t."run_id",
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY w.n) - w.n AS loadrewind_spare
FROM "fact"."refund" AS t
CROSS JOIN (SELECT s.signature, COUNT_BIG(*) AS n
    FROM (SELECT pg_catalog.md5(pg_catalog.format('%L', c."amount") + ',' +
        pg_catalog.format('%L', CAST(5 AS int)) + ',' +
        pg_catalog.format('%L', c."run_id")) AS signature FROM "loadrewind"."undo_000000020000_1" AS c) AS s
    GROUP BY s.signature) AS w
WHERE w.signature = pg_catalog.md5(pg_catalog.format('%L', t."amount") + ',' +
    pg_catalog.format('%L', t."job") + ',' +
    pg_catalog.format('%L', t."run_id"))) AS t
WHERE t.loadrewind_spare > 0;
DELETE t FROM "fact"."refund" AS t
WHERE pg_catalog.md5(pg_catalog.format('%L', t."amount") + ',' +
    pg_catalog.format('%L', t."job") + ',' +
    pg_catalog.format('%L', t."run_id"))
    IN (SELECT pg_catalog.md5(pg_catalog.format('%L', c."amount") + ',' +
    pg_catalog.format('%L', CAST(5 AS int)) + ',' +
    pg_catalog.format('%L', c."run_id"))
    FROM "loadrewind"."undo_000000020000_1" AS c);
IF ROWCOUNT_BIG() <> 2 + (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare2") THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO "fact"."refund" ("amount", "job", "run_id")
SELECT c."amount", c."job", c."run_id"
FROM "loadrewind"."undo_aaaaaaaaaaaa_spare2" AS c;
IF ROWCOUNT_BIG() <> (SELECT COUNT_BIG(*) FROM "loadrewind"."undo_aaaaaaaaaaaa_spare2") THROW 57701, N'loadrewind: stale plan', 1;
DROP TABLE "loadrewind"."undo_aaaaaaaaaaaa_spare2";
INSERT INTO "fact"."refund" ("amount", "job", "run_id")
SELECT c."amount", c."job", c."run_id"
FROM "loadrewind"."undo_000000020000_1" AS c;
IF ROWCOUNT_BIG() <> 2 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Mark rows pending again', N'fact.refund', 2, NULL);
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
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 0,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaab', N'dba',
    N'loadrewind undo', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400),
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa' AND g.table_name = N'fact.sale';
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[{"table":["fact","refund"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"2","rows_before":5,"rows_after":5,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":2,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],"starts":["5"],"ends":[],"last_start":"5"}]},{"table":["fact","sale"],"rewinds":false,"keeps_set":false,"base_rows":0,"newest_before":"5","newest_after":"4","rows_before":7,"rows_after":7,"unsorted":false,"loads":[{"id":"5","status":"unknown","inserted":1,"closed":0,"order":[5,0],"first":[0,0],"at":[0,0],"starts":["5"],"ends":[],"last_start":"5"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000020000_2","rows":1,"columns":[["id","bigint"],["amount","int"],["job","int"],["run_id","nvarchar(200)"]],"key":["id"],"set":{"job":"5"}},{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":true,"copy":"undo_000000020000_1","rows":2,"columns":[["amount","int"],["job","int"],["run_id","nvarchar(200)"]],"key":[],"set":{"job":"5"}}]}'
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
