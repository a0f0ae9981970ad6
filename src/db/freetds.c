/* Turns the messages of one request into its outcome. */
#include "db/freetds.h"

#include "base/i18n.h"

enum {
    SEVERITY_LAST_NOTICE = 10,
    SEVERITY_FIRST_FATAL = 20, /* the server closes the connection */
    SERVER_LOCK_TIMEOUT = 1222,
    BABELFISH_UNMAPPED_ERROR = 33557097,
    ERROR_TEXT_LIMIT = 16384, /* a loop may raise errors without end */
};

void freetds_init(Freetds *self, const DbDriver *driver, const DbOptions *options)
{
    self->db = (Db){.driver = driver, .cancel = options->cancel};
    self->server_text = g_string_new(NULL);
    self->client_text = g_string_new(NULL);
}

void freetds_clear(Freetds *self)
{
    g_string_free(self->server_text, TRUE);
    g_string_free(self->client_text, TRUE);
}

void freetds_begin_request(Freetds *self)
{
    *self = (Freetds){
        .db = self->db,
        .server_text = g_string_truncate(self->server_text, 0),
        .client_text = g_string_truncate(self->client_text, 0),
    };
}

static void record_error(Freetds *self, int number, int severity, const char *text)
{
    if (self->server_text->len == 0)
        self->server_number = number;
    if (self->server_text->len < ERROR_TEXT_LIMIT)
        g_string_append_printf(self->server_text, "%s%s", self->server_text->len > 0 ? " " : "",
                               text);
    self->failed = true;
    if (number == SERVER_LOCK_TIMEOUT ||
        (number == BABELFISH_UNMAPPED_ERROR && strstr(text, "lock timeout") != NULL))
        self->lock_timeout = true;
    if (severity >= SEVERITY_FIRST_FATAL)
        self->db.lost = true;
}

void freetds_server_message(Freetds *self, int number, int severity, const char *text, bool cut)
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

void freetds_client_message(Freetds *self, int number, const char *text)
{
    if (self->client_number != 0)
        return;
    self->client_number = number;
    g_string_assign(self->client_text, text);
}

bool freetds_take_cancel(Freetds *self)
{
    if (self->cancelled || self->login_deadline != 0 || !db_cancel_requested(&self->db))
        return false;
    self->cancelled = true;
    return true;
}

static bool check_outcome(Freetds *self, bool complete, GError **error)
{
    const GString *words = self->server_text->len > 0 ? self->server_text : self->client_text;
    if (!complete || self->db.lost)
        return db_fail_lost(&self->db, words->str, error);
    if (self->cancelled)
        return db_fail_interrupted(error);
    if (!self->failed)
        return true;
    return error_set(error, self->lock_timeout ? ERROR_LOCK_TIMEOUT : ERROR_FAILED, "%s",
                     words->len > 0 ? words->str : _("The request failed without a message."));
}

Rows *freetds_end_request(Freetds *self, Rows *rows, bool complete, GError **error)
{
    if (check_outcome(self, complete, error))
        return rows;
    rows_free(rows);
    return NULL;
}
