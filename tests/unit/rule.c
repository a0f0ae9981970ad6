#include "config/config.h"
#include "support/expect.h"
#include "unit/suites.h"

/* The settings are on line 2. */
static Config *load(const char *settings, GError **error)
{
    g_autofree char *text = g_strdup_printf("tables = ({ match = \"*\";\n%s });", settings);
    g_autofree char *path = runner_write("config", text, -1);
    return config_load(path, error);
}

static const Rule *only_rule(Config *config, const GError *error)
{
    ck_assert_msg(config != NULL, "%s", error->message);
    return config_choose(config, NULL, "any.db", NULL)->rules->pdata[0];
}

START_TEST(a_versioned_rule_is_read)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config =
        load("valid_from = \"Start\"; valid_to = \"End\"; open = 99991231; current = \"Now\";"
             "current_value = \"Y\"; key = \"Id\"; end_offset = \"-1 day\"; loaded_at = \"At\";"
             "watermark = { delta = [\"a\", \"b\"]; table = \"m\"; value = \"v\"; name = \"n\"; "
             "entry = 7; }; surrogates = { table = \"k\"; time = \"t\"; };",
             &error);
    const Rule *rule = only_rule(config, error);
    g_autofree char *all =
        g_strjoin(" ", rule->valid_from, rule->valid_to, rule->open, rule->current,
                  rule->current_value, rule->key[0], rule->loaded_at, rule->watermark.delta[1],
                  rule->watermark.table, rule->watermark.value, rule->watermark.name,
                  rule->watermark.entry, rule->surrogates.table, rule->surrogates.time, NULL);
    ck_assert_str_eq(all, "Start End 99991231 Now Y Id At b m v n 7 k t");
    ck_assert(rule->has_end_offset && rule->end_offset == -86400000000000);
    ck_assert(rule->key[1] == NULL && rule->load == NULL && rule->children->len == 0);
}
END_TEST

START_TEST(a_batch_rule_is_read)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config =
        load("load = \"job\"; pending = -1; promote_to = 20260101000000L; run = \"r\";"
             "cycle = \"c\"; reload = [\"etl\", \"\"]; feeds = (\"x\", \"y\"); children = ({"
             "table = \"line\"; column = \"o\"; parent_column = \"id\"; children = ({"
             "table = \"part\"; column = \"l\"; parent_column = \"id\"; }); });",
             &error);
    const Rule *rule = only_rule(config, error);
    const RuleChild *child = rule->children->pdata[0];
    const RuleChild *grandchild = child->children->pdata[0];
    g_autofree char *all = g_strjoin(" ", rule->load, rule->pending, rule->promote_to, rule->run,
                                     rule->cycle, rule->reload[0], rule->feeds[1], child->table,
                                     child->column, child->parent_column, grandchild->table, NULL);
    ck_assert_str_eq(all, "job -1 20260101000000 r c etl y line o id part");
    ck_assert(!rule->has_end_offset && grandchild->children->len == 0);
}
END_TEST

START_TEST(a_long_number_is_exact_or_refused)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = load("pending = 20260101000000;", &error);
    if (config == NULL) /* with libconfig 1.5 */
        expect_error(error, ERROR_USAGE, ":2: Put the value of pending in double quotes");
    else
        ck_assert_str_eq(only_rule(config, error)->pending, "20260101000000");
}
END_TEST

static const char *const refused[][2] = {
    {"valid_form = \"a\";", ":2: Unknown setting valid_form. Did you mean valid_from?"},
    {"valid_from = \"a\";", ":2: valid_from needs valid_to"},
    {"valid_to = \"a\";", ":2: valid_to needs valid_from"},
    {"valid_from = \"a\"; valid_to = \"A\";", ":2: valid_to must differ"},
    {"valid_from = \"a\"; valid_to = \"b\"; load = \"c\";", ":2: load is for batch tables"},
    {"valid_from = \"a\"; valid_to = \"b\"; current_value = 1;", ":2: current_value needs current"},
    {"load = \"a\"; end_offset = 0;", "and end_offset for versioned"},
    {"load = \"a\"; promote_to = 1;", ":2: promote_to needs pending"},
    {"pending = 1; promote_to = \"1\";", ":2: promote_to must differ"},
    {"pending = 007;", ":2: Put the value of pending in double quotes"},
    {"pending = 1.5;", ":2: pending must be text"},
    {"end_offset = -1;", ":2: end_offset must be 0 or a time back"},
    {"key = [];", ":2: key is empty"},
    {"key = [1];", ":2: key must be text"},
    {"watermark = { table = \"a\"; };", ":2: In watermark, the setting delta is missing"},
    {"watermark = { delta = [\"a\", \"b\", \"c\"]; };", ":2: delta takes one or two"},
    {"watermark = { delta = \"a\"; table = \"b\"; };", ":2: table needs value"},
    {"surrogates = { table = \"a\"; time = \"b\"; entry = 1; };", ":2: entry needs name"},
    {"children = ({ table = \"a\"; });", ":2: In children, the setting column is missing"},
    {"children = [\"a\"];", ":2: children needs settings in braces"},
};

START_TEST(a_bad_rule_names_its_line)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = load(refused[_i][0], &error);
    ck_assert_ptr_null(config);
    expect_error(error, ERROR_USAGE, refused[_i][1]);
}
END_TEST

enum { REFUSED = 1 };

static const struct {
    const char *text;
    gint64 nanoseconds;
} offsets[] = {
    {"0", 0},
    {"0 days", 0},
    {"-1 second", -1000000000},
    {" -2 Minutes ", -120000000000},
    {"-3ms", -3000000},
    {"-1 us", -1000},
    {"-100 ns", -100},
    {"", REFUSED},
    {"day", REFUSED},
    {"1 day", REFUSED},
    {"-1", REFUSED},
    {"-1 month", REFUSED},
    {"-0.5 s", REFUSED},
    {"-200000 days", REFUSED},
    {"-99999999999999999999 ns", REFUSED},
};

START_TEST(offsets_are_nanoseconds)
{
    gint64 nanoseconds = REFUSED;
    const bool read = rule_parse_offset(offsets[_i].text, &nanoseconds);
    ck_assert(read == (offsets[_i].nanoseconds != REFUSED));
    ck_assert_int_eq(nanoseconds, offsets[_i].nanoseconds);
}
END_TEST

Suite *rule_suite(void)
{
    Suite *suite = suite_create("rule");
    TCase *group = runner_case(suite, "rule");
    tcase_add_test(group, a_versioned_rule_is_read);
    tcase_add_test(group, a_batch_rule_is_read);
    tcase_add_test(group, a_long_number_is_exact_or_refused);
    tcase_add_loop_test(group, a_bad_rule_names_its_line, 0, G_N_ELEMENTS(refused));
    tcase_add_loop_test(group, offsets_are_nanoseconds, 0, G_N_ELEMENTS(offsets));
    return suite;
}
