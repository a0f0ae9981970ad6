/* The round trips of whole commands, through a relay that holds up each request. */
#include "bench/bench.h"
#include "faults/relay.h"
#include "shapes/recent.h"
#include "trips/mart.h"

enum { DELAY_MS = 80, GOAL = 40, PLANNED = 28, WATCHED = 500 };

typedef struct {
    const Relay *relay;
    atomic_bool stop;
} Link;

static gpointer carry(gpointer data)
{
    Link *link = data;
    return GINT_TO_POINTER(relay_delay(link->relay, DELAY_MS, &link->stop));
}

static void measure(Fixture *fixture, const char *name, const char *const *arguments, int code)
{
    g_auto(Relay) relay = relay_open(fixture);
    Link link = {.relay = &relay};
    GThread *thread = g_thread_new("relay", carry, &link);
    Fixture distant = *fixture;
    distant.url = relay.url;
    const Usage usage = bench_program_exiting(&distant, arguments, code);
    atomic_store(&link.stop, true);
    const int trips = GPOINTER_TO_INT(g_thread_join(thread));
    bench_report(fixture, "%-4s  %-28s %3d round trips, %5.1f s, %3.0f MB%s",
                 fixture->config_path != NULL ? "star" : "Yres", name, trips, usage.seconds,
                 usage.megabytes, trips > GOAL ? "  over the goal" : "");
}

START_TEST(round_trips)
{
    const MartKind kind = (MartKind)_i;
    g_autoptr(Fixture) fixture = mart_new(kind, PLANNED);
    measure(fixture, "rollback of 28 tables",
            (const char *[]){"rollback", mart_tables(kind), "--last", "1", NULL}, 0);
    measure(fixture, "rollback --run of 28 tables",
            (const char *[]){"rollback", "--run", mart_last_run(kind), NULL}, 0);
    mart_grow(fixture, kind, PLANNED, WATCHED);
    measure(fixture, "status of 500 tables",
            (const char *[]){"status", "--now", "2026-03-03 08:00", NULL}, 0);
    measure(fixture, "tables of 500 tables", (const char *[]){"tables", NULL}, 0);
    measure(fixture, "rollback --run of 500 tables",
            (const char *[]){"rollback", "--run", mart_last_run(kind), NULL}, 0);
}
END_TEST

/*
 * The extra rows came with the first load. The dimensions are read from the kept load on. The facts
 * have too few loads for that, which takes the most questions to find out.
 */
START_TEST(round_trips_for_large_tables)
{
    g_autoptr(Fixture) fixture = mart_new(MART_STAR, PLANNED);
    table_create_numbers(fixture, RECENT_LARGE_ROWS);
    for (int i = 0; i < PLANNED; i += 2)
        fixture_sqlf(fixture,
                     "INSERT INTO {mart.d%1$d} (sk, id, name, since) OVERRIDING SYSTEM VALUE"
                     " SELECT -k, 1000 + k, 'old',"
                     " (SELECT MIN(since) FROM {mart.d%1$d}) FROM numbers;"
                     "INSERT INTO {mart.f%1$d} SELECT 1, k, 1 FROM numbers",
                     i);
    fixture_sql(fixture, "ANALYZE");
    g_autoptr(Plan) plan = fixture_plan(
        fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST(mart_tables(MART_STAR)), .last = 1));
    FOR_EACH (const Target, target, plan->targets)
        ck_assert_msg(target->timeline->recent != NULL || !target->timeline->closes,
                      "%s was read whole", target->table->label);
    measure(fixture, "rollback of 28 large tables",
            (const char *[]){"rollback", mart_tables(MART_STAR), "--last", "1", NULL}, 0);
    measure(fixture, "rollback --run of those",
            (const char *[]){"rollback", "--run", mart_last_run(MART_STAR), NULL}, 0);
}
END_TEST

void trips_add(Suite *suite)
{
    if (!relay_is_possible(ENGINE_POSTGRESQL) || !relay_is_possible(ENGINE_SQLSERVER)) {
        runner_skip(2 * MART_KINDS + 1, "a relay needs a host and a port in the server's URL");
        return;
    }
    fixture_add(suite, round_trips, MART_KINDS, ON_SERVERS);
    fixture_add(suite, round_trips_for_large_tables, 1, ON_POSTGRESQL);
}
