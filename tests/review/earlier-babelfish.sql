-- dim.customer: keep the load 2024-03-02 02:00:00. Remove 1 load.
-- Delete 2 versions. Reopen 1 version.
-- dim.customer: the watermark goes from 31 to 21.
-- Can be undone: the copy takes about 136 bytes.
-- | Delete versions where
-- |     t."valid_from" > CAST('2024-03-02T02:00:00' AS datetime2(6))
-- | Reopen versions where
-- |     t."valid_to" >= CAST('2024-03-03T02:00:00' AS datetime2(6))
-- |     AND t."valid_to" < CAST('2046-01-01T00:00:00' AS datetime2(6))
-- |     AND t."valid_from" <= CAST('2024-03-02T02:00:00' AS datetime2(6))
--
-- loadrewind rollback on <database>, by dba.

SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT ON;
SET CONCAT_NULL_YIELDS_NULL, XACT_ABORT, NOCOUNT ON;
SET QUOTED_IDENTIFIER ON;
SET IMPLICIT_TRANSACTIONS OFF;
SET LOCK_TIMEOUT 10000;
GO

-- Record the action. This is committed on its own.
BEGIN TRANSACTION;
IF CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME()) <> N'<database>'
    THROW 50005, N'loadrewind: other database', 1;
EXEC sp_getapplock N'loadrewind journal', 'Exclusive', 'Transaction', 10000;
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
IF EXISTS (SELECT 1 FROM loadrewind.format AS f WHERE f.version <> 1)
    THROW 50005, N'loadrewind: stale plan', 1;
IF EXISTS (SELECT 1 FROM loadrewind.actions AS a WHERE a.id = N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f')
    THROW 50005, N'loadrewind: already run', 1;
EXEC sp_getapplock N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 'Exclusive', 'Session', 0;
INSERT INTO loadrewind.actions (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', N'rollback', N'["dim.customer"]',
    N'dba', SUSER_SNAME(), NULL, NULL, NULL, 'Running', SYSUTCDATETIME());
COMMIT TRANSACTION;
GO

-- The work, all in one transaction.
DECLARE @locked int;
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
BEGIN TRANSACTION;
IF NOT EXISTS (SELECT 1 FROM loadrewind.actions AS a
    WHERE a.id = N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f' AND a.status = 'Running')
    THROW 50005, N'loadrewind: already run', 1;

-- 1. Lock and compare with the plan.
EXEC @locked = sp_getapplock N'dim.customer', 'Exclusive', 'Transaction', 10000;
IF @locked < 0 THROW 50006, N'loadrewind: lock timeout', 1;
ALTER TABLE "dim"."customer" ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE "dim"."customer" DROP CONSTRAINT loadrewind_lock;
-- Stop if rows or columns have come or gone since this plan was made.
IF (SELECT COUNT_BIG(*) FROM "dim"."customer") <> 6
    THROW 50005, N'loadrewind: stale plan', 1;
IF (SELECT COUNT(*) FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."customer"')) <> 6
    THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 1,
    SYSUTCDATETIME(), N'Lock and compare with the plan', NULL, NULL, NULL);
RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Keep a copy: dim.customer, 2 rows.
SELECT CAST(t."sk" AS bigint) AS "sk", t."id", t."city", t."changed",
    t."valid_from", t."valid_to"
INTO "loadrewind"."undo_4fdc1d48d58b_1"
FROM "dim"."customer" AS t
WHERE t."valid_from" > CAST('2024-03-02T02:00:00' AS datetime2(6));
IF (SELECT CASE WHEN COUNT_BIG(*) = 2
    AND MAX(t."valid_from") = CAST('2024-03-03T02:00:00' AS datetime2(6))
    AND MAX(CASE WHEN t."valid_to" < CAST('2046-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END)
        IS NULL
    AND MAX(t."sk") = 6
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_4fdc1d48d58b_1" AS t) = 1
    THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 2,
    SYSUTCDATETIME(), N'Keep a copy', N'dim.customer', 2, NULL);
RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Delete versions: dim.customer, 2 rows.
DELETE t FROM "dim"."customer" AS t
WHERE t."valid_from" > CAST('2024-03-02T02:00:00' AS datetime2(6));
IF ROWCOUNT_BIG() <> 2 THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 3,
    SYSUTCDATETIME(), N'Delete versions', N'dim.customer', 2, NULL);
RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Keep a copy: dim.customer, 1 row.
SELECT CAST(t."sk" AS bigint) AS "sk", t."id", t."city", t."changed",
    t."valid_from", t."valid_to"
INTO "loadrewind"."undo_4fdc1d48d58b_2"
FROM "dim"."customer" AS t
WHERE t."valid_to" >= CAST('2024-03-03T02:00:00' AS datetime2(6))
    AND t."valid_to" < CAST('2046-01-01T00:00:00' AS datetime2(6))
    AND t."valid_from" <= CAST('2024-03-02T02:00:00' AS datetime2(6));
IF (SELECT CASE WHEN COUNT_BIG(*) = 1
    AND MAX(t."valid_from") = CAST('2024-03-02T02:00:00' AS datetime2(6))
    AND MAX(CASE WHEN t."valid_to" < CAST('2046-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END)
        = CAST('2024-03-03T02:00:00' AS datetime2(6))
    AND MAX(t."sk") = 3
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_4fdc1d48d58b_2" AS t) = 1
    THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 4,
    SYSUTCDATETIME(), N'Keep a copy', N'dim.customer', 1, NULL);
RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Reopen versions: dim.customer, 1 row.
UPDATE t SET "valid_to" = NULL
FROM "dim"."customer" AS t
WHERE EXISTS (SELECT 1 FROM "loadrewind"."undo_4fdc1d48d58b_2" AS c WHERE c."sk" = t."sk");
IF ROWCOUNT_BIG() <> 1 THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 5,
    SYSUTCDATETIME(), N'Reopen versions', N'dim.customer', 1, NULL);
RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- 6. Keep a copy: etl.surrogates, 1 row.
SELECT t."id", t."added_at"
INTO "loadrewind"."undo_4fdc1d48d58b_3"
FROM "etl"."surrogates" AS t
WHERE 1 = 1
    AND t."added_at" > CAST('2024-03-02T02:00:00' AS datetime2(6));
IF (SELECT CASE WHEN COUNT_BIG(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_4fdc1d48d58b_3" AS t) = 1
    THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 6,
    SYSUTCDATETIME(), N'Keep a copy', N'etl.surrogates', 1, NULL);
RAISERROR('Step 6 done', 0, 1) WITH NOWAIT;

-- 7. Delete surrogate keys: etl.surrogates, 1 row.
DELETE t FROM "etl"."surrogates" AS t
WHERE 1 = 1
    AND t."added_at" > CAST('2024-03-02T02:00:00' AS datetime2(6));
IF ROWCOUNT_BIG() <> 1 THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 7,
    SYSUTCDATETIME(), N'Delete surrogate keys', N'etl.surrogates', 1, NULL);
RAISERROR('Step 7 done', 0, 1) WITH NOWAIT;

-- 8. Keep a copy: etl.marks, 1 row.
SELECT t."table_name", t."mark_value"
INTO "loadrewind"."undo_4fdc1d48d58b_4"
FROM "etl"."marks" AS t
WHERE LOWER(CAST(t."table_name" AS nvarchar(1024))) IN (LOWER(N'dim.customer'), LOWER(N'customer'))
    AND t."mark_value" = 31;
IF (SELECT CASE WHEN COUNT_BIG(*) = 1
    THEN 0 ELSE 1 END
    FROM "loadrewind"."undo_4fdc1d48d58b_4" AS t) = 1
    THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 8,
    SYSUTCDATETIME(), N'Keep a copy', N'etl.marks', 1, NULL);
RAISERROR('Step 8 done', 0, 1) WITH NOWAIT;

-- 9. Set the watermark: etl.marks, 1 row.
UPDATE t SET "mark_value" = 21
FROM "etl"."marks" AS t
WHERE LOWER(CAST(t."table_name" AS nvarchar(1024))) IN (LOWER(N'dim.customer'), LOWER(N'customer'))
    AND t."mark_value" = 31;
IF ROWCOUNT_BIG() <> 1 THROW 50005, N'loadrewind: stale plan', 1;
INSERT INTO loadrewind.log VALUES (N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f', 9,
    SYSUTCDATETIME(), N'Set the watermark', N'etl.marks', 1, NULL);
RAISERROR('Step 9 done', 0, 1) WITH NOWAIT;

-- Mark the action as succeeded, with what an undo needs to know.
UPDATE loadrewind.actions SET status = 'Succeeded', finished_at = SYSUTCDATETIME(),
    manifest = N'{"targets":[{"table":["dim","customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-02 02:00:00","base_rows":4,"newest_before":"2024-03-03 02:00:00","newest_after":"2024-03-02 02:00:00","rows_before":6,"rows_after":4,"unsorted":false,"marker":[null,null],"old_watermark":"31","loads":[{"id":"2024-03-03 02:00:00","time":"2024-03-03 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709431200,0],"first":[1709431200,0],"at":[1709431200,0],"starts":["2024-03-03 02:00:00"],"ends":["2024-03-03 02:00:00"],"last_start":"2024-03-03 02:00:00","last_end":"2024-03-03 02:00:00"}]}],"changes":[{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_4fdc1d48d58b_1","rows":2,"columns":[["sk","bigint"],["id","int"],["city","nvarchar(200)"],["changed","int"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"]],"key":["sk"],"set":{}},{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_4fdc1d48d58b_2","rows":1,"columns":[["sk","bigint"],["id","int"],["city","nvarchar(200)"],["changed","int"],["valid_from","datetime2(6)"],["valid_to","datetime2(6)"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","surrogates"],"owner":["dim","customer"],"role":"surrogates","stage":0,"backwards":false,"copy":"undo_4fdc1d48d58b_3","rows":1,"columns":[["id","int"],["added_at","datetime2(6)"]],"key":["id"],"set":{}},{"table":["etl","marks"],"owner":["dim","customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_4fdc1d48d58b_4","rows":1,"columns":[["table_name","nvarchar(200)"],["mark_value","int"]],"key":["table_name"],"set":{"mark_value":"21"}}]}'
WHERE id = N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f';
GO

IF XACT_STATE() = 1 AND EXISTS (SELECT 1 FROM loadrewind.actions AS a
    WHERE a.id = N'4fdc1d48-d58b-40e2-b73e-a9b586f0fc1f' AND a.status = 'Succeeded')
    COMMIT TRANSACTION;
ELSE
BEGIN
    IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;
    THROW 50001, N'loadrewind: this run changed nothing', 1;
END;
GO
