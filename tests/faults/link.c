/* The link is cut just before the commit, or just after it. */
#include "faults/relay.h"
#include "faults/suites.h"

enum { CUT_POINTS = 2 };

START_TEST(a_new_connection_learns_what_became_of_the_commit)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    g_auto(Relay) relay = relay_open(fixture);
    g_auto(Process) process =
        process_start(fixture, ROLL_BACK_DAY_3, (ProcessOptions){.url = relay.url});
    relay_cut(&relay, &process, (CutPoint)_i);
    relay_carry(&relay, &process);
    if (_i == CUT_REQUEST) {
        process_expect_exit(&process, ERROR_FAILED, "Nothing was changed.");
        expect_untouched(fixture, before, "rollback failed");
    } else {
        process_expect_exit(&process, 0, "To take it back");
        expect_rolled_back(fixture, "rollback succeeded");
    }
}

START_TEST(without_a_new_connection_the_outcome_is_unknown)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    g_auto(Relay) relay = relay_open(fixture);
    g_auto(Process) process = process_start(fixture, ROLL_BACK_DAY_3,
                                            (ProcessOptions){.url = relay.url, .lock_seconds = 1});
    relay_cut(&relay, &process, (CutPoint)_i);
    relay_refuse(&relay, &process, "loadrewind: ");
    process_expect_exit(&process, ERROR_OUTCOME_UNKNOWN, "loadrewind history");
    ck_assert(!process_has_said(&process, "Nothing was changed"));
    if (_i == CUT_REQUEST)
        expect_untouched(fixture, before, "rollback abandoned");
    else
        expect_rolled_back(fixture, "rollback succeeded");
}

static void add_for(Suite *suite, Engine engine)
{
    const EngineSet only = (EngineSet)(1U << engine);
    if (!relay_is_possible(engine)) {
        runner_skip(2 * CUT_POINTS, "a relay needs a host and a port in the server's URL");
        return;
    }
    fixture_add(suite, a_new_connection_learns_what_became_of_the_commit, CUT_POINTS, only);
    fixture_add(suite, without_a_new_connection_the_outcome_is_unknown, CUT_POINTS, only);
}

void link_add(Suite *suite)
{
    add_for(suite, ENGINE_POSTGRESQL);
    add_for(suite, ENGINE_SQLSERVER);
}
