--# SQLite. Every column is qualified: a client may read an unknown "name" as a string.

-- name: now
strftime('%Y-%m-%d %H:%M:%f', 'now')
-- name: elapsed_ms
CAST((julianday('now') - julianday({since})) * 86400000 AS INTEGER)
-- name: login
NULL
-- name: database_name
(SELECT d.file FROM pragma_database_list AS d WHERE d.name = 'main')
-- name: shown
{value}
-- name: shown.OTHER
iif(typeof({value}) = 'text' AND {value} GLOB '[0-9-]*' AND {value} GLOB '*[0-9]'
    AND {value} NOT GLOB '?*[^0-9.]*',
    quote({value}), {value})
-- name: shown.BINARY
iif(typeof({value}) = 'blob', '0x' || hex({value}), {value})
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
-- name: columns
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
-- name: revision
SELECT v.data_version || '/' || total_changes() FROM pragma_data_version AS v
-- name: indexes
SELECT * FROM (SELECT '', c.name, 1, 0 FROM pragma_table_info({label}) AS c
    WHERE c.pk > 0 ORDER BY c.pk)
UNION ALL
SELECT * FROM (SELECT i.name, c.name, i."unique", i.partial
    FROM pragma_index_list({label}) AS i JOIN pragma_index_info(i.name) AS c
    ORDER BY i.seq, c.seqno)
-- name: references
SELECT m.name || '/' || f.id, '', m.name, f."from",
    coalesce(f."to", (SELECT c.name FROM pragma_table_info({label}) AS c WHERE c.pk = f.seq + 1)),
    f.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT')
FROM sqlite_schema AS m JOIN pragma_foreign_key_list(m.name) AS f
WHERE m.type = 'table' AND f."table" = {label} COLLATE NOCASE
ORDER BY m.name, f.id, f.seq
-- name: triggers
SELECT g.name, CASE WHEN g.head GLOB '* DELETE *' THEN 'DELETE'
    WHEN g.head GLOB '* INSERT *' THEN 'INSERT' WHEN g.head GLOB '* UPDATE *' THEN 'UPDATE'
    ELSE 'DELETE INSERT UPDATE' END
FROM (SELECT s.name, substr(s.text, 1, instr(s.text, ' ON ')) AS head
    FROM (SELECT m.name, replace(replace(replace(upper(replace(m.sql, m.name, 'x')),
        char(9), ' '), char(10), ' '), char(13), ' ') AS text
        FROM sqlite_schema AS m
        WHERE m.type = 'trigger' AND m.tbl_name = {label} COLLATE NOCASE) AS s) AS g
-- name: traits
SELECT 'autoincrement', '' FROM sqlite_schema AS m
WHERE m.name = {label} AND upper(m.sql) GLOB '*[^A-Z_]AUTOINCREMENT*'
    AND EXISTS (SELECT 1 FROM sqlite_schema AS s WHERE s.name = 'sqlite_sequence')
--# SQLite records no dependencies, so this looks for the name as a word of each view.
-- name: views
SELECT '', v.name, 0
FROM (SELECT m.name, lower(m.sql) || ' ' AS text FROM sqlite_schema AS m
    WHERE m.type = 'view' AND m.name <> {label}) AS v
WHERE v.text GLOB '*[^a-z0-9_.]'
    || replace(replace(replace(lower({label}), '[', '[[]'), '*', '[*]'), '?', '[?]')
    || '[^a-z0-9_]*'
-- name: column_count
(SELECT COUNT(*) FROM pragma_table_xinfo({label}))
-- name: read_counter
SELECT s.seq FROM sqlite_sequence AS s WHERE s.name = {label}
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
.bail on
.timeout {timeout}
-- name: before_script
-- A row in this table stops the script.
CREATE TEMP TABLE IF NOT EXISTS refusal (why TEXT
    CONSTRAINT "loadrewind: stale plan" CHECK (why <> 'stale plan')
    CONSTRAINT "loadrewind: load running" CHECK (why <> 'load running')
    CONSTRAINT "loadrewind: already run" CHECK (why <> 'already run')
    CONSTRAINT "loadrewind: other database" CHECK (why <> 'other database')
    CONSTRAINT "loadrewind: blocked" CHECK (why IS NULL));
-- name: refuse
INSERT INTO temp.refusal SELECT '{why}'
WHERE {when};
-- name: expect
INSERT INTO temp.refusal SELECT 'stale plan' WHERE changes() <> {rows};
-- name: report
SELECT 'Step {line} done' AS notice;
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
-- name: insert
INSERT OR ABORT INTO {table} ({columns})
SELECT {values}
FROM {copy} AS c;
-- name: restart_counter
DELETE FROM sqlite_sequence WHERE name = {label};
-- name: raise_counter
UPDATE sqlite_sequence SET seq = max(seq, {counter}) WHERE name = {label};
INSERT INTO sqlite_sequence SELECT {label}, {counter} WHERE changes() = 0;
