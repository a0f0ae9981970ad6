/* The named checks, and what accepting one does. */
#include "engine/sample.h"
#include "engine/suites.h"

START_TEST(a_read_only_connection_changes_nothing)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture->options.read_only = true;
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "read-only", "");
    fixture_expect_blocked(fixture, RESET_OF(CUSTOMER), "read-only", "");
    fixture_expect_no_plan(fixture, ROLLBACK(.last = 1, .accept = LIST("read-only")), ERROR_USAGE,
                           "cannot be accepted");
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));
}
END_TEST

START_TEST(a_login_is_told_which_rights_it_lacks)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autofree char *login = fixture_use_new_login(fixture);
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sqlf(fixture, "GRANT USAGE ON SCHEMA dim TO %s", login);
    fixture_sqlf(fixture, "GRANT SELECT, UPDATE ON {dim.customer} TO %s", login);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "permission", "lacks: DELETE");
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
    if (fixture->engine != ENGINE_POSTGRESQL)
        return;
    fixture_sqlf(fixture, "GRANT DELETE, INSERT ON {dim.customer} TO %s", login);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "permission", "CREATE ON DATABASE");
    fixture_sqlf(fixture, "GRANT CREATE ON DATABASE %s TO %s", fixture->name, login);
    expect_round_trip(fixture, ROLLBACK(.last = 1), CUSTOMER, sample_after_2);
    fixture_sql(fixture, "ALTER TABLE {dim.customer} ENABLE ROW LEVEL SECURITY;"
                         "CREATE POLICY most ON {dim.customer} USING (code < 4)");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "permission", "BYPASSRLS");
}
END_TEST

START_TEST(one_blocker_is_accepted_by_name_and_recorded)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_expect_blocked(fixture, ROLLBACK(.last = 3), "empties-table", "reset");
    fixture_expect_blocked(fixture,
                           ROLLBACK(.to = TEXT("2024-01-01"), .accept = LIST("references")),
                           "empties-table", "");
    fixture_expect_no_plan(fixture, ROLLBACK(.last = 3, .accept = LIST("all")), ERROR_USAGE,
                           "No blocker is named");
    expect_round_trip(fixture, ROLLBACK(.last = 3, .accept = LIST("empties-table", "references")),
                      CUSTOMER, "");
    fixture_expect_rows(fixture,
                        "SELECT accepted FROM {loadrewind.actions} WHERE kind = 'rollback'",
                        "empties-table");
}
END_TEST

START_TEST(damage_blocks_only_where_it_would_stay)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture,
                "INSERT INTO {dim.customer} (code, name, born) VALUES (3, 'Cy', '" LOAD_3 "')");
    sample_change(fixture, LOAD_4, 1, "Annie");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "broken-result", "keys: 1");
    fixture_do(fixture, ROLLBACK(.last = 2));
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
}
END_TEST

START_TEST(a_watermark_in_an_unknown_format_is_left_to_the_user)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "CREATE TABLE {etl.mark} (mark {text});"
                         "INSERT INTO {etl.mark} VALUES ('3 March 2025')");
    fixture_rules(fixture, CUSTOMER_RULE("watermark = { delta = [\"born\"]; table = \"etl.mark\"; "
                                         "value = \"mark\"; };"));
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "3 March 2025");
    fixture_do(fixture, ROLLBACK(.last = 1, .accept = LIST("loader-state")));
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
    fixture_expect_table(fixture, "etl.mark", "3 March 2025\n");
}
END_TEST

/* Without a log, a key stamped between two loads may be either's. Its hash tells, if it is used. */
START_TEST(a_surrogate_key_between_two_loads_goes_by_its_hash)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {ODS.T} (\"KeyHash\" {binary}, \"ETL_Date\" {time}, \"ETL_EndDate\" {time});"
        "INSERT INTO {ODS.T} VALUES ({x:01}, '" LOAD_1 "', '2999-01-01'), "
        "({x:02}, '" LOAD_2 "', '2999-01-01');"
        "CREATE TABLE {LoadManagement.SurrogateKeys} "
        "(\"hashKey\" {binary}, \"TableName\" {text}, \"AddedAt\" {time});"
        "INSERT INTO {LoadManagement.SurrogateKeys} VALUES "
        "({x:01}, 'T', '2025-03-01 02:00:05'), ({x:02}, 'T', '2025-03-02 01:59:55')");
    expect_round_trip(fixture, ROLLBACK_OF("ODS.T", .last = 1), "LoadManagement.SurrogateKeys",
                      "01|T|2025-03-01 02:00:05\n");
    fixture_sql(fixture, "INSERT INTO {LoadManagement.SurrogateKeys} "
                         "VALUES ({x:03}, 'T', '2025-03-01 12:00:00')");
    fixture_expect_blocked(fixture, ROLLBACK_OF("ODS.T", .last = 1), "loader-state",
                           "between two loads");
}
END_TEST

START_TEST(a_temporal_table_is_refused)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {dim.customer} (code int PRIMARY KEY, "
                         "born datetime2 GENERATED ALWAYS AS ROW START, "
                         "died datetime2 GENERATED ALWAYS AS ROW END, "
                         "PERIOD FOR SYSTEM_TIME (born, died)) WITH (SYSTEM_VERSIONING = ON)");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    fixture_expect_blocked(fixture, RESET_OF(CUSTOMER), "not-history", "temporal");
}
END_TEST

void blockers_add(Suite *suite)
{
    fixture_add(suite, a_read_only_connection_changes_nothing, 1, ON_ALL);
    fixture_add(suite, a_login_is_told_which_rights_it_lacks, 1, ON_SERVERS);
    fixture_add(suite, one_blocker_is_accepted_by_name_and_recorded, 1, ON_ALL);
    fixture_add(suite, damage_blocks_only_where_it_would_stay, 1, ON_ALL);
    fixture_add(suite, a_watermark_in_an_unknown_format_is_left_to_the_user, 1, ON_ALL);
    fixture_add(suite, a_surrogate_key_between_two_loads_goes_by_its_hash, 1, ON_ALL);
    fixture_add_for_microsoft(suite, a_temporal_table_is_refused,
                              "Babelfish has no temporal tables");
}
