#include "support/expect.h"
#include "unit/suites.h"

static atomic_bool cancel;

static Db *open_file(DbOptions options)
{
    g_autofree char *path = runner_path("test.db");
    options.cancel = &cancel;
    return expect_open(path, options);
}

static Db *open_new(void)
{
    g_free(runner_write("test.db", "", 0));
    Db *db = open_file((DbOptions){0});
    expect_rows(db, "CREATE TABLE t (a); INSERT INTO t VALUES (1);", "");
    return db;
}

START_TEST(a_mistyped_path_creates_nothing)
{
    g_autofree char *path = runner_path("tpyo.db");
    g_autofree char *uri = g_strconcat("file:", path, "?mode=rwc", NULL);
    expect_no_open(path, (DbOptions){0}, ERROR_CONNECTION, "No such file");
    expect_no_open(uri, (DbOptions){0}, ERROR_CONNECTION, "Cannot open");
    expect_no_open(":memory:", (DbOptions){0}, ERROR_CONNECTION, "Cannot open");
    ck_assert(!g_file_test(path, G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(another_kind_of_file_is_refused)
{
    g_autofree char *path = runner_write("orders.csv", "id,amount\n1,2.50\n2,3.75\n", -1);
    g_autofree char *folder = runner_path(".");
    expect_no_open(path, (DbOptions){0}, ERROR_CONNECTION, "not a SQLite database");
    expect_no_open(folder, (DbOptions){0}, ERROR_CONNECTION, "Cannot open");
}
END_TEST

START_TEST(the_last_result_comes_back_as_text)
{
    g_autoptr(Db) db = open_new();
    expect_rows(db, "SELECT 0; SELECT -7, 'é', '', NULL, x'00ff', x''; DELETE FROM t; -- end",
                "-7|é||NULL|00ff|");
    expect_rows(db, "SELECT 0; SELECT a FROM t", "");
    gint64 number = 0;
    ck_assert(db_number(db, "SELECT 9007199254740993", &number, NULL));
    ck_assert_int_eq(number, 9007199254740993);
}
END_TEST

START_TEST(a_batch_stops_at_its_first_error)
{
    g_autoptr(Db) db = open_new();
    expect_failure(db, "SELECT abs(-9223372036854775808); DELETE FROM t", ERROR_FAILED, "overflow");
    expect_rows(db, "SELECT a FROM t", "1");
}
END_TEST

START_TEST(a_misspelt_column_is_not_a_string)
{
    g_autoptr(Db) db = open_new();
    expect_failure(db, "DELETE FROM t WHERE \"b\" > '2026'", ERROR_FAILED, "no such column: b");
}
END_TEST

START_TEST(nothing_is_sent_when_it_should_not_be)
{
    g_autoptr(Db) db = open_new();
    expect_failure(db, "DELETE FROM t -- caf\xe9", ERROR_USAGE, "byte 21");
    cancel = true;
    expect_failure(db, "DELETE FROM t", ERROR_INTERRUPTED, "Cancelled");
    cancel = false;
    db->lost = true;
    expect_failure(db, "DELETE FROM t", ERROR_CONNECTION, "lost");
    db->lost = false;
    expect_rows(db, "SELECT a FROM t", "1");
}
END_TEST

START_TEST(read_only_refuses_a_write)
{
    db_close(open_new());
    g_autoptr(Db) db = open_file((DbOptions){.read_only = true});
    expect_failure(db, "DELETE FROM t", ERROR_FAILED, "readonly");
}
END_TEST

START_TEST(a_notice_column_is_passed_on)
{
    g_autoptr(Db) db = open_new();
    g_autoptr(GString) notices = expect_notices(db);
    expect_rows(db, "SELECT 'one' AS notice; SELECT a FROM t; SELECT 'two' AS notice", "1");
    ck_assert_str_eq(notices->str, "one\ntwo\n");
}
END_TEST

START_TEST(a_running_statement_is_cancelled)
{
    g_autoptr(Db) db = open_new();
    expect_cancel_on_notice(db);
    expect_failure(db,
                   "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                   "SELECT i AS notice FROM n WHERE i = 1",
                   ERROR_INTERRUPTED, "Cancelled");
    cancel = false;
    expect_failure(db, "SELECT 1 AS notice; DELETE FROM t", ERROR_INTERRUPTED, "Cancelled");
    cancel = false;
    expect_rows(db, "SELECT a FROM t", "1");
}
END_TEST

START_TEST(a_lock_is_waited_for_until_the_timeout)
{
    g_autoptr(Db) holder = open_new();
    g_autoptr(Db) db = open_file((DbOptions){.lock_timeout_ms = 100});
    expect_rows(holder, "BEGIN EXCLUSIVE", "");
    const gint64 start = g_get_monotonic_time();
    expect_failure(db, "BEGIN EXCLUSIVE", ERROR_LOCK_TIMEOUT, "locked");
    ck_assert_int_ge(g_get_monotonic_time() - start, 100 * G_TIME_SPAN_MILLISECOND);
}
END_TEST

START_TEST(the_wait_for_a_lock_is_cancelled)
{
    g_autoptr(Db) holder = open_new();
    expect_rows(holder, "BEGIN EXCLUSIVE", "");
    /* Unlike a request, opening starts with the flag set, and so reaches the wait. */
    cancel = true;
    g_autofree char *path = runner_path("test.db");
    expect_no_open(path, (DbOptions){.lock_timeout_ms = G_MAXINT, .cancel = &cancel},
                   ERROR_INTERRUPTED, "Cancelled");
}
END_TEST

Suite *sqlite_suite(void)
{
    Suite *suite = suite_create("sqlite");
    TCase *group = runner_case(suite, "sqlite");
    tcase_add_test(group, a_mistyped_path_creates_nothing);
    tcase_add_test(group, another_kind_of_file_is_refused);
    tcase_add_test(group, the_last_result_comes_back_as_text);
    tcase_add_test(group, a_batch_stops_at_its_first_error);
    tcase_add_test(group, a_misspelt_column_is_not_a_string);
    tcase_add_test(group, nothing_is_sent_when_it_should_not_be);
    tcase_add_test(group, read_only_refuses_a_write);
    tcase_add_test(group, a_notice_column_is_passed_on);
    tcase_add_test(group, a_running_statement_is_cancelled);
    tcase_add_test(group, a_lock_is_waited_for_until_the_timeout);
    tcase_add_test(group, the_wait_for_a_lock_is_cancelled);
    return suite;
}
