/* A dimension on source time, with a lineage key and a log that has a row for each table. */
#include "base/text.h"
#include "runs/suites.h"

/* The manual's recipe for a lineage table. */
#define LINEAGE                                                                                    \
    "runs = { table = \"etl.lineage\"; id = \"lineage_key\"; target = \"table_name\";"             \
    " started = \"load_started\"; finished = \"load_completed\";"                                  \
    " status = \"was_successful\"; succeeded = [true]; };"
#define CITY_RULE(more)                                                                            \
    "tables = ({ match = \"dim.city\"; valid_from = \"valid_from\"; valid_to = \"valid_to\";"      \
    " run = \"lineage_key\"; " more " });"
#define KEYED CITY_RULE("key = \"city_id\";")
#define OPEN "'9999-12-31 00:00:00'"

static Fixture *city_new(const char *config)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {etl.lineage} (lineage_key int, table_name {text},"
                         " load_started {time}, load_completed {time} NULL, was_successful {bit});"
                         "CREATE TABLE {dim.city} (city_key {identity}, city_id int, people int,"
                         " valid_from {time}, valid_to {time}, lineage_key int)");
    fixture_config(fixture, config);
    return fixture;
}

/* Run N is at 23:00 on N March. */
static void log_run(GString *sql, int run)
{
    g_string_append_printf(sql,
                           "INSERT INTO {etl.lineage} VALUES (%d, 'City', '2025-03-%02d 23:00:00',"
                           " '2025-03-%02d 23:10:00', {true});",
                           run, run, run);
}

/* Closes the city's version at that time in March, and with a run adds the next. */
static void change(GString *sql, int city, const char *time, int run)
{
    g_string_append_printf(sql,
                           "UPDATE {dim.city} SET valid_to = '2025-03-%s' WHERE city_id = %d"
                           " AND valid_to = " OPEN ";",
                           time, city);
    if (run > 0)
        g_string_append_printf(sql,
                               "INSERT INTO {dim.city} (city_id, people, valid_from, valid_to,"
                               " lineage_key) VALUES (%d, %d, '2025-03-%s', " OPEN ", %d);",
                               city, city * 7 + run, time, run);
}

static void send(Fixture *fixture, GString *sql)
{
    fixture_sql(fixture, sql->str);
    g_string_truncate(sql, 0);
}

/* Changes arrive days late, several to a key and run. A run may also close a key, or only that. */
START_TEST(random_runs_go_back_to_what_the_table_held)
{
    enum { RUNS = 6, CITIES = 6 };
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i + 1);
    g_autoptr(Fixture) fixture = city_new(LINEAGE KEYED);
    g_autoptr(GPtrArray) states = text_list_new();
    g_autoptr(GString) sql = g_string_new(NULL);
    int minutes[CITIES] = {0};
    for (int run = 1; run <= RUNS; run++) {
        const bool only_closes = run == 4 && _i % 2 == 1;
        log_run(sql, run);
        for (int step = 0; !only_closes && step < CITIES + 2; step++) {
            const int city = run == 1 ? step % CITIES : g_rand_int_range(random, 0, CITIES);
            const int latest = (run - 1) * 1440 + 1370;
            if (minutes[city] >= latest)
                continue;
            minutes[city] += g_rand_int_range(random, 1, (latest - minutes[city]) / 2 + 2);
            g_autofree char *time = g_strdup_printf("%02d %02d:%02d:00", minutes[city] / 1440 + 1,
                                                    minutes[city] / 60 % 24, minutes[city] % 60);
            change(sql, city, time, run);
        }
        if (only_closes || (run > 1 && g_rand_boolean(random))) {
            const int city = g_rand_int_range(random, 0, CITIES);
            g_autofree char *time = g_strdup_printf("%02d 23:05:00", run);
            change(sql, city, time, 0);
            minutes[city] = (run - 1) * 1440 + 1400;
        }
        send(fixture, sql);
        g_ptr_array_add(states, fixture_dump(fixture, "dim.city"));
    }
    fixture_do(fixture, LAST("dim.city"));
    fixture_expect_table(fixture, "dim.city", states->pdata[RUNS - 2]);
    for (int run = RUNS - 2; run >= 2; run--) {
        g_autofree char *id = g_strdup_printf("%d", run);
        g_autoptr(Plan) plan = fixture_plan(fixture, TO_RUN(id));
        expect_unblocked(plan->checks);
        if (!plan->idle)
            fixture_apply(fixture, plan);
        fixture_expect_table(fixture, "dim.city", states->pdata[run - 1]);
    }
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_table(fixture, "dim.city", states->pdata[2]);
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, "dim.city");
    ck_assert_str_eq(timeline_newest(timeline)->id, "3");
}

static Fixture *city_after_two_runs(const char *config)
{
    Fixture *fixture = city_new(config);
    g_autoptr(GString) sql = g_string_new(NULL);
    log_run(sql, 1);
    for (int city = 1; city <= 3; city++)
        change(sql, city, "01 08:00:00", 1);
    log_run(sql, 2);
    change(sql, 1, "02 09:00:00", 2);
    send(fixture, sql);
    return fixture;
}

START_TEST(a_source_time_end_without_a_successor_goes_by_the_log_or_blocks)
{
    g_autoptr(Fixture) fixture = city_after_two_runs(LINEAGE KEYED);
    g_autofree char *good = fixture_dump(fixture, "dim.city");
    g_autoptr(GString) sql = g_string_new(NULL);
    log_run(sql, 3);
    change(sql, 2, "03 07:00:00", 0);
    change(sql, 1, "03 11:00:00", 3);
    send(fixture, sql);
    fixture_do(fixture, RUN("3"));
    fixture_expect_table(fixture, "dim.city", good);
    fixture_do(fixture, REQUEST(ACTION_UNDO));

    /* Without the log, run 2 may have read the source after that end. */
    fixture_config(fixture, KEYED);
    fixture_expect_blocked(fixture, RUN("3"), "source-time", "has no successor");

    /* Run 4 brings a change from before that end, so it may have brought the end too. */
    fixture_config(fixture, LINEAGE KEYED);
    log_run(sql, 4);
    change(sql, 3, "02 12:00:00", 4);
    send(fixture, sql);
    fixture_expect_blocked(fixture, RUN("4"), "source-time", "has no successor");
    fixture_expect_blocked(fixture, RUN("3"), "source-time", "has no successor");
}

START_TEST(a_run_in_the_middle_hands_its_ends_to_the_versions_before)
{
    g_autoptr(Fixture) fixture = city_after_two_runs(LINEAGE KEYED);
    g_autoptr(GString) sql = g_string_new(NULL);
    change(sql, 2, "02 10:00:00", 2);
    log_run(sql, 3);
    change(sql, 1, "03 11:00:00", 3);
    send(fixture, sql);
    fixture_do(fixture, RUN("2"));
    fixture_expect_table(fixture, "dim.city",
                         "1|1|8|2025-03-01 08:00:00|2025-03-03 11:00:00|1\n"
                         "2|2|15|2025-03-01 08:00:00|9999-12-31 00:00:00|1\n"
                         "3|3|22|2025-03-01 08:00:00|9999-12-31 00:00:00|1\n"
                         "6|1|10|2025-03-03 11:00:00|9999-12-31 00:00:00|3\n");
}

START_TEST(a_run_column_that_cannot_tell_is_refused)
{
    g_autoptr(Fixture) fixture = city_after_two_runs(CITY_RULE(""));
    fixture_expect_blocked(fixture, LAST("dim.city"), "source-time", "Set key");
    fixture_config(fixture, KEYED);
    fixture_sql(fixture,
                "UPDATE {dim.city} SET valid_to = '2025-03-02 08:59:59' WHERE city_key = 1");
    fixture_expect_blocked(fixture, LAST("dim.city"), "ambiguous-boundary",
                           "With end_offset = \"-1 second\"; in the table's rule, it passes");
    fixture_sql(fixture, "UPDATE {dim.city} SET valid_to = '2025-03-02 09:00:00', lineage_key = 2"
                         " WHERE city_key = 1");
    fixture_expect_blocked(fixture, LAST("dim.city"), "not-history", "the one that it closed");
}

START_TEST(a_log_with_a_row_for_each_table_speaks_and_is_marked_for_that_table)
{
    g_autoptr(Fixture) fixture = city_after_two_runs(
        "runs = { table = \"etl.steps\"; id = \"run\"; target = \"name\"; started = \"began\";"
        " finished = \"ended\"; status = \"state\"; succeeded = 1; rolled_back = 9; };" KEYED);
    fixture_sql(fixture,
                "CREATE TABLE {etl.steps} (run int, name {text}, began {time}, ended {time} NULL,"
                " state int); CREATE TABLE {mart.total} (amount int);"
                "INSERT INTO {etl.steps} VALUES"
                " (2, '[dim].[CITY]', '2025-03-02 23:00:00', '2025-03-02 23:01:00', 1),"
                " (2, 'total', '2025-03-02 23:01:00', '2025-03-02 23:02:00', 1),"
                " (3, 'total', '2025-03-03 23:01:00', NULL, 0)");
    const char *states = "SELECT state FROM {etl.steps} ORDER BY began";
    for (int whole = 0; whole < 2; whole++) {
        g_autoptr(Plan) plan = fixture_plan(fixture, whole ? RUN("2") : LAST("dim.city"));
        if (whole)
            expect_warning(plan->checks, "left-out", "nor a checkpoint: mart.total.");
        fixture_apply(fixture, plan);
        fixture_expect_rows(fixture, states, "9\n1\n0");
        fixture_do(fixture, REQUEST(ACTION_UNDO));
        fixture_expect_rows(fixture, states, "1\n1\n0");
    }
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("2"));
    fixture_sql(fixture,
                "INSERT INTO {etl.steps} VALUES (3, 'City', '2025-03-03 23:05:00', NULL, 0)");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "A load has started");
    fixture_expect_blocked(fixture, RUN("2"), "running-load", "the run 3");
}

void lineage_add(Suite *suite)
{
    fixture_add(suite, random_runs_go_back_to_what_the_table_held, 12, ON_SQLITE);
    fixture_add(suite, random_runs_go_back_to_what_the_table_held, 2, ON_SERVERS);
    fixture_add(suite, a_source_time_end_without_a_successor_goes_by_the_log_or_blocks, 1, ON_ALL);
    fixture_add(suite, a_run_in_the_middle_hands_its_ends_to_the_versions_before, 1, ON_ALL);
    fixture_add(suite, a_run_column_that_cannot_tell_is_refused, 1, ON_ALL);
    fixture_add(suite, a_log_with_a_row_for_each_table_speaks_and_is_marked_for_that_table, 1,
                ON_ALL);
}
