/* Branches: the same names in other schemas, with a fallback for the tables that those lack. */
#include "actions/survey.h"
#include "base/text.h"
#include "commands/suites.h"

static const char three_branches[] =
    "profiles = { shop = { url = \"replaced\"; branches = {"
    "  main = {};"
    "  test = { schemas = { fact = \"fact_test\"; }; fallback = \"main\"; };"
    "  dev = { schemas = { fact = \"fact_dev\"; dim = \"dim_dev\"; }; fallback = \"test\"; };"
    "}; }; };"
    "tables = ({ match = \"fact.*\"; load = \"job\"; },"
    "  { match = \"dim.customer\"; valid_from = \"valid_from\"; valid_to = \"valid_to\";"
    "    watermark = { delta = [\"changed\"]; table = \"etl.marks\"; value = \"mark_value\";"
    "                  name = \"table_name\"; }; });";

/* dev has its own fact.sale, test its own fact.refund, and only main has dim.customer. */
static Fixture *shop_on_dev(const char *config)
{
    Fixture *fixture = shop_new();
    fixture_sql(fixture, "CREATE TABLE {fact_dev.sale} (job int);"
                         "CREATE TABLE {fact_test.refund} (job int);"
                         "INSERT INTO {fact_dev.sale} VALUES (7), (8);"
                         "INSERT INTO {fact_test.refund} VALUES (5), (6)");
    fixture_config(fixture, config);
    fixture->options.profile = config_choose(fixture->config, "shop", fixture->url, NULL);
    fixture->options.branch = profile_branch(fixture->options.profile, "dev", NULL);
    ck_assert_ptr_nonnull(fixture->options.branch);
    g_autoptr(GError) error = NULL;
    fixture->warehouse = survey_open(&fixture->options, &error);
    ck_assert_msg(fixture->warehouse != NULL, "%s", error->message);
    return fixture;
}

START_TEST(a_name_means_the_table_on_the_branch)
{
    g_autoptr(Fixture) fixture = shop_on_dev(three_branches);
    g_autofree char *on_main = shop_rows(fixture);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    const GPtrArray *listed = fixture->warehouse->catalog->listed;
    for (guint i = 0; i < listed->len; i++)
        g_ptr_array_add(labels, (gpointer)((const Table *)listed->pdata[i])->label);
    g_autofree char *list = text_join(labels, " ");
    ck_assert_str_eq(list, "dim.customer fact_dev.sale fact_test.refund");

    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = SALE, .last = 1));
    fixture_expect_rows(fixture, "SELECT job FROM {fact_dev.sale}", "7");
    shop_expect_rows(fixture, "main", on_main);
    shop_expect_undo(fixture, on_main);
    fixture_expect_rows(fixture, "SELECT job FROM {fact_dev.sale} ORDER BY job", "7\n8");
}

START_TEST(a_table_of_the_fallback_is_blocked_until_accepted)
{
    g_autoptr(Fixture) fixture = shop_on_dev(three_branches);
    g_autofree char *on_main = shop_rows(fixture);
    fixture_expect_blocked(fixture, REQUEST(ACTION_RESET, .tables = CUSTOMER), "fallback-branch",
                           "dim.customer");
    fixture_expect_blocked(fixture, REQUEST(ACTION_ROLLBACK, .tables = FACTS, .last = 1),
                           "fallback-branch", "fact_test.refund");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = FACTS, .last = 1,
                                .accept = LIST("fallback-branch")));
    fixture_expect_rows(fixture, "SELECT job FROM {fact_test.refund}", "5");
    fixture_expect_rows(fixture, "SELECT accepted FROM {loadrewind.actions}", "fallback-branch");
    shop_expect_rows(fixture, "main", on_main);
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "fallback-branch", "fact_test.refund");
    fixture_do(fixture, REQUEST(ACTION_UNDO, .accept = LIST("fallback-branch")));
    fixture_expect_rows(fixture, "SELECT job FROM {fact_test.refund} ORDER BY job", "5\n6");
}

START_TEST(a_plan_on_a_branch_leaves_the_watermark_of_main_alone)
{
    g_autoptr(Fixture) fixture = shop_on_dev(three_branches);
    fixture_sql(fixture, "CREATE TABLE {dim_dev.customer} (changed int, valid_from {time},"
                         " valid_to {time} NULL);"
                         "INSERT INTO {dim_dev.customer} VALUES (1, '" DAY_1 "', NULL),"
                         " (2, '" DAY_2 "', NULL)");
    fixture_expect_blocked(fixture, LAST_CUSTOMER_LOAD, "loader-state", "no row");
    fixture_sql(fixture, "INSERT INTO {etl.marks} VALUES ('dim_dev.customer', 2)");
    fixture_do(fixture, LAST_CUSTOMER_LOAD);
    fixture_expect_rows(fixture,
                        "SELECT table_name, mark_value FROM {etl.marks} ORDER BY mark_value",
                        "dim_dev.customer|1\ndim.customer|31\nother|99");
}

static const char config_with_children[] =
    "profiles = { shop = { url = \"replaced\"; branches = {"
    "  dev = { schemas = { fact = \"fact_dev\"; }; }; }; }; };"
    "tables = ({ match = \"fact.sale\"; load = \"job\"; children = ("
    "  { table = \"fact.refund\"; column = \"job\"; parent_column = \"job\"; }); });";

START_TEST(the_children_of_a_table_on_a_branch_are_on_it_too)
{
    g_autoptr(Fixture) fixture = shop_on_dev(config_with_children);
    g_autofree char *on_main = shop_rows(fixture);
    const Request *request = REQUEST(ACTION_ROLLBACK, .tables = SALE, .last = 1);
    fixture_sql(fixture, "UPDATE {fact_dev.sale} SET job = job - 6");
    fixture_expect_blocked(fixture, request, "fallback-branch", "fact.refund");
    fixture_sql(fixture, "CREATE TABLE {fact_dev.refund} (job int);"
                         "INSERT INTO {fact_dev.refund} VALUES (1), (2)");
    fixture_do(fixture, request);
    fixture_expect_rows(fixture, "SELECT job FROM {fact_dev.refund}", "1");
    shop_expect_rows(fixture, "main", on_main);
}

void branches_add(Suite *suite)
{
    fixture_add(suite, a_name_means_the_table_on_the_branch, 1, ON_ALL);
    fixture_add(suite, a_table_of_the_fallback_is_blocked_until_accepted, 1, ON_ALL);
    fixture_add(suite, the_children_of_a_table_on_a_branch_are_on_it_too, 1, ON_ALL);
    fixture_add(suite, a_plan_on_a_branch_leaves_the_watermark_of_main_alone, 1, ON_ALL);
}
