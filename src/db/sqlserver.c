#include "db/sqlserver.h"

#include "base/i18n.h"

enum {
    SEVERITY_FIRST_FATAL = 20, /* the server closes the connection */
    SERVER_LOCK_TIMEOUT = 1222,
    SERVER_LOGIN_FAILED = 18456,
    SCRIPT_LOCK_TIMEOUT = 57700, /* of an application lock. Each Refusal is a number after it. */
    BABELFISH_UNMAPPED_ERROR = 33557097,
    ERROR_TEXT_LIMIT = 16384, /* a loop may raise errors without end */
};

void sqlserver_init(Sqlserver *self, const DbDriver *driver, const DbOptions *options)
{
    self->db = (Db){.driver = driver, .cancel = options->cancel};
    self->server_text = g_string_new(NULL);
    self->client_text = g_string_new(NULL);
}

void sqlserver_clear(Sqlserver *self)
{
    g_string_free(self->server_text, TRUE);
    g_string_free(self->client_text, TRUE);
}

void sqlserver_begin_request(Sqlserver *self)
{
    *self = (Sqlserver){
        .db = self->db,
        .server_text = g_string_truncate(self->server_text, 0),
        .client_text = g_string_truncate(self->client_text, 0),
    };
}

/* Azure also lists 4060, which far more often means a mistyped database name. */
static bool is_transient(int number)
{
    static const int numbers[] = {
        40613, 42108, 42109,                      /* paused, or resuming */
        40143, 40197, 40540, 4221,                /* moving, or failing over */
        40501, 49918, 49919, 49920, 10928, 10929, /* busy */
        10936,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (numbers[i] == number)
            return true;
    }
    return false;
}

static void record_error(Sqlserver *self, int number, int severity, const char *text)
{
    /* Any other error says more than that one, which ODBC puts first. */
    if (self->server_text->len == 0 || self->server_number == SERVER_LOGIN_FAILED)
        self->server_number = number;
    if (self->server_text->len < ERROR_TEXT_LIMIT)
        g_string_append_printf(self->server_text, "%s%s", self->server_text->len > 0 ? " " : "",
                               text);
    self->failed = true;
    if (is_transient(number))
        self->transient = number;
    if (number == SERVER_LOCK_TIMEOUT || number == SCRIPT_LOCK_TIMEOUT ||
        (number == BABELFISH_UNMAPPED_ERROR && strstr(text, "lock timeout") != NULL))
        self->lock_timeout = true;
    if (severity >= SEVERITY_FIRST_FATAL)
        self->db.lost = true;
}

void sqlserver_server_message(Sqlserver *self, int number, int severity, const char *text, bool cut)
{
    /* A cut may fall inside a character. */
    const char *end = NULL;
    g_utf8_validate(text, -1, &end);
    g_autofree char *whole = g_strndup(text, (gsize)(end - text));

    /* An error inside a procedure or sp_executesql shows in nothing but its message. */
    if (severity > SEVERITY_LAST_NOTICE)
        record_error(self, number, severity, whole);
    else
        db_notify(&self->db, whole, cut || *end != '\0');
}

void sqlserver_client_message(Sqlserver *self, int number, const char *text)
{
    /* FreeTDS under ODBC begins with a summary, which has no number. */
    if (self->client_number == 0)
        self->client_number = number;
    if (self->client_text->len == 0)
        g_string_assign(self->client_text, text);
}

void sqlserver_unreadable_value(Sqlserver *self)
{
    self->failed = true;
    sqlserver_client_message(self, -1, _("A value in the result cannot be read as text."));
}

bool sqlserver_take_cancel(Sqlserver *self)
{
    if (self->cancelled || self->login_deadline != 0 || !db_cancel_requested(&self->db))
        return false;
    self->cancelled = true;
    return true;
}

static bool check_outcome(Sqlserver *self, bool complete, GError **error)
{
    const GString *words = self->server_text->len > 0 ? self->server_text : self->client_text;
    if (!complete || self->db.lost)
        return db_fail_lost(&self->db, words->str, error);
    if (self->cancelled)
        return db_fail_interrupted(error);
    return !self->failed ||
           db_fail(self->server_number - SCRIPT_LOCK_TIMEOUT, self->lock_timeout,
                   words->len > 0 ? words->str : _("The request failed without a message."), error);
}

Rows *sqlserver_end_request(Sqlserver *self, Rows *rows, bool complete, GError **error)
{
    if (check_outcome(self, complete, error))
        return rows;
    rows_free(rows);
    return NULL;
}

bool sqlserver_login_expired(const Sqlserver *self)
{
    return self->login_deadline != 0 &&
           (db_cancel_requested(&self->db) || g_get_monotonic_time() > self->login_deadline);
}
