/* Zones, orders and values that do not read back as they were written, as real loaders leave them.
 */
#include "catalog/rules.h"
#include "engine/fixture.h"

#define TABLE "dim.t"
#define ROLLBACK(...) REQUEST(ACTION_ROLLBACK, .tables = LIST(TABLE), __VA_ARGS__)
#define BATCH "load = \"job\";"
#define VALIDITY "valid_from = \"vf\"; valid_to = \"vt\";"
#define MARK "watermark = { delta = \"d\"; table = \"etl.mark\"; value = \"v\"; };"
#define NEW_YORK "timezone = \"America/New_York\";"

static void set_rule(Fixture *fixture, const char *settings)
{
    g_autofree char *rule = g_strdup_printf("{ match = \"dim.t\"; %s }", settings);
    fixture_rules(fixture, rule);
}

static Fixture *table_with(const char *columns, const char *settings)
{
    Fixture *fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {dim.t} (%s)", columns);
    set_rule(fixture, settings);
    return fixture;
}

/* On PostgreSQL; the test's own session is the loader's. */
static void set_zones(Fixture *fixture, const char *database, const char *loader)
{
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sqlf(fixture, "ALTER DATABASE %s SET timezone = '%s'; SET timezone = '%s'",
                     fixture->name, database, loader);
}

/* Two loads, after which the engine has converted the watermark for the loader. */
static void load_deltas(Fixture *fixture, const char *type, const char *first, const char *second)
{
    fixture_sqlf(fixture,
                 "CREATE TABLE {etl.mark} (v %s); INSERT INTO {dim.t} VALUES (1, '%s');"
                 "INSERT INTO {etl.mark} SELECT MAX(d) FROM {dim.t};"
                 "SELECT v INTO {etl.kept} FROM {etl.mark}; INSERT INTO {dim.t} VALUES (2, '%s');"
                 "UPDATE {etl.mark} SET v = (SELECT MAX(d) FROM {dim.t})",
                 type, first, second);
}

static void expect_rewound(Fixture *fixture)
{
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {etl.mark} m JOIN {etl.kept} k ON k.v = m.v",
                        "1");
}

static Fixture *zoned_deltas(const char *database, const char *loader)
{
    Fixture *fixture = table_with("job int, d {zoned}", BATCH MARK);
    set_zones(fixture, database, loader);
    load_deltas(fixture, "{time}", "2025-07-01 10:00:00 -04:00", "2025-12-01 16:00:00 -05:00");
    return fixture;
}

START_TEST(a_watermark_is_converted_as_the_loader_did)
{
    static const char *const zones[][2] = {{"America/New_York", "America/New_York"},
                                           {"America/New_York", "UTC"},
                                           {"asia/kolkata", "Asia/Kolkata"},
                                           {"-3", "-3"},
                                           {"+03:00", "+03:00"}};
    g_autoptr(Fixture) fixture = zoned_deltas(zones[_i][0], zones[_i][1]);
    expect_rewound(fixture);
}
END_TEST

START_TEST(a_loader_in_a_zone_of_its_own_needs_the_setting)
{
    g_autoptr(Fixture) fixture = zoned_deltas("UTC", "America/New_York");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "-05:00, so set timezone");
    fixture_config(fixture, NEW_YORK "tables = ({ match = \"t\"; " BATCH MARK " });");
    expect_rewound(fixture);
}
END_TEST

START_TEST(a_setting_does_not_outvote_the_data)
{
    g_autoptr(Fixture) fixture = zoned_deltas("UTC", "UTC");
    set_rule(fixture, BATCH MARK NEW_YORK);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "look like UTC");
}
END_TEST

/* As a loader writes it with AT TIME ZONE, or in its own code. */
START_TEST(a_watermarks_offset_is_not_carried_across_a_clock_change)
{
    static const struct {
        const char *kept, *mark;
        bool is_open;
    } cases[] = {
        {"2025-11-01 11:00:00", "2025-11-01 11:00:00 -04:00", true},
        {"2025-11-02 01:30:00", "2025-11-02 01:30:00 -04:00", false},
        {"2025-12-01 09:00:00", "2025-12-01 09:00:00 -05:00", false},
    };
    g_autoptr(Fixture) fixture =
        table_with("job int, d {time}", _i == 1 ? BATCH MARK NEW_YORK : BATCH MARK);
    fixture_sqlf(fixture,
                 "INSERT INTO {dim.t} VALUES (1, '%s'), (2, '2025-12-01 16:00:00');"
                 "CREATE TABLE {etl.mark} (v {zoned}); CREATE TABLE {etl.kept} (v {zoned});"
                 "INSERT INTO {etl.mark} VALUES ('2025-12-01 16:00:00 -05:00');"
                 "INSERT INTO {etl.kept} VALUES ('%s')",
                 cases[_i].kept, cases[_i].mark);
    if (cases[_i].is_open) {
        fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "may be -05:00 or");
        set_rule(fixture, BATCH MARK NEW_YORK);
    }
    expect_rewound(fixture);
}
END_TEST

START_TEST(only_the_databases_zone_speaks_for_a_loader_that_shows_none)
{
    g_autoptr(Fixture) fixture = zoned_deltas("America/New_York", "America/New_York");
    fixture_sql(fixture, "UPDATE {etl.mark} SET v = v + interval '7 minutes'");
    g_setenv("PGTZ", "Asia/Tokyo", TRUE);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "assumed-zone", "America/New_York");
    ck_assert_ptr_nonnull(strstr(plan->script, "= '2025-07-01 10:00:00'"));

    fixture_sqlf(fixture, "CREATE ROLE %s LOGIN; ALTER ROLE %s SET timezone = 'Europe/Paris'",
                 fixture->name, fixture->name);
    fixture_close(fixture);
    g_autoptr(Plan) with_reader = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_unblocked(with_reader->checks);
    fixture_sqlf(fixture, "GRANT INSERT ON {dim.t} TO %s", fixture->name);
    fixture_close(fixture);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "or Europe/Paris");

    fixture_sqlf(fixture, "ALTER ROLE %s RESET timezone; ALTER DATABASE %s RESET timezone",
                 fixture->name, fixture->name);
    fixture_close(fixture);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "does not show");
}
END_TEST

/* The load that only closed a row could be the next one, as a clock six hours west shows it. */
START_TEST(a_setting_settles_what_chance_leaves_open)
{
    g_autoptr(Fixture) fixture = table_with("k int, vf {zoned}, vt {time}", VALIDITY);
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (1, '2025-07-01 14:00:00Z', "
                         "'2025-07-02 10:00:00'), (2, '2025-07-02 16:00:00Z', NULL)");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary", "set timezone");
    set_rule(fixture, VALIDITY NEW_YORK);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT COUNT(*), COUNT(vt) FROM {dim.t}", "1|1");
}
END_TEST

START_TEST(a_watermark_is_rounded_to_its_own_type)
{
    const char *const types[][2] = {
        {"{time}", fixture_pick("", "timestamp(0)", "datetime")},
        {fixture_pick("", "timestamp(3)", "datetime"), "{time}"},
    };
    g_autofree char *columns = g_strconcat("job int, d ", types[_i][0], NULL);
    g_autoptr(Fixture) fixture = table_with(columns, BATCH MARK);
    load_deltas(fixture, types[_i][1],
                _i == 0 ? "2025-07-01T10:00:00.701900" : "2025-07-01T10:00:00.703",
                "2025-07-01T16:00:00.307");
    expect_rewound(fixture);
    fixture_do(fixture, REQUEST(ACTION_UNDO));
}
END_TEST

START_TEST(source_times_of_both_kinds_find_their_successors)
{
    g_autoptr(Fixture) fixture = table_with("k int, vf {zoned}, vt {time}, seen {time}",
                                            VALIDITY "loaded_at = \"seen\"; key = \"k\";");
    set_zones(fixture, "CET", "CET");
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES"
                         "(1, '2025-01-01 10:00:00 +01:00', '2025-07-01 10:00:00', '2025-08-01'),"
                         "(1, '2025-07-01 10:00:00 +02:00', NULL, '2025-08-02')");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT COUNT(*), COUNT(vt) FROM {dim.t}", "1|0");
}
END_TEST

START_TEST(a_reopened_row_ends_where_the_loader_looks_for_it)
{
    static const char *const opens[] = {"9999-12-31", "9999-12-31 23:59:59"};
    const char *open = opens[_i % 2];
    g_autofree char *settings = g_strdup_printf(VALIDITY "open = \"%s\";", open);
    g_autoptr(Fixture) fixture = table_with("k int, vf {zoned}, vt {zoned}", settings);
    set_zones(fixture, "America/New_York", "America/New_York");
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (1, '2025-01-01 10:00', '2025-01-02 10:00')");
    if (_i < 2)
        fixture_sqlf(fixture, "INSERT INTO {dim.t} VALUES (1, '2025-01-02 10:00', '%s')", open);
    fixture_do(fixture, ROLLBACK(.last = 1));
    g_autofree char *query = g_strdup_printf("SELECT vt = '%s' FROM {dim.t}", open);
    fixture_expect_rows(fixture, query, "t");
}
END_TEST

START_TEST(a_typed_zone_is_converted_to_the_loaders)
{
    g_autoptr(Fixture) fixture = table_with("job {time}", BATCH NEW_YORK);
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES ('2025-07-01 10:00:00'), "
                         "('2025-07-01 12:00:00'), ('2025-07-01 16:00:00')");
    fixture_do(fixture, ROLLBACK(.to = TEXT("2025-07-01 15:00:00Z")));
    fixture_expect_table(fixture, TABLE, "2025-07-01 10:00:00\n");
}
END_TEST

START_TEST(a_serial_id_is_a_witness_where_ids_have_no_sure_order)
{
    static const struct {
        const char *type, *values, *to;
        bool blocks;
    } cases[] = {
        {"{text}", "('31122025'), ('01012026'), ('02012026')", NULL, true},
        {"{text}", "('7.9'), ('7.9'), ('7.10'), ('7.11')", NULL, true},
        {"{time}", "('2025-10-26 02:45:00'), ('2025-10-26 02:15:00')", NULL, true},
        {"{text}", "('2'), ('1'), ('3')", "2", true},
        {"{text}", "('2'), ('1'), ('3')", NULL, false},
        {"{text}", "('2'), ('1'), ('2'), ('1')", NULL, false},
        {"int", "(2), (1)", NULL, false},
        {"{time}", "('2025-07-16 14:45:00'), ('2025-07-16 14:15:00')", NULL, false},
    };
    g_autofree char *columns = g_strconcat("id {identity}, job ", cases[_i].type, NULL);
    g_autoptr(Fixture) fixture = table_with(columns, BATCH);
    fixture_sqlf(fixture, "INSERT INTO {dim.t} (job) VALUES %s", cases[_i].values);
    const Request *request = ROLLBACK(.to = TEXT(cases[_i].to), .last = cases[_i].to == NULL);
    if (cases[_i].blocks)
        fixture_expect_blocked(fixture, request, "ambiguous-boundary", "By id, the load");
    else
        fixture_do(fixture, request);
    if (_i == 0) {
        fixture_do(fixture,
                   REQUEST(ACTION_BACKOUT, .tables = LIST(TABLE), .load = TEXT("02012026")));
        fixture_expect_table(fixture, TABLE, "1|31122025\n2|01012026\n");
    }
}
END_TEST

START_TEST(every_digit_of_a_load_id_counts)
{
    const char *real = fixture_pick("REAL", "double precision", "float");
    const char *const cases[][3] = {
        {real, "1766900000.123456", "1766900000.123457"},
        {real, "0.00001", "1.5e18"},
        {fixture_pick("INTEGER", real, real), "1766900000.1234562", "1766900000.1234565"},
        {fixture_pick("", real, real), "1766900000.123456", "1766900000.123457"},
    };
    g_autofree char *columns = g_strconcat("k int, job ", cases[_i][0], NULL);
    g_autoptr(Fixture) fixture = table_with(columns, BATCH);
    fixture_sqlf(fixture, "INSERT INTO {dim.t} VALUES (1, %s), (2, %s)", cases[_i][1],
                 cases[_i][2]);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT k FROM {dim.t}", "1");
}
END_TEST

/* Babelfish's GETDATE() keeps every millisecond, where SQL Server rounds to its ticks. */
START_TEST(a_datetime_between_two_ticks_is_a_stamp)
{
    g_autoptr(Fixture) fixture = table_with("k int, vf datetime, vt datetime", VALIDITY);
    fixture_sql(fixture,
                "INSERT INTO {dim.t} VALUES (1, '2025-07-01T10:00:00.001', NULL);"
                "INSERT INTO {dim.t} VALUES (2, CAST('2025-07-02 10:00:00.0019' AS "
                "datetime2), NULL); DECLARE @now datetime = GETDATE();"
                "UPDATE {dim.t} SET vt = @now; INSERT INTO {dim.t} VALUES (1, @now, NULL)");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT COUNT(*), COUNT(vt) FROM {dim.t}", "2|0");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT k FROM {dim.t}", "1");
}
END_TEST

START_TEST(a_literal_has_its_columns_type)
{
    const char *const cases[][4] = {
        {"{binary}", "{x:00ab}", "{x:00ac}", fixture_pick("X'00AC'", "decode('00ac'", "(0x00")},
        {"varchar(9)", "'B1'", "'B2'", "('B2')"},
        {"varchar(9)", "{N}'é1'", "{N}'é2'", fixture_pick("('é2')", "('é2')", "(N'é2')")},
    };
    g_autofree char *columns = g_strconcat("k int, seen {time}, job ", cases[_i][0], NULL);
    g_autoptr(Fixture) fixture = table_with(columns, BATCH "loaded_at = \"seen\";");
    fixture_sqlf(fixture, "INSERT INTO {dim.t} VALUES (1, '2025-07-01', %s), (2, '2025-07-02', %s)",
                 cases[_i][1], cases[_i][2]);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_ptr_nonnull(strstr(plan->script, cases[_i][3]));
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "SELECT k FROM {dim.t}", "1");
}
END_TEST

START_TEST(a_key_without_a_time_goes_with_its_last_row)
{
    g_autoptr(Fixture) fixture =
        table_with("k int, vf {date}, vt {date}",
                   VALIDITY "key = \"k\"; surrogates = { table = \"etl.keys\"; key = \"h\"; };");
    fixture_sql(fixture,
                "CREATE TABLE {etl.keys} (h int); INSERT INTO {etl.keys} VALUES (1), (2),"
                "(3), (9); INSERT INTO {dim.t} VALUES (1, '2025-07-01', '2025-07-03'),"
                "(1, '2025-07-03', NULL), (2, '2025-07-03', NULL), (3, '2025-07-06', NULL)");
    fixture_do(fixture, ROLLBACK(.last = 2));
    fixture_expect_table(fixture, "etl.keys", "1\n9\n");
    fixture_do(fixture, ROLLBACK(.to = TEXT("2025-07-03")));
    fixture_expect_table(fixture, "etl.keys", "1\n2\n9\n");
    fixture_do(fixture, REQUEST(ACTION_RESET, .tables = LIST(TABLE)));
    fixture_sql(fixture,
                "INSERT INTO {dim.t} VALUES (1, '2025-08-01', NULL), (2, '2025-08-02', NULL)");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "outlast a reset");
}
END_TEST

START_TEST(a_rule_that_matches_nothing_is_reported_where_it_could_belong)
{
    g_autoptr(Fixture) fixture = table_with("d int, valid_from {date}, valid_to {date}", "");
    fixture_sql(fixture,
                "INSERT INTO {dim.t} VALUES (1, '2025-07-01', NULL), (2, '2025-07-02', NULL)");
    fixture_rules(fixture,
                  "{ match = \"elsewhere\"; " BATCH " }, { match = \"dim.tt\"; " MARK " }");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "unused-rule", "dim.tt");
    g_autoptr(GPtrArray) unused = rules_unused(plan->catalog, fixture->options.profile);
    ck_assert_uint_eq(unused->len, 2);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("values");
    fixture_add(suite, a_watermark_is_converted_as_the_loader_did, 5, ON_POSTGRESQL);
    fixture_add(suite, a_watermark_is_converted_as_the_loader_did, 1, ON_SQLSERVER);
    fixture_add(suite, a_loader_in_a_zone_of_its_own_needs_the_setting, 1, ON_POSTGRESQL);
    fixture_add(suite, a_setting_does_not_outvote_the_data, 1, ON_POSTGRESQL);
    fixture_add(suite, a_watermarks_offset_is_not_carried_across_a_clock_change, 3,
                ON_SQLITE | ON_SQLSERVER);
    fixture_add(suite, only_the_databases_zone_speaks_for_a_loader_that_shows_none, 1,
                ON_POSTGRESQL);
    fixture_add(suite, a_setting_settles_what_chance_leaves_open, 1, ON_SQLITE);
    fixture_add(suite, a_watermark_is_rounded_to_its_own_type, 2, ON_SERVERS);
    fixture_add(suite, source_times_of_both_kinds_find_their_successors, 1, ON_SERVERS);
    fixture_add(suite, a_reopened_row_ends_where_the_loader_looks_for_it, 4, ON_POSTGRESQL);
    fixture_add(suite, a_typed_zone_is_converted_to_the_loaders, 1, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_serial_id_is_a_witness_where_ids_have_no_sure_order, 8,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_serial_id_is_a_witness_where_ids_have_no_sure_order, 3, ON_SQLSERVER);
    fixture_add(suite, every_digit_of_a_load_id_counts, 4, ON_SQLITE);
    fixture_add(suite, every_digit_of_a_load_id_counts, 2, ON_SERVERS);
    fixture_add(suite, a_datetime_between_two_ticks_is_a_stamp, 1, ON_SQLSERVER);
    fixture_add(suite, a_literal_has_its_columns_type, 3, ON_ALL);
    fixture_add(suite, a_key_without_a_time_goes_with_its_last_row, 1, ON_ALL);
    fixture_add(suite, a_rule_that_matches_nothing_is_reported_where_it_could_belong, 1, ON_SQLITE);
    return fixture_run(suite);
}
