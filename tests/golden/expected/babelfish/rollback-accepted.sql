/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 126,
  "undoes": null,
  "tables": [
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": null,
      "delete": 6,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [
        "4",
        "3",
        "2",
        "1"
      ],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": [
    {
      "name": "empties-table",
      "level": "blocker",
      "message": "No load of fact.sale would remain. To start again from nothing, use reset.",
      "table": "fact.sale",
      "accepted": true,
      "acceptable": true
    }
  ]
}
*/
/* Notes
fact.sale: keep no load. Remove 4 loads.
Delete 6 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
Can be undone: the copy takes about 126 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | fact.sale | 6
Delete rows | fact.sale | 6
*/
-- fact.sale: keep no load. Remove 4 loads.
-- Delete 6 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again,
--   does not come back.
-- Can be undone: the copy takes about 126 bytes.
-- Accepted (empties-table): No load of fact.sale would remain. To start
--   again from nothing, use reset.
-- | Delete rows where
-- |     t."job" >= 1
--
-- loadrewind rollback on warehouse, by dba.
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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'rollback', N'["fact.sale"]',
    N'dba', SUSER_SNAME(), NULL, N'empties-table', NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "AppUSer", "Status", "DeletedRecords",
    "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'fact.sale', N'dba',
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
EXEC @locked = sp_getapplock N'fact.sale', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "fact"."sale" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "fact"."sale" DROP CONSTRAINT loadrewind_lock;
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT_BIG(*) FROM "fact"."sale") <> 6
    THROW 57701, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."sale"')) <> 4
    THROW 57701, N'loadrewind: stale plan', 1;
-- Stop if columns, triggers or foreign keys have changed.
IF (SELECT CASE WHEN COUNT(*) = 1 AND COUNT(CASE WHEN s.structure IN (
    N'"fact"."sale" 3650757519') THEN 1 END) = 1 THEN 0 ELSE 1 END
    FROM (SELECT CAST(CONCAT(v.name, N' ', (SELECT SUM(CAST(pg_catalog.hashtext(d.item) AS bigint)) FROM (
        SELECT pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d)) AS nvarchar(max)) AS structure
    FROM (SELECT v.name, OBJECT_ID(v.name) AS id FROM (VALUES (N'"fact"."sale"')) AS v(name)) AS v) AS s) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Keep a copy: fact.sale, 6 rows.
SELECT CAST(t."id" AS bigint) AS "id", t."amount", t."job", t."run_id"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "fact"."sale" AS t
WHERE t."job" >= 1;
IF (SELECT CASE WHEN COUNT_BIG(*) = 6
    AND MAX(t."job") = 4
    AND MAX(t."id") = 6
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) = 1
    THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2,
    SYSUTCDATETIME(), N'Keep a copy', N'fact.sale', 6, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Delete rows: fact.sale, 6 rows.
DELETE t FROM "fact"."sale" AS t
WHERE t."job" >= 1;
IF ROWCOUNT_BIG() <> 6 THROW 57701, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3,
    SYSUTCDATETIME(), N'Delete rows', N'fact.sale', 6, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE t SET "Status" = N'Succeeded', "DeletedRecords" = 6,
    "DurationMS" = (SELECT DATEDIFF(millisecond, a.started_at, SYSUTCDATETIME())
    FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa')
FROM "LoadManagement"."DeletedLoads" AS t
WHERE t."ProcessID" = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
INSERT INTO "Config"."ProcessLog" ("processID", "appUser", "spName", "dbUser", "timestamp",
    "spStep", "returnCode", "message1", "message2", "message3",
    "errorMessage")
SELECT N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dba',
    N'loadrewind rollback', SUSER_SNAME(), g.logged_at,
    LEFT(g.step, 400),
    CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END, g.step,
    COALESCE(g.table_name, ''),
    COALESCE(CAST(g.row_count AS varchar(20)), ''),
    CASE WHEN g.step = 'Failed' THEN g.detail END
FROM loadrewind.log AS g WHERE g.action_id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa';
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"4","rows_before":6,"rows_after":0,"unsorted":false,"loads":[{"id":"4","status":"unknown","inserted":1,"closed":0,"run":"c","order":[4,0],"first":[0,0],"at":[0,0],"starts":["4"],"ends":[],"last_start":"4"},{"id":"3","status":"unknown","inserted":1,"closed":0,"run":"b","order":[3,0],"first":[0,0],"at":[0,0],"starts":["3"],"ends":[],"last_start":"3"},{"id":"2","status":"unknown","inserted":2,"closed":0,"run":"b","order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"},{"id":"1","status":"unknown","inserted":2,"closed":0,"run":"a","order":[1,0],"first":[0,0],"at":[0,0],"starts":["1"],"ends":[],"last_start":"1"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_1","rows":6,"columns":[["id","bigint"],["amount","int"],["job","int"],["run_id","nvarchar(200)"]],"key":["id"],"set":{}}]}'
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
