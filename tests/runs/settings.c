/* Rules for many tables at once, exclude, and mistakes in the settings of a whole warehouse. */
#include <glib/gstdio.h>

#include "catalog/layout.h"
#include "runs/suites.h"

static void expect_key(Fixture *fixture, const char *table, const char *key)
{
    g_autofree char *settings = layout_describe(fixture_table(fixture, table)->layout);
    ck_assert_msg(strstr(settings, key) != NULL, "%s: %s", table, settings);
}

START_TEST(one_rule_gives_each_table_its_own_key)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {a.dim_store} (sk {identity}, store_id int, f {time}, t {time});"
                "CREATE TABLE {a.region} (region_id int, f {time}, t {time});"
                "CREATE TABLE {b.price} (sk {identity}, shop int NOT NULL, item int NOT NULL,"
                " f {time} NOT NULL, t {time}, UNIQUE (shop, item, f));"
                "CREATE TABLE {b.plain} (sk {identity}, f {time}, t {time})");
    fixture_rules(fixture, "{ match = [\"a.dim_*\", \"region\"]; valid_from = \"f\";"
                           " valid_to = \"t\"; key = \"{table}_id\"; },"
                           "{ match = \"b.*\"; valid_from = \"f\"; valid_to = \"t\";"
                           " key = \"{unique}\"; }");
    expect_key(fixture, "a.dim_store", "key = [\"store_id\"]");
    expect_key(fixture, "a.region", "key = [\"region_id\"]");
    expect_key(fixture, "b.price", "key = [\"shop\", \"item\"]");
    fixture_expect_blocked(fixture, LAST("b.plain"), "not-history", "show none, or several");
}

START_TEST(an_excluded_table_is_neither_listed_nor_changed)
{
    g_autoptr(Fixture) fixture = star_new(2);
    fixture_config(fixture, STAR_MARKS STAR_TABLES "exclude = [\"DIM.prod*\", \"stock\"];");
    g_autoptr(Plan) plan = fixture_plan(fixture, TO_RUN("1"));
    ck_assert_uint_eq(plan->catalog->listed->len, 2);
    expect_targets(plan, "dim.customer fact.sale");
    fixture_expect_no_plan(fixture, LAST("fact.stock"), ERROR_USAGE, "excludes fact.stock");
}

START_TEST(a_relation_that_names_what_is_not_there_is_reported)
{
    g_autoptr(Fixture) fixture = star_new(2);
    static const char *const cases[][3] = {
        {"fact.sale", "client_sk", "column client_sk, which fact.sale does not have"},
        {"fact.sales", "customer_sk", "table fact.sales, which does not exist"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *config = g_strdup_printf(
            STAR_TABLES "relations = ({ table = \"%s\"; column = \"%s\";"
                        " parent = \"dim.customer\"; parent_column = \"customer_sk\"; });",
            cases[i][0], cases[i][1]);
        fixture_config(fixture, config);
        fixture_expect_blocked(fixture, LAST("dim.customer"), "references", cases[i][2]);
    }
}

#define RUNS(more) "runs = { id = \"i\"; started = \"s\"; " more " };"

static Config *load(const char *text, GError **error)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    ck_assert(g_file_set_contents(path, text, -1, NULL));
    Config *config = config_load(path, error);
    g_unlink(path);
    return config;
}

START_TEST(a_mistake_in_these_settings_names_its_cause)
{
    static const char *const cases[][2] = {
        {RUNS(""), "either table or query"},
        {RUNS("table = \"t\"; query = \"q\";"), "either table or query"},
        {RUNS("table = \"t\"; status = \"x\";"), "status needs succeeded"},
        {RUNS("query = \"SELECT '$(x)'\";"), "cannot be made safe"},
        {RUNS("query = \"q\"; status = \"x\"; succeeded = 1; rolled_back = 2;"), "needs table"},
        {RUNS("table = \"t\"; status = \"x\"; succeeded = true; rolled_back = 1;"), "must differ"},
        {"runs = { table = \"t\"; id = \"i\"; };", "started is missing"},
        {"relations = ({ table = \"a\"; column = [\"x\", \"y\"]; parent = \"b\";"
         " parent_column = \"x\"; });",
         "as many columns"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        ck_assert_ptr_null(load(cases[i][0], &error));
        expect_error(error, ERROR_USAGE, cases[i][1]);
    }
}

START_TEST(a_profile_has_its_own_log_and_adds_to_the_lists)
{
    g_autoptr(Config) config =
        load(RUNS("table = \"top\";") "exclude = \"a\"; profiles = { one = { url = \"1.db\"; };"
                                      " two = { url = \"2.db\"; exclude = \"b\"; " RUNS(
                                          "table = \"own\";") " }; };",
             NULL);
    ck_assert_str_eq(config_choose(config, "one", NULL, NULL)->runs->table, "top");
    ck_assert_str_eq(config_choose(config, NULL, "3.db", NULL)->runs->table, "top");
    const Profile *two = config_choose(config, "two", NULL, NULL);
    ck_assert_str_eq(two->runs->table, "own");
    ck_assert_uint_eq(two->exclude->len, 2);
}

void settings_add(Suite *suite)
{
    fixture_add(suite, one_rule_gives_each_table_its_own_key, 1, ON_ALL);
    fixture_add(suite, an_excluded_table_is_neither_listed_nor_changed, 1, ON_ALL);
    fixture_add(suite, a_relation_that_names_what_is_not_there_is_reported, 1, ON_ALL);
    fixture_add(suite, a_mistake_in_these_settings_names_its_cause, 1, ON_SQLITE);
    fixture_add(suite, a_profile_has_its_own_log_and_adds_to_the_lists, 1, ON_SQLITE);
}
