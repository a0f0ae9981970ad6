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
--# A condition that few rows meet, for an engine without statistics.
-- name: seldom
{value}
--# A comparison of times that no index will serve.
-- name: scanned_time
{value}
--# Where times are text: see shapes/sieve.c.
-- optional: plainly_old
-- optional: other_spellings
-- optional: other_spellings_by_index
--# A table that each row of another is looked up in, for an engine that would scan it each time.
-- optional: searched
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
-- name: all_rows
SELECT {columns} FROM {source} AS t WHERE {where}
-- name: page
SELECT {columns} FROM {source} AS t WHERE {where} ORDER BY {order} LIMIT {limit} OFFSET {offset}
-- name: groups
SELECT {count}, {columns} FROM {source} AS t WHERE {where} GROUP BY {groups}
-- name: first_groups
SELECT {count}, {columns} FROM {source} AS t WHERE {where} GROUP BY {groups} LIMIT {limit}
-- name: stamps_of_tail
(SELECT {count} AS size, t.stamp, MAX(t.ends) AS ends FROM ({tail}) AS t
    GROUP BY t.stamp)
--# The table is grouped once, and its few groups twice.
-- name: two_sets
SELECT {two_sets_from} LIMIT {limit}
-- name: two_sets_from
SUM(t.size), COALESCE({shown_start}, {shown_end}), {shown_flag}, NULL,
    {least}, {greatest}{shown_peaks}, GROUPING(t.began)
FROM (SELECT {count} AS size, {start} AS began, {end} AS ended, {flag} AS flag{peaks}
    FROM {source} AS t WHERE {where} GROUP BY {groups}) AS t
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
-- name: ending_since
(SELECT {columns} FROM {table} AS t WHERE {end} >= {since}
    UNION ALL SELECT {columns} FROM {table} AS t WHERE {end} IS NULL)
-- name: rows_by_key
(SELECT {count} AS n FROM {source} AS t
    WHERE {where}
    AND {first} IS NOT NULL GROUP BY {key}{order})
--# For an engine that would hash many whole numbers, and sorts them in half the time.
-- optional: group_by_sorting
--# Of such keys. A reopened row without a key is not among them.
-- name: key_faults
(SELECT t.doubled, CASE WHEN t.kept >= {reopened} THEN 0
    WHEN t.kept + (SELECT {count} FROM {table} AS t WHERE {first} IS NULL) >= {reopened} THEN 0
    ELSE {reopened} - t.kept END AS lost
FROM (SELECT COUNT(NULLIF(t.n, 1)) AS doubled, COALESCE(SUM(t.n), 0) AS kept
    FROM {keys} AS t) AS t)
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
-- name: object_row
({object}, {expected})
-- optional: estimates
--# Where the tables' revisions may lag behind the commits: a catalog's `moment` and `writers`.
-- optional: activity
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
    a.manifest, s.detail
FROM {actions} AS a LEFT JOIN {log} AS s ON s.action_id = a.id AND s.line = 0
ORDER BY a.number DESC
-- name: read_log
SELECT {logged}, t.step, t.table_name, t.row_count, t.detail
FROM {log} AS t WHERE t.action_id = {action} AND t.line > 0 ORDER BY t.line
-- name: read_status
SELECT a.status FROM {actions} AS a WHERE a.id = {action}
-- name: action_elapsed
(SELECT {elapsed_ms}
    FROM {actions} AS a WHERE a.id = {action})
-- name: status
(SELECT a.status FROM {actions} AS a WHERE a.id = {action})
-- name: other_status
NULLIF(COALESCE({status}, 'none'), 'Running')
-- name: other_format
(SELECT MAX(f.version) FROM {format} AS f WHERE f.version <> {version})
-- name: add_format
INSERT INTO {format} (version)
SELECT {version} WHERE NOT EXISTS (SELECT 1 FROM {format});
-- name: is_repeating
t.kind = 'repeat' AND t.status = 'Running'
    AND t.table_names = {tables} AND t.id NOT IN ({known})
-- name: add_action
INSERT INTO {actions} (id, kind, table_names,
    app_user, db_login, reason, accepted, undoes, status, started_at)
VALUES ({action}, {kind}, {tables},
    {user}, {login}, {reason}, {accepted}, {undoes}, 'Running', {now});
-- name: add_log
INSERT INTO {log} VALUES
    {lines};
-- name: log_line
({action}, {line}, {time}, {step}, {name}, {rows}, {detail})
-- name: succeed
UPDATE {actions} SET status = 'Succeeded', finished_at = {now},
    manifest = {manifest}
WHERE id = {action};
-- name: fail
UPDATE {actions} SET status = 'Failed', finished_at = {now}, error = {error}
WHERE id = {action} AND status = 'Running';
-- name: is_used_since
t.manifest LIKE {pattern}
    AND t.number > (SELECT n.number FROM {actions} AS n WHERE n.id = {action})
-- name: mark_purged
UPDATE {actions} SET purged_at = {now} WHERE id = {purged};
-- optional: hold_action
-- optional: claim_action
-- name: read_outcome
{read_status}

--# Guards: see script/guard.h. Joined to NULL, a text is NULL.
-- name: joint
 ||
-- name: long_text
({pieces})
-- name: told
COALESCE(CAST({value} AS text), 'none')
-- name: message
{text}{joint}
    {found}
-- name: message_with_percent
{value}
-- name: other_count
(SELECT NULLIF({count}, {rows}) FROM {source} AS t{filter})
-- name: higher_count
(SELECT CASE WHEN {count} > {rows} THEN {count} END FROM {source} AS t{filter})
-- name: unequal
(SELECT t.expected || ', found ' || t.found
FROM (SELECT {expected} AS expected,
    {found} AS found) AS t
WHERE t.found <> t.expected)
-- name: aggregated
(SELECT {columns}
    FROM {source} AS t{filter})
-- name: other_aggregates
(SELECT {text}
FROM {source} AS t
WHERE CASE WHEN {holds} THEN 0 ELSE 1 END = 1)
-- name: other_watermark
(SELECT CASE WHEN COUNT(CASE WHEN {unchanged} THEN 1 END) = 0
    THEN COALESCE(MAX({value}), 'no row') END
FROM {table} AS t WHERE {where})
-- name: other_structure
(SELECT MIN(REPLACE(s.name, '"', ''){joint} ': columns, triggers and foreign keys: expected '{joint}
    s.expected{joint} '; found '{joint} s.structure)
FROM ({structures}) AS s
WHERE s.structure <> s.expected)
--# Where the message's query reads a large table, and no variable.
-- name: refuse_by_scan
{refuse}
-- optional: blind_spot
-- optional: shares_sequence
-- optional: declare_refusal
-- optional: count_changed

--# A script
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
--# Around statements that write rows as they once were.
-- optional: begin_replay
-- optional: end_replay
-- name: in_copy
({key}) IN (SELECT {copy_key} FROM {copy} AS c)
-- name: within_copy
{value} BETWEEN (SELECT MIN({value}) FROM {copy} AS t) AND (SELECT MAX({value}) FROM {copy} AS t)
    AND {in_copy}
--# in_copy where the key is one column with an index, so that each page is read once, in order:
--# those of the index, and then those of the table too.
-- name: in_sorted_copy
{in_copy}
-- name: in_copy_by_index
{in_sorted_copy}
--# It may leave out rows that ended before {since}.
-- name: in_copy_above_history
{in_copy}
--# Between two conditions for the rows of a source, either of which an index may serve.
-- name: or_rows
OR
-- name: loses_parents
{column} IN (SELECT p.id
    FROM (SELECT {id} AS id,
            CASE WHEN {where}
            THEN 1 ELSE 0 END AS goes
        FROM {table} AS t) AS p
    GROUP BY p.id HAVING MIN(p.goes) = 1)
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

--# Differences: see script/difference.h. The newer rows have the alias t, and the older ones s.
--# The columns of a comparison as values that are equal only where their bytes are. Where that
--# is empty, the column's `exact` form is compared, as `exact_alone` has it.
-- optional: bytewise
-- name: bytewise.INTEGER
{value}
-- name: exact_alone
{value}
-- name: same_key_value
{left} = {right}
-- name: both_signs
(SELECT 1 AS sign UNION ALL SELECT -1)
-- name: compare
(SELECT x.sign AS loadrewind_sign,
    {either}
FROM {new} AS t
FULL JOIN {old} AS s ON {same_key}
CROSS JOIN {both_signs} AS x
WHERE {rows_differ}
    AND CASE WHEN x.sign > 0 THEN t.{first} ELSE s.{first} END {is_there})
-- name: signed_rows
SELECT {sign} AS loadrewind_sign, {columns}
FROM {source} AS t WHERE {where}
-- name: side
(SELECT {columns} FROM {source} AS t WHERE t.loadrewind_sign {relation} 0)
-- name: sum_of_rows
(SELECT t.loadrewind_sign, {columns}
FROM (SELECT t.*, SUM(t.loadrewind_sign) OVER (PARTITION BY t.loadrewind_row) AS loadrewind_sum,
        ROW_NUMBER() OVER (PARTITION BY t.loadrewind_row, t.loadrewind_sign
            ORDER BY t.loadrewind_sign) AS loadrewind_nth
    FROM (SELECT t.*, {signature} AS loadrewind_row
        FROM ({rows}) AS t) AS t) AS t
WHERE t.loadrewind_nth <= t.loadrewind_sum * t.loadrewind_sign)
-- name: unbalanced_rows
SELECT t.* FROM ({come}
    UNION ALL {go}) AS t
WHERE {signature} IN (SELECT u.signature
    FROM (SELECT 1 AS sign, {signature} AS signature FROM {new} AS t
        UNION ALL SELECT -1, {signature} FROM {old} AS t) AS u
    GROUP BY u.signature HAVING SUM(u.sign) <> 0)
-- name: applied
(SELECT {columns} FROM {state} AS t
LEFT JOIN {go} AS s ON {same_key}
WHERE s.{first} {is_missing}
UNION ALL SELECT {columns} FROM {come} AS t)
-- name: changes_by_key
(SELECT COUNT(*) AS images, SUM(t.loadrewind_sign) AS sign, SUM(t.loadrewind_sign * {hash}) AS hash
FROM {source} AS t GROUP BY {key})
-- name: changes_by_row
(SELECT 1 AS images, t.loadrewind_sign AS sign, t.loadrewind_sign * {hash} AS hash
FROM {source} AS t)
-- name: totals_of_changes
(SELECT COUNT(CASE WHEN t.sign > 0 THEN 1 END) AS inserted,
    COUNT(CASE WHEN t.images > 1 THEN 1 END) AS changed,
    COUNT(CASE WHEN t.sign < 0 THEN 1 END) AS deleted, COALESCE(SUM(t.hash), 0) AS fingerprint
FROM {source} AS t)
-- name: store_rows
INSERT INTO {table}
SELECT {state}, t.* FROM {source} AS t;
-- name: store_patch
INSERT INTO {table}
SELECT t.loadrewind_fate, t.loadrewind_sign, {columns}
FROM {source} AS t;
--# The numbers are those of Fate in shapes/patch.c.
-- name: fates
(SELECT t.*, CASE WHEN COUNT(*) OVER (PARTITION BY {key}) = 1 THEN 0
        WHEN MIN(t.loadrewind_values) OVER (PARTITION BY {key})
            = MAX(t.loadrewind_values) OVER (PARTITION BY {key}) THEN 1
        ELSE 2 + MAX(t.loadrewind_held) OVER (PARTITION BY {key}) END AS loadrewind_fate
FROM (SELECT t.*, {values} AS loadrewind_values,
        CASE WHEN t.loadrewind_sign < 0 AND ({is_referenced}) THEN 1 ELSE 0 END AS loadrewind_held
    FROM {source} AS t{joins}) AS t)
-- name: fates_without_key
(SELECT t.*, 0 AS loadrewind_fate FROM {source} AS t)
-- optional: defer_constraints
-- optional: check_constraints
-- name: parents
{loose_parents}
--# s is the last removed version of the key, and k has the newest start among those that stay.
-- name: predecessors
SELECT {columns}
FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY {key}) AS loadrewind_closed FROM {table} AS t
    WHERE {closed}) AS t
LEFT JOIN (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY {key}
        ORDER BY {start} DESC, CASE WHEN {open} THEN 0 ELSE 1 END, {end} DESC) AS loadrewind_last
    FROM {table} AS t WHERE {removes}) AS s ON {same_key} AND s.loadrewind_last = 1
LEFT JOIN (SELECT {key}, MAX({start}) AS loadrewind_newest FROM {table} AS t
    WHERE {keeps} GROUP BY {key}) AS k ON {same_kept}
WHERE {where}

--# Checkpoints: see journal/states.h.
-- name: states
loadrewind.states
-- name: shadows
loadrewind.shadows
-- name: create_states
CREATE TABLE IF NOT EXISTS {shadows} (
    id text NOT NULL PRIMARY KEY, owner_schema text NOT NULL, owner_name text NOT NULL,
    definition text NOT NULL);
CREATE TABLE IF NOT EXISTS {states} (
    shadow text NOT NULL, number integer NOT NULL, parent integer NOT NULL, kind text NOT NULL,
    label text, run text, action_id text NOT NULL, backouts text NOT NULL,
    watermarks integer NOT NULL, watermark text, recorded_at {journal_time} NOT NULL,
    row_count bigint NOT NULL, inserted bigint NOT NULL, changed bigint NOT NULL,
    deleted bigint NOT NULL, PRIMARY KEY (shadow, number));
-- name: journal_time
timestamp
-- name: read_shadows
SELECT t.id, t.owner_schema, t.owner_name, t.definition FROM {shadows} AS t
-- name: read_states
SELECT t.shadow, t.number, t.kind, t.label, t.run, t.action_id, {at}, t.parent, t.backouts,
    t.watermarks, t.watermark, t.row_count, t.inserted, t.changed, t.deleted
FROM {states} AS t ORDER BY t.number, t.shadow
-- name: add_shadow
INSERT INTO {shadows} VALUES ({id}, {schema}, {name},
    {definition});
-- name: add_state
INSERT INTO {states} (number, parent, shadow, kind, label, run, action_id, backouts,
    watermarks, watermark, recorded_at, row_count, inserted, changed, deleted)
SELECT {values},
    {now}, {rows},
    t.inserted, t.changed, t.deleted
FROM {source} AS t;
-- name: recorded_rows
(SELECT s.row_count FROM {states} AS s
    WHERE s.shadow = {id} AND s.number = {state})
-- name: rows_since
{recorded_rows} + t.inserted - t.deleted
-- name: noted_watermark
(SELECT COUNT(*) FROM {table} AS t WHERE {where}),
(SELECT MAX({value}) FROM {table} AS t WHERE {where})
-- name: states_of_owner
{states} AS s JOIN {shadows} AS o ON o.id = s.shadow
    WHERE o.owner_schema = {schema}{as_names_compare} AND o.owner_name = {name}{as_names_compare}
-- name: as_names_compare
-- name: is_there
IS NOT NULL
-- name: is_missing
IS NULL
-- name: newest_state
COALESCE((SELECT MAX(s.action_id) FROM {states_of_owner}
    AND s.number = (SELECT MAX(s.number) FROM {states_of_owner})), 'none')
-- name: forget_states
DELETE FROM {states} WHERE shadow = {id} AND number < {state};
-- name: forget_shadow
DELETE FROM {shadows} WHERE id = {id};
-- name: make_shadow
{make_copy}
ALTER TABLE {copy} ADD PRIMARY KEY ({key});
-- name: shadow_type
{value}
-- optional: replace_in_shadow
-- name: fill_shadow
INSERT INTO {copy}
SELECT {columns} FROM {source} AS t;
-- name: empty_shadow
{truncate}
-- name: index_changes
CREATE INDEX {index} ON {table} (loadrewind_state);
-- name: count_shadow
SELECT 0, {count} FROM {copy}
UNION ALL SELECT t.loadrewind_state, {count} FROM {changes} AS t
WHERE t.loadrewind_state > {state} GROUP BY t.loadrewind_state
-- name: recorded_ids
(SELECT MAX({id}) AS {name} FROM {copy} AS t UNION ALL SELECT MIN({id}) FROM {copy} AS t
UNION ALL SELECT {id} FROM {changes} AS t WHERE t.loadrewind_state > {state})
--# Newest first. The shadow counts as a difference that takes all of its rows away.
-- name: stamps_by_state
SELECT t.state, {shown_stamp}, t.size
FROM (SELECT 2147483647 AS state, {stamp} AS stamp, -{count} AS size FROM {copy} AS t GROUP BY {stamp}
    UNION ALL SELECT t.loadrewind_state, {stamp}, SUM(t.loadrewind_sign) FROM {changes} AS t
    GROUP BY t.loadrewind_state, {stamp}) AS t
ORDER BY t.state DESC
--# Whether a checkpoint can read a snapshot: if it continues its shadows, and if it builds some.
-- name: has_snapshots
SELECT 0, 0
-- optional: lock_before_snapshot
-- optional: lock_shadow_before_snapshot
-- optional: lock_shared
-- optional: snapshot_work

--# The past: see shapes/past.h.
-- name: stamped_changes
(SELECT 'inserted' AS loadrewind_change, 1 AS loadrewind_sign, t.* FROM {table} AS t WHERE {inserted}
UNION ALL SELECT 'closed', -1, t.* FROM {table} AS t WHERE {closed})
-- name: named_rows
(SELECT CASE WHEN t.loadrewind_sign > 0 THEN 'inserted' ELSE 'deleted' END AS loadrewind_change, t.*
FROM {source} AS t)
-- name: named_changes
(SELECT CASE t.loadrewind_sign * COUNT(*) OVER (PARTITION BY {key}) WHEN 1 THEN 'inserted'
    WHEN -1 THEN 'deleted' WHEN 2 THEN 'after' ELSE 'before' END AS loadrewind_change, t.*
FROM {source} AS t)
-- name: images_of_key
COUNT(*) OVER (PARTITION BY t.loadrewind_state, {key})
-- name: history_of_key
SELECT t.loadrewind_state, t.loadrewind_sign, CASE WHEN t.loadrewind_images > 1 THEN 'changed'
    WHEN t.loadrewind_sign > 0 THEN {word} ELSE 'deleted' END AS loadrewind_change, {columns}
FROM (SELECT t.*, {images} AS loadrewind_images FROM {source} AS t WHERE {where}) AS t
WHERE t.loadrewind_images = 1 OR t.loadrewind_sign > 0
