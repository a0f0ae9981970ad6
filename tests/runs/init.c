/* What `init` prints is the only config here. See evidence/warehouses.c for the warehouses. */
#include "actions/init.h"
#include "actions/actions.h"
#include "base/text.h"
#include "runs/suites.h"

static GPtrArray *folders;

static char *use_init(Fixture *fixture)
{
    g_autoptr(GError) error = NULL;
    fixture_config(fixture, "");
    g_autoptr(Init) init = init_read(fixture_warehouse(fixture), NULL, &error);
    ck_assert_msg(init != NULL, "%s", error->message);
    fixture_config(fixture, init->config);
    return g_strdup(init->config);
}

static void expect_words(const char *config, const char *words)
{
    ck_assert_msg(strstr(config, words) != NULL, "no \"%s\" in:\n%.3000s", words, config);
}

START_TEST(a_star_is_described_and_its_run_goes_back)
{
    g_autoptr(Fixture) fixture = star_new(3);
    g_autofree char *good = star_rows(fixture);
    star_run(fixture, 4);
    fixture_sql(fixture, "UPDATE {etl.batch_log} SET status = 'ABORTED' WHERE batch_id = 1;"
                         "CREATE TABLE {stage.sale} (amount int, batch_id int);"
                         "CREATE TABLE {etl.error_log} (batch_id int, message {text});"
                         "INSERT INTO {etl.error_log} VALUES (1, 'late'), (4, 'odd');"
                         "CREATE TABLE {mart.total} (amount int);"
                         "CREATE TABLE {dim.account} (account_id int PRIMARY KEY, batch_id int);"
                         "INSERT INTO {dim.account} VALUES (1, 4), (2, 1), (3, 3), (4, 4);"
                         "CREATE TABLE {fact.lot} (weight int, batch_no int);"
                         "INSERT INTO {fact.lot} VALUES (1, 7001), (1, 7002)");
    g_autofree char *accounts = fixture_dump(fixture, "dim.account");
    g_autofree char *config = use_init(fixture);
    for (GStrv words = LIST(
             "table = \"etl.batch_log\"; id = \"batch_id\";", "failures: \"ABORTED\"",
             "\"stage.*\"", "\"etl.error_log\"", "match = [\"dim.customer\", \"dim.product\"];",
             "key = [\"{table}_id\"];", "{ match = \"fact.sale\"; load = \"batch_id\"; }",
             "{ table = \"fact.sale\"; column = \"customer_sk\"; parent = \"dim.customer\";",
             "loadrewind checkpoint dim.account fact.lot mart.total ",
             "dim.account: It has a unique key", "fact.lot: No run log holds",
             "4 of 7 (checkpoint: 0, loader: 0, assumed: 4)");
         *words != NULL; words++)
        expect_words(config, *words);
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));
    fixture_expect_blocked(fixture, LAST("dim.customer"), "references", "fact.sale");
    fixture_do(fixture, RUN("4"));
    star_expect_rows(fixture, good);
    fixture_expect_table(fixture, "dim.account", accounts);
    fixture_expect_table(fixture, "etl.error_log", "1|late\n4|odd\n");
}

START_TEST(a_table_that_only_looks_like_a_log_is_not_excluded)
{
    g_autoptr(Fixture) fixture = star_new(2);
    fixture_sql(fixture, "CREATE TABLE {hr.job_history} (started_at {time}, status {text},"
                         " batch_id int); INSERT INTO {hr.job_history} VALUES"
                         " ('2025-02-01 10:00:00', 'done', 1), ('2025-02-02 10:00:00', 'done', 2)");
    g_autofree char *config = use_init(fixture);
    expect_words(config, "hr.job_history: It looks like a log");
    expect_words(config, "#   { match = \"hr.job_history\"; load = \"batch_id\"; }");
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("2"));
    expect_some_warning(plan->checks, "left-out", "hr.job_history");
}

START_TEST(a_load_that_the_log_lacks_for_its_table_is_named)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_sql(
        fixture,
        "CREATE TABLE {etl.lineage} (batch_id int, started_at {time}, finished_at {time},"
        " status {text}, table_name {text});"
        "INSERT INTO {etl.lineage} SELECT *, 'customer' FROM {etl.batch_log};"
        "INSERT INTO {etl.lineage} SELECT *, 'sale' FROM {etl.batch_log} WHERE batch_id < 3;"
        "DROP TABLE {etl.batch_log}");
    g_autofree char *config = use_init(fixture);
    expect_words(config, "target = \"table_name\"");
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("3"));
    expect_some_warning(plan->checks, "left-out", "The load 3 of fact.sale stays");
}

START_TEST(an_empty_warehouse_and_odd_names_give_a_config_that_loads)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree char *empty = use_init(fixture);
    expect_words(empty, "No run log was found");
    expect_words(empty, "0 of 0");
    fixture_sql(fixture,
                "CREATE TABLE \"a \"\"b\\\" (load_id int); CREATE TABLE \"c*\" (load_id int);"
                "CREATE TABLE \"d\ne\" (x int); CREATE TABLE cat (load_id int);"
                "INSERT INTO \"a \"\"b\\\" VALUES (1), (2); INSERT INTO \"c*\" VALUES (1), (2)");
    g_autofree char *odd = use_init(fixture);
    expect_words(odd, "1 of 4");
    expect_words(odd, "c*: No pattern matches its name alone");
    ck_assert_uint_eq(fixture_warehouse(fixture)->catalog->listed->len, 1);
}

static char *read_file(int warehouse, const char *name)
{
    g_autofree char *path = g_build_filename(folders->pdata[warehouse], name, NULL);
    char *text = NULL;
    ck_assert(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void run_files(Fixture *fixture, int warehouse, GStrv names)
{
    for (; *names != NULL; names++) {
        g_autofree char *sql = read_file(warehouse, *names);
        ck_assert_msg(db_execute(fixture->db, sql, NULL), "%s fails", *names);
    }
}

/* The first round makes the config after the bad load, and the second before it. */
START_TEST(a_warehouse_goes_back_exactly_or_not_at_all)
{
    const int nth = _i % (int)folders->len;
    const bool early = _i != nth;
    g_autofree char *name = g_path_get_basename(folders->pdata[nth]);
    g_autofree char *about = read_file(nth, "about.txt");
    const char *line = g_strrstr(about, "\ntable: ") + strlen("\ntable: ");
    g_autofree char *names = g_strndup(line, strcspn(line, "\n"));
    g_auto(GStrv) tables = g_strsplit(names, " ", -1);
    g_autoptr(Fixture) fixture = fixture_new();
    run_files(fixture, nth, LIST("setup.sql", "load-1.sql", "load-2.sql", "load-3.sql"));
    g_autofree char *right = dump_tables(fixture, tables);
    if (early)
        g_free(use_init(fixture));
    run_files(fixture, nth, LIST("load-4.sql"));
    if (!early)
        g_free(use_init(fixture));

    const bool by_run = strstr(about, "expect: different-runs") != NULL;
    const bool must = by_run || strstr(about, "expect: exact\n") != NULL ||
                      g_str_equal(name, "source-time-lineage") ||
                      g_str_equal(name, "bitemporal-prices") ||
                      (g_str_equal(name, "business-dates") && !early);
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = actions_plan(
        fixture_warehouse(fixture),
        by_run ? RUN("4") : REQUEST(ACTION_ROLLBACK, .tables = tables, .last = 1), &error);
    if (plan == NULL || plan_is_blocked(plan)) {
        ck_assert_msg(!must, "%s: %s", name,
                      plan == NULL ? error->message : checks_first_blocker(plan->checks)->message);
        ck_assert(plan != NULL || error_code(error) == ERROR_USAGE);
    } else if (strstr(about, "expect: no trace") != NULL) {
        ck_assert_ptr_nonnull(strstr(plan->script, "Evidence: assumed"));
    } else {
        fixture_apply(fixture, plan);
        g_autofree char *result = dump_tables(fixture, tables);
        fixture_expect_same(name, result, right);
    }
}

static int by_name(gconstpointer left, gconstpointer right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void init_add(Suite *suite)
{
    fixture_add(suite, a_star_is_described_and_its_run_goes_back, 1, ON_ALL);
    fixture_add(suite, an_empty_warehouse_and_odd_names_give_a_config_that_loads, 1, ON_SQLITE);
    fixture_add(suite, a_table_that_only_looks_like_a_log_is_not_excluded, 1, ON_SQLITE);
    fixture_add(suite, a_load_that_the_log_lacks_for_its_table_is_named, 1, ON_SQLITE);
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
    for (int on = 0; folders->len > 0 && on < 2; on++)
        fixture_add(suite, a_warehouse_goes_back_exactly_or_not_at_all,
                    (2 - on) * (int)folders->len, on == 0 ? ON_SQLITE : ON_POSTGRESQL);
}
