/*
 * What the SQL Server drivers share: what the server's messages mean for a request. Their
 * libraries' headers clash, so none is included here.
 */
#pragma once

#include "db/drivers.h"

enum { SEVERITY_LAST_NOTICE = 10 };

/* A driver's own struct starts with this. All but db describes the request under way. */
typedef struct {
    Db db;
    gint64 login_deadline; /* 0 once logged in */
    bool cancelled;        /* the server was told to stop */
    bool failed;
    bool lock_timeout;
    int transient;        /* an error that says that the database will be back, or 0 */
    int server_number;    /* of the first error */
    GString *server_text; /* of every error */
    int client_number;    /* of the library's first complaint */
    GString *client_text;
} Sqlserver;

void sqlserver_init(Sqlserver *self, const DbDriver *driver, const DbOptions *options);
void sqlserver_clear(Sqlserver *self);

void sqlserver_begin_request(Sqlserver *self);
void sqlserver_server_message(Sqlserver *self, int number, int severity, const char *text,
                              bool cut);
void sqlserver_client_message(Sqlserver *self, int number, const char *text);
void sqlserver_unreadable_value(Sqlserver *self);

/* True once per request, when the driver should tell the server to stop. */
bool sqlserver_take_cancel(Sqlserver *self);

/* Takes rows, and returns them if the request succeeded. complete: its end was received. */
Rows *sqlserver_end_request(Sqlserver *self, Rows *rows, bool complete, GError **error) MUST_CHECK;

/* Whether a login that is waiting should be given up. */
bool sqlserver_login_expired(const Sqlserver *self);
