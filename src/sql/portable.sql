--# Statements that every engine takes, or that most do. A dialect's file overrides them.
--# The table that a statement is about has the alias t, and an undo copy the alias c.
--# An optional template is empty unless a dialect fills it: the others have no need of the step, or
--# cannot do it. No other template may be empty or missing. NAME.VARIANT replaces NAME for one type.

--# Expressions
-- name: count
COUNT(*)
-- name: shown
CAST({value} AS text)
-- name: typed
CAST({value} AS {type})
-- name: copied_identity
{value}
-- name: as_time
{value}
-- name: lower
LOWER({value})
-- optional: in_long_list
-- name: points_at
{parent} = {child}
--# For a foreign key whose last column is a period.
-- optional: overlaps
-- optional: is_covered
-- name: cut_short
substr({value}, 1, {length})
--# Times of one kind or type as another. See loads/zone.h.
-- optional: session_zones
-- optional: in_zone
-- optional: as_written
--# What a column of {type} holds once a time is assigned to it.
-- optional: assigned
-- name: actions
loadrewind.actions
-- name: log
loadrewind.log
-- name: format
loadrewind.format

--# Reading
-- optional: is_babelfish
-- name: session
{settings}
-- name: count_rows
SELECT {count} FROM {source} AS t WHERE {where}
-- name: first_rows
SELECT {columns} FROM {source} AS t WHERE {where} LIMIT {limit}
-- name: page
SELECT {columns} FROM {source} AS t WHERE {where} ORDER BY {order} LIMIT {limit} OFFSET {offset}
-- name: groups
SELECT {count}, {columns} FROM {source} AS t WHERE {where} GROUP BY {groups}
-- name: first_groups
SELECT {count}, {columns} FROM {source} AS t WHERE {where} GROUP BY {groups} LIMIT {limit}
--# The table is grouped once, and its few groups twice.
-- name: two_sets
SELECT {two_sets_from} LIMIT {limit}
-- name: two_sets_from
SUM(t.size), COALESCE({shown_start}, {shown_end}), {shown_flag}, NULL,
    {least}, {greatest}{shown_peaks}, GROUPING(t.began)
FROM (SELECT {count} AS size, {start} AS began, {end} AS ended, {flag} AS flag{peaks}
    FROM {source} AS t GROUP BY {groups}) AS t
GROUP BY GROUPING SETS ((t.began), (t.ended, t.flag))
-- name: totals
SELECT {count}{columns} FROM {source} AS t WHERE {where}
-- name: window
PARTITION BY {key} ORDER BY {start}, {tie}
-- name: tie
CASE WHEN {open} THEN 1 ELSE 0 END, {end}
-- name: neighbours
(SELECT {start} AS starts, {end} AS ends, {loaded} AS loaded,
    CASE WHEN {open} THEN 1 ELSE 0 END AS is_open,
    LEAD({start}) OVER ({window}) AS next_start, LEAD({loaded}) OVER ({window}) AS next_loaded,
    LEAD(CASE WHEN {open} THEN 1 ELSE 0 END) OVER ({window}) AS next_is_open,
    SUM(CASE WHEN {open} THEN 1 ELSE 0 END) OVER ({window} ROWS UNBOUNDED PRECEDING) AS open_so_far
FROM {table} AS t)
-- name: rows_by_key
(SELECT {count} AS n FROM {source} AS t
    WHERE {where}
    AND {first} IS NOT NULL GROUP BY {key})
--# Keys that would lose their marked row, keys with several, and keys with none.
-- name: count_marks
SELECT SUM(CASE WHEN k.going > 0 AND k.staying > 0 THEN 1 ELSE 0 END),
    SUM(CASE WHEN k.marked > 1 THEN 1 ELSE 0 END), SUM(CASE WHEN k.marked = 0 THEN 1 ELSE 0 END)
FROM (SELECT SUM(t.marked) AS marked, SUM(t.marked * t.goes) AS going,
        SUM(t.unmarked * (1 - t.goes)) AS staying
    FROM (SELECT {key}, CASE WHEN {marked} THEN 1 ELSE 0 END AS marked,
            CASE WHEN {unmarked} THEN 1 ELSE 0 END AS unmarked,
            CASE WHEN {removes} THEN 1 ELSE 0 END AS goes
        FROM {table} AS t) AS t
    GROUP BY {key}) AS k
-- name: count_missing
SELECT {count} FROM {copy} AS c WHERE NOT EXISTS (SELECT 1 FROM {table} AS t WHERE {same})
-- name: count_missing_alike
SELECT {count} FROM (SELECT {copy_signature} AS signature FROM {copy} AS c
    EXCEPT SELECT {signature} FROM {table} AS t WHERE {near}1 = 1) AS m
-- name: revision
SELECT ''
-- name: object_row
({object})
-- optional: estimates
-- optional: journal_lacks
-- optional: tally
--# Fails, and changes nothing, where the engine takes no statement that adds or removes rows.
-- optional: rehearse
-- name: right
{value}

--# Watching. See actions/holders.c for the columns of lock_holders.
-- optional: clock_offset
-- optional: session_id
-- optional: lock_holders

--# The journal
-- name: read_actions
SELECT a.id, a.kind, a.table_names, a.app_user, a.db_login, a.status, {started}, {finished},
    a.reason, a.accepted, a.error, a.undoes, CASE WHEN a.purged_at IS NULL THEN 0 ELSE 1 END,
    a.manifest
FROM {actions} AS a ORDER BY a.number DESC
-- name: read_log
SELECT {logged}, t.step, t.table_name, t.row_count, t.detail
FROM {log} AS t WHERE t.action_id = {action} ORDER BY t.line
-- name: read_status
SELECT a.status FROM {actions} AS a WHERE a.id = {action}
-- name: action_elapsed
(SELECT {elapsed_ms}
    FROM {actions} AS a WHERE a.id = {action})
-- name: has_run
EXISTS (SELECT 1 FROM {actions} AS a WHERE a.id = {action})
-- name: is_not_running
NOT EXISTS (SELECT 1 FROM {actions} AS a
    WHERE a.id = {action} AND a.status = 'Running')
-- name: is_other_format
EXISTS (SELECT 1 FROM {format} AS f WHERE f.version <> {version})
-- name: is_other_database
{database_name} <> {database}
-- name: add_format
INSERT INTO {format} (version)
SELECT {version} WHERE NOT EXISTS (SELECT 1 FROM {format});
-- name: is_repeating
EXISTS (SELECT 1 FROM {actions} AS a WHERE a.kind = 'repeat' AND a.status = 'Running'
    AND a.table_names = {tables} AND a.id NOT IN ({known}))
-- name: add_action
INSERT INTO {actions} (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ({action}, {kind}, {tables},
    {user}, {login}, {reason}, {accepted}, {undoes}, 'Running', {now});
-- name: add_log
INSERT INTO {log} VALUES ({action}, {line},
    {now}, {step}, {name}, {rows}, {detail});
-- name: succeed
UPDATE {actions} SET status = 'Succeeded', finished_at = {now},
    manifest = {manifest}
WHERE id = {action};
-- name: fail
UPDATE {actions} SET status = 'Failed', finished_at = {now}, error = {error}
WHERE id = {action} AND status = 'Running';
-- name: is_used_since
EXISTS (SELECT 1 FROM {actions} AS a WHERE a.manifest LIKE {pattern}
    AND a.number > (SELECT n.number FROM {actions} AS n WHERE n.id = {action}))
-- name: mark_purged
UPDATE {actions} SET purged_at = {now} WHERE id = {purged};
-- optional: hold_action
-- optional: claim_action
-- name: read_outcome
{read_status}

--# A script
-- name: structures_differ
(SELECT CASE WHEN COUNT(*) = {rows} AND COUNT(CASE WHEN s.structure IN (
    {expected}) THEN 1 END) = {rows} THEN 0 ELSE 1 END
    FROM ({structures}) AS s) = 1
-- optional: has_blind_spot
-- optional: log_advice
-- optional: batch_end
-- optional: before_script
-- optional: part
-- name: commit
COMMIT;
-- name: roll_back
ROLLBACK;
-- optional: lock
-- name: make_copy
CREATE TABLE {copy} AS
SELECT {columns}
FROM {source} AS t
WHERE {where};
-- name: spare_copy
{make_copy}
-- optional: make_copy_with_rowids
-- optional: free_rowid
-- name: drop
DROP TABLE {copy};
-- name: delete
DELETE FROM {table} AS t
WHERE {where};
-- name: update
UPDATE {table} AS t
SET {assignments}
WHERE {where};
-- name: update_from
UPDATE {table} AS t
SET {assignments}
FROM {copy} AS c
WHERE {where};
-- name: insert
INSERT INTO {table} ({columns})
SELECT {values}
FROM {copy} AS c;
-- name: insert_identity
{insert}
-- optional: end_identity
-- name: in_copy
({key}) IN (SELECT {copy_key} FROM {copy} AS c)
-- name: loses_parents
{column} IN (SELECT p.id
    FROM (SELECT {id} AS id,
            CASE WHEN {where}
            THEN 1 ELSE 0 END AS goes
        FROM {table} AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1)
-- name: differs
(SELECT CASE WHEN {holds}
    THEN 0 ELSE 1 END
    FROM {source} AS t{filter}) = 1
--# Of each group of identical rows, those beyond the number that the copy holds.
-- name: twins
(SELECT {columns},
    ROW_NUMBER() OVER (PARTITION BY w.signature ORDER BY {order}) - w.n AS loadrewind_spare
FROM {table} AS t
CROSS JOIN (SELECT s.signature, {count} AS n
    FROM (SELECT {copy_signature} AS signature FROM {copy} AS c) AS s
    GROUP BY s.signature) AS w
WHERE {near}w.signature = {signature})
--# Around joins on whole rows, which no index can serve.
-- optional: begin_hashing
-- optional: end_hashing
-- optional: truncate
-- optional: restart_counter

--# A loader's procedures
-- optional: call
-- optional: can_select
-- optional: definition
-- optional: as_owner
-- optional: lock_statement
