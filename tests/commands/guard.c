/* A loader's run under guard: promoted when it succeeds, taken back when it fails. */
#include "actions/guard.h"
#include "commands/suites.h"

static const char pending_rows[] =
    "INSERT INTO {fact.sale} (amount, job, loaded_at) VALUES (50, 0, '2024-03-05 02:00:00');"
    "INSERT INTO {fact.refund} (amount, job) VALUES (5, 0), (5, 0)";

static GuardedRun *begin(Fixture *fixture, GStrv tables)
{
    g_autoptr(GError) error = NULL;
    GuardedRun *guarded =
        guard_begin(fixture_warehouse(fixture), REQUEST(ACTION_PROMOTE, .tables = tables), &error);
    ck_assert_msg(guarded != NULL, "%s", error->message);
    return guarded;
}

static void expect_no_watch(Fixture *fixture, GStrv tables, ErrorCode code, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GuardedRun) guarded =
        guard_begin(fixture_warehouse(fixture), REQUEST(ACTION_PROMOTE, .tables = tables), &error);
    expect_error(error, code, words);
}

static Plan *plan_end(Fixture *fixture, const GuardedRun *guarded, bool succeeded)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = guard_end(fixture_warehouse(fixture), guarded, succeeded, &error);
    ck_assert_msg(plan != NULL, "%s", error->message);
    return plan;
}

static void end(Fixture *fixture, const GuardedRun *guarded, bool succeeded)
{
    g_autoptr(Plan) plan = plan_end(fixture, guarded, succeeded);
    fixture_apply(fixture, plan);
}

START_TEST(a_success_gives_all_its_tables_the_next_number)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(GuardedRun) guarded = begin(fixture, FACTS);
    fixture_sql(fixture, pending_rows);
    g_autofree char *pending = shop_rows(fixture);
    end(fixture, guarded, true);
    fixture_expect_rows(fixture, "SELECT job FROM {fact.sale} ORDER BY id", "1\n2\n2\n3\n4\n5");
    fixture_expect_rows(fixture, "SELECT job FROM {fact.refund} ORDER BY job", "1\n1\n2\n2\n5\n5");
    shop_expect_undo(fixture, pending);
    fixture_expect_journal(fixture, "undo succeeded, promote undone");
}

START_TEST(the_number_of_a_removed_load_is_not_given_out_again)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = SALE, .last = 1));
    g_autoptr(GuardedRun) guarded = begin(fixture, SALE);
    fixture_sql(fixture, pending_rows);
    end(fixture, guarded, true);
    shop_expect_loads(fixture, "fact.sale", "5, 4 undone, 3, 2, 1");
}

/* The undo must tell the promoted rows from the identical ones that had the constant before. */
START_TEST(a_success_promotes_to_a_constant)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {fact.click} (page int, state {text});"
                         "INSERT INTO {fact.click} VALUES (1, 'done'), (2, 'done')");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"state\"; pending = \"new\"; }");
    expect_no_watch(fixture, FACTS, ERROR_USAGE, "Set promote_to");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"state\"; pending = \"new\";"
                           "  promote_to = \"done\"; }");
    g_autoptr(GuardedRun) guarded = begin(fixture, FACTS);
    fixture_sql(fixture, "INSERT INTO {fact.click} VALUES (2, 'new'), (3, 'new')");
    end(fixture, guarded, true);
    fixture_expect_table(fixture, "fact.click", "1|done\n2|done\n2|done\n3|done\n");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_table(fixture, "fact.click", "1|done\n2|done\n2|new\n3|new\n");
}

START_TEST(a_failure_backs_the_pending_rows_out)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    g_autoptr(GuardedRun) guarded = begin(fixture, FACTS);
    fixture_sql(fixture, pending_rows);
    g_autofree char *pending = shop_rows(fixture);
    end(fixture, guarded, false);
    shop_expect_rows(fixture, "after the failure", before);
    shop_expect_undo(fixture, pending);
    fixture_expect_journal(fixture, "undo succeeded, backout undone");
}

START_TEST(a_failure_rolls_a_versioned_table_back_with_the_batches)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    g_autoptr(GuardedRun) guarded = begin(fixture, LIST("dim.customer", "fact.*"));
    shop_load_day_4(fixture, fixture->db);
    fixture_sql(fixture, pending_rows);
    g_autofree char *loaded = shop_rows(fixture);
    end(fixture, guarded, false);
    shop_expect_rows(fixture, "after the failure", before);
    shop_expect_undo(fixture, loaded);
}

START_TEST(a_failed_first_load_leaves_the_table_empty)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_sql(fixture, "DELETE FROM {dim.customer}; DELETE FROM {etl.surrogates};"
                         "UPDATE {etl.marks} SET mark_value = NULL");
    g_autofree char *before = shop_rows(fixture);
    g_autoptr(GuardedRun) guarded = begin(fixture, CUSTOMER);
    shop_load_day_4(fixture, fixture->db);
    end(fixture, guarded, false);
    shop_expect_rows(fixture, "after the failure", before);
}

START_TEST(there_is_nothing_to_do_after_a_run_without_pending_rows)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(GuardedRun) guarded = begin(fixture, LIST("dim.customer", "fact.sale"));
    g_autoptr(Plan) after_failure = plan_end(fixture, guarded, false);
    ck_assert(after_failure->idle);
    shop_load_day_4(fixture, fixture->db);
    g_autoptr(Plan) after_success = plan_end(fixture, guarded, true);
    ck_assert(after_success->idle);
}

START_TEST(a_failed_run_that_touched_earlier_loads_is_not_guessed_at)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(GuardedRun) guarded = begin(fixture, SALE);
    fixture_sql(fixture, pending_rows);
    fixture_sql(fixture, "DELETE FROM {fact.sale} WHERE amount = 21");
    g_autoptr(Plan) plan = plan_end(fixture, guarded, false);
    expect_blocker(plan->checks, "ambiguous-boundary", "earlier loads");
}

START_TEST(rows_pending_from_a_crash_wait_for_a_backout)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    fixture_sql(fixture, pending_rows);
    g_autofree char *crashed = shop_rows(fixture);
    shop_expect_loads(fixture, "fact.sale", "0 pending, 4, 3, 2, 1");
    expect_no_watch(fixture, SALE, ERROR_BLOCKED, "pending rows of an earlier job");
    fixture_expect_blocked(fixture, REQUEST(ACTION_ROLLBACK, .tables = SALE, .to = TEXT("3")),
                           "running-load", "backout");
    fixture_do(fixture, REQUEST(ACTION_BACKOUT, .tables = FACTS, .load = TEXT("pending")));
    shop_expect_rows(fixture, "after the backout", before);
    guarded_run_free(begin(fixture, SALE));
    shop_expect_undo(fixture, crashed);
}

void guard_add_tests(Suite *suite)
{
    fixture_add(suite, a_success_gives_all_its_tables_the_next_number, 1, ON_ALL);
    fixture_add(suite, the_number_of_a_removed_load_is_not_given_out_again, 1, ON_ALL);
    fixture_add(suite, a_success_promotes_to_a_constant, 1, ON_ALL);
    fixture_add(suite, a_failure_backs_the_pending_rows_out, 1, ON_ALL);
    fixture_add(suite, a_failure_rolls_a_versioned_table_back_with_the_batches, 1, ON_ALL);
    fixture_add(suite, a_failed_first_load_leaves_the_table_empty, 1, ON_ALL);
    fixture_add(suite, there_is_nothing_to_do_after_a_run_without_pending_rows, 1, ON_ALL);
    fixture_add(suite, a_failed_run_that_touched_earlier_loads_is_not_guessed_at, 1, ON_ALL);
    fixture_add(suite, rows_pending_from_a_crash_wait_for_a_backout, 1, ON_ALL);
}
