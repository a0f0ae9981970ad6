--# T-SQL, for SQL Server 2016 and later. babelfish.sql overrides what differs there.

-- name: is_babelfish
SELECT CASE WHEN CAST(SERVERPROPERTY('Babelfish') AS nvarchar(10)) IN ('1', 'true') THEN 1 ELSE 0 END
-- name: count
COUNT_BIG(*)
-- name: now
SYSUTCDATETIME()
-- name: elapsed_ms
DATEDIFF(millisecond, {since}, SYSUTCDATETIME())
-- name: login
SUSER_SNAME()
-- name: database_name
CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME())
--# Bound to text by the client, a time loses its seconds, so the server converts it.
-- name: shown
CAST({value} AS nvarchar(max))
-- name: shown.DATE
CONVERT(varchar(10), {value}, 121)
-- name: shown.TIME
CONVERT(varchar(40), {value}, 121)
-- name: shown.ZONED
CONVERT(varchar(40), {value}, 121)
-- name: shown.BINARY
CONVERT(varchar(max), CAST({value} AS varbinary(max)), 1)
-- name: shown.float
CONVERT(varchar(40), {value}, 3)
-- name: shown.real
CONVERT(varchar(40), {value}, 3)
-- name: shown.money
CONVERT(varchar(40), {value}, 2)
-- name: shown.smallmoney
CONVERT(varchar(40), {value}, 2)
--# A conversion drops the offset, and keeps the date and time as they were written.
-- name: as_written
CAST({value} AS datetime2(7))
--# Text with more than three decimals is no DATETIME, but a DATETIME2 is rounded to one.
-- name: assigned
CAST(CAST({value} AS datetime2(7)) AS {type})
-- name: assigned.ZONED
CAST({value} AS {type})
-- name: lower
LOWER(CAST({value} AS nvarchar(1024)))
--# A list of thousands ends in error 8623, and a table of them does not.
-- name: in_long_list
{value} IN (SELECT v.item FROM (VALUES {list}) AS v(item))
-- name: cut_short
LEFT({value}, {length})
--# SELECT INTO would hand the IDENTITY property on to the copy.
-- name: copied_identity
CAST({value} AS {type})
-- name: bytes
CAST(DATALENGTH({value}) AS bigint)
--# = ignores letter case and trailing blanks; bytes do not.
-- name: digest
ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', {bytes_of}), 2), '-')
-- name: bytes_of
CAST({value} AS varbinary(max))
-- name: exact
{digest}
-- name: exact.text
{exact.ntext}
-- name: exact.ntext
ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST({value} AS nvarchar(max))), 2), '-')
-- name: exact.json
{exact.ntext}
-- name: exact.vector
{exact.ntext}
-- name: signature_of
HASHBYTES('SHA2_256', {values})
-- name: follows
CASE WHEN ABS(DATEDIFF(day, {end}, {start})) <= 31
    THEN ABS(DATEDIFF_BIG(nanosecond, {end}, {start}) - {nanoseconds}) END <= {nanoseconds} / 2
-- name: as_time.INTEGER
CONVERT(date, CAST({value} AS varchar(8)), 112)
-- name: signature_joint
 +
-- name: object_id
OBJECT_ID({object})

-- name: settings
SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT ON;
SET CONCAT_NULL_YIELDS_NULL, XACT_ABORT, NOCOUNT ON;
SET QUOTED_IDENTIFIER ON;
SET IMPLICIT_TRANSACTIONS OFF;
SET NUMERIC_ROUNDABORT OFF;
SET LOCK_TIMEOUT {timeout};
--# Browsing takes no row locks, so it holds up no loader. A script checks again under its own.
--# That level comes first, or the question after it would wait for any uncommitted DDL.
--# Memory-optimized tables refuse it.
-- name: session
{settings}
SET TEXTSIZE 2147483647;
SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED;
IF EXISTS (SELECT 1 FROM sys.tables WITH (NOLOCK) WHERE is_memory_optimized = 1)
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
-- name: first_rows
SELECT TOP ({limit}) {columns} FROM {source} AS t WHERE {where}
-- name: first_groups
SELECT TOP ({limit}) {count}, {columns} FROM {source} AS t WHERE {where} GROUP BY {groups}
-- name: two_sets
SELECT TOP ({limit}) {two_sets_from}
-- name: page
SELECT {columns} FROM {source} AS t WHERE {where}
ORDER BY {order} OFFSET {offset} ROWS FETCH NEXT {limit} ROWS ONLY
-- name: whoami
SELECT {database_name}, SUSER_SNAME(),
    CASE WHEN CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(20)) = 'READ_ONLY'
    THEN 1 ELSE 0 END
-- name: clock_offset
SELECT DATEPART(tzoffset, SYSDATETIMEOFFSET()) * 60
-- name: session_id
SELECT @@SPID
--# This takes VIEW SERVER STATE, or in Azure SQL VIEW DATABASE STATE.
-- name: lock_holders
SELECT s.session_id, s.login_name, s.program_name, s.host_name,
    CONVERT(varchar(19), DATEADD(minute, -DATEPART(tzoffset, SYSDATETIMEOFFSET()), COALESCE(
        (SELECT MIN(x.transaction_begin_time) FROM sys.dm_tran_session_transactions AS t
            JOIN sys.dm_tran_active_transactions AS x ON x.transaction_id = t.transaction_id
            WHERE t.session_id = s.session_id), s.last_request_start_time)), 120),
    (SELECT TOP (1) LEFT(x.text, 2000) FROM sys.dm_exec_connections AS c
        CROSS APPLY sys.dm_exec_sql_text(c.most_recent_sql_handle) AS x WHERE c.session_id = s.session_id),
    h.name, o.name, CASE WHEN l.request_mode = 'Sch-M' THEN 1 ELSE 0 END,
    CASE WHEN EXISTS (SELECT 1 FROM sys.dm_exec_requests AS r
        WHERE r.session_id = {session} AND r.blocking_session_id = s.session_id) THEN 1 ELSE 0 END
FROM sys.dm_tran_locks AS l
JOIN sys.dm_exec_sessions AS s ON s.session_id = l.request_session_id
LEFT JOIN sys.objects AS o WITH (NOLOCK)
    ON l.resource_type = 'OBJECT' AND o.object_id = l.resource_associated_entity_id
LEFT JOIN sys.schemas AS h WITH (NOLOCK) ON h.schema_id = o.schema_id
WHERE l.resource_database_id = DB_ID() AND l.resource_type IN ('OBJECT', 'APPLICATION')
    AND l.request_status = 'GRANT' AND s.session_id <> @@SPID
ORDER BY 5, 1
-- name: table_bytes
SELECT SUM(a.total_pages) * 8192 FROM sys.partitions AS p
JOIN sys.allocation_units AS a
    ON a.container_id = CASE WHEN a.type = 2 THEN p.partition_id ELSE p.hobt_id END
WHERE p.object_id = {object_id}
-- name: columns
SELECT s.name, o.name, c.name,
    y.name + CASE
        WHEN y.name IN ('datetime2', 'datetimeoffset', 'time') THEN CONCAT('(', c.scale, ')')
        WHEN y.name IN ('decimal', 'numeric') THEN CONCAT('(', c.precision, ',', c.scale, ')')
        WHEN y.name NOT IN ('char', 'varchar', 'nchar', 'nvarchar', 'binary', 'varbinary') THEN ''
        WHEN c.max_length < 0 THEN '(max)'
        ELSE CONCAT('(', c.max_length / CASE WHEN y.name LIKE 'n%' THEN 2 ELSE 1 END, ')') END,
    CASE WHEN c.max_length < 0 THEN 0 WHEN y.name IN ('nchar', 'nvarchar') THEN c.max_length / 2
        WHEN y.name IN ('char', 'varchar') THEN c.max_length ELSE 0 END,
    c.is_nullable, CASE WHEN c.default_object_id <> 0 THEN 1 ELSE 0 END, c.is_identity,
    CASE WHEN c.is_computed = 1 OR c.is_column_set = 1 OR y.name = 'timestamp'
        OR c.generated_always_type <> 0 THEN 1 ELSE 0 END,
    CHARINDEX('_CI_', c.collation_name)
FROM sys.tables AS o WITH (NOLOCK)
JOIN sys.schemas AS s WITH (NOLOCK) ON s.schema_id = o.schema_id
JOIN sys.columns AS c WITH (NOLOCK) ON c.object_id = o.object_id
JOIN sys.types AS y WITH (NOLOCK) ON y.user_type_id =
    CASE WHEN c.system_type_id = 240 OR c.user_type_id < 256 THEN c.user_type_id ELSE c.system_type_id END
WHERE o.is_ms_shipped = 0
ORDER BY o.object_id, c.column_id
-- name: estimates
SELECT s.name, o.name, SUM(p.rows), MAX(o.temporal_type)
FROM sys.tables AS o
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
JOIN sys.partitions AS p ON p.object_id = o.object_id AND p.index_id IN (0, 1)
GROUP BY s.name, o.name
--# The usage counts rise as a statement starts, and we read uncommitted rows. So they hold only
--# while nobody has the table locked for writing, or has just begun. They are forgotten when the
--# database closes, which the statistics' own counters outlast, and a secondary counts nothing.
-- name: revisions
SELECT s.name, o.name,
    CONCAT(o.object_id, ' ', CONVERT(varchar(30), o.modify_date, 126), ' ', p.row_count, ' ', p.parts, ' ',
        u.updates, ' ', CONVERT(varchar(30), u.updated, 126), ' ',
        m.changes, ' ', CONVERT(varchar(30), m.counted, 126), ' ', w.locked, ' ',
        (SELECT CONVERT(varchar(30), MIN(e.login_time), 126) FROM sys.dm_exec_sessions AS e)),
    CASE WHEN w.locked IS NULL AND o.is_memory_optimized = 0
        AND (u.updated IS NULL OR u.updated < DATEADD(second, -2, GETDATE()))
        AND DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_WRITE'
        AND DATABASEPROPERTYEX(DB_NAME(), 'IsAutoClose') = 0
        AND HAS_PERMS_BY_NAME(QUOTENAME(s.name) + '.' + QUOTENAME(o.name), 'OBJECT', 'SELECT') = 1
        AND NOT EXISTS (SELECT 1 FROM sys.security_predicates AS y WHERE y.target_object_id = o.object_id)
        THEN 1 ELSE 0 END
FROM sys.tables AS o
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
JOIN (SELECT object_id, SUM(rows) AS row_count, CHECKSUM_AGG(CHECKSUM(hobt_id, rows)) AS parts
    FROM sys.partitions WHERE index_id IN (0, 1) GROUP BY object_id) AS p ON p.object_id = o.object_id
LEFT JOIN (SELECT object_id, SUM(user_updates) AS updates, MAX(last_user_update) AS updated
    FROM sys.dm_db_index_usage_stats WHERE database_id = DB_ID() GROUP BY object_id) AS u
    ON u.object_id = o.object_id
LEFT JOIN (SELECT DISTINCT resource_associated_entity_id AS object_id, 1 AS locked FROM sys.dm_tran_locks
    WHERE resource_database_id = DB_ID() AND resource_type = 'OBJECT'
        AND request_mode NOT IN ('Sch-S', 'IS', 'S')) AS w ON w.object_id = o.object_id
OUTER APPLY (SELECT SUM(d.modification_counter) AS changes, MAX(d.last_updated) AS counted
    FROM sys.stats AS t CROSS APPLY sys.dm_db_stats_properties(t.object_id, t.stats_id) AS d
    WHERE t.object_id = o.object_id AND w.locked IS NULL) AS m
-- name: indexes
SELECT i.index_id, c.name, i.is_unique, i.has_filter
{index_columns}
-- name: index_columns
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = {object_id} AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
-- name: references
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
{foreign_keys} AND o.object_id = f.parent_object_id AND f.referenced_object_id = {object_id}
ORDER BY f.object_id
--# A bulk load skips constraints unless it is told otherwise, and leaves them not trusted.
-- name: loose_parents
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
{foreign_keys} AND o.object_id = f.referenced_object_id AND f.parent_object_id = {object_id}
    AND f.is_not_trusted = 1
ORDER BY f.object_id
-- name: foreign_keys
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0
-- name: triggers
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = {object_id} AND g.is_disabled = 0
-- name: securable
CONCAT(QUOTENAME({schema}), N'.', QUOTENAME({name}))
-- name: rights
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME({securable}, 'OBJECT', p.permission) = 0
-- name: right.truncate
ALTER (for TRUNCATE)
-- name: right.owner
db_ddladmin, or the schema's ownership (for DBCC CHECKIDENT)
-- name: can_select
SELECT HAS_PERMS_BY_NAME({securable}, 'OBJECT', 'SELECT')
-- name: right.identity
ALTER (for IDENTITY_INSERT)
-- name: traits
{rights}
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = {schema} AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL {blind_spots}
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = {object_id}
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities({object}, 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = {object_id}
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = {object_id} AND k.is_disabled = 0 AND k.is_not_trusted = 1
-- name: blind_spots
SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = {object_id} AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = {object_id} AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = {object_id} AND o.is_memory_optimized = 1
-- name: blind_spot
(SELECT MIN(CONCAT(REPLACE(v.name, '"', ''), N': what this login cannot see or lock: expected nothing, found ',
    b.kind, N' ', b.detail))
FROM (VALUES {objects}) AS v(name, expected) CROSS APPLY (
    {blind_spots}) AS b(kind, detail))
-- name: structures
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES {objects}) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = {object_id}
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = {object_id} AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = {object_id} AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
-- name: views
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities({object}, 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
-- name: journal_lacks
SELECT 'CREATE TABLE' WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE') = 0
UNION ALL SELECT 'CREATE SCHEMA' WHERE SCHEMA_ID('loadrewind') IS NULL
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE SCHEMA') = 0
UNION ALL SELECT p.permission + ' ON SCHEMA::loadrewind'
FROM (VALUES ('ALTER'), ('SELECT'), ('INSERT'), ('UPDATE')) AS p(permission)
WHERE SCHEMA_ID('loadrewind') IS NOT NULL
    AND HAS_PERMS_BY_NAME('loadrewind', 'SCHEMA', p.permission) = 0
--# Until a new or truncated table gets a row, its current identity is the next one, not the last.
-- name: unused_step
(SELECT CASE WHEN c.last_value IS NULL THEN CAST(c.increment_value AS decimal(38)) ELSE 0 END
    FROM sys.identity_columns AS c WHERE c.object_id = {object_id})
-- name: read_counter
SELECT IDENT_CURRENT({object}) - {unused_step}
-- name: create_index
CREATE INDEX {index} ON {table} ({column});

--# Two first actions take turns.
-- name: create_journal
EXEC sp_getapplock N'loadrewind journal', 'Exclusive', 'Transaction', {timeout};
IF SCHEMA_ID('loadrewind') IS NULL EXEC ('CREATE SCHEMA loadrewind');
IF OBJECT_ID('{format}') IS NULL
    CREATE TABLE {format} (version int NOT NULL);
IF OBJECT_ID('{actions}') IS NULL
    CREATE TABLE {actions} (
        number bigint IDENTITY PRIMARY KEY, id varchar(36) NOT NULL UNIQUE,
        kind varchar(20) NOT NULL, table_names nvarchar(max) NOT NULL,
        app_user nvarchar(max) NOT NULL, db_login nvarchar(256) NULL,
        reason nvarchar(max) NULL, accepted varchar(400) NULL,
        undoes varchar(36) NULL, status varchar(20) NOT NULL,
        error nvarchar(max) NULL, started_at datetime2(3) NOT NULL,
        finished_at datetime2(3) NULL, purged_at datetime2(3) NULL,
        manifest nvarchar(max) NULL);
IF OBJECT_ID('{log}') IS NULL
    CREATE TABLE {log} (
        action_id varchar(36) NOT NULL, line int NOT NULL,
        logged_at datetime2(3) NOT NULL, step nvarchar(200) NOT NULL,
        table_name nvarchar(400) NULL, row_count bigint NULL,
        detail nvarchar(max) NULL, PRIMARY KEY (action_id, line));
--# The session that runs an action holds this lock until it ends.
-- name: hold_action
EXEC sp_getapplock {action}, 'Exclusive', 'Session', 0;
-- name: is_abandoned
SELECT APPLOCK_TEST('public', {action}, 'Exclusive', 'Session')
-- name: await_action
DECLARE @locked int;
EXEC @locked = sp_getapplock {action}, 'Exclusive', 'Session', {timeout};
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
-- name: read_outcome
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
{read_status}

--# Without -b, sqlcmd exits with 0 after a refusal. Its ODBC edition reads UTF-8 only with -f.
-- name: directives
-- To run it: {apply}sqlcmd -b -f 65001 -S SERVER -d DATABASE -i FILE
-- Leave out -f 65001 with the Go edition of sqlcmd.
-- name: log_advice
The transaction log must hold at least {size}, and more for each index. Azure SQL ends a transaction that logs too much (40552).
-- name: batch_end
GO
-- name: joint
 +
--# Pieces that are not of a max type would be cut at 4,000 characters when joined.
-- name: long_text
(CAST(N'' AS nvarchar(max)) +
    {pieces})
-- name: told
ISNULL(CAST({value} AS nvarchar(99)), N'none')
-- name: told.TIME
ISNULL(CONVERT(varchar(40), {value}, 121), 'none')
-- name: message
{text} +
    CAST({found} AS nvarchar(2048))
--# THROW takes a lone percent sign for a format, and loses the text.
-- name: message_with_percent
REPLACE({value}, N'%', N'%%')
-- name: unequal
(SELECT CAST(t.expected AS nvarchar(999)) + N', found ' + CAST(t.found AS nvarchar(999))
FROM (SELECT {expected} AS expected,
    {found} AS found) AS t
WHERE t.found <> t.expected)
-- name: declare_refusal
DECLARE @stop nvarchar(2048);
-- name: refuse
SET @stop = {value};
IF @stop IS NOT NULL THROW 5770{number}, @stop, 1;
-- name: changed
ROWCOUNT_BIG()
-- name: report
DECLARE @done{line} datetime2 = {now}; RAISERROR('Step {line} done', 0, 1) WITH NOWAIT;
-- name: step_time
@done{line}
-- name: record
{declare_refusal}
BEGIN TRANSACTION;
{body}
COMMIT TRANSACTION;
-- name: work
DECLARE @stop nvarchar(2048), @locked int, @seed decimal(38);
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
BEGIN TRANSACTION;
{body}
--# Some clients carry on after a failed batch, so this one looks for the mark of success.
-- name: commit
IF XACT_STATE() = 1 AND EXISTS (SELECT 1 FROM {actions} AS a
    WHERE a.id = {action} AND a.status = 'Succeeded')
    COMMIT TRANSACTION;
ELSE
BEGIN
    {roll_back}
    THROW 50001, N'loadrewind: this run changed nothing', 1;
END;
-- name: roll_back
IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;
-- name: lock
{lock_label}
{lock_table}
-- name: lock_table
SELECT TOP (1) @locked = 1 FROM {table} WITH (TABLOCKX, HOLDLOCK);
-- name: make_copy
SELECT {columns}
INTO {copy}
FROM {source} AS t
WHERE {where};
-- name: delete
DELETE t FROM {table} AS t
WHERE {where};
-- name: update
UPDATE t SET {assignments}
FROM {table} AS t
WHERE {where};
-- name: update_from
UPDATE t SET {assignments}
FROM {table} AS t, {copy} AS c
WHERE {where};
-- name: insert_identity
SET IDENTITY_INSERT {table} ON;
{insert}
-- name: end_identity
SET IDENTITY_INSERT {table} OFF;
-- name: in_copy
EXISTS (SELECT 1 FROM {copy} AS c WHERE {same_key})
-- name: truncate
TRUNCATE TABLE {table};
-- name: set_counter
SET @seed = {counter} + {unused_step};
DBCC CHECKIDENT ({object}, RESEED, @seed) WITH NO_INFOMSGS;
-- name: call
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
EXEC {procedure} {arguments};

--# For a loader's procedures. Those that run as their owner need only EXECUTE.
-- name: as_owner
WITH EXECUTE AS OWNER
-- name: lock_statement
CONCAT(N'DECLARE @one int; SELECT TOP (1) @one = 1 FROM ', {name_variable}, N' WITH (TABLOCKX, HOLDLOCK);')
-- name: definition
(SELECT LEFT(m.definition, 1000) FROM sys.sql_modules AS m
    WHERE m.object_id = OBJECT_ID('{procedure}'))

-- name: bytewise.BOOLEAN
{value}
-- name: bytewise.DATE
{value}
-- name: bytewise.TIME
{value}
-- name: bytewise.UUID
{value}
-- name: rows_differ
EXISTS (SELECT {left}
    EXCEPT SELECT {right})
-- name: row_hash
CAST(CAST(SUBSTRING({signature}, 1, 7) AS bigint) AS decimal(38))
-- name: parents
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
{foreign_keys} AND o.object_id = f.referenced_object_id AND f.parent_object_id = {object_id}
ORDER BY f.object_id
-- name: column_default
SELECT c.COLUMN_DEFAULT FROM INFORMATION_SCHEMA.COLUMNS AS c
WHERE c.TABLE_SCHEMA = {schema} AND c.TABLE_NAME = {name} AND c.COLUMN_NAME = {column}
-- name: create_states
IF OBJECT_ID('{shadows}') IS NULL
    CREATE TABLE {shadows} (
        id varchar(40) NOT NULL PRIMARY KEY, owner_schema nvarchar(128) NOT NULL,
        owner_name nvarchar(128) NOT NULL, definition nvarchar(max) NOT NULL);
IF OBJECT_ID('{states}') IS NULL
    CREATE TABLE {states} (
        shadow varchar(40) NOT NULL, number int NOT NULL, parent int NOT NULL,
        kind varchar(20) NOT NULL, label nvarchar(200) NULL, run nvarchar(max) NULL,
        action_id varchar(36) NOT NULL, backouts varchar(max) NOT NULL, watermarks int NOT NULL,
        watermark nvarchar(max) NULL, recorded_at datetime2(3) NOT NULL,
        row_count bigint NOT NULL, inserted bigint NOT NULL, changed bigint NOT NULL,
        deleted bigint NOT NULL, PRIMARY KEY (shadow, number));
-- name: make_shadow
{make_copy}
CREATE UNIQUE CLUSTERED INDEX loadrewind_key ON {copy} ({key});
-- name: index_changes
CREATE CLUSTERED INDEX {index} ON {table} (loadrewind_state);
--# A transaction that reads a snapshot may not create an index.
-- name: has_snapshots
SELECT CASE WHEN d.snapshot_isolation_state = 1 THEN 1 ELSE 0 END, 0
FROM sys.databases AS d WHERE d.database_id = DB_ID()
-- name: snapshot_work
DECLARE @stop nvarchar(2048), @locked int;
SET TRANSACTION ISOLATION LEVEL SNAPSHOT;
BEGIN TRANSACTION;
{locks}{body}
-- name: lock_label
EXEC @locked = sp_getapplock {label}, 'Exclusive', 'Transaction', {timeout};
IF @locked < 0 THROW 57700, N'loadrewind: lock timeout', 1;
-- name: lock_before_snapshot
{lock_label}
-- name: lock_shared
{lock_label}
SELECT TOP (1) @locked = 1 FROM {table} WITH (TABLOCK, HOLDLOCK);
