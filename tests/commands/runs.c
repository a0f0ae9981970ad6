/* Batches named by their run, their cycle or their time. */
#include "commands/suites.h"

static const struct {
    const Request *request;
    const char *sales; /* the jobs that remain */
    const char *refunds;
} cuts[] = {
    {REQUEST(ACTION_ROLLBACK, .run = TEXT("b")), "1\n4", "1"},
    {REQUEST(ACTION_ROLLBACK, .run = TEXT("b"), .tables = SALE), "1\n4", "1\n2"},
    /* fact.refund's last cycle is not the run's last. */
    {REQUEST(ACTION_ROLLBACK, .run = TEXT("b"), .last = 1), "1\n2\n4", "1\n2"},
    {REQUEST(ACTION_ROLLBACK, .run = TEXT("b"), .last = 2), "1\n4", "1"},
    {REQUEST(ACTION_ROLLBACK, .to_run = TEXT("b"), .tables = FACTS), "1\n2\n3", "1\n2"},
    {REQUEST(ACTION_ROLLBACK, .since = TEXT("2024-03-03"), .tables = SALE), "1\n2", "1\n2"},
    {REQUEST(ACTION_ROLLBACK, .since = TEXT(DAY_2), .tables = SALE), "1", "1\n2"},
};

START_TEST(each_way_to_name_batches_removes_just_those)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
        fixture_do(fixture, cuts[i].request);
        fixture_expect_rows(fixture, "SELECT DISTINCT job FROM {fact.sale} ORDER BY job",
                            cuts[i].sales);
        fixture_expect_rows(fixture, "SELECT DISTINCT job FROM {fact.refund} ORDER BY job",
                            cuts[i].refunds);
        shop_expect_undo(fixture, before);
    }
}

START_TEST(loads_carry_their_run_cycle_and_time)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, "fact.sale");
    const Load *load = timeline_find(timeline, "3");
    ck_assert_str_eq(load->run_id, "b");
    ck_assert_str_eq(load->cycle, "2");
    ck_assert_str_eq(load->time, DAY_3);
}

START_TEST(a_run_that_is_unknown_or_shares_a_batch_is_refused)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_expect_no_plan(fixture, REQUEST(ACTION_ROLLBACK, .run = TEXT("z")), ERROR_USAGE,
                           "No table has a load of the run z");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_ROLLBACK, .to_run = TEXT("c"), .tables = FACTS),
                           ERROR_USAGE, "fact.refund has no load of the run c");
    fixture_expect_no_plan(
        fixture, REQUEST(ACTION_ROLLBACK, .since = TEXT(DAY_2), .tables = LIST("fact.refund")),
        ERROR_USAGE, "loaded_at");
    fixture_sql(fixture, "UPDATE {fact.sale} SET run_id = 'c' WHERE amount = 21");
    fixture_expect_blocked(fixture, REQUEST(ACTION_ROLLBACK, .run = TEXT("c")),
                           "ambiguous-boundary", "more than one run");
}

START_TEST(a_time_inside_a_batch_is_refused)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_sql(fixture,
                "UPDATE {fact.sale} SET loaded_at = '2024-03-02 04:00:00' WHERE amount = 21");
    fixture_expect_blocked(
        fixture, REQUEST(ACTION_ROLLBACK, .since = TEXT("2024-03-02 03:00"), .tables = SALE),
        "ambiguous-boundary", "the load 2 lies on both sides");
}

START_TEST(a_plan_takes_a_thousand_tables_and_no_more)
{
    enum { MOST = 1000 };
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GString) sql = g_string_new("BEGIN;");
    for (int i = 0; i < MOST; i++)
        g_string_append_printf(sql,
                               "CREATE TABLE [fact.t%d] (job int, run_id text);"
                               "INSERT INTO [fact.t%d] VALUES (1, 'a'), (2, 'b');",
                               i, i);
    fixture_sql(fixture, g_string_append(sql, "COMMIT")->str);
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; run = \"run_id\"; }");
    const Request *named = REQUEST(ACTION_ROLLBACK, .tables = FACTS, .last = 1, .no_undo = true);
    g_autoptr(Plan) plan = fixture_plan(fixture, named);
    ck_assert_uint_eq(plan->targets->len, MOST);

    fixture_sql(fixture, "CREATE TABLE [fact.more] AS SELECT * FROM [fact.t0]");
    fixture_expect_no_plan(fixture, named, ERROR_USAGE, "at most 1000 tables, and this has 1001");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_ROLLBACK, .run = TEXT("b")), ERROR_USAGE,
                           "at most 1000 tables");
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "SELECT job FROM [fact.t0] UNION ALL SELECT job FROM [fact.t999]",
                        "1\n1");
}

void runs_add(Suite *suite)
{
    fixture_add(suite, each_way_to_name_batches_removes_just_those, 1, ON_ALL);
    fixture_add(suite, loads_carry_their_run_cycle_and_time, 1, ON_ALL);
    fixture_add(suite, a_run_that_is_unknown_or_shares_a_batch_is_refused, 1, ON_ALL);
    fixture_add(suite, a_time_inside_a_batch_is_refused, 1, ON_ALL);
    fixture_add(suite, a_plan_takes_a_thousand_tables_and_no_more, 1, ON_SQLITE);
}
