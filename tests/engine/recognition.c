/* Small dbt, dlt and Kimball tables, which need no config on any engine. */
#include "catalog/layout.h"
#include "engine/sample.h"
#include "engine/suites.h"

/* 2025-03-01 and 2025-03-02, at 02:00 UTC. */
#define DLT_1 "1740794400.123456"
#define DLT_2 "1740880800.5"

static void expect_loader(Fixture *fixture, const char *table, const char *loader)
{
    const Layout *layout = fixture_table(fixture, table)->layout;
    ck_assert_str_eq(layout != NULL ? layout_name(layout) : "none", loader);
}

START_TEST(a_dbt_snapshot_is_exact_unless_it_holds_source_time)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {snap.checked} (id int, DBT_VALID_FROM {time}, DBT_VALID_TO {time});"
                "INSERT INTO {snap.checked} VALUES (1, '" LOAD_1 "', '" LOAD_2 "'), "
                "(1, '" LOAD_2 "', NULL);"
                "CREATE TABLE {snap.timed} (id int, updated {time}, seen {time}, "
                "dbt_valid_from {time}, dbt_valid_to {time});"
                "INSERT INTO {snap.timed} VALUES "
                "(1, '2025-01-05 00:00:00', '" LOAD_1
                "', '2025-01-05 00:00:00', '2025-01-09 00:00:00'), "
                "(1, '2025-01-09 00:00:00', '" LOAD_2 "', '2025-01-09 00:00:00', NULL)");
    expect_loader(fixture, "snap.checked", "dbt");
    expect_round_trip(fixture, ROLLBACK_OF("snap.checked", .last = 1), "snap.checked",
                      "1|" LOAD_1 "|NULL\n");
    fixture_expect_blocked(fixture, ROLLBACK_OF("snap.timed", .last = 1), "source-time", "updated");
    fixture_rules(fixture, "{ match = \"snap.timed\"; loaded_at = \"seen\"; key = [\"id\"]; }");
    expect_round_trip(fixture, ROLLBACK_OF("snap.timed", .last = 1), "snap.timed",
                      "1|2025-01-05 00:00:00|" LOAD_1 "|2025-01-05 00:00:00|NULL\n");
}
END_TEST

/* Two keys that change once each, with dbt's own columns under these four names. */
static void create_snapshot(Fixture *fixture, const char *names, const char *const *rows)
{
    g_auto(GStrv) name = g_strsplit(names, " ", -1);
    fixture_sqlf(fixture,
                 "CREATE TABLE {snap.s} (id int, created {time}, updated {time}, epoch bigint, "
                 "%s {text}, %s {time}, %s {time}, %s {time})",
                 name[0], name[1], name[2], name[3]);
    for (int i = 0; i < 4; i++) {
        g_autofree char *end = i < 2 ? g_strdup_printf("'%s'", rows[i + 2]) : g_strdup("NULL");
        static const char *const sources[] = {
            "'2025-01-05 10:11:12.5', NULL, 1736071872500",
            "'2025-01-05 10:11:12.5', NULL, 1736071872500",
            "'2025-01-05 10:11:12.5', '2025-01-09 13:14:15.25', 1736428455250",
            "'2025-01-05 10:11:12.5', '2025-01-11 16:17:18.75', 1736612238750"};
        fixture_sqlf(fixture,
                     "INSERT INTO {snap.s} VALUES (%d, %s, '0123456789abcdef0123456789abcde%d', "
                     "'%s', '%s', %s)",
                     i % 2, sources[i], i, rows[i], rows[i], end);
    }
}

static const char *const snapshot_names[] = {
    "dbt_scd_id dbt_updated_at dbt_valid_from dbt_valid_to",
    "dbt_scd_id changed dbt_valid_from dbt_valid_to",
    "dbt_scd_id dbt_updated_at valid_from valid_to",
    "version changed valid_from valid_to",
    "version changed born died",
};

static Fixture *snapshot_new(int names, const char *const *starts)
{
    Fixture *fixture = fixture_new();
    create_snapshot(fixture, snapshot_names[names], starts);
    if (strstr(snapshot_names[names], "born") != NULL)
        fixture_rules(fixture,
                      "{ match = \"snap.s\"; valid_from = \"born\"; valid_to = \"died\"; }");
    return fixture;
}

#define STARTS(first, second, third) ((const char *const[]){first, first, second, third})

START_TEST(a_snapshot_of_run_times_is_exact_under_any_names)
{
    g_autoptr(Fixture) fixture = snapshot_new(_i, STARTS(LOAD_1, LOAD_2, LOAD_3));
    fixture_do(fixture, ROLLBACK_OF("snap.s", .last = 1));
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {snap.s}", "3");
}
END_TEST

START_TEST(source_time_is_found_under_any_names)
{
    g_autoptr(Fixture) fixture = snapshot_new(
        _i, STARTS("2025-01-05 10:11:12.5", "2025-01-09 13:14:15.25", "2025-01-11 16:17:18.75"));
    fixture_expect_blocked(fixture, ROLLBACK_OF("snap.s", .last = 1), "source-time", "updated");
}
END_TEST

START_TEST(source_time_is_found_behind_an_expression)
{
    static const char *const starts[][4] = {
        {"2025-01-05 10:11:12", "2025-01-09 13:14:15", "2025-01-11 16:17:18", "updated"},
        {"2025-01-05 10:11:13", "2025-01-09 13:14:15", "2025-01-11 16:17:19", "updated"},
        {"2025-01-05 00:00:00", "2025-01-09 00:00:00", "2025-01-11 00:00:00", "updated"},
        {"2025-01-05 10:00:00", "2025-01-09 13:00:00", "2025-01-11 16:00:00", "updated"},
        {"2025-01-05 15:41:12.5", "2025-01-09 18:44:15.25", "2025-01-11 21:47:18.75", "updated"},
        {"2025-01-05 10:11:12.5", "2025-01-09 13:14:15.25", "2025-01-11 16:17:18.75", "epoch"},
    };
    g_autoptr(Fixture) fixture =
        snapshot_new(0, STARTS(starts[_i][0], starts[_i][1], starts[_i][2]));
    if (g_str_equal(starts[_i][3], "epoch"))
        fixture_sql(fixture, "UPDATE {snap.s} SET created = NULL, updated = NULL");
    fixture_expect_blocked(fixture, ROLLBACK_OF("snap.s", .last = 1), "source-time", starts[_i][3]);
}
END_TEST

static const char *const spellings[][2] = {
    {"05/01/2025 16:17:18", "2025-01-05 16:17:18"},
    {"1/5/2025 4:17 PM", "2025-01-05 16:17:00"},
    {"5.1.25, 12:17:18 a.m.", "2025-01-05 00:17:18"},
    {"05JAN2025:16:17:18.25", "2025-01-05 16:17:18.25"},
    {"Jan  5 2025  4:17:18:250PM", "2025-01-05 16:17:18.25"},
    {"Sun Jan 05 16:17:18 +0100 2025", "2025-01-05 15:17:18"},
    {"Sun, 05 Jan 2025 16:17:18 GMT", "2025-01-05 16:17:18"},
    {"2025-01-05-16.17.18.250000", "2025-01-05 16:17:18.25"},
    {"05012025 161718", "2025-01-05 16:17:18"},
    {"5 Oktober 2024", "2024-10-05 00:00:00"},
    {"/Date(1736093838250)/", "2025-01-05 16:17:18.25"},
};

START_TEST(source_time_is_found_behind_any_spelling)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {snap.s} (changed {text}, dbt_valid_from {time}, dbt_valid_to {time})");
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        fixture_sqlf(fixture,
                     "INSERT INTO {snap.s} VALUES ('%1$s', '%2$s', NULL), ('%1$s', '%2$s', NULL)",
                     spellings[i][0], spellings[i][1]);
    fixture_expect_blocked(fixture, ROLLBACK_OF("snap.s", .last = 1), "source-time",
                           "a copy of changed");

    fixture_sql(fixture,
                "DELETE FROM {snap.s}; INSERT INTO {snap.s} VALUES ('28/02/2025 16:17:18', '" LOAD_1
                "', NULL),"
                " ('01/03/2025 01:59:10', '" LOAD_1 "', NULL), ('02/03/2025', '" LOAD_2 "', NULL)");
    fixture_do(fixture, ROLLBACK_OF("snap.s", .last = 1));
}
END_TEST

START_TEST(rows_that_each_have_their_own_stamp_are_no_runs)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {snap.s} (changed {text}, dbt_valid_from {time}, dbt_valid_to {time});"
        "INSERT INTO {snap.s} VALUES ('5 jan 10.11', '2025-01-05 10:11:00', NULL),"
        " ('6 jan 9.30', '2025-01-06 09:30:00', NULL), ('8 jan 7.02', '2025-01-08 07:02:00', "
        "NULL)");
    fixture_expect_blocked(fixture, ROLLBACK_OF("snap.s", .last = 1), "source-time",
                           "of their own");
    fixture_sql(fixture, "INSERT INTO {snap.s} VALUES ('', '2025-01-05 10:11:00', NULL)");
    fixture_do(fixture, ROLLBACK_OF("snap.s", .last = 1));
}
END_TEST

static void create_dlt_dataset(Fixture *fixture)
{
    fixture_sql(
        fixture,
        "CREATE TABLE {raw._dlt_version} (schema_name {text}, inserted_at {time}, \"schema\" "
        "{long});"
        "INSERT INTO {raw._dlt_version} VALUES ('s', '" LOAD_1 "', '{\"tables\": {"
        "\"people\": {\"x-merge-strategy\": \"scd2\"}, \"people__tags\": {\"parent\": \"people\"}, "
        "\"events\": {\"write_disposition\": \"append\"}, "
        "\"merged\": {\"write_disposition\": \"merge\"}}}');"
        "CREATE TABLE {raw._dlt_loads} (load_id {text}, status int, inserted_at {time});"
        "INSERT INTO {raw._dlt_loads} VALUES ('" DLT_1 "', 0, '2025-03-01 02:00:09'), "
        "('" DLT_2 "', 0, '2025-03-02 02:00:09');"
        "CREATE TABLE {raw._dlt_pipeline_state} (_dlt_load_id {text}, created_at {time});"
        "CREATE TABLE {raw.people} (_dlt_id {text}, _dlt_valid_from {time}, _dlt_valid_to {time});"
        "INSERT INTO {raw.people} VALUES ('a', '" LOAD_1 "', '" LOAD_2 "'), ('b', '" LOAD_2
        "', NULL);"
        "CREATE TABLE {raw.people__tags} (_dlt_parent_id {text});"
        "INSERT INTO {raw.people__tags} VALUES ('a'), ('b'), ('b');"
        "CREATE TABLE {raw.events} (_dlt_load_id {text}); CREATE TABLE {raw.merged} (_dlt_load_id "
        "{text});"
        "INSERT INTO {raw.events} VALUES ('" DLT_1 "'), ('" DLT_2 "');"
        "INSERT INTO {raw.merged} VALUES ('" DLT_1 "'), ('" DLT_2 "')");
}

START_TEST(dlt_tables_are_read_from_their_schema)
{
    g_autoptr(Fixture) fixture = fixture_new();
    create_dlt_dataset(fixture);
    expect_loader(fixture, "raw.people", "dlt");
    expect_round_trip(fixture, ROLLBACK_OF("raw.people", .last = 1), "raw.people__tags", "a\n");
    expect_round_trip(fixture, ROLLBACK_OF("raw.events", .to = TEXT("2025-03-01 12:00")),
                      "raw.events", DLT_1 "\n");
    fixture_expect_blocked(fixture, ROLLBACK_OF("raw.merged", .last = 1), "not-history", "merge");
    fixture_sql(fixture, "INSERT INTO {raw._dlt_pipeline_state} VALUES ('" DLT_2 "', NULL)");
    fixture_expect_blocked(fixture, ROLLBACK_OF("raw.events", .last = 1), "loader-state", "cursor");
}
END_TEST

START_TEST(a_dlt_state_counts_for_every_load_of_its_run)
{
    g_autoptr(Fixture) fixture = fixture_new();
    create_dlt_dataset(fixture);
    fixture_sql(fixture,
                "INSERT INTO {raw._dlt_pipeline_state} VALUES "
                "('1740794399.5', '2025-03-01 02:00:03'), ('1740880900.5', '2025-03-02 02:01:43')");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK_OF("raw.events", .last = 1));
    expect_unblocked(plan->checks);
    fixture_sql(
        fixture,
        "INSERT INTO {raw._dlt_pipeline_state} VALUES ('1740880799.5', '2025-03-02 02:00:03')");
    fixture_expect_blocked(fixture, ROLLBACK_OF("raw.events", .last = 1), "loader-state", DLT_2);
    fixture_sql(fixture, "DELETE FROM {raw._dlt_loads} WHERE load_id = '" DLT_2 "'");
    fixture_expect_blocked(fixture, ROLLBACK_OF("raw.events", .last = 1), "loader-state", DLT_2);
}
END_TEST

START_TEST(a_dlt_cursor_without_a_stored_state_blocks)
{
    g_autoptr(Fixture) fixture = fixture_new();
    create_dlt_dataset(fixture);
    fixture_sql(fixture, "DROP TABLE {raw._dlt_pipeline_state};"
                         "UPDATE {raw._dlt_version} SET \"schema\" = '{\"tables\": {\"events\": "
                         "{\"columns\": {\"n\": {\"incremental\": true}}}}}'");
    fixture_expect_blocked(fixture, ROLLBACK_OF("raw.events", .last = 1), "loader-state", "cursor");
}
END_TEST

START_TEST(a_dimension_is_known_by_its_customary_names)
{
    static const char *const names[][3] = {{"RowStartDate", "RowEndDate", "RowIsCurrent"},
                                           {"Valid From", "Valid To", "Is Current"},
                                           {"effective_date", "expiration_date", "current_flag"}};
    g_autoptr(Fixture) fixture = fixture_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *table = g_strdup_printf("dim.names_%zu", i);
        fixture_sqlf(fixture,
                     "CREATE TABLE {%s} (\"%s\" {time}, \"%s\" {time}, \"%s\" char(1));"
                     "INSERT INTO {%s} VALUES ('" LOAD_1 "', '" LOAD_2 "', 'N'), "
                     "('" LOAD_2 "', '9999-12-31 00:00:00', 'Y')",
                     table, names[i][0], names[i][1], names[i][2], table);
        g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK_OF(table, .last = 1));
        expect_warning(plan->checks, "guessed-layout", "");
        fixture_apply(fixture, plan);
        fixture_expect_table(fixture, table, LOAD_1 "|9999-12-31 00:00:00|Y\n");
    }
    fixture_sql(fixture, "CREATE TABLE {dim.contract} (start_date {date}, end_date {date})");
    expect_loader(fixture, "dim.contract", "none");
}
END_TEST

void recognition_add(Suite *suite)
{
    fixture_add(suite, a_dbt_snapshot_is_exact_unless_it_holds_source_time, 1, ON_ALL);
    fixture_add(suite, a_snapshot_of_run_times_is_exact_under_any_names,
                G_N_ELEMENTS(snapshot_names), ON_ALL);
    fixture_add(suite, source_time_is_found_under_any_names, G_N_ELEMENTS(snapshot_names), ON_ALL);
    fixture_add(suite, source_time_is_found_behind_an_expression, 6, ON_ALL);
    fixture_add(suite, source_time_is_found_behind_any_spelling, 1, ON_ALL);
    fixture_add(suite, rows_that_each_have_their_own_stamp_are_no_runs, 1, ON_ALL);
    fixture_add(suite, a_dlt_state_counts_for_every_load_of_its_run, 1, ON_ALL);
    fixture_add(suite, a_dlt_cursor_without_a_stored_state_blocks, 1, ON_ALL);
    fixture_add(suite, dlt_tables_are_read_from_their_schema, 1, ON_ALL);
    fixture_add(suite, a_dimension_is_known_by_its_customary_names, 1, ON_ALL);
}
