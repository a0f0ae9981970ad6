/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": true,
  "copy_bytes": 44,
  "undoes": null,
  "tables": [
    {
      "name": "dim.note",
      "layout": "rule",
      "shape": "versioned",
      "evidence": "assumed",
      "assumes": [
        "valid_from shows which load wrote a row, and is no date from the source.",
        "Loads only add and close versions. What one overwrote or deleted does not come back."
      ],
      "keeps": "2024-03-01 02:00:05",
      "delete": 1,
      "reopen": 1,
      "close": 0,
      "restore": 0,
      "change": 0,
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
dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- valid_from shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
Can be undone: the copy takes about 44 bytes.
*/
/* Steps
Lock and compare with the plan | - | -1
Keep a copy | dim.note | 1
Delete versions | dim.note | 1
Keep a copy | dim.note | 1
Reopen versions | dim.note | 1
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
Evidence: assumed. This plan takes for granted:
- valid_from shows which load wrote a row, and is no date from the source.
- Loads only add and close versions. What one overwrote or deleted does not come back.
Can be undone: the copy takes about 44 bytes.
It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
It stops, and changes nothing, if: columns, triggers or foreign keys have changed; this is another
  database; the journal has a newer format; it has run before; rows have come or gone; the rows to
  change are not as planned.

3. Delete versions: dim.note, 1 row.
DELETE t FROM "dim"."note" AS t
WHERE t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6));
5. Reopen versions: dim.note, 1 row.
UPDATE t SET "valid_to" = CAST('2999-01-01T00:00:00' AS datetime2(6)),
    "is_current" = 1
FROM "dim"."note" AS t
WHERE t."valid_to" >= CAST('2024-03-02T02:00:05' AS datetime2(6))
    AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6));

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- dim.note: keep the load 2024-03-01 02:00:05. Remove 1 load. Delete 1 version. Reopen 1 version.
-- Evidence: assumed. This plan takes for granted:
-- - valid_from shows which load wrote a row, and is no date from the source.
-- - Loads only add and close versions. What one overwrote or deleted does not come back.
-- Can be undone: the copy takes about 44 bytes.
-- It also writes audit rows to LoadManagement.DeletedLoads and Config.ProcessLog.
-- It stops, and changes nothing, if: columns, triggers or foreign keys have changed; this is another
--   database; the journal has a newer format; it has run before; rows have come or gone; the rows to
--   change are not as planned.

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
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'rollback', N'["dim.note"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
INSERT INTO "LoadManagement"."DeletedLoads" ("ProcessID", "TableName", "DateFrom", "AppUSer", "Status",
    "DeletedRecords", "DurationMS")
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'dim.note',
    CAST('2024-03-01T02:00:05' AS datetime2(6)), N'dba',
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
EXEC @locked = sp_getapplock N'dim.note', 'Exclusive', 'Transaction', 5000;
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
ALTER TABLE "dim"."note" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "dim"."note" DROP CONSTRAINT loadrewind_lock;
SET @stop = N'loadrewind: stale plan: ' +
    CAST((SELECT MIN(REPLACE(s.name, '"', '') + ': columns, triggers and foreign keys: expected ' +
        s.expected + '; found ' + s.structure)
    FROM (SELECT v.name, v.expected, (SELECT CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
        SUM(CAST(pg_catalog.hashtext(d.item) AS bigint))) FROM (
        SELECT 1 AS is_column, pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
        FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
        UNION ALL SELECT 0, pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
        FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
        WHERE g.tgrelid = v.id) AS d) AS structure
    FROM (SELECT v.name, v.expected, OBJECT_ID(v.name) AS id FROM (VALUES (N'"dim"."note"', N'4 columns, fingerprint 5486458114')) AS v(name, expected)) AS v) AS s
    WHERE s.structure <> s.expected) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: stale plan: dim.note: rows: expected 3, found ' +
    CAST((SELECT NULLIF(COUNT_BIG(*), 3) FROM "dim"."note" AS t) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- ---- Work on dim.note ----
-- 2. Keep a copy: dim.note, 1 row.
SELECT t."body", t."valid_from", t."valid_to", t."is_current"
INTO "loadrewind"."undo_aaaaaaaaaaaa_1"
FROM "dim"."note" AS t
WHERE t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6));
SET @stop = N'loadrewind: stale plan: dim.note: rows for "Delete versions": expected 1, newest stamp 2024-03-02 02:00:05, newest end none; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CONVERT(varchar(40), t.newest_stamp, 121), 'none') +
        N', newest end ' + ISNULL(CONVERT(varchar(40), t.newest_end, 121), 'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."valid_from") AS newest_stamp,
        MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END) AS newest_end
        FROM "loadrewind"."undo_aaaaaaaaaaaa_1" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = CAST('2024-03-02T02:00:05' AS datetime2(6)) AND t.newest_end IS NULL THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Delete versions: dim.note, 1 row.
-- >>>
DELETE t FROM "dim"."note" AS t
WHERE t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6));
-- <<<
SET @stop = N'loadrewind: stale plan: dim.note: rows changed by "Delete versions": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Keep a copy: dim.note, 1 row.
SELECT t."body", t."valid_from", t."valid_to", t."is_current"
INTO "loadrewind"."undo_aaaaaaaaaaaa_2"
FROM "dim"."note" AS t
WHERE t."valid_to" >= CAST('2024-03-02T02:00:05' AS datetime2(6))
    AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6));
SET @stop = N'loadrewind: stale plan: dim.note: rows for "Reopen versions": expected 1, newest stamp 2024-03-01 02:00:05, newest end 2024-03-02 02:00:05; found ' +
    CAST((SELECT ISNULL(CAST(t.total AS nvarchar(99)), N'none') + N', newest stamp ' + ISNULL(CONVERT(varchar(40), t.newest_stamp, 121), 'none') +
        N', newest end ' + ISNULL(CONVERT(varchar(40), t.newest_end, 121), 'none')
    FROM (SELECT COUNT_BIG(*) AS total, MAX(t."valid_from") AS newest_stamp,
        MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END) AS newest_end
        FROM "loadrewind"."undo_aaaaaaaaaaaa_2" AS t) AS t
    WHERE CASE WHEN t.total = 1 AND t.newest_stamp = CAST('2024-03-01T02:00:05' AS datetime2(6)) AND t.newest_end =
        CAST('2024-03-02T02:00:05' AS datetime2(6)) THEN 0 ELSE 1 END = 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Reopen versions: dim.note, 1 row.
-- >>>
UPDATE t SET "valid_to" = CAST('2999-01-01T00:00:00' AS datetime2(6)),
    "is_current" = 1
FROM "dim"."note" AS t
WHERE t."valid_to" >= CAST('2024-03-02T02:00:05' AS datetime2(6))
    AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6));
-- <<<
SET @stop = N'loadrewind: stale plan: dim.note: rows changed by "Reopen versions": expected 1, found ' +
    CAST(NULLIF(ROWCOUNT_BIG(), 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Keep a copy', N'dim.note', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Delete versions', N'dim.note', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Keep a copy', N'dim.note', 1, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Reopen versions', N'dim.note', 1, NULL);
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
-- The manifest is what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = (CAST(N'' AS nvarchar(max)) +
        N'{"targets":[{"table":["dim","note"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:05","base_rows":2,"newest_before":"2024-03-02 02:00:05",' +
            N'"newest_after":"2024-03-01 02:00:05","rows_before":3,"rows_after":2,"unsorted":false,"marker":["2999-01-01 00:00:00","1"],' +
            N'"loads":[{"id":"2024-03-02 02:00:05","time":"2024-03-02 02:00:05","status":"unknown","inserted":1,"closed":1,"order":[1709344805,0],"first":[1709344805,0],' +
            N'"at":[1709344805,0],"starts":["2024-03-02 02:00:05"],"ends":["2024-03-02 02:00:05"],"last_start":"2024-03-02 02:00:05",' +
            N'"last_end":"2024-03-02 02:00:05"}]}],"changes":[{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":false,' +
            N'"copy":"undo_aaaaaaaaaaaa_1","rows":1,"columns":[["body","nvarchar(200)"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"],["is_current","bit"]],' +
            N'"key":[],"set":{}},{"table":["dim","note"],"owner":["dim","note"],"role":"rows","stage":0,"backwards":false,"copy":"undo_aaaaaaaaaaaa_2","rows":1,' +
            N'"columns":[["body","nvarchar(200)"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"],["is_current","bit"]],"key":[],' +
            N'"set":{"valid_to":"2999-01-01 00:00:00","is_current":"1"}}]}')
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
-- "engine":"Babelfish","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["dim","note"]]}
-- Seal: <hash>
