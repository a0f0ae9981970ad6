/* Taking a whole run back, marking it in the log, and running it again. */
#include "actions/apply.h"
#include "actions/widen.h"
#include "commands/shop.h"
#include "runs/suites.h"

START_TEST(a_run_goes_from_every_table_and_the_log_says_so_until_the_undo)
{
    g_autoptr(Fixture) fixture = star_new(3);
    g_autofree char *good = star_rows(fixture);
    star_run(fixture, 4);
    g_autofree char *bad = star_rows(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("4"));
    expect_targets(plan, "dim.customer fact.sale fact.stock");
    ck_assert_uint_eq(plan->checks->len, 0);
    fixture_apply(fixture, plan);
    star_expect_rows(fixture, good);
    star_expect_statuses(fixture, "OK\nOK\nOK\nROLLED BACK");
    ck_assert_str_eq(fixture_table(fixture, "fact.sale")->latest->id, "3");
    fixture_expect_no_plan(fixture, RUN("4"), ERROR_USAGE, "rolled back already");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    star_expect_rows(fixture, bad);
    star_expect_statuses(fixture, "OK\nOK\nOK\nOK");
    fixture_expect_no_plan(fixture, RUN("44"), ERROR_USAGE, "Nor is it in etl.batch_log");
}

START_TEST(a_run_in_the_middle_goes_as_if_it_had_never_been)
{
    g_autoptr(Fixture) model = star_new(2);
    star_run(model, 4);
    g_autofree char *without = star_rows(model);
    g_autoptr(Fixture) fixture = star_new(4);
    fixture_do(fixture, RUN("3"));
    star_expect_rows(fixture, without);
    star_expect_statuses(fixture, "OK\nOK\nROLLED BACK\nOK");
}

/* It overwrites a row, adds one and deletes one, and takes a checkpoint as its last step. */
static void run_with_totals(Fixture *fixture, int run, bool checkpoints)
{
    g_autofree char *id = g_strdup_printf("%d", run);
    star_run(fixture, run);
    fixture_sqlf(fixture,
                 "UPDATE {mart.total} SET amount = amount + 1 WHERE id = 0;"
                 "DELETE FROM {mart.total} WHERE id > 0; INSERT INTO {mart.total} VALUES (%d, 9)",
                 run);
    if (checkpoints)
        fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("mart.total"), .run = id));
}

static char *dump_with_totals(Fixture *fixture)
{
    return dump_tables(
        fixture, LIST("dim.customer", "dim.product", "fact.sale", "fact.stock", "mart.total"));
}

static void expect_with_totals(Fixture *fixture, const char *expected)
{
    g_autofree char *actual = dump_with_totals(fixture);
    fixture_expect_same("the star and its totals", actual, expected);
}

static Fixture *star_with_totals(void)
{
    Fixture *fixture = star_new(0);
    fixture_sql(fixture, "CREATE TABLE {mart.total} (id int PRIMARY KEY, amount int);"
                         "INSERT INTO {mart.total} VALUES (0, 0)");
    run_with_totals(fixture, 1, true);
    return fixture;
}

START_TEST(one_run_goes_from_a_versioned_a_batch_and_a_checkpointed_table)
{
    g_autoptr(Fixture) fixture = star_with_totals();
    g_autofree char *first = dump_with_totals(fixture);
    run_with_totals(fixture, 2, true);
    g_autofree char *second = dump_with_totals(fixture);
    run_with_totals(fixture, 3, true);
    g_autofree char *third = dump_with_totals(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("3"));
    expect_targets(plan, "dim.customer dim.product fact.sale fact.stock mart.total");
    ck_assert_uint_eq(plan->checks->len, 0);
    fixture_apply(fixture, plan);
    expect_with_totals(fixture, second);
    star_expect_statuses(fixture, "OK\nOK\nROLLED BACK");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    expect_with_totals(fixture, third);
    star_expect_statuses(fixture, "OK\nOK\nOK");
    fixture_do(fixture, TO_RUN("1"));
    expect_with_totals(fixture, first);
}

START_TEST(a_difference_that_two_runs_share_blocks_both)
{
    g_autoptr(Fixture) fixture = star_with_totals();
    g_autofree char *first = dump_with_totals(fixture);
    run_with_totals(fixture, 2, false);
    run_with_totals(fixture, 3, false);
    fixture_sql(fixture, "UPDATE {loadrewind.states} SET recorded_at = '2025-03-01 02:09:00'");
    fixture_expect_blocked(fixture, RUN("3"), "ambiguous-boundary", "set timezone");
    fixture_config(fixture, "timezone = \"UTC\";" STAR_MARKS STAR_TABLES);
    for (GStrv run = LIST("2", "3"); *run != NULL; run++)
        fixture_expect_blocked(fixture, RUN(*run), "ambiguous-boundary",
                               "of mart.total holds what the runs 2 to 3 changed");
    fixture_expect_blocked(fixture, TO_RUN("2"), "ambiguous-boundary", "mart.total");
    fixture_do(fixture, TO_RUN("1"));
    expect_with_totals(fixture, first);
}

START_TEST(to_run_keeps_a_table_that_was_quiet_in_that_run_as_it_was_then)
{
    g_autoptr(Fixture) fixture = star_new(2);
    g_autofree char *good = star_rows(fixture);
    star_run(fixture, 3);
    star_run(fixture, 4);
    g_autoptr(Plan) idle = fixture_plan(fixture, TO_RUN("4"));
    ck_assert(idle->idle);
    g_autoptr(Plan) stale = fixture_plan(fixture, TO_RUN("2"));
    fixture_sql(fixture, "INSERT INTO {etl.batch_log} VALUES"
                         " (5, '2025-03-05 02:00:00', '2025-03-05 02:00:09', 'OK')");
    fixture_expect_no_apply(fixture, stale, ERROR_STALE, "");
    fixture_do(fixture, TO_RUN("2"));
    star_expect_rows(fixture, good);
    star_expect_statuses(fixture, "OK\nOK\nROLLED BACK\nROLLED BACK\nROLLED BACK");
    fixture_sql(fixture, "UPDATE {etl.batch_log} SET status = 'FAILED' WHERE batch_id = 1");
    fixture_expect_blocked(fixture, TO_RUN("1"), "failed-load", "did not succeed");
}

START_TEST(a_plan_for_some_tables_leaves_the_status_of_the_whole_run)
{
    g_autoptr(Fixture) fixture = star_new(3);
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("3", .tables = LIST("fact.*")));
    ck_assert_ptr_nonnull(strstr(plan->script, "etl.batch_log keeps its statuses"));
    fixture_apply(fixture, plan);
    star_expect_statuses(fixture, "OK\nOK\nOK");
    g_autoptr(Plan) rest = fixture_plan(fixture, RUN("3"));
    expect_targets(rest, "dim.customer dim.product");
}

START_TEST(each_table_that_stays_is_named_with_its_reason)
{
    g_autoptr(Fixture) fixture = star_new(3);
    fixture_sql(fixture, "CREATE TABLE {mart.total} (amount int);"
                         "CREATE TABLE {stage.raw} (amount int);"
                         "CREATE TABLE {fact.file} (amount int, file_no int);"
                         "INSERT INTO {fact.file} VALUES (1, 701), (1, 702);"
                         "INSERT INTO {fact.stock} VALUES (1, 9, '2025-03-03 02:20:00')");
    fixture_config(fixture, STAR_MARKS "exclude = [\"stage.*\"];"
                                       "tables = ({ match = \"fact.file\"; load = \"file_no\"; },"
                                       " { match = \"fact.sale\"; load = \"batch\"; },"
                                       " { match = \"fact.stock\"; load = \"loaded_at\"; });");
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("3"));
    expect_targets(plan, "dim.customer dim.product fact.stock");
    expect_some_warning(plan->checks, "left-out", "nor a checkpoint: mart.total.");
    expect_some_warning(plan->checks, "left-out", "so those stay: fact.file.");
    expect_some_warning(plan->checks, "left-out", "fact.sale stays as it is. The rule at");
    expect_some_warning(plan->checks, "left-out", "02:20:00");
    ck_assert_ptr_null(strstr(plan->script, "stage.raw"));
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {fact.stock} WHERE units = 9", "1");
    star_expect_statuses(fixture, "OK\nOK\nOK");
}

START_TEST(without_a_log_the_tables_that_have_no_run_column_are_named)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, RUN("c"));
    expect_warning(plan->checks, "left-out", "so those stay: dim.customer.");
}

START_TEST(a_mark_that_the_log_cannot_hold_is_refused)
{
    g_autoptr(Fixture) fixture = star_new(2);
    fixture_config(fixture, STAR_RUNS("rolled_back = \"ROLLED BACK BY HAND\";") STAR_TABLES);
    fixture_expect_blocked(fixture, RUN("2"), "loader-state", "cannot hold");
}

START_TEST(a_fact_that_would_lose_its_dimension_row_blocks)
{
    g_autoptr(Fixture) fixture = star_new(2);
    g_autofree char *good = star_rows(fixture);
    star_run(fixture, 3);
    fixture_config(fixture, STAR_TABLES
                   "relations = ({ table = \"fact.*\"; column = \"customer_sk\";"
                   " parent = \"dim.customer\"; parent_column = \"customer_sk\"; },"
                   " { table = \"fact.stock\"; column = \"product_id\"; parent = \"dim.product\";"
                   " parent_column = \"product_id\"; });" STAR_MARKS);
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST("dim.customer"));
    expect_blocker(plan->checks, "references", "still referenced from fact.sale (rows: 2)");
    ck_assert_str_eq(checks_find(plan->checks, "references")->wants, "fact.sale");

    /* An earlier version has the business key that the stock points at. */
    fixture_do(fixture, LAST("dim.product"));
    fixture_do(fixture, REQUEST(ACTION_UNDO));

    g_autoptr(Plan) whole = fixture_plan(fixture, RUN("3"));
    fixture_sql(fixture, "UPDATE {fact.sale} SET customer_sk = 31 WHERE customer_sk = 11");
    fixture_expect_no_apply(fixture, whole, ERROR_STALE, "");
    fixture_sql(fixture,
                "UPDATE {fact.sale} SET customer_sk = 11 WHERE amount = 7 AND batch_id = 1");
    fixture_do(fixture, RUN("3"));
    star_expect_rows(fixture, good);
}

/* The product was quiet in run 2, which must not cost the stock that run's rows. */
START_TEST(the_tables_that_a_blocker_names_lose_only_what_came_with_the_removed_load)
{
    g_autoptr(Fixture) fixture = star_new(2);
    g_autofree char *good = dump_tables(fixture, LIST("dim.product", "fact.stock"));
    star_run(fixture, 3);
    fixture_sql(fixture, "UPDATE {fact.stock} SET product_id = 3 WHERE loaded_at > '2025-03-03'");
    g_autofree char *config =
        g_strconcat(STAR_TABLES "relations = ({ table = \"fact.stock\"; column = \"product_id\";"
                                " parent = \"dim.product\"; parent_column = \"product_sk\"; });",
                    _i == 0 ? STAR_MARKS : "", NULL);
    fixture_config(fixture, config);
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.product"),
                                      .to = TEXT("2025-03-01 02:02:00")));
    ck_assert(widen_is_possible(plan));
    g_autoptr(Request) wider = widen_request(plan);
    fixture_do(fixture, wider);
    g_autofree char *result = dump_tables(fixture, LIST("dim.product", "fact.stock"));
    fixture_expect_same("product and stock", result, good);
}

static void collect(const Progress *progress, void *output)
{
    if (progress->kind == PROGRESS_OUTPUT)
        g_string_append_printf(output, "%s\n", progress->text);
}

static void expect_reloads(Fixture *fixture, const Request *request, const char *expected)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    g_autoptr(GString) output = g_string_new(NULL);
    ck_assert(apply_plan(fixture_warehouse(fixture), plan, collect, output, NULL));
    ck_assert_str_eq(output->str, expected);
}

START_TEST(repeat_refills_a_run_or_one_of_its_cycles)
{
    g_autoptr(Fixture) fixture = shop_new();
    shop_set_reload(fixture, "echo $LOADREWIND_RUN $LOADREWIND_CYCLE $LOADREWIND_LOAD");
    const Request *run = REQUEST(ACTION_REPEAT, .run = TEXT("b"));
    fixture_expect_no_plan(fixture, run, ERROR_USAGE, "rollback --run --keep-set");
    fixture_do(fixture, RUN("b", .tables = LIST("fact.sale"), .keep_set = true));
    expect_reloads(fixture, REQUEST(ACTION_REPEAT, .run = TEXT("b"), .cycle = TEXT("2")),
                   "b 2 3\n");
    expect_reloads(fixture, run, "b 1 2\nb 2 3\n");
}

void whole_add(Suite *suite)
{
    fixture_add(suite, a_run_goes_from_every_table_and_the_log_says_so_until_the_undo, 1, ON_ALL);
    fixture_add(suite, a_run_in_the_middle_goes_as_if_it_had_never_been, 1, ON_ALL);
    fixture_add(suite, one_run_goes_from_a_versioned_a_batch_and_a_checkpointed_table, 1, ON_ALL);
    fixture_add(suite, a_difference_that_two_runs_share_blocks_both, 1, ON_ALL);
    fixture_add(suite, to_run_keeps_a_table_that_was_quiet_in_that_run_as_it_was_then, 1, ON_ALL);
    fixture_add(suite, a_plan_for_some_tables_leaves_the_status_of_the_whole_run, 1, ON_ALL);
    fixture_add(suite, each_table_that_stays_is_named_with_its_reason, 1, ON_ALL);
    fixture_add(suite, without_a_log_the_tables_that_have_no_run_column_are_named, 1, ON_ALL);
    fixture_add(suite, a_mark_that_the_log_cannot_hold_is_refused, 1, ON_SERVERS);
    fixture_add(suite, a_fact_that_would_lose_its_dimension_row_blocks, 1, ON_ALL);
    fixture_add(suite, the_tables_that_a_blocker_names_lose_only_what_came_with_the_removed_load, 2,
                ON_ALL);
    fixture_add(suite, repeat_refills_a_run_or_one_of_its_cycles, 1, ON_ALL);
}
