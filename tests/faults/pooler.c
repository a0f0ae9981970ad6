/* PostgreSQL behind a real PgBouncer, which each test starts for itself on loopback. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "db/postgresql_login.h"
#include "faults/relay.h"
#include "faults/suites.h"

#define REFUSAL "Use the server's own port, or a pool in session mode."
#define SETTINGS                                                                                   \
    "SELECT concat_ws(' ', current_setting('lock_timeout'), "                                      \
    "current_setting('extra_float_digits'))"
#define ADVISORY_LOCKS                                                                             \
    "SELECT COUNT(*) FROM pg_locks AS l JOIN pg_database AS d ON d.oid = l.database"               \
    " WHERE l.locktype = 'advisory' AND d.datname = current_database()"

enum { RIVALS = 3, ATTEMPTS = 40, PAUSE_US = 10000, NOBODY = 65534 };

typedef struct {
    const char *mode;
    int size;
    bool round_robin;
} Pool;

static const Pool sharing[] = {{"transaction", 1, false}, {"transaction", 2, false},
                               {"transaction", 2, true},  {"transaction", 5, true},
                               {"statement", 1, false},   {"statement", 3, true}};
static const Pool keeping[] = {{"session", 1, false}, {"session", 2, true}, {"session", 9, false}};

typedef struct {
    GPid pid;
    char *url;
    atomic_bool quiet; /* tells the rivals to stop */
} Pooler;

/* Debian has it outside a user's PATH. */
static char *find_pgbouncer(void)
{
    char *found = g_find_program_in_path("pgbouncer");
    return found != NULL ? found : g_find_program_in_path("/usr/sbin/pgbouncer");
}

/* It refuses to run as root, and must not outlive a test that fails. */
static void prepare_pgbouncer(void *unused G_GNUC_UNUSED)
{
    if (geteuid() == 0 && setuid(NOBODY) != 0)
        _exit(1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* In memory, as the user nobody cannot read the test's folder. */
static int write_settings(const Fixture *fixture, const Relay *relay, Pool pool, const char *more)
{
    g_autoptr(Rows) user = db_query(fixture->db, "SELECT session_user", NULL);
    const int file = memfd_create("pgbouncer.ini", MFD_CLOEXEC);
    dprintf(file, "[databases]\n%s = host=%s port=%s user=%s", fixture->name, relay->host,
            relay->port, rows_text(user, 0, 0));
    if (fixture->password != NULL)
        dprintf(file, " password='%s'", fixture->password);
    dprintf(file,
            "\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = %s\ndefault_pool_size = %d\nserver_round_robin = %d\n%s",
            relay->own_port, pool.mode, pool.size, pool.round_robin, more);
    return file;
}

/* Another client of the pool, on libpq itself, as our driver would refuse to be one. */
static PGconn *join_pool(const Pooler *pooler)
{
    PGconn *client = PQconnectdb(pooler->url);
    while (PQstatus(client) != CONNECTION_OK) {
        ck_assert_msg(waitpid(pooler->pid, NULL, WNOHANG) == 0, "PgBouncer has ended");
        g_usleep(PAUSE_US);
        PQreset(client);
    }
    return client;
}

static Pooler *pooler_start(const Fixture *fixture, Pool pool, const char *more)
{
    /* The relay only finds the server's address, and a free port. */
    Relay relay = relay_open(fixture);
    const int settings = write_settings(fixture, &relay, pool, more);
    Pooler *pooler = g_new0(Pooler, 1);
    pooler->url =
        g_strdup_printf("postgresql://dba@127.0.0.1:%d/%s", relay.own_port, fixture->name);
    relay_clear(&relay);
    g_autofree char *program = find_pgbouncer();
    const char *line[] = {program, "--quiet", "/dev/stdin", NULL};
    ck_assert(g_spawn_async_with_fds(NULL, (char **)line, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                     prepare_pgbouncer, NULL, &pooler->pid, settings, -1, -1,
                                     NULL));
    close(settings);
    PQfinish(join_pool(pooler));
    return pooler;
}

static void pooler_stop(Pooler *pooler)
{
    kill(pooler->pid, SIGKILL);
    waitpid(pooler->pid, NULL, 0);
    FREE_EACH(g_free, pooler->url, pooler);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pooler, pooler_stop)

/* Asks from as many clients at once as the pool has sessions, and sleeps so that each gets one. */
static void expect_settings(const Pooler *pooler, int sessions, const char *expected)
{
    g_autoptr(GPtrArray) clients = g_ptr_array_new_with_free_func((GDestroyNotify)PQfinish);
    for (int i = 0; i < sessions; i++)
        g_ptr_array_add(clients, join_pool(pooler));
    FOR_EACH (PGconn, client, clients)
        ck_assert(PQsendQuery(client, SETTINGS ", pg_sleep(0.3)"));
    FOR_EACH (PGconn, client, clients) {
        g_autoptr(PGresult) answer = PQgetResult(client);
        ck_assert_pstr_eq(PQgetvalue(answer, 0, 0), expected);
        ck_assert_ptr_null(PQgetResult(client));
    }
}

START_TEST(a_pool_that_shares_sessions_is_refused_before_anything_leaks)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *before = shop_rows(fixture);
    g_autoptr(Rows) usual = db_query(fixture->db, SETTINGS, NULL);
    g_autoptr(Pooler) pooler = pooler_start(fixture, sharing[_i], "");
    expect_settings(pooler, sharing[_i].size, rows_text(usual, 0, 0));
    g_auto(Process) process =
        process_start(fixture, ROLL_BACK_DAY_3, (ProcessOptions){.url = pooler->url});
    process_expect_exit(&process, ERROR_CONNECTION, REFUSAL);
    expect_settings(pooler, sharing[_i].size, rows_text(usual, 0, 0));
    fixture_expect_rows(fixture, ADVISORY_LOCKS, "0");
    shop_expect_rows(fixture, "after the refusal", before);
}

static void *keep_busy(void *data)
{
    Pooler *pooler = data;
    g_autoptr(PGconn) client = PQconnectdb(pooler->url);
    while (!atomic_load(&pooler->quiet))
        PQclear(PQexec(client, "SELECT pg_sleep(random() / 500)"));
    return NULL;
}

START_TEST(a_busy_pool_that_shares_sessions_is_refused_every_time)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Pooler) pooler = pooler_start(fixture, sharing[_i], "");
    GThread *rivals[RIVALS];
    for (int i = 0; i < RIVALS; i++) {
        rivals[i] = g_thread_new("rival", keep_busy, pooler);
        for (int attempt = 0; attempt < ATTEMPTS; attempt++)
            expect_no_open(pooler->url, (DbOptions){0}, ERROR_CONNECTION, REFUSAL);
    }
    atomic_store(&pooler->quiet, true);
    for (int i = 0; i < RIVALS; i++)
        g_thread_join(rivals[i]);
}

START_TEST(a_pool_in_session_mode_works_and_keeps_the_lock_timeout)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Rows) usual = db_query(fixture->db, SETTINGS, NULL);
    g_autoptr(Pooler) pooler = pooler_start(fixture, keeping[_i], "");
    const ProcessOptions options = {.url = pooler->url, .lock_seconds = 1};
    fixture_sql(fixture, "BEGIN; LOCK TABLE {dim.customer} IN EXCLUSIVE MODE");
    g_auto(Process) held_up = process_start(fixture, ROLL_BACK_DAY_3, options);
    process_expect_exit(&held_up, ERROR_LOCK_TIMEOUT, "Nothing was changed");
    fixture_sql(fixture, "ROLLBACK");

    g_auto(Process) process = process_start(fixture, ROLL_BACK_DAY_3, options);
    process_expect_exit(&process, 0, "To take it back");
    expect_rolled_back(fixture, NULL);
    expect_settings(pooler, keeping[_i].size, rows_text(usual, 0, 0));
    fixture_expect_rows(fixture, ADVISORY_LOCKS, "0");
}

START_TEST(a_pool_whose_mode_cannot_be_learned_is_refused)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Pooler) pooler = pooler_start(fixture, sharing[0], "max_client_conn = 2\n");
    g_autoptr(PGconn) other = join_pool(pooler);
    PQclear(PQexec(other, "SELECT 1"));
    expect_no_open(pooler->url, (DbOptions){0}, ERROR_CONNECTION, "takes a second connection");
}

static void *cancel_soon(void *flag)
{
    g_usleep(G_USEC_PER_SEC / 2);
    atomic_store((atomic_bool *)flag, true);
    return NULL;
}

START_TEST(the_wait_for_a_full_pool_can_be_cancelled)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Pooler) pooler = pooler_start(fixture, keeping[0], "");
    g_autoptr(PGconn) other = join_pool(pooler);
    PQclear(PQexec(other, "SELECT 1"));
    atomic_bool cancel = false;
    GThread *user = g_thread_new("user", cancel_soon, &cancel);
    expect_no_open(pooler->url, (DbOptions){.cancel = &cancel}, ERROR_INTERRUPTED, "Cancelled");
    g_thread_join(user);
}

void pooler_add(Suite *suite)
{
    const struct {
        const TTest *test;
        int repeats;
    } tests[] = {
        {a_pool_that_shares_sessions_is_refused_before_anything_leaks, G_N_ELEMENTS(sharing)},
        {a_busy_pool_that_shares_sessions_is_refused_every_time, G_N_ELEMENTS(sharing)},
        {a_pool_in_session_mode_works_and_keeps_the_lock_timeout, G_N_ELEMENTS(keeping)},
        {a_pool_whose_mode_cannot_be_learned_is_refused, 1},
        {the_wait_for_a_full_pool_can_be_cancelled, 1},
    };
    g_autofree char *program = find_pgbouncer();
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        if (program != NULL && relay_is_possible(ENGINE_POSTGRESQL))
            fixture_add(suite, tests[i].test, tests[i].repeats, ON_POSTGRESQL);
        else
            runner_skip(tests[i].repeats, "no pgbouncer, or no host and port in the server's URL");
    }
}
