#include <unistd.h>

#include "support/expect.h"
#include "support/servers.h"
#include "unit/suites.h"

static atomic_bool cancel;

static DbOptions options(void)
{
    return (DbOptions){.password = servers_get(ENGINE_POSTGRESQL)->password, .cancel = &cancel};
}

static Db *open_server(void)
{
    return expect_open(servers_get(ENGINE_POSTGRESQL)->url, options());
}

static void expect_no_login(const char *setting, ErrorCode code, const char *words)
{
    const char *base = servers_get(ENGINE_POSTGRESQL)->url;
    g_autofree char *url = g_strconcat(base, strchr(base, '?') != NULL ? "&" : "?", setting, NULL);
    expect_no_open(url, options(), code, words);
}

START_TEST(the_last_result_comes_back_as_utf8)
{
    g_setenv("PGCLIENTENCODING", "LATIN1", TRUE);
    g_autoptr(Db) db = open_server();
    expect_rows(db, "SELECT 0; SELECT 1.50, chr(233), '', NULL; SET work_mem = '8MB'",
                "1.50|é||NULL");
    expect_rows(db, "-- nothing", "");
}
END_TEST

START_TEST(an_error_has_the_servers_words)
{
    g_autoptr(Db) db = open_server();
    expect_failure(db, "SELECT 1; DO $$ BEGIN RAISE 'no' USING DETAIL = 'Never.'; END $$",
                   ERROR_FAILED, "no. Never.");
    expect_failure(db, "SET statement_timeout = 1; SELECT pg_sleep(600)", ERROR_FAILED, "timeout");
    expect_rows(db, "SELECT 2", "2");
}
END_TEST

START_TEST(notices_are_passed_on)
{
    g_autoptr(Db) db = open_server();
    g_autoptr(GString) notices = expect_notices(db);
    expect_rows(db, "DO $$ BEGIN RAISE NOTICE 'one'; RAISE WARNING 'two'; END $$", "");
    ck_assert_str_eq(notices->str, "one\ntwo\n");
}
END_TEST

START_TEST(a_running_request_is_cancelled)
{
    g_autoptr(Db) db = open_server();
    expect_cancel_on_notice(db);
    expect_failure(db, "DO $$ BEGIN RAISE NOTICE 'begun'; PERFORM pg_sleep(600); END $$",
                   ERROR_INTERRUPTED, "Cancelled");
    cancel = false;
    expect_rows(db, "SELECT 2", "2");
}
END_TEST

START_TEST(a_lock_timeout_is_told_apart)
{
    g_autoptr(Db) holder = open_server();
    g_autoptr(Db) db = open_server();
    g_autofree char *lock = g_strdup_printf("SELECT pg_advisory_lock(%ld)", (long)getpid());
    expect_rows(holder, lock, "");
    expect_rows(db, "SET lock_timeout = 50", "");
    expect_failure(db, lock, ERROR_LOCK_TIMEOUT, "lock timeout");
}
END_TEST

START_TEST(a_lost_link_stays_lost)
{
    g_autoptr(Db) db = open_server();
    expect_failure(db, "SELECT pg_terminate_backend(pg_backend_pid())", ERROR_CONNECTION, "lost");
    ck_assert(db->lost);
}
END_TEST

START_TEST(a_failed_login_names_its_cause)
{
    expect_no_login("dbname=no_such_database", ERROR_CONNECTION, "no_such_database");
    expect_no_login("user=no_such_user", ERROR_CONNECTION, "password");
    expect_no_login("sslmode=wrong", ERROR_CONNECTION, "sslmode");
    cancel = true;
    expect_no_login("connect_timeout=9", ERROR_INTERRUPTED, "Cancelled");
}
END_TEST

Suite *postgresql_suite(void)
{
    Suite *suite = suite_create("postgresql");
    TCase *group = runner_case(suite, "postgresql");
    const char *skip_reason = servers_get(ENGINE_POSTGRESQL)->skip_reason;
    runner_add(group, the_last_result_comes_back_as_utf8, 1, skip_reason);
    runner_add(group, an_error_has_the_servers_words, 1, skip_reason);
    runner_add(group, notices_are_passed_on, 1, skip_reason);
    runner_add(group, a_running_request_is_cancelled, 1, skip_reason);
    runner_add(group, a_lock_timeout_is_told_apart, 1, skip_reason);
    runner_add(group, a_lost_link_stays_lost, 1, skip_reason);
    runner_add(group, a_failed_login_names_its_cause, 1, skip_reason);
    return suite;
}
