/*
 * What the two SQL Server drivers share: the login, and what the server's messages mean. Their
 * libraries' headers clash, so neither is included here.
 */
#pragma once

#include "db/drivers.h"
#include "db/tap.h"

/* Both libraries report each second of silence as this error, which is when a cancel is seen. */
enum { FREETDS_TIMEOUT = 20003, FREETDS_TIMEOUT_SECONDS = 1 };

/* A driver's own struct starts with this. All but db and tap describes the request under way. */
typedef struct {
    Db db;
    Tap tap;               /* a driver closes it after each send */
    gint64 login_deadline; /* 0 once logged in */
    bool cancelled;        /* the server was told to stop */
    bool failed;
    bool lock_timeout;
    int server_number;    /* of the first error */
    GString *server_text; /* of every error */
    int client_number;    /* of the library's first complaint */
    GString *client_text;
} Freetds;

void freetds_init(Freetds *self, const DbDriver *driver, const DbOptions *options);
void freetds_clear(Freetds *self);

void freetds_begin_request(Freetds *self);
void freetds_server_message(Freetds *self, int number, int severity, const char *text, bool cut);
void freetds_client_message(Freetds *self, int number, const char *text);

/* True once per request, when the driver should tell the server to stop. */
bool freetds_take_cancel(Freetds *self);

/* Takes rows, and returns them if the request succeeded. complete: its end was received. */
Rows *freetds_end_request(Freetds *self, Rows *rows, bool complete, GError **error) MUST_CHECK;

/* Makes the library's connect call, naming the server as address->host. */
typedef bool (*FreetdsConnect)(Freetds *self, const DbOptions *options);

/* Calls attempt under the address's own settings, and explains a failure. */
bool freetds_log_in(Freetds *self, const DbOptions *options, FreetdsConnect attempt,
                    GError **error) MUST_CHECK;

/* Whether a login that is waiting should be given up. */
bool freetds_login_expired(const Freetds *self);
