/* Rollbacks that read only a table's newest loads. fixture_plan() compares them with the others. */
#include "base/text.h"
#include "boundaries/suites.h"
#include "journal/journal.h"
#include "journal/manifest.h"

#define RULE                                                                                       \
    "{ match = \"dim.t\"; valid_from = \"vf\"; valid_to = \"vt\"; current = \"cur\";"              \
    " key = [\"k\"]; }"
#define OPEN "'9999-12-31 00:00:00'"

enum { LOADS = 40, KEYS = 8, HOUR = 3600, DAY = 24 * HOUR };

static char *stamp_of(int load, int step, int offset)
{
    return moment_format((Moment){.seconds = 1735783200 + (gint64)load * step + offset});
}

/* The first load brings the keys, and each other gives two of them a new version. */
static Fixture *history_new(int step, int end_offset, bool indexed)
{
    Fixture *fixture = fixture_new();
    g_autoptr(GPtrArray) rows = text_list_new();
    for (int load = 0; load < LOADS; load++) {
        for (int key = 0; key < KEYS; key++) {
            if (load > 0 && key / 2 != (load - 1) % (KEYS / 2))
                continue;
            const int next = load == 0 ? 1 + key / 2 : load + KEYS / 2;
            g_autofree char *start = stamp_of(load, step, 0);
            g_autofree char *end = stamp_of(next, step, end_offset);
            text_list_add(rows, "(%u, %d, '%s', '%s', %d)", rows->len + 1, key, start,
                          next < LOADS ? end : "9999-12-31 00:00:00", next >= LOADS);
        }
    }
    g_autofree char *values = text_join(rows, ", ");
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim.t} (sk int PRIMARY KEY, k int, vf {time}, vt {time}, cur int);"
                 "INSERT INTO {dim.t} VALUES %s",
                 values);
    if (indexed)
        fixture_sql(fixture, "CREATE INDEX a ON {dim.t} (vf); CREATE INDEX b ON {dim.t} (vt);"
                             "CREATE INDEX c ON {dim.t} (k)");
    fixture_rules(fixture, RULE);
    return fixture;
}

static Fixture *as_if_large(bool indexed)
{
    Fixture *fixture = history_new(DAY, 0, indexed);
    fixture->options.always_recent = true;
    return fixture;
}

static const Timeline *timeline_of(const Plan *plan)
{
    return ((const Target *)plan->targets->pdata[0])->timeline;
}

START_TEST(it_reads_from_the_kept_load_on_and_can_be_undone)
{
    g_autoptr(Fixture) fixture = as_if_large(_i == 1);
    g_autofree char *before = fixture_dump(fixture, "dim.t");
    const Request *const requests[] = {
        ROLLBACK(.last = 2), ROLLBACK(.to = TEXT("2025-02-08 02:00:00")),
        ROLLBACK(.before = TEXT("2025-02-09 02:00:00")), ROLLBACK(.since = TEXT("2025-02-09"))};
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        g_autoptr(Plan) plan = fixture_plan(fixture, requests[i]);
        ck_assert_ptr_nonnull(timeline_of(plan)->recent);
        ck_assert_uint_le(timeline_of(plan)->loads->len, 3);
        fixture_apply(fixture, plan);
        fixture_expect_rows(fixture,
                            "SELECT COUNT(*), MAX(sk), SUM(cur), MIN(CASE WHEN vt = " OPEN
                            " THEN sk END) FROM {dim.t}",
                            "82|82|8|75");
        fixture_do(fixture,
                   i % 2 == 0 ? REQUEST(ACTION_UNDO) : ROLLBACK(.to = TEXT("2025-02-10 02:00:00")));
        fixture_expect_table(fixture, "dim.t", before);
    }
}
END_TEST

START_TEST(the_journal_goes_by_the_kept_load_in_place_of_the_totals)
{
    g_autoptr(Fixture) fixture = as_if_large(false);
    fixture_do(fixture, ROLLBACK(.last = 1));
    const Table *table = fixture_table(fixture, "dim.t");
    const ManifestTarget *record =
        manifest_target(((const Action *)fixture->warehouse->actions->pdata[0])->parsed, table);
    ck_assert(record->rows_before == -1 && record->rows_after == -1 && record->base_rows == -1);
    ck_assert(record->kept_rows == 2 && record->deleted_rows == 2);

    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (99, 9, '2025-02-09 02:00:00', " OPEN ", 1)");
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "changed-since", "");
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT("2025-02-10 02:00:00")), "changed-since",
                           "");

    fixture_sql(fixture, "UPDATE {dim.t} SET vf = '2025-01-09 02:00:00' WHERE sk = 99");
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "changed-since", "");

    fixture_sql(fixture, "DELETE FROM {dim.t} WHERE sk = 99");
    g_autofree char *rolled_back = fixture_dump(fixture, "dim.t");
    g_autoptr(Plan) undo = fixture_plan(fixture, REQUEST(ACTION_UNDO));
    fixture_apply(fixture, undo);
    fixture_do(fixture, REQUEST(ACTION_UNDO, .action = undo->id));
    fixture_expect_table(fixture, "dim.t", rolled_back);
}
END_TEST

static const struct {
    const char *sql;
    const char *words;
} afterwards[] = {
    {"INSERT INTO {dim.t} VALUES (99, 9, '2025-02-11 02:00:00', " OPEN ", 1)",
     "rows added after 2025-02-08 02:00:00"},
    {"DELETE FROM {dim.t} WHERE sk = 83", "expected 4, found 3"},
    {"INSERT INTO {dim.t} VALUES (99, 9, '2025-01-11 02:00:00', " OPEN ", 1)",
     "rows with a new id: expected 0, found 1"},
    {"UPDATE {dim.t} SET vt = '2025-02-11 02:00:00', cur = 0 WHERE sk = 83",
     "\"Reopen versions\": expected 2"},
    {"DELETE FROM {dim.t} WHERE sk = 77", "\"Reopen versions\": expected 2"},
    {"UPDATE {dim.t} SET vt = " OPEN ", cur = 1 WHERE sk = 5", "keys with a current row"},
};

START_TEST(what_changes_after_the_plan_stops_the_script)
{
    g_autoptr(Fixture) fixture = as_if_large(_i % 2 == 1);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_ptr_nonnull(timeline_of(plan)->recent);
    fixture_sql(fixture, afterwards[_i / 2].sql);
    g_autofree char *rows = fixture_dump(fixture, "dim.t");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, afterwards[_i / 2].words);
    fixture_expect_table(fixture, "dim.t", rows);
}
END_TEST

START_TEST(a_key_that_changes_may_not_keep_a_second_current_row)
{
    g_autoptr(Fixture) fixture = as_if_large(_i == 1);
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = " OPEN ", cur = 1 WHERE sk = 5");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "broken-result", "keys: 1");
}
END_TEST

START_TEST(a_plan_that_runs_at_once_leaves_the_keys_to_its_script)
{
    g_autoptr(Fixture) fixture = as_if_large(_i == 1);
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = " OPEN ", cur = 1 WHERE sk = 5");
    g_autofree char *rows = fixture_dump(fixture, "dim.t");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .runs_at_once = true));
    ck_assert(plan->leaves_keys);
    fixture_expect_no_apply(fixture, plan, ERROR_FAILED, "found doubled 1, lost 0");
    fixture_expect_table(fixture, "dim.t", rows);

    fixture_expect_blocked(fixture,
                           ROLLBACK(.last = 1, .runs_at_once = true, .accept = LIST("references")),
                           "broken-result", "keys: 1");

    /* A reopened row without a key is not lost. */
    fixture_sql(fixture, "UPDATE {dim.t} SET k = NULL WHERE k = 4");
    fixture_do(fixture, ROLLBACK(.last = 1, .runs_at_once = true));
    fixture_expect_rows(fixture, "SELECT COUNT(*), SUM(cur) FROM {dim.t}", "84|9");
}
END_TEST

/* Among many open rows, the keys that change are looked up by their own index. */
START_TEST(keys_are_checked_by_whichever_index_is_the_shorter_way)
{
    g_autoptr(Fixture) fixture = as_if_large(true);
    if (_i == 1)
        fixture_sql(fixture,
                    "INSERT INTO {dim.t} SELECT -sk, 100 + sk, '2025-01-02 02:00:00', " OPEN
                    ", 1 FROM {dim.t}");
    g_autoptr(Plan) stale = fixture_plan(fixture, ROLLBACK(.last = 1));
    if (fixture->engine == ENGINE_SQLITE)
        ck_assert_int_eq(strstr(stale->script, "t.rowid IN (SELECT t.rowid FROM") != NULL, _i == 1);
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = " OPEN ", cur = 1 WHERE sk = 5");
    fixture_expect_no_apply(fixture, stale, ERROR_STALE, "found 2, current rows 3");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "broken-result", "keys: 1");
    fixture_sql(fixture, "DELETE FROM {dim.t} WHERE sk = 5");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT sk FROM {dim.t} WHERE k = 4 AND cur = 1", "77");
}
END_TEST

/* Each has other columns to find its rows by, and on SQLite other kinds of rowid. */
START_TEST(any_mix_of_primary_key_and_indexes_gives_the_same_rows)
{
    static const char *const keys[] = {"", "PRIMARY KEY", "NOT NULL UNIQUE"};
    static const char *const indexed[] = {"vf", "vt", "k"};
    g_autoptr(Fixture) fixture = as_if_large(false);
    fixture_sqlf(fixture, "CREATE TABLE {dim.was} (sk int, k int, vf {time}, vt {time}, cur int);"
                          "INSERT INTO {dim.was} SELECT * FROM {dim.t}; DROP TABLE {dim.t}");
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim.t} (sk %s %s, k int, vf {time}, vt {time}, cur int);"
                 "INSERT INTO {dim.t} SELECT * FROM {dim.was} ORDER BY sk",
                 _i / 8 == 1 ? "INTEGER" : "int", keys[_i / 8]);
    for (guint i = 0; i < G_N_ELEMENTS(indexed); i++) {
        if ((_i & (1 << i)) != 0)
            fixture_sqlf(fixture, "CREATE INDEX i%u ON {dim.t} (%s)", i, indexed[i]);
    }
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = " OPEN ", cur = 1 WHERE sk = 5");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "broken-result", "keys: 1");
    fixture_sql(fixture, "DELETE FROM {dim.t} WHERE sk = 5");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_ptr_nonnull(timeline_of(plan)->recent);
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture,
                        "SELECT COUNT(*), MAX(sk), SUM(cur), MIN(CASE WHEN vt = " OPEN
                        " THEN sk END) FROM {dim.t}",
                        "83|84|8|77");
}
END_TEST

START_TEST(an_old_open_row_with_another_flag_is_warned_of)
{
    g_autoptr(Fixture) fixture = as_if_large(_i == 1);
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (0, 9, '2025-01-02 02:00:00', " OPEN ", 0)");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "flag-disagrees", "rows: 1");
}
END_TEST

START_TEST(a_large_table_with_a_line_break_in_its_name_is_refused)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture->options.always_recent = true;
    fixture_sql(fixture,
                "CREATE TABLE \"a\nb\" (job int); INSERT INTO \"a\nb\" VALUES (1), (2), (3)");
    fixture_rules(fixture, "{ match = \"*a*b\"; " BATCH " }");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("*a*b"), .last = 1),
                           ERROR_USAGE, "Rename it");
}
END_TEST

/* Each lies outside the range of stamps that a plan would read if it trusted their order. */
static const struct {
    const char *sql;
    const char *blocker;
} oddities[] = {
    {"INSERT INTO {dim.t} VALUES (99, 9, '11/02/2025', " OPEN ", 1)", "ambiguous-boundary"},
    {"UPDATE {dim.t} SET vt = '11/02/2025', cur = 0 WHERE sk = 79", "ambiguous-boundary"},
    {"UPDATE {dim.t} SET vt = '25/02/2025', cur = 0 WHERE sk = 79", "ambiguous-boundary"},
    {"INSERT INTO {dim.t} VALUES (99, 9, 20250211, " OPEN ", 1)", "ambiguous-boundary"},
    {"INSERT INTO {dim.t} VALUES (99, 9, '2025-02-07 23:00:00-11:00', " OPEN ", 1)",
     "ambiguous-boundary"},
    {"UPDATE {dim.t} SET vf = '2025-02-10 02:00:00', vt = '2025-01-05 02:00:00' WHERE sk = 1",
     "ambiguous-boundary"},
};

START_TEST(a_stamp_that_sorts_among_the_old_ones_still_blocks)
{
    g_autoptr(Fixture) fixture = as_if_large(_i % 2 == 1);
    fixture_sql(fixture, oddities[_i / 2].sql);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), oddities[_i / 2].blocker, "");
}
END_TEST

/* Its newest hours show no ends at all, as those lie a day back. */
START_TEST(ends_a_day_before_hourly_loads_are_found)
{
    g_autoptr(Fixture) fixture = history_new(HOUR, -DAY, _i == 1);
    fixture->options.always_recent = true;
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary", "");
}
END_TEST

START_TEST(an_old_row_with_another_marker_has_the_table_read_whole)
{
    g_autoptr(Fixture) fixture = as_if_large(_i == 1);
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (0, 9, '2025-01-02 02:00:00', NULL, 1)");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "mixed-markers", "");
}
END_TEST

/* What the removed load, or the newest few, have brought is not what a reopened row gets. */
START_TEST(a_new_marker_or_flag_is_not_learnt_from_the_newest_loads)
{
    static const char *const changes[] = {
        "vt = NULL WHERE sk > 82", "cur = 0 WHERE sk > 80", "cur = 2 WHERE sk > 82",
        "vt = NULL WHERE sk > 84; DELETE FROM {dim.t} WHERE sk IN (83, 84)"};
    g_autoptr(Fixture) fixture = as_if_large(_i % 2 == 1);
    fixture_sqlf(fixture, "UPDATE {dim.t} SET %s", changes[_i / 2]);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_ptr_null(timeline_of(plan)->recent);
}
END_TEST

START_TEST(a_key_with_a_null_in_it_is_checked_too)
{
    g_autoptr(Fixture) fixture = as_if_large(_i == 1);
    fixture_sql(fixture, "ALTER TABLE {dim.t} ADD part int");
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = " OPEN ", cur = 1 WHERE sk = 5");
    fixture_rules(fixture, "{ match = \"dim.t\"; valid_from = \"vf\"; valid_to = \"vt\";"
                           " current = \"cur\"; key = [\"k\", \"part\"]; end_offset = \"0\"; }");
    fixture_sql(fixture, "UPDATE {dim.t} SET part = 1 WHERE k <> 4");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "broken-result", "keys: 1");
}
END_TEST

START_TEST(a_load_that_only_closes_is_judged_with_ten_loads_before_it)
{
    g_autoptr(Fixture) fixture = as_if_large(_i == 1);
    g_autofree char *before = fixture_dump(fixture, "dim.t");
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = '2025-02-11 02:00:00', cur = 0 WHERE sk = 79");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_ptr_nonnull(timeline_of(plan)->recent);
    ck_assert_uint_ge(timeline_of(plan)->loads->len, 12);
    ck_assert_uint_lt(timeline_of(plan)->loads->len, 15);
    fixture_apply(fixture, plan);
    fixture_expect_table(fixture, "dim.t", before);
}
END_TEST

START_TEST(a_vacuum_leaves_the_plan_good)
{
    g_autoptr(Fixture) fixture = as_if_large(false);
    fixture_sql(fixture,
                "CREATE TABLE was AS SELECT * FROM {dim.t}; DROP TABLE {dim.t};"
                "CREATE TABLE {dim.t} AS SELECT * FROM was; DELETE FROM {dim.t} WHERE sk < 20");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_ptr_nonnull(timeline_of(plan)->recent);
    fixture_sql(fixture, "VACUUM");
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "SELECT COUNT(*), MAX(sk), SUM(cur) FROM {dim.t}", "65|84|8");
}
END_TEST

/* 60,000 keys from the first night, with k from 0 up and 0 in v. */
static Fixture *wide_history_new(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(
        fixture,
        "CREATE TABLE digits (d int);"
        "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"
        "CREATE TABLE {dim.t} (k int, v int, vf {time}, vt {time});"
        "INSERT INTO {dim.t} SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d, 0,"
        " '2025-01-01 02:00:00', " OPEN " FROM digits a, digits b, digits c, digits e,"
        " digits f WHERE f.d < 6 ORDER BY 1");
    fixture_rules(fixture,
                  "{ match = \"dim.t\"; valid_from = \"vf\"; valid_to = \"vt\"; key = [\"k\"]; }");
    return fixture;
}

static void replace_keys(Fixture *fixture, int day, int first, int end)
{
    fixture_sqlf(fixture,
                 "UPDATE {dim.t} SET vt = '2025-01-%1$02d 02:00:00' WHERE k >= %2$d AND k < %3$d;"
                 "INSERT INTO {dim.t} SELECT k, %1$d, vt, " OPEN
                 " FROM {dim.t} WHERE k >= %2$d AND k < %3$d",
                 day, first, end);
}

/* By the index, the first open rows that stay are all of the kept load. */
START_TEST(a_value_that_one_load_gave_its_rows_is_no_flag)
{
    g_autoptr(Fixture) fixture = wide_history_new();
    fixture_sql(fixture, "CREATE INDEX newest_first ON {dim.t} (vf DESC)");
    replace_keys(fixture, 2, 1000, 1400);
    replace_keys(fixture, 3, 2000, 2400);
    replace_keys(fixture, 4, 3000, 3004);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT COUNT(*), SUM(v) FROM {dim.t} WHERE vt = " OPEN,
                        "60000|2000");

    fixture_sql(fixture, "UPDATE {dim.t} SET v = CASE WHEN vt = " OPEN " THEN 28 ELSE 0 END");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "stale-column", "v marks each key");
}
END_TEST

/* The first closed rows are of keys that left, and one of those came back a day later. */
START_TEST(one_key_that_returns_is_no_end_offset)
{
    g_autoptr(Fixture) fixture = wide_history_new();
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = '2025-01-02 02:00:00' WHERE k < 400;"
                         "INSERT INTO {dim.t} VALUES (7, 3, '2025-01-03 02:00:00', " OPEN ")");
    replace_keys(fixture, 3, 50000, 50100);
    replace_keys(fixture, 4, 51000, 51100);
    if (_i == 1) {
        fixture_sql(fixture, "ALTER TABLE {dim.t} ADD job int");
        fixture_sql(fixture, "UPDATE {dim.t} SET job = CASE WHEN v = 0 THEN 1 ELSE v END");
        fixture_rules(fixture, "{ match = \"dim.t\"; valid_from = \"vf\"; valid_to = \"vt\";"
                               " key = [\"k\"]; run = \"job\"; }");
    }
    g_autoptr(Timeline) whole = fixture_timeline(fixture, "dim.t");
    ck_assert_ptr_null(checks_first_blocker(whole->checks));
    fixture_do(fixture, ROLLBACK(.last = 2 - _i));
    fixture_expect_rows(fixture, "SELECT COUNT(*), SUM(v) FROM {dim.t} WHERE vt = " OPEN,
                        _i == 1 ? "59601|303" : "59600|0");
}
END_TEST

START_TEST(a_table_is_large_from_fifty_thousand_rows)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture,
                 "CREATE TABLE digits (d int);"
                 "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"
                 "CREATE TABLE {dim.t} (job int);"
                 "INSERT INTO {dim.t} SELECT 1 + a.d + 10 * b.d FROM digits a, digits b, digits c,"
                 " digits e, digits f WHERE f.d < %d",
                 4 + _i);
    fixture_rules(fixture, "{ match = \"dim.t\"; " BATCH " }");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_uint_eq(timeline_of(plan)->loads->len, _i == 1 ? 2 : 100);
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "SELECT COUNT(*), MAX(job) FROM {dim.t}",
                        _i == 1 ? "49500|99" : "39600|99");
}
END_TEST

void recent_add(Suite *suite)
{
    fixture_add(suite, it_reads_from_the_kept_load_on_and_can_be_undone, 2, ON_ALL);
    fixture_add(suite, the_journal_goes_by_the_kept_load_in_place_of_the_totals, 1, ON_ALL);
    fixture_add(suite, what_changes_after_the_plan_stops_the_script, 2 * G_N_ELEMENTS(afterwards),
                ON_ALL);
    fixture_add(suite, a_key_that_changes_may_not_keep_a_second_current_row, 2, ON_ALL);
    fixture_add(suite, a_plan_that_runs_at_once_leaves_the_keys_to_its_script, 2, ON_ALL);
    fixture_add(suite, keys_are_checked_by_whichever_index_is_the_shorter_way, 2, ON_ALL);
    fixture_add(suite, any_mix_of_primary_key_and_indexes_gives_the_same_rows, 3 * 8, ON_ALL);
    fixture_add(suite, an_old_open_row_with_another_flag_is_warned_of, 2, ON_ALL);
    fixture_add(suite, a_large_table_with_a_line_break_in_its_name_is_refused, 1,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_stamp_that_sorts_among_the_old_ones_still_blocks,
                2 * G_N_ELEMENTS(oddities), ON_SQLITE);
    fixture_add(suite, ends_a_day_before_hourly_loads_are_found, 2, ON_ALL);
    fixture_add(suite, an_old_row_with_another_marker_has_the_table_read_whole, 2, ON_ALL);
    fixture_add(suite, a_new_marker_or_flag_is_not_learnt_from_the_newest_loads, 8, ON_ALL);
    fixture_add(suite, a_key_with_a_null_in_it_is_checked_too, 2, ON_ALL);
    fixture_add(suite, a_load_that_only_closes_is_judged_with_ten_loads_before_it, 2, ON_ALL);
    fixture_add(suite, a_vacuum_leaves_the_plan_good, 1, ON_SQLITE);
    fixture_add(suite, a_value_that_one_load_gave_its_rows_is_no_flag, 1, ON_ALL);
    fixture_add(suite, one_key_that_returns_is_no_end_offset, 2, ON_ALL);
    fixture_add(suite, a_table_is_large_from_fifty_thousand_rows, 2, ON_ALL);
}
