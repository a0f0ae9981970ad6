/* What the console does before its first screen, and with a very long history. */
#include <sys/resource.h>

#include "bench/bench.h"

enum { TABLES = 5000, TABLES_A_BATCH = 100, LOADS = 100000 };

START_TEST(five_thousand_tables)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int first = 0; first < TABLES; first += TABLES_A_BATCH) {
        g_autoptr(GString) sql = g_string_new("BEGIN TRANSACTION;");
        for (int i = first; i < first + TABLES_A_BATCH; i++)
            g_string_append_printf(
                sql,
                "CREATE TABLE {ODS.T%d} (a int, b int, c int, d int, e int, f int,"
                " ETL_Date {time}, ETL_EndDate {time}, IsCurrent int, KeyHash bigint);",
                i);
        fixture_sqlf(fixture, "%s COMMIT TRANSACTION", sql->str);
    }
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sql(fixture, "ANALYZE pg_class, pg_attribute, pg_type");
    const gint64 start = g_get_monotonic_time();
    const Warehouse *warehouse = fixture_warehouse(fixture);
    bench_report(fixture, "5,000 tables: connected and listed in %.2f s",
                 bench_seconds_since(start));
    ck_assert_uint_eq(warehouse->catalog->listed->len, TABLES);
}
END_TEST

START_TEST(a_hundred_thousand_loads)
{
    g_autoptr(Fixture) fixture = fixture_new();
    const Size size = {LOADS + 1000, 101, 1, false};
    table_create(fixture, size);
    const Usage usage =
        bench_program(fixture, (const char *[]){"rollback", BENCH_TABLE, "--last", "1", NULL});
    bench_report(fixture, "100,000 loads: read and planned in %.2f s; %.0f MB", usage.seconds,
                 usage.megabytes);
    const Usage console = bench_console(fixture, "2021-11-25");
    bench_report(fixture, "100,000 loads: in the console after %.2f s; %.0f MB", console.seconds,
                 console.megabytes);
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, BENCH_TABLE);
    ck_assert_uint_eq(timeline->loads->len, (guint)table_loads(size));
}
END_TEST

START_TEST(a_status_with_nothing_new)
{
    const int rows = g_array_index(bench_rows, int, 0);
    const char *arguments[] = {"status", NULL};
    g_autoptr(Fixture) fixture = fixture_new();
    table_create(fixture, (Size){rows, 4, rows / 100, false});
    /* A server counts the writes of a session once it has been idle for a while. */
    g_usleep(fixture->engine == ENGINE_SQLITE ? 0 : 16 * G_USEC_PER_SEC);
    const Usage first = bench_program_exiting(fixture, arguments, -1);
    const Usage again = bench_program_exiting(fixture, arguments, -1);
    bench_report(fixture, "status: %.2f s, and again with nothing new %.2f s (%.3fx)",
                 first.seconds, again.seconds, again.seconds / first.seconds);
}
END_TEST

/* This is here as no limit on memory can be set under ASan. */
START_TEST(nearly_a_million_loads)
{
    const char *arguments[] = {"backout", "fact.sale", "--load", "989999", NULL};
    g_autoptr(Fixture) fixture = fixture_new();
    table_create_numbers(fixture, 990000);
    fixture_sql(
        fixture,
        "CREATE TABLE {fact.sale} (job bigint); INSERT INTO {fact.sale} SELECT k + 1 FROM numbers");
    fixture_rules(fixture, "{ match = \"fact.sale\"; load = \"job\"; }");
    const Usage usage = bench_program(fixture, arguments);
    bench_report(fixture, "990,000 loads: all read for a backout in %.2f s; %.0f MB", usage.seconds,
                 usage.megabytes);
    const rlim_t bytes = (rlim_t)400000 * 1024;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}), 0);
    bench_program_exiting(fixture, arguments, ERROR_USAGE);
}
END_TEST

void browsing_add(Suite *suite)
{
    fixture_add(suite, five_thousand_tables, 1, ON_ALL);
    fixture_add(suite, a_hundred_thousand_loads, 1, ON_ALL);
    fixture_add(suite, a_status_with_nothing_new, 1, ON_ALL);
    fixture_add(suite, nearly_a_million_loads, 1, ON_SQLITE | ON_POSTGRESQL);
}
