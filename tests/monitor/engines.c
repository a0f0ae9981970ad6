/* What the monitor reads of real tables, and what a purge frees. */
#include "actions/purge.h"
#include "actions/status.h"
#include "base/text.h"
#include "monitor/health.h"
#include "monitor/suites.h"

#define DIMENSION                                                                                  \
    "{ match = \"dim.item\"; valid_from = \"since\"; valid_to = \"until\"; key = \"id\"; }"

/* Each night from 1 to 20 March 2024 adds the keys night * 100 + 1 to 20. */
static void make_dimension(Fixture *fixture)
{
    g_autoptr(GPtrArray) rows = text_list_new();
    for (int night = 1; night <= 20; night++) {
        for (int i = 1; i <= 20; i++)
            text_list_add(rows, "(%d, '2024-03-%02d 02:00:00', NULL)", night * 100 + i, night);
    }
    g_autofree char *values = text_join(rows, ", ");
    fixture_sql(
        fixture,
        "CREATE TABLE {dim.item} (id int NOT NULL, since {time} NOT NULL, \"until\" {time})");
    fixture_sqlf(fixture, "INSERT INTO {dim.item} VALUES %s", values);
    fixture_rules(fixture, DIMENSION);
}

static Health *judge(Fixture *fixture, const char *name, const char *now)
{
    Viewpoint viewpoint = {.looks_back = true};
    ck_assert(stamp_parse(now, &viewpoint.now));
    const Table *table = fixture_table(fixture, name);
    g_autoptr(GError) error = NULL;
    g_autoptr(Observation) seen =
        status_observe(fixture_warehouse(fixture), table, &viewpoint.now, 0, &error);
    ck_assert_msg(seen != NULL, "%s", error->message);
    ck_assert_int_le(ABS(seen->server_offset), (gint64)14 * HOUR);
    return health_judge(seen->timeline, seen->damage, &viewpoint);
}

static void expect_state(Fixture *fixture, const char *name, const char *now, const char *state,
                         const char *words)
{
    g_autoptr(Health) health = judge(fixture, name, now);
    const Finding *worst = health->findings->len > 0 ? health->findings->pdata[0] : NULL;
    const char *message = worst != NULL ? worst->message : "";
    ck_assert_msg(g_str_equal(health_state(health), state) && strstr(message, words) != NULL,
                  "at %s: %s %s", now, health_state(health), message);
}

START_TEST(stamps_alone_show_a_late_and_a_damaging_load)
{
    g_autoptr(Fixture) fixture = fixture_new();
    make_dimension(fixture);
    expect_state(fixture, "dim.item", "2024-03-20 08:00", "ok", "");
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "late", "due at 2024-03-21 02:00");

    fixture_sql(fixture, "INSERT INTO {dim.item} SELECT id, '2024-03-21 02:00:00', NULL FROM "
                         "{dim.item} WHERE id < 200");
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "damaged", "two-current-rows (20 rows)");
    expect_state(fixture, "dim.item", "2024-03-20 08:00", "ok", "");
    g_autoptr(Health) health = judge(fixture, "dim.item", "2024-03-21 08:00");
    ck_assert(health->has_bad);
    fixture_do(fixture,
               REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.item"), .to = health->good_id));
    ck_assert_int_eq(fixture_number(fixture, "SELECT COUNT(*) FROM {dim.item}"), 400);
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "ok", "");
}
END_TEST

START_TEST(an_overlap_is_damage_and_a_clean_change_is_none)
{
    g_autoptr(Fixture) fixture = fixture_new();
    make_dimension(fixture);
    fixture_sql(fixture, "INSERT INTO {dim.item} SELECT id, '2024-03-21 02:00:00', NULL FROM "
                         "{dim.item} WHERE id < 111;"
                         "UPDATE {dim.item} SET \"until\" = '2024-03-21 02:00:00' WHERE id < 111 "
                         "AND since < '2024-03-02'");
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "ok", "");
    fixture_sql(fixture, "UPDATE {dim.item} SET \"until\" = '2024-03-21 09:00:00' WHERE id = 101 "
                         "AND since < '2024-03-02'");
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "damaged", "overlap (1 row)");
}
END_TEST

/* The last three nights double the keys of different earlier ones. */
START_TEST(the_last_good_load_lies_before_all_the_damage)
{
    g_autoptr(Fixture) fixture = fixture_new();
    make_dimension(fixture);
    for (int night = 1; night <= 3; night++)
        fixture_sqlf(fixture,
                     "INSERT INTO {dim.item} SELECT id, '2024-03-%d 02:00:00', NULL FROM "
                     "{dim.item} WHERE id / 100 = %d",
                     20 + night, night);
    g_autoptr(Health) health = judge(fixture, "dim.item", "2024-03-23 08:00");
    ck_assert_str_eq(health_state(health), "damaged");
    ck_assert_str_eq(health->good_name, "2024-03-20 02:00:00");
}
END_TEST

static const char *const spoilings[][2] = {
    {"UPDATE {dim.item} SET \"until\" = '2024-03-19 02:00:00' WHERE id = 2001",
     "ends-before-start (1 row)"},
    {"UPDATE {dim.item} SET \"until\" = '1900-01-01 00:00:00' WHERE id = 2001",
     "ends-before-start (1 row)"},
    {"INSERT INTO {dim.item} VALUES (101, '2024-03-20 02:00:00', NULL);"
     "UPDATE {dim.item} SET \"until\" = '2024-03-20 02:10:00' WHERE id = 101 AND since < "
     "'2024-03-02'",
     "overlap (1 row)"},
    {"INSERT INTO {dim.item} VALUES (101, '2024-03-20 02:00:00', NULL), "
     "(9999, '2024-03-20 02:10:00', NULL)",
     "two-current-rows (1 row)"},
};

START_TEST(damage_is_the_newest_loads_whatever_its_ends_and_tails)
{
    g_autoptr(Fixture) fixture = fixture_new();
    make_dimension(fixture);
    fixture_sql(fixture, spoilings[_i][0]);
    expect_state(fixture, "dim.item", "2024-03-20 08:00", "damaged", spoilings[_i][1]);
    g_autoptr(Health) health = judge(fixture, "dim.item", "2024-03-20 08:00");
    ck_assert_str_eq(health->good_name, "2024-03-19 02:00:00");
}
END_TEST

START_TEST(a_run_log_shows_failed_stuck_slow_and_empty_runs)
{
    g_autoptr(Fixture) fixture = fixture_new();
    make_dimension(fixture);
    g_autoptr(GPtrArray) runs = text_list_new();
    for (int night = 1; night <= 20; night++)
        text_list_add(runs, "(%d, '2024-03-%02d 01:59:00', '2024-03-%02d 02:01:00', 'OK')", night,
                      night, night);
    g_autofree char *values = text_join(runs, ", ");
    fixture_sql(
        fixture,
        "CREATE TABLE {etl.log} (id int PRIMARY KEY, began {time}, ended {time}, state {text})");
    fixture_sqlf(fixture,
                 "INSERT INTO {etl.log} VALUES %s, (21, '2024-03-21 01:59:00', NULL, 'BUSY')",
                 values);
    fixture_config(
        fixture,
        "runs = { table = \"etl.log\"; id = \"id\"; started = \"began\"; finished = \"ended\";"
        " status = \"state\"; succeeded = [\"OK\"]; running = [\"BUSY\"]; };"
        "tables = (" DIMENSION ");");
    expect_state(fixture, "dim.item", "2024-03-21 02:01", "running", "");
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "stuck",
                 "Run 21 has been running for 6 h 1 min");
    fixture_sql(fixture,
                "UPDATE {etl.log} SET ended = '2024-03-21 02:01:00', state = 'OK' WHERE id = 21");
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "empty", "usually changes about 20");
    fixture_sql(fixture, "UPDATE {etl.log} SET state = 'ABORTED' WHERE id = 21");
    expect_state(fixture, "dim.item", "2024-03-21 08:00", "failed", "Run 21 failed");
    fixture_sql(fixture, "UPDATE {etl.log} SET ended = '2024-03-20 04:00:00' WHERE id = 20");
    expect_state(fixture, "dim.item", "2024-03-20 08:00", "slow", "Run 20 took 2 h 1 min");
    fixture_sql(fixture, "DROP TABLE {etl.log}");
    expect_state(fixture, "dim.item", "2024-03-20 08:00", "unreadable", "cannot be read");
}
END_TEST

static gint64 measure_purge(Fixture *fixture)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_PURGE));
    ck_assert(purge_measure(fixture_warehouse(fixture), plan, NULL));
    return plan->freed_bytes;
}

START_TEST(a_purge_knows_what_it_frees)
{
    g_autoptr(Fixture) fixture = fixture_new();
    make_dimension(fixture);
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.item"), .last = 1));
    const gint64 one = measure_purge(fixture);
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.item"), .last = 18));
    const gint64 both = measure_purge(fixture);
    ck_assert_int_gt(one, 0);
    ck_assert_int_ge(both - one, (gint64)18 * 20 * 12);
    ck_assert_int_lt(both, 1000000);
    fixture_do(fixture, REQUEST(ACTION_PURGE));
    ck_assert_int_eq(measure_purge(fixture), 0);
}
END_TEST

void engines_add(Suite *suite)
{
    fixture_add(suite, stamps_alone_show_a_late_and_a_damaging_load, 1, ON_ALL);
    fixture_add(suite, an_overlap_is_damage_and_a_clean_change_is_none, 1, ON_ALL);
    fixture_add(suite, the_last_good_load_lies_before_all_the_damage, 1, ON_ALL);
    fixture_add(suite, damage_is_the_newest_loads_whatever_its_ends_and_tails,
                G_N_ELEMENTS(spoilings), ON_ALL);
    fixture_add(suite, a_run_log_shows_failed_stuck_slow_and_empty_runs, 1, ON_ALL);
    fixture_add(suite, a_purge_knows_what_it_frees, 1, ON_ALL);
}
