/*
 * LOADREWIND_TEST_WAREHOUSES names a folder of small warehouses. Each has setup.sql, load-1.sql to
 * load-4.sql, perhaps rule.conf, and about.txt with the lines "table:" and "expect:". The fourth
 * load is bad, and the right result of taking it back is the state after the third.
 */
#include "base/text.h"
#include "catalog/layout.h"
#include "evidence/suites.h"

static GPtrArray *folders;

static char *read_file(int warehouse, const char *name)
{
    g_autofree char *path = g_build_filename(folders->pdata[warehouse], name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static char *read_field(int warehouse, const char *field)
{
    g_autofree char *about = read_file(warehouse, "about.txt");
    const char *value = g_strrstr(about, field) + strlen(field);
    return g_strndup(value, strcspn(value, "\n"));
}

static void run_file(Fixture *fixture, int warehouse, const char *name)
{
    g_autofree char *sql = read_file(warehouse, name);
    ck_assert_msg(db_execute(fixture->db, sql, NULL), "%s fails", name);
}

static char *dump_all(Fixture *fixture, GStrv tables)
{
    g_autoptr(GPtrArray) dumps = text_list_new();
    for (; *tables != NULL; tables++)
        g_ptr_array_add(dumps, fixture_dump(fixture, *tables));
    return text_join(dumps, "--\n");
}

START_TEST(a_warehouse_meets_its_expectation)
{
    const char *name = folders->pdata[_i];
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree char *expect = read_field(_i, "\nexpect: ");
    g_autofree char *names = read_field(_i, "\ntable: ");
    g_auto(GStrv) tables = g_strsplit(names, " ", -1);
    for (GStrv file = LIST("setup.sql", "load-1.sql", "load-2.sql", "load-3.sql"); *file != NULL;
         file++)
        run_file(fixture, _i, *file);
    g_autofree char *right = dump_all(fixture, tables);
    run_file(fixture, _i, "load-4.sql");
    g_autofree char *config = read_file(_i, "rule.conf");
    if (config != NULL)
        fixture_config(fixture, config);

    Request request = {ACTION_ROLLBACK, .tables = tables, .last = 1};
    g_autoptr(Plan) plan = fixture_plan(fixture, &request);
    const Target *target = plan->targets->pdata[0];
    g_autofree char *time = NULL;
    if (g_str_equal(expect, "no trace")) {
        ck_assert_str_eq(layout_evidence(target->table->layout), "assumed");
        ck_assert_uint_gt(target->assumes->len, 0);
        ck_assert_ptr_null(strstr(plan->script, "exact"));
        return;
    }
    if (g_str_equal(expect, "different-runs")) {
        expect_warning(plan->checks, "different-runs", "--before '");
        const char *quoted = strchr(checks_find(plan->checks, "different-runs")->message, '\'') + 1;
        request.before = time = g_strndup(quoted, strcspn(quoted, "'"));
        request.last = 0;
    } else if (plan_is_blocked(plan)) {
        ck_assert_msg(g_str_equal(expect, "exact or refused"), "%s: %s", name,
                      checks_first_blocker(plan->checks)->message);
        g_autofree char *rule = advised_rule(plan);
        if (rule == NULL)
            return;
        fixture_rules(fixture, rule);
    }
    fixture_do(fixture, &request);
    g_autofree char *result = dump_all(fixture, tables);
    fixture_expect_same(name, result, right);
}
END_TEST

/* Even cases have a checkpoint after the bad load too. */
START_TEST(a_warehouse_comes_back_from_its_checkpoints)
{
    const int warehouse = _i / 2;
    const char *name = folders->pdata[warehouse];
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree char *names = read_field(warehouse, "\ntable: ");
    g_auto(GStrv) tables = g_strsplit(names, " ", -1);
    g_autofree char *config = read_file(warehouse, "rule.conf");
    if (config != NULL)
        fixture_config(fixture, config);
    const Request *checkpoint = REQUEST(ACTION_CHECKPOINT, .tables = tables, .runs_at_once = true);
    run_file(fixture, warehouse, "setup.sql");
    for (GStrv file = LIST("load-1.sql", "load-2.sql", "load-3.sql"); *file != NULL; file++) {
        run_file(fixture, warehouse, *file);
        fixture_do(fixture, checkpoint);
    }
    g_autofree char *right = dump_all(fixture, tables);
    run_file(fixture, warehouse, "load-4.sql");
    g_autofree char *bad = dump_all(fixture, tables);
    if (_i % 2 == 0)
        fixture_do(fixture, checkpoint);

    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = tables, .last = 1));
    ck_assert_ptr_null(checks_find(plan->checks, "different-runs"));
    FOR_EACH (const Target, target, plan->targets)
        ck_assert_msg(g_str_equal(target->evidence, "checkpoint"), "%s goes by its stamps", name);
    fixture_apply(fixture, plan);
    g_autofree char *result = dump_all(fixture, tables);
    fixture_expect_same(name, result, right);
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    g_autofree char *undone = dump_all(fixture, tables);
    fixture_expect_same(name, undone, bad);
}
END_TEST

static int by_name(gconstpointer left, gconstpointer right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void warehouses_add(Suite *suite)
{
    const char *top = g_getenv("LOADREWIND_TEST_WAREHOUSES");
    g_autoptr(GDir) folder = top != NULL ? g_dir_open(top, 0, NULL) : NULL;
    folders = text_list_new();
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(top, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(folders, g_steal_pointer(&path));
    }
    g_ptr_array_sort(folders, by_name);
    if (folders->len == 0)
        runner_skip(1, "LOADREWIND_TEST_WAREHOUSES names no folder of warehouses");
    fixture_add(suite, a_warehouse_meets_its_expectation, (int)folders->len,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_warehouse_comes_back_from_its_checkpoints, 2 * (int)folders->len,
                ON_SQLITE | ON_POSTGRESQL);
}
