/* What is shown beside a plan: suggested rules, damage, rows, and the words to confirm with. */
#include "actions/advice.h"
#include "actions/check.h"
#include "actions/diff.h"
#include "actions/verdict.h"
#include "boundaries/suites.h"
#include "plan/work.h"
#include "shapes/shape.h"

START_TEST(a_suggested_rule_goes_by_names_and_then_by_types)
{
    static const char *const cases[][2] = {
        {"since {date}, until {date}, active int", "valid_from = \"since\""},
        {"a {zoned}, b {date}, c {time}", "valid_to = \"b\""},
        {"n int, loaded {time}", "load = \"loaded\""},
        {"n int, sold {time}", NULL},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {dim.t} (%s)", cases[_i][0]);
    const Table *table = fixture_table(fixture, TABLE);
    g_autofree char *rule = NULL;
    ck_assert(advice_rule(fixture->warehouse, table, &rule, NULL));
    if (cases[_i][1] == NULL)
        ck_assert_ptr_null(rule);
    else
        ck_assert_msg(rule != NULL && strstr(rule, cases[_i][1]) != NULL, "%s", rule);
}
END_TEST

START_TEST(a_rule_matches_a_name_as_people_paste_it)
{
    static const char *const cases[][2] = {
        {"T", "batch"}, {"[dim].[t]", "batch"}, {"[fact].[t]", NULL}, {"u", NULL}};
    g_autoptr(Fixture) fixture = edges_table("job int", "VALUES (1)", BATCH);
    g_autofree char *rule = g_strdup_printf("{ match = \"%s\"; " BATCH " }", cases[_i][0]);
    fixture_rules(fixture, rule);
    const Layout *layout = fixture_table(fixture, TABLE)->layout;
    ck_assert_pstr_eq(layout != NULL ? layout_shape_name(layout) : NULL, cases[_i][1]);
}
END_TEST

START_TEST(damage_is_blamed_on_the_load_that_brought_it)
{
    g_autoptr(Fixture) fixture = edges_table(
        "k int, vf {date}, vt {date}",
        "VALUES (1, '2026-02-01', NULL), (1, '2026-02-05', NULL), (1, '2026-02-09', NULL),"
        " (2, '2026-02-09', '2026-02-05')",
        "valid_from = \"vf\"; valid_to = \"vt\"; key = \"k\";");
    const Table *table = fixture_table(fixture, TABLE);
    g_autoptr(TableCheck) checked = check_table(fixture->warehouse, table, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < checked->damage->len; i++) {
        const Damage *damage = checked->damage->pdata[i];
        g_string_append_printf(found, "%s %s %d;", damage->load, damage->kind, (int)damage->rows);
    }
    ck_assert_str_eq(found->str, "2026-02-05 two-current-rows 1;2026-02-09 ends-before-start 1;"
                                 "2026-02-09 two-current-rows 1;");
}
END_TEST

START_TEST(a_long_value_is_cut_in_the_rows)
{
    g_autofree char *letters = g_strnfill(3000, 'x');
    g_autofree char *values = g_strdup_printf("VALUES (1, NULL, 'a'), (2, NULL, '%s')", letters);
    g_autoptr(Fixture) fixture =
        edges_table("job int, k int, note {long}", values, BATCH "key = \"k\";");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    g_autoptr(DiffPage) page =
        diff_read(fixture->warehouse, plan->targets->pdata[0], &(DiffCursor){0}, 10, NULL);
    ck_assert_uint_eq(page->rows->len, 1);
    const DiffRow *row = page->rows->pdata[0];
    ck_assert_str_eq(row->key, "k=NULL");
    ck_assert(g_str_has_suffix(row->now->pdata[2], "x...") && strlen(row->now->pdata[2]) < 3000);
}
END_TEST

START_TEST(the_rows_of_a_plan_in_stages_are_refused)
{
    g_autoptr(Fixture) fixture = edges_table("job int", "VALUES (1), (2), (3)", BATCH);
    fixture_do(fixture, ROLLBACK(.last = 2));
    fixture_do(fixture, ROLLBACK(.to = TEXT("2")));
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_UNDO));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(
        diff_read(fixture->warehouse, plan->targets->pdata[0], &(DiffCursor){0}, 10, &error));
    expect_error(error, ERROR_USAGE, "in stages");
}
END_TEST

START_TEST(a_confirmation_may_be_pasted_with_brackets)
{
    g_autoptr(Fixture) fixture = edges_table("job int", "VALUES (1), (2)", BATCH);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    const Profile unnamed = {.production = true};
    const Profile named = {.name = TEXT("live"), .production = true};
    ck_assert(verdict_is_confirmed(plan, &unnamed, " [DIM].\"t\" "));
    ck_assert(!verdict_is_confirmed(plan, &unnamed, ""));
    ck_assert(!verdict_is_confirmed(plan, &named, "dim.t"));
    ck_assert(verdict_is_confirmed(plan, &named, "live dim.t"));
}
END_TEST

START_TEST(a_row_policy_blocks_a_plan)
{
    g_autoptr(Fixture) fixture = edges_table("job int", "VALUES (1), (2), (3)", BATCH);
    g_autofree char *login = fixture_use_new_login(fixture);
    fixture_sqlf(fixture,
                 "GRANT USAGE ON SCHEMA dim TO %1$s; GRANT ALL ON {dim.t} TO %1$s;"
                 "ALTER TABLE {dim.t} ENABLE ROW LEVEL SECURITY;"
                 "CREATE POLICY p ON {dim.t} USING (job < 3)",
                 login);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert(plan->work->misses_rows);
    expect_blocker(plan->checks, "permission", "");
}
END_TEST

START_TEST(a_foreign_key_from_an_unreadable_table_blocks)
{
    g_autoptr(Fixture) fixture = edges_table("job int PRIMARY KEY", "VALUES (1), (2)", BATCH);
    g_autofree char *login = fixture_use_new_login(fixture);
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim.secret} (job int REFERENCES {dim.t} (job));"
                 "GRANT USAGE ON SCHEMA dim TO %1$s; GRANT ALL ON {dim.t} TO %1$s",
                 login);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_blocker(plan->checks, "references", "cannot read");
}
END_TEST

void reports_add(Suite *suite)
{
    fixture_add(suite, a_suggested_rule_goes_by_names_and_then_by_types, 4, ON_SERVERS);
    fixture_add(suite, a_rule_matches_a_name_as_people_paste_it, 4, ON_SQLITE);
    fixture_add(suite, damage_is_blamed_on_the_load_that_brought_it, 1, ON_ALL);
    fixture_add(suite, a_long_value_is_cut_in_the_rows, 1, ON_ALL);
    fixture_add(suite, the_rows_of_a_plan_in_stages_are_refused, 1, ON_SQLITE);
    fixture_add(suite, a_confirmation_may_be_pasted_with_brackets, 1, ON_SQLITE);
    fixture_add(suite, a_row_policy_blocks_a_plan, 1, ON_POSTGRESQL);
    fixture_add(suite, a_foreign_key_from_an_unreadable_table_blocks, 1, ON_POSTGRESQL);
}
