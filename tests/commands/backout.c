/* Removing one load and keeping the later ones. */
#include "commands/suites.h"

START_TEST(a_load_leaves_from_the_middle)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    fixture_do(fixture, REQUEST(ACTION_BACKOUT, .tables = FACTS, .load = TEXT("2")));
    fixture_expect_rows(fixture, "SELECT amount FROM {fact.sale} ORDER BY id", "10\n30\n40");
    fixture_expect_rows(fixture, "SELECT amount FROM {fact.refund}", "1\n1");
    shop_expect_loads(fixture, "fact.sale", "4, 3, 2 undone, 1");
    shop_expect_undo(fixture, before);
}

START_TEST(a_versioned_table_without_a_key_refuses_and_offers_the_rollback)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_rules(
        fixture,
        "{ match = \"dim.customer\"; valid_from = \"valid_from\"; valid_to = \"valid_to\"; }");
    fixture_expect_blocked(fixture,
                           REQUEST(ACTION_BACKOUT, .tables = CUSTOMER, .load = TEXT(DAY_2),
                                   .accept = LIST("ambiguous-boundary")),
                           "ambiguous-boundary",
                           "loadrewind rollback dim.customer --before \"" DAY_2);
}

START_TEST(the_newest_load_of_a_versioned_table_leaves_as_in_a_rollback)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    shop_load_day_4(fixture, fixture->db);
    g_autofree char *loaded = shop_rows(fixture);
    fixture_do(fixture, REQUEST(ACTION_BACKOUT, .tables = CUSTOMER, .load = TEXT(DAY_4)));
    shop_expect_rows(fixture, "after the backout", before);
    shop_expect_undo(fixture, loaded);
}

START_TEST(a_kept_set_stays_listed_as_incomplete)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    const Request *request =
        REQUEST(ACTION_BACKOUT, .tables = SALE, .load = TEXT("3"), .keep_set = true);
    fixture_do(fixture, request);
    shop_expect_loads(fixture, "fact.sale", "4, 3 incomplete, 2, 1");
    fixture_expect_no_plan(fixture, request, ERROR_USAGE, "has no rows");
    shop_expect_undo(fixture, before);
    shop_expect_loads(fixture, "fact.sale", "4, 3, 2, 1");
}

START_TEST(a_load_must_be_named_where_nothing_is_pending)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_expect_no_plan(fixture, REQUEST(ACTION_BACKOUT, .tables = CUSTOMER), ERROR_USAGE,
                           "--load");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_BACKOUT, .tables = FACTS, .load = TEXT("4")),
                           ERROR_USAGE, "fact.refund has no load 4");
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_BACKOUT, .tables = SALE));
    ck_assert(plan->idle);
}

void backout_add(Suite *suite)
{
    fixture_add(suite, a_load_leaves_from_the_middle, 1, ON_ALL);
    fixture_add(suite, a_versioned_table_without_a_key_refuses_and_offers_the_rollback, 1, ON_ALL);
    fixture_add(suite, the_newest_load_of_a_versioned_table_leaves_as_in_a_rollback, 1, ON_ALL);
    fixture_add(suite, a_kept_set_stays_listed_as_incomplete, 1, ON_ALL);
    fixture_add(suite, a_load_must_be_named_where_nothing_is_pending, 1, ON_SQLITE);
}
