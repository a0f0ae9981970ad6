/* Other sessions: a loader that writes or holds a lock, and a second apply. */
#include "actions/apply.h"
#include "actions/survey.h"
#include "faults/suites.h"

/* The program prints this note between its plan and its apply. */
#define PLANNED "the watermark goes from"

static const char *const writes[] = {
    "INSERT INTO {dim.customer} (id, city, changed, valid_from) VALUES (5, 'Brno', 41, '" DAY_4
    "')",
    /* A load that only closes a version. */
    "UPDATE {dim.customer} SET valid_to = '" DAY_4 "' WHERE id = 2",
    /* The last load again, corrected: every count is as it was. */
    "UPDATE {dim.customer} SET valid_from = '" DAY_4 "' WHERE valid_from = '" DAY_3 "';"
    "UPDATE {dim.customer} SET valid_to = '" DAY_4 "' WHERE valid_to = '" DAY_3 "'",
    "DELETE FROM {dim.customer} WHERE city = 'Gent'",
    "INSERT INTO {etl.surrogates} VALUES (5, '" DAY_4 "')",
    "UPDATE {etl.marks} SET mark_value = 41 WHERE table_name = 'dim.customer'",
    "ALTER TABLE {dim.customer} ADD country int",
};

START_TEST(any_write_since_the_plan_makes_it_stale)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST_CUSTOMER_LOAD);
    for (size_t i = 0; i < G_N_ELEMENTS(writes); i++) {
        fixture_sql(fixture, writes[i]);
        g_autofree char *written = shop_rows(fixture);
        fixture_expect_no_apply(fixture, plan, ERROR_STALE, "Nothing was changed.");
        shop_expect_rows(fixture, writes[i], written);
        fixture_expect_rows(fixture, "SELECT status, error FROM {loadrewind.actions}",
                            "Failed|Stale plan");
        shop_rebuild(fixture);
    }
    fixture_apply(fixture, plan);
    expect_rolled_back(fixture, NULL);
}

START_TEST(a_plan_applied_twice_keeps_its_first_record)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST_CUSTOMER_LOAD);
    fixture_apply(fixture, plan);
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "");
    expect_rolled_back(fixture, "rollback succeeded");
}

/* A loader in mid-transaction, which has changed nothing yet. Plans can still read the table. */
static Db *begin_loading(Fixture *fixture)
{
    Db *loader = fixture_connect(fixture);
    g_autofree char *sql = fixture_expand(
        fixture, "BEGIN TRANSACTION; UPDATE {dim.customer} SET city = city WHERE id = 3");
    expect_rows(loader, sql, "");
    return loader;
}

START_TEST(a_loader_that_holds_its_lock_times_the_apply_out)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    g_autoptr(Db) loader = begin_loading(fixture);
    g_auto(Process) process =
        process_start(fixture, ROLL_BACK_DAY_3, (ProcessOptions){.lock_seconds = 1});
    process_expect_exit(&process, ERROR_LOCK_TIMEOUT, "Pause the loader");
    expect_rows(loader, "COMMIT", "");
    /* SQLite's one lock keeps the record out too. */
    expect_untouched(fixture, before, fixture_pick("", "rollback failed", "rollback failed"));
}

START_TEST(a_loader_that_commits_while_the_apply_waits_makes_it_stale)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Db) loader = begin_loading(fixture);
    g_auto(Process) process = process_start(fixture, ROLL_BACK_DAY_3, (ProcessOptions){0});
    process_await_words(&process, PLANNED);
    shop_load_day_4(fixture, loader);
    expect_rows(loader, "COMMIT", "");
    process_expect_exit(&process, ERROR_STALE, "Make a new plan.");
    fixture_expect_journal(fixture, "rollback failed");
    shop_expect_loads(fixture, "dim.customer", "2024-03-04, 2024-03-03, 2024-03-02, 2024-03-01");
}

static void expect_one_winner(Fixture *fixture, int one, int other)
{
    ck_assert_msg(MIN(one, other) == 0 && MAX(one, other) == ERROR_STALE, "exits %d and %d", one,
                  other);
    expect_rolled_back(fixture, NULL);
    fixture_expect_rows(fixture, "SELECT status FROM {loadrewind.actions} ORDER BY status",
                        "Failed\nSucceeded");
    fixture_expect_rows(fixture, "SELECT version FROM {loadrewind.format}", "1");
}

START_TEST(of_two_programs_with_the_same_plan_one_wins)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Db) loader = begin_loading(fixture);
    /* Made first, since a lock that the program waits for may hold up readers too. */
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST_CUSTOMER_LOAD);
    g_auto(Process) process = process_start(fixture, ROLL_BACK_DAY_3, (ProcessOptions){0});
    process_await_words(&process, PLANNED);
    expect_rows(loader, "COMMIT", "");
    g_autoptr(GError) error = NULL;
    const bool done = apply_plan(fixture_warehouse(fixture), plan, NULL, NULL, &error);
    expect_one_winner(fixture, done ? 0 : error->code, process_wait(&process));
}

typedef struct {
    Warehouse *warehouse;
    Plan *plan;
    GError *error;
} Racer;

static gpointer race(gpointer data)
{
    Racer *racer = data;
    return GINT_TO_POINTER(apply_plan(racer->warehouse, racer->plan, NULL, NULL, &racer->error));
}

static int finish(Racer *racer, GThread *thread)
{
    g_thread_join(thread);
    g_autoptr(GError) error = g_steal_pointer(&racer->error);
    ck_assert_msg(error == NULL || error->code == ERROR_STALE, "%s", error->message);
    return error != NULL ? error->code : 0;
}

/* Neither finds a journal, so both set out to create it. */
START_TEST(of_two_first_actions_at_the_same_moment_one_wins)
{
    enum { ROUNDS = 3 };
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Plan) first_plan = fixture_plan(fixture, LAST_CUSTOMER_LOAD);
    g_autoptr(Plan) second_plan = fixture_plan(fixture, LAST_CUSTOMER_LOAD);
    g_autoptr(Warehouse) second_warehouse = survey_open(&fixture->options, NULL);
    ck_assert_ptr_nonnull(second_warehouse);
    Racer first = {fixture_warehouse(fixture), first_plan, NULL};
    Racer second = {second_warehouse, second_plan, NULL};
    for (int round = 0; round < ROUNDS; round++) {
        GThread *first_thread = g_thread_new("first", race, &first);
        GThread *second_thread = g_thread_new("second", race, &second);
        const int first_exit = finish(&first, first_thread);
        expect_one_winner(fixture, first_exit, finish(&second, second_thread));
        shop_rebuild(fixture);
    }
}

void rivals_add(Suite *suite)
{
    fixture_add(suite, any_write_since_the_plan_makes_it_stale, 1, ON_ALL);
    fixture_add(suite, a_plan_applied_twice_keeps_its_first_record, 1, ON_ALL);
    fixture_add(suite, a_loader_that_holds_its_lock_times_the_apply_out, 1, ON_ALL);
    fixture_add(suite, a_loader_that_commits_while_the_apply_waits_makes_it_stale, 1, ON_ALL);
    fixture_add(suite, of_two_programs_with_the_same_plan_one_wins, 1, ON_ALL);
    fixture_add(suite, of_two_first_actions_at_the_same_moment_one_wins, 1, ON_ALL);
}
