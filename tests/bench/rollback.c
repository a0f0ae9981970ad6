/* A rollback against the script that a DBA would write by hand, in turn on the same table. */
#include "base/text.h"
#include "bench/bench.h"

enum { ROUNDS = 3, LOADS = 100, LARGEST_REBUILD = 1000000 };

typedef struct {
    double plain;
    double whole;
    double locked;
    double megabytes;
} Times;

static double run_plain(Fixture *fixture, const char *kept)
{
    const gint64 start = g_get_monotonic_time();
    fixture_sqlf(
        fixture,
        "BEGIN TRANSACTION; DELETE FROM {ODS.Bench} WHERE ETL_Date > '%1$s';"
        "UPDATE {ODS.Bench} SET IsCurrent = 1, ETL_EndDate = '2999-01-01 00:00:00'"
        " WHERE ETL_EndDate > '%1$s' AND IsCurrent <> 1;"
        "UPDATE {LoadManagement.UsedTables} SET LatestRecord = (SELECT %2$s FROM {ODS.Bench});"
        "COMMIT TRANSACTION",
        kept,
        fixture_pick("MAX(Modified)", "MAX(Modified)", "CONVERT(varchar(19), MAX(Modified), 120)"));
    return bench_seconds_since(start);
}

/* All of apply, which begins before the lock is taken and ends after it is let go. */
static double run_apply(Fixture *fixture, const char *kept, bool no_undo)
{
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST(BENCH_TABLE),
                                      .to = TEXT(kept), .no_undo = no_undo));
    const gint64 start = g_get_monotonic_time();
    fixture_apply(fixture, plan);
    return bench_seconds_since(start);
}

static void expect_result_and_reload(Fixture *fixture, Size size, int kept, const char *expected)
{
    g_autofree char *result = table_checksum(fixture);
    ck_assert_str_eq(result, expected);
    table_reload(fixture, size, kept);
}

static double median(const double *three)
{
    const double low = MIN(three[0], three[1]);
    const double high = MAX(three[0], three[1]);
    return CLAMP(three[2], low, high);
}

static Times measure(Fixture *fixture, Size size, int kept, bool no_undo)
{
    g_autofree char *stamp = table_stamp(kept - 1);
    double plain[ROUNDS];
    double whole[ROUNDS];
    double locked[ROUNDS];
    double megabytes = 0;
    table_create(fixture, size);
    for (int round = 0; round < ROUNDS; round++) {
        plain[round] = run_plain(fixture, stamp);
        g_autofree char *expected = table_checksum(fixture);
        table_reload(fixture, size, kept);
        const Usage usage = bench_program(
            fixture, (const char *[]){"rollback", BENCH_TABLE, "--to", stamp, "--execute", "--yes",
                                      no_undo ? "--no-undo" : NULL, NULL});
        whole[round] = usage.seconds;
        megabytes = MAX(megabytes, usage.megabytes);
        expect_result_and_reload(fixture, size, kept, expected);
        locked[round] = run_apply(fixture, stamp, no_undo);
        expect_result_and_reload(fixture, size, kept, expected);
    }
    return (Times){median(plain), median(whole), median(locked), megabytes};
}

static void compare(int rows, int kept, bool no_undo)
{
    g_autoptr(Fixture) fixture = fixture_new();
    const Times times = measure(fixture, (Size){LOADS, rows / LOADS, false}, kept, no_undo);
    g_autofree char *count = text_count(rows);
    bench_report(
        fixture,
        "%d%% of %s rows%s: plain %.2f s; whole %.2f s (%.2fx); locked %.2f s (%.2fx); %.0f MB",
        LOADS - kept, count, no_undo ? ", no undo" : "", times.plain, times.whole,
        times.whole / times.plain, times.locked, times.locked / times.plain, times.megabytes);
}

START_TEST(the_newest_load)
{
    compare(g_array_index(bench_rows, int, _i), LOADS - 1, false);
}
END_TEST

START_TEST(nine_loads_in_ten)
{
    compare(MIN(g_array_index(bench_rows, int, 0), LARGEST_REBUILD), LOADS / 10, true);
}
END_TEST

START_TEST(an_indexed_table_ten_times_as_long)
{
    const int rows = g_array_index(bench_rows, int, 0);
    g_autoptr(Fixture) small = fixture_new();
    g_autoptr(Fixture) large = fixture_new();
    const Times short_one = measure(small, (Size){LOADS, rows / LOADS, true}, LOADS - 1, false);
    const Times long_one =
        measure(large, (Size){10 * LOADS, rows / LOADS, true}, 10 * LOADS - 1, false);
    g_autofree char *count = text_count(rows);
    bench_report(
        large,
        "indexed, %s rows and 10x: whole %.2f s, %.2f s (%.2fx); locked %.2f s, %.2f s (%.2fx)",
        count, short_one.whole, long_one.whole, long_one.whole / short_one.whole, short_one.locked,
        long_one.locked, long_one.locked / short_one.locked);
}
END_TEST

void rollback_add(Suite *suite)
{
    fixture_add(suite, the_newest_load, (int)bench_rows->len, ON_ALL);
    fixture_add(suite, nine_loads_in_ten, 1, ON_SERVERS);
    fixture_add(suite, an_indexed_table_ten_times_as_long, 1, ON_ALL);
}
