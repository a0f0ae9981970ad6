/* Refilling an emptied load with the table's reload command. */
#include "actions/actions.h"
#include "actions/apply.h"
#include "actions/survey.h"
#include "commands/suites.h"

typedef struct {
    Fixture *fixture;
    GString *output;
    atomic_bool *cancel;
} Listener;

/* The command's words also ask for what it cannot do itself in a portable way. */
static void on_progress(const Progress *progress, void *data)
{
    const Listener *listener = data;
    if (progress->kind != PROGRESS_OUTPUT)
        return;
    g_string_append_printf(listener->output, "%s\n", progress->text);
    if (g_str_equal(progress->text, "cancel me"))
        atomic_store(listener->cancel, true);
    if (g_str_equal(progress->text, "refill"))
        fixture_sql(listener->fixture,
                    "INSERT INTO {fact.sale} (amount, job, run_id, cycle_no, loaded_at)"
                    " VALUES (33, 3, 'b', 2, '" DAY_3 "')");
}

static Fixture *shop_with_emptied_load(void)
{
    Fixture *fixture = shop_new();
    fixture_do(fixture,
               REQUEST(ACTION_BACKOUT, .tables = SALE, .load = TEXT("3"), .keep_set = true));
    return fixture;
}

/* Returns the command's output. */
static char *repeat(Fixture *fixture, const char *script, GError **error)
{
    static atomic_bool cancel;
    fixture->options.cancel = &cancel;
    shop_set_reload(fixture, script);
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_REPEAT, .tables = SALE));
    Listener listener = {fixture, g_string_new(NULL), &cancel};
    const bool done = apply_plan(fixture_warehouse(fixture), plan, on_progress, &listener, error);
    ck_assert(done == (*error == NULL));
    atomic_store(&cancel, false);
    return g_string_free(listener.output, FALSE);
}

typedef struct {
    Warehouse *warehouse;
    const Plan *early;
    bool tried;
} Rival;

static void try_a_second_repeat(const Progress *progress, void *data)
{
    Rival *rival = data;
    if (progress->kind != PROGRESS_OUTPUT)
        return;
    g_autoptr(GError) error = NULL;
    ck_assert(!apply_plan(rival->warehouse, rival->early, NULL, NULL, &error));
    expect_error(error, ERROR_STALE, "");
    g_autoptr(Plan) late = actions_plan(rival->warehouse, rival->early->request, NULL);
    expect_blocker(late->checks, "running-load", "Another repeat");
    rival->tried = true;
}

START_TEST(two_repeats_never_run_at_once)
{
    g_autoptr(Fixture) fixture = shop_with_emptied_load();
    shop_set_reload(fixture, "echo running");
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_REPEAT, .tables = SALE));
    g_autoptr(Warehouse) other = survey_open(&fixture->options, NULL);
    g_autoptr(Plan) early = actions_plan(other, plan->request, NULL);
    Rival rival = {other, early, false};
    ck_assert(apply_plan(fixture->warehouse, plan, try_a_second_repeat, &rival, NULL));
    ck_assert(rival.tried);
    fixture_sql(fixture,
                "UPDATE {loadrewind.actions} SET status = 'Running' WHERE kind = 'repeat'");
    fixture_do(fixture, plan->request);
}

START_TEST(output_comes_in_lines_of_a_bounded_length)
{
    g_autoptr(Fixture) fixture = shop_with_emptied_load();
    g_autoptr(GError) error = NULL;
    g_autofree char *output = repeat(fixture, "sleep 0.2; printf 'a\\r\\n%05000d' 0", &error);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    ck_assert_str_eq(lines[0], "a");
    ck_assert_uint_eq(strlen(lines[1]), 4096);
    ck_assert_uint_eq(strlen(lines[2]), 904);
}

START_TEST(a_command_that_cannot_start_is_a_failed_action)
{
    g_autoptr(Fixture) fixture = shop_with_emptied_load();
    fixture_rules(fixture, "{ match = \"fact.sale\"; load = \"job\"; reload = [\"./missing\"]; }");
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_REPEAT, .tables = SALE));
    g_autoptr(GError) error = NULL;
    ck_assert(!apply_plan(fixture->warehouse, plan, NULL, NULL, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "missing"));
    fixture_expect_journal(fixture, "repeat failed, backout succeeded");
}

START_TEST(the_command_learns_its_load_and_refills_it)
{
    g_autoptr(Fixture) fixture = shop_with_emptied_load();
    g_autoptr(GError) error = NULL;
    g_setenv("LOADREWIND_PASSWORD", "not for the loader", FALSE);
    g_autofree char *output =
        repeat(fixture,
               "echo $LOADREWIND_TABLE $LOADREWIND_LOAD $LOADREWIND_RUN $LOADREWIND_CYCLE;"
               "echo ${LOADREWIND_PASSWORD-unset} >&2; printf refill",
               &error);
    ck_assert_msg(error == NULL, "%s", error->message);
    ck_assert_str_eq(output, "fact.sale 3 b 2\nunset\nrefill\n");
    fixture_expect_journal(fixture, "repeat succeeded, backout succeeded");
    shop_expect_loads(fixture, "fact.sale", "4, 3, 2, 1");
    /* The old rows would now double the load. */
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "changed-since", "fact.sale");
}

START_TEST(a_failed_command_is_recorded_and_the_load_stays_incomplete)
{
    g_autoptr(Fixture) fixture = shop_with_emptied_load();
    g_autoptr(GError) error = NULL;
    g_autofree char *output = repeat(fixture, "echo no such file; exit 3", &error);
    expect_error(error, ERROR_FAILED, "Any rows that the command wrote are still there");
    ck_assert_str_eq(output, "no such file\n");
    fixture_expect_rows(
        fixture, "SELECT status FROM {loadrewind.actions} WHERE error LIKE '%status 3%'", "Failed");
    shop_expect_loads(fixture, "fact.sale", "4, 3 incomplete, 2, 1");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_rows(fixture, "SELECT amount FROM {fact.sale} WHERE job = 3", "30");
}

/* Many loaders catch the signal, tidy up and exit with 0. */
static const char *const cancelled_scripts[] = {
    "(echo cancel me; exec sleep 1000) & wait",
    "trap 'exit 0' TERM; (echo cancel me; exec sleep 1000) & wait",
};

START_TEST(a_cancel_stops_the_command_and_all_that_it_started)
{
    g_autoptr(Fixture) fixture = shop_with_emptied_load();
    g_autoptr(GError) error = NULL;
    g_free(repeat(fixture, cancelled_scripts[_i], &error));
    expect_error(error, ERROR_INTERRUPTED, "");
    fixture_expect_journal(fixture, "repeat failed, backout succeeded");
}

START_TEST(only_an_emptied_load_of_one_table_with_a_command_is_repeated)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_expect_no_plan(fixture, REQUEST(ACTION_REPEAT, .tables = SALE), ERROR_USAGE,
                           "no incomplete load");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_REPEAT, .tables = SALE, .load = TEXT("3")),
                           ERROR_USAGE, "would double");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_REPEAT, .tables = FACTS), ERROR_USAGE,
                           "one table");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_REPEAT, .tables = CUSTOMER), ERROR_USAGE,
                           "no reload command");
}

/* Of two people who repeat the same load, the second would double it. */
START_TEST(a_load_that_was_refilled_since_the_plan_is_not_repeated)
{
    g_autoptr(Fixture) fixture = shop_with_emptied_load();
    g_autofree char *trace = runner_path("ran");
    g_autofree char *script = g_strdup_printf("touch '%s'", trace);
    shop_set_reload(fixture, script);
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_REPEAT, .tables = SALE));
    fixture_sql(fixture, "INSERT INTO {fact.sale} (amount, job, loaded_at)"
                         " VALUES (33, 3, '" DAY_3 "')");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "Nothing was changed.");
    ck_assert(!g_file_test(trace, G_FILE_TEST_EXISTS));
}

void repeat_add(Suite *suite)
{
    fixture_add(suite, two_repeats_never_run_at_once, 1, ON_ALL);
    fixture_add(suite, output_comes_in_lines_of_a_bounded_length, 1, ON_SQLITE);
    fixture_add(suite, a_command_that_cannot_start_is_a_failed_action, 1, ON_SQLITE);
    fixture_add(suite, the_command_learns_its_load_and_refills_it, 1, ON_ALL);
    fixture_add(suite, a_failed_command_is_recorded_and_the_load_stays_incomplete, 1, ON_ALL);
    fixture_add(suite, a_cancel_stops_the_command_and_all_that_it_started,
                G_N_ELEMENTS(cancelled_scripts), ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, only_an_emptied_load_of_one_table_with_a_command_is_repeated, 1, ON_SQLITE);
    fixture_add(suite, a_load_that_was_refilled_since_the_plan_is_not_repeated, 1, ON_ALL);
}
