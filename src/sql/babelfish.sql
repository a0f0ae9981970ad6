--# Where Babelfish differs from SQL Server. One statement that it lacks rejects a whole batch.

-- name: shown.float
CAST({value} AS varchar(40))
-- name: shown.real
CAST({value} AS varchar(40))
-- name: shown.money
CAST({value} AS varchar(40))
-- name: shown.smallmoney
CAST({value} AS varchar(40))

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
    CASE WHEN i.COLUMN_DEFAULT IS NULL THEN 0 ELSE 1 END, 0, 0
FROM INFORMATION_SCHEMA.COLUMNS AS i
ORDER BY i.TABLE_SCHEMA, i.TABLE_NAME, i.ORDINAL_POSITION
-- name: traits
{rights}
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = {id}
-- name: journal_lacks

--# Lock hints are ignored. A schema change does keep writers out until the transaction ends.
-- name: lock_table
ALTER TABLE {table} ADD CONSTRAINT loadrewind_lock CHECK (1 = 1);
ALTER TABLE {table} DROP CONSTRAINT loadrewind_lock;
