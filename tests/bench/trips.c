/* The round trips of whole commands, through a relay that holds up each request. */
#include "bench/bench.h"
#include "faults/relay.h"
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

void trips_add(Suite *suite)
{
    if (relay_is_possible(ENGINE_POSTGRESQL) && relay_is_possible(ENGINE_SQLSERVER))
        fixture_add(suite, round_trips, MART_KINDS, ON_SERVERS);
    else
        runner_skip(2 * MART_KINDS, "a relay needs a host and a port in the server's URL");
}
