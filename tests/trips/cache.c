/* What `status` and the console remember: nothing new is not read, and anything new is. */
#include <glib/gstdio.h>

#include "actions/status.h"
#include "base/text.h"
#include "trips/spy.h"
#include "trips/suites.h"

#define SECRET "a customer's name"
#define IS_READ "item\" AS t"

static char folder[4096];

static Fixture *item_new(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {dim.item} (id int, name {text}, dbt_valid_from {time},"
                " dbt_valid_to {time});"
                "INSERT INTO {dim.item} VALUES (1, 'a customer''s name', '2024-03-01 02:00:00',"
                " '2024-03-02 02:00:00'), (2, 'b', '2024-03-01 02:00:00', NULL),"
                " (1, 'c', '2024-03-02 02:00:00', NULL)");
    g_autofree char *path = runner_path(fixture->name);
    g_snprintf(folder, sizeof folder, "%s.cache", path);
    fixture->options.cache_folder = folder;
    return fixture;
}

/* As a new process would: "rows, loads, versions that the newest load closed". */
static char *observe(Fixture *fixture)
{
    Warehouse *warehouse = spy_on(fixture, false);
    g_autoptr(GError) error = NULL;
    g_autoptr(Observation) seen =
        status_observe(warehouse, fixture_table(fixture, "dim.item"), NULL, 0, &error);
    ck_assert_msg(seen != NULL, "%s", error->message);
    const Load *newest = timeline_newest(seen->timeline);
    return g_strdup_printf("%" G_GINT64_FORMAT ", %u, %" G_GINT64_FORMAT, seen->timeline->rows,
                           seen->timeline->loads->len, newest != NULL ? newest->closed : 0);
}

/* A server counts a session's writes up to ten seconds late, and until then tables are read. */
static void await_remembered(Fixture *fixture)
{
    for (int tries = 0; tries < 100; tries++) {
        g_autofree char *seen = observe(fixture);
        ck_assert_str_eq(seen, "3, 2, 1");
        if (spy_take(IS_READ) == 0) {
            ck_assert_int_gt(tries, 0);
            return;
        }
        g_usleep(tries > 2 ? G_USEC_PER_SEC / 4 : 0);
    }
    ck_abort_msg("the table is read every time");
}

static const struct {
    const char *sql;
    const char *seen;
} writes[] = {
    {"INSERT INTO {dim.item} VALUES (3, 'd', '2024-03-03 02:00:00', NULL)", "4, 3, 0"},
    {"UPDATE {dim.item} SET dbt_valid_to = '2024-03-02 02:00:00' WHERE id = 2", "3, 2, 2"},
    {"DELETE FROM {dim.item} WHERE id = 2", "2, 2, 1"},
    {"DROP TABLE {dim.item}; CREATE TABLE {dim.item} (id int, name {text}, dbt_valid_from {time},"
     " dbt_valid_to {time})",
     "0, 0, 0"},
};

START_TEST(a_table_is_read_again_only_once_it_was_written_to)
{
    g_autoptr(Fixture) fixture = item_new();
    if (fixture->engine == ENGINE_SQLITE && _i % 2 == 1)
        fixture_sql(fixture, "PRAGMA journal_mode = WAL");
    await_remembered(fixture);
    if (fixture->engine == ENGINE_POSTGRESQL || fixture->babelfish)
        fixture_sql(fixture, "SELECT set_config('application_name', 'a loader', 'false')");
    fixture_sql(fixture, writes[_i].sql);
    g_autofree char *seen = observe(fixture);
    ck_assert_str_eq(seen, writes[_i].seen);
}
END_TEST

START_TEST(a_plan_reads_the_table_and_its_result_is_seen)
{
    g_autoptr(Fixture) fixture = item_new();
    await_remembered(fixture);
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.item"), .last = 1));
    ck_assert_int_gt(spy_take(fixture_pick("tally(", "GROUPING SETS", "GROUPING SETS")), 0);
    fixture_apply(fixture, plan);
    g_autofree char *seen = observe(fixture);
    ck_assert_str_eq(seen, "2, 2, 0");
}
END_TEST

START_TEST(the_files_are_private_hold_no_row_and_may_be_damaged)
{
    g_autoptr(Fixture) fixture = item_new();
    await_remembered(fixture);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name = NULL; (name = g_dir_read_name(files)) != NULL; count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *bytes = NULL;
        gsize size = 0;
        GStatBuf status;
        ck_assert(g_stat(path, &status) == 0 && (status.st_mode & 077) == 0);
        ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
        ck_assert_ptr_null(memmem(bytes, size, SECRET, strlen(SECRET)));
        bytes[size - 2] ^= 1;
        ck_assert(g_file_set_contents(path, bytes, (gssize)size - _i, NULL));
    }
    ck_assert_int_gt(count, 0);
    await_remembered(fixture);
}
END_TEST

void cache_add(Suite *suite)
{
    fixture_add(suite, a_table_is_read_again_only_once_it_was_written_to, G_N_ELEMENTS(writes),
                ON_ALL);
    fixture_add(suite, a_plan_reads_the_table_and_its_result_is_seen, 1, ON_ALL);
    fixture_add(suite, the_files_are_private_hold_no_row_and_may_be_damaged, 2, ON_SQLITE);
}
