--# Where Babelfish differs from SQL Server. One statement that it lacks rejects a whole batch.

-- name: session
{settings}
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
--# A DATETIME there may lie between two ticks, to which only its printed form is rounded.
-- name: shown.datetime
CASE WHEN {value} = CAST(CONVERT(varchar(40), {value}, 121) AS datetime)
    THEN CONVERT(varchar(40), {value}, 121)
    ELSE CONVERT(varchar(40), CAST({value} AS datetime2(6)), 121) END
-- name: shown.float
CAST({value} AS varchar(40))
-- name: shown.real
CAST({value} AS varchar(40))
-- name: shown.money
CAST({value} AS varchar(40))
-- name: shown.smallmoney
CAST({value} AS varchar(40))
-- name: shown.BINARY
CAST(NULLIF(pg_catalog.concat_ws('', {value}), '') AS varchar(max))
--# HASHBYTES has no text form there. Each type's own output loses nothing.
--# quote_nullable() will not do: under T-SQL it gives '1' for whatever is not text.
-- name: exact
pg_catalog.format('%L', {value})
-- name: exact.text
{exact}
-- name: exact.ntext
{exact}
-- name: signature_of
pg_catalog.md5({values})
-- name: signature_joint
 + ',' +

--# It has no views of locks or sizes of its own.
-- name: lock_holders
SELECT a.pid, CAST(a.usename AS varchar(128)), CAST(a.application_name AS varchar(128)),
    CAST(pg_catalog.host(a.client_addr) AS varchar(128)),
    CAST(pg_catalog.to_char(pg_catalog.timezone(CAST('UTC' AS text), COALESCE(a.xact_start, a.query_start)),
        'YYYY-MM-DD HH24:MI:SS') AS varchar(19)),
    NULLIF(CAST(a.query AS varchar(2000)), '<insufficient privilege>'),
    OBJECT_SCHEMA_NAME(CAST(l.relation AS int)), OBJECT_NAME(CAST(l.relation AS int)),
    CASE WHEN l.locktype = 'relation' AND l.mode = 'AccessExclusiveLock'
        AND OBJECT_NAME(CAST(l.relation AS int)) IS NOT NULL THEN 1 ELSE 0 END,
    CASE WHEN pg_catalog.array_position(pg_catalog.pg_blocking_pids({session}), a.pid) IS NULL
        THEN 0 ELSE 1 END
FROM pg_catalog.pg_locks AS l
JOIN pg_catalog.pg_stat_activity AS a ON a.pid = l.pid
WHERE CAST(l.granted AS int) = 1 AND a.pid <> @@SPID
ORDER BY 5, 1
-- name: table_bytes
SELECT pg_catalog.pg_total_relation_size({object_id})

--# Only INFORMATION_SCHEMA keeps the letter case of names.
--# OBJECT_ID takes the view sysdatabases, which every database has there, for a table.
-- name: columns
SELECT i.TABLE_SCHEMA, i.TABLE_NAME, i.COLUMN_NAME,
    CONCAT(i.DATA_TYPE, CASE
        WHEN i.DATA_TYPE IN ('datetime2', 'datetimeoffset', 'time')
            THEN CONCAT('(', i.DATETIME_PRECISION, ')')
        WHEN i.DATA_TYPE IN ('decimal', 'numeric')
            THEN CONCAT('(', i.NUMERIC_PRECISION, ',', i.NUMERIC_SCALE, ')')
        WHEN i.DATA_TYPE NOT IN ('char', 'varchar', 'nchar', 'nvarchar', 'binary', 'varbinary') THEN ''
        WHEN i.CHARACTER_MAXIMUM_LENGTH < 0 THEN '(max)'
        ELSE CONCAT('(', i.CHARACTER_MAXIMUM_LENGTH, ')') END),
    CASE WHEN i.CHARACTER_MAXIMUM_LENGTH BETWEEN 1 AND 8000 THEN i.CHARACTER_MAXIMUM_LENGTH ELSE 0 END,
    CASE WHEN i.IS_NULLABLE = 'YES' THEN 1 ELSE 0 END,
    CASE WHEN i.COLUMN_DEFAULT IS NULL THEN 0 ELSE 1 END,
    CASE WHEN CAST(a.attidentity AS varchar(1)) IN ('a', 'd') THEN 1 ELSE 0 END,
    CASE WHEN CAST(a.attgenerated AS varchar(1)) = 's' OR i.DATA_TYPE = 'timestamp' THEN 1 ELSE 0 END,
    CHARINDEX('_ci_', LOWER(i.COLLATION_NAME))
FROM INFORMATION_SCHEMA.COLUMNS AS i
JOIN pg_catalog.pg_attribute AS a ON a.attnum = i.ORDINAL_POSITION
    AND a.attrelid = OBJECT_ID(CONCAT('"', REPLACE(i.TABLE_SCHEMA, '"', '""'), '"."',
        REPLACE(i.TABLE_NAME, '"', '""'), '"'), 'U')
WHERE NOT (i.TABLE_SCHEMA = 'dbo' AND i.TABLE_NAME = 'sysdatabases')
ORDER BY i.TABLE_SCHEMA, i.TABLE_NAME, i.ORDINAL_POSITION
--# It has PostgreSQL's counters, and their lag: see postgresql.sql. Any login may be a writer.
-- name: counting_since
pg_catalog.concat_ws(' ', pg_catalog.pg_postmaster_start_time(), pg_catalog.pg_stat_get_bgwriter_stat_reset_time(),
    (SELECT pg_catalog.pg_stat_get_db_stat_reset_time(d.oid) FROM pg_catalog.pg_database AS d
        WHERE d.datname = pg_catalog.current_database()))
-- name: activity
SELECT CAST(pg_catalog.concat_ws(' ', {counting_since}, pg_catalog.pg_last_wal_replay_lsn(),
        pg_catalog.txid_current_snapshot()) AS varchar(max)),
    CASE WHEN CAST(pg_catalog.pg_is_in_recovery() AS int) = 1 OR pg_catalog.current_setting('track_counts') <> 'on'
        OR CAST(CAST(pg_catalog.current_setting('server_version_num') AS varchar(10)) AS int) < 150000 THEN 2
    ELSE (SELECT COALESCE(MAX(CASE WHEN s.backend_type = 'client backend' AND s.state = 'idle'
                AND pg_catalog.date_part('epoch', pg_catalog.age(pg_catalog.now(), s.state_change)) > 15 THEN 0
            WHEN s.application_name = 'loadrewind' THEN 1 ELSE 2 END), 0)
        FROM pg_catalog.pg_stat_activity AS s
        WHERE s.datname = pg_catalog.current_database() AND s.pid <> @@SPID AND s.usesysid IS NOT NULL) END
-- name: revisions
SELECT s.name, o.name,
    CAST(pg_catalog.concat_ws(' ', {counting_since}, p.oid, p.relfilenode, p.xmin,
        pg_catalog.pg_stat_get_tuples_inserted(p.oid) + pg_catalog.pg_stat_get_xact_tuples_inserted(p.oid)
        + pg_catalog.pg_stat_get_tuples_updated(p.oid) + pg_catalog.pg_stat_get_xact_tuples_updated(p.oid)
        + pg_catalog.pg_stat_get_tuples_deleted(p.oid) + pg_catalog.pg_stat_get_xact_tuples_deleted(p.oid)) AS varchar(300)),
    CASE WHEN CAST(p.relkind AS varchar(1)) = 'r' AND CAST(p.relhassubclass AS int) = 0 AND CAST(p.relrowsecurity AS int) = 0
        AND CAST(pg_catalog.has_table_privilege(p.oid, 'SELECT') AS int) = 1 THEN 1 ELSE 0 END
FROM sys.tables AS o
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
JOIN pg_catalog.pg_class AS p ON p.oid = o.object_id
--# sys.indexes shows no filters there, and sys.sql_expression_dependencies is empty.
-- name: indexes
SELECT i.index_id, c.name, i.is_unique,
    CASE WHEN EXISTS (SELECT 1 FROM pg_catalog.pg_index AS p
        JOIN pg_catalog.pg_class AS r ON r.oid = p.indexrelid
        WHERE p.indrelid = {object_id} AND p.indpred IS NOT NULL
        AND (r.relname = i.name OR CAST(r.relname AS sysname) LIKE CONCAT(LEFT(i.name, 20), '%')))
    THEN 1 ELSE 0 END
{index_columns}
-- name: views
SELECT DISTINCT s.name, v.name, 0
FROM pg_catalog.pg_depend AS d
JOIN pg_catalog.pg_rewrite AS w ON w.oid = d.objid
JOIN sys.views AS v ON v.object_id = w.ev_class AND v.object_id <> d.refobjid
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
WHERE d.refobjid = {object_id}
--# sys.identity_columns joins columns by name, and may answer with another table's counter.
-- name: traits
{rights}
UNION ALL SELECT 'autoincrement', '' WHERE {sequence} IS NOT NULL
-- name: sequence
(SELECT d.objid FROM pg_catalog.pg_depend AS d
    WHERE d.refobjid = {object_id} AND d.refobjsubid > 0 AND CAST(d.deptype AS varchar(1)) = 'i'
    AND d.objid IN (SELECT s.seqrelid FROM pg_catalog.pg_sequence AS s))
-- name: unused_step
CASE WHEN pg_catalog.pg_sequence_last_value({sequence}) IS NULL THEN IDENT_INCR({object}) ELSE 0 END
-- name: securable
{object}
-- name: blind_spot
--# A foreign key's triggers have numbers for names, which change when the database is restored.
-- name: structures
SELECT v.name, v.expected, (SELECT CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(pg_catalog.hashtext(d.item) AS bigint))) FROM (
    SELECT 1 AS is_column, pg_catalog.concat_ws(' ', a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)) AS item
    FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = v.id AND a.attnum > 0 AND a.atttypid <> 0
    UNION ALL SELECT 0, pg_catalog.concat_ws(' ', COALESCE(k.conname, g.tgname), g.tgtype, g.tgenabled, g.tgfoid)
    FROM pg_catalog.pg_trigger AS g LEFT JOIN pg_catalog.pg_constraint AS k ON k.oid = g.tgconstraint
    WHERE g.tgrelid = v.id) AS d) AS structure
FROM (SELECT v.name, v.expected, {object_id} AS id FROM (VALUES {objects}) AS v(name, expected)) AS v
-- name: journal_lacks
-- name: message_with_percent
{value}

--# DBCC takes no variable, no double quotes in a name, no N before it, and no value before the seed.
-- name: set_counter
IF ({counter} - IDENT_SEED({object})) * IDENT_INCR({object}) >= 0
BEGIN
    IF {unused_step} <> 0
        SET @seed = pg_catalog.nextval({sequence});
    DBCC CHECKIDENT ({bracketed}, RESEED, {counter}) WITH NO_INFOMSGS;
END
ELSE IF NOT EXISTS (SELECT 1 FROM {table})
    {truncate}

--# Lock hints are ignored. A schema change does keep writers out until the transaction ends.
-- name: lock_table
ALTER TABLE {table} ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE {table} DROP CONSTRAINT loadrewind_lock;
-- name: lock_statement
CONCAT(N'ALTER TABLE ', {name_variable}, N' ADD CONSTRAINT loadrewind_lock CHECK (1 = 1); ',
    N'ALTER TABLE ', {name_variable}, N' DROP CONSTRAINT loadrewind_lock;')
--# It takes no EXECUTE AS OWNER, so the caller needs rights on the tables too.
-- name: as_owner

--# Its text ignores case, whatever it was made from.
-- name: exact_alone
pg_catalog.md5({value})
-- name: row_hash
CAST(pg_catalog.hashtext({signature}) AS decimal(38))
-- name: make_shadow
{make_copy}
CREATE UNIQUE INDEX loadrewind_key ON {copy} ({key});
-- name: index_changes
CREATE INDEX {index} ON {table} (loadrewind_state);
--# No lock can be taken before its snapshot, to which a truncated table would be empty.
-- name: has_snapshots
SELECT 0, 0
-- name: lock_shared
{lock}
