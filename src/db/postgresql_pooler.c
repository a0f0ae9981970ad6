/*
 * A pooler does not tell its mode, so a second connection, the witness, tries to get our session.
 * A coin decides which of the two asks next for its server process. In session mode we always get
 * ours, and the witness never does. A pool that shares sessions picks one without regard to who
 * asks, so whatever its size, order and load, it passes each toss with a chance of one in two.
 */
#include "db/postgresql_pooler.h"

#include <poll.h>

#include "base/i18n.h"

enum {
    WITNESSES = 8, /* one after the other, as several poolers may share the address */
    TOSSES = 3,    /* for each witness */
    FULL_POOL_MS = 2000,
};

typedef enum { PROBE_GOES_ON, PROBE_OWN, PROBE_SHARED, PROBE_FAILED } Finding;

typedef struct {
    PGconn *ours;
    gint64 process; /* that answered us first */
    const DbOptions *options;
    GError **error;
} Probe;

/* If this fails, so does reading the answer. */
static void ask(PGconn *connection)
{
    (void)PQsendQuery(connection, "SELECT pg_catalog.pg_backend_pid()");
}

static bool still_waits(PGconn *connection)
{
    if (PQisBusy(connection) && postgresql_ready(connection, POLLIN) && !PQconsumeInput(connection))
        return false;
    return PQisBusy(connection);
}

/* A pooler ignores the cancel request of a client in its queue, so we just stop waiting. */
static bool read_answer(const Probe *probe, PGconn *connection, gint64 *process)
{
    *process = 0;
    for (;;) {
        while (still_waits(connection)) {
            if (postgresql_cancelled(probe->options))
                return db_fail_interrupted(probe->error);
        }
        g_autoptr(PGresult) result = PQgetResult(connection);
        if (result == NULL)
            break;
        if (PQntuples(result) == 1)
            *process = g_ascii_strtoll(PQgetvalue(result, 0, 0), NULL, 10);
    }
    g_autofree char *message = *process == 0 ? postgresql_complaint(connection) : NULL;
    return *process != 0 || error_set(probe->error, ERROR_CONNECTION, _("Cannot connect to %s: %s"),
                                      probe->options->address->label, message);
}

static Finding judge_answer(const Probe *probe, PGconn *connection)
{
    gint64 process = 0;
    if (!read_answer(probe, connection, &process))
        return PROBE_FAILED;
    return (process == probe->process) == (connection == probe->ours) ? PROBE_GOES_ON
                                                                      : PROBE_SHARED;
}

static Finding try_once(const Probe *probe, PGconn *connection)
{
    ask(connection);
    return judge_answer(probe, connection);
}

/*
 * A full pool keeps the witness in its queue. If it shared sessions, it would serve the witness
 * before our later questions, so being served again and again ahead of it settles the matter.
 */
static Finding await_witness(const Probe *probe, PGconn *witness)
{
    ask(witness);
    for (int turn = 0; still_waits(witness); turn++) {
        if (turn == FULL_POOL_MS / DB_CANCEL_POLL_MS)
            return PROBE_OWN;
        const Finding finding = try_once(probe, probe->ours);
        if (finding != PROBE_GOES_ON)
            return finding;
    }
    return judge_answer(probe, witness);
}

static Finding hear_witness(const Probe *probe)
{
    g_autoptr(PGconn) witness = postgresql_log_in_beside(probe->ours, probe->options, probe->error);
    Finding finding = witness != NULL ? await_witness(probe, witness) : PROBE_FAILED;
    for (int toss = 0; toss < TOSSES && finding == PROBE_GOES_ON; toss++)
        finding = try_once(probe, g_random_boolean() ? witness : probe->ours);
    return finding;
}

bool postgresql_check_pooler(PGconn *connection, const DbOptions *options, GError **error)
{
    Probe probe = {.ours = connection, .options = options, .error = error};
    ask(connection);
    if (!read_answer(&probe, connection, &probe.process))
        return false;
    /* A pooler makes up its own cancel key. A server's, which a proxy passes on, names itself. */
    Finding finding = probe.process == PQbackendPID(connection) ? PROBE_OWN : PROBE_GOES_ON;
    for (int i = 0; i < WITNESSES && finding == PROBE_GOES_ON; i++)
        finding = hear_witness(&probe);

    if (finding == PROBE_SHARED)
        error_set(error, ERROR_CONNECTION,
                  _("%s is a connection pooler in transaction or statement mode. It would pass our "
                    "settings and locks on to other clients, and lose the lock timeout. Use the "
                    "server's own port, or a pool in session mode."),
                  options->address->label);
    else if (finding == PROBE_FAILED && !postgresql_cancelled(options))
        error_append(error, _("This is a connection pooler, and it takes a second connection to "
                              "learn its mode. Try again, or use the server's own port."));
    return finding != PROBE_SHARED && finding != PROBE_FAILED;
}
