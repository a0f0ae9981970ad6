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
        "CREATE TABLE {raw._dlt_pipeline_state} (_dlt_load_id {text});"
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
    fixture_sql(fixture, "INSERT INTO {raw._dlt_pipeline_state} VALUES ('" DLT_2 "')");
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
    fixture_add(suite, dlt_tables_are_read_from_their_schema, 1, ON_ALL);
    fixture_add(suite, a_dimension_is_known_by_its_customary_names, 1, ON_ALL);
}
