/* What the diff shows of a plan, and the health report of a table. */
#include "actions/advice.h"
#include "actions/check.h"
#include "actions/diff.h"
#include "engine/sample.h"
#include "engine/suites.h"
#include "shapes/shape.h"

enum { NAME_COLUMN = 2 };

static const char *name_in(const GPtrArray *values)
{
    return values != NULL ? values->pdata[NAME_COLUMN] : "-";
}

static void expect_diff(Fixture *fixture, const Plan *plan, guint limit, const char *expected)
{
    g_autoptr(GString) actual = g_string_new(NULL);
    for (DiffCursor cursor = {0}; !cursor.done;) {
        g_autoptr(GError) error = NULL;
        g_autoptr(DiffPage) page =
            diff_read(fixture->warehouse, plan->targets->pdata[0], &cursor, limit, &error);
        ck_assert_msg(page != NULL, "%s", error->message);
        ck_assert_uint_le(page->rows->len, limit);
        for (guint i = 0; i < page->rows->len; i++) {
            const DiffRow *row = page->rows->pdata[i];
            ck_assert(diff_column_changes(row, NAME_COLUMN) == (row->kind == DIFF_CHANGES));
            g_string_append_printf(actual, "%s %s %s %s\n", row->key, diff_kind_name(row->kind),
                                   name_in(row->now), name_in(row->after));
        }
    }
    ck_assert_str_eq(actual->str, expected);
}

START_TEST(a_diff_is_the_same_in_pages_of_any_size)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_change(fixture, LOAD_4, 3, NULL);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.to = TEXT(LOAD_1)));
    for (guint limit = 1; limit <= 5; limit++)
        expect_diff(fixture, plan, limit,
                    "code=1 changes Anne Ann\ncode=2 changes Bob Bo\ncode=4 vanishes Di -\n"
                    "code=3 returns - Cy\n");
    fixture_apply(fixture, plan);
    g_autoptr(Plan) undo = fixture_plan(fixture, UNDO);
    expect_diff(fixture, undo, 3,
                "code=1 changes Ann Anne\ncode=2 changes Bo Bob\ncode=3 vanishes Cy -\n"
                "code=4 returns - Di\n");
    g_autoptr(Plan) restore = fixture_plan(fixture, ROLLBACK(.to = TEXT(LOAD_2)));
    expect_diff(fixture, restore, 3, "code=1 changes Ann Anne\n");
}
END_TEST

static void expect_damage(Fixture *fixture, const char *expected)
{
    g_autoptr(GError) error = NULL;
    const Table *table = fixture_table(fixture, CUSTOMER);
    g_autoptr(TableCheck) checked = check_table(fixture->warehouse, table, &error);
    ck_assert_msg(checked != NULL, "%s", error->message);
    g_autoptr(GString) actual = g_string_new(NULL);
    for (guint i = 0; i < checked->damage->len; i++) {
        const Damage *damage = checked->damage->pdata[i];
        g_string_append_printf(actual, "%.10s %s %" G_GINT64_FORMAT "\n", damage->load,
                               damage->kind, damage->rows);
    }
    ck_assert_str_eq(actual->str, expected);
    /* The suggested indexes are valid SQL, and once they exist are not suggested again. */
    ck_assert_uint_eq(checked->indexes->len, *expected == '\0' ? 3 : 0);
    for (guint i = 0; i < checked->indexes->len; i++)
        expect_rows(fixture->db, checked->indexes->pdata[i], "");
}

START_TEST(damage_is_traced_to_the_load_that_brought_it)
{
    g_autoptr(Fixture) fixture = sample_new();
    expect_damage(fixture, "");
    fixture_sql(fixture, "INSERT INTO {dim.customer} (code, born, died) VALUES "
                         "(3, '" LOAD_2 "', NULL), "
                         "(7, '" LOAD_1 "', '" LOAD_4 "'), (7, '" LOAD_3 "', NULL), "
                         "(8, '2025-03-06 02:00:00', '2025-03-05 02:00:00')");
    expect_damage(fixture, "2025-03-02 two-current-rows 1\n2025-03-03 overlap 1\n"
                           "2025-03-06 ends-before-start 1\n");
}
END_TEST

START_TEST(the_suggested_rule_describes_an_unknown_table)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_config(fixture, "");
    fixture_expect_no_plan(fixture, ROLLBACK(.last = 1), ERROR_USAGE, "prints a rule");
    const Table *table = fixture_table(fixture, CUSTOMER);
    g_autofree char *rule = NULL;
    ck_assert(advice_rule(fixture->warehouse, table, &rule, NULL));
    fixture_config(fixture, rule);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
}
END_TEST

void reading_add(Suite *suite)
{
    fixture_add(suite, a_diff_is_the_same_in_pages_of_any_size, 1, ON_ALL);
    fixture_add(suite, damage_is_traced_to_the_load_that_brought_it, 1, ON_ALL);
    fixture_add(suite, the_suggested_rule_describes_an_unknown_table, 1, ON_ALL);
}
