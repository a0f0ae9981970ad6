/* Questions about many tables share their round trips, and each still gets its own answer. */
#include "actions/actions.h"
#include "actions/status.h"
#include "base/text.h"
#include "db/batch.h"
#include "journal/copies.h"
#include "trips/mart.h"
#include "trips/spy.h"
#include "trips/suites.h"

enum { FEW = 2, MANY = 6 };
#define BATCH "loadrewind question"

/* Its script, checks and dependents, without the plan's random id. */
static char *describe_plan(const Plan *plan)
{
    GString *text = g_string_new(plan->script);
    FOR_EACH (const Check, check, plan->checks)
        g_string_append_printf(text, "%s %s: %s\n", check->name, check->table, check->message);
    FOR_EACH (const Target, target, plan->targets) {
        FOR_EACH (const Dependent, dependent, target->dependents)
            g_string_append_printf(text, "%s > %s\n", target->table->label, dependent->name);
    }
    g_string_append_printf(text, "%d %" G_GINT64_FORMAT "\n", plan->undoable, plan->copy_bytes);
    g_autofree char *prefix = copies_prefix(plan->id);
    g_string_replace(text, prefix, "undo_", 0);
    g_autofree char *whole = g_string_free(text, FALSE);
    g_autoptr(GRegex) uuid = g_regex_new("\\b\\w{8}(-\\w{4}){3}-\\w{12}\\b|\\w{64}", 0, 0, NULL);
    return g_regex_replace_literal(uuid, whole, -1, 0, "ID", 0, NULL);
}

/* What `status` learns of each table, or why it cannot. */
static char *describe_tables(Warehouse *warehouse)
{
    GString *text = g_string_new(NULL);
    g_autoptr(Rehearsal) rehearsal = status_rehearse(warehouse, warehouse->catalog->listed, NULL);
    FOR_EACH (const Table, table, warehouse->catalog->listed) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Observation) seen = status_observe(warehouse, table, NULL, 0, &error);
        if (seen == NULL)
            g_string_append_printf(text, "%s fails with %d: %s\n", table->label, error->code,
                                   error->message);
        else
            g_string_append_printf(text, "%s: %" G_GINT64_FORMAT " rows, %u loads, %u damaged\n",
                                   table->label, seen->timeline->rows, seen->timeline->loads->len,
                                   seen->damage->len);
    }
    return g_string_free(text, FALSE);
}

typedef enum { WORK_LAST, WORK_RUN, WORK_STATUS, WORKS } Work;

static char *do_work(Fixture *fixture, MartKind kind, Work work)
{
    if (work == WORK_STATUS)
        return describe_tables(fixture_warehouse(fixture));
    g_autoptr(Plan) plan = fixture_plan(
        fixture, work == WORK_RUN
                     ? REQUEST(ACTION_ROLLBACK, .run = TEXT(mart_last_run(kind)))
                     : REQUEST(ACTION_ROLLBACK, .tables = LIST(mart_tables(kind)), .last = 1));
    expect_unblocked(plan->checks);
    ck_assert_uint_eq(plan->targets->len, plan->catalog->listed->len);
    ck_assert_ptr_null(fixture_warehouse(fixture)->rehearsal);
    return describe_plan(plan);
}

/* A table without an estimate takes one more question, and PostgreSQL's estimates come late. */
static void settle_estimates(Fixture *fixture)
{
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sql(fixture, "ANALYZE");
}

START_TEST(more_tables_take_no_more_requests_and_get_the_same_answers)
{
    const MartKind kind = (MartKind)_i;
    g_autoptr(Fixture) fixture = mart_new(kind, 2 * FEW);
    int few[WORKS];
    settle_estimates(fixture);
    for (Work work = 0; work < WORKS; work++) {
        spy_on(fixture, true);
        g_free(do_work(fixture, kind, work));
        few[work] = spy_take("");
    }
    mart_grow(fixture, kind, 2 * FEW, 2 * MANY);
    settle_estimates(fixture);
    for (Work work = 0; work < WORKS; work++) {
        spy_on(fixture, true);
        g_autofree char *batched = do_work(fixture, kind, work);
        ck_assert_int_eq(spy_take(""), few[work]);
        spy_on(fixture, false);
        g_autofree char *single = do_work(fixture, kind, work);
        ck_assert_int_gt(spy_take(""), few[work] + 2 * MANY);
        fixture_expect_same("with batches", batched, single);
    }
}
END_TEST

START_TEST(one_table_is_asked_about_singly_and_no_answer_outlasts_a_plan)
{
    g_autoptr(Fixture) fixture = mart_new(MART_STAR, 2);
    spy_on(fixture, true);
    plan_free(
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.f0"), .last = 1)));
    ck_assert_int_eq(spy_take(BATCH), 0);

    g_free(do_work(fixture, MART_STAR, WORK_LAST));
    ck_assert_int_gt(spy_take(BATCH), 0);
    fixture_sql(fixture, "INSERT INTO {mart.f0} VALUES (1, 1, 3)");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.*"), .last = 1));
    fixture_expect_table(fixture, "mart.f0", "1|5|1\n2|6|1\n3|7|2\n");
}
END_TEST

/* The catalog still lists the table, so its question fails in the middle of a batch. */
START_TEST(a_failure_stays_with_its_table)
{
    g_autoptr(Fixture) fixture = mart_new(MART_STAR, 6);
    Warehouse *warehouse = spy_on(fixture, true);
    fixture_sql(fixture, "DROP TABLE {mart.f2}");
    g_autofree char *batched = describe_tables(warehouse);
    ck_assert_int_lt(spy_take(""), 12);
    warehouse->db->parting = NULL;
    g_autofree char *single = describe_tables(warehouse);
    fixture_expect_same("with batches", batched, single);
    ck_assert_ptr_nonnull(strstr(batched, "mart.f2 fails with 1"));
    ck_assert_ptr_eq(strstr(batched, "fails"), g_strrstr(batched, "fails"));
}
END_TEST

START_TEST(a_lock_is_waited_for_once)
{
    g_autoptr(Fixture) fixture = mart_new(MART_STAR, 6);
    fixture->options.lock_timeout_ms = 200;
    Warehouse *warehouse = spy_on(fixture, true);
    g_autoptr(Db) holder = fixture_connect(fixture);
    g_autofree char *name = fixture_expand(fixture, "{mart.f2}");
    g_autofree char *lock = g_strdup_printf("ALTER TABLE %s ADD more int", name);
    expect_rows(holder, "BEGIN TRANSACTION", "");
    expect_rows(holder, lock, "");
    g_autofree char *seen = describe_tables(warehouse);
    ck_assert_msg(strstr(seen, "mart.f2 fails with 6") != NULL, "%s", seen);
    ck_assert_ptr_eq(strstr(seen, "fails"), g_strrstr(seen, "fails"));
    ck_assert_int_eq(spy_take(name), 1);
}
END_TEST

START_TEST(a_cancelled_batch_ends_the_plan_and_leaves_the_connection_usable)
{
    static atomic_bool cancel;
    g_autoptr(Fixture) fixture = mart_new(MART_STAR, 2);
    fixture->options.cancel = &cancel;
    spy_on(fixture, true);
    spy_cancel_at(BATCH, &cancel);
    fixture_expect_no_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.*"), .last = 1),
                           ERROR_INTERRUPTED, "Cancelled");
    atomic_store(&cancel, false);
    g_free(do_work(fixture, MART_STAR, WORK_LAST));
}
END_TEST

/* Else a loader's TRUNCATE would wait for every later table's scan, or deadlock with it. */
START_TEST(a_batch_holds_no_lock_from_one_question_to_the_next)
{
    g_autoptr(Fixture) fixture = mart_new(MART_STAR, 2);
    const char *const questions[] = {
        "SELECT COUNT(*) FROM mart.f0",
        "SELECT COUNT(*) FROM pg_locks WHERE relation = CAST('mart.f0' AS regclass)"
        " AND pid = pg_backend_pid()"};
    g_auto(Batch) batch = batch_ask(fixture->db, questions, 2, 100);
    ck_assert_uint_eq(batch.answers->len, 2);
    ck_assert_int_eq(rows_number(batch.answers->pdata[0], 0, 0), 5);
    ck_assert_str_eq(rows_text(batch.answers->pdata[1], 0, 0), "0");
}
END_TEST

START_TEST(an_odd_question_shifts_no_answer)
{
    static const char *const odd[] = {"SELECT 7; SELECT 8", "SELECT 1 / 0",
                                      "SELECT 'loadrewind question 2'; SELECT 8"};
    g_autoptr(Fixture) fixture = fixture_new();
    for (size_t i = 0; i < G_N_ELEMENTS(odd); i++) {
        const char *const questions[] = {"SELECT 1 WHERE 1 = 0", odd[i], "SELECT 3"};
        g_auto(Batch) batch = batch_ask(fixture->db, questions, 3, 100);
        ck_assert_msg(batch.answers->len == 1, "%s: %u", odd[i], batch.answers->len);
        ck_assert_uint_eq(((Rows *)batch.answers->pdata[0])->count, 0);
        ck_assert_ptr_nonnull(batch.failure);
    }
    const char *const questions[] = {"SELECT 'loadrewind question 1'", "-- nothing", "SELECT 3"};
    g_auto(Batch) batch = batch_ask(fixture->db, questions, 3, 100);
    ck_assert_uint_eq(batch.answers->len, 3);
    ck_assert_str_eq(rows_text(batch.answers->pdata[0], 0, 0), "loadrewind question 1");
    ck_assert_uint_eq(((Rows *)batch.answers->pdata[1])->count, 0);
    ck_assert_int_eq(rows_number(batch.answers->pdata[2], 0, 0), 3);
}
END_TEST

static void count_try(gconstpointer item G_GNUC_UNUSED, gpointer data)
{
    static int tries;
    g_autofree char *sql = g_strdup_printf("SELECT %d", tries++);
    rows_free(rehearsal_query(data, sql, NULL));
}

START_TEST(a_question_that_keeps_changing_ends_the_rehearsal)
{
    g_autoptr(Fixture) fixture = mart_new(MART_STAR, 2);
    Warehouse *warehouse = spy_on(fixture, true);
    g_autoptr(Rehearsal) rehearsal = warehouse_rehearse(warehouse);
    rehearsal_each(rehearsal, warehouse->catalog->listed, count_try, rehearsal);
    ck_assert_int_eq(spy_take(""), 1);
    g_autoptr(Rows) rows = warehouse_query(warehouse, NULL, "SELECT 77");
    ck_assert_int_eq(rows_number(rows, 0, 0), 77);
}
END_TEST

START_TEST(answers_that_take_too_much_room_stop_their_batch)
{
    g_autoptr(Fixture) fixture = fixture_new();
    /* The third answer pushes the end of the second out of the server's buffer. */
    const char *const questions[] = {"SELECT 1", "SELECT generate_series(1, 100000)",
                                     "SELECT repeat('x', 50000)", "SELECT pg_sleep(600)"};
    g_auto(Batch) batch = batch_ask(fixture->db, questions, 4, 1000);
    ck_assert_uint_ge(batch.answers->len, 1);
    ck_assert_ptr_null(batch.failure);
    fixture_expect_rows(fixture, "SELECT 5", "5");
}
END_TEST

void batches_add(Suite *suite)
{
    fixture_add(suite, more_tables_take_no_more_requests_and_get_the_same_answers, MART_KINDS,
                ON_SERVERS);
    fixture_add(suite, one_table_is_asked_about_singly_and_no_answer_outlasts_a_plan, 1,
                ON_SERVERS);
    fixture_add(suite, a_failure_stays_with_its_table, 1, ON_SERVERS);
    fixture_add(suite, a_lock_is_waited_for_once, 1, ON_SERVERS);
    fixture_add(suite, a_cancelled_batch_ends_the_plan_and_leaves_the_connection_usable, 1,
                ON_SERVERS);
    fixture_add(suite, a_batch_holds_no_lock_from_one_question_to_the_next, 1, ON_POSTGRESQL);
    fixture_add(suite, an_odd_question_shifts_no_answer, 1, ON_SERVERS);
    fixture_add(suite, a_question_that_keeps_changing_ends_the_rehearsal, 1, ON_SERVERS);
    fixture_add(suite, answers_that_take_too_much_room_stop_their_batch, 1, ON_POSTGRESQL);
}
