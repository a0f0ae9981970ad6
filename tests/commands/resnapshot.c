/* Queueing a full reload, and what must be rebuilt after a plan. */
#include "base/text.h"
#include "commands/suites.h"

static bool is_queued(Fixture *fixture)
{
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, "dim.customer");
    return timeline->status == STATUS_QUEUED;
}

START_TEST(a_resnapshot_blocks_rollbacks_until_it_is_undone)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    g_autoptr(GString) cleared = g_string_new(before);
    ck_assert_uint_eq(g_string_replace(cleared, "|dim.customer|31", "|dim.customer|NULL", 0), 1);
    fixture_do(fixture, REQUEST(ACTION_RESNAPSHOT, .tables = CUSTOMER));
    shop_expect_rows(fixture, "after the resnapshot", cleared->str);
    ck_assert(is_queued(fixture));
    fixture_expect_blocked(fixture, LAST_CUSTOMER_LOAD, "snapshot-queued", "dim.customer");
    shop_expect_undo(fixture, before);
    ck_assert(!is_queued(fixture));
}

START_TEST(the_next_load_ends_the_wait)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    fixture_do(fixture, REQUEST(ACTION_RESNAPSHOT, .tables = CUSTOMER));
    shop_load_day_4(fixture, fixture->db);
    ck_assert(!is_queued(fixture));
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "changed-since", "");
    fixture_do(fixture, LAST_CUSTOMER_LOAD);
    shop_expect_rows(fixture, "after the rollback", before);
    ck_assert(!is_queued(fixture));
}

START_TEST(an_accepted_rollback_cancels_the_reload)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_expect_no_plan(fixture, REQUEST(ACTION_RESNAPSHOT, .tables = SALE), ERROR_USAGE,
                           "no watermark");
    fixture_do(fixture, REQUEST(ACTION_RESNAPSHOT, .tables = CUSTOMER));
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 1,
                                .accept = LIST("snapshot-queued")));
    fixture_expect_rows(fixture, "SELECT mark_value FROM {etl.marks} ORDER BY table_name",
                        "21\n99");
    ck_assert(!is_queued(fixture));
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    ck_assert(is_queued(fixture));
}

static void expect_dependents(Fixture *fixture, const char *table, const char *expected)
{
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST(table), .last = 1));
    const GPtrArray *dependents = ((const Target *)plan->targets->pdata[0])->dependents;
    g_autoptr(GPtrArray) lines = text_list_new();
    for (guint i = 0; i < dependents->len; i++) {
        const Dependent *dependent = dependents->pdata[i];
        text_list_add(lines, "%d %s %s%s", dependent->depth, dependent->kind, dependent->name,
                      dependent->rebuild ? " (rebuild)" : "");
    }
    g_autofree char *actual = text_join(lines, ", ");
    ck_assert_str_eq(actual, expected);
}

START_TEST(a_plan_lists_views_of_views_and_foreign_keys)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_sql(fixture, "CREATE VIEW {mart.sales} AS SELECT amount FROM {fact.sale}");
    fixture_sql(fixture, "CREATE VIEW {mart.large} AS SELECT amount FROM {mart.sales}");
    fixture_sql(fixture, "CREATE VIEW {mart.refunds} AS SELECT amount FROM {fact.refund}");
    fixture_sql(fixture, "CREATE TABLE {fact.note} (sale bigint REFERENCES {fact.sale} (id))");
    expect_dependents(fixture, "fact.sale",
                      "1 view mart.sales, 2 view mart.large, 1 foreign key fact.note");
}

START_TEST(a_materialized_view_is_to_be_rebuilt)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_sql(fixture, "CREATE MATERIALIZED VIEW {mart.sales} AS SELECT amount FROM {fact.sale}");
    expect_dependents(fixture, "fact.sale", "1 materialized view mart.sales (rebuild)");
}

START_TEST(feeds_are_followed_once_around_a_cycle)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_sql(fixture, "CREATE VIEW {mart.refunds} AS SELECT amount FROM {fact.refund}");
    fixture_rules(fixture,
                  "{ match = \"fact.sale\"; load = \"job\"; feeds = [\"refund\", \"cube\"]; },"
                  "{ match = \"fact.refund\"; load = \"job\"; feeds = [\"fact.sale\"]; }");
    expect_dependents(fixture, "fact.sale",
                      "1 feed fact.refund (rebuild), 2 view mart.refunds, 1 feed cube (rebuild)");
}

void rebuilds_add(Suite *suite)
{
    fixture_add(suite, a_resnapshot_blocks_rollbacks_until_it_is_undone, 1, ON_ALL);
    fixture_add(suite, the_next_load_ends_the_wait, 1, ON_ALL);
    fixture_add(suite, an_accepted_rollback_cancels_the_reload, 1, ON_ALL);
    fixture_add(suite, a_plan_lists_views_of_views_and_foreign_keys, 1, ON_ALL);
    fixture_add(suite, a_materialized_view_is_to_be_rebuilt, 1, ON_POSTGRESQL);
    fixture_add(suite, feeds_are_followed_once_around_a_cycle, 1, ON_ALL);
}
