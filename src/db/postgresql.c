/* The PostgreSQL driver. It uses libpq's asynchronous calls so that every wait can be cancelled. */
#include <libpq-fe.h>
#include <poll.h>

#include "base/i18n.h"
#include "db/drivers.h"

#define STATE_LOCK_NOT_AVAILABLE "55P03"
#define STATE_QUERY_CANCELED "57014"

typedef struct {
    Db db;
    PGconn *connection;
    gint64 next_cancel;
} Postgresql;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

static void on_notice(void *data, const PGresult *notice)
{
    const char *text = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    if (text != NULL)
        db_notify(data, text, false);
}

static bool socket_ready(const Postgresql *self, short events)
{
    struct pollfd link = {.fd = PQsocket(self->connection), .events = events};
    return poll(&link, 1, DB_CANCEL_POLL_MS) > 0;
}

/* libpq's latest complaint, on one line. */
static char *client_message(const Postgresql *self)
{
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\n\\s*", PQerrorMessage(self->connection),
                                               G_REGEX_RAW, G_REGEX_MATCH_DEFAULT);
    return g_strchomp(g_strjoinv(" ", lines));
}

/* A cancel that reaches the server before its query does is dropped, so it is repeated. */
static void send_cancel(Postgresql *self)
{
    if (g_get_monotonic_time() < self->next_cancel)
        return;
    char reason[256];
    PGcancel *request = PQgetCancel(self->connection);
    PQcancel(request, reason, sizeof reason);
    PQfreeCancel(request);
    self->next_cancel = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
}

static PGresult *next_result(Postgresql *self)
{
    while (PQisBusy(self->connection)) {
        if (db_cancel_requested(&self->db))
            send_cancel(self);
        if (socket_ready(self, POLLIN) && !PQconsumeInput(self->connection))
            break;
    }
    return PQgetResult(self->connection);
}

static Rows *copy_rows(const PGresult *result)
{
    const int columns = PQnfields(result);
    Rows *rows = rows_new((guint)columns);
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < columns; column++) {
            const bool null = PQgetisnull(result, row, column);
            rows_add(rows, null ? NULL : PQgetvalue(result, row, column), -1);
        }
    }
    return rows;
}

static bool fail(Postgresql *self, const PGresult *failure, GError **error)
{
    const char *state = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
    const char *words = PQresultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(failure, PG_DIAG_MESSAGE_DETAIL);
    g_autofree char *message = words != NULL ? g_strdup(words) : client_message(self);
    if (PQstatus(self->connection) != CONNECTION_OK)
        return db_fail_lost(&self->db, message, error);
    /* The server's statement_timeout has the same state, and is no wish of the user's. */
    if (g_strcmp0(state, STATE_QUERY_CANCELED) == 0 && self->next_cancel != 0)
        return db_fail_interrupted(error);
    const int refusal = state != NULL && g_str_has_prefix(state, "LR00") ? state[4] - '0' : 0;
    db_fail(refusal, g_strcmp0(state, STATE_LOCK_NOT_AVAILABLE) == 0, message, error);
    if (detail != NULL)
        error_append(error, "%s", detail);
    return false;
}

static Rows *read_results(Postgresql *self, GError **error)
{
    g_autoptr(Rows) last = rows_new(0);
    g_autoptr(PGresult) failure = NULL;
    for (;;) {
        g_autoptr(PGresult) result = next_result(self);
        if (result == NULL)
            break;
        const ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
            db_fail_lost(&self->db, _("COPY to or from the client is not supported."), error);
            return NULL;
        }
        if (status == PGRES_TUPLES_OK) {
            rows_free(last);
            last = copy_rows(result);
        } else if (status != PGRES_COMMAND_OK && status != PGRES_EMPTY_QUERY && failure == NULL) {
            failure = g_steal_pointer(&result);
        }
    }
    if (failure == NULL && PQstatus(self->connection) == CONNECTION_OK)
        return g_steal_pointer(&last);
    fail(self, failure, error);
    return NULL;
}

static Rows *postgresql_query(Db *db, const char *sql, GError **error)
{
    Postgresql *self = (Postgresql *)db;
    self->next_cancel = 0;
    if (PQsendQuery(self->connection, sql))
        return read_results(self, error);
    fail(self, NULL, error);
    return NULL;
}

static void postgresql_close(Db *db)
{
    PQfinish(((Postgresql *)db)->connection);
    g_free(db);
}

/* libpq leaves connect_timeout to callers that poll. */
static gint64 login_seconds(const Postgresql *self)
{
    gint64 seconds = 0;
    PQconninfoOption *settings = PQconninfo(self->connection);
    for (const PQconninfoOption *at = settings; at != NULL && at->keyword != NULL; at++) {
        if (g_str_equal(at->keyword, "connect_timeout") && at->val != NULL)
            seconds = g_ascii_strtoll(at->val, NULL, 10);
    }
    PQconninfoFree(settings);
    return seconds > 0 ? MIN(seconds, G_MAXINT) : DB_LOGIN_TIMEOUT_SECONDS;
}

/* libpq gives no code for a failed login, but the stage that it had reached tells the cause. */
static const char *login_advice(ConnStatusType stage)
{
    if (stage == CONNECTION_SSL_STARTUP)
        return _("Check sslmode and sslrootcert in the URL.");
    if (stage == CONNECTION_AWAITING_RESPONSE || stage == CONNECTION_AUTH_OK)
        return _("Check the user, the password and the database name.");
    return _("Check the URL's host and port, and that the server is running.");
}

static bool fail_to_log_in(const Postgresql *self, const DbOptions *options, ConnStatusType stage,
                           GError **error)
{
    if (PQconnectionNeedsPassword(self->connection))
        return db_fail_without_password(options, error);
    g_autofree char *message = client_message(self);
    error_set(error, ERROR_CONNECTION, _("Cannot connect to %s: %s"), options->address->label,
              message);
    error_append(error, "%s", login_advice(stage));
    return false;
}

static bool log_in(const Postgresql *self, const DbOptions *options, GError **error)
{
    const gint64 deadline = g_get_monotonic_time() + login_seconds(self) * G_TIME_SPAN_SECOND;
    ConnStatusType stage = PQstatus(self->connection);
    PostgresPollingStatusType wanted =
        stage == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (wanted != PGRES_POLLING_OK) {
        if (wanted == PGRES_POLLING_FAILED)
            return fail_to_log_in(self, options, stage, error);
        if (db_cancel_requested(&self->db))
            return db_fail_interrupted(error);
        if (g_get_monotonic_time() > deadline)
            return error_set(error, ERROR_CONNECTION,
                             _("%s did not answer in time. Check the port and any firewall."),
                             options->address->label);
        stage = PQstatus(self->connection);
        if (socket_ready(self, wanted == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            wanted = PQconnectPoll(self->connection);
    }
    return true;
}

Db *postgresql_open(const DbOptions *options, GError **error)
{
    static const DbDriver driver = {postgresql_query, postgresql_close};
    /* What follows dbname overrides the URL in it. A NULL value is left to libpq's own sources. */
    const char *const keys[] = {"fallback_application_name", "dbname", "client_encoding",
                                "password", NULL};
    const char *const values[] = {PACKAGE_NAME, options->address->location, "UTF8",
                                  options->password, NULL};
    Postgresql *self = g_new0(Postgresql, 1);
    self->db = (Db){.driver = &driver, .cancel = options->cancel};
    self->connection = PQconnectStartParams(keys, values, true);
    PQsetNoticeReceiver(self->connection, on_notice, self);
    if (log_in(self, options, error))
        return &self->db;
    postgresql_close(&self->db);
    return NULL;
}
