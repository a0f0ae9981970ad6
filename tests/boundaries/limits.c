/* Tables at and past the stated limits, and large enough for the other scripts. */
#include "boundaries/suites.h"

#define COUNT_TO(most)                                                                             \
    "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < " #most ") "

START_TEST(a_column_of_more_than_a_million_values_holds_no_loads)
{
    g_autoptr(Fixture) fixture = edges_table("job int", COUNT_TO(1000001) "SELECT i FROM c", BATCH);
    fixture_expect_no_plan(fixture,
                           REQUEST(ACTION_BACKOUT, .tables = LIST("dim.t"), .load = TEXT("1")),
                           ERROR_USAGE, "1,000,000 different stamps");
}
END_TEST

START_TEST(a_long_list_of_dependents_says_that_it_is_cut)
{
    g_autoptr(Fixture) fixture = edges_table("job int", "VALUES (1), (2)", BATCH);
    for (int i = 0; i <= 200; i++)
        fixture_sqlf(fixture, "CREATE VIEW v%d AS SELECT * FROM {dim.t}", i);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "lineage-incomplete", "200");
    ck_assert_uint_eq(((const Target *)plan->targets->pdata[0])->dependents->len, 200);
}
END_TEST

START_TEST(a_large_table_is_scanned_once_unless_indexes_lead_to_the_rows)
{
    static const struct {
        const char *indexes;
        int last;
        bool gathers;
    } cases[] = {
        {"SELECT 1", 1, true},
        {"CREATE INDEX a ON {dim.t} (vf)", 1, true},
        {"CREATE INDEX a ON {dim.t} (vf); CREATE INDEX b ON {dim.t} (vt)", 1, false},
        {"SELECT 1", 20, false},
    };
    g_autoptr(Fixture) fixture =
        edges_table("k int, vf int, vt int",
                    COUNT_TO(100000) "SELECT i / 25, 20260101 + i % 25,"
                                     " NULLIF(20260102 + i % 25, 20260126) FROM c",
                    "valid_from = \"vf\"; valid_to = \"vt\"; end_offset = \"0\";");
    fixture_sql(fixture, cases[_i].indexes);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = cases[_i].last));
    ck_assert_int_eq(strstr(plan->script, "One scan gathers") != NULL, cases[_i].gathers);
    fixture_apply(fixture, plan);
    g_autofree char *expected = g_strdup_printf("%d|%d", (25 - cases[_i].last) * 4000, 4000);
    fixture_expect_rows(fixture, "SELECT COUNT(*), COUNT(*) - COUNT(vt) FROM {dim.t}", expected);
}
END_TEST

void limits_add(Suite *suite)
{
    fixture_add(suite, a_column_of_more_than_a_million_values_holds_no_loads, 1, ON_SQLITE);
    fixture_add(suite, a_long_list_of_dependents_says_that_it_is_cut, 1, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_large_table_is_scanned_once_unless_indexes_lead_to_the_rows, 4,
                ON_SQLITE | ON_POSTGRESQL);
}
