/* The diff of a table with more columns than a result can hold twice. */
#include "actions/diff.h"
#include "faults/suites.h"

enum { LAYOUT_COLUMNS = 3, ROWS_PER_PAGE = 2, WIDTHS = 3 };

/* Either side of where a row and its counterpart are cut in slices, and near the engine's limit. */
static guint width(int which)
{
    const guint widest[] = {
        [ENGINE_SQLITE] = 1999, [ENGINE_POSTGRESQL] = 1600, [ENGINE_SQLSERVER] = 1020};
    return (const guint[WIDTHS]){400, 401, widest[fixture_engine()]}[which];
}

/* Each value tells its column, and the last one also its version. */
static void insert(Fixture *fixture, guint columns, const char *layout, int version)
{
    g_autoptr(GString) values = g_string_new(layout);
    for (guint i = LAYOUT_COLUMNS; i < columns - 1; i++)
        g_string_append_printf(values, ", %u", i);
    fixture_sqlf(fixture, "INSERT INTO {dim.wide} VALUES (%s, %d)", values->str, version);
}

static void describe(GString *text, const GPtrArray *values, guint columns)
{
    if (values == NULL) {
        g_string_append(text, " -");
        return;
    }
    ck_assert_uint_eq(values->len, columns);
    for (guint i = LAYOUT_COLUMNS; i < columns - 1; i++)
        ck_assert_uint_eq(g_ascii_strtoull(values->pdata[i], NULL, 10), i);
    g_string_append_printf(text, " %s", (const char *)values->pdata[columns - 1]);
}

static char *read_diff(Fixture *fixture, const Plan *plan, guint columns)
{
    GString *text = g_string_new(NULL);
    for (DiffCursor cursor = {0}; !cursor.done;) {
        g_autoptr(GError) error = NULL;
        g_autoptr(DiffPage) page =
            diff_read(fixture->warehouse, plan->targets->pdata[0], &cursor, ROWS_PER_PAGE, &error);
        ck_assert_msg(page != NULL, "%s", error->message);
        FOR_EACH (const DiffRow, row, page->rows) {
            g_string_append_printf(text, "%s %s", row->key, diff_kind_name(row->kind));
            describe(text, row->now, columns);
            describe(text, row->after, columns);
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, FALSE);
}

START_TEST(a_diff_shows_every_column_of_a_wide_table)
{
    const guint columns = width(_i);
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GString) names = g_string_new("id int, since {time}, until {time}");
    for (guint i = LAYOUT_COLUMNS; i < columns; i++)
        g_string_append_printf(names, ", c%u smallint", i);
    fixture_sqlf(fixture, "CREATE TABLE {dim.wide} (%s)", names->str);
    insert(fixture, columns, "2, '" DAY_1 "', '" DAY_2 "'", 21);
    insert(fixture, columns, "1, '" DAY_1 "', '" DAY_2 "'", 11);
    insert(fixture, columns, "3, '" DAY_1 "', '" DAY_2 "'", 31);
    insert(fixture, columns, "5, '" DAY_1 "', NULL", 51);
    insert(fixture, columns, "4, '" DAY_2 "', NULL", 42);
    insert(fixture, columns, "2, '" DAY_2 "', NULL", 22);
    insert(fixture, columns, "1, '" DAY_2 "', NULL", 12);
    fixture_rules(fixture, "{ match = \"dim.*\"; valid_from = \"since\"; valid_to = \"until\";"
                           " key = \"id\"; }");
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.wide"), .last = 1));
    g_autofree char *diff = read_diff(fixture, plan, columns);
    ck_assert_str_eq(diff, "id=1 changes 12 11\nid=2 changes 22 21\nid=4 vanishes 42 -\n"
                           "id=3 returns - 31\n");
}

void wide_add(Suite *suite)
{
    fixture_add(suite, a_diff_shows_every_column_of_a_wide_table, WIDTHS, ON_ALL);
}
