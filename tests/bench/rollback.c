/* A rollback against the script that a DBA would write by hand, in turn on the same table. */
#include <unistd.h>

#include "actions/actions.h"
#include "base/text.h"
#include "bench/bench.h"

enum { ROUNDS = 3, VERSIONS = 4, SHARE = 100 };

typedef struct {
    double plain;
    double whole;
    double reviewed;
    double locked;
    double megabytes;
} Times;

static double run_plain(Fixture *fixture, const char *kept)
{
    g_autofree char *sql =
        g_strdup_printf("BEGIN TRANSACTION; DELETE FROM {dim.bench} WHERE valid_from > '%s';"
                        "UPDATE {dim.bench} SET is_current = 1, valid_to = '9999-12-31 00:00:00'"
                        " WHERE valid_to > '%s' AND valid_to < '9999-01-01'; COMMIT TRANSACTION",
                        kept, kept);
    return bench_sql(fixture, sql);
}

/*
 * As in the console: on an open connection, and with a plan that is fit to be read. *locked is all
 * of apply, which begins before the lock is taken and ends after it is let go.
 */
static double run_reviewed(Fixture *fixture, const char *kept, bool no_undo, double *locked)
{
    Warehouse *warehouse = fixture_warehouse(fixture);
    sync();
    const gint64 start = g_get_monotonic_time();
    g_autoptr(Plan) plan = actions_plan(
        warehouse,
        REQUEST(ACTION_ROLLBACK, .tables = LIST(BENCH_TABLE), .to = TEXT(kept), .no_undo = no_undo),
        NULL);
    ck_assert_ptr_nonnull(plan);
    const gint64 planned = g_get_monotonic_time();
    fixture_apply(fixture, plan);
    *locked = bench_seconds_since(planned);
    return bench_seconds_since(start);
}

static void expect_result_and_reload(Fixture *fixture, const char *expected, bool no_undo)
{
    g_autofree char *result = table_checksum(fixture);
    ck_assert_str_eq(result, expected);
    table_reload(fixture, no_undo);
}

static double median(const double *three)
{
    const double low = MIN(three[0], three[1]);
    const double high = MAX(three[0], three[1]);
    return CLAMP(three[2], low, high);
}

static Times measure(Fixture *fixture, Size size, int kept, bool no_undo)
{
    g_autofree char *stamp = table_stamp(size, kept - 1);
    double plain[ROUNDS];
    double whole[ROUNDS];
    double reviewed[ROUNDS];
    double locked[ROUNDS];
    double megabytes = 0;
    table_create(fixture, size);
    table_note_loads(fixture, stamp);
    for (int round = 0; round < ROUNDS; round++) {
        plain[round] = run_plain(fixture, stamp);
        g_autofree char *expected = table_checksum(fixture);
        table_reload(fixture, no_undo);
        const Usage usage = bench_program(
            fixture, (const char *[]){"rollback", BENCH_TABLE, "--to", stamp, "--execute", "--yes",
                                      no_undo ? "--no-undo" : NULL, NULL});
        whole[round] = usage.seconds;
        megabytes = MAX(megabytes, usage.megabytes);
        expect_result_and_reload(fixture, expected, no_undo);
        reviewed[round] = run_reviewed(fixture, stamp, no_undo, &locked[round]);
        expect_result_and_reload(fixture, expected, no_undo);
    }
    return (Times){median(plain), median(whole), median(reviewed), median(locked), megabytes};
}

static Times compare(const char *what, Size size, int kept, bool no_undo)
{
    g_autoptr(Fixture) fixture = fixture_new();
    const Times times = measure(fixture, size, kept, no_undo);
    g_autofree char *count = text_count(size.rows);
    bench_report(
        fixture,
        "%s of %s rows, %s: plain %.2f s; whole %.2f s (%.2fx); reviewed %.2fx; locked %.2fx; "
        "%.0f MB",
        what, count, size.indexed ? "indexed" : "no index", times.plain, times.whole,
        times.whole / times.plain, times.reviewed / times.plain, times.locked / times.plain,
        times.megabytes);
    return times;
}

static Times remove_newest(Size size)
{
    g_autofree char *what = g_strdup_printf("%d versions a key, the newest load", size.versions);
    return compare(what, size, table_loads(size) - 1, false);
}

START_TEST(the_newest_load)
{
    const int rows = g_array_index(bench_rows, int, _i);
    remove_newest((Size){rows, VERSIONS, rows / SHARE, false});
}
END_TEST

static void report_growth(const char *what, Times few, Times many)
{
    g_autoptr(Fixture) fixture = fixture_new();
    bench_report(fixture, "ten times the %s: plain %.2fx; whole %.2fx; locked %.2fx", what,
                 many.plain / few.plain, many.whole / few.whole, many.locked / few.locked);
}

START_TEST(the_newest_load_by_indexes_and_among_ten_times_the_rows)
{
    const int rows = g_array_index(bench_rows, int, 0);
    const Times few = remove_newest((Size){rows, VERSIONS, rows / SHARE, true});
    report_growth("versions", few,
                  remove_newest((Size){10 * rows, 10 * VERSIONS, rows / SHARE, true}));
    report_growth("keys", few, remove_newest((Size){10 * rows, VERSIONS, rows / SHARE, true}));
}
END_TEST

START_TEST(all_but_the_first_tenth)
{
    const int rows = g_array_index(bench_rows, int, 0);
    compare("with --no-undo, 90%", (Size){rows, 10, rows / SHARE, false}, 1, true);
}
END_TEST

void rollback_add(Suite *suite)
{
    fixture_add(suite, the_newest_load, (int)bench_rows->len, ON_ALL);
    fixture_add(suite, the_newest_load_by_indexes_and_among_ten_times_the_rows, 1, ON_ALL);
    fixture_add(suite, all_but_the_first_tenth, 1, ON_SERVERS);
}
