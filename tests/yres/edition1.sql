-- The procedures as the first release installed them on SQL Server. Never change them.
CREATE PROCEDURE LoadManagement.spLoadrewind
    @Name nvarchar(128),
    @Execute bit,
    @HIS_TABLE nvarchar(1024),
    @DateTime datetime2,
    @AppUser nvarchar(4000)
WITH EXECUTE AS OWNER
AS
BEGIN
    -- Installed by loadrewind, edition 1. `loadrewind install` upgrades it.
    -- The work of spRollback and spReset.
    SET NOCOUNT ON;
    SET XACT_ABORT ON;
    DECLARE @Process uniqueidentifier = NEWID(), @Started datetime2 = SYSUTCDATETIME(),
        @Login nvarchar(128) = ORIGINAL_LOGIN(), @Problem nvarchar(2048), @Number int = 50011,
        @Matches int, @Schema nvarchar(128), @Table nvarchar(128), @Object nvarchar(600),
        @Hint nvarchar(20) = N'', @Boundary nvarchar(200), @Names nvarchar(1000),
        @Step int = 0, @Title nvarchar(100), @Sql nvarchar(max), @Rows bigint, @Deleted bigint = 0,
        @Locked int;
    DECLARE @Steps TABLE (Step int, Title nvarchar(100), Statement nvarchar(max));

    INSERT INTO LoadManagement.DeletedLoads
        (ProcessID, TableName, DateFrom, AppUSer, DeletedRecords, DurationMS, Status)
    VALUES (@Process, ISNULL(@HIS_TABLE, N''), @DateTime, @AppUser, 0, 0, N'Initiating');

    -- The name must mean one history table. A copy outside ODS and HIS gives way.
    DECLARE @Found TABLE (SchemaName nvarchar(128), TableName nvarchar(128), AtHome int);
    INSERT INTO @Found
    SELECT c.TABLE_SCHEMA, c.TABLE_NAME,
        CASE WHEN UPPER(LEFT(c.TABLE_SCHEMA, 3)) IN (N'ODS', N'HIS') THEN 1 ELSE 0 END
    FROM INFORMATION_SCHEMA.COLUMNS AS c
    JOIN INFORMATION_SCHEMA.TABLES AS o
        ON o.TABLE_SCHEMA = c.TABLE_SCHEMA AND o.TABLE_NAME = c.TABLE_NAME
    WHERE o.TABLE_TYPE = 'BASE TABLE'
        AND UPPER(c.COLUMN_NAME) IN (N'ETL_DATE', N'ETL_ENDDATE', N'ISCURRENT')
        AND UPPER(@HIS_TABLE) IN (UPPER(c.TABLE_NAME), UPPER(CONCAT(c.TABLE_SCHEMA, N'.', c.TABLE_NAME)),
            UPPER(CONCAT(N'[', c.TABLE_SCHEMA, N'].[', c.TABLE_NAME, N']')))
    GROUP BY c.TABLE_SCHEMA, c.TABLE_NAME HAVING COUNT(*) = 3;
    SELECT @Matches = COUNT(*), @Schema = MAX(SchemaName), @Table = MAX(TableName)
    FROM @Found WHERE AtHome = (SELECT MAX(AtHome) FROM @Found);

    IF @HIS_TABLE IS NULL SET @Problem = N'@HIS_TABLE is NULL. Name one history table.';
    ELSE IF @Matches = 0 SET @Problem = CONCAT(N'There is no history table ', @HIS_TABLE, N'.');
    ELSE IF @Matches > 1
        SET @Problem = CONCAT(N'Several schemas have a table ', @HIS_TABLE, N'. Name its schema too.');
    ELSE IF @Name = N'spRollback' AND @DateTime IS NULL SET @Problem = N'@DateTime is NULL.';

    IF @Problem IS NULL
    BEGIN
        SET @Object = CONCAT(N'"', REPLACE(@Schema, N'"', N'""'), N'"."', REPLACE(@Table, N'"', N'""'), N'"');
        IF EXISTS (SELECT 1 FROM sys.tables WHERE object_id = OBJECT_ID(@Object) AND is_memory_optimized = 1)
            SET @Hint = N' WITH (SNAPSHOT)';

        -- The bookkeeping knows a table by its bare name, unless that may mean another.
        DECLARE @Bare nvarchar(128) = @Table, @Rivals int;
        SELECT @Rivals = COUNT(*) FROM INFORMATION_SCHEMA.COLUMNS AS c
        WHERE UPPER(c.TABLE_NAME) = UPPER(@Table) AND UPPER(c.COLUMN_NAME) = N'ETL_ENDDATE'
            AND c.TABLE_SCHEMA <> @Schema AND UPPER(LEFT(c.TABLE_SCHEMA, 3)) IN (N'ODS', N'HIS');
        IF @Rivals > 0 AND UPPER(LEFT(@Schema, 3)) NOT IN (N'ODS', N'HIS') SET @Bare = NULL;
        SET @Names = CONCAT(N'N''', REPLACE(UPPER(CONCAT(@Schema, N'.', @Table)), N'''', N''''''), N'''');
        IF @Bare IS NOT NULL
            SET @Names = CONCAT(@Names, N', N''', REPLACE(UPPER(@Bare), N'''', N''''''), N'''');

        DECLARE @Entries int, @Delta nvarchar(1000), @Old nvarchar(400), @HasKeys int = 0,
            @Entry nvarchar(2000) = CONCAT(N'UPPER(COALESCE(NULLIF(ActualTableName, N''''), ',
                N'CONCAT(Source, N''_'', SourceSchema, N''_'', SourceTable))) IN (', @Names,
                N') AND DeltaColumn <> N''''');
        SET @Sql = CONCAT(N'SELECT @Entries = COUNT(*), @Delta = MAX(DeltaColumn), ',
            N'@Old = MAX(LatestRecord) FROM LoadManagement.UsedTables WHERE ', @Entry,
            N' AND (LatestRecord IS NOT NULL OR UPPER(LoadType) IN (N''DELTA'', N''DELTAIMAGE'', N''ADDITIONAL''));',
            N' SELECT TOP (1) @HasKeys = 1 FROM LoadManagement.SurrogateKeys WHERE UPPER(TableName) IN (',
            @Names, N');');
        EXEC sp_executesql @Sql,
            N'@Entries int OUTPUT, @Delta nvarchar(1000) OUTPUT, @Old nvarchar(400) OUTPUT, @HasKeys int OUTPUT',
            @Entries OUTPUT, @Delta OUTPUT, @Old OUTPUT, @HasKeys OUTPUT;
        IF @Entries > 1 OR (@Rivals > 0 AND @Bare IS NOT NULL AND @Entries + @HasKeys > 0)
            SET @Problem = CONCAT(N'The watermark or the keys of ', @Table, N' may be another table''s.');
    END;

    IF @Problem IS NULL AND @Name = N'spReset'
    BEGIN
        SET @Sql = CONCAT(N'DELETE FROM ', @Object, @Hint, N';');
        IF @Hint = N'' AND NOT EXISTS (SELECT 1 FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID(@Object))
            SET @Sql = CONCAT(N'TRUNCATE TABLE ', @Object, N';');
        INSERT INTO @Steps VALUES (1, N'Empty the table', @Sql);
        IF @Entries = 1
            INSERT INTO @Steps VALUES (4, N'Clear the watermark',
                CONCAT(N'UPDATE LoadManagement.UsedTables SET LatestRecord = NULL WHERE ', @Entry, N';'));
    END;

    IF @Problem IS NULL AND @Name = N'spRollback'
    BEGIN
        -- In the column's own type: as a DATETIME2, DATETIME's .003 lies after .003.
        SET @Boundary = CONCAT(N'CAST(''', REPLACE(CONVERT(varchar(40), @DateTime, 121), ' ', 'T'), N''' AS datetime2)');
        IF EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = @Schema
            AND TABLE_NAME = @Table AND UPPER(COLUMN_NAME) = N'ETL_DATE' AND DATA_TYPE = N'datetime')
            SET @Boundary = CONCAT(N'CAST(', @Boundary, N' AS datetime)');
        INSERT INTO @Steps VALUES
            (1, N'Delete versions', CONCAT(N'DELETE FROM ', @Object, @Hint, N' WHERE ETL_Date > ', @Boundary, N';')),
            (3, N'Reopen versions', CONCAT(N'UPDATE ', @Object, @Hint,
                N' SET IsCurrent = 1, ETL_EndDate = ''2999-01-01T00:00:00'' WHERE ETL_EndDate > ', @Boundary,
                N' AND (IsCurrent <> 1 OR IsCurrent IS NULL);'));

        IF @HasKeys = 1
        BEGIN
            DECLARE @KeyTime nvarchar(128);
            SELECT @Matches = COUNT(*), @KeyTime = MAX(COLUMN_NAME) FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = N'LoadManagement' AND TABLE_NAME = N'SurrogateKeys'
                AND DATA_TYPE IN (N'datetime2', N'datetime', N'datetimeoffset');
            IF @Matches <> 1 SET @Problem = N'SurrogateKeys needs exactly one time column.';
            SET @Sql = CONCAT(N'DELETE k FROM LoadManagement.SurrogateKeys AS k WHERE UPPER(k.TableName) IN (',
                @Names, N') AND k."', REPLACE(@KeyTime, N'"', N'""'), N'" > ', @Boundary);
            -- A key may be stamped a little after its load. One that a kept version uses stays.
            SELECT @Matches = COUNT(*) FROM INFORMATION_SCHEMA.COLUMNS WHERE DATA_TYPE LIKE N'%binary'
                AND (TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table AND COLUMN_NAME = N'KeyHash'
                OR TABLE_SCHEMA = N'LoadManagement' AND TABLE_NAME = N'SurrogateKeys' AND COLUMN_NAME = N'hashKey');
            IF @Matches = 2
                SET @Sql = CONCAT(@Sql, N' AND NOT EXISTS (SELECT 1 FROM ', @Object, N' AS t', @Hint,
                    N' WHERE t.KeyHash = k.hashKey)');
            INSERT INTO @Steps VALUES (2, N'Delete surrogate keys', CONCAT(@Sql, N';'));
        END;

        IF @Entries = 1
        BEGIN
            DECLARE @Comma int = CHARINDEX(N',', CONCAT(@Delta, N',')), @Type nvarchar(128),
                @First nvarchar(128), @Second nvarchar(128), @Value nvarchar(1000), @Compact bit = 0;
            SET @Delta = REPLACE(REPLACE(@Delta, N'[', N' '), N']', N' ');
            SELECT @First = COLUMN_NAME, @Type = DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table
                AND UPPER(COLUMN_NAME) = UPPER(LTRIM(RTRIM(LEFT(@Delta, @Comma - 1))));
            SELECT @Second = COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table
                AND UPPER(COLUMN_NAME) = UPPER(LTRIM(RTRIM(SUBSTRING(@Delta, @Comma + 1, 1000))));
            IF @First IS NULL OR (@Second IS NULL AND @Comma <= LEN(@Delta))
                SET @Problem = CONCAT(@Table, N' has no delta column ', @Delta, N'.');
            ELSE IF @Type IN (N'binary', N'varbinary', N'timestamp', N'float', N'real', N'money', N'smallmoney')
                SET @Problem = CONCAT(N'A watermark of type ', @Type, N' is not one that this procedure writes.');

            -- A time keeps the format that the watermark has, and every digit that is not zero.
            SET @Value = N'CAST(MAX(d.v) AS nvarchar(400))';
            IF @Type LIKE N'%date%'
            BEGIN
                IF TRY_CAST(LEFT(@Old, 14) AS bigint) > 0 AND (LEN(@Old) IN (8, 14) OR SUBSTRING(@Old, 15, 1) = N'.')
                    SELECT @Compact = 1,
                        @Old = CONCAT(N'2000-01-01', CASE WHEN LEN(@Old) > 8 THEN N' 00:00:00' END, SUBSTRING(@Old, 15, 8));
                DECLARE @Zone nvarchar(1) = CASE WHEN RIGHT(@Old, 1) = N'Z' THEN N'Z' ELSE N'' END;
                DECLARE @Length int = ISNULL(NULLIF(LEN(@Old), 0) - LEN(@Zone), 19);
                IF @Type = N'datetimeoffset' OR @Length NOT BETWEEN 10 AND 27 OR (@Old <> N''
                    AND (SUBSTRING(@Old, 5, 1) <> N'-' OR SUBSTRING(@Old, 20, 1) NOT IN (N'', N'.', N'Z')
                    OR CHARINDEX(N'+', @Old) > 0 OR CHARINDEX(N'-', @Old, 11) > 0))
                    SET @Problem = CONCAT(N'The format of the watermark ', @Old, N' is not one that this procedure writes.');
                SET @Value = CONCAT(N'(SELECT LEFT(f.v, CASE WHEN f.needed > ', @Length,
                    N' THEN CASE WHEN f.needed < 19 THEN 19 ELSE f.needed END ELSE ', @Length, N' END) + N''', @Zone,
                    N''' FROM (SELECT e.v, LEN(REPLACE(REPLACE(REPLACE(REPLACE(e.v,',
                    N' N''0'', N'' ''), N''.'', N'' ''), N'':'', N'' ''), N''T'', N'' '')) AS needed',
                    N' FROM (SELECT LEFT(REPLACE(g.v, N'' '', N''',
                    CASE WHEN SUBSTRING(@Old, 11, 1) = N'T' THEN N'T' ELSE N' ' END,
                    N''') + CASE WHEN LEN(g.v) = 19 THEN N''.'' ELSE N'''' END + N''0000000'', 27) AS v',
                    N' FROM (SELECT CONVERT(varchar(27), CAST(MAX(d.v) AS datetime2(',
                    CASE WHEN @Type = N'datetime' THEN 3 ELSE 7 END, N')), 121) AS v');
            END
            ELSE
                SET @Value = CONCAT(N'(SELECT ', @Value);
            SET @Sql = CONCAT(N' FROM (SELECT MAX("', REPLACE(@First, N'"', N'""'), N'") AS v FROM ', @Object, @Hint);
            IF @Second IS NOT NULL
                SET @Sql = CONCAT(@Sql, N' UNION ALL SELECT MAX("', REPLACE(@Second, N'"', N'""'), N'") FROM ', @Object, @Hint);
            SET @Sql = CONCAT(@Value, @Sql, CASE WHEN @Type LIKE N'%date%' THEN N') AS d) AS g) AS e) AS f)' ELSE N') AS d)' END);
            IF @Compact = 1
                SET @Sql = CONCAT(N'REPLACE(REPLACE(REPLACE(', @Sql, N', N''-'', N''''), N'':'', N''''), N'' '', N'''')');
            INSERT INTO @Steps VALUES (4, N'Set the watermark',
                CONCAT(N'UPDATE LoadManagement.UsedTables SET LatestRecord = ', @Sql, N' WHERE ', @Entry, N';'));
        END;
    END;

    IF @Problem IS NULL AND ISNULL(@Execute, 0) = 0
    BEGIN
        PRINT N'SET XACT_ABORT, QUOTED_IDENTIFIER ON;';
        PRINT N'BEGIN TRANSACTION;';
        WHILE EXISTS (SELECT 1 FROM @Steps WHERE Step > @Step)
        BEGIN
            SELECT TOP (1) @Step = Step, @Title = Title, @Sql = Statement FROM @Steps WHERE Step > @Step ORDER BY Step;
            PRINT CONCAT(N'-- ', @Step, N'. ', @Title);
            PRINT @Sql;
        END;
        PRINT N'COMMIT TRANSACTION;';
        INSERT INTO Config.ProcessLog (processID, "timestamp", appUser, spName, spStep, returnCode, message1, message2, dbUser)
        VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, N'Dry run', 0, N'Deletion script printed', @Object, @Login);
        UPDATE LoadManagement.DeletedLoads SET Status = N'Deletion script printed' WHERE ProcessID = @Process;
    END
    ELSE IF @Problem IS NULL
    BEGIN
        UPDATE LoadManagement.DeletedLoads SET Status = N'Running' WHERE ProcessID = @Process;
        BEGIN TRY
            BEGIN TRANSACTION;
            SET @Sql = CONCAT(@Schema, N'.', @Table);
            EXEC @Locked = sp_getapplock @Sql, 'Exclusive', 'Transaction', 10000;
            IF @Locked < 0 THROW 50006, N'Another rollback or reset of this table is running.', 1;
            SET @Sql = CONCAT(N'DECLARE @one int; SELECT TOP (1) @one = 1 FROM ', @Object, N' WITH (TABLOCKX, HOLDLOCK);');
            IF @Hint = N'' EXEC sp_executesql @Sql;
            WHILE EXISTS (SELECT 1 FROM @Steps WHERE Step > @Step)
            BEGIN
                SELECT TOP (1) @Step = Step, @Title = Title, @Sql = Statement FROM @Steps WHERE Step > @Step ORDER BY Step;
                IF @Sql LIKE N'TRUNCATE%'
                    SET @Sql = CONCAT(N'SELECT @Rows = COUNT_BIG(*) FROM ', @Object, N'; ', @Sql);
                ELSE
                    SET @Sql = CONCAT(@Sql, N' SET @Rows = ROWCOUNT_BIG();');
                EXEC sp_executesql @Sql, N'@Rows bigint OUTPUT', @Rows OUTPUT;
                IF @Step = 1 SET @Deleted = @Rows;
                INSERT INTO Config.ProcessLog
                    (processID, "timestamp", appUser, spName, spStep, returnCode, message1, message2, message3, dbUser)
                VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, @Title, 0, @Title, @Object,
                    CAST(@Rows AS nvarchar(20)), @Login);
            END;
            UPDATE LoadManagement.DeletedLoads SET Status = N'Succeeded', DeletedRecords = @Deleted,
                DurationMS = DATEDIFF(millisecond, @Started, SYSUTCDATETIME())
            WHERE ProcessID = @Process;
            COMMIT TRANSACTION;
        END TRY
        BEGIN CATCH
            SET @Problem = ERROR_MESSAGE();
            SET @Number = ERROR_NUMBER();
            IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;
        END CATCH;
    END;

    IF @Problem IS NOT NULL
    BEGIN
        UPDATE LoadManagement.DeletedLoads SET Status = CONCAT(N'Failed: ', @Problem),
            DurationMS = DATEDIFF(millisecond, @Started, SYSUTCDATETIME())
        WHERE ProcessID = @Process;
        INSERT INTO Config.ProcessLog
            (processID, "timestamp", appUser, spName, spStep, returnCode, message1, dbUser, errorMessage, errorNumber)
        VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, ISNULL(@Title, N'Check the parameters'), 8,
            N'Failed', @Login, @Problem, @Number);
        INSERT INTO Monitoring.LS_Pipeline (PipelineID, PipelineName, Process, Target, DateTime, Started_by)
        VALUES (CAST(@Process AS nvarchar(36)), @Name, N'Maintenance', @HIS_TABLE, @Started, @AppUser);
        INSERT INTO Monitoring.LS_Trans (PipelineID, Step, DateTime, Status, Process, "log")
        VALUES (CAST(@Process AS nvarchar(36)), CONCAT(@Name, N' ', @HIS_TABLE), SYSUTCDATETIME(), N'FAILED',
            N'Maintenance', @Problem);
    END;

    -- In types that every client can print.
    SELECT CAST(processID AS nvarchar(36)) AS processID, logID, CONVERT(varchar(27), "timestamp", 121) AS "timestamp",
        appUser, spName, spStep, returnCode, CAST(message1 AS nvarchar(4000)) AS message1,
        CAST(message2 AS nvarchar(4000)) AS message2, CAST(message3 AS nvarchar(4000)) AS message3,
        CAST(message4 AS nvarchar(4000)) AS message4, dbUser, CAST(errorMessage AS nvarchar(4000)) AS errorMessage,
        errorNumber
    FROM Config.ProcessLog AS l WHERE l.processID = @Process ORDER BY l.logID;
    IF @Problem IS NOT NULL
    BEGIN
        SET @Problem = CONCAT(REPLACE(LEFT(@Problem, 1000), N'%', N'%%'), N' Nothing was changed.');
        THROW 50011, @Problem, 1;
    END;
END
GO
CREATE PROCEDURE LoadManagement.spRollback
    @Execute bit = 0,
    @HIS_TABLE nvarchar(1024),
    @DateTime datetime2,
    @AppUser nvarchar(4000) = 'Unknown'
AS
BEGIN
    -- Installed by loadrewind, edition 1. `loadrewind install` upgrades it.
    EXEC LoadManagement.spLoadrewind N'spRollback', @Execute, @HIS_TABLE, @DateTime, @AppUser;
END
GO
CREATE PROCEDURE LoadManagement.spReset
    @Execute bit = 0,
    @HIS_TABLE nvarchar(1024) = NULL,
    @AppUser nvarchar(4000) = 'Unknown'
AS
BEGIN
    -- Installed by loadrewind, edition 1. `loadrewind install` upgrades it.
    EXEC LoadManagement.spLoadrewind N'spReset', @Execute, @HIS_TABLE, NULL, @AppUser;
END
