/* Locks, cancels, signals, a stale plan and a lost connection. */
#include <signal.h>
#include <unistd.h>

#include "screen/suites.h"
#include "support/servers.h"

static void start_an_apply_that_waits(TmuxOptions options)
{
    tmux_start(options);
    fixture_plan_rollback();
    fixture_execute("BEGIN IMMEDIATE");
    fixture_confirm("ODS.Customer");
    tmux_expect("Applying the plan +\\d.[3-9] s +Esc cancels");
}

START_TEST(escape_cancels_an_apply_that_waits_for_a_lock)
{
    start_an_apply_that_waits((TmuxOptions){0});
    tmux_expect("^ Lock held by process \\d+, login \\S+, program screen, host ");
    tmux_keys_expect("q", "is being applied");
    tmux_keys_expect("1", "\\[Script\\]");
    tmux_keys_expect("Escape", "Not applied");
    fixture_execute("ROLLBACK");
    fixture_expect_customers(3);
    tmux_keys_expect("a", "tried only once");
    tmux_keys_expect("r", "Dry run\\.");
    fixture_apply("ODS.Customer");
    fixture_expect_customers(2);
}
END_TEST

START_TEST(the_screen_lives_while_a_read_waits)
{
    tmux_start((TmuxOptions){0});
    fixture_open("ODS.Customer");
    fixture_execute("BEGIN EXCLUSIVE");
    tmux_keys_expect("j b", "Building the plan .* Esc cancels");
    tmux_keys_expect("j", "> 2024-03-01");
    tmux_keys_expect("b", "Wait for what is running");
    tmux_keys_expect("Escape", "Cancelled");
    fixture_execute("ROLLBACK");
    tmux_keys_expect("b", "Dry run. Rows: delete 3");
}
END_TEST

static void expect_interrupted(void)
{
    ck_assert_int_eq(tmux_exit_status(), ERROR_INTERRUPTED);
    g_autofree char *errors = tmux_await_file("errors");
    ck_assert_msg(strstr(errors, "Nothing was changed") != NULL, "%s", errors);
}

START_TEST(a_signal_cancels_an_apply_and_waits_for_it)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    start_an_apply_that_waits((TmuxOptions){0});
    tmux_signal(signals[_i]);
    expect_interrupted();
    fixture_execute("ROLLBACK");
    tmux_expect_restored();
    fixture_expect_customers(3);
}
END_TEST

START_TEST(a_closed_terminal_cancels_an_apply)
{
    start_an_apply_that_waits((TmuxOptions){.arguments = {"--lock-timeout", "4"}});
    tmux_close_terminal();
    expect_interrupted();
    fixture_execute("ROLLBACK");
    fixture_expect_customers(3);
}
END_TEST

START_TEST(a_stale_plan_is_refused)
{
    tmux_start((TmuxOptions){0});
    fixture_open("fact.Sales");
    tmux_keys_expect("B", "Dry run. Rows: delete 3");
    fixture_execute("INSERT INTO \"fact.Sales\" VALUES (8, 4, 72, 1)");
    fixture_confirm("fact.Sales");
    tmux_expect("Not applied");
    expect_rows(fixture_db(), "SELECT count(*) FROM \"fact.Sales\"", "8");
    tmux_keys_expect("r", "Dry run. Rows: delete 4");
    tmux_expect(" -4 ");
}
END_TEST

static Db *open_postgresql(const char *url)
{
    return expect_open(url, (DbOptions){.password = servers_get(ENGINE_POSTGRESQL)->password});
}

/* Starts the console on a database of the test's own, and returns a connection to that. */
static Db *start_on_postgresql(void)
{
    const char *server = servers_get(ENGINE_POSTGRESQL)->url;
    g_autofree char *create = g_strdup_printf("CREATE DATABASE screen_%ld", (long)getpid());
    g_autoptr(Db) admin = open_postgresql(server);
    expect_rows(admin, create, "");
    g_autofree char *url = g_strdup_printf("%s%cdbname=screen_%ld", server,
                                           strchr(server, '?') != NULL ? '&' : '?', (long)getpid());
    Db *db = open_postgresql(url);
    expect_rows(db,
                "CREATE SCHEMA fact;"
                "CREATE TABLE fact.sales (id int PRIMARY KEY, job int, run int, cycle int);"
                "INSERT INTO fact.sales VALUES (1, 1, 70, 1), (2, 2, 71, 1), (3, 2, 71, 1)",
                "");
    fixture_configure(url, "");
    tmux_start((TmuxOptions){0});
    fixture_open("fact.sales");
    return db;
}

static void drop_postgresql(Db *db)
{
    g_autofree char *drop = g_strdup_printf("DROP DATABASE screen_%ld (FORCE)", (long)getpid());
    g_autoptr(Db) admin = open_postgresql(servers_get(ENGINE_POSTGRESQL)->url);
    db_close(db);
    expect_rows(admin, drop, "");
}

START_TEST(a_lost_connection_is_made_again)
{
    Db *db = start_on_postgresql();
    tmux_expect("^ dwh .* as \\w+ ");
    expect_rows(db,
                "SELECT bool_and(pg_terminate_backend(pid, 9000))::int FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()",
                "1");
    tmux_keys_expect("B", "The connection is lost. Press r to reconnect.");
    tmux_keys_expect("B", "That needs the connection");
    tmux_keys_expect("r", "Connected again");
    tmux_keys_expect("B", "Dry run. Rows: delete 2");
    fixture_apply("fact.sales");
    expect_rows(db, "SELECT id FROM fact.sales", "1");
    drop_postgresql(db);
}
END_TEST

START_TEST(a_cancel_on_a_server_is_rolled_back_and_recorded)
{
    Db *db = start_on_postgresql();
    tmux_keys_expect("B", "Dry run. Rows: delete 2");
    expect_rows(db, "BEGIN; LOCK fact.sales IN ROW EXCLUSIVE MODE", "");
    fixture_confirm("fact.sales");
    tmux_expect("Applying the plan +1\\.\\d s");
    tmux_expect("^ Lock held by session \\d+, login \\w+, program loadrewind, host"
                "[^│]*LOCK\\s+fact.sales");
    tmux_keys_expect("Escape", "Rolling back\\.\\.\\.");
    tmux_expect("Not applied");
    expect_rows(db, "ROLLBACK; SELECT count(*) FROM fact.sales", "3");
    tmux_keys_expect("H", "rollback +fact.sales +failed");
    drop_postgresql(db);
}
END_TEST

Suite *faults_suite(void)
{
    Suite *suite = suite_create("faults");
    TCase *group = fixture_case(suite, "faults");
    tcase_add_test(group, escape_cancels_an_apply_that_waits_for_a_lock);
    tcase_add_test(group, the_screen_lives_while_a_read_waits);
    tcase_add_loop_test(group, a_signal_cancels_an_apply_and_waits_for_it, 0, 3);
    tcase_add_test(group, a_closed_terminal_cancels_an_apply);
    tcase_add_test(group, a_stale_plan_is_refused);
    const char *no_server = servers_get(ENGINE_POSTGRESQL)->skip_reason;
    runner_add(group, a_lost_connection_is_made_again, 1, no_server);
    runner_add(group, a_cancel_on_a_server_is_rolled_back_and_recorded, 1, no_server);
    return suite;
}
