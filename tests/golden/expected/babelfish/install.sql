/* JSON
{
  "kind": "install",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": false,
  "undoable": false,
  "copy_bytes": 0,
  "undoes": null,
  "tables": [],
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
Create the table LoadManagement.UsedTables.
Create the table LoadManagement.SurrogateKeys.
Create the table LoadManagement.LoadLog.
Create the table LoadManagement.DeletedLoads.
Create the table Config.ProcessLog.
Create the table Monitoring.LS_Pipeline.
Create the table Monitoring.LS_Trans.
Create the procedure LoadManagement.spLoadrewind.
Create the procedure LoadManagement.spRollback.
Create the procedure LoadManagement.spReset.
*/
/* Steps
Create the table | LoadManagement.UsedTables | -1
Create the table | LoadManagement.SurrogateKeys | -1
Create the table | LoadManagement.LoadLog | -1
Create the table | LoadManagement.DeletedLoads | -1
Create the table | Config.ProcessLog | -1
Create the table | Monitoring.LS_Pipeline | -1
Create the table | Monitoring.LS_Trans | -1
Create the procedure | LoadManagement.spLoadrewind | -1
Create the procedure | LoadManagement.spRollback | -1
Create the procedure | LoadManagement.spReset | -1
*/
/* Review
loadrewind install on warehouse, planned by dba.
Create the table LoadManagement.UsedTables.
Create the table LoadManagement.SurrogateKeys.
Create the table LoadManagement.LoadLog.
Create the table LoadManagement.DeletedLoads.
Create the table Config.ProcessLog.
Create the table Monitoring.LS_Pipeline.
Create the table Monitoring.LS_Trans.
Create the procedure LoadManagement.spLoadrewind.
Create the procedure LoadManagement.spRollback.
Create the procedure LoadManagement.spReset.
It stops, and changes nothing, if: this is another database; the journal has a newer format; it has
  run before.

1. Create the table: LoadManagement.UsedTables.
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.UsedTables (
    Source nvarchar(128) NOT NULL,
    SourceSchema nvarchar(128) NOT NULL,
    SourceTable nvarchar(128) NOT NULL,
    ActualTableName nvarchar(128) NULL,
    Active bit NOT NULL DEFAULT 1,
    LoadType nvarchar(20) NOT NULL DEFAULT N'FULL',
    DeltaColumn nvarchar(260) NULL,
    LatestRecord nvarchar(400) NULL,
    DataPlatform nvarchar(20) NULL,
    PRIMARY KEY (Source, SourceSchema, SourceTable));
2. Create the table: LoadManagement.SurrogateKeys.
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.SurrogateKeys (
    intKey bigint IDENTITY PRIMARY KEY,
    hashKey varbinary(64) NULL,
    jsonKey nvarchar(max) NULL,
    TableName nvarchar(260) NOT NULL,
    CreatedAt datetime2 NOT NULL DEFAULT SYSUTCDATETIME());
3. Create the table: LoadManagement.LoadLog.
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.LoadLog (
    RowId bigint IDENTITY PRIMARY KEY,
    TargetTable nvarchar(260) NOT NULL,
    LoadType nvarchar(20) NULL,
    WorkFlow nvarchar(128) NULL,
    Pipeline nvarchar(128) NULL,
    PlannedAt datetime2 NULL,
    StartedAt datetime2 NULL,
    FinishedAt datetime2 NULL,
    LoadStatus nvarchar(20) NOT NULL,
    Error nvarchar(max) NULL);
4. Create the table: LoadManagement.DeletedLoads.
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.DeletedLoads (
    ProcessID uniqueidentifier NOT NULL PRIMARY KEY,
    TableName nvarchar(1024) NULL,
    DateFrom datetime2 NULL,
    AppUSer nvarchar(4000) NULL,
    DeletedRecords bigint NULL,
    DurationMS bigint NULL,
    Status nvarchar(4000) NOT NULL,
    CreatedAt datetime2 NOT NULL DEFAULT SYSUTCDATETIME());
5. Create the table: Config.ProcessLog.
IF SCHEMA_ID('Config') IS NULL EXEC ('CREATE SCHEMA Config AUTHORIZATION dbo');
CREATE TABLE Config.ProcessLog (
    processID uniqueidentifier NOT NULL,
    logID bigint IDENTITY PRIMARY KEY,
    "timestamp" datetime2 NOT NULL,
    appUser nvarchar(4000) NULL,
    spName nvarchar(128) NULL,
    spStep nvarchar(400) NULL,
    returnCode int NOT NULL,
    message1 nvarchar(max) NULL,
    message2 nvarchar(max) NULL,
    message3 nvarchar(max) NULL,
    message4 nvarchar(max) NULL,
    dbUser nvarchar(128) NULL,
    errorMessage nvarchar(max) NULL,
    errorNumber int NULL);
EXEC ('CREATE TRIGGER Config.ProcessLog_InsertOnly ON Config.ProcessLog
AFTER UPDATE, DELETE AS THROW 50010, N''Config.ProcessLog is insert only.'', 1;');
6. Create the table: Monitoring.LS_Pipeline.
IF SCHEMA_ID('Monitoring') IS NULL EXEC ('CREATE SCHEMA Monitoring AUTHORIZATION dbo');
CREATE TABLE Monitoring.LS_Pipeline (
    WorkflowID nvarchar(128) NULL,
    PipelineID nvarchar(128) NOT NULL,
    PipelineName nvarchar(260) NULL,
    Process nvarchar(128) NULL,
    Target nvarchar(1024) NULL,
    DateTime datetime2 NULL,
    Started_by nvarchar(4000) NULL,
    LoadType nvarchar(20) NULL,
    CopiedRows bigint NULL,
    LatestRecord nvarchar(400) NULL,
    ETLDate datetime2 NULL);
7. Create the table: Monitoring.LS_Trans.
IF SCHEMA_ID('Monitoring') IS NULL EXEC ('CREATE SCHEMA Monitoring AUTHORIZATION dbo');
CREATE TABLE Monitoring.LS_Trans (
    PipelineID nvarchar(128) NOT NULL,
    "Rows" bigint NULL,
    Step nvarchar(1100) NULL,
    DateTime datetime2 NULL,
    Status nvarchar(20) NULL,
    Process nvarchar(128) NULL,
    "log" nvarchar(max) NULL);
8. Create the procedure: LoadManagement.spLoadrewind.
EXEC (N'CREATE PROCEDURE LoadManagement.spLoadrewind
    @Name nvarchar(128),
    @Execute bit,
    @HIS_TABLE nvarchar(1024),
    @DateTime datetime2,
    @AppUser nvarchar(4000)

AS
BEGIN
    -- Installed by loadrewind, edition 2. `loadrewind install` upgrades it.
    -- The work of spRollback and spReset.
    SET NOCOUNT ON;
    SET XACT_ABORT ON;
    -- Indexed views and filtered indexes need these, whatever the client has set.
    SET ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;
    SET NUMERIC_ROUNDABORT OFF;
    IF @@LOCK_TIMEOUT < 0 SET LOCK_TIMEOUT 10000;
    DECLARE @Process uniqueidentifier = NEWID(), @Started datetime2 = SYSUTCDATETIME(),
        @Login nvarchar(128) = ORIGINAL_LOGIN(), @Problem nvarchar(2048), @Number int = 50011,
        @Matches int, @Schema nvarchar(128), @Table nvarchar(128), @Object nvarchar(600),
        @Hint nvarchar(20) = N'''', @Boundary nvarchar(200), @Names nvarchar(1000),
        @Step int = 0, @Title nvarchar(100), @Sql nvarchar(max), @Rows bigint, @Deleted bigint = 0,
        @Locked int, @Timeout int = @@LOCK_TIMEOUT,
        @Babelfish bit = CASE WHEN SERVERPROPERTY(''Babelfish'') IS NULL THEN 0 ELSE 1 END;
    DECLARE @Steps TABLE (Step int, Title nvarchar(100), Statement nvarchar(max));

    INSERT INTO LoadManagement.DeletedLoads
        (ProcessID, TableName, DateFrom, AppUSer, DeletedRecords, DurationMS, Status)
    VALUES (@Process, ISNULL(@HIS_TABLE, N''''), @DateTime, @AppUser, 0, 0, N''Initiating'');

    -- The setting SchemaHIS names the schema for history.
    DECLARE @Home nvarchar(128), @Setting nvarchar(128), @SettingValue nvarchar(128);
    SELECT @Setting = MAX(CASE WHEN UPPER(COLUMN_NAME) IN (N''SETTINGNAME'', N''SETTING'', N''NAME'') THEN COLUMN_NAME END),
        @SettingValue = MAX(CASE WHEN UPPER(COLUMN_NAME) IN (N''SETTINGVALUE'', N''VALUE'') THEN COLUMN_NAME END)
    FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''Config'' AND TABLE_NAME = N''Settings'';
    IF OBJECT_ID(N''Config.fxGetSetting'') IS NOT NULL
        SET @Sql = N''SELECT @Home = Config.fxGetSetting(''''SchemaHIS'''');'';
    ELSE IF @Setting IS NOT NULL AND @SettingValue IS NOT NULL
        SET @Sql = CONCAT(N''SELECT @Home = MAX("'', @SettingValue, N''") FROM Config.Settings WHERE UPPER("'',
            @Setting, N''") = N''''SCHEMAHIS'''' HAVING COUNT(*) = 1;'');
    IF @Sql IS NOT NULL EXEC sp_executesql @Sql, N''@Home nvarchar(128) OUTPUT'', @Home OUTPUT;
    SET @Home = NULLIF(UPPER(LTRIM(RTRIM(@Home))), N'''');

    -- The history tables of that name. The lake feed''s tables only look like them.
    DECLARE @Found TABLE (SchemaName nvarchar(128), TableName nvarchar(128), Named int, Fit int);
    INSERT INTO @Found
    SELECT c.TABLE_SCHEMA, c.TABLE_NAME,
        CASE WHEN UPPER(@HIS_TABLE) IN (UPPER(c.TABLE_NAME), UPPER(CONCAT(c.TABLE_SCHEMA, N''.'', c.TABLE_NAME)),
            UPPER(CONCAT(N''['', c.TABLE_SCHEMA, N''].['', c.TABLE_NAME, N'']''))) THEN 1 ELSE 0 END,
        CASE WHEN UPPER(c.TABLE_SCHEMA) = @Home THEN 3
            WHEN UPPER(LEFT(c.TABLE_SCHEMA, LEN(@Home) + 1)) = @Home + N''_'' THEN 2
            WHEN UPPER(LEFT(c.TABLE_SCHEMA, 3)) IN (N''ODS'', N''HIS'') THEN 1 ELSE 0 END
    FROM INFORMATION_SCHEMA.COLUMNS AS c
    JOIN INFORMATION_SCHEMA.TABLES AS o
        ON o.TABLE_SCHEMA = c.TABLE_SCHEMA AND o.TABLE_NAME = c.TABLE_NAME
    WHERE o.TABLE_TYPE = ''BASE TABLE'' AND CHARINDEX(UPPER(c.TABLE_NAME), UPPER(@HIS_TABLE)) > 0
        AND UPPER(c.COLUMN_NAME) IN (N''ETL_DATE'', N''ETL_ENDDATE'', N''ISCURRENT'')
        AND (UPPER(c.TABLE_SCHEMA) <> N''LAKE'' OR @Home = N''LAKE'')
    GROUP BY c.TABLE_SCHEMA, c.TABLE_NAME HAVING COUNT(*) = 3;
    SELECT @Table = MAX(TableName) FROM @Found WHERE Named = 1;
    DELETE FROM @Found WHERE Named = 0 AND UPPER(TableName) <> UPPER(@Table);

    -- UsedTables may give a table a schema of its own. Where its rows disagree, none is preferred.
    DECLARE @EntryName nvarchar(200) = CONCAT(N''UPPER(COALESCE(NULLIF(ActualTableName, N''''''''), '',
        N''CONCAT(Source, N''''_'''', SourceSchema, N''''_'''', SourceTable)))''), @Suffix nvarchar(128), @Suffixes int;
    IF EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''LoadManagement''
        AND TABLE_NAME = N''UsedTables'' AND UPPER(COLUMN_NAME) = N''OVERWRITESETTINGSCHEMA'')
    BEGIN
        SET @Sql = CONCAT(N''SELECT @Suffix = UPPER(MAX(OverwriteSettingSchema)), '',
            N''@Suffixes = COUNT(DISTINCT ISNULL(OverwriteSettingSchema, N'''''''')) FROM LoadManagement.UsedTables WHERE '',
            @EntryName, N'' = UPPER(@Table);'');
        EXEC sp_executesql @Sql, N''@Table nvarchar(128), @Suffix nvarchar(128) OUTPUT, @Suffixes int OUTPUT'',
            @Table, @Suffix OUTPUT, @Suffixes OUTPUT;
        UPDATE @Found SET Fit = 4 WHERE @Suffixes > 1 OR (@Suffix <> N'''' AND UPPER(SchemaName) IN (@Suffix,
            CONCAT(ISNULL(@Home, N''ODS''), N''_'', @Suffix), CONCAT(ISNULL(@Home, N''HIS''), N''_'', @Suffix)));
    END;

    -- The name must mean one of them. A copy in another schema gives way.
    DECLARE @Fit int;
    SELECT @Fit = MAX(Fit) FROM @Found WHERE Named = 1;
    SELECT @Matches = COUNT(*), @Schema = MAX(SchemaName), @Table = MAX(TableName)
    FROM @Found WHERE Named = 1 AND Fit = @Fit;

    IF @HIS_TABLE IS NULL SET @Problem = N''@HIS_TABLE is NULL. Name one history table.'';
    ELSE IF @Matches = 0 SET @Problem = CONCAT(N''There is no history table '', @HIS_TABLE, N''.'');
    ELSE IF @Matches > 1
        SET @Problem = CONCAT(N''Several schemas have a table '', @HIS_TABLE, N''. Name its schema too.'');
    ELSE IF @Name = N''spRollback'' AND @DateTime IS NULL SET @Problem = N''@DateTime is NULL.'';

    IF @Problem IS NULL
    BEGIN
        SET @Object = CONCAT(N''"'', REPLACE(@Schema, N''"'', N''""''), N''"."'', REPLACE(@Table, N''"'', N''""''), N''"'');
        IF EXISTS (SELECT 1 FROM sys.tables WHERE object_id = OBJECT_ID(@Object) AND is_memory_optimized = 1)
            SET @Hint = N'' WITH (SNAPSHOT)'';

        -- The bookkeeping knows a table by its bare name, unless that may mean another.
        DECLARE @Bare nvarchar(128) = @Table, @Rivals int;
        SELECT @Rivals = COUNT(*) - 1 FROM @Found WHERE Fit >= @Fit;
        IF EXISTS (SELECT 1 FROM @Found WHERE Fit > @Fit) SET @Bare = NULL;
        SET @Names = CONCAT(N''N'''''', REPLACE(UPPER(CONCAT(@Schema, N''.'', @Table)), N'''''''', N''''''''''''), N'''''''');
        IF @Bare IS NOT NULL
            SET @Names = CONCAT(@Names, N'', N'''''', REPLACE(UPPER(@Bare), N'''''''', N''''''''''''), N'''''''');

        DECLARE @Entries int, @Delta nvarchar(1000), @Old nvarchar(400), @HasKeys int = 0,
            @Entry nvarchar(2000) = CONCAT(@EntryName, N'' IN ('', @Names, N'') AND DeltaColumn <> N'''''''''');
        SET @Sql = CONCAT(N''SELECT @Entries = COUNT(*), @Delta = MAX(DeltaColumn), '',
            N''@Old = MAX(LatestRecord) FROM LoadManagement.UsedTables WHERE '', @Entry,
            N'' AND (LatestRecord IS NOT NULL OR UPPER(LoadType) IN (N''''DELTA'''', N''''DELTAIMAGE'''', N''''ADDITIONAL''''));'',
            N'' SELECT TOP (1) @HasKeys = 1 FROM LoadManagement.SurrogateKeys WHERE UPPER(TableName) IN ('',
            @Names, N'');'');
        EXEC sp_executesql @Sql,
            N''@Entries int OUTPUT, @Delta nvarchar(1000) OUTPUT, @Old nvarchar(400) OUTPUT, @HasKeys int OUTPUT'',
            @Entries OUTPUT, @Delta OUTPUT, @Old OUTPUT, @HasKeys OUTPUT;
        IF @Entries > 1 OR (@Rivals > 0 AND @Bare IS NOT NULL AND @Entries + @HasKeys > 0)
            SET @Problem = CONCAT(N''The watermark or the keys of '', @Table, N'' may be another table''''s.'');
    END;

    -- A filter policy hides rows from the owner too. Babelfish has none, nor these catalogs.
    IF @Problem IS NULL AND @Babelfish = 0
    BEGIN
        DECLARE @Filtered int, @KeysTable nvarchar(600) =
            CASE WHEN @Name = N''spRollback'' THEN N''LoadManagement.SurrogateKeys'' ELSE @Object END;
        SET @Sql = CONCAT(N''SELECT @Filtered = MAX(p.target_object_id) FROM sys.security_predicates AS p'',
            N'' JOIN sys.security_policies AS y ON y.object_id = p.object_id'',
            N'' WHERE p.predicate_type = 0 AND y.is_enabled = 1 AND p.target_object_id IN'',
            N'' (OBJECT_ID(@Object), OBJECT_ID(@Keys), OBJECT_ID(N''''LoadManagement.UsedTables''''));'');
        EXEC sp_executesql @Sql, N''@Object nvarchar(600), @Keys nvarchar(600), @Filtered int OUTPUT'',
            @Object, @KeysTable, @Filtered OUTPUT;
        IF @Filtered IS NOT NULL
            SET @Problem = CONCAT(N''A row-level security policy filters '', OBJECT_NAME(@Filtered),
                N'', so rows could be missed. Turn the policy off first.'');
        ELSE IF HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), ''DATABASE'', ''VIEW DEFINITION'') = 0
            SET @Problem = CONCAT(USER_NAME(), N'' needs VIEW DEFINITION on the database, to look for filter policies.'');
    END;

    IF @Problem IS NULL AND @Name = N''spReset''
    BEGIN
        -- What bars TRUNCATE. A DELETE takes its place, unless that would reach other tables.
        DECLARE @Barred int = 0, @Key int = 0, @Child nvarchar(600);
        IF @Babelfish = 0
        BEGIN
            SET @Sql = CONCAT(N''SELECT @Barred = COUNT(*) FROM sys.dm_sql_referencing_entities(@Object, N''''OBJECT'''') AS d'',
                N'' JOIN sys.views AS v ON v.object_id = d.referencing_id'',
                N'' JOIN sys.indexes AS i ON i.object_id = v.object_id;'');
            EXEC sp_executesql @Sql, N''@Object nvarchar(600), @Barred int OUTPUT'', @Object, @Barred OUTPUT;
        END;
        IF @Barred = 0 AND @Hint = N''''
            AND NOT EXISTS (SELECT 1 FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID(@Object))
            AND NOT EXISTS (SELECT 1 FROM sys.tables WHERE object_id = OBJECT_ID(@Object)
                AND (is_replicated = 1 OR is_merge_published = 1 OR is_tracked_by_cdc = 1))
            INSERT INTO @Steps VALUES (1, N''Empty the table'', CONCAT(N''TRUNCATE TABLE '', @Object, N'';''));
        ELSE
            INSERT INTO @Steps VALUES (1, N''Empty the table (its identity carries on)'',
                CONCAT(N''DELETE FROM '', @Object, @Hint, N'';''));
        WHILE @Problem IS NULL AND @Execute = 1
        BEGIN
            SET @Key = (SELECT MIN(object_id) FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID(@Object)
                AND parent_object_id <> referenced_object_id AND delete_referential_action > 0
                AND is_disabled = 0 AND object_id > @Key);
            IF @Key IS NULL BREAK;
            SELECT @Child = CONCAT(QUOTENAME(SCHEMA_NAME(o.schema_id), N''"''), N''.'', QUOTENAME(o.name, N''"'')),
                @Sql = QUOTENAME(c.name, N''"'')
            FROM sys.foreign_key_columns AS k
            JOIN sys.tables AS o ON o.object_id = k.parent_object_id
            JOIN sys.columns AS c ON c.object_id = k.parent_object_id AND c.column_id = k.parent_column_id
            WHERE k.constraint_object_id = @Key;
            SET @Sql = CONCAT(N''SELECT @Rows = COUNT_BIG('', @Sql, N'') FROM '', @Child, N'';'');
            EXEC sp_executesql @Sql, N''@Rows bigint OUTPUT'', @Rows OUTPUT;
            IF @Rows > 0 SET @Problem = CONCAT(N''A foreign key would cascade from '', @Table, N'' to '', @Child, N''.'');
        END;
        IF @Entries = 1
            INSERT INTO @Steps VALUES (4, N''Clear the watermark'',
                CONCAT(N''UPDATE LoadManagement.UsedTables SET LatestRecord = NULL WHERE '', @Entry, N'';''));
    END;

    IF @Problem IS NULL AND @Name = N''spRollback''
    BEGIN
        DECLARE @StartType nvarchar(128), @EndType nvarchar(128), @EndDigits int, @StartDigits int,
            @EndBoundary nvarchar(200), @Shifted int = 0;
        SELECT @StartType = DATA_TYPE, @StartDigits = DATETIME_PRECISION FROM INFORMATION_SCHEMA.COLUMNS
        WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table AND UPPER(COLUMN_NAME) = N''ETL_DATE'';
        SELECT @EndType = DATA_TYPE, @EndDigits = DATETIME_PRECISION FROM INFORMATION_SCHEMA.COLUMNS
        WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table AND UPPER(COLUMN_NAME) = N''ETL_ENDDATE'';

        -- Against a column with an offset, @DateTime is UTC. One without has lost the stamp''s offset.
        IF @StartType = N''datetimeoffset'' OR @EndType = N''datetimeoffset''
        BEGIN
            SET @Sql = CASE WHEN @StartType = N''datetimeoffset'' THEN N''ETL_Date'' ELSE N''ETL_EndDate'' END;
            SET @Sql = CONCAT(N''SELECT TOP (1) @Shifted = 1 FROM '', @Object, @Hint,
                N'' WHERE DATEPART(tzoffset, '', @Sql, N'') <> 0;'');
            EXEC sp_executesql @Sql, N''@Shifted int OUTPUT'', @Shifted OUTPUT;
            IF @Shifted = 1 AND @StartType <> @EndType
                SET @Problem = CONCAT(N''Of ETL_Date and ETL_EndDate in '', @Table,
                    N'', only one has an offset, so no one time cuts both.'');
        END;

        -- In the column''s own type: as a DATETIME2, DATETIME''s .003 lies after .003.
        SET @Boundary = CONCAT(N''CAST('''''', REPLACE(CONVERT(varchar(40), @DateTime, 121), '' '', ''T''),
            CASE WHEN @StartType = N''datetimeoffset'' THEN N''+00:00'''' AS datetimeoffset)'' ELSE N'''''' AS datetime2)'' END);
        IF @StartType = N''datetime'' SET @Boundary = CONCAT(N''CAST('', @Boundary, N'' AS datetime)'');
        -- A coarser end column has rounded the kept load''s stamp, maybe up.
        SET @EndBoundary = CASE
            WHEN @EndType = N''datetime'' AND @StartType <> @EndType THEN CONCAT(N''CAST('', @Boundary, N'' AS datetime)'')
            WHEN @EndType IN (N''datetime2'', N''datetimeoffset'') AND (@EndDigits < @StartDigits OR @StartType = N''datetime'')
                THEN CONCAT(N''CAST('', @Boundary, N'' AS '', @EndType, N''('', @EndDigits, N''))'')
            ELSE @Boundary END;
        INSERT INTO @Steps VALUES
            (2, N''Delete versions'', CONCAT(N''DELETE FROM '', @Object, @Hint, N'' WHERE ETL_Date > '', @Boundary, N'';'')),
            (3, N''Reopen versions'', CONCAT(N''UPDATE '', @Object, @Hint,
                N'' SET IsCurrent = 1, ETL_EndDate = ''''2999-01-01T00:00:00'''' WHERE ETL_EndDate > '', @EndBoundary,
                N'' AND (IsCurrent <> 1 OR IsCurrent IS NULL);''));

        IF @HasKeys = 1
        BEGIN
            -- A key goes if it was added later, or without a time to go by, if a later version uses it.
            DECLARE @KeyTime nvarchar(128), @KeyType nvarchar(128), @Hashed int, @Used nvarchar(1000) =
                CONCAT(N''EXISTS (SELECT 1 FROM '', @Object, N'' AS t'', @Hint, N'' WHERE t.KeyHash = k.hashKey AND '');
            SELECT @Matches = COUNT(*), @KeyTime = MAX(COLUMN_NAME), @KeyType = MAX(DATA_TYPE)
            FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''LoadManagement'' AND TABLE_NAME = N''SurrogateKeys''
                AND DATA_TYPE IN (N''datetime2'', N''datetime'', N''datetimeoffset'');
            SELECT @Hashed = CASE WHEN COUNT(*) = 2 AND MIN(RIGHT(DATA_TYPE, 4)) = MAX(RIGHT(DATA_TYPE, 4)) THEN 1 ELSE 0 END
            FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table AND UPPER(COLUMN_NAME) = N''KEYHASH''
                OR TABLE_SCHEMA = N''LoadManagement'' AND TABLE_NAME = N''SurrogateKeys'' AND UPPER(COLUMN_NAME) = N''HASHKEY'';
            SET @Sql = CONCAT(N''DELETE k FROM LoadManagement.SurrogateKeys AS k WHERE UPPER(k.TableName) IN ('', @Names, N'')'');
            IF @Matches = 1 AND (@Shifted = 0 OR @KeyType = N''datetimeoffset'')
                SET @Sql = CONCAT(@Sql, N'' AND k."'', REPLACE(@KeyTime, N''"'', N''""''), N''" > '', @Boundary);
            ELSE IF @Hashed = 1
                SET @Sql = CONCAT(@Sql, N'' AND '', @Used, N''t.ETL_Date > '', @Boundary, N'')'');
            ELSE
                SET @Problem = N''SurrogateKeys needs a hashKey like the table''''s KeyHash, or one time column like its ETL_Date.'';
            -- A key may be stamped a little after its load. One that a kept version uses stays.
            IF @Hashed = 1
                SET @Sql = CONCAT(@Sql, N'' AND NOT '', @Used, N''(t.ETL_Date <= '', @Boundary, N'' OR t.ETL_Date IS NULL))'');
            INSERT INTO @Steps VALUES (1, N''Delete surrogate keys'', CONCAT(@Sql, N'';''));
        END;

        IF @Entries = 1
        BEGIN
            DECLARE @Comma int = CHARINDEX(N'','', CONCAT(@Delta, N'','')), @Type nvarchar(128),
                @SecondType nvarchar(128), @MarkType nvarchar(128), @First nvarchar(128), @Second nvarchar(128),
                @Greatest nvarchar(max), @Compact bit = 0;
            SET @Delta = REPLACE(REPLACE(@Delta, N''['', N'' ''), N'']'', N'' '');
            SELECT @First = COLUMN_NAME, @Type = DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table
                AND UPPER(COLUMN_NAME) = UPPER(LTRIM(RTRIM(LEFT(@Delta, @Comma - 1))));
            SELECT @Second = COLUMN_NAME, @SecondType = DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table
                AND UPPER(COLUMN_NAME) = UPPER(LTRIM(RTRIM(SUBSTRING(@Delta, @Comma + 1, 1000))));
            IF @First IS NULL OR (@Second IS NULL AND @Comma <= LEN(@Delta))
                SET @Problem = CONCAT(@Table, N'' has no delta column '', @Delta, N''.'');
            ELSE IF @Type IN (N''binary'', N''varbinary'', N''timestamp'', N''float'', N''real'', N''money'', N''smallmoney'')
                SET @Problem = CONCAT(N''A watermark of type '', @Type, N'' is not one that this procedure writes.'');

            SELECT @MarkType = DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''LoadManagement''
                AND TABLE_NAME = N''UsedTables'' AND UPPER(COLUMN_NAME) = N''LATESTRECORD'';

            -- Each column''s greatest value. DATETIME''s .003 must not become .0033333 beside the other''s.
            SET @Greatest = CONCAT(N'' FROM (SELECT '', CASE WHEN @Type = N''datetime'' THEN N''CAST('' END,
                N''MAX("'', REPLACE(@First, N''"'', N''""''), N''")'',
                CASE WHEN @Type = N''datetime'' THEN N'' AS datetime2(3))'' END, N'' AS v FROM '', @Object, @Hint);
            IF @Second IS NOT NULL
                SET @Greatest = CONCAT(@Greatest, N'' UNION ALL SELECT '', CASE WHEN @SecondType = N''datetime'' THEN N''CAST('' END,
                    N''MAX("'', REPLACE(@Second, N''"'', N''""''), N''")'',
                    CASE WHEN @SecondType = N''datetime'' THEN N'' AS datetime2(3))'' END, N'' FROM '', @Object, @Hint);
            SET @Greatest = CONCAT(@Greatest, N'') AS d'');
            DECLARE @Zoned bit = CASE WHEN N''datetimeoffset'' IN (@Type, @SecondType) THEN 1 ELSE 0 END;

            -- T-SQL converts as it does for the loader: a watermark without an offset drops the value''s.
            IF @Type NOT LIKE N''%date%''
                SET @Sql = CONCAT(N''(SELECT CAST(MAX(d.v) AS nvarchar(400))'', @Greatest, N'')'');
            ELSE IF @MarkType LIKE N''%date%''
                SET @Sql = CONCAT(N''(SELECT CAST(MAX(d.v) AS '', @MarkType, N'')'', @Greatest, N'')'');
            ELSE IF @Zoned = 1 AND ISNULL(@Old, N'''') = N''''
                SET @Sql = CONCAT(N''(SELECT CONVERT(varchar(40), MAX(d.v), 121)'', @Greatest, N'')'');
            ELSE
            BEGIN
                -- As text, a time keeps the format that the watermark has, and every digit that is not zero.
                DECLARE @Format nvarchar(400) = @Old, @Zone nvarchar(7) = N'''';
                IF TRY_CAST(LEFT(@Old, 14) AS bigint) > 0 AND (LEN(@Old) IN (8, 14) OR SUBSTRING(@Old, 15, 1) = N''.'')
                    SELECT @Compact = 1,
                        @Format = CONCAT(N''2000-01-01'', CASE WHEN LEN(@Old) > 8 THEN N'' 00:00:00'' END, SUBSTRING(@Old, 15, 8));
                IF RIGHT(@Format, 1) = N''Z'' SET @Zone = N''Z'';
                ELSE IF LEN(@Format) >= 25 AND LEFT(RIGHT(@Format, 6), 1) IN (N''+'', N''-'')
                    AND LEFT(RIGHT(@Format, 3), 1) = N'':'' AND TRY_CAST(REPLACE(RIGHT(@Format, 5), N'':'', N'''') AS int) >= 0
                    SET @Zone = RIGHT(@Format, CASE WHEN ASCII(RIGHT(@Format, 7)) = 32 THEN 7 ELSE 6 END);
                SET @Format = LEFT(@Format, LEN(@Format) - LEN(@Zone));
                DECLARE @Length int = ISNULL(NULLIF(LEN(@Format), 0), 19);
                IF @Length NOT BETWEEN 10 AND 27 OR (@Format <> N''''
                    AND (SUBSTRING(@Format, 5, 1) <> N''-'' OR SUBSTRING(@Format, 20, 1) NOT IN (N'''', N''.'')
                    OR CHARINDEX(N''+'', @Format) > 0 OR CHARINDEX(N''-'', @Format, 11) > 0))
                    SET @Problem = CONCAT(N''The format of the watermark '', @Old, N'' is not one that this procedure writes.'');
                SET @Sql = CONCAT(N''(SELECT LEFT(f.v, CASE WHEN f.needed > '', @Length,
                    N'' THEN CASE WHEN f.needed < 19 THEN 19 ELSE f.needed END ELSE '', @Length, N'' END) + N'''''', @Zone,
                    N'''''' FROM (SELECT e.v, LEN(REPLACE(REPLACE(REPLACE(REPLACE(e.v,'',
                    N'' N''''0'''', N'''' ''''), N''''.'''', N'''' ''''), N'''':'''', N'''' ''''), N''''T'''', N'''' '''')) AS needed'',
                    N'' FROM (SELECT LEFT(REPLACE(g.v, N'''' '''', N'''''',
                    CASE WHEN SUBSTRING(@Format, 11, 1) = N''T'' THEN N''T'' ELSE N'' '' END,
                    N'''''') + CASE WHEN LEN(g.v) = 19 THEN N''''.'''' ELSE N'''''''' END + N''''0000000'''', 27) AS v'',
                    N'' FROM (SELECT CONVERT(varchar(27), CAST('',
                    CASE WHEN @Zoned = 1 AND @Zone <> N''''
                        THEN CONCAT(N''SWITCHOFFSET(MAX(d.v), '''''', REPLACE(LTRIM(@Zone), N''Z'', N''+00:00''), N'''''')'')
                        ELSE N''MAX(d.v)'' END,
                    N'' AS datetime2(7)), 121) AS v'', @Greatest, N'') AS g) AS e) AS f)'');
            END;
            IF @Compact = 1
                SET @Sql = CONCAT(N''REPLACE(REPLACE(REPLACE('', @Sql, N'', N''''-'''', N''''''''), N'''':'''', N''''''''), N'''' '''', N'''''''')'');
            INSERT INTO @Steps VALUES (4, N''Set the watermark'',
                CONCAT(N''UPDATE LoadManagement.UsedTables SET LatestRecord = '', @Sql, N'' WHERE '', @Entry, N'';''));
        END;
    END;

    IF @Problem IS NULL AND ISNULL(@Execute, 0) = 0
    BEGIN
        PRINT N''SET XACT_ABORT, QUOTED_IDENTIFIER ON;'';
        PRINT N''SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;'';
        PRINT N''SET NUMERIC_ROUNDABORT OFF;'';
        PRINT N''BEGIN TRANSACTION;'';
        WHILE EXISTS (SELECT 1 FROM @Steps WHERE Step > @Step)
        BEGIN
            SELECT TOP (1) @Step = Step, @Title = Title, @Sql = Statement FROM @Steps WHERE Step > @Step ORDER BY Step;
            PRINT CONCAT(N''-- '', @Step, N''. '', @Title);
            PRINT @Sql;
        END;
        PRINT N''COMMIT TRANSACTION;'';
        INSERT INTO Config.ProcessLog (processID, "timestamp", appUser, spName, spStep, returnCode, message1, message2, dbUser)
        VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, N''Dry run'', 0, N''Deletion script printed'', @Object, @Login);
        UPDATE LoadManagement.DeletedLoads SET Status = N''Deletion script printed'' WHERE ProcessID = @Process;
    END
    ELSE IF @Problem IS NULL
    BEGIN
        UPDATE LoadManagement.DeletedLoads SET Status = N''Running'' WHERE ProcessID = @Process;
        BEGIN TRY
            BEGIN TRANSACTION;
            SET @Sql = CONCAT(@Schema, N''.'', @Table);
            EXEC @Locked = sp_getapplock @Sql, ''Exclusive'', ''Transaction'', @Timeout;
            IF @Locked < 0 THROW 50006, N''Another rollback or reset of this table is running.'', 1;
            SET @Sql = CONCAT(N''ALTER TABLE '', @Object, N'' ADD CONSTRAINT loadrewind_lock CHECK (1 = 1); '',
                N''ALTER TABLE '', @Object, N'' DROP CONSTRAINT loadrewind_lock;'');
            IF @Hint = N'''' EXEC sp_executesql @Sql;
            WHILE EXISTS (SELECT 1 FROM @Steps WHERE Step > @Step)
            BEGIN
                SELECT TOP (1) @Step = Step, @Title = Title, @Sql = Statement FROM @Steps WHERE Step > @Step ORDER BY Step;
                IF @Sql LIKE N''TRUNCATE%''
                    SET @Sql = CONCAT(N''SELECT @Rows = COUNT_BIG(*) FROM '', @Object, N''; '', @Sql);
                ELSE
                    SET @Sql = CONCAT(@Sql, N'' SET @Rows = ROWCOUNT_BIG();'');
                EXEC sp_executesql @Sql, N''@Rows bigint OUTPUT'', @Rows OUTPUT;
                IF @Title = N''Delete versions'' OR @Title LIKE N''Empty%'' SET @Deleted = @Rows;
                INSERT INTO Config.ProcessLog
                    (processID, "timestamp", appUser, spName, spStep, returnCode, message1, message2, message3, dbUser)
                VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, @Title, 0, @Title, @Object,
                    CAST(@Rows AS nvarchar(20)), @Login);
            END;
            UPDATE LoadManagement.DeletedLoads SET Status = N''Succeeded'', DeletedRecords = @Deleted,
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
        UPDATE LoadManagement.DeletedLoads SET Status = CONCAT(N''Failed: '', @Problem),
            DurationMS = DATEDIFF(millisecond, @Started, SYSUTCDATETIME())
        WHERE ProcessID = @Process;
        INSERT INTO Config.ProcessLog
            (processID, "timestamp", appUser, spName, spStep, returnCode, message1, dbUser, errorMessage, errorNumber)
        VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, ISNULL(@Title, N''Check the parameters''), 8,
            N''Failed'', @Login, @Problem, @Number);
        INSERT INTO Monitoring.LS_Pipeline (PipelineID, PipelineName, Process, Target, DateTime, Started_by)
        VALUES (CAST(@Process AS nvarchar(36)), @Name, N''Maintenance'', @HIS_TABLE, @Started, @AppUser);
        INSERT INTO Monitoring.LS_Trans (PipelineID, Step, DateTime, Status, Process, "log")
        VALUES (CAST(@Process AS nvarchar(36)), CONCAT(@Name, N'' '', @HIS_TABLE), SYSUTCDATETIME(), N''FAILED'',
            N''Maintenance'', @Problem);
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
        SET @Problem = CONCAT(REPLACE(LEFT(@Problem, 1000), N''%'', N''%%''), N'' Nothing was changed.'');
        THROW 50011, @Problem, 1;
    END;
END');
9. Create the procedure: LoadManagement.spRollback.
EXEC (N'CREATE PROCEDURE LoadManagement.spRollback
    @Execute bit = 0,
    @HIS_TABLE nvarchar(1024),
    @DateTime datetime2,
    @AppUser nvarchar(4000) = ''Unknown''
AS
BEGIN
    -- Installed by loadrewind, edition 2. `loadrewind install` upgrades it.
    EXEC LoadManagement.spLoadrewind N''spRollback'', @Execute, @HIS_TABLE, @DateTime, @AppUser;
END');
10. Create the procedure: LoadManagement.spReset.
EXEC (N'CREATE PROCEDURE LoadManagement.spReset
    @Execute bit = 0,
    @HIS_TABLE nvarchar(1024) = NULL,
    @AppUser nvarchar(4000) = ''Unknown''
AS
BEGIN
    -- Installed by loadrewind, edition 2. `loadrewind install` upgrades it.
    EXEC LoadManagement.spLoadrewind N''spReset'', @Execute, @HIS_TABLE, NULL, @AppUser;
END');

SHA-256 of the script: <hash>
*/
-- loadrewind install on warehouse, planned by dba.
-- Create the table LoadManagement.UsedTables.
-- Create the table LoadManagement.SurrogateKeys.
-- Create the table LoadManagement.LoadLog.
-- Create the table LoadManagement.DeletedLoads.
-- Create the table Config.ProcessLog.
-- Create the table Monitoring.LS_Pipeline.
-- Create the table Monitoring.LS_Trans.
-- Create the procedure LoadManagement.spLoadrewind.
-- Create the procedure LoadManagement.spRollback.
-- Create the procedure LoadManagement.spReset.
-- It stops, and changes nothing, if: this is another database; the journal has a newer format; it has
--   run before.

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
EXEC sp_getapplock N'loadrewind journal', 'Exclusive', 'Transaction', 5000;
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
SET @stop = N'loadrewind: stale plan: loadrewind.format: version: expected 1, found ' +
    CAST((SELECT MAX(f.version) FROM loadrewind.format AS f WHERE f.version <> 1) AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57701, @stop, 1;
SET @stop = N'loadrewind: already run: loadrewind.actions: status of this action: expected none, found ' +
    CAST((SELECT a.status FROM loadrewind.actions AS a WHERE a.id = N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa') AS nvarchar(2048));
IF @stop IS NOT NULL THROW 57703, @stop, 1;
EXEC sp_getapplock N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 'Exclusive', 'Session', 0;
INSERT INTO loadrewind.actions (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', N'install', N'[]',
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

-- 1. Create the table: LoadManagement.UsedTables.
-- >>>
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.UsedTables (
    Source nvarchar(128) NOT NULL,
    SourceSchema nvarchar(128) NOT NULL,
    SourceTable nvarchar(128) NOT NULL,
    ActualTableName nvarchar(128) NULL,
    Active bit NOT NULL DEFAULT 1,
    LoadType nvarchar(20) NOT NULL DEFAULT N'FULL',
    DeltaColumn nvarchar(260) NULL,
    LatestRecord nvarchar(400) NULL,
    DataPlatform nvarchar(20) NULL,
    PRIMARY KEY (Source, SourceSchema, SourceTable));
-- <<<
DECLARE @done1 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 1 done', 0, 1) WITH NOWAIT;

-- 2. Create the table: LoadManagement.SurrogateKeys.
-- >>>
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.SurrogateKeys (
    intKey bigint IDENTITY PRIMARY KEY,
    hashKey varbinary(64) NULL,
    jsonKey nvarchar(max) NULL,
    TableName nvarchar(260) NOT NULL,
    CreatedAt datetime2 NOT NULL DEFAULT SYSUTCDATETIME());
-- <<<
DECLARE @done2 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 2 done', 0, 1) WITH NOWAIT;

-- 3. Create the table: LoadManagement.LoadLog.
-- >>>
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.LoadLog (
    RowId bigint IDENTITY PRIMARY KEY,
    TargetTable nvarchar(260) NOT NULL,
    LoadType nvarchar(20) NULL,
    WorkFlow nvarchar(128) NULL,
    Pipeline nvarchar(128) NULL,
    PlannedAt datetime2 NULL,
    StartedAt datetime2 NULL,
    FinishedAt datetime2 NULL,
    LoadStatus nvarchar(20) NOT NULL,
    Error nvarchar(max) NULL);
-- <<<
DECLARE @done3 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 3 done', 0, 1) WITH NOWAIT;

-- 4. Create the table: LoadManagement.DeletedLoads.
-- >>>
IF SCHEMA_ID('LoadManagement') IS NULL EXEC ('CREATE SCHEMA LoadManagement AUTHORIZATION dbo');
CREATE TABLE LoadManagement.DeletedLoads (
    ProcessID uniqueidentifier NOT NULL PRIMARY KEY,
    TableName nvarchar(1024) NULL,
    DateFrom datetime2 NULL,
    AppUSer nvarchar(4000) NULL,
    DeletedRecords bigint NULL,
    DurationMS bigint NULL,
    Status nvarchar(4000) NOT NULL,
    CreatedAt datetime2 NOT NULL DEFAULT SYSUTCDATETIME());
-- <<<
DECLARE @done4 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 4 done', 0, 1) WITH NOWAIT;

-- 5. Create the table: Config.ProcessLog.
-- >>>
IF SCHEMA_ID('Config') IS NULL EXEC ('CREATE SCHEMA Config AUTHORIZATION dbo');
CREATE TABLE Config.ProcessLog (
    processID uniqueidentifier NOT NULL,
    logID bigint IDENTITY PRIMARY KEY,
    "timestamp" datetime2 NOT NULL,
    appUser nvarchar(4000) NULL,
    spName nvarchar(128) NULL,
    spStep nvarchar(400) NULL,
    returnCode int NOT NULL,
    message1 nvarchar(max) NULL,
    message2 nvarchar(max) NULL,
    message3 nvarchar(max) NULL,
    message4 nvarchar(max) NULL,
    dbUser nvarchar(128) NULL,
    errorMessage nvarchar(max) NULL,
    errorNumber int NULL);
EXEC ('CREATE TRIGGER Config.ProcessLog_InsertOnly ON Config.ProcessLog
AFTER UPDATE, DELETE AS THROW 50010, N''Config.ProcessLog is insert only.'', 1;');
-- <<<
DECLARE @done5 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 5 done', 0, 1) WITH NOWAIT;

-- 6. Create the table: Monitoring.LS_Pipeline.
-- >>>
IF SCHEMA_ID('Monitoring') IS NULL EXEC ('CREATE SCHEMA Monitoring AUTHORIZATION dbo');
CREATE TABLE Monitoring.LS_Pipeline (
    WorkflowID nvarchar(128) NULL,
    PipelineID nvarchar(128) NOT NULL,
    PipelineName nvarchar(260) NULL,
    Process nvarchar(128) NULL,
    Target nvarchar(1024) NULL,
    DateTime datetime2 NULL,
    Started_by nvarchar(4000) NULL,
    LoadType nvarchar(20) NULL,
    CopiedRows bigint NULL,
    LatestRecord nvarchar(400) NULL,
    ETLDate datetime2 NULL);
-- <<<
DECLARE @done6 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 6 done', 0, 1) WITH NOWAIT;

-- 7. Create the table: Monitoring.LS_Trans.
-- >>>
IF SCHEMA_ID('Monitoring') IS NULL EXEC ('CREATE SCHEMA Monitoring AUTHORIZATION dbo');
CREATE TABLE Monitoring.LS_Trans (
    PipelineID nvarchar(128) NOT NULL,
    "Rows" bigint NULL,
    Step nvarchar(1100) NULL,
    DateTime datetime2 NULL,
    Status nvarchar(20) NULL,
    Process nvarchar(128) NULL,
    "log" nvarchar(max) NULL);
-- <<<
DECLARE @done7 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 7 done', 0, 1) WITH NOWAIT;

-- 8. Create the procedure: LoadManagement.spLoadrewind.
-- >>>
EXEC (N'CREATE PROCEDURE LoadManagement.spLoadrewind
    @Name nvarchar(128),
    @Execute bit,
    @HIS_TABLE nvarchar(1024),
    @DateTime datetime2,
    @AppUser nvarchar(4000)

AS
BEGIN
    -- Installed by loadrewind, edition 2. `loadrewind install` upgrades it.
    -- The work of spRollback and spReset.
    SET NOCOUNT ON;
    SET XACT_ABORT ON;
    -- Indexed views and filtered indexes need these, whatever the client has set.
    SET ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;
    SET NUMERIC_ROUNDABORT OFF;
    IF @@LOCK_TIMEOUT < 0 SET LOCK_TIMEOUT 10000;
    DECLARE @Process uniqueidentifier = NEWID(), @Started datetime2 = SYSUTCDATETIME(),
        @Login nvarchar(128) = ORIGINAL_LOGIN(), @Problem nvarchar(2048), @Number int = 50011,
        @Matches int, @Schema nvarchar(128), @Table nvarchar(128), @Object nvarchar(600),
        @Hint nvarchar(20) = N'''', @Boundary nvarchar(200), @Names nvarchar(1000),
        @Step int = 0, @Title nvarchar(100), @Sql nvarchar(max), @Rows bigint, @Deleted bigint = 0,
        @Locked int, @Timeout int = @@LOCK_TIMEOUT,
        @Babelfish bit = CASE WHEN SERVERPROPERTY(''Babelfish'') IS NULL THEN 0 ELSE 1 END;
    DECLARE @Steps TABLE (Step int, Title nvarchar(100), Statement nvarchar(max));

    INSERT INTO LoadManagement.DeletedLoads
        (ProcessID, TableName, DateFrom, AppUSer, DeletedRecords, DurationMS, Status)
    VALUES (@Process, ISNULL(@HIS_TABLE, N''''), @DateTime, @AppUser, 0, 0, N''Initiating'');

    -- The setting SchemaHIS names the schema for history.
    DECLARE @Home nvarchar(128), @Setting nvarchar(128), @SettingValue nvarchar(128);
    SELECT @Setting = MAX(CASE WHEN UPPER(COLUMN_NAME) IN (N''SETTINGNAME'', N''SETTING'', N''NAME'') THEN COLUMN_NAME END),
        @SettingValue = MAX(CASE WHEN UPPER(COLUMN_NAME) IN (N''SETTINGVALUE'', N''VALUE'') THEN COLUMN_NAME END)
    FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''Config'' AND TABLE_NAME = N''Settings'';
    IF OBJECT_ID(N''Config.fxGetSetting'') IS NOT NULL
        SET @Sql = N''SELECT @Home = Config.fxGetSetting(''''SchemaHIS'''');'';
    ELSE IF @Setting IS NOT NULL AND @SettingValue IS NOT NULL
        SET @Sql = CONCAT(N''SELECT @Home = MAX("'', @SettingValue, N''") FROM Config.Settings WHERE UPPER("'',
            @Setting, N''") = N''''SCHEMAHIS'''' HAVING COUNT(*) = 1;'');
    IF @Sql IS NOT NULL EXEC sp_executesql @Sql, N''@Home nvarchar(128) OUTPUT'', @Home OUTPUT;
    SET @Home = NULLIF(UPPER(LTRIM(RTRIM(@Home))), N'''');

    -- The history tables of that name. The lake feed''s tables only look like them.
    DECLARE @Found TABLE (SchemaName nvarchar(128), TableName nvarchar(128), Named int, Fit int);
    INSERT INTO @Found
    SELECT c.TABLE_SCHEMA, c.TABLE_NAME,
        CASE WHEN UPPER(@HIS_TABLE) IN (UPPER(c.TABLE_NAME), UPPER(CONCAT(c.TABLE_SCHEMA, N''.'', c.TABLE_NAME)),
            UPPER(CONCAT(N''['', c.TABLE_SCHEMA, N''].['', c.TABLE_NAME, N'']''))) THEN 1 ELSE 0 END,
        CASE WHEN UPPER(c.TABLE_SCHEMA) = @Home THEN 3
            WHEN UPPER(LEFT(c.TABLE_SCHEMA, LEN(@Home) + 1)) = @Home + N''_'' THEN 2
            WHEN UPPER(LEFT(c.TABLE_SCHEMA, 3)) IN (N''ODS'', N''HIS'') THEN 1 ELSE 0 END
    FROM INFORMATION_SCHEMA.COLUMNS AS c
    JOIN INFORMATION_SCHEMA.TABLES AS o
        ON o.TABLE_SCHEMA = c.TABLE_SCHEMA AND o.TABLE_NAME = c.TABLE_NAME
    WHERE o.TABLE_TYPE = ''BASE TABLE'' AND CHARINDEX(UPPER(c.TABLE_NAME), UPPER(@HIS_TABLE)) > 0
        AND UPPER(c.COLUMN_NAME) IN (N''ETL_DATE'', N''ETL_ENDDATE'', N''ISCURRENT'')
        AND (UPPER(c.TABLE_SCHEMA) <> N''LAKE'' OR @Home = N''LAKE'')
    GROUP BY c.TABLE_SCHEMA, c.TABLE_NAME HAVING COUNT(*) = 3;
    SELECT @Table = MAX(TableName) FROM @Found WHERE Named = 1;
    DELETE FROM @Found WHERE Named = 0 AND UPPER(TableName) <> UPPER(@Table);

    -- UsedTables may give a table a schema of its own. Where its rows disagree, none is preferred.
    DECLARE @EntryName nvarchar(200) = CONCAT(N''UPPER(COALESCE(NULLIF(ActualTableName, N''''''''), '',
        N''CONCAT(Source, N''''_'''', SourceSchema, N''''_'''', SourceTable)))''), @Suffix nvarchar(128), @Suffixes int;
    IF EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''LoadManagement''
        AND TABLE_NAME = N''UsedTables'' AND UPPER(COLUMN_NAME) = N''OVERWRITESETTINGSCHEMA'')
    BEGIN
        SET @Sql = CONCAT(N''SELECT @Suffix = UPPER(MAX(OverwriteSettingSchema)), '',
            N''@Suffixes = COUNT(DISTINCT ISNULL(OverwriteSettingSchema, N'''''''')) FROM LoadManagement.UsedTables WHERE '',
            @EntryName, N'' = UPPER(@Table);'');
        EXEC sp_executesql @Sql, N''@Table nvarchar(128), @Suffix nvarchar(128) OUTPUT, @Suffixes int OUTPUT'',
            @Table, @Suffix OUTPUT, @Suffixes OUTPUT;
        UPDATE @Found SET Fit = 4 WHERE @Suffixes > 1 OR (@Suffix <> N'''' AND UPPER(SchemaName) IN (@Suffix,
            CONCAT(ISNULL(@Home, N''ODS''), N''_'', @Suffix), CONCAT(ISNULL(@Home, N''HIS''), N''_'', @Suffix)));
    END;

    -- The name must mean one of them. A copy in another schema gives way.
    DECLARE @Fit int;
    SELECT @Fit = MAX(Fit) FROM @Found WHERE Named = 1;
    SELECT @Matches = COUNT(*), @Schema = MAX(SchemaName), @Table = MAX(TableName)
    FROM @Found WHERE Named = 1 AND Fit = @Fit;

    IF @HIS_TABLE IS NULL SET @Problem = N''@HIS_TABLE is NULL. Name one history table.'';
    ELSE IF @Matches = 0 SET @Problem = CONCAT(N''There is no history table '', @HIS_TABLE, N''.'');
    ELSE IF @Matches > 1
        SET @Problem = CONCAT(N''Several schemas have a table '', @HIS_TABLE, N''. Name its schema too.'');
    ELSE IF @Name = N''spRollback'' AND @DateTime IS NULL SET @Problem = N''@DateTime is NULL.'';

    IF @Problem IS NULL
    BEGIN
        SET @Object = CONCAT(N''"'', REPLACE(@Schema, N''"'', N''""''), N''"."'', REPLACE(@Table, N''"'', N''""''), N''"'');
        IF EXISTS (SELECT 1 FROM sys.tables WHERE object_id = OBJECT_ID(@Object) AND is_memory_optimized = 1)
            SET @Hint = N'' WITH (SNAPSHOT)'';

        -- The bookkeeping knows a table by its bare name, unless that may mean another.
        DECLARE @Bare nvarchar(128) = @Table, @Rivals int;
        SELECT @Rivals = COUNT(*) - 1 FROM @Found WHERE Fit >= @Fit;
        IF EXISTS (SELECT 1 FROM @Found WHERE Fit > @Fit) SET @Bare = NULL;
        SET @Names = CONCAT(N''N'''''', REPLACE(UPPER(CONCAT(@Schema, N''.'', @Table)), N'''''''', N''''''''''''), N'''''''');
        IF @Bare IS NOT NULL
            SET @Names = CONCAT(@Names, N'', N'''''', REPLACE(UPPER(@Bare), N'''''''', N''''''''''''), N'''''''');

        DECLARE @Entries int, @Delta nvarchar(1000), @Old nvarchar(400), @HasKeys int = 0,
            @Entry nvarchar(2000) = CONCAT(@EntryName, N'' IN ('', @Names, N'') AND DeltaColumn <> N'''''''''');
        SET @Sql = CONCAT(N''SELECT @Entries = COUNT(*), @Delta = MAX(DeltaColumn), '',
            N''@Old = MAX(LatestRecord) FROM LoadManagement.UsedTables WHERE '', @Entry,
            N'' AND (LatestRecord IS NOT NULL OR UPPER(LoadType) IN (N''''DELTA'''', N''''DELTAIMAGE'''', N''''ADDITIONAL''''));'',
            N'' SELECT TOP (1) @HasKeys = 1 FROM LoadManagement.SurrogateKeys WHERE UPPER(TableName) IN ('',
            @Names, N'');'');
        EXEC sp_executesql @Sql,
            N''@Entries int OUTPUT, @Delta nvarchar(1000) OUTPUT, @Old nvarchar(400) OUTPUT, @HasKeys int OUTPUT'',
            @Entries OUTPUT, @Delta OUTPUT, @Old OUTPUT, @HasKeys OUTPUT;
        IF @Entries > 1 OR (@Rivals > 0 AND @Bare IS NOT NULL AND @Entries + @HasKeys > 0)
            SET @Problem = CONCAT(N''The watermark or the keys of '', @Table, N'' may be another table''''s.'');
    END;

    -- A filter policy hides rows from the owner too. Babelfish has none, nor these catalogs.
    IF @Problem IS NULL AND @Babelfish = 0
    BEGIN
        DECLARE @Filtered int, @KeysTable nvarchar(600) =
            CASE WHEN @Name = N''spRollback'' THEN N''LoadManagement.SurrogateKeys'' ELSE @Object END;
        SET @Sql = CONCAT(N''SELECT @Filtered = MAX(p.target_object_id) FROM sys.security_predicates AS p'',
            N'' JOIN sys.security_policies AS y ON y.object_id = p.object_id'',
            N'' WHERE p.predicate_type = 0 AND y.is_enabled = 1 AND p.target_object_id IN'',
            N'' (OBJECT_ID(@Object), OBJECT_ID(@Keys), OBJECT_ID(N''''LoadManagement.UsedTables''''));'');
        EXEC sp_executesql @Sql, N''@Object nvarchar(600), @Keys nvarchar(600), @Filtered int OUTPUT'',
            @Object, @KeysTable, @Filtered OUTPUT;
        IF @Filtered IS NOT NULL
            SET @Problem = CONCAT(N''A row-level security policy filters '', OBJECT_NAME(@Filtered),
                N'', so rows could be missed. Turn the policy off first.'');
        ELSE IF HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), ''DATABASE'', ''VIEW DEFINITION'') = 0
            SET @Problem = CONCAT(USER_NAME(), N'' needs VIEW DEFINITION on the database, to look for filter policies.'');
    END;

    IF @Problem IS NULL AND @Name = N''spReset''
    BEGIN
        -- What bars TRUNCATE. A DELETE takes its place, unless that would reach other tables.
        DECLARE @Barred int = 0, @Key int = 0, @Child nvarchar(600);
        IF @Babelfish = 0
        BEGIN
            SET @Sql = CONCAT(N''SELECT @Barred = COUNT(*) FROM sys.dm_sql_referencing_entities(@Object, N''''OBJECT'''') AS d'',
                N'' JOIN sys.views AS v ON v.object_id = d.referencing_id'',
                N'' JOIN sys.indexes AS i ON i.object_id = v.object_id;'');
            EXEC sp_executesql @Sql, N''@Object nvarchar(600), @Barred int OUTPUT'', @Object, @Barred OUTPUT;
        END;
        IF @Barred = 0 AND @Hint = N''''
            AND NOT EXISTS (SELECT 1 FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID(@Object))
            AND NOT EXISTS (SELECT 1 FROM sys.tables WHERE object_id = OBJECT_ID(@Object)
                AND (is_replicated = 1 OR is_merge_published = 1 OR is_tracked_by_cdc = 1))
            INSERT INTO @Steps VALUES (1, N''Empty the table'', CONCAT(N''TRUNCATE TABLE '', @Object, N'';''));
        ELSE
            INSERT INTO @Steps VALUES (1, N''Empty the table (its identity carries on)'',
                CONCAT(N''DELETE FROM '', @Object, @Hint, N'';''));
        WHILE @Problem IS NULL AND @Execute = 1
        BEGIN
            SET @Key = (SELECT MIN(object_id) FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID(@Object)
                AND parent_object_id <> referenced_object_id AND delete_referential_action > 0
                AND is_disabled = 0 AND object_id > @Key);
            IF @Key IS NULL BREAK;
            SELECT @Child = CONCAT(QUOTENAME(SCHEMA_NAME(o.schema_id), N''"''), N''.'', QUOTENAME(o.name, N''"'')),
                @Sql = QUOTENAME(c.name, N''"'')
            FROM sys.foreign_key_columns AS k
            JOIN sys.tables AS o ON o.object_id = k.parent_object_id
            JOIN sys.columns AS c ON c.object_id = k.parent_object_id AND c.column_id = k.parent_column_id
            WHERE k.constraint_object_id = @Key;
            SET @Sql = CONCAT(N''SELECT @Rows = COUNT_BIG('', @Sql, N'') FROM '', @Child, N'';'');
            EXEC sp_executesql @Sql, N''@Rows bigint OUTPUT'', @Rows OUTPUT;
            IF @Rows > 0 SET @Problem = CONCAT(N''A foreign key would cascade from '', @Table, N'' to '', @Child, N''.'');
        END;
        IF @Entries = 1
            INSERT INTO @Steps VALUES (4, N''Clear the watermark'',
                CONCAT(N''UPDATE LoadManagement.UsedTables SET LatestRecord = NULL WHERE '', @Entry, N'';''));
    END;

    IF @Problem IS NULL AND @Name = N''spRollback''
    BEGIN
        DECLARE @StartType nvarchar(128), @EndType nvarchar(128), @EndDigits int, @StartDigits int,
            @EndBoundary nvarchar(200), @Shifted int = 0;
        SELECT @StartType = DATA_TYPE, @StartDigits = DATETIME_PRECISION FROM INFORMATION_SCHEMA.COLUMNS
        WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table AND UPPER(COLUMN_NAME) = N''ETL_DATE'';
        SELECT @EndType = DATA_TYPE, @EndDigits = DATETIME_PRECISION FROM INFORMATION_SCHEMA.COLUMNS
        WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table AND UPPER(COLUMN_NAME) = N''ETL_ENDDATE'';

        -- Against a column with an offset, @DateTime is UTC. One without has lost the stamp''s offset.
        IF @StartType = N''datetimeoffset'' OR @EndType = N''datetimeoffset''
        BEGIN
            SET @Sql = CASE WHEN @StartType = N''datetimeoffset'' THEN N''ETL_Date'' ELSE N''ETL_EndDate'' END;
            SET @Sql = CONCAT(N''SELECT TOP (1) @Shifted = 1 FROM '', @Object, @Hint,
                N'' WHERE DATEPART(tzoffset, '', @Sql, N'') <> 0;'');
            EXEC sp_executesql @Sql, N''@Shifted int OUTPUT'', @Shifted OUTPUT;
            IF @Shifted = 1 AND @StartType <> @EndType
                SET @Problem = CONCAT(N''Of ETL_Date and ETL_EndDate in '', @Table,
                    N'', only one has an offset, so no one time cuts both.'');
        END;

        -- In the column''s own type: as a DATETIME2, DATETIME''s .003 lies after .003.
        SET @Boundary = CONCAT(N''CAST('''''', REPLACE(CONVERT(varchar(40), @DateTime, 121), '' '', ''T''),
            CASE WHEN @StartType = N''datetimeoffset'' THEN N''+00:00'''' AS datetimeoffset)'' ELSE N'''''' AS datetime2)'' END);
        IF @StartType = N''datetime'' SET @Boundary = CONCAT(N''CAST('', @Boundary, N'' AS datetime)'');
        -- A coarser end column has rounded the kept load''s stamp, maybe up.
        SET @EndBoundary = CASE
            WHEN @EndType = N''datetime'' AND @StartType <> @EndType THEN CONCAT(N''CAST('', @Boundary, N'' AS datetime)'')
            WHEN @EndType IN (N''datetime2'', N''datetimeoffset'') AND (@EndDigits < @StartDigits OR @StartType = N''datetime'')
                THEN CONCAT(N''CAST('', @Boundary, N'' AS '', @EndType, N''('', @EndDigits, N''))'')
            ELSE @Boundary END;
        INSERT INTO @Steps VALUES
            (2, N''Delete versions'', CONCAT(N''DELETE FROM '', @Object, @Hint, N'' WHERE ETL_Date > '', @Boundary, N'';'')),
            (3, N''Reopen versions'', CONCAT(N''UPDATE '', @Object, @Hint,
                N'' SET IsCurrent = 1, ETL_EndDate = ''''2999-01-01T00:00:00'''' WHERE ETL_EndDate > '', @EndBoundary,
                N'' AND (IsCurrent <> 1 OR IsCurrent IS NULL);''));

        IF @HasKeys = 1
        BEGIN
            -- A key goes if it was added later, or without a time to go by, if a later version uses it.
            DECLARE @KeyTime nvarchar(128), @KeyType nvarchar(128), @Hashed int, @Used nvarchar(1000) =
                CONCAT(N''EXISTS (SELECT 1 FROM '', @Object, N'' AS t'', @Hint, N'' WHERE t.KeyHash = k.hashKey AND '');
            SELECT @Matches = COUNT(*), @KeyTime = MAX(COLUMN_NAME), @KeyType = MAX(DATA_TYPE)
            FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''LoadManagement'' AND TABLE_NAME = N''SurrogateKeys''
                AND DATA_TYPE IN (N''datetime2'', N''datetime'', N''datetimeoffset'');
            SELECT @Hashed = CASE WHEN COUNT(*) = 2 AND MIN(RIGHT(DATA_TYPE, 4)) = MAX(RIGHT(DATA_TYPE, 4)) THEN 1 ELSE 0 END
            FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table AND UPPER(COLUMN_NAME) = N''KEYHASH''
                OR TABLE_SCHEMA = N''LoadManagement'' AND TABLE_NAME = N''SurrogateKeys'' AND UPPER(COLUMN_NAME) = N''HASHKEY'';
            SET @Sql = CONCAT(N''DELETE k FROM LoadManagement.SurrogateKeys AS k WHERE UPPER(k.TableName) IN ('', @Names, N'')'');
            IF @Matches = 1 AND (@Shifted = 0 OR @KeyType = N''datetimeoffset'')
                SET @Sql = CONCAT(@Sql, N'' AND k."'', REPLACE(@KeyTime, N''"'', N''""''), N''" > '', @Boundary);
            ELSE IF @Hashed = 1
                SET @Sql = CONCAT(@Sql, N'' AND '', @Used, N''t.ETL_Date > '', @Boundary, N'')'');
            ELSE
                SET @Problem = N''SurrogateKeys needs a hashKey like the table''''s KeyHash, or one time column like its ETL_Date.'';
            -- A key may be stamped a little after its load. One that a kept version uses stays.
            IF @Hashed = 1
                SET @Sql = CONCAT(@Sql, N'' AND NOT '', @Used, N''(t.ETL_Date <= '', @Boundary, N'' OR t.ETL_Date IS NULL))'');
            INSERT INTO @Steps VALUES (1, N''Delete surrogate keys'', CONCAT(@Sql, N'';''));
        END;

        IF @Entries = 1
        BEGIN
            DECLARE @Comma int = CHARINDEX(N'','', CONCAT(@Delta, N'','')), @Type nvarchar(128),
                @SecondType nvarchar(128), @MarkType nvarchar(128), @First nvarchar(128), @Second nvarchar(128),
                @Greatest nvarchar(max), @Compact bit = 0;
            SET @Delta = REPLACE(REPLACE(@Delta, N''['', N'' ''), N'']'', N'' '');
            SELECT @First = COLUMN_NAME, @Type = DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table
                AND UPPER(COLUMN_NAME) = UPPER(LTRIM(RTRIM(LEFT(@Delta, @Comma - 1))));
            SELECT @Second = COLUMN_NAME, @SecondType = DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = @Schema AND TABLE_NAME = @Table
                AND UPPER(COLUMN_NAME) = UPPER(LTRIM(RTRIM(SUBSTRING(@Delta, @Comma + 1, 1000))));
            IF @First IS NULL OR (@Second IS NULL AND @Comma <= LEN(@Delta))
                SET @Problem = CONCAT(@Table, N'' has no delta column '', @Delta, N''.'');
            ELSE IF @Type IN (N''binary'', N''varbinary'', N''timestamp'', N''float'', N''real'', N''money'', N''smallmoney'')
                SET @Problem = CONCAT(N''A watermark of type '', @Type, N'' is not one that this procedure writes.'');

            SELECT @MarkType = DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = N''LoadManagement''
                AND TABLE_NAME = N''UsedTables'' AND UPPER(COLUMN_NAME) = N''LATESTRECORD'';

            -- Each column''s greatest value. DATETIME''s .003 must not become .0033333 beside the other''s.
            SET @Greatest = CONCAT(N'' FROM (SELECT '', CASE WHEN @Type = N''datetime'' THEN N''CAST('' END,
                N''MAX("'', REPLACE(@First, N''"'', N''""''), N''")'',
                CASE WHEN @Type = N''datetime'' THEN N'' AS datetime2(3))'' END, N'' AS v FROM '', @Object, @Hint);
            IF @Second IS NOT NULL
                SET @Greatest = CONCAT(@Greatest, N'' UNION ALL SELECT '', CASE WHEN @SecondType = N''datetime'' THEN N''CAST('' END,
                    N''MAX("'', REPLACE(@Second, N''"'', N''""''), N''")'',
                    CASE WHEN @SecondType = N''datetime'' THEN N'' AS datetime2(3))'' END, N'' FROM '', @Object, @Hint);
            SET @Greatest = CONCAT(@Greatest, N'') AS d'');
            DECLARE @Zoned bit = CASE WHEN N''datetimeoffset'' IN (@Type, @SecondType) THEN 1 ELSE 0 END;

            -- T-SQL converts as it does for the loader: a watermark without an offset drops the value''s.
            IF @Type NOT LIKE N''%date%''
                SET @Sql = CONCAT(N''(SELECT CAST(MAX(d.v) AS nvarchar(400))'', @Greatest, N'')'');
            ELSE IF @MarkType LIKE N''%date%''
                SET @Sql = CONCAT(N''(SELECT CAST(MAX(d.v) AS '', @MarkType, N'')'', @Greatest, N'')'');
            ELSE IF @Zoned = 1 AND ISNULL(@Old, N'''') = N''''
                SET @Sql = CONCAT(N''(SELECT CONVERT(varchar(40), MAX(d.v), 121)'', @Greatest, N'')'');
            ELSE
            BEGIN
                -- As text, a time keeps the format that the watermark has, and every digit that is not zero.
                DECLARE @Format nvarchar(400) = @Old, @Zone nvarchar(7) = N'''';
                IF TRY_CAST(LEFT(@Old, 14) AS bigint) > 0 AND (LEN(@Old) IN (8, 14) OR SUBSTRING(@Old, 15, 1) = N''.'')
                    SELECT @Compact = 1,
                        @Format = CONCAT(N''2000-01-01'', CASE WHEN LEN(@Old) > 8 THEN N'' 00:00:00'' END, SUBSTRING(@Old, 15, 8));
                IF RIGHT(@Format, 1) = N''Z'' SET @Zone = N''Z'';
                ELSE IF LEN(@Format) >= 25 AND LEFT(RIGHT(@Format, 6), 1) IN (N''+'', N''-'')
                    AND LEFT(RIGHT(@Format, 3), 1) = N'':'' AND TRY_CAST(REPLACE(RIGHT(@Format, 5), N'':'', N'''') AS int) >= 0
                    SET @Zone = RIGHT(@Format, CASE WHEN ASCII(RIGHT(@Format, 7)) = 32 THEN 7 ELSE 6 END);
                SET @Format = LEFT(@Format, LEN(@Format) - LEN(@Zone));
                DECLARE @Length int = ISNULL(NULLIF(LEN(@Format), 0), 19);
                IF @Length NOT BETWEEN 10 AND 27 OR (@Format <> N''''
                    AND (SUBSTRING(@Format, 5, 1) <> N''-'' OR SUBSTRING(@Format, 20, 1) NOT IN (N'''', N''.'')
                    OR CHARINDEX(N''+'', @Format) > 0 OR CHARINDEX(N''-'', @Format, 11) > 0))
                    SET @Problem = CONCAT(N''The format of the watermark '', @Old, N'' is not one that this procedure writes.'');
                SET @Sql = CONCAT(N''(SELECT LEFT(f.v, CASE WHEN f.needed > '', @Length,
                    N'' THEN CASE WHEN f.needed < 19 THEN 19 ELSE f.needed END ELSE '', @Length, N'' END) + N'''''', @Zone,
                    N'''''' FROM (SELECT e.v, LEN(REPLACE(REPLACE(REPLACE(REPLACE(e.v,'',
                    N'' N''''0'''', N'''' ''''), N''''.'''', N'''' ''''), N'''':'''', N'''' ''''), N''''T'''', N'''' '''')) AS needed'',
                    N'' FROM (SELECT LEFT(REPLACE(g.v, N'''' '''', N'''''',
                    CASE WHEN SUBSTRING(@Format, 11, 1) = N''T'' THEN N''T'' ELSE N'' '' END,
                    N'''''') + CASE WHEN LEN(g.v) = 19 THEN N''''.'''' ELSE N'''''''' END + N''''0000000'''', 27) AS v'',
                    N'' FROM (SELECT CONVERT(varchar(27), CAST('',
                    CASE WHEN @Zoned = 1 AND @Zone <> N''''
                        THEN CONCAT(N''SWITCHOFFSET(MAX(d.v), '''''', REPLACE(LTRIM(@Zone), N''Z'', N''+00:00''), N'''''')'')
                        ELSE N''MAX(d.v)'' END,
                    N'' AS datetime2(7)), 121) AS v'', @Greatest, N'') AS g) AS e) AS f)'');
            END;
            IF @Compact = 1
                SET @Sql = CONCAT(N''REPLACE(REPLACE(REPLACE('', @Sql, N'', N''''-'''', N''''''''), N'''':'''', N''''''''), N'''' '''', N'''''''')'');
            INSERT INTO @Steps VALUES (4, N''Set the watermark'',
                CONCAT(N''UPDATE LoadManagement.UsedTables SET LatestRecord = '', @Sql, N'' WHERE '', @Entry, N'';''));
        END;
    END;

    IF @Problem IS NULL AND ISNULL(@Execute, 0) = 0
    BEGIN
        PRINT N''SET XACT_ABORT, QUOTED_IDENTIFIER ON;'';
        PRINT N''SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL ON;'';
        PRINT N''SET NUMERIC_ROUNDABORT OFF;'';
        PRINT N''BEGIN TRANSACTION;'';
        WHILE EXISTS (SELECT 1 FROM @Steps WHERE Step > @Step)
        BEGIN
            SELECT TOP (1) @Step = Step, @Title = Title, @Sql = Statement FROM @Steps WHERE Step > @Step ORDER BY Step;
            PRINT CONCAT(N''-- '', @Step, N''. '', @Title);
            PRINT @Sql;
        END;
        PRINT N''COMMIT TRANSACTION;'';
        INSERT INTO Config.ProcessLog (processID, "timestamp", appUser, spName, spStep, returnCode, message1, message2, dbUser)
        VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, N''Dry run'', 0, N''Deletion script printed'', @Object, @Login);
        UPDATE LoadManagement.DeletedLoads SET Status = N''Deletion script printed'' WHERE ProcessID = @Process;
    END
    ELSE IF @Problem IS NULL
    BEGIN
        UPDATE LoadManagement.DeletedLoads SET Status = N''Running'' WHERE ProcessID = @Process;
        BEGIN TRY
            BEGIN TRANSACTION;
            SET @Sql = CONCAT(@Schema, N''.'', @Table);
            EXEC @Locked = sp_getapplock @Sql, ''Exclusive'', ''Transaction'', @Timeout;
            IF @Locked < 0 THROW 50006, N''Another rollback or reset of this table is running.'', 1;
            SET @Sql = CONCAT(N''ALTER TABLE '', @Object, N'' ADD CONSTRAINT loadrewind_lock CHECK (1 = 1); '',
                N''ALTER TABLE '', @Object, N'' DROP CONSTRAINT loadrewind_lock;'');
            IF @Hint = N'''' EXEC sp_executesql @Sql;
            WHILE EXISTS (SELECT 1 FROM @Steps WHERE Step > @Step)
            BEGIN
                SELECT TOP (1) @Step = Step, @Title = Title, @Sql = Statement FROM @Steps WHERE Step > @Step ORDER BY Step;
                IF @Sql LIKE N''TRUNCATE%''
                    SET @Sql = CONCAT(N''SELECT @Rows = COUNT_BIG(*) FROM '', @Object, N''; '', @Sql);
                ELSE
                    SET @Sql = CONCAT(@Sql, N'' SET @Rows = ROWCOUNT_BIG();'');
                EXEC sp_executesql @Sql, N''@Rows bigint OUTPUT'', @Rows OUTPUT;
                IF @Title = N''Delete versions'' OR @Title LIKE N''Empty%'' SET @Deleted = @Rows;
                INSERT INTO Config.ProcessLog
                    (processID, "timestamp", appUser, spName, spStep, returnCode, message1, message2, message3, dbUser)
                VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, @Title, 0, @Title, @Object,
                    CAST(@Rows AS nvarchar(20)), @Login);
            END;
            UPDATE LoadManagement.DeletedLoads SET Status = N''Succeeded'', DeletedRecords = @Deleted,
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
        UPDATE LoadManagement.DeletedLoads SET Status = CONCAT(N''Failed: '', @Problem),
            DurationMS = DATEDIFF(millisecond, @Started, SYSUTCDATETIME())
        WHERE ProcessID = @Process;
        INSERT INTO Config.ProcessLog
            (processID, "timestamp", appUser, spName, spStep, returnCode, message1, dbUser, errorMessage, errorNumber)
        VALUES (@Process, SYSUTCDATETIME(), @AppUser, @Name, ISNULL(@Title, N''Check the parameters''), 8,
            N''Failed'', @Login, @Problem, @Number);
        INSERT INTO Monitoring.LS_Pipeline (PipelineID, PipelineName, Process, Target, DateTime, Started_by)
        VALUES (CAST(@Process AS nvarchar(36)), @Name, N''Maintenance'', @HIS_TABLE, @Started, @AppUser);
        INSERT INTO Monitoring.LS_Trans (PipelineID, Step, DateTime, Status, Process, "log")
        VALUES (CAST(@Process AS nvarchar(36)), CONCAT(@Name, N'' '', @HIS_TABLE), SYSUTCDATETIME(), N''FAILED'',
            N''Maintenance'', @Problem);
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
        SET @Problem = CONCAT(REPLACE(LEFT(@Problem, 1000), N''%'', N''%%''), N'' Nothing was changed.'');
        THROW 50011, @Problem, 1;
    END;
END');
-- <<<
DECLARE @done8 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 8 done', 0, 1) WITH NOWAIT;

-- 9. Create the procedure: LoadManagement.spRollback.
-- >>>
EXEC (N'CREATE PROCEDURE LoadManagement.spRollback
    @Execute bit = 0,
    @HIS_TABLE nvarchar(1024),
    @DateTime datetime2,
    @AppUser nvarchar(4000) = ''Unknown''
AS
BEGIN
    -- Installed by loadrewind, edition 2. `loadrewind install` upgrades it.
    EXEC LoadManagement.spLoadrewind N''spRollback'', @Execute, @HIS_TABLE, @DateTime, @AppUser;
END');
-- <<<
DECLARE @done9 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 9 done', 0, 1) WITH NOWAIT;

-- 10. Create the procedure: LoadManagement.spReset.
-- >>>
EXEC (N'CREATE PROCEDURE LoadManagement.spReset
    @Execute bit = 0,
    @HIS_TABLE nvarchar(1024) = NULL,
    @AppUser nvarchar(4000) = ''Unknown''
AS
BEGIN
    -- Installed by loadrewind, edition 2. `loadrewind install` upgrades it.
    EXEC LoadManagement.spLoadrewind N''spReset'', @Execute, @HIS_TABLE, NULL, @AppUser;
END');
-- <<<
DECLARE @done10 datetime2 = SYSUTCDATETIME(); RAISERROR('Step 10 done', 0, 1) WITH NOWAIT;

-- ---- Bookkeeping ----
INSERT INTO loadrewind.log VALUES
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 1, @done1, N'Create the table', N'LoadManagement.UsedTables', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 2, @done2, N'Create the table', N'LoadManagement.SurrogateKeys', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 3, @done3, N'Create the table', N'LoadManagement.LoadLog', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 4, @done4, N'Create the table', N'LoadManagement.DeletedLoads', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 5, @done5, N'Create the table', N'Config.ProcessLog', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 6, @done6, N'Create the table', N'Monitoring.LS_Pipeline', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 7, @done7, N'Create the table', N'Monitoring.LS_Trans', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 8, @done8, N'Create the procedure', N'LoadManagement.spLoadrewind', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 9, @done9, N'Create the procedure', N'LoadManagement.spRollback', NULL, NULL),
    (N'aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa', 10, @done10, N'Create the procedure', N'LoadManagement.spReset', NULL, NULL);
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
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"install","undoable":false,
-- "engine":"Babelfish","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[]}
-- Seal: <hash>
