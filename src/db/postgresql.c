/* The PostgreSQL driver. It uses libpq's asynchronous calls so that every wait can be cancelled. */
#include <poll.h>

#include "base/i18n.h"
#include "db/drivers.h"
#include "db/postgresql_login.h"
#include "db/postgresql_pooler.h"

#define STATE_LOCK_NOT_AVAILABLE "55P03"
#define STATE_QUERY_CANCELED "57014"

typedef struct {
    Db db;
    PGconn *connection;
    gint64 next_cancel;
} Postgresql;

static void on_notice(void *data, const PGresult *notice)
{
    const char *text = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    if (text != NULL)
        db_notify(data, text, false);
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
        if (postgresql_ready(self->connection, POLLIN) && !PQconsumeInput(self->connection))
            break;
    }
    return PQgetResult(self->connection);
}

static void add_rows(Rows *rows, const PGresult *result)
{
    const int columns = PQnfields(result);
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < columns; column++) {
            const bool null = PQgetisnull(result, row, column);
            rows_add(rows, null ? NULL : PQgetvalue(result, row, column), -1);
        }
    }
}

static bool fail(Postgresql *self, const PGresult *failure, GError **error)
{
    const char *state = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
    const char *words = PQresultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(failure, PG_DIAG_MESSAGE_DETAIL);
    g_autofree char *message =
        words != NULL ? g_strdup(words) : postgresql_complaint(self->connection);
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
        if (status == PGRES_TUPLES_OK || status == PGRES_SINGLE_TUPLE) {
            if (self->db.page == NULL || last->columns == 0) {
                rows_free(last);
                last = rows_new((guint)PQnfields(result));
            }
            add_rows(last, result);
            db_turn_page(&self->db, last);
            db_end_result(&self->db, last);
        } else if (status != PGRES_COMMAND_OK && status != PGRES_EMPTY_QUERY && failure == NULL) {
            failure = g_steal_pointer(&result);
        }
    }
    if (failure == NULL && PQstatus(self->connection) == CONNECTION_OK)
        return g_steal_pointer(&last);
    fail(self, failure, error);
    /* A cancel may hit a batch in the middle of its parting. */
    if (self->db.results != NULL && PQtransactionStatus(self->connection) == PQTRANS_INERROR)
        PQclear(PQexec(self->connection, "ROLLBACK"));
    return NULL;
}

static Rows *postgresql_query(Db *db, const char *sql, GError **error)
{
    Postgresql *self = (Postgresql *)db;
    self->next_cancel = 0;
    if (PQsendQuery(self->connection, sql) &&
        (db->page == NULL || PQsetSingleRowMode(self->connection)))
        return read_results(self, error);
    fail(self, NULL, error);
    return NULL;
}

static void postgresql_close(Db *db)
{
    PQfinish(((Postgresql *)db)->connection);
    g_free(db);
}

Db *postgresql_open(const DbOptions *options, GError **error)
{
    static const DbDriver driver = {postgresql_query, postgresql_close};
    g_autoptr(PGconn) connection = postgresql_log_in(options, error);
    if (connection == NULL || !postgresql_check_pooler(connection, options, error))
        return NULL;
    Postgresql *self = g_new0(Postgresql, 1);
    /* One request is one transaction, and a COMMIT without a BEGIN would be logged as a warning. */
    self->db = (Db){.driver = &driver, .cancel = options->cancel, .parting = "BEGIN; COMMIT;"};
    self->connection = g_steal_pointer(&connection);
    PQsetNoticeReceiver(self->connection, on_notice, self);
    return &self->db;
}
