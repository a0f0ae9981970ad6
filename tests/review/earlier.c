/*
 * The files earlier-DIALECT.sql are what release 986aeca printed for `rollback dim.customer --last
 * 1` in the shop, with <database> for the database's name. They are frozen.
 */
#include "commands/shop.h"
#include "engine/client.h"
#include "journal/journal.h"
#include "review/file.h"
#include "review/suites.h"

static char *earlier_script(Fixture *fixture)
{
    g_autofree char *path =
        g_strdup_printf("%s/tests/review/earlier-%s.sql", g_getenv("LOADREWIND_TEST_SOURCE"),
                        fixture_pick("sqlite", "postgresql", "babelfish"));
    g_autofree char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    GString *script = g_string_new(text);
    g_string_replace(script, "<database>", fixture_warehouse(fixture)->database, 0);
    return g_string_free(script, FALSE);
}

/* With _i, today's program has made the journal. */
START_TEST(an_earlier_script_runs_in_the_client_and_is_undone)
{
    g_autoptr(Fixture) fixture = shop_new();
    if (_i == 1)
        fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = SALE, .last = 1));
    g_autofree char *rows = shop_rows(fixture);
    g_autofree char *script = earlier_script(fixture);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(file_read(fixture, script, -1, &error));
    expect_error(error, ERROR_USAGE, "runs in the engine's own client");

    client_run(fixture, script);
    shop_expect_loads(fixture, "dim.customer", "2024-03-03 undone, 2024-03-02, 2024-03-01");
    fixture_expect_table(fixture, "etl.marks", "dim.customer|21\nother|99\n");
    const Action *action = fixture->warehouse->actions->pdata[0];
    ck_assert_str_eq(action->user, "dba");
    ck_assert_ptr_null(action->sha256);
    shop_expect_undo(fixture, rows);
}
END_TEST

void earlier_add(Suite *suite)
{
    const EngineSet engines = client_engines(ON_ALL, 2);
    fixture_add(suite, an_earlier_script_runs_in_the_client_and_is_undone, 2,
                engines & (ON_SQLITE | ON_POSTGRESQL));
    if ((engines & ON_SQLSERVER) != 0)
        fixture_add_for_babelfish(suite, an_earlier_script_runs_in_the_client_and_is_undone, 2);
}
