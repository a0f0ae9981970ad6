/* The ways in which history tables mark and date their versions, each with its right answer. */
#include "engine/sample.h"
#include "engine/suites.h"

/* Literals. Key 1 changes in the second load and again in the third; key 2 stays open. */
typedef struct {
    const char *type;
    const char *starts[3];
    const char *ends[2];
    const char *open;
    const char *flag_type;
    const char *flags[2]; /* closed, open */
    const char *offset;
} Convention;

#define TIMES                                                                                      \
    "{time}",                                                                                      \
    {                                                                                              \
        "'" LOAD_1 "'", "'" LOAD_2 "'", "'" LOAD_3 "'"                                             \
    }
#define SAME_ENDS                                                                                  \
    {                                                                                              \
        "'" LOAD_2 "'", "'" LOAD_3 "'"                                                             \
    }
#define DAYS                                                                                       \
    "{date}",                                                                                      \
    {                                                                                              \
        "'2025-02-27'", "'2025-02-28'", "'2025-03-01'"                                             \
    }

static const Convention conventions[] = {
    {TIMES, SAME_ENDS, "NULL", "int", {"0", "1"}, NULL},
    {TIMES, SAME_ENDS, "'9999-12-31'", "char(1)", {"'N'", "'Y'"}, NULL},
    {TIMES, SAME_ENDS, "'9999-12-31 23:59:59.999'", "char(1)", {"'n'", "'y'"}, NULL},
    {TIMES, SAME_ENDS, "'2999-01-01'", "{bit}", {"{false}", "{true}"}, NULL},
    {TIMES, SAME_ENDS, "'2199-12-31'", "{text}", {"'false'", "'true'"}, NULL},
    {TIMES, SAME_ENDS, "NULL", "int", {"NULL", "1"}, NULL},
    {TIMES,
     {"'2025-03-02 01:59:59.5'", "'2025-03-03 01:59:59.25'"},
     "NULL",
     "int",
     {"0", "1"},
     "-1 second"},
    {TIMES,
     {"'2025-03-02 02:00:00.499'", "'2025-03-03 02:00:00.249'"},
     "NULL",
     "int",
     {"0", "1"},
     "-1 ms"},
    {DAYS, {"'2025-02-28'", "'2025-03-01'"}, "'9999-12-31'", "int", {"0", "1"}, NULL},
    {DAYS, {"'2025-02-27'", "'2025-02-28'"}, "'9999-12-31'", "int", {"0", "1"}, "-1 day"},
    {"int",
     {"20250227", "20250228", "20250301"},
     {"20250227", "20250228"},
     "99991231",
     "int",
     {"0", "1"},
     "-1 day"},
};

static void insert(Fixture *fixture, const char *table, const Convention *way, int code, int load)
{
    fixture_sqlf(fixture, "INSERT INTO {%s} VALUES (%d, %s, %s, %s)", table, code,
                 way->starts[load], way->open, way->flags[1]);
}

static void change(Fixture *fixture, const char *table, const Convention *way, int load)
{
    fixture_sqlf(fixture, "UPDATE {%s} SET died = %s, alive = %s WHERE code = 1 AND born = %s",
                 table, way->ends[load - 1], way->flags[0], way->starts[load - 1]);
    insert(fixture, table, way, 1, load);
}

static void set_rule(Fixture *fixture, const char *offset)
{
    g_autofree char *rule =
        g_strdup_printf("{ match = \"dim.*\"; valid_from = \"born\"; valid_to = \"died\"; "
                        "current = \"alive\"; key = [\"code\"]; end_offset = \"%s\"; }",
                        offset != NULL ? offset : "0");
    fixture_rules(fixture, rule);
}

/* Returns the dump after the second load. */
static char *load_table(Fixture *fixture, const char *table, const Convention *way)
{
    fixture_sqlf(fixture, "CREATE TABLE {%s} (code int, born %s, died %s, alive %s)", table,
                 way->type, way->type, way->flag_type);
    insert(fixture, table, way, 1, 0);
    insert(fixture, table, way, 2, 0);
    change(fixture, table, way, 1);
    char *dump = fixture_dump(fixture, table);
    change(fixture, table, way, 2);
    return dump;
}

/* One test for all, as a new session costs seconds on some servers. */
START_TEST(a_reopened_row_gets_the_tables_own_values)
{
    g_autoptr(Fixture) fixture = fixture_new();
    set_rule(fixture, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(conventions); i++) {
        const Convention *way = &conventions[i];
        g_autofree char *table = g_strdup_printf("dim.convention_%zu", i);
        g_autofree char *expected = load_table(fixture, table, way);
        if (way->offset != NULL || (i > 0 && conventions[i - 1].offset != NULL))
            set_rule(fixture, way->offset);
        fixture_do(fixture, ROLLBACK_OF(table, .last = 1));
        fixture_expect_table(fixture, table, expected);
    }
}
END_TEST

START_TEST(an_offset_that_no_rule_states_blocks)
{
    g_autoptr(Fixture) fixture = fixture_new();
    set_rule(fixture, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(conventions); i++) {
        if (conventions[i].offset == NULL)
            continue;
        g_autofree char *table = g_strdup_printf("dim.convention_%zu", i);
        g_autofree char *advice = g_strdup_printf("end_offset = \"%s\"", conventions[i].offset);
        g_free(load_table(fixture, table, &conventions[i]));
        fixture_expect_blocked(fixture, ROLLBACK_OF(table, .last = 1), "ambiguous-boundary",
                               advice);
    }
}
END_TEST

START_TEST(a_load_may_only_close_rows)
{
    g_autoptr(Fixture) fixture = sample_new();
    for (int code = 1; code <= 3; code++)
        sample_change(fixture, LOAD_4, code, NULL);
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_str_eq(timeline->last->time, LOAD_4);
    ck_assert_int_eq(timeline->last->inserted, 0);
    ck_assert_int_eq(timeline->last->closed, 3);
    expect_round_trip(fixture, ROLLBACK(.last = 1), CUSTOMER, sample_after_3);

    /* The journal remembers the marker, so the table that has none must be one it never saw. */
    sample_change(fixture, LOAD_4, 4, NULL);
    fixture_sql(fixture, "DELETE FROM {loadrewind.actions}");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary", "Set open");
    fixture_rules(fixture, CUSTOMER_RULE("open = \"NULL\";"));
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
}
END_TEST

START_TEST(undated_first_versions_need_a_load_time)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {dim.customer} (code int, born {time}, died {time}, seen {time});"
                "INSERT INTO {dim.customer} VALUES "
                "(1, '1900-01-01 00:00:00', '" LOAD_2 "', '" LOAD_1 "'), "
                "(1, '" LOAD_2 "', NULL, '" LOAD_2 "'), (2, '1900-01-01 00:00:00', NULL, '" LOAD_2
                "');"
                "CREATE TABLE {dim.nulls} (code int, born {time}, died {time}, seen {time});"
                "INSERT INTO {dim.nulls} VALUES (1, NULL, '" LOAD_2 "', '" LOAD_1 "'), "
                "(1, '" LOAD_2 "', NULL, '" LOAD_2 "'), (2, NULL, NULL, '" LOAD_2 "')");
    fixture_rules(fixture, "{ match = \"dim.*\"; valid_from = \"born\"; valid_to = \"died\"; }");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary",
                           "loaded_at = \"seen\"");
    fixture_expect_blocked(fixture, ROLLBACK_OF("dim.nulls", .last = 1), "ambiguous-boundary",
                           "loaded_at");
    fixture_rules(fixture, "{ match = \"dim.*\"; valid_from = \"born\"; valid_to = \"died\"; "
                           "key = [\"code\"]; loaded_at = \"seen\"; }");
    expect_round_trip(fixture, ROLLBACK(.last = 1), CUSTOMER,
                      "1|1900-01-01 00:00:00|NULL|" LOAD_1 "\n");
    fixture_do(fixture, ROLLBACK_OF("dim.nulls", .last = 1, .no_undo = true));
    fixture_expect_table(fixture, "dim.nulls", "1|NULL|NULL|" LOAD_1 "\n");
}
END_TEST

START_TEST(a_ghost_row_is_no_load_and_stays)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_change(fixture, "9999-12-31 00:00:00", -1, "ghost");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_uint_eq(timeline->loads->len, 3);
    g_autofree char *expected =
        g_strconcat(sample_after_2, "7|-1|ghost|9999-12-31 00:00:00|NULL\n", NULL);
    expect_round_trip(fixture, ROLLBACK(.last = 1), CUSTOMER, expected);
}
END_TEST

START_TEST(the_end_decides_where_the_flag_disagrees)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {dim.customer} (code int, born {time}, died {time}, alive int);"
                "INSERT INTO {dim.customer} VALUES (1, '" LOAD_1 "', '" LOAD_2 "', NULL), "
                "(2, '" LOAD_1 "', NULL, 0), (3, '" LOAD_1 "', '" LOAD_2 "', 0), "
                "(4, '" LOAD_1 "', '" LOAD_2 "', 0), (5, '" LOAD_1 "', NULL, 1), "
                "(1, '" LOAD_2 "', NULL, 1)");
    set_rule(fixture, NULL);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_warning(plan->checks, "flag-disagrees", "rows: 1");
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture,
                        "SELECT code, alive FROM {dim.customer} WHERE died IS NULL ORDER BY code",
                        "1|1\n2|0\n3|1\n4|1\n5|1");
}
END_TEST

START_TEST(a_unique_index_on_current_rows_is_never_violated)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture,
                "CREATE UNIQUE INDEX one_current ON {dim.customer} (code) WHERE died IS NULL");
    expect_round_trip(fixture, ROLLBACK(.last = 2), CUSTOMER, sample_after_1);
    fixture_do(fixture, ROLLBACK(.last = 2));
    sample_change(fixture, LOAD_4, 1, "Annie");
    expect_round_trip(fixture, ROLLBACK(.to = TEXT(LOAD_2)), CUSTOMER, sample_after_2);
}
END_TEST

/* The first rows of the two partitions share one physical address. */
START_TEST(partitions_and_zones_do_not_matter)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {dim.customer} (code int, born timestamptz, died timestamptz) "
                "PARTITION BY RANGE (born);"
                "CREATE TABLE {dim.early} PARTITION OF {dim.customer} "
                "FOR VALUES FROM (MINVALUE) TO ('2025-03-02');"
                "CREATE TABLE {dim.late} PARTITION OF {dim.customer} DEFAULT;"
                "INSERT INTO {dim.customer} VALUES (2, '" LOAD_1 "', NULL), "
                "(1, '" LOAD_1 "', '" LOAD_2 "'), (1, '" LOAD_2 "', NULL)");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    g_setenv("TZ", "Asia/Kolkata", TRUE);
    g_setenv("PGTZ", "Pacific/Auckland", TRUE);
    g_setenv("PGDATESTYLE", "German, DMY", TRUE);
    const char *first = "1|" LOAD_1 "+00|NULL\n2|" LOAD_1 "+00|NULL\n";
    expect_round_trip(fixture, ROLLBACK(.to = TEXT("2025-03-02 01:59:59")), CUSTOMER, first);
    expect_round_trip(fixture, ROLLBACK(.before = TEXT("2025-03-02T15:00:00+13:00")), CUSTOMER,
                      first);
    expect_round_trip(fixture, RESET_OF(CUSTOMER), CUSTOMER, "");
}
END_TEST

/* DATETIME's .003 is .00333 as DATETIME2, so a literal of that type would cut the kept load. */
START_TEST(old_and_zoned_time_types_cut_exactly)
{
    static const Convention ways[] = {
        {"datetime",
         {"'2025-03-01T02:00:00.003'", "'2025-03-02T02:00:00.007'", "'2025-03-02T02:00:00.010'"},
         {"'2025-03-02T02:00:00.007'", "'2025-03-02T02:00:00.010'"},
         "'9999-12-31T23:59:59.997'",
         "bit",
         {"0", "1"},
         NULL},
        {"{zoned}",
         {"'2025-03-01 09:00:00 +08:00'", "'2025-03-01 03:00:00.5 +01:00'",
          "'2025-02-28 22:00:00 -05:00'"},
         {"'2025-03-01 03:00:00.5 +01:00'", "'2025-02-28 22:00:00 -05:00'"},
         "NULL",
         "bit",
         {"0", "1"},
         NULL},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    /* Two loads one tick apart would be a burst. */
    fixture_rules(fixture, "{ match = \"dim.*\"; valid_from = \"born\"; valid_to = \"died\"; "
                           "current = \"alive\"; key = [\"code\"]; load_gap = 0; }");
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *table = g_strdup_printf("dim.way_%zu", i);
        g_autofree char *expected = load_table(fixture, table, &ways[i]);
        expect_round_trip(fixture, ROLLBACK_OF(table, .last = 1), table, expected);
    }
}
END_TEST

void conventions_add(Suite *suite)
{
    fixture_add(suite, a_reopened_row_gets_the_tables_own_values, 1, ON_ALL);
    fixture_add(suite, an_offset_that_no_rule_states_blocks, 1, ON_ALL);
    fixture_add(suite, a_load_may_only_close_rows, 1, ON_ALL);
    fixture_add(suite, undated_first_versions_need_a_load_time, 1, ON_ALL);
    fixture_add(suite, a_ghost_row_is_no_load_and_stays, 1, ON_ALL);
    fixture_add(suite, the_end_decides_where_the_flag_disagrees, 1, ON_ALL);
    fixture_add(suite, a_unique_index_on_current_rows_is_never_violated, 1, ON_ALL);
    fixture_add(suite, partitions_and_zones_do_not_matter, 1, ON_POSTGRESQL);
    fixture_add(suite, old_and_zoned_time_types_cut_exactly, 1, ON_SQLSERVER);
}
