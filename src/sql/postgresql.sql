--# PostgreSQL.

-- name: now
(clock_timestamp() AT TIME ZONE 'UTC')
-- name: elapsed_ms
CAST(1000 * EXTRACT(epoch FROM {now} - {since}) AS integer)
-- name: login
session_user
-- name: database_name
(SELECT d.datname || '/' || d.oid FROM pg_database AS d
    WHERE d.datname = current_database())
-- name: shown.BINARY
'0x' || encode({value}, 'hex')
-- name: lower
LOWER(CAST({value} AS text))
-- name: bytes
pg_column_size({value})
-- name: exact
{value}
-- name: signature_of
CAST(ROW({values}) AS text) COLLATE "C"
-- name: follows
{start} = {end} + {nanoseconds} / 1000 * interval '1 microsecond'
-- name: as_time.INTEGER
to_date(CAST({value} AS text), 'YYYYMMDD')
-- name: as_time.TEXT
CAST({value} AS timestamp)
-- name: signature_joint
,
-- name: relation
CAST({object} AS regclass)
--# The table, its partitions and the tables that inherit from it.
-- name: family
(WITH RECURSIVE family(oid) AS (SELECT CAST({relation} AS oid) UNION
    SELECT i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
SELECT f.oid FROM family AS f)
-- name: user_schema
n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
-- name: sequence
pg_get_serial_sequence({object}, {identity})

-- name: settings
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, YMD';
SET extra_float_digits = 3;
SET client_min_messages = notice;
SET lock_timeout = {timeout};
--# Compiling a question takes longer than it saves on one scan. A sample starts at the first row,
--# and not where another scan has got to.
-- name: session
{settings}
SET jit = off;
SET synchronize_seqscans = off;
--# The zones that a loader's session may start in, each with 1 for a default and 0 for a hint. Our
--# own session shows the server's default only if neither our client nor our role has set another.
--# Setting each zone for a moment gives its proper name. The last one set is ours again.
-- name: session_zones
WITH own AS (SELECT s.setting, s.source IN ('client', 'user', 'database user') AS is_ours
    FROM (SELECT set_config('TimeZone', NULL, true) AS zone OFFSET 0) AS r,
    LATERAL (SELECT p.setting, p.source FROM pg_settings AS p
        WHERE p.name = 'TimeZone' AND r.zone IS NOT NULL OFFSET 0) AS s),
stored AS (SELECT s.setrole, substr(c.setting, 10) AS zone,
        ROW_NUMBER() OVER (PARTITION BY s.setrole ORDER BY s.setdatabase DESC) AS place
    FROM pg_db_role_setting AS s, unnest(s.setconfig) AS c(setting)
    WHERE lower(c.setting) LIKE 'timezone=%' AND s.setdatabase IN (0,
        (SELECT d.oid FROM pg_database AS d WHERE d.datname = current_database()))),
zones(zone, is_default) AS (
    SELECT s.zone, 1 FROM stored AS s LEFT JOIN pg_roles AS r ON r.oid = s.setrole
    WHERE s.place = 1 AND CASE WHEN s.setrole = 0 THEN true ELSE r.rolcanlogin AND EXISTS (
        SELECT 1 FROM pg_class AS t JOIN pg_namespace AS n ON n.oid = t.relnamespace
        WHERE t.relkind IN ('r', 'p') AND {user_schema}
            AND has_any_column_privilege(r.oid, t.oid, 'INSERT')) END
    UNION ALL
    SELECT z.zone, z.is_default FROM own AS o, LATERAL (VALUES
        (o.setting, CAST(NOT o.is_ours AS integer)),
        (CASE WHEN o.is_ours THEN current_setting('log_timezone') END, 0),
        (CASE WHEN o.is_ours THEN 'localtime' END, 1)) AS z(zone, is_default)
    WHERE z.zone IS NOT NULL AND NOT EXISTS (SELECT 1 FROM stored AS s WHERE s.setrole = 0))
SELECT z.zone, z.is_default, set_config('TimeZone', 'UTC', true)
FROM (SELECT CASE WHEN z.zone = 'localtime' THEN z.zone
        ELSE set_config('TimeZone', z.zone, true) END AS zone, z.is_default
    FROM zones AS z ORDER BY 2 DESC, 1) AS z
-- name: in_zone
({value} AT TIME ZONE {zone})
-- name: assigned
CAST({value} AS {type})
-- name: whoami
SELECT {database_name}, session_user, CAST(CAST(current_setting('transaction_read_only') AS boolean) AS integer)
-- name: session_id
SELECT pg_backend_pid()
-- name: lock_holders
SELECT a.pid, a.usename, a.application_name,
    COALESCE(a.client_hostname, host(a.client_addr), CASE WHEN a.client_port = -1 THEN 'localhost' END),
    to_char(COALESCE(a.xact_start, a.query_start) AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS'),
    NULLIF(a.query, '<insufficient privilege>'), n.nspname, r.relname,
    CAST(l.locktype = 'relation' AND l.mode = 'AccessExclusiveLock' AS integer),
    CAST(a.pid = ANY ((SELECT pg_blocking_pids({session}))::integer[]) AS integer)
FROM pg_locks AS l
JOIN pg_stat_activity AS a ON a.pid = l.pid
LEFT JOIN pg_class AS r ON r.oid = l.relation
LEFT JOIN pg_namespace AS n ON n.oid = r.relnamespace
WHERE l.granted AND a.pid <> pg_backend_pid() AND a.datname = current_database()
ORDER BY 5, 1
-- name: table_bytes
SELECT pg_total_relation_size({relation})
-- name: columns
SELECT n.nspname, r.relname, a.attname,
    CASE WHEN y.typtype = 'd' THEN format_type(y.typbasetype, y.typtypmod)
        ELSE format_type(a.atttypid, a.atttypmod) END,
    CASE WHEN a.atttypid IN (1042, 1043) THEN greatest(a.atttypmod - 4, 0) ELSE 0 END,
    CAST(NOT a.attnotnull AS integer), CAST(a.atthasdef AS integer),
    CASE WHEN a.attidentity <> '' THEN 1 WHEN NOT a.atthasdef THEN 0
        ELSE (SELECT COUNT(*) FROM pg_attrdef AS d WHERE d.adrelid = r.oid AND d.adnum = a.attnum
            AND pg_get_expr(d.adbin, 0) LIKE 'nextval(%' AND a.attgenerated = '') END,
    CAST(a.attgenerated <> '' AS integer)
FROM pg_class AS r
JOIN pg_namespace AS n ON n.oid = r.relnamespace
JOIN pg_attribute AS a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type AS y ON y.oid = a.atttypid
WHERE r.relkind IN ('r', 'p') AND NOT r.relispartition AND {user_schema}
ORDER BY r.oid, a.attnum
-- name: estimates
SELECT n.nspname, r.relname, s.estimate
FROM (SELECT CASE WHEN p.relispartition THEN CAST(pg_partition_root(p.oid) AS oid) ELSE p.oid END AS root,
        CAST(SUM(greatest(p.reltuples, pg_stat_get_live_tuples(p.oid))) AS bigint) AS estimate
    FROM pg_class AS p WHERE p.relkind = 'r' GROUP BY 1) AS s
JOIN pg_class AS r ON r.oid = s.root
JOIN pg_namespace AS n ON n.oid = r.relnamespace
WHERE {user_schema}
--# The counters start again at each of these times.
-- name: counting_since
concat_ws(' ', pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time(),
    pg_stat_get_db_stat_reset_time((SELECT d.oid FROM pg_database AS d WHERE d.datname = current_database())))
--# A role that can change no row, neither as another role nor through a function, has none to count.
-- name: role_writes
EXISTS (SELECT 1 FROM pg_roles AS m WHERE pg_has_role(a.usesysid, m.oid, 'MEMBER') AND (
    EXISTS (SELECT 1 FROM pg_class AS r JOIN pg_namespace AS n ON n.oid = r.relnamespace
        WHERE r.relkind IN ('r', 'p', 'v', 'f') AND {user_schema}
            AND (has_table_privilege(m.oid, r.oid, 'DELETE') OR has_any_column_privilege(m.oid, r.oid, 'INSERT, UPDATE')))
    OR EXISTS (SELECT 1 FROM pg_proc AS p WHERE p.prosecdef AND has_function_privilege(m.oid, p.oid, 'EXECUTE'))))
--# A session reports its writes when it ends, or at most 10 s after it falls idle: a procedure that
--# commits as it goes reports none until it returns. Before version 15 reports could get lost. A
--# standby counts nothing, and its snapshots do not list what is in progress.
-- name: activity
SELECT concat_ws(' ', {counting_since}, CASE WHEN pg_is_in_recovery()
        THEN CAST(pg_last_wal_replay_lsn() AS text) ELSE CAST(txid_current_snapshot() AS text) END),
    CASE WHEN pg_is_in_recovery() OR NOT CAST(current_setting('track_counts') AS boolean)
        OR CAST(current_setting('server_version_num') AS integer) < 150000 THEN 2
    ELSE (SELECT COALESCE(MAX(a.writers), 0)
        FROM (SELECT s.usesysid, MAX(CASE WHEN s.application_name = 'loadrewind' THEN 1 ELSE 2 END) AS writers
            FROM pg_stat_activity AS s
            WHERE s.datname = current_database() AND s.pid <> pg_backend_pid() AND s.usesysid IS NOT NULL
                AND (s.backend_type = 'client backend' AND s.state = 'idle'
                    AND s.state_change < now() - interval '15 seconds') IS NOT TRUE
            GROUP BY 1 OFFSET 0) AS a
        WHERE {role_writes}) END
--# With what our own session has not reported yet. TRUNCATE gives a new file, and DDL a new xmin.
-- name: revisions
WITH RECURSIVE family(root, oid) AS (
    SELECT r.oid, r.oid FROM pg_class AS r JOIN pg_namespace AS n ON n.oid = r.relnamespace
    WHERE r.relkind IN ('r', 'p') AND NOT r.relispartition AND {user_schema}
    UNION SELECT f.root, i.inhrelid FROM pg_inherits AS i JOIN family AS f ON i.inhparent = f.oid)
SELECT n.nspname, r.relname, md5((SELECT {counting_since}) || s.parts),
    CAST(s.is_local AND NOT r.relrowsecurity AND has_table_privilege(r.oid, 'SELECT')
        AND has_schema_privilege(n.oid, 'USAGE') AS integer)
FROM (SELECT f.root, bool_and(p.relkind IN ('r', 'p')) AS is_local,
        string_agg(concat_ws(' ', p.oid, p.relfilenode, p.xmin, {writes_counted}), ',' ORDER BY p.oid) AS parts
    FROM family AS f JOIN pg_class AS p ON p.oid = f.oid GROUP BY 1) AS s
JOIN pg_class AS r ON r.oid = s.root
JOIN pg_namespace AS n ON n.oid = r.relnamespace
-- name: writes_counted
pg_stat_get_tuples_inserted(p.oid) + pg_stat_get_xact_tuples_inserted(p.oid)
    + pg_stat_get_tuples_updated(p.oid) + pg_stat_get_xact_tuples_updated(p.oid)
    + pg_stat_get_tuples_deleted(p.oid) + pg_stat_get_xact_tuples_deleted(p.oid)
--# A unique index says nothing of the rows in tables that inherit the old way.
-- name: indexes
SELECT i.indexrelid, a.attname,
    CAST(i.indisunique AND (r.relkind = 'p' OR NOT r.relhassubclass) AS integer),
    CAST(i.indpred IS NOT NULL AS integer), CAST(NOT i.indimmediate AS integer)
FROM pg_index AS i
JOIN pg_class AS r ON r.oid = i.indrelid
CROSS JOIN unnest(i.indkey) WITH ORDINALITY AS k(attnum, position)
LEFT JOIN pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
WHERE i.indrelid = {relation} AND i.indisvalid AND k.position <= i.indnkeyatts
ORDER BY i.indisprimary DESC, i.indexrelid, k.position
--# pg_constraint has no index on the referenced table, and pg_depend has.
-- name: references
SELECT f.oid, n.nspname, r.relname, a.attname, p.attname,
    CAST(f.confdeltype IN ('c', 'n', 'd') AND {is_enforced} AS integer), {is_period},
    CAST(f.condeferrable AND f.confdeltype = 'a' AS integer)
{foreign_keys} AND r.oid = f.conrelid AND f.confrelid IN {family}
    AND f.oid = ANY (ARRAY(SELECT d.objid FROM pg_depend AS d
        WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = ANY (ARRAY{family})))
ORDER BY f.oid
--# A loader may have turned triggers off, so even a valid key proves nothing.
-- name: loose_parents
SELECT f.oid, n.nspname, r.relname, p.attname, a.attname, 0, {is_period}
{foreign_keys} AND r.oid = f.confrelid AND f.conrelid = ANY (ARRAY{family})
    AND (f.conrelid = {relation} OR NOT f.convalidated) AND {is_enforced}
ORDER BY f.oid
-- name: foreign_keys
FROM pg_class AS r JOIN pg_namespace AS n ON n.oid = r.relnamespace, pg_constraint AS f
CROSS JOIN unnest(f.conkey, f.confkey) AS k(child, parent)
JOIN pg_attribute AS a ON a.attrelid = f.conrelid AND a.attnum = k.child
JOIN pg_attribute AS p ON p.attrelid = f.confrelid AND p.attnum = k.parent
WHERE f.contype = 'f' AND f.conparentid = 0
--# As JSON, since versions before 18 lack these columns.
-- name: is_period
CAST(to_jsonb(f) ->> 'conperiod' = 'true' AND k.child = f.conkey[cardinality(f.conkey)] AS integer)
-- name: is_enforced
to_jsonb(f) ->> 'conenforced' IS DISTINCT FROM 'false'
-- name: overlaps
{parent} && {child}
-- name: is_covered
COALESCE({child} <@ (SELECT range_agg({parent}) FROM ({parents}) AS p WHERE {join}), false)
--# A row that moves to another partition is deleted from one and inserted into the other.
-- name: triggers
SELECT DISTINCT g.tgname, concat_ws(' ', CASE WHEN g.tgtype & 4 > 0 THEN 'INSERT' END,
    CASE WHEN g.tgtype & 8 > 0 THEN 'DELETE' END, CASE WHEN g.tgtype & 16 > 0 THEN 'UPDATE' END,
    CASE WHEN g.tgtype & 32 > 0 THEN 'TRUNCATE' END,
    CASE WHEN g.tgtype & 1 > 0 AND g.tgtype & 12 > 0 THEN 'MOVE' END)
FROM pg_trigger AS g
WHERE NOT g.tgisinternal AND g.tgenabled IN ('O', 'A') AND g.tgrelid IN {family}
UNION ALL
SELECT w.rulename, CASE w.ev_type WHEN '2' THEN 'UPDATE' WHEN '3' THEN 'INSERT' ELSE 'DELETE' END
FROM pg_rewrite AS w WHERE w.ev_class = {relation} AND w.ev_enabled IN ('O', 'A')
-- name: traits
SELECT 'lacks', p FROM unnest(ARRAY['DELETE', 'INSERT', 'TRUNCATE']) AS p
WHERE NOT has_table_privilege({relation}, p)
UNION ALL SELECT 'lacks', 'UPDATE' WHERE NOT has_any_column_privilege({relation}, 'UPDATE')
UNION ALL SELECT 'lacks', 'LOCK' WHERE NOT has_table_privilege({relation}, 'UPDATE, DELETE, TRUNCATE'
    || CASE WHEN CAST(current_setting('server_version_num') AS integer) >= 170000 THEN ', MAINTAIN' ELSE '' END)
UNION ALL SELECT p, '' FROM pg_class AS r, unnest(ARRAY['untruncatable', 'inherited']) AS p
WHERE r.oid = {relation} AND r.relkind = 'r'
    AND EXISTS (SELECT 1 FROM pg_inherits AS i WHERE i.inhparent = r.oid)
UNION ALL SELECT 'hides', 'BYPASSRLS' WHERE row_security_active({relation})
UNION ALL SELECT 'lacks', 'OWNER' FROM pg_class AS s
WHERE s.oid = CAST({sequence} AS regclass) AND NOT pg_has_role(s.relowner, 'USAGE')
UNION ALL SELECT CASE WHEN {shares_sequence} THEN 'shared' ELSE 'autoincrement' END, {sequence}
FROM pg_class AS s WHERE s.oid = CAST({sequence} AS regclass) AND pg_has_role(s.relowner, 'USAGE')
UNION ALL SELECT 'partitioned by', a.attname
FROM pg_depend AS d JOIN pg_attribute AS a ON a.attrelid = d.objid AND a.attnum = d.objsubid
WHERE d.classid = CAST('pg_class' AS regclass) AND d.objid IN {family}
    AND d.refobjid = d.objid AND d.deptype = 'i'
--# An UPDATE tests a row against every constraint, even one on columns that it leaves alone.
UNION ALL SELECT 'retested', ''
--# What holds for a partition's rows alone; of a key that must match in full, only its NULLs.
UNION ALL SELECT 'unchecked', concat('NOT (' || pg_get_partition_constraintdef(nullif(f.conrelid, {relation})) || ') OR ',
    CASE f.contype WHEN 'c' THEN pg_get_expr(f.conbin, f.conrelid)
        WHEN 'n' THEN k.names || ' IS NOT NULL'
        ELSE format('num_nulls(%s) IN (0, %s)', k.names, cardinality(f.conkey)) END)
FROM pg_constraint AS f, LATERAL (SELECT string_agg(quote_ident(a.attname), ', ') AS names
    FROM pg_attribute AS a WHERE a.attrelid = f.conrelid AND a.attnum = ANY (f.conkey)) AS k
WHERE f.conrelid = ANY (ARRAY{family}) AND (f.conrelid = {relation} OR f.coninhcount = 0)
    AND (f.contype IN ('c', 'n') OR f.confmatchtype = 'f') AND NOT f.convalidated AND {is_enforced}
--# A default that casts the name from text, with function 1079, leaves no dependency behind.
-- name: shares_sequence
(EXISTS (SELECT 1 FROM pg_depend AS d
    LEFT JOIN pg_attrdef AS a ON a.oid = d.objid AND d.classid = CAST('pg_attrdef' AS regclass)
    WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = CAST({sequence} AS regclass)
    AND d.deptype = 'n' AND coalesce(a.adrelid, 0) NOT IN {family})
OR EXISTS (SELECT 1 FROM pg_attrdef AS a, pg_class AS q
    WHERE q.oid = CAST({sequence} AS regclass) AND CAST(a.adbin AS text) LIKE '%:funcid 1079 %'
    AND strpos(lower(pg_get_expr(a.adbin, a.adrelid)), lower(q.relname)) > 0
    AND a.adrelid NOT IN {family}))
-- name: structures
SELECT v.name, v.expected, (SELECT COUNT(*) FROM pg_attribute AS a
    WHERE a.attrelid = f.oids[1] AND a.attnum > 0 AND NOT a.attisdropped) || ' columns, fingerprint ' || left(md5(array_to_string(ARRAY(
    SELECT concat_ws(' ', a.attname, a.atttypid, a.atttypmod, a.attgenerated)
    FROM pg_attribute AS a WHERE a.attrelid = f.oids[1] AND a.attnum > 0 AND NOT a.attisdropped
    UNION SELECT concat_ws(' ', g.tgname, g.tgtype, g.tgenabled)
    FROM pg_trigger AS g WHERE g.tgrelid = ANY (f.oids) AND NOT g.tgisinternal
    UNION SELECT concat_ws(' ', w.rulename, w.ev_type, w.ev_enabled)
    FROM pg_rewrite AS w WHERE w.ev_class = f.oids[1]
    UNION SELECT concat_ws(' ', k.conname, k.conkey, k.confkey, k.confdeltype)
    FROM pg_depend AS d JOIN pg_constraint AS k ON k.oid = d.objid AND k.confrelid = d.refobjid
    WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = ANY (f.oids) AND k.conparentid = 0
    UNION SELECT k.conname FROM pg_constraint AS k WHERE k.conrelid = ANY (f.oids) AND NOT k.convalidated
    UNION SELECT r.relname FROM pg_class AS r WHERE r.oid = ANY (f.oids) AND NOT r.relispartition
    ORDER BY 1), ',')), 16) AS structure
FROM (VALUES {objects}) AS v(name, expected),
    LATERAL (SELECT ARRAY{family} AS oids OFFSET 0) AS f
-- name: right.lock
UPDATE or DELETE (for LOCK TABLE)
-- name: views
SELECT DISTINCT n.nspname, v.relname, CAST(v.relkind = 'm' AS integer)
FROM pg_depend AS d
JOIN pg_rewrite AS w ON w.oid = d.objid AND d.classid = CAST('pg_rewrite' AS regclass)
JOIN pg_class AS v ON v.oid = w.ev_class AND v.oid <> d.refobjid
JOIN pg_namespace AS n ON n.oid = v.relnamespace
WHERE d.refclassid = CAST('pg_class' AS regclass) AND d.refobjid = (SELECT r.oid
    FROM pg_class AS r JOIN pg_namespace AS s ON s.oid = r.relnamespace
    WHERE s.nspname = {schema} AND r.relname = {name})
ORDER BY 1, 2
-- name: journal_lacks
SELECT 'CREATE ON DATABASE' WHERE to_regnamespace('loadrewind') IS NULL
    AND NOT has_database_privilege(current_database(), 'CREATE')
UNION ALL
SELECT p || ' ON SCHEMA loadrewind' FROM pg_namespace AS n, unnest(ARRAY['USAGE', 'CREATE']) AS p
WHERE n.nspname = 'loadrewind' AND NOT has_schema_privilege(n.oid, p)
UNION ALL
SELECT p || ' ON loadrewind.' || r.relname
FROM pg_class AS r, unnest(ARRAY['SELECT', 'INSERT', 'UPDATE']) AS p
WHERE r.relnamespace = to_regnamespace('loadrewind') AND r.relname IN ('format', 'actions', 'log')
    AND NOT has_table_privilege(r.oid, p)
--# A sequence that has not been called since it was set still has a next value.
-- name: read_counter
SELECT q.last_value - CASE WHEN q.is_called THEN 0 ELSE CAST(s.seqincrement AS numeric) END
FROM {counter_name} AS q, pg_sequence AS s WHERE s.seqrelid = CAST({sequence} AS regclass)
-- name: create_index
CREATE INDEX CONCURRENTLY {index} ON {table} ({column});

--# Two first actions take turns. to_regnamespace() would answer from a cache, as before the wait.
-- name: create_journal
PERFORM pg_advisory_xact_lock(hashtext('loadrewind'), 0);
IF NOT EXISTS (SELECT 1 FROM pg_namespace AS n WHERE n.nspname = 'loadrewind')
THEN CREATE SCHEMA loadrewind; END IF;
CREATE TABLE IF NOT EXISTS {format} (version integer NOT NULL);
CREATE TABLE IF NOT EXISTS {actions} (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL UNIQUE, kind text NOT NULL, table_names text NOT NULL,
    app_user text NOT NULL, db_login text, reason text, accepted text,
    undoes text, status text NOT NULL, error text, started_at timestamp NOT NULL,
    finished_at timestamp, purged_at timestamp, manifest text);
CREATE TABLE IF NOT EXISTS {log} (
    action_id text NOT NULL, line integer NOT NULL, logged_at timestamp NOT NULL,
    step text NOT NULL, table_name text, row_count bigint, detail text,
    PRIMARY KEY (action_id, line));
--# The session that runs an action holds this lock until it ends.
-- name: action_lock
hashtext('loadrewind'), hashtext({action})
-- name: hold_action
PERFORM pg_advisory_lock({action_lock});
-- name: is_abandoned
SELECT CAST(pg_try_advisory_xact_lock_shared({action_lock}) AS integer)
-- name: await_action
SELECT pg_advisory_xact_lock_shared({action_lock})

-- name: directives
-- To run it: {apply}psql -X -f FILE URL
\set ON_ERROR_STOP on
-- name: refuse
loadrewind_stop := {value};
{raise}
--# The query of an assignment gets no parallel workers.
-- name: refuse_by_scan
EXECUTE {tag}SELECT {value}{tag} INTO loadrewind_stop;
{raise}
-- name: raise
IF loadrewind_stop IS NOT NULL THEN RAISE SQLSTATE 'LR00{number}' USING MESSAGE = loadrewind_stop; END IF;
-- name: count_changed
GET DIAGNOSTICS loadrewind_rows = ROW_COUNT;
-- name: changed
loadrewind_rows
-- name: report
loadrewind_done[{line}] := {now}; RAISE NOTICE 'Step {line} done';
-- name: step_time
loadrewind_done[{line}]
-- name: record
DO {tag}
DECLARE loadrewind_stop text;
BEGIN
    {body}
END {tag};
-- name: work
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL row_security = off;
{part}
--# A block keeps each statement's plan until it ends, and every CREATE TABLE looks through them all.
-- name: part
DO {tag}
DECLARE loadrewind_stop text; loadrewind_rows bigint; loadrewind_done timestamp[];
BEGIN
    {body}
END {tag};
-- name: lock
LOCK TABLE {table} IN ACCESS EXCLUSIVE MODE;
-- name: group_by_sorting
 ORDER BY {key}
-- name: in_sorted_copy
{key} = ANY (ARRAY(SELECT DISTINCT {key} FROM {copy} AS t ORDER BY 1))
-- name: spare_copy
CREATE UNLOGGED TABLE {copy} AS
SELECT {columns}
FROM {source} AS t
WHERE {where};
-- name: insert_identity
INSERT INTO {table} ({columns})
OVERRIDING SYSTEM VALUE
SELECT {values}
FROM {copy} AS c;
--# A wide copy without statistics is taken for one row, and each row would be compared with all.
-- name: begin_hashing
SET LOCAL enable_nestloop = off;
-- name: end_hashing
SET LOCAL enable_nestloop TO DEFAULT;
-- name: truncate
TRUNCATE {table};
--# setval() would survive a rollback; ALTER SEQUENCE does not.
-- name: restart_counter
EXECUTE format('ALTER SEQUENCE %s RESTART', {sequence});
-- name: set_counter
EXECUTE (SELECT format('ALTER SEQUENCE %s RESTART WITH %s', CAST(s.seqrelid AS regclass),
    {counter} + s.seqincrement)
    FROM pg_sequence AS s WHERE s.seqrelid = CAST({sequence} AS regclass));

--# A UNION would be shared out among parallel workers, each of which would do the whole join.
-- name: both_signs
(SELECT v.sign FROM (VALUES (1), (-1)) AS v(sign))
--# As text, since some types have no =, and others one that is not exact.
-- name: bytewise
CAST({value} AS text) COLLATE "C"
-- name: bytewise.bpchar
format('%L', {value}) COLLATE "C"
-- name: bytewise.numeric
{value}, scale({value})
-- name: bytewise.BOOLEAN
{value}
-- name: bytewise.DATE
{value}
-- name: bytewise.TIME
{value}
-- name: bytewise.ZONED
{value}
-- name: bytewise.BINARY
{value}
-- name: bytewise.UUID
{value}
-- name: rows_differ
ROW({left})
IS DISTINCT FROM ROW({right})
-- name: row_hash
CAST(hashtextextended({signature}, 0) AS numeric)
-- name: defer_constraints
SET CONSTRAINTS ALL DEFERRED;
-- name: check_constraints
SET CONSTRAINTS ALL IMMEDIATE;
--# IS NULL would look at the fields of a composite value.
-- name: is_there
IS DISTINCT FROM NULL
-- name: is_missing
IS NOT DISTINCT FROM NULL
-- name: column_default
SELECT pg_get_expr(d.adbin, d.adrelid)
FROM pg_attrdef AS d JOIN pg_attribute AS a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
WHERE d.adrelid = {relation} AND a.attname = {column}
-- name: has_snapshots
SELECT 1, 1
--# The locks come before the snapshot, to which a table that was truncated since would be empty.
-- name: lock_before_snapshot
LOCK TABLE {table} IN ACCESS SHARE MODE;
-- name: lock_shadow_before_snapshot
LOCK TABLE {table} IN EXCLUSIVE MODE;
-- name: snapshot_work
BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL row_security = off;
{locks}{part}
