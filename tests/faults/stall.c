#include "faults/stall.h"

#include <glib/gstdio.h>

#include "actions/history.h"
#include "journal/journal.h"

enum { SPILLED_BYTES = 1 << 20, PAUSE_US = 20000 };

/*
 * SQLite has no row locks, so a trigger spins instead. First it overflows the cache: the file then
 * holds uncommitted pages, which only the hot journal can take back.
 */
static const char endless_trigger[] =
    "CREATE TABLE ballast (bytes BLOB);"
    "CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
    " SELECT max(i) FROM n;"
    "CREATE TRIGGER stall BEFORE UPDATE ON {etl.marks} BEGIN"
    " INSERT INTO ballast VALUES (zeroblob(8000000)); SELECT * FROM endless; END";

static bool has_spilled(const Fixture *fixture)
{
    GStatBuf file;
    ck_assert_int_eq(g_stat(fixture->url, &file), 0);
    return file.st_size > SPILLED_BYTES;
}

/* The session that waits for the holder's transaction, or 0. */
static gint64 blocked_session(const Stall *stall)
{
    const bool microsoft = stall->fixture->engine == ENGINE_SQLSERVER && !stall->fixture->babelfish;
    const char *sql =
        microsoft ? "SELECT session_id FROM sys.dm_exec_requests WHERE blocking_session_id = @@SPID"
                  : "SELECT w.pid FROM pg_catalog.pg_locks AS w JOIN pg_catalog.pg_locks AS h"
                    " ON h.transactionid = w.transactionid AND h.pid <> w.pid"
                    " WHERE h.pid = pg_catalog.pg_backend_pid()";
    g_autoptr(GError) error = NULL;
    gint64 session = 0;
    ck_assert_msg(db_number(stall->holder, sql, &session, &error), "%s", error->message);
    return session;
}

static void stall_sqlite(Stall *stall)
{
    fixture_sql(stall->fixture, endless_trigger);
    stall->process =
        process_start(stall->fixture, ROLL_BACK_DAY_3 " --accept references", (ProcessOptions){0});
    while (!has_spilled(stall->fixture))
        process_pause(&stall->process);
}

static void stall_server(Stall *stall)
{
    g_autofree char *lock = fixture_expand(
        stall->fixture, "BEGIN TRANSACTION; UPDATE {etl.marks} SET mark_value = mark_value");
    stall->holder = fixture_connect(stall->fixture);
    expect_rows(stall->holder, lock, "");
    stall->process = process_start(stall->fixture, ROLL_BACK_DAY_3, (ProcessOptions){0});
    process_await_words(&stall->process, "dim.customer");
    while ((stall->session = blocked_session(stall)) == 0)
        process_pause(&stall->process);
}

Stall *stall_new(void)
{
    Stall *stall = g_new0(Stall, 1);
    stall->fixture = shop_new();
    stall->before = shop_rows(stall->fixture);
    (stall->fixture->engine == ENGINE_SQLITE ? stall_sqlite : stall_server)(stall);
    return stall;
}

void stall_release(Stall *stall)
{
    g_clear_pointer(&stall->holder, db_close);
}

void stall_free(Stall *stall)
{
    stall_release(stall);
    process_clear(&stall->process);
    fixture_free(stall->fixture);
    g_free(stall->before);
    g_free(stall);
}

static bool any_running(Fixture *fixture)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) actions = history_read(fixture_warehouse(fixture), &error);
    ck_assert_msg(actions != NULL, "%s", error->message);
    return actions->len > 0 && g_str_equal(((const Action *)actions->pdata[0])->status, "running");
}

void expect_settled(Fixture *fixture, const char *journal)
{
    while (strstr(journal, "abandoned") != NULL && any_running(fixture))
        g_usleep(PAUSE_US);
    fixture_expect_journal(fixture, journal);
}

void expect_untouched(Fixture *fixture, const char *before, const char *journal)
{
    expect_settled(fixture, journal);
    shop_expect_rows(fixture, "the rows", before);
    g_autofree char *copies = shop_copies(fixture);
    ck_assert_str_eq(copies, "");
}

void expect_rolled_back(Fixture *fixture, const char *journal)
{
    if (journal != NULL)
        expect_settled(fixture, journal);
    fixture_expect_rows(fixture,
                        "SELECT city, CASE WHEN valid_to IS NULL THEN 1 ELSE 0 END"
                        " FROM {dim.customer} ORDER BY sk",
                        "Gent|0\nOslo|1\nBern|1\nRiga|1");
    fixture_expect_rows(fixture, "SELECT mark_value FROM {etl.marks} ORDER BY 1", "21\n99");
    fixture_expect_rows(fixture, "SELECT id FROM {etl.surrogates} ORDER BY 1", "1\n2\n3");
}
