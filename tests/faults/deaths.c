/* The program, its session or its server dies during an apply. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/suites.h"
#include "support/servers.h"

static const int polite_signals[] = {SIGINT, SIGHUP, SIGTERM};

START_TEST(a_signal_rolls_the_work_back)
{
    g_autoptr(Stall) stall = stall_new();
    ck_assert_int_eq(kill(stall->process.pid, polite_signals[_i]), 0);
    /* Babelfish reads a cancel only when the batch has ended. */
    if (stall->fixture->babelfish)
        stall_release(stall);
    process_expect_exit(&stall->process, ERROR_INTERRUPTED, "Nothing was changed.");
    stall_release(stall);
    expect_untouched(stall->fixture, stall->before, "rollback failed");
    fixture_expect_rows(stall->fixture, "SELECT error FROM {loadrewind.actions}", "Interrupted");
}

START_TEST(a_killed_program_leaves_an_abandoned_action_and_no_change)
{
    g_autoptr(Stall) stall = stall_new();
    Fixture *fixture = stall->fixture;
    /* Nobody can read a SQLite file during the work. */
    if (fixture->engine != ENGINE_SQLITE)
        fixture_expect_journal(fixture, "rollback running");
    ck_assert_int_eq(kill(stall->process.pid, SIGKILL), 0);
    ck_assert_int_eq(process_wait(&stall->process), -SIGKILL);
    stall_release(stall);
    expect_untouched(fixture, stall->before, "rollback abandoned");

    if (fixture->engine == ENGINE_SQLITE)
        fixture_sql(fixture, "DROP TRIGGER stall");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.customer"), .last = 1));
    expect_rolled_back(fixture, "rollback succeeded, rollback abandoned");
}

/* While its command runs, a repeat has no transaction and no table's lock to show that it lives. */
START_TEST(an_action_is_running_for_as_long_as_its_process_lives)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_do(fixture, REQUEST(ACTION_BACKOUT, .tables = LIST("fact.sale"), .load = TEXT("2"),
                                .keep_set = true));
    shop_set_reload(fixture, "while echo waiting; do sleep 0.1; done");
    g_auto(Process) process = process_start(fixture, "repeat fact.sale", (ProcessOptions){0});
    process_await_words(&process, "| waiting");
    fixture_expect_journal(fixture, "repeat running, backout succeeded");
    ck_assert_int_eq(kill(process.pid, SIGKILL), 0);
    ck_assert_int_eq(process_wait(&process), -SIGKILL);
    expect_settled(fixture, "repeat abandoned, backout succeeded");
}

START_TEST(a_killed_session_is_recorded_from_a_new_one)
{
    g_autoptr(Stall) stall = stall_new();
    if (stall->fixture->engine == ENGINE_POSTGRESQL)
        fixture_sqlf(stall->fixture, "SELECT pg_terminate_backend(%d)", (int)stall->session);
    else
        fixture_sqlf(stall->fixture, "KILL %d", (int)stall->session);
    process_expect_exit(&stall->process, ERROR_FAILED, "Nothing was changed.");
    stall_release(stall);
    expect_untouched(stall->fixture, stall->before, "rollback failed");
}

typedef struct {
    GPid pid;
    int orders;
    FILE *answers;
} Cluster;

/* Check kills a failed test's process group, and the script must still stop its server. */
static void leave_group(gpointer unused G_GNUC_UNUSED)
{
    setsid();
}

static Cluster cluster_start(void)
{
    g_autofree char *script =
        g_build_filename(g_getenv("LOADREWIND_TEST_SOURCE"), "tests/faults/cluster.sh", NULL);
    Cluster cluster = {0};
    int answers = -1;
    ck_assert(g_spawn_async_with_pipes(NULL, LIST(script), NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                       leave_group, NULL, &cluster.pid, &cluster.orders, &answers,
                                       NULL, NULL));
    cluster.answers = fdopen(answers, "r");
    char url[200];
    ck_assert_msg(fgets(url, sizeof url, cluster.answers) != NULL, "the cluster did not start");
    g_setenv("LOADREWIND_TEST_POSTGRESQL", g_strchomp(url), TRUE);
    return cluster;
}

static void cluster_crash(const Cluster *cluster)
{
    char answer[200];
    ck_assert_int_eq(write(cluster->orders, "\n", 1), 1);
    ck_assert_msg(fgets(answer, sizeof answer, cluster->answers) != NULL, "it did not recover");
}

static void cluster_stop(const Cluster *cluster, const char *usual_url)
{
    close(cluster->orders);
    ck_assert_int_eq(waitpid(cluster->pid, NULL, 0), cluster->pid);
    fclose(cluster->answers);
    g_setenv("LOADREWIND_TEST_POSTGRESQL", usual_url, TRUE);
}

START_TEST(a_crashed_server_comes_back_unchanged)
{
    const char *usual_url = servers_get(ENGINE_POSTGRESQL)->url;
    const Cluster cluster = cluster_start();
    g_autoptr(Stall) stall = stall_new();
    Fixture *fixture = stall->fixture;
    cluster_crash(&cluster);
    process_expect_exit(&stall->process, ERROR_FAILED, "Nothing was changed.");
    db_close(fixture->db);
    fixture->db = fixture_connect(fixture);
    expect_untouched(fixture, stall->before, "rollback failed");
    fixture_expect_rows(fixture, "SELECT error FROM {loadrewind.actions}", "Connection lost");
    cluster_stop(&cluster, usual_url);
}

static bool can_start_cluster(void)
{
    g_autofree char *on_path = g_find_program_in_path("initdb");
    glob_t found;
    const bool installed = glob("/usr/lib/postgresql/*/bin/initdb", 0, NULL, &found) == 0;
    globfree(&found);
    return installed || on_path != NULL;
}

void deaths_add(Suite *suite)
{
    fixture_add(suite, a_signal_rolls_the_work_back, G_N_ELEMENTS(polite_signals),
                ON_SQLITE | ON_POSTGRESQL);
    /* The drivers see only the flag that each of these signals sets. */
    fixture_add(suite, a_signal_rolls_the_work_back, 1, ON_SQLSERVER);
    fixture_add(suite, a_killed_program_leaves_an_abandoned_action_and_no_change, 1, ON_ALL);
    fixture_add(suite, an_action_is_running_for_as_long_as_its_process_lives, 1, ON_ALL);
    fixture_add(suite, a_killed_session_is_recorded_from_a_new_one, 1, ON_SERVERS);
    if (can_start_cluster())
        fixture_add(suite, a_crashed_server_comes_back_unchanged, 1, ON_POSTGRESQL);
    else
        runner_skip(1, "PostgreSQL's initdb is not installed");
}
