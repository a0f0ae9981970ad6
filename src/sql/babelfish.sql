--# Where Babelfish differs from SQL Server. One statement that it lacks rejects a whole batch.

-- name: session
{settings}
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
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

--# Only INFORMATION_SCHEMA keeps the letter case of names.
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
    CASE WHEN CAST(a.attgenerated AS varchar(1)) = 's' OR i.DATA_TYPE = 'timestamp' THEN 1 ELSE 0 END
FROM INFORMATION_SCHEMA.COLUMNS AS i
JOIN pg_catalog.pg_attribute AS a ON a.attnum = i.ORDINAL_POSITION
    AND a.attrelid = OBJECT_ID(CONCAT('"', REPLACE(i.TABLE_SCHEMA, '"', '""'), '"."',
        REPLACE(i.TABLE_NAME, '"', '""'), '"'), 'U')
ORDER BY i.TABLE_SCHEMA, i.TABLE_NAME, i.ORDINAL_POSITION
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
UNION ALL SELECT 'autoincrement', '' FROM pg_catalog.pg_attribute AS a
WHERE a.attrelid = {object_id} AND CAST(a.attidentity AS varchar(1)) IN ('a', 'd')
-- name: read_counter
SELECT CAST(IDENT_CURRENT({object}) AS bigint)
-- name: journal_lacks

--# DBCC takes no double quotes in a name, and no N before it.
-- name: raise_counter
IF IDENT_CURRENT({object}) < {counter}
    DBCC CHECKIDENT ({bracketed}, RESEED, {counter}) WITH NO_INFOMSGS;

--# Lock hints are ignored. A schema change does keep writers out until the transaction ends.
-- name: lock_table
ALTER TABLE {table} ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE {table} DROP CONSTRAINT loadrewind_lock;
-- name: lock_statement
CONCAT(N'ALTER TABLE ', {name_variable}, N' ADD CONSTRAINT loadrewind_lock CHECK (1 = 1); ',
    N'ALTER TABLE ', {name_variable}, N' DROP CONSTRAINT loadrewind_lock;')
--# It takes no EXECUTE AS OWNER, so the caller needs rights on the tables too.
-- name: as_owner
