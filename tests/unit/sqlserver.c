/* Each test runs on ct-lib (_i is 0) and on db-lib, or twice on the URL's ODBC driver. */
#include <unistd.h>

#include "base/text.h"
#include "db/open.h"
#include "support/expect.h"
#include "support/servers.h"
#include "unit/suites.h"

static atomic_bool cancel;

static DbOptions options(int library)
{
    return (DbOptions){.password = servers_get(ENGINE_SQLSERVER)->password,
                       .whole_messages = library == 1,
                       .cancel = &cancel};
}

static Db *open_server(int library)
{
    return expect_open(servers_get(ENGINE_SQLSERVER)->url, options(library));
}

static bool is_odbc(void)
{
    g_autoptr(Address) address = address_parse(servers_get(ENGINE_SQLSERVER)->url, NULL);
    return address->odbc_driver != NULL;
}

START_TEST(values_come_back_as_plain_text)
{
    g_autoptr(Db) db = open_server(_i);
    expect_rows(db,
                "SELECT 0; SELECT CAST(255 AS tinyint), -7, CAST(9223372036854775807 AS bigint), "
                "CAST(1 AS bit), CAST(-0.50 AS decimal(38, 2)), CAST(NULL AS int), 0x00ff",
                "255|-7|9223372036854775807|1|-0.50|NULL|00ff");
    expect_rows(db, "SELECT CAST('0E984725-C51C-4BF4-9960-E1C80E27ABA0' AS uniqueidentifier)",
                "0E984725-C51C-4BF4-9960-E1C80E27ABA0");
    expect_rows(db,
                "SELECT N'é顧😀 ', N'', CAST(NULL AS nvarchar(9)), CAST(N'' AS nvarchar(max)), "
                "CAST(NULL AS nvarchar(max)), CAST('é' AS varchar(2))",
                "é顧😀 ||NULL||NULL|é");
    const char *variants =
        "SELECT CAST(12 AS sql_variant), CAST(CAST(N'é' AS nvarchar(1)) AS sql_variant)";
    if (_i == 0 || is_odbc())
        expect_rows(db, variants, "12|é");
    else
        expect_failure(db, variants, ERROR_FAILED, "conversion");
    expect_rows(db, "SELECT 0; SELECT 1 WHERE 1 = 0", "");
}
END_TEST

START_TEST(long_values_are_whole)
{
    g_autoptr(Db) db = open_server(_i);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 100000; i++)
        g_string_append(expected, "顧");
    expect_rows(db, "SELECT REPLICATE(CAST(N'顧' AS nvarchar(max)), 100000)", expected->str);
    expect_rows(db, "SELECT CAST(REPLICATE(N'顧', 4000) AS nvarchar(4000))",
                g_string_truncate(expected, 4000 * strlen("顧"))->str);
}
END_TEST

START_TEST(the_ansi_options_are_on)
{
    g_autoptr(Db) db = open_server(_i);
    expect_rows(db, "SELECT 'a' + NULL, \"b\" FROM (SELECT 1 AS b) AS t", "NULL|1");
}
END_TEST

START_TEST(an_error_anywhere_is_a_failure)
{
    g_autoptr(Db) db = open_server(_i);
    expect_failure(db, "SELECT 1; SELECT 1 / 0; SELECT 2", ERROR_FAILED, "by zero");
    expect_failure(db, "EXEC sp_executesql N'RAISERROR(''inside'', 16, 1)'; SELECT 2", ERROR_FAILED,
                   "inside");
    expect_failure(db, "THROW 50000, N'thrown', 1", ERROR_FAILED, "thrown");
    expect_rows(db, "BEGIN TRY SELECT 1 / 0 END TRY BEGIN CATCH SELECT 2 END CATCH", "2");
    expect_rows(db, "EXEC sp_executesql N'SELECT 1, 2; SELECT 3, 4'", "3|4");
}
END_TEST

START_TEST(a_long_message_is_whole_or_marked)
{
    g_autoptr(Db) db = open_server(_i);
    g_autoptr(GString) notices = expect_notices(db);
    expect_rows(db, "RAISERROR('step', 0, 1) WITH NOWAIT; PRINT REPLICATE('x', 3000)", "");
    const bool cut = _i == 0 && !is_odbc();
    g_autofree char *text = g_strnfill(cut ? 1023 : 3000, 'x');
    g_autofree char *expected = g_strdup_printf("step\n%s%s\n", text, cut ? " (cut)" : "");
    ck_assert_msg(g_str_equal(notices->str, expected), "got %.100s", notices->str);
}
END_TEST

static void run_on_table(Db *db, const char *sql, ErrorCode code, const char *words)
{
    g_autofree char *table = g_strdup_printf("loadrewind_driver_%ld", (long)getpid());
    g_autoptr(GString) batch = g_string_new(sql);
    g_string_replace(batch, "$table", table, 0);
    if (words == NULL)
        expect_rows(db, batch->str, "");
    else
        expect_failure(db, batch->str, code, words);
}

START_TEST(a_wait_for_a_lock_times_out_or_is_cancelled)
{
    g_autoptr(Db) holder = open_server(0);
    g_autoptr(Db) db = open_server(_i);
    run_on_table(holder, "CREATE TABLE $table (a int); INSERT $table VALUES (1)", 0, NULL);
    run_on_table(holder, "BEGIN TRANSACTION; UPDATE $table SET a = 2", 0, NULL);
    run_on_table(db, "SET LOCK_TIMEOUT 50; DELETE $table", ERROR_LOCK_TIMEOUT, "time");

    /* Babelfish sends a notice, and reads a cancel, only when the batch has ended. */
    expect_cancel_on_notice(db);
    run_on_table(db, "SET LOCK_TIMEOUT 1500; RAISERROR('begun', 0, 1) WITH NOWAIT; DELETE $table",
                 ERROR_INTERRUPTED, "Cancelled");
    cancel = false;
    expect_rows(db, "SELECT 2", "2");
    run_on_table(holder, "ROLLBACK; DROP TABLE $table", 0, NULL);
}
END_TEST

START_TEST(a_failed_login_names_its_cause)
{
    const char *url = servers_get(ENGINE_SQLSERVER)->url;
    DbOptions wrong = options(_i);
    wrong.password = "not the password";
    expect_no_open(url, wrong, ERROR_CONNECTION, "Check the user, the password");

    g_autoptr(Address) address = address_parse(url, NULL);
    text_take(&address->database, g_strdup("no_such_database"));
    DbOptions elsewhere = options(_i);
    elsewhere.address = address;
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(db_open(&elsewhere, &error));
    expect_error(error, ERROR_CONNECTION, "no_such_database");
}
END_TEST

Suite *sqlserver_suite(void)
{
    Suite *suite = suite_create("sqlserver");
    TCase *group = runner_case(suite, "sqlserver");
    const char *skip_reason = servers_get(ENGINE_SQLSERVER)->skip_reason;
    runner_add(group, values_come_back_as_plain_text, 2, skip_reason);
    runner_add(group, long_values_are_whole, 2, skip_reason);
    runner_add(group, the_ansi_options_are_on, 2, skip_reason);
    runner_add(group, an_error_anywhere_is_a_failure, 2, skip_reason);
    runner_add(group, a_long_message_is_whole_or_marked, 2, skip_reason);
    runner_add(group, a_wait_for_a_lock_times_out_or_is_cancelled, 2, skip_reason);
    runner_add(group, a_failed_login_names_its_cause, 2, skip_reason);
    return suite;
}
