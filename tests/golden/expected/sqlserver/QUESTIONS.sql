DECLARE @table nvarchar(1024) = N'Customer', @user nvarchar(4000) = N'dba';
DECLARE @boundary datetime2 = CAST('2024-03-02T02:00:05' AS datetime2(6));
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
EXEC LoadManagement.spRollback @Execute = 0, @HIS_TABLE = @table,
    @DateTime = @boundary, @AppUser = @user;

GO
DECLARE @table nvarchar(1024) = N'Customer', @user nvarchar(4000) = N'dba';
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
EXEC LoadManagement.spReset @Execute = 0, @HIS_TABLE = @table,
    @AppUser = @user;

GO
SELECT 'ALTER ON SCHEMA::Config' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0 AND SCHEMA_ID('Config') IS NOT NULL
    AND HAS_PERMS_BY_NAME('[Config]', 'SCHEMA', 'ALTER') = 0
UNION ALL SELECT 'db_owner (for CREATE SCHEMA Config AUTHORIZATION dbo)' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0
    AND SCHEMA_ID('Config') IS NULL
    AND ISNULL(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CONTROL'), 0) = 0
GO
SELECT 'ALTER ON SCHEMA::LoadManagement' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0 AND SCHEMA_ID('LoadManagement') IS NOT NULL
    AND HAS_PERMS_BY_NAME('[LoadManagement]', 'SCHEMA', 'ALTER') = 0
UNION ALL SELECT 'db_owner (for CREATE SCHEMA LoadManagement AUTHORIZATION dbo)' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0
    AND SCHEMA_ID('LoadManagement') IS NULL
    AND ISNULL(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CONTROL'), 0) = 0
GO
SELECT 'ALTER ON SCHEMA::Monitoring' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0 AND SCHEMA_ID('Monitoring') IS NOT NULL
    AND HAS_PERMS_BY_NAME('[Monitoring]', 'SCHEMA', 'ALTER') = 0
UNION ALL SELECT 'db_owner (for CREATE SCHEMA Monitoring AUTHORIZATION dbo)' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0
    AND SCHEMA_ID('Monitoring') IS NULL
    AND ISNULL(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CONTROL'), 0) = 0
GO
SELECT 'CREATE PROCEDURE' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0 AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE PROCEDURE') = 0
GO
SELECT 'CREATE TABLE' WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE') = 0
UNION ALL SELECT 'CREATE SCHEMA' WHERE SCHEMA_ID('loadrewind') IS NULL
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE SCHEMA') = 0
UNION ALL SELECT p.permission + ' ON SCHEMA::loadrewind'
FROM (VALUES ('ALTER'), ('SELECT'), ('INSERT'), ('UPDATE')) AS p(permission)
WHERE SCHEMA_ID('loadrewind') IS NOT NULL
    AND HAS_PERMS_BY_NAME('loadrewind', 'SCHEMA', p.permission) = 0
GO
SELECT 'CREATE TABLE' WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0 AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE') = 0
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'Config'), N'.', QUOTENAME(N'ProcessLog')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'Config' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"Config"."ProcessLog"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"Config"."ProcessLog"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"Config"."ProcessLog"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"Config"."ProcessLog"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"Config"."ProcessLog"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"Config"."ProcessLog"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"Config"."ProcessLog"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'LoadManagement'), N'.', QUOTENAME(N'DeletedLoads')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'LoadManagement' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"LoadManagement"."DeletedLoads"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"LoadManagement"."DeletedLoads"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"LoadManagement"."DeletedLoads"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"LoadManagement"."DeletedLoads"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"LoadManagement"."DeletedLoads"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"LoadManagement"."DeletedLoads"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"LoadManagement"."DeletedLoads"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'LoadManagement'), N'.', QUOTENAME(N'SurrogateKeys')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'LoadManagement' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"LoadManagement"."SurrogateKeys"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'LoadManagement'), N'.', QUOTENAME(N'UsedTables')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'LoadManagement' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"LoadManagement"."UsedTables"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'Monitoring'), N'.', QUOTENAME(N'LS_Pipeline')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'Monitoring' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"Monitoring"."LS_Pipeline"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"Monitoring"."LS_Pipeline"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"Monitoring"."LS_Pipeline"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"Monitoring"."LS_Pipeline"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"Monitoring"."LS_Pipeline"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"Monitoring"."LS_Pipeline"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"Monitoring"."LS_Pipeline"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'Monitoring'), N'.', QUOTENAME(N'LS_Trans')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'Monitoring' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"Monitoring"."LS_Trans"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"Monitoring"."LS_Trans"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"Monitoring"."LS_Trans"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"Monitoring"."LS_Trans"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"Monitoring"."LS_Trans"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"Monitoring"."LS_Trans"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"Monitoring"."LS_Trans"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'ODS'), N'.', QUOTENAME(N'Customer')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'ODS' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"ODS"."Customer"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"ODS"."Customer"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"ODS"."Customer"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"ODS"."Customer"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"ODS"."Customer"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"ODS"."Customer"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"ODS"."Customer"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'dim'), N'.', QUOTENAME(N'contract')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'dim' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"dim"."contract"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"dim"."contract"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."contract"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."contract"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"dim"."contract"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."contract"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"dim"."contract"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'dim'), N'.', QUOTENAME(N'note')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'dim' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"dim"."note"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"dim"."note"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."note"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."note"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"dim"."note"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."note"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"dim"."note"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'dim'), N'.', QUOTENAME(N'price')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'dim' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"dim"."price"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"dim"."price"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."price"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."price"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"dim"."price"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."price"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"dim"."price"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'dim'), N'.', QUOTENAME(N'product')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'dim' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"dim"."product"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"dim"."product"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."product"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"dim"."product"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"dim"."product"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"dim"."product"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"dim"."product"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'etl'), N'.', QUOTENAME(N'marks')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'etl' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"etl"."marks"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"etl"."marks"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"etl"."marks"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"etl"."marks"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"etl"."marks"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"etl"."marks"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"etl"."marks"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'fact'), N'.', QUOTENAME(N'refund')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'fact' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"fact"."refund"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"fact"."refund"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"fact"."refund"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"fact"."refund"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"fact"."refund"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."refund"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"fact"."refund"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'fact'), N'.', QUOTENAME(N'sale')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'fact' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"fact"."sale"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"fact"."sale"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"fact"."sale"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"fact"."sale"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"fact"."sale"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."sale"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"fact"."sale"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'mart'), N'.', QUOTENAME(N'item')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'mart' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"mart"."item"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"mart"."item"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"mart"."item"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"mart"."item"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"mart"."item"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"mart"."item"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"mart"."item"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 'lacks', p.need
FROM (VALUES ('DELETE', 'DELETE'), ('UPDATE', 'UPDATE'), ('INSERT', 'INSERT'),
    ('TRUNCATE', 'ALTER'), ('IDENTITY', 'ALTER')) AS p(need, permission)
WHERE HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'mart'), N'.', QUOTENAME(N'tag')), 'OBJECT', p.permission) = 0
UNION ALL SELECT 'lacks', 'OWNER'
FROM sys.schemas AS s WHERE s.name = N'mart' AND s.principal_id <> DATABASE_PRINCIPAL_ID()
    AND ISNULL(IS_MEMBER(USER_NAME(s.principal_id)), 0) = 0 AND USER_NAME() <> 'dbo'
    AND IS_MEMBER('db_owner') = 0 AND IS_MEMBER('db_ddladmin') = 0
UNION ALL SELECT 'hides', 'VIEW DEFINITION'
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0
UNION ALL SELECT 'hides', 'UNMASK'
WHERE EXISTS (SELECT 1 FROM sys.masked_columns AS m WHERE m.object_id = OBJECT_ID(N'"mart"."tag"') AND m.is_masked = 1)
    AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0
UNION ALL SELECT 'filtered', ''
FROM sys.security_predicates AS p JOIN sys.security_policies AS y ON y.object_id = p.object_id
WHERE p.target_object_id = OBJECT_ID(N'"mart"."tag"') AND p.predicate_type = 0 AND y.is_enabled = 1
UNION ALL SELECT 'lockless', ''
FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"mart"."tag"') AND o.is_memory_optimized = 1
UNION ALL SELECT 'untruncatable', '' FROM sys.tables AS o WHERE o.object_id = OBJECT_ID(N'"mart"."tag"')
    AND (o.is_replicated = 1 OR o.is_merge_published = 1 OR o.is_tracked_by_cdc = 1
    OR EXISTS (SELECT 1 FROM sys.foreign_keys AS f WHERE f.referenced_object_id = o.object_id)
    OR EXISTS (SELECT 1 FROM sys.dm_sql_referencing_entities(N'"mart"."tag"', 'OBJECT') AS d
        JOIN sys.views AS v ON v.object_id = d.referencing_id
        JOIN sys.indexes AS i ON i.object_id = v.object_id))
UNION ALL SELECT 'autoincrement', '' FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"mart"."tag"')
UNION ALL SELECT 'unchecked', k.definition COLLATE DATABASE_DEFAULT FROM sys.check_constraints AS k
WHERE k.parent_object_id = OBJECT_ID(N'"mart"."tag"') AND k.is_disabled = 0 AND k.is_not_trusted = 1
GO
SELECT 0, COUNT_BIG(*) FROM "loadrewind"."shadow_000000070000_1_1"
UNION ALL SELECT t.loadrewind_state, COUNT_BIG(*) FROM "loadrewind"."changes_000000070000_1_1" AS t
WHERE t.loadrewind_state > 1 GROUP BY t.loadrewind_state
GO
SELECT 0, COUNT_BIG(*) FROM "loadrewind"."shadow_000000070000_2_1"
UNION ALL SELECT t.loadrewind_state, COUNT_BIG(*) FROM "loadrewind"."changes_000000070000_2_1" AS t
WHERE t.loadrewind_state > 1 GROUP BY t.loadrewind_state
GO
SELECT CASE WHEN CAST(SERVERPROPERTY('Babelfish') AS nvarchar(10)) IN ('1', 'true') THEN 1 ELSE 0 END
GO
SELECT CASE WHEN d.snapshot_isolation_state = 1 THEN 1 ELSE 0 END, 0
FROM sys.databases AS d WHERE d.database_id = DB_ID()
GO
SELECT CAST(t."LoadStatus" AS nvarchar(max)) FROM "LoadManagement"."LoadLog" AS t WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."LoadStatus" IN (N'FAILED')
GO
SELECT CAST(t."LoadStatus" AS nvarchar(max)) FROM "LoadManagement"."LoadLog" AS t WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."LoadStatus" IN (N'RUNNING', N'PLANNED')
GO
SELECT CAST(t."PipelineID" AS nvarchar(max)),
    CAST(t."Step" AS nvarchar(max)),
    CAST(t."Rows" AS nvarchar(max)),
    CONVERT(varchar(40), t."DateTime", 121),
    CAST(t."Status" AS nvarchar(max)),
    CAST(t."log" AS nvarchar(max)) FROM "Monitoring"."LS_Trans" AS t WHERE t."PipelineID" IN (SELECT t."PipelineID" FROM "Monitoring"."LS_Pipeline" AS t WHERE t."Target" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]'))
GO
SELECT CAST(t."PipelineID" AS nvarchar(max)),
    CAST(t."WorkflowID" AS nvarchar(max)),
    CAST(t."Process" AS nvarchar(max)),
    CONVERT(varchar(40), t."DateTime", 121),
    CAST(t."LoadType" AS nvarchar(max)),
    CAST(t."CopiedRows" AS nvarchar(max)),
    CONVERT(varchar(40), t."ETLDate", 121) FROM "Monitoring"."LS_Pipeline" AS t WHERE t."Target" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
GO
SELECT CAST(t."ProcessID" AS nvarchar(max)),
    CONVERT(varchar(40), t."DateFrom", 121),
    CAST(t."AppUSer" AS nvarchar(max)),
    CAST(t."Status" AS nvarchar(max)),
    CONVERT(varchar(40), t."CreatedAt", 121) FROM "LoadManagement"."DeletedLoads" AS t WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
GO
SELECT CAST(t."Source" AS nvarchar(max)),
    CAST(t."SourceSchema" AS nvarchar(max)),
    CAST(t."SourceTable" AS nvarchar(max)),
    CAST(t."ActualTableName" AS nvarchar(max)),
    CAST(t."Active" AS nvarchar(max)),
    CAST(t."LoadType" AS nvarchar(max)),
    CAST(t."DeltaColumn" AS nvarchar(max)),
    CAST(t."LatestRecord" AS nvarchar(max)),
    CAST(t."DataPlatform" AS nvarchar(max)), NULL, NULL, NULL, NULL,
    NULL, NULL FROM "LoadManagement"."UsedTables" AS t WHERE 1 = 1
GO
SELECT CAST(t."Status" AS nvarchar(max)) FROM "LoadManagement"."DeletedLoads" AS t WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
GO
SELECT CAST(t."TargetTable" AS nvarchar(max)),
    CAST(t."LoadType" AS nvarchar(max)),
    CAST(t."WorkFlow" AS nvarchar(max)),
    CAST(t."Pipeline" AS nvarchar(max)),
    CONVERT(varchar(40), t."PlannedAt", 121),
    CONVERT(varchar(40), t."StartedAt", 121),
    CONVERT(varchar(40), t."FinishedAt", 121),
    CAST(t."LoadStatus" AS nvarchar(max)),
    CAST(t."Error" AS nvarchar(max)) FROM "LoadManagement"."LoadLog" AS t WHERE t."RowId" IN (SELECT MAX(s."RowId") FROM "LoadManagement"."LoadLog" AS s GROUP BY s."TargetTable", CASE WHEN s."LoadStatus" IN (N'SKIPPED') THEN 1 ELSE 0 END)
GO
SELECT CAST(t."TargetTable" AS nvarchar(max)),
    CAST(t."LoadType" AS nvarchar(max)),
    CAST(t."WorkFlow" AS nvarchar(max)),
    CAST(t."Pipeline" AS nvarchar(max)),
    CONVERT(varchar(40), t."PlannedAt", 121),
    CONVERT(varchar(40), t."StartedAt", 121),
    CONVERT(varchar(40), t."FinishedAt", 121),
    CAST(t."LoadStatus" AS nvarchar(max)),
    CAST(t."Error" AS nvarchar(max)) FROM "LoadManagement"."LoadLog" AS t WHERE t."TargetTable" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
GO
SELECT CONCAT('IMPERSONATE ON USER::', o.name) FROM (SELECT USER_NAME(s.principal_id) AS name FROM sys.schemas AS s WHERE s.schema_id = SCHEMA_ID('LoadManagement')) AS o
WHERE USER_NAME() <> 'dbo' AND ISNULL(IS_MEMBER('db_owner'), 0) = 0 AND o.name <> USER_NAME() AND HAS_PERMS_BY_NAME(QUOTENAME(o.name), 'USER', 'IMPERSONATE') = 0
GO
SELECT CONCAT(CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), N'/', DB_NAME()), SUSER_SNAME(),
    CASE WHEN CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(20)) = 'READ_ONLY'
    THEN 1 ELSE 0 END
GO
SELECT CONVERT(varchar(40), MAX(t."Modified"), 121) FROM (SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash" FROM "ODS"."Customer" AS t WHERE t."ETL_Date" <= CAST('2024-03-01T02:00:05' AS datetime2(6)) UNION ALL SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash" FROM "loadrewind"."undo_000000040000_1" AS t WHERE (t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6)) OR t."ETL_Date" IS NULL)) AS t
GO
SELECT CONVERT(varchar(40), t."CreatedAt", 121) FROM "LoadManagement"."SurrogateKeys" AS t WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]') GROUP BY t."CreatedAt"
GO
SELECT CONVERT(varchar(40), t."CreatedAt", 121) FROM "LoadManagement"."SurrogateKeys" AS t WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]') GROUP BY t."CreatedAt" UNION SELECT CONVERT(varchar(40), t."CreatedAt", 121) FROM "loadrewind"."undo_000000040000_3" AS t WHERE 1 = 1
GO
SELECT CONVERT(varchar(40), t."DateTime", 121) FROM "Monitoring"."LS_Trans" AS t WHERE t."Process" IN (N'Archiving') AND t."PipelineID" IN (SELECT t."PipelineID" FROM "Monitoring"."LS_Pipeline" AS t WHERE t."Target" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]'))
GO
SELECT COUNT_BIG(*) FROM "LoadManagement"."SurrogateKeys" AS t WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
    AND t."CreatedAt" > CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT COUNT_BIG(*) FROM "LoadManagement"."SurrogateKeys" AS t WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]') AND t."hashKey" IN (SELECT c."hashKey" FROM "loadrewind"."undo_000000040000_3" AS c)
GO
SELECT COUNT_BIG(*) FROM "LoadManagement"."UsedTables" AS t WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
    AND t."LatestRecord" = N'2024-02-28T11:00:00'
GO
SELECT COUNT_BIG(*) FROM "LoadManagement"."UsedTables" AS t WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
    AND t."LatestRecord" = N'2024-03-02T14:00:00'
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE 1 = 1 AND t."product" IN (SELECT c."product" FROM "loadrewind"."undo_000000060000_1" AS c)
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim"."product" AS t WHERE 1 = 1) AS p WHERE p."sk" = t."product")
    AND CASE WHEN t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN 1 = 1
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim"."product" AS t WHERE t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6))) AS p WHERE p."sk" = t."product")
    AND CASE WHEN t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6))
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim"."product" AS t WHERE t."valid_from" > CAST('2024-03-02T02:00:05' AS datetime2(6))) AS p WHERE p."sk" = t."product")
    AND CASE WHEN t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > CAST('2024-03-02T02:00:05' AS datetime2(6))
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE EXISTS (SELECT 1 FROM (SELECT t."sk" FROM "dim"."product" AS t WHERE t."valid_from" > CAST('2024-03-03T02:00:05' AS datetime2(6))) AS p WHERE p."sk" = t."product")
    AND CASE WHEN t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > CAST('2024-03-03T02:00:05' AS datetime2(6))
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1) THEN 0 ELSE 1 END = 1
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE NOT EXISTS (SELECT 1 FROM "dim"."product" AS p WHERE p."sk" = t."product")
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN 1 = 1
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1)
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6))
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1)
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > CAST('2024-03-02T02:00:05' AS datetime2(6))
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1)
GO
SELECT COUNT_BIG(*) FROM "dim"."price" AS t WHERE t."product" IN (SELECT p.id
    FROM (SELECT t."sk" AS id,
            CASE WHEN t."valid_from" > CAST('2024-03-03T02:00:05' AS datetime2(6))
            THEN 1 ELSE 0 END AS goes
        FROM "dim"."product" AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1)
GO
SELECT COUNT_BIG(*) FROM "dim"."product" AS t WHERE t."sk" > 5 AND t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT COUNT_BIG(*) FROM "dim"."product" AS t WHERE t."sk" > 7 AND t."valid_from" <= CAST('2024-03-02T02:00:05' AS datetime2(6))
GO
SELECT COUNT_BIG(*) FROM "dim"."product" AS t WHERE t."sk" > 8 AND t."valid_from" <= CAST('2024-03-03T02:00:05' AS datetime2(6))
GO
SELECT COUNT_BIG(*) FROM "etl"."marks" AS t WHERE t."table_name" IN (N'dim.product', N'product')
    AND t."mark_value" = 30
GO
SELECT COUNT_BIG(*) FROM "etl"."marks" AS t WHERE t."table_name" IN (N'dim.product', N'product')
    AND t."mark_value" = 40
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."shadow_000000070000_1_1" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."shadow_000000070000_2_1" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000020000_1" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000020000_2" AS c WHERE NOT EXISTS (SELECT 1 FROM "fact"."sale" AS t WHERE t."id" = c."id"
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."amount" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."job" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."run_id" AS varbinary(max))), 2), '-'))
    = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."amount" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(5 AS int) AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."run_id" AS varbinary(max))), 2), '-')))
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000020000_2" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000040000_1" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000040000_1" AS t WHERE CASE WHEN t."ETL_Date" > CAST('2024-03-02T02:00:05' AS datetime2(6))
    AND t."ETL_Date" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN 0 ELSE 1 END = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000040000_2" AS c WHERE NOT EXISTS (SELECT 1 FROM "ODS"."Customer" AS t WHERE t."Customer_RowID" = c."Customer_RowID"
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."Customer_RowID" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."Id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."Name" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."Modified" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."ETL_Date" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."ETL_EndDate" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."IsCurrent" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."KeyHash" AS varbinary(max))), 2), '-'))
    = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."Customer_RowID" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."Id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."Name" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."Modified" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."ETL_Date" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6)) AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(1 AS int) AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."KeyHash" AS varbinary(max))), 2), '-')))
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000040000_2" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000040000_3" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000040000_4" AS c WHERE NOT EXISTS (SELECT 1 FROM "LoadManagement"."UsedTables" AS t WHERE t."Source" = c."Source"
    AND t."SourceSchema" = c."SourceSchema"
    AND t."SourceTable" = c."SourceTable"
    AND t."ActualTableName" = c."ActualTableName"
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."Source" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."SourceSchema" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."SourceTable" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."ActualTableName" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."LatestRecord" AS varbinary(max))), 2), '-'))
    = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."Source" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."SourceSchema" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."SourceTable" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."ActualTableName" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(N'2024-02-28T11:00:00' AS nvarchar(400)) AS varbinary(max))), 2), '-')))
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000040000_4" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000050000_1" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000050000_2" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000060000_1" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000060000_2" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000060000_3" AS c WHERE NOT EXISTS (SELECT 1 FROM "etl"."marks" AS t WHERE t."table_name" = c."table_name"
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."table_name" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."mark_value" AS varbinary(max))), 2), '-'))
    = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."table_name" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(NULL AS int) AS varbinary(max))), 2), '-')))
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000060000_3" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000080000_in2" AS c WHERE NOT EXISTS (SELECT 1 FROM "mart"."item" AS t WHERE t."id" = c."id"
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-'))
    = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."code" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."price" AS varbinary(max))), 2), '-')))
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000080000_in2" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000080000_out1" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "loadrewind"."undo_000000080000_out2" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "mart"."item" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "mart"."tag" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM "mart"."tag" AS t WHERE EXISTS (SELECT 1 FROM (SELECT t."id" FROM "mart"."item" AS t WHERE EXISTS (SELECT 1 FROM "loadrewind"."undo_000000080000_in2" AS c WHERE t."id" = c."id"
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-'))
    = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."code" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."price" AS varbinary(max))), 2), '-')))) AS p WHERE p."id" = t."item")
GO
SELECT COUNT_BIG(*) FROM "mart"."tag" AS t WHERE EXISTS (SELECT 1 FROM (SELECT t."id" FROM "mart"."item" AS t WHERE EXISTS (SELECT 1 FROM (SELECT t."id", t."code", t."price"
    FROM (SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id") = 1 THEN 0
        WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id")
            = MAX(t.loadrewind_values) OVER (PARTITION BY t."id") THEN 1
        ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id") END AS loadrewind_fate
FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-')) AS loadrewind_values,
        CASE WHEN t.loadrewind_sign < 0 AND (1 = 0 OR r0."item" IS NOT NULL) THEN 1 ELSE 0 END AS loadrewind_held
    FROM (SELECT t.loadrewind_sign, t."id", t."code", t."price"
    FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
            ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
                ORDER BY t.loadrewind_sign) AS loadrewind_nth
        FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-')) AS loadrewind_row
            FROM (SELECT -t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
            FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state > 1
            UNION ALL SELECT -t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
            FROM (SELECT x.sign AS loadrewind_sign,
                CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
                    CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
                    CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
            FROM "mart"."item" AS t
            FULL JOIN "loadrewind"."shadow_000000070000_1_1" AS s ON t."id" = s."id"
            CROSS JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS x
            WHERE EXISTS (SELECT t."id",
                ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-'),
                t."price"
                EXCEPT SELECT s."id",
                    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(s."code" AS varbinary(max))), 2), '-'),
                    s."price")
                AND CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END IS NOT NULL) AS t WHERE 1 = 1) AS t) AS t) AS t
    WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t
    LEFT JOIN (SELECT DISTINCT c."item" FROM "mart"."tag" AS c) AS r0 ON r0."item" = t."id") AS t) AS t
    WHERE t.loadrewind_sign < 0 AND t.loadrewind_fate IN (0, 2)) AS c WHERE c."id" = t."id")) AS p WHERE p."id" = t."item")
    AND CASE WHEN HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-'))
    IN (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."tag" AS varbinary(max))), 2), '-'))
    FROM (SELECT t."item", t."tag"
    FROM (SELECT t.*, 0 AS loadrewind_fate FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS loadrewind_row
        FROM (SELECT -t.loadrewind_sign AS loadrewind_sign, t."item", t."tag"
        FROM "loadrewind"."changes_000000070000_2_1" AS t WHERE t.loadrewind_state > 1
        UNION ALL SELECT -t.loadrewind_sign AS loadrewind_sign, t."item", t."tag"
        FROM (SELECT t.loadrewind_sign, t."item", t."tag"
        FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
                ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
                    ORDER BY t.loadrewind_sign) AS loadrewind_nth
            FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS loadrewind_row
                FROM (SELECT t.* FROM (SELECT 1 AS loadrewind_sign, t."item", t."tag"
                FROM "mart"."tag" AS t WHERE 1 = 1
                    UNION ALL SELECT -1 AS loadrewind_sign, t."item", t."tag"
                    FROM "loadrewind"."shadow_000000070000_2_1" AS t WHERE 1 = 1) AS t
                WHERE HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) IN (SELECT u.signature
                    FROM (SELECT 1 AS sign, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS signature FROM "mart"."tag" AS t
                        UNION ALL SELECT -1, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) FROM "loadrewind"."shadow_000000070000_2_1" AS t) AS u
                    GROUP BY u.signature HAVING SUM(u.sign) <> 0)) AS t) AS t) AS t
        WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t WHERE 1 = 1) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t) AS t
    WHERE t.loadrewind_sign < 0 AND t.loadrewind_fate IN (0, 2)) AS c) THEN 0 ELSE 1 END = 1
GO
SELECT COUNT_BIG(*) FROM (SELECT 1 AS one
FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
    WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
        AND (1 = 0
            OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
        AND t."valid_to" < CAST('<far year>-01-01' AS date)
        AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
        ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
    FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
    WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
WHERE s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM (SELECT 1 AS one
FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
    WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
        AND (1 = 0
            OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
        AND t."valid_to" < CAST('<far year>-01-01' AS date)
        AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
        ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
    FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
    WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
WHERE t.loadrewind_closed > 1) AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."amount" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(5 AS int) AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."run_id" AS varbinary(max))), 2), '-')) AS signature FROM "loadrewind"."undo_000000020000_1" AS c
    EXCEPT SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."amount" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."job" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."run_id" AS varbinary(max))), 2), '-')) FROM "fact"."refund" AS t WHERE 1 = 1) AS m
GO
SELECT COUNT_BIG(*) FROM (SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."body" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."valid_from" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(CAST('2999-01-01T00:00:00' AS datetime2(6)) AS datetime2(6)) AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(CAST(1 AS bit) AS varbinary(max))), 2), '-')) AS signature FROM "loadrewind"."undo_000000050000_2" AS c
    EXCEPT SELECT HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."body" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_to" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."is_current" AS varbinary(max))), 2), '-')) FROM "dim"."note" AS t WHERE (t."valid_from" IS NULL OR t."valid_from" >= (SELECT MIN(c."valid_from") FROM "loadrewind"."undo_000000050000_2" AS c))
            AND 1 = 1) AS m
GO
SELECT COUNT_BIG(*) FROM (SELECT TOP (50000) 1 AS one FROM "ODS"."Customer" AS t WHERE 1 = 1) AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM (SELECT TOP (50000) 1 AS one FROM "dim"."note" AS t WHERE 1 = 1) AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM (SELECT TOP (50000) 1 AS one FROM "dim"."product" AS t WHERE 1 = 1) AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*) FROM (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_000000080000_both2" AS t WHERE t.loadrewind_sign > 0) AS c WHERE NOT EXISTS (SELECT 1 FROM "mart"."item" AS t WHERE t."id" = c."id"
    AND HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-'))
    = HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."code" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(c."price" AS varbinary(max))), 2), '-')))
GO
SELECT COUNT_BIG(*) FROM (SELECT t."id", t."code", t."price" FROM "loadrewind"."undo_000000080000_both2" AS t WHERE t.loadrewind_sign > 0) AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), CAST(MAX(t."id") AS nvarchar(max)) FROM "mart"."item" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)) FROM "fact"."refund" AS t WHERE (t."job" > 5 OR t."job" = 0)
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)) FROM "fact"."refund" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)) FROM "fact"."refund" AS t WHERE t."job" = 0
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)), CAST(MAX(t."id") AS nvarchar(max)) FROM "fact"."sale" AS t WHERE (t."job" > 5 OR t."job" = 0)
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)), CAST(MAX(t."id") AS nvarchar(max)) FROM "fact"."sale" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)), CAST(MAX(t."id") AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" = 0
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)), CAST(MAX(t."id") AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" >= 1
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)), CAST(MAX(t."id") AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" IN (2)
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)), CAST(MAX(t."id") AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" IN (2, 3)
GO
SELECT COUNT_BIG(*), CAST(MAX(t."job") AS nvarchar(max)), CAST(MAX(t."id") AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" IN (3)
GO
SELECT COUNT_BIG(*), CAST(MAX(t."sk") AS nvarchar(max)) FROM "dim"."product" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), CONVERT(varchar(40), MAX(t."ETL_Date"), 121), CONVERT(varchar(40), MAX(CASE WHEN t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."ETL_EndDate" END), 121), CAST(MAX(t."Customer_RowID") AS nvarchar(max)) FROM "ODS"."Customer" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), CONVERT(varchar(40), MAX(t."loaded_at"), 121), CONVERT(varchar(10), MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01' AS date) THEN t."valid_to" END), 121) FROM "dim"."contract" AS t WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6)))
    AND (1 = 1
        OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" > CAST('2024-03-01T02:00:05' AS datetime2(6))))
    AND t."valid_to" < CAST('<far year>-01-01' AS date)
    AND t."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT COUNT_BIG(*), CONVERT(varchar(40), MAX(t."loaded_at"), 121), CONVERT(varchar(10), MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01' AS date) THEN t."valid_to" END), 121) FROM "dim"."contract" AS t WHERE t."loaded_at" > CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT COUNT_BIG(*), CONVERT(varchar(40), MAX(t."loaded_at"), 121), CONVERT(varchar(10), MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01' AS date) THEN t."valid_to" END), 121) FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))
GO
SELECT COUNT_BIG(*), CONVERT(varchar(40), MAX(t."valid_from"), 121), CONVERT(varchar(40), MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END), 121) FROM "dim"."note" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), CONVERT(varchar(40), MAX(t."valid_from"), 121), CONVERT(varchar(40), MAX(CASE WHEN t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)) THEN t."valid_to" END), 121), CAST(MAX(t."sk") AS nvarchar(max)) FROM "dim"."product" AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), SUM(t.n), COUNT(NULLIF(t.n, 1)) FROM (SELECT COUNT_BIG(*) AS n FROM (SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash" FROM "ODS"."Customer" AS t WHERE ((1 = 1 OR t."ETL_EndDate" IS NULL) AND t."ETL_Date" <= CAST('2024-03-01T02:00:05' AS datetime2(6))) AND NOT (1 = 0 OR EXISTS (SELECT 1 FROM (SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash" FROM "loadrewind"."undo_000000040000_2" AS t WHERE CASE WHEN t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND (t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6)) OR t."ETL_Date" IS NULL) THEN 0 ELSE 1 END = 1) AS c WHERE c."KeyHash" = t."KeyHash" AND c."ETL_Date" = t."ETL_Date")) UNION ALL SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash" FROM "loadrewind"."undo_000000040000_1" AS t WHERE ((t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6)) OR t."ETL_EndDate" IS NULL) AND (t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6)) OR t."ETL_Date" IS NULL)) AND NOT (1 = 0)) AS t
    WHERE 1 = 1
    AND t."KeyHash" IS NOT NULL GROUP BY t."KeyHash") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), SUM(t.n), COUNT(NULLIF(t.n, 1)) FROM (SELECT COUNT_BIG(*) AS n FROM (SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash" FROM "ODS"."Customer" AS t WHERE ((t."ETL_EndDate" >= CAST('2024-03-02T02:00:05' AS datetime2(6)) OR t."ETL_EndDate" IS NULL) AND t."ETL_Date" <= CAST('2024-03-01T02:00:05' AS datetime2(6)))) AS t
    WHERE 1 = 1
    AND t."KeyHash" IS NOT NULL GROUP BY t."KeyHash") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), SUM(t.n), COUNT(NULLIF(t.n, 1)) FROM (SELECT COUNT_BIG(*) AS n FROM (SELECT t."Customer_RowID", t."Id", t."Name", t."Modified",
    t."ETL_Date", t."ETL_EndDate", t."IsCurrent", t."KeyHash" FROM "ODS"."Customer" AS t WHERE ((t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6)) OR t."ETL_EndDate" IS NULL) AND t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS t
    WHERE 1 = 1
    AND t."KeyHash" IS NOT NULL GROUP BY t."KeyHash") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), SUM(t.n), COUNT(NULLIF(t.n, 1)) FROM (SELECT COUNT_BIG(*) AS n FROM (SELECT t."id", t."valid_from", t."valid_to", t."loaded_at" FROM "dim"."contract" AS t WHERE (t."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6)) AND (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) OR NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6)))
    AND (1 = 1
        OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
        WHERE s."id" = t."id"
        AND s."valid_from" = t."valid_to"
        AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
        AND s."loaded_at" > CAST('2024-03-01T02:00:05' AS datetime2(6))))
    AND t."valid_to" < CAST('<far year>-01-01' AS date)
    AND t."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6)))) AS t
    WHERE 1 = 1
    AND t."id" IS NOT NULL GROUP BY t."id") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), SUM(t.n), COUNT(NULLIF(t.n, 1)) FROM (SELECT COUNT_BIG(*) AS n FROM (SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to" FROM "dim"."product" AS t WHERE ((t."valid_to" >= CAST('2024-03-02T02:00:05' AS datetime2(6)) OR t."valid_to" IS NULL) AND t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6)))) AS t
    WHERE 1 = 1
    AND t."id" IS NOT NULL GROUP BY t."id") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), SUM(t.n), COUNT(NULLIF(t.n, 1)) FROM (SELECT COUNT_BIG(*) AS n FROM (SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to" FROM "dim"."product" AS t WHERE ((t."valid_to" >= CAST('2024-03-03T02:00:05' AS datetime2(6)) OR t."valid_to" IS NULL) AND t."valid_from" <= CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS t
    WHERE 1 = 1
    AND t."id" IS NOT NULL GROUP BY t."id") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), SUM(t.n), COUNT(NULLIF(t.n, 1)) FROM (SELECT COUNT_BIG(*) AS n FROM (SELECT t."sk", t."id", t."changed", t."valid_from", t."valid_to" FROM "dim"."product" AS t WHERE ((t."valid_to" >= CAST('2024-03-04T02:00:05' AS datetime2(6)) OR t."valid_to" IS NULL) AND t."valid_from" <= CAST('2024-03-03T02:00:05' AS datetime2(6)))) AS t
    WHERE 1 = 1
    AND t."id" IS NOT NULL GROUP BY t."id") AS t WHERE 1 = 1
GO
SELECT COUNT_BIG(*), t.loadrewind_fate, t.loadrewind_sign FROM (SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id") = 1 THEN 0
        WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id")
            = MAX(t.loadrewind_values) OVER (PARTITION BY t."id") THEN 1
        ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id") END AS loadrewind_fate
FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-')) AS loadrewind_values,
        CASE WHEN t.loadrewind_sign < 0 AND (1 = 0 OR r0."item" IS NOT NULL) THEN 1 ELSE 0 END AS loadrewind_held
    FROM (SELECT t.loadrewind_sign, t."id", t."code", t."price"
    FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
            ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
                ORDER BY t.loadrewind_sign) AS loadrewind_nth
        FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-')) AS loadrewind_row
            FROM (SELECT -t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
            FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state > 1
            UNION ALL SELECT -t.loadrewind_sign AS loadrewind_sign, t."id", t."code", t."price"
            FROM (SELECT x.sign AS loadrewind_sign,
                CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
                    CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
                    CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
            FROM "mart"."item" AS t
            FULL JOIN "loadrewind"."shadow_000000070000_1_1" AS s ON t."id" = s."id"
            CROSS JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS x
            WHERE EXISTS (SELECT t."id",
                ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-'),
                t."price"
                EXCEPT SELECT s."id",
                    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(s."code" AS varbinary(max))), 2), '-'),
                    s."price")
                AND CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END IS NOT NULL) AS t WHERE 1 = 1) AS t) AS t) AS t
    WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t
    LEFT JOIN (SELECT DISTINCT c."item" FROM "mart"."tag" AS c) AS r0 ON r0."item" = t."id") AS t) AS t WHERE 1 = 1 GROUP BY t.loadrewind_fate, t.loadrewind_sign
GO
SELECT COUNT_BIG(*), t.loadrewind_fate, t.loadrewind_sign FROM (SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY t."id", t."valid_from") = 1 THEN 0
        WHEN MIN(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from")
            = MAX(t.loadrewind_values) OVER (PARTITION BY t."id", t."valid_from") THEN 1
        ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY t."id", t."valid_from") END AS loadrewind_fate
FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-')) AS loadrewind_values,
        CASE WHEN t.loadrewind_sign < 0 AND (1 = 0) THEN 1 ELSE 0 END AS loadrewind_held
    FROM (SELECT -1 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
    FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
        WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
            AND (1 = 0
                OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
            AND t."valid_to" < CAST('<far year>-01-01' AS date)
            AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
    LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
            ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
        FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
    LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
        WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
    WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1
    UNION ALL SELECT 1, t."id", t."valid_from",
        CASE WHEN s.loadrewind_last = 1 THEN s."valid_to" ELSE CAST(NULL AS date) END,
        t."loaded_at"
    FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
        WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
            AND (1 = 0
                OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
                WHERE s."id" = t."id"
                AND s."valid_from" = t."valid_to"
                AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
                AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
            AND t."valid_to" < CAST('<far year>-01-01' AS date)
            AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
    LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
            ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
        FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
    LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
        WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
    WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1) AS t) AS t) AS t WHERE 1 = 1 GROUP BY t.loadrewind_fate, t.loadrewind_sign
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"ODS"."Customer"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"dim"."contract"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"dim"."note"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"dim"."product"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"dim"."products"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"fact"."refund"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"fact"."sale"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"mart"."item"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT DISTINCT s.name, v.name, 0
FROM sys.dm_sql_referencing_entities(N'"mart"."tag"', 'OBJECT') AS d
JOIN sys.views AS v ON v.object_id = d.referencing_id
JOIN sys.schemas AS s ON s.schema_id = v.schema_id
GO
SELECT HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(N'ODS'), N'.', QUOTENAME(N'Customer')), 'OBJECT', 'SELECT')
GO
SELECT IDENT_CURRENT(N'"ODS"."Customer"') - (SELECT CASE WHEN c.last_value IS NULL THEN CAST(c.increment_value AS decimal(38)) ELSE 0 END
    FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"ODS"."Customer"'))
GO
SELECT IDENT_CURRENT(N'"fact"."sale"') - (SELECT CASE WHEN c.last_value IS NULL THEN CAST(c.increment_value AS decimal(38)) ELSE 0 END
    FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"fact"."sale"'))
GO
SELECT IDENT_CURRENT(N'"mart"."item"') - (SELECT CASE WHEN c.last_value IS NULL THEN CAST(c.increment_value AS decimal(38)) ELSE 0 END
    FROM sys.identity_columns AS c WHERE c.object_id = OBJECT_ID(N'"mart"."item"'))
GO
SELECT MAX(f.version) FROM loadrewind.format AS f
GO
SELECT MAX(t."id"), MIN(t."id") FROM (SELECT MAX(t."id") AS "id" FROM "loadrewind"."shadow_000000070000_1_1" AS t UNION ALL SELECT MIN(t."id") FROM "loadrewind"."shadow_000000070000_1_1" AS t
UNION ALL SELECT t."id" FROM "loadrewind"."changes_000000070000_1_1" AS t WHERE t.loadrewind_state > 1) AS t
GO
SELECT OBJECT_ID('LoadManagement.spLoadrewind'), (SELECT LEFT(m.definition, 1000) FROM sys.sql_modules AS m
    WHERE m.object_id = OBJECT_ID('LoadManagement.spLoadrewind'))
GO
SELECT OBJECT_ID('LoadManagement.spReset'), (SELECT LEFT(m.definition, 1000) FROM sys.sql_modules AS m
    WHERE m.object_id = OBJECT_ID('LoadManagement.spReset'))
GO
SELECT OBJECT_ID('LoadManagement.spRollback'), (SELECT LEFT(m.definition, 1000) FROM sys.sql_modules AS m
    WHERE m.object_id = OBJECT_ID('LoadManagement.spRollback'))
GO
SELECT TOP (1) 1 FROM "LoadManagement"."SurrogateKeys" AS t WHERE t."TableName" IN (N'Customer', N'ODS.Customer', N'[ODS].[Customer]')
GO
SELECT TOP (1) 1 FROM "ODS"."Customer" AS t WHERE ((t."ETL_Date" > CAST('2024-03-02T02:00:05' AS datetime2(6))) AND CASE WHEN t."ETL_Date" > CAST(CAST('2024-03-02T02:00:05' AS datetime2(6)) AS datetime2) THEN 0 ELSE 1 END = 1 OR (t."ETL_Date" > CAST(CAST('2024-03-02T02:00:05' AS datetime2(6)) AS datetime2)) AND CASE WHEN t."ETL_Date" > CAST('2024-03-02T02:00:05' AS datetime2(6)) THEN 0 ELSE 1 END = 1)
GO
SELECT TOP (1) 1 FROM "ODS"."Customer" AS t WHERE ((t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6))) AND CASE WHEN CASE WHEN t."ETL_Date" > CAST(CAST('2024-03-02T02:00:05' AS datetime2(6)) AS datetime2) THEN 0 ELSE 1 END = 1 AND t."ETL_EndDate" > CAST(CAST('2024-03-02T02:00:05' AS datetime2(6)) AS datetime2) AND COALESCE(t."IsCurrent", 0) <> 1 THEN 0 ELSE 1 END = 1 OR (CASE WHEN t."ETL_Date" > CAST(CAST('2024-03-02T02:00:05' AS datetime2(6)) AS datetime2) THEN 0 ELSE 1 END = 1 AND t."ETL_EndDate" > CAST(CAST('2024-03-02T02:00:05' AS datetime2(6)) AS datetime2) AND COALESCE(t."IsCurrent", 0) <> 1) AND CASE WHEN t."ETL_EndDate" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
    AND t."ETL_EndDate" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
    AND t."ETL_Date" <= CAST('2024-03-02T02:00:05' AS datetime2(6)) THEN 0 ELSE 1 END = 1)
GO
SELECT TOP (1) 1 FROM "fact"."refund" AS t WHERE t."amount" >= 2 AND CASE WHEN t."job" > 1 THEN 0 ELSE 1 END = 1
GO
SELECT TOP (1) 1 FROM (SELECT t."valid_from" AS starts, t."valid_to" AS ends, t."loaded_at" AS loaded,
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END AS is_open,
    LEAD(t."valid_from") OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to") AS next_start, LEAD(t."loaded_at") OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to") AS next_loaded,
    LEAD(CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END) OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to") AS next_is_open,
    SUM(CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END) OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to" ROWS UNBOUNDED PRECEDING) AS open_so_far
FROM "dim"."contract" AS t) AS t WHERE t.next_start > t.starts AND t."loaded" > CAST('2024-03-01T02:00:05' AS datetime2(6)) AND t."next_loaded" <= CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT TOP (100) CAST(DATALENGTH(t."Customer_RowID") AS bigint),
    CAST(DATALENGTH(t."Id") AS bigint),
    CAST(DATALENGTH(t."Name") AS bigint),
    CAST(DATALENGTH(t."Modified") AS bigint),
    CAST(DATALENGTH(t."ETL_Date") AS bigint),
    CAST(DATALENGTH(t."ETL_EndDate") AS bigint),
    CAST(DATALENGTH(t."IsCurrent") AS bigint),
    CAST(DATALENGTH(t."KeyHash") AS bigint) FROM "ODS"."Customer" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."Source") AS bigint),
    CAST(DATALENGTH(t."SourceSchema") AS bigint),
    CAST(DATALENGTH(t."SourceTable") AS bigint),
    CAST(DATALENGTH(t."ActualTableName") AS bigint),
    CAST(DATALENGTH(t."LatestRecord") AS bigint) FROM "LoadManagement"."UsedTables" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."amount") AS bigint),
    CAST(DATALENGTH(t."job") AS bigint),
    CAST(DATALENGTH(t."run_id") AS bigint) FROM "fact"."refund" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."body") AS bigint),
    CAST(DATALENGTH(t."valid_from") AS bigint),
    CAST(DATALENGTH(t."valid_to") AS bigint),
    CAST(DATALENGTH(t."is_current") AS bigint) FROM "dim"."note" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."id") AS bigint),
    CAST(DATALENGTH(t."amount") AS bigint),
    CAST(DATALENGTH(t."job") AS bigint),
    CAST(DATALENGTH(t."run_id") AS bigint) FROM "fact"."sale" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."id") AS bigint),
    CAST(DATALENGTH(t."code") AS bigint),
    CAST(DATALENGTH(t."price") AS bigint) FROM "mart"."item" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."id") AS bigint),
    CAST(DATALENGTH(t."valid_from") AS bigint),
    CAST(DATALENGTH(t."valid_to") AS bigint),
    CAST(DATALENGTH(t."loaded_at") AS bigint) FROM "dim"."contract" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."intKey") AS bigint),
    CAST(DATALENGTH(t."hashKey") AS bigint),
    CAST(DATALENGTH(t."jsonKey") AS bigint),
    CAST(DATALENGTH(t."TableName") AS bigint),
    CAST(DATALENGTH(t."CreatedAt") AS bigint) FROM "LoadManagement"."SurrogateKeys" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."item") AS bigint),
    CAST(DATALENGTH(t."tag") AS bigint) FROM "mart"."tag" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."product") AS bigint),
    CAST(DATALENGTH(t."cents") AS bigint) FROM "dim"."price" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."sk") AS bigint),
    CAST(DATALENGTH(t."id") AS bigint),
    CAST(DATALENGTH(t."changed") AS bigint),
    CAST(DATALENGTH(t."valid_from") AS bigint),
    CAST(DATALENGTH(t."valid_to") AS bigint) FROM "dim"."product" AS t WHERE 1 = 1
GO
SELECT TOP (100) CAST(DATALENGTH(t."table_name") AS bigint),
    CAST(DATALENGTH(t."mark_value") AS bigint) FROM "etl"."marks" AS t WHERE 1 = 1
GO
SELECT TOP (1000001) COUNT_BIG(*), CAST(t."job" AS nvarchar(max)),
    CAST(t."run_id" AS nvarchar(max)), NULL, NULL, NULL,
    CAST(MAX(t."id") AS nvarchar(max)), NULL, NULL FROM "fact"."sale" AS t WHERE 1 = 1 GROUP BY t."job", t."run_id"
GO
SELECT TOP (1000001) COUNT_BIG(*), CAST(t."job" AS nvarchar(max)),
    CAST(t."run_id" AS nvarchar(max)), NULL, NULL, NULL, NULL, NULL,
    NULL FROM "fact"."refund" AS t WHERE 1 = 1 GROUP BY t."job", t."run_id"
GO
SELECT TOP (1000001) COUNT_BIG(*), CONVERT(varchar(10), t."valid_to", 121), NULL, NULL,
    CONVERT(varchar(40), MIN(t."loaded_at"), 121),
    CONVERT(varchar(40), MAX(t."loaded_at"), 121), NULL, NULL, NULL FROM "dim"."contract" AS t WHERE 1 = 1 AND t."valid_to" < CAST('<far year>-01-01' AS date) AND NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")) GROUP BY t."valid_to"
GO
SELECT TOP (1000001) COUNT_BIG(*), CONVERT(varchar(40), t."loaded_at", 121), NULL, NULL, NULL,
    NULL, NULL, NULL, NULL FROM "dim"."contract" AS t WHERE EXISTS (SELECT 1 FROM "dim"."contract" AS s WHERE t."id" = s."id"
            AND t."valid_from" = s."valid_to"
            AND (t."loaded_at" > s."loaded_at" OR t."valid_from" > s."valid_from")) GROUP BY t."loaded_at"
GO
SELECT TOP (1000001) SUM(t.size), COALESCE(CONVERT(varchar(40), t.began, 121), CONVERT(varchar(10), t.ended, 121)), NULL, NULL,
    CONVERT(varchar(40), MIN(t.began), 121), CONVERT(varchar(40), MAX(t.began), 121), NULL, NULL, NULL, NULL, GROUPING(t.began)
FROM (SELECT COUNT_BIG(*) AS size, t."loaded_at" AS began, t."valid_to" AS ended, 0 AS flag
    FROM "dim"."contract" AS t WHERE 1 = 1 GROUP BY t."loaded_at", t."valid_to") AS t
GROUP BY GROUPING SETS ((t.began), (t.ended, t.flag))
GO
SELECT TOP (1000001) SUM(t.size), COALESCE(CONVERT(varchar(40), t.began, 121), CONVERT(varchar(40), t.ended, 121)), CAST(t.flag AS nvarchar(max)), NULL,
    CONVERT(varchar(40), MIN(t.began), 121), CONVERT(varchar(40), MAX(t.began), 121), CAST(MAX(t.peak6) AS nvarchar(max)), CONVERT(varchar(40), MAX(t.peak7), 121), NULL, NULL, GROUPING(t.began)
FROM (SELECT COUNT_BIG(*) AS size, t."ETL_Date" AS began, t."ETL_EndDate" AS ended, t."IsCurrent" AS flag, MAX(t."Customer_RowID") AS peak6, MAX(t."Modified") AS peak7
    FROM "ODS"."Customer" AS t WHERE 1 = 1 GROUP BY t."ETL_Date", t."ETL_EndDate", t."IsCurrent") AS t
GROUP BY GROUPING SETS ((t.began), (t.ended, t.flag))
GO
SELECT TOP (1000001) SUM(t.size), COALESCE(CONVERT(varchar(40), t.began, 121), CONVERT(varchar(40), t.ended, 121)), CAST(t.flag AS nvarchar(max)), NULL,
    CONVERT(varchar(40), MIN(t.began), 121), CONVERT(varchar(40), MAX(t.began), 121), NULL, NULL, NULL, NULL, GROUPING(t.began)
FROM (SELECT COUNT_BIG(*) AS size, t."valid_from" AS began, t."valid_to" AS ended, t."is_current" AS flag
    FROM "dim"."note" AS t WHERE 1 = 1 GROUP BY t."valid_from", t."valid_to", t."is_current") AS t
GROUP BY GROUPING SETS ((t.began), (t.ended, t.flag))
GO
SELECT TOP (1000001) SUM(t.size), COALESCE(CONVERT(varchar(40), t.began, 121), CONVERT(varchar(40), t.ended, 121)), NULL, NULL,
    CONVERT(varchar(40), MIN(t.began), 121), CONVERT(varchar(40), MAX(t.began), 121), CAST(MAX(t.peak6) AS nvarchar(max)), CAST(MAX(t.peak7) AS nvarchar(max)), NULL, NULL, GROUPING(t.began)
FROM (SELECT COUNT_BIG(*) AS size, t."valid_from" AS began, t."valid_to" AS ended, 0 AS flag, MAX(t."sk") AS peak6, MAX(t."changed") AS peak7
    FROM "dim"."product" AS t WHERE 1 = 1 GROUP BY t."valid_from", t."valid_to") AS t
GROUP BY GROUPING SETS ((t.began), (t.ended, t.flag))
GO
SELECT TOP (2) CAST(t."LatestRecord" AS nvarchar(max)) FROM "LoadManagement"."UsedTables" AS t WHERE t."Source" = N'ERP'
    AND t."SourceSchema" = N'dbo'
    AND t."SourceTable" = N'Cust'
    AND t."ActualTableName" = N'Customer'
GO
SELECT TOP (2) CAST(t."mark_value" AS nvarchar(max)) FROM "etl"."marks" AS t WHERE t."table_name" IN (N'dim.product', N'product')
GO
SELECT TOP (2000) CONVERT(varchar(10), t.ends, 121), CONVERT(varchar(10), t.next_start, 121) FROM (SELECT t."valid_from" AS starts, t."valid_to" AS ends, t."valid_from" AS loaded,
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END AS is_open,
    LEAD(t."valid_from") OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to") AS next_start, LEAD(t."valid_from") OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to") AS next_loaded,
    LEAD(CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END) OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to") AS next_is_open,
    SUM(CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END) OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END, t."valid_to" ROWS UNBOUNDED PRECEDING) AS open_so_far
FROM "dim"."contract" AS t) AS t WHERE t.next_start > t.starts
GO
SELECT TOP (2000) CONVERT(varchar(40), t.ends, 121), CONVERT(varchar(40), t.next_start, 121) FROM (SELECT t."valid_from" AS starts, t."valid_to" AS ends, t."valid_from" AS loaded,
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END AS is_open,
    LEAD(t."valid_from") OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END, t."valid_to") AS next_start, LEAD(t."valid_from") OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END, t."valid_to") AS next_loaded,
    LEAD(CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END) OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END, t."valid_to") AS next_is_open,
    SUM(CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END) OVER (PARTITION BY t."id" ORDER BY t."valid_from", CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END, t."valid_to" ROWS UNBOUNDED PRECEDING) AS open_so_far
FROM "dim"."product" AS t) AS t WHERE t.next_start > t.starts
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."refund" AS t WHERE CASE WHEN t."job" > 1 THEN 0 ELSE 1 END = 1 AND 1 = 1 AND 1 = 1
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."refund" AS t WHERE t."job" > 1
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)),
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."sale" AS t WHERE CASE WHEN t."job" > 1 THEN 0 ELSE 1 END = 1 AND 1 = 1 AND 1 = 1
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)),
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."sale" AS t WHERE CASE WHEN t."job" > 2 THEN 0 ELSE 1 END = 1 AND 1 = 1 AND 1 = 1
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)),
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."sale" AS t WHERE CASE WHEN t."job" >= 1 THEN 0 ELSE 1 END = 1 AND 1 = 1 AND 1 = 1
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)),
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" > 1
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)),
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" > 2
GO
SELECT TOP (300) CAST(t."job" AS nvarchar(max)), CAST(t."job" AS nvarchar(max)),
    CASE WHEN 1 = 1 THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)),
    CAST(t."amount" AS nvarchar(max)) FROM "fact"."sale" AS t WHERE t."job" >= 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."loaded_at", 121),
    CONVERT(varchar(40), t."loaded_at", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)) FROM "dim"."contract" AS t WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6)))
        AND (1 = 1
            OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" > CAST('2024-03-01T02:00:05' AS datetime2(6))))
        AND t."valid_to" < CAST('<far year>-01-01' AS date)
        AND t."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."loaded_at", 121),
    CONVERT(varchar(40), t."loaded_at", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)) FROM "dim"."contract" AS t WHERE t."loaded_at" <= CAST('2024-03-01T02:00:05' AS datetime2(6)) AND (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) AND 1 = 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."loaded_at", 121),
    CONVERT(varchar(40), t."loaded_at", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 1 ELSE 0 END,
    CAST(t."id" AS nvarchar(max)) FROM "dim"."contract" AS t WHERE t."loaded_at" > CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6)) AND (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) AND 1 = 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" <= CAST('2024-03-02T02:00:05' AS datetime2(6)) AND (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) AND 1 = 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" <= CAST('2024-03-02T02:00:05' AS datetime2(6)) AND CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 0 ELSE 1 END = 1 AND CASE WHEN t."valid_to" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
        AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
        AND t."valid_from" <= CAST('2024-03-02T02:00:05' AS datetime2(6)) THEN 0 ELSE 1 END = 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" <= CAST('2024-03-03T02:00:05' AS datetime2(6)) AND (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) AND 1 = 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" <= CAST('2024-03-03T02:00:05' AS datetime2(6)) AND CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 0 ELSE 1 END = 1 AND CASE WHEN t."valid_to" >= CAST('2024-03-04T02:00:05' AS datetime2(6))
        AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
        AND t."valid_from" <= CAST('2024-03-03T02:00:05' AS datetime2(6)) THEN 0 ELSE 1 END = 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" > CAST('2024-03-02T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_from" > CAST('2024-03-03T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_to" >= CAST('2024-03-02T02:00:05' AS datetime2(6))
        AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
        AND t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_to" >= CAST('2024-03-03T02:00:05' AS datetime2(6))
        AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
        AND t."valid_from" <= CAST('2024-03-02T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    CAST(t."sk" AS nvarchar(max)), CAST(t."id" AS nvarchar(max)),
    CAST(t."changed" AS nvarchar(max)) FROM "dim"."product" AS t WHERE t."valid_to" >= CAST('2024-03-04T02:00:05' AS datetime2(6))
        AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
        AND t."valid_from" <= CAST('2024-03-03T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    LEFT(CAST(t."body" AS nvarchar(max)), 80) FROM "dim"."note" AS t WHERE t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6)) AND (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) AND 1 = 1
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    LEFT(CAST(t."body" AS nvarchar(max)), 80) FROM "dim"."note" AS t WHERE t."valid_from" > CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT TOP (300) CONVERT(varchar(40), t."valid_from", 121),
    CONVERT(varchar(40), t."valid_from", 121),
    CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6)))) THEN 1 ELSE 0 END,
    LEFT(CAST(t."body" AS nvarchar(max)), 80) FROM "dim"."note" AS t WHERE t."valid_to" >= CAST('2024-03-02T02:00:05' AS datetime2(6))
        AND t."valid_to" < CAST('<far year>-01-01T00:00:00' AS datetime2(6))
        AND t."valid_from" <= CAST('2024-03-01T02:00:05' AS datetime2(6))
GO
SELECT USER_NAME(s.principal_id) AS name FROM sys.schemas AS s WHERE s.schema_id = SCHEMA_ID('LoadManagement')
GO
SELECT a.id, a.kind, a.table_names, a.app_user, a.db_login, a.status, CONVERT(varchar(40), a.started_at, 121), CONVERT(varchar(40), a.finished_at, 121),
    a.reason, a.accepted, a.error, a.undoes, CASE WHEN a.purged_at IS NULL THEN 0 ELSE 1 END,
    a.manifest, s.detail
FROM loadrewind.actions AS a LEFT JOIN loadrewind.log AS s ON s.action_id = a.id AND s.line = 0
ORDER BY a.number DESC
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"ODS"."Customer"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"dim"."contract"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"dim"."note"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"dim"."price"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"dim"."product"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"etl"."marks"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"fact"."refund"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"fact"."sale"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"mart"."item"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, a.name, p.name,
    CASE WHEN f.delete_referential_action > 0 THEN 1 ELSE 0 END
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.parent_object_id AND f.referenced_object_id = OBJECT_ID(N'"mart"."tag"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"ODS"."Customer"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"dim"."contract"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"dim"."contract"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"dim"."note"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"dim"."price"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"dim"."product"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"fact"."refund"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"fact"."sale"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"mart"."item"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"mart"."item"')
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"mart"."tag"')
    AND f.is_not_trusted = 1
ORDER BY f.object_id
GO
SELECT f.object_id, s.name, o.name, p.name, a.name, 0
FROM sys.tables AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS JOIN sys.foreign_keys AS f
JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
JOIN sys.columns AS a ON a.object_id = k.parent_object_id AND a.column_id = k.parent_column_id
JOIN sys.columns AS p
    ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
WHERE f.is_disabled = 0 AND o.object_id = f.referenced_object_id AND f.parent_object_id = OBJECT_ID(N'"mart"."tag"')
ORDER BY f.object_id
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"LoadManagement"."UsedTables"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"ODS"."Customer"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"dim"."contract"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"dim"."note"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"dim"."price"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"dim"."product"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"etl"."marks"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"fact"."refund"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"fact"."sale"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"mart"."item"') AND g.is_disabled = 0
GO
SELECT g.name, e.type_desc
FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
WHERE g.parent_id = OBJECT_ID(N'"mart"."tag"') AND g.is_disabled = 0
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"LoadManagement"."SurrogateKeys"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"LoadManagement"."UsedTables"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"ODS"."Customer"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"dim"."contract"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"dim"."note"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"dim"."price"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"dim"."product"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"etl"."marks"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"fact"."refund"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"fact"."sale"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"mart"."item"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT i.index_id, c.name, i.is_unique, i.has_filter
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.object_id = OBJECT_ID(N'"mart"."tag"') AND i.is_disabled = 0 AND k.key_ordinal > 0
ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal
GO
SELECT s.name, o.name, SUM(p.rows), MAX(o.temporal_type)
FROM sys.tables AS o
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
JOIN sys.partitions AS p ON p.object_id = o.object_id AND p.index_id IN (0, 1)
GROUP BY s.name, o.name
GO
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
GO
SELECT t.* FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * CAST(CAST(SUBSTRING(HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')), 1, 7) AS bigint) AS decimal(38)) AS hash
FROM (SELECT t.loadrewind_sign, t."item", t."tag"
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS loadrewind_row
        FROM (SELECT t.* FROM (SELECT 1 AS loadrewind_sign, t."item", t."tag"
        FROM "mart"."tag" AS t WHERE 1 = 1
            UNION ALL SELECT -1 AS loadrewind_sign, t."item", t."tag"
            FROM "loadrewind"."shadow_000000070000_2_1" AS t WHERE 1 = 1) AS t
        WHERE HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
            ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) IN (SELECT u.signature
            FROM (SELECT 1 AS sign, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) AS signature FROM "mart"."tag" AS t
                UNION ALL SELECT -1, HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."item" AS varbinary(max))), 2), '-') +
                    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."tag" AS varbinary(max))), 2), '-')) FROM "loadrewind"."shadow_000000070000_2_1" AS t) AS u
            GROUP BY u.signature HAVING SUM(u.sign) <> 0)) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign) AS t) AS t) AS t
GO
SELECT t.* FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * CAST(CAST(SUBSTRING(HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."price" AS varbinary(max))), 2), '-')), 1, 7) AS bigint) AS decimal(38))) AS hash
FROM (SELECT x.sign AS loadrewind_sign,
    CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END AS "id",
        CASE WHEN x.sign > 0 THEN t."code" ELSE s."code" END AS "code",
        CASE WHEN x.sign > 0 THEN t."price" ELSE s."price" END AS "price"
FROM "mart"."item" AS t
FULL JOIN "loadrewind"."shadow_000000070000_1_1" AS s ON t."id" = s."id"
CROSS JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS x
WHERE EXISTS (SELECT t."id",
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."code" AS varbinary(max))), 2), '-'),
    t."price"
    EXCEPT SELECT s."id",
        ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(s."code" AS varbinary(max))), 2), '-'),
        s."price")
    AND CASE WHEN x.sign > 0 THEN t."id" ELSE s."id" END IS NOT NULL) AS t GROUP BY t."id") AS t) AS t
GO
SELECT t.* FROM (SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM (SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * CAST(CAST(SUBSTRING(HASHBYTES('SHA2_256', ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."id" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_from" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."valid_to" AS varbinary(max))), 2), '-') +
    ISNULL(CONVERT(varchar(max), HASHBYTES('SHA2_256', CAST(t."loaded_at" AS varbinary(max))), 2), '-')), 1, 7) AS bigint) AS decimal(38))) AS hash
FROM (SELECT -1 AS loadrewind_sign, t."id", t."valid_from", t."valid_to", t."loaded_at"
FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
    WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
        AND (1 = 0
            OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
        AND t."valid_to" < CAST('<far year>-01-01' AS date)
        AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
        ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
    FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
    WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1
UNION ALL SELECT 1, t."id", t."valid_from",
    CASE WHEN s.loadrewind_last = 1 THEN s."valid_to" ELSE CAST(NULL AS date) END,
    t."loaded_at"
FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY t."id") AS loadrewind_closed FROM "dim"."contract" AS t
    WHERE NOT EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND CASE WHEN s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1)
        AND (1 = 0
            OR EXISTS (SELECT 1 FROM "dim"."contract" AS s
            WHERE s."id" = t."id"
            AND s."valid_from" = t."valid_to"
            AND (s."loaded_at" > t."loaded_at" OR s."valid_from" > t."valid_from")
            AND s."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))))
        AND t."valid_to" < CAST('<far year>-01-01' AS date)
        AND CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1) AS t
LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t."id"
        ORDER BY t."valid_from" DESC, CASE WHEN (t."valid_to" IS NULL OR NOT (t."valid_to" < CAST('<far year>-01-01' AS date))) THEN 0 ELSE 1 END, t."valid_to" DESC) AS loadrewind_last
    FROM "dim"."contract" AS t WHERE t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6)))) AS s ON s."id" = t."id" AND s.loadrewind_last = 1
LEFT JOIN (SELECT t."id", MAX(t."valid_from") AS loadrewind_newest FROM "dim"."contract" AS t
    WHERE CASE WHEN t."loaded_at" IN (CAST('2024-03-02T02:00:05' AS datetime2(6))) THEN 0 ELSE 1 END = 1 GROUP BY t."id") AS k ON k."id" = t."id"
WHERE CASE WHEN s.loadrewind_last IS NULL AND k.loadrewind_newest > t."valid_from" THEN 0 ELSE 1 END = 1) AS t GROUP BY t."id", t."valid_from") AS t) AS t
GO
SELECT t.id, t.owner_schema, t.owner_name, t.definition FROM loadrewind.shadows AS t
GO
SELECT t.shadow, t.number, t.kind, t.label, t.run, t.action_id, CONVERT(varchar(40), t."recorded_at", 121), t.parent, t.backouts,
    t.watermarks, t.watermark, t.row_count, t.inserted, t.changed, t.deleted
FROM loadrewind.states AS t ORDER BY t.number, t.shadow
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"LoadManagement"."UsedTables"', N'0'),
    (N'"ODS"."Customer"', N'1')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"LoadManagement"."UsedTables"', N'0'),
    (N'"ODS"."Customer"', N'1'),
    (N'"LoadManagement"."SurrogateKeys"', N'2')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"ODS"."Customer"', N'0'),
    (N'"LoadManagement"."SurrogateKeys"', N'1'),
    (N'"LoadManagement"."UsedTables"', N'2')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"dim"."contract"', N'0')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"dim"."note"', N'0')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"dim"."price"', N'0'), (N'"dim"."product"', N'1'),
    (N'"etl"."marks"', N'2')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"etl"."marks"', N'0'), (N'"dim"."product"', N'1'),
    (N'"dim"."price"', N'2')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"fact"."refund"', N'0'), (N'"fact"."sale"', N'1')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"fact"."sale"', N'0')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"fact"."sale"', N'0'), (N'"fact"."refund"', N'1')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"mart"."item"', N'0'), (N'"mart"."tag"', N'1')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SELECT v.name, v.expected, CONCAT(ISNULL(SUM(d.is_column), 0), N' columns, fingerprint ',
    SUM(CAST(SUBSTRING(HASHBYTES('SHA2_256', d.item), 1, 6) AS bigint))) AS structure
FROM (VALUES (N'"mart"."tag"', N'0'), (N'"mart"."item"', N'1')) AS v(name, expected) OUTER APPLY (
    SELECT 1, CONCAT(c.name, N'/', c.user_type_id, N'/', c.max_length, N'/', c.precision, N'/', c.scale)
    FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(v.name)
    UNION ALL SELECT 0, CONCAT(g.name, N'/', e.type)
    FROM sys.triggers AS g JOIN sys.trigger_events AS e ON e.object_id = g.object_id
    WHERE g.parent_id = OBJECT_ID(v.name) AND g.is_disabled = 0
    UNION ALL SELECT 0, CONCAT(f.name, N'/', f.delete_referential_action)
    FROM sys.foreign_keys AS f WHERE f.referenced_object_id = OBJECT_ID(v.name) AND f.is_disabled = 0
    ) AS d(is_column, item)
GROUP BY v.name, v.expected
GO
SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT ON;
SET CONCAT_NULL_YIELDS_NULL, XACT_ABORT, NOCOUNT ON;
SET QUOTED_IDENTIFIER ON;
SET IMPLICIT_TRANSACTIONS OFF;
SET NUMERIC_ROUNDABORT OFF;
SET LOCK_TIMEOUT 5000;
SET TEXTSIZE 2147483647;
SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED;
IF EXISTS (SELECT 1 FROM sys.tables WITH (NOLOCK) WHERE is_memory_optimized = 1)
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
GO
