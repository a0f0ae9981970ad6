--# SQLite. Every column is qualified: a client may read an unknown "name" as a string.

-- name: now
strftime('%Y-%m-%d %H:%M:%f', 'now')
-- name: elapsed_ms
CAST((julianday('now') - julianday({since})) * 86400000 AS INTEGER)
-- name: login
NULL
-- name: database_name
(SELECT d.file FROM pragma_database_list AS d WHERE d.name = 'main')
--# SQLite prints a real number with 15 digits, and 17 may be needed to read it back the same.
-- name: shown
CASE WHEN typeof({value}) <> 'real' OR CAST(CAST({value} AS TEXT) AS REAL) = {value} THEN {value}
    WHEN CAST(printf('%!.16g', {value}) AS REAL) = {value} THEN printf('%!.16g', {value})
    ELSE printf('%!.17g', {value}) END
-- name: shown.TEXT
{value}
-- name: shown.OTHER
iif(typeof({value}) = 'text' AND {value} GLOB '[0-9-]*' AND {value} GLOB '*[0-9]'
    AND {value} NOT GLOB '?*[^0-9.]*',
    quote({value}), {shown})
-- name: shown.BINARY
iif(typeof({value}) = 'blob', '0x' || hex({value}), {value})
--# A foreign key compares by its parent's collation and affinity.
-- name: points_at
{parent} = +{child}
-- name: seldom
likelihood({value}, 0.0001)
--# Without its affinity, a column is not tried as a number first.
-- name: scanned_time
+{value}
-- name: plainly_old
(+{value} BETWEEN {first} AND {from} OR +{value} BETWEEN {from} AND {to} AND {value} GLOB {pattern})
-- name: other_spellings
+{value} BETWEEN {from} AND {to} AND {value} NOT GLOB {pattern}
--# It hops from one stamp to the next.
-- name: other_spellings_by_index
{value} IN (WITH RECURSIVE s(stamp) AS (SELECT {from} UNION ALL
        SELECT (SELECT MIN({value}) FROM {table} AS t WHERE {value} > s.stamp) FROM s WHERE s.stamp < {to})
    SELECT s.stamp FROM s WHERE s.stamp <= {to} AND s.stamp NOT GLOB {pattern})
--# Only for a subquery does it build an index of its own.
-- name: searched
(SELECT * FROM {table} LIMIT -1)
-- name: typed
{value}
-- name: bytes
length(CAST({value} AS BLOB))
--# quote() stops at a NUL inside text, so the bytes follow it where there is one.
-- name: exact
quote({value}) || iif(instr({value}, char(0)), hex({value}), '')
-- name: exact.INTEGER
quote({value})
--# A REAL column stores 10 as 10.0, and a NUMERIC one 10.0 as 10.
-- name: exact.NUMBER
quote(iif(typeof({value}) = 'real' AND {value} = CAST({value} AS INTEGER),
    CAST({value} AS INTEGER), {value}))
-- name: exact.TIME
quote({value})
-- name: exact.BINARY
quote({value})
-- name: signature_of
{values}
-- name: signature_joint
 || ',' ||
-- name: follows
abs((julianday({start}) - julianday({end})) * 86400000 - {nanoseconds} / 1e6) < 1.1
-- name: as_time.INTEGER
printf('%04d-%02d-%02d', {value} / 10000, {value} / 100 % 100, {value} % 100)
-- name: actions
"loadrewind.actions"
-- name: log
"loadrewind.log"
-- name: format
"loadrewind.format"

-- name: settings
PRAGMA foreign_keys = ON;
--# A second thread sorts while the first still scans.
-- name: session
{settings}
PRAGMA threads = 1;
-- name: whoami
SELECT {database_name}, NULL, 0
-- name: clock_offset
SELECT strftime('%s', 'now', 'localtime') - strftime('%s', 'now')
-- name: table_bytes
SELECT SUM(pgsize) FROM dbstat('main', 1)
WHERE name IN (SELECT name FROM sqlite_schema WHERE tbl_name = {label})
--# sqlite_schema has no index, and grows with every undo copy. So the few objects that bear on a
--# table are noted with the catalog. A script never reads this table.
-- name: columns
DROP TABLE IF EXISTS temp.loadrewind_objects;
CREATE TEMP TABLE loadrewind_objects AS
SELECT m.type, m.name, lower(m.tbl_name) AS about, m.sql FROM main.sqlite_schema AS m
WHERE m.type IN ('view', 'trigger') OR m.sql LIKE '%autoincrement%'
UNION SELECT 'child', m.name, lower(f."table"), NULL
FROM main.sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
WHERE m.type = 'table' AND m.sql LIKE '%references%';
CREATE INDEX temp.loadrewind_objects_about ON loadrewind_objects (type, about);
SELECT '', m.name, c.name, c.type, 0,
    NOT c."notnull" AND NOT (c.pk AND upper(c.type) = 'INTEGER'), c.dflt_value IS NOT NULL,
    c.pk = 1 AND upper(c.type) = 'INTEGER'
        AND NOT EXISTS (SELECT 1 FROM pragma_index_list(m.name) AS i WHERE i.origin = 'pk'),
    c.hidden <> 0
FROM sqlite_schema AS m JOIN pragma_table_xinfo(m.name) AS c
WHERE m.type = 'table' AND m.rootpage > 0 AND m.name NOT GLOB 'sqlite_*'
ORDER BY m.rowid, c.cid
--# The aggregate is the driver's, and its groups are the result.
-- name: tally
SELECT {calls} FROM {source} AS t WHERE {where}
-- name: revisions
WITH file AS MATERIALIZED (SELECT file_revision() AS revision FROM sqlite_schema LIMIT 1)
SELECT '', m.name, COALESCE(f.revision, v.data_version || '/' || total_changes()), f.revision IS NOT NULL
FROM file AS f, pragma_data_version AS v, sqlite_schema AS m
WHERE m.type = 'table' AND m.rootpage > 0
-- name: indexes
SELECT * FROM (SELECT '', c.name, 1, 0 FROM pragma_table_info({label}) AS c
    WHERE c.pk > 0 ORDER BY c.pk)
UNION ALL
SELECT * FROM (SELECT i.name, c.name, i."unique", i.partial
    FROM pragma_index_list({label}) AS i JOIN pragma_index_info(i.name) AS c
    ORDER BY i.seq, c.seqno)
-- name: references
SELECT m.name || '/' || f.id, '', m.name, f."from", {parent_column},
    f.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT'), 0, f.on_delete IN ('NO ACTION', 'RESTRICT')
FROM temp.loadrewind_objects AS m JOIN pragma_foreign_key_list(m.name) AS f
WHERE m.type = 'child' AND m.about = lower({label}) AND f."table" = {label} COLLATE NOCASE
ORDER BY m.name, f.id, f.seq
-- name: parent_column
coalesce(f."to", (SELECT c.name FROM pragma_table_info(f."table") AS c WHERE c.pk = f.seq + 1))
--# Foreign keys hold only for a connection that asks for them, which few loaders do.
-- name: loose_parents
SELECT f.id, '', l.name, {parent_column}, f."from", 0
FROM pragma_foreign_key_list({label}) AS f JOIN pragma_table_list(f."table") AS l
ORDER BY f.id, f.seq
--# A foreign key may lack its parent table or key, and an index its application's own function.
-- name: rehearse
EXPLAIN DELETE FROM {table}
--# Reads each trigger's text up to its verb, a comment, a quoted name or a word at a time.
-- name: triggers
WITH RECURSIVE g(name, rest) AS (
    SELECT m.name, upper(m.sql) FROM temp.loadrewind_objects AS m
    WHERE m.type = 'trigger' AND m.about = lower({label})
    UNION ALL SELECT g.name, CASE
        WHEN g.rest GLOB '--*' THEN substr(g.rest, instr(g.rest, char(10)))
        WHEN g.rest GLOB '/[*]*' THEN substr(g.rest, instr(substr(g.rest, 3), '*/') + 4)
        WHEN g.rest GLOB '[["''`]*'
        THEN substr(g.rest, instr(substr(g.rest, 2), replace(substr(g.rest, 1, 1), '[', ']')) + 2)
        WHEN unicode(g.rest) <= 32 THEN substr(g.rest, 2)
        ELSE ltrim(substr(g.rest, 2), 'ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$') END
    FROM g WHERE g.rest <> '' AND NOT {is_at_verb})
SELECT g.name, substr(g.rest, 1, 6) FROM g WHERE {is_at_verb}
-- name: is_at_verb
(substr(g.rest, 1, 6) IN ('DELETE', 'INSERT', 'UPDATE') AND substr(g.rest, 7) GLOB '[^A-Z0-9_$]*')
-- name: traits
SELECT 'autoincrement', '' FROM temp.loadrewind_objects AS m
WHERE m.type = 'table' AND m.about = lower({label}) AND upper(m.sql) GLOB '*[^A-Z_]AUTOINCREMENT*'
    AND EXISTS (SELECT 1 FROM pragma_table_info('sqlite_sequence'))
--# A table WITHOUT ROWID is its own index.
UNION ALL SELECT * FROM (SELECT 'rowid', n.column1 FROM (VALUES ('rowid'), ('_rowid_'), ('oid')) AS n
    WHERE {identity} IS NULL AND NOT EXISTS (SELECT 1 FROM pragma_index_info({label}))
    AND n.column1 NOT IN (SELECT lower(c.name) FROM pragma_table_xinfo({label}) AS c) LIMIT 1)
-- name: object_row
({label}, {expected})
-- name: structures
WITH v(name, expected) AS (VALUES {objects})
SELECT v.name, v.expected, coalesce(s.structure, '0 columns') AS structure FROM v LEFT JOIN (
    SELECT i.name, SUM(i.kind = 1) || ' columns: ' || group_concat(i.item, ', ') AS structure
    FROM (SELECT lower(v.name) AS name, 1 AS kind, c.cid, c.name || ' ' || c.type AS item
        FROM v, pragma_table_xinfo(v.name) AS c
        UNION ALL SELECT lower(m.tbl_name), 2, 0, substr(m.sql, 1, 300) FROM sqlite_schema AS m
        WHERE m.type = 'trigger'
        UNION ALL SELECT lower(f."table"), 3, 0, 'key from ' || m.name || '.' || f."from" || ' ' || f.on_delete
        FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f WHERE m.type = 'table'
        ORDER BY 1, 2, 3, 4) AS i GROUP BY i.name) AS s ON s.name = lower(v.name)
--# SQLite records no dependencies, so this looks for the name as a word of each view.
-- name: views
SELECT '', v.name, 0
FROM (SELECT m.name, lower(m.sql) || ' ' AS text FROM temp.loadrewind_objects AS m
    WHERE m.type = 'view' AND m.name <> {label}) AS v
WHERE v.text GLOB '*[^a-z0-9_.]'
    || replace(replace(replace(lower({label}), '[', '[[]'), '*', '[*]'), '?', '[?]')
    || '[^a-z0-9_]*'
-- name: read_counter
SELECT coalesce(max(s.seq), 0) FROM sqlite_sequence AS s WHERE s.name = {label}
-- name: create_index
CREATE INDEX {index} ON {table} ({column});

-- name: create_journal
CREATE TABLE IF NOT EXISTS {format} (version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS {actions} (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    table_names TEXT NOT NULL, app_user TEXT NOT NULL, db_login TEXT,
    reason TEXT, accepted TEXT, undoes TEXT, status TEXT NOT NULL, error TEXT,
    started_at TEXT NOT NULL, finished_at TEXT, purged_at TEXT, manifest TEXT);
CREATE TABLE IF NOT EXISTS {log} (
    action_id TEXT NOT NULL, line INTEGER NOT NULL, logged_at TEXT NOT NULL,
    step TEXT NOT NULL, table_name TEXT, row_count INTEGER, detail TEXT,
    PRIMARY KEY (action_id, line));
--# The function is the driver's, so this is no part of a script.
-- name: claim_action
SELECT loadrewind_claim({action})
--# Nobody is running an action if it is not claimed and the write lock is free.
-- name: is_abandoned
BEGIN IMMEDIATE; ROLLBACK; SELECT NOT loadrewind_is_claimed({action})
-- name: await_action
BEGIN IMMEDIATE; ROLLBACK;

-- name: directives
-- To run it: {apply}sqlite3 DATABASE < FILE
-- Behind a byte order mark, sqlite3 heeds the next commands only once a statement has ended.
;
.bail on
.timeout {timeout}
--# RAISE takes no expression before version 3.47. A statement that failed may have left the pragma on.
-- name: before_script
PRAGMA ignore_check_constraints = OFF;
CREATE TEMP TABLE IF NOT EXISTS loadrewind_done (step INTEGER PRIMARY KEY,
    at TEXT DEFAULT ({now}));
-- A guard's message is NULL while all is well. Any other stops the script, as a bad JSON path:
-- that is an error in which SQLite repeats a text.
CREATE TEMP VIEW IF NOT EXISTS loadrewind_guard AS SELECT NULL AS message;
CREATE TEMP TRIGGER IF NOT EXISTS loadrewind_stop INSTEAD OF INSERT ON loadrewind_guard
WHEN new.message IS NOT NULL
BEGIN SELECT json_extract('0', char(10) || new.message || char(10)), RAISE(ABORT, 'loadrewind: stopped'); END;
-- name: refuse
INSERT INTO loadrewind_guard SELECT {value};
-- name: changed
changes()
-- name: report
REPLACE INTO loadrewind_done (step) VALUES ({line}) RETURNING 'Step {line} done' AS notice;
-- name: step_time
(SELECT at FROM loadrewind_done WHERE step = {line})
-- name: record
BEGIN IMMEDIATE;
{body}
COMMIT;
-- name: work
BEGIN EXCLUSIVE;
{body}
--# ROLLBACK alone fails when the error has already ended the transaction.
-- name: roll_back
SAVEPOINT any_transaction; ROLLBACK;
--# OR ABORT overrides a table's own ON CONFLICT REPLACE, which would delete rows.
-- name: update
UPDATE OR ABORT {table} AS t
SET {assignments}
WHERE {where};
-- name: update_from
UPDATE OR ABORT {table} AS t
SET {assignments}
FROM {copy} AS c
WHERE {where};
-- name: in_copy_by_index
{id} IN (SELECT {id} FROM {table} AS t
    WHERE {in_copy})
--# It hops through the later ends, and last to NULL, for the first row that has any of them.
-- name: in_copy_above_history
{in_copy}
    AND {id} >= (WITH RECURSIVE s(stamp) AS (SELECT {since} UNION ALL
        SELECT (SELECT MIN({end}) FROM {table} AS t WHERE {end} > s.stamp) FROM s WHERE s.stamp IS NOT NULL)
    SELECT MIN((SELECT MIN({id}) FROM {table} AS t WHERE {end} IS s.stamp)) FROM s)
-- name: or_rows
UNION ALL SELECT {columns} FROM {source} AS t WHERE
-- name: insert
INSERT OR ABORT INTO {table} ({columns})
SELECT {values}
FROM {copy} AS c;
--# These rows were in the table before, even if their loader had turned its checks off.
-- name: begin_replay
PRAGMA ignore_check_constraints = ON;
-- name: end_replay
PRAGMA ignore_check_constraints = OFF;
-- name: make_copy_with_rowids
CREATE TABLE {copy} AS SELECT {columns} FROM {source} AS t LIMIT 0;
INSERT INTO {copy} ({rowid}, {names})
SELECT t.{rowid}, {columns}
FROM {source} AS t
WHERE {where};
--# After a VACUUM, other rows may have them.
-- name: free_rowid
iif(EXISTS (SELECT 1 FROM {copy} AS c
    CROSS JOIN {table} AS t WHERE t.{rowid} = c.{rowid}), NULL, c.{rowid})
-- name: restart_counter
DELETE FROM sqlite_sequence WHERE name = {label};
-- name: set_counter
{restart_counter}
INSERT INTO sqlite_sequence VALUES ({label}, {counter});

--# Keys match byte for byte. The first term is for an index that ignores case.
-- name: same_key_value
{left} = {right} AND {left} = {right} COLLATE BINARY
-- name: bytewise
{value} COLLATE BINARY
--# Without an affinity, 1 and 1.0 are both stored as they are, and are equal.
-- optional: bytewise.OTHER
-- optional: bytewise.BINARY
-- name: rows_differ
({left})
IS NOT ({right})
-- name: compare
(SELECT x.sign AS loadrewind_sign,
    {either}
FROM {new} AS t
LEFT JOIN {old} AS s ON {same_key}
CROSS JOIN {both_signs} AS x
WHERE {rows_differ}
    AND (x.sign > 0 OR s.{first} IS NOT NULL)
UNION ALL SELECT -1, {columns}
FROM {old} AS s
LEFT JOIN {new} AS t ON {same_key}
WHERE t.{first} IS NULL)
--# No function reads hexadecimal, so this takes ten of the digest's decimal digits.
-- name: row_hash
CAST(substr(replace(replace(replace(replace(replace(replace(hex(sha3({signature})),
    'A', ''), 'B', ''), 'C', ''), 'D', ''), 'E', ''), 'F', ''), 1, 10) AS INTEGER)
-- name: defer_constraints
PRAGMA defer_foreign_keys = ON;
-- name: as_names_compare
 COLLATE NOCASE
-- name: column_default
SELECT c.dflt_value FROM pragma_table_info({label}) AS c WHERE c.name = {column}
-- name: states
"loadrewind.states"
-- name: shadows
"loadrewind.shadows"
-- name: journal_time
text
--# An INTEGER PRIMARY KEY takes no index, so only a column that is one gets that type.
-- name: make_shadow
CREATE TABLE {copy} ({definitions},
    PRIMARY KEY ({key}));
{fill_shadow}
--# A changed row is replaced where it is, so that its page is written once.
-- name: replace_in_shadow
DELETE FROM {copy} AS t
WHERE ({key}) IN (SELECT {key}
    FROM {difference} AS t
    GROUP BY {key} HAVING SUM(t.loadrewind_sign) < 0);
INSERT OR REPLACE INTO {copy}
SELECT t.* FROM {come} AS t;
-- name: shadow_type.integer
INT
-- name: shadow_type.any
BLOB
-- name: empty_shadow
DELETE FROM {table};
