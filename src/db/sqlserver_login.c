#include "db/sqlserver_login.h"

#include <unistd.h>

#include "base/i18n.h"
#include "config/password.h"
#include "config/token.h"
#include "db/freetds.h"
#include "db/reach.h"
#include "db/tap.h"
#include "db/watch.h"

enum {
    RETRY_PAUSE_SECONDS = 5, /* the least that Microsoft advises */
    CLIENT_CONNECTION_FAILED = 20002,
    CLIENT_CANNOT_CONNECT = 20009,
    CLIENT_UNKNOWN_SERVER = 20012,
    CLIENT_UNKNOWN_HOST = 20013,
    SERVER_NO_SUCH_DATABASE = 911,
    SERVER_NO_DATABASE_ACCESS = 916,
    SERVER_CANNOT_OPEN_DATABASE = 4060,
    SERVER_CANNOT_OPEN_DEFAULT_DATABASE = 4064,
    AZURE_FIREWALL = 40615,
};

/* db-lib starts with these off, and with values cut at 4096 bytes. */
static const char connection_settings[] =
    "SET ANSI_NULLS ON; SET ANSI_PADDING ON; SET ANSI_WARNINGS ON; SET ANSI_NULL_DFLT_ON ON; "
    "SET ARITHABORT ON; SET CONCAT_NULL_YIELDS_NULL ON; SET QUOTED_IDENTIFIER ON; "
    "SET TEXTSIZE 2147483647;";

/* One try. */
typedef struct {
    const SqlserverLibrary *library;
    const DbOptions *options;
    const Address *address;
    Sqlserver *server;
    GHashTable *earlier_sockets;
    int socket;
    bool expired;
} Attempt;

static const char *beyond_freetds(const DbOptions *options)
{
    if (options->token_command != NULL)
        return "token_command";
    if (options->address->authentication != NULL)
        return "authentication=";
    return options->address->encrypt == ENCRYPT_STRICT ? "encrypt=strict" : NULL;
}

/* A library would pass over a setting that it does not know, and its user would never learn. */
static bool check_wishes(const SqlserverLibrary *library, const DbOptions *options, GError **error)
{
    const Address *address = options->address;
    const bool has_token = options->token_command != NULL;
    if (library->is_freetds && beyond_freetds(options) != NULL)
        return error_set(error, ERROR_USAGE,
                         _("FreeTDS cannot give %s. Install Microsoft's driver, and put "
                           "?odbc=ODBC Driver 18 for SQL Server in the URL."),
                         beyond_freetds(options));
    if (!library->is_freetds &&
        (address->ca_file != NULL || !address->check_hostname || address->freetds_entry))
        return error_set(error, ERROR_USAGE,
                         _("Only FreeTDS takes ca=, hostname= and freetds=. For %s, add the "
                           "authority to the system's certificates, and use the name that is in "
                           "the server's certificate."),
                         address->odbc_driver);
    if (has_token && (address->user != NULL || address->authentication != NULL))
        return error_set(error, ERROR_USAGE,
                         _("With a token_command, the token says who logs in. Leave the user and "
                           "authentication= out of the URL."));
    if ((has_token || address->authentication != NULL) && address->encrypt == ENCRYPT_OFF)
        return error_set(error, ERROR_USAGE,
                         _("token_command and authentication= do not go with encrypt=off, as "
                           "whoever reads a token can log in with it."));
    if (address->authentication != NULL && address_takes_password(address) && address->user == NULL)
        return error_set(error, ERROR_USAGE,
                         _("With authentication=%s, write user@ before the host."),
                         address->authentication);
    return true;
}

static bool check_password(const DbOptions *options, GError **error)
{
    /* Trying without one would count towards locking the account. */
    if (options->address->user != NULL && options->password == NULL &&
        address_takes_password(options->address))
        return db_fail_without_password(options, error);
    if (options->password != NULL && !g_utf8_validate(options->password, -1, NULL))
        return error_set(error, ERROR_USAGE, _("The password is not valid UTF-8."));
    return true;
}

/* No library can be told to stop a login, and after a redirect none of its timeouts may apply. */
static void end_overdue_login(void *data)
{
    const Attempt *attempt = data;
    if (sqlserver_login_expired(attempt->server))
        tap_cut_new_sockets(attempt->earlier_sockets);
}

/*
 * setenv() could free the list under another thread's getenv(), which gettext calls, and commands
 * that we run need the user's own variables. So the whole list is swapped, and swapped back.
 */
static bool connect_privately(Attempt *attempt, const SqlserverLogin *login,
                              const FreetdsFiles *files)
{
    static GMutex one_login;
    static GStrv variables; /* outlives the login, as another thread may be reading it */
    g_mutex_lock(&one_login);
    g_strfreev(variables);
    variables = freetds_environment(files);
    char **original = environ;
    environ = variables;
    attempt->server->login_deadline =
        g_get_monotonic_time() + attempt->address->connect_seconds * G_TIME_SPAN_SECOND;
    g_autoptr(GHashTable) earlier = tap_list_sockets();
    attempt->earlier_sockets = earlier;
    Watch *watch = watch_new(end_overdue_login, attempt);
    watch_resume(watch);
    const bool connected = attempt->library->connect(attempt->server, login);
    watch_pause(watch);
    watch_free(watch);
    attempt->expired = sqlserver_login_expired(attempt->server);
    attempt->socket = tap_find_new_socket(earlier);
    environ = original;
    g_mutex_unlock(&one_login);
    return connected && !attempt->expired && !attempt->server->failed;
}

static const char *refusal_advice(const Attempt *attempt)
{
    if (attempt->server->transient != 0)
        return _("The database is paused, busy or moving. Try again, or wait longer with "
                 "?retry_for=SECONDS.");
    switch (attempt->server->server_number) {
    case SERVER_NO_SUCH_DATABASE:
    case SERVER_NO_DATABASE_ACCESS:
    case SERVER_CANNOT_OPEN_DATABASE:
    case SERVER_CANNOT_OPEN_DEFAULT_DATABASE:
        return _("Check the database name in the URL, and that this login has a user there.");
    case AZURE_FIREWALL:
        return _("Add this machine to the server's firewall rules.");
    default:
        return attempt->options->token_command == NULL && address_takes_password(attempt->address)
                   ? _("Check the user, the password and the database name.")
                   : _("Check that this identity has a user in the database, and that its token is "
                       "for https://database.windows.net/.");
    }
}

/* FreeTDS reports every TLS failure as a bare "connection failed". */
static const char *silence_advice(const Attempt *attempt)
{
    const Address *address = attempt->address;
    const int number = attempt->server->client_number;
    const bool unreached = number == CLIENT_CANNOT_CONNECT || number == CLIENT_UNKNOWN_SERVER ||
                           number == CLIENT_UNKNOWN_HOST;
    if (address->freetds_entry)
        return _("check that freetds.conf has this entry, and its host, port and TLS settings.");
    if (unreached && address_port(address) == 0)
        return _("the instance was not found. Check its name and that SQL Server Browser is "
                 "running (UDP port 1434), or give the port instead.");
    if (unreached || attempt->expired)
        return _("it did not answer the login in time. Check that this is SQL Server's port.");
    if (address->encrypt == ENCRYPT_VERIFY)
        return _("TLS failed. The certificate is from an unknown authority (add ?ca=FILE) or for "
                 "another name (use that name, or add ?hostname=ignore), or the server offers no "
                 "TLS. ?encrypt=trust encrypts without checking the certificate.");
    if (address->encrypt == ENCRYPT_TRUST)
        return _("TLS failed. Check that this is SQL Server's port. A server without TLS needs "
                 "?encrypt=off.");
    return _("the server hung up. Check that this is SQL Server's port, and try without "
             "?encrypt=off.");
}

static void explain_freetds(const Attempt *attempt, GError **error)
{
    const Address *address = attempt->address;
    error_set(error, ERROR_CONNECTION, _("Cannot connect to %s: %s"), address->label,
              silence_advice(attempt));
    if (address->user == NULL)
        error_append(error, _("With no user in the URL, the login also needs a Kerberos ticket: "
                              "run kinit, or write user@ before the host."));
    /* FreeTDS does not tell that it was redirected. */
    if (attempt->expired || attempt->server->client_number != CLIENT_CONNECTION_FAILED ||
        address->read_intent || g_str_has_suffix(address->host, ".database.windows.net"))
        error_append(error,
                     _("If the server redirects logins, as Azure SQL does, FreeTDS could not "
                       "follow. Use Microsoft's driver (?odbc=ODBC Driver 18 for SQL Server), set "
                       "Azure's connection policy to Proxy, or use FreeTDS 1.3.18 or later with "
                       "?hostname=ignore. A redirect needs ports 11000 to 11999 open."));
}

static void explain_driver(const Attempt *attempt, GError **error)
{
    const char *words = attempt->server->client_text->str;
    error_set(error, ERROR_CONNECTION, _("Cannot connect to %s: %s"), attempt->address->label,
              attempt->expired ? silence_advice(attempt) : words);
    if (attempt->expired)
        error_append(error, _("A redirect by Azure SQL needs ports 11000 to 11999 open."));
    else if (strstr(words, "certificate") != NULL)
        error_append(error, _("?encrypt=trust encrypts without checking the certificate."));
}

static void explain(const Attempt *attempt, GError **error)
{
    const Sqlserver *server = attempt->server;
    if (db_cancel_requested(&server->db)) {
        db_fail_interrupted(error);
    } else if (server->server_text->len > 0) {
        error_set(error, ERROR_CONNECTION, _("%s refused the login: %s"), attempt->address->label,
                  server->server_text->str);
        error_append(error, "%s", refusal_advice(attempt));
    } else if (attempt->library->is_freetds && (server->client_number != 0 || attempt->expired)) {
        explain_freetds(attempt, error);
    } else {
        explain_driver(attempt, error);
    }
}

/* The first request holds nothing of the user's, and shows whether FreeTDS's promised TLS lasts. */
static bool send_settings(const Attempt *attempt, GError **error)
{
    const Address *address = attempt->address;
    Db *db = &attempt->server->db;
    if (!attempt->library->is_freetds || address->freetds_entry || address->encrypt == ENCRYPT_OFF)
        return db_execute(db, connection_settings, error);
    Tap *tap = tap_open(attempt->socket);
    const bool tapped = tap != NULL;
    const bool done = tapped && db_execute(db, connection_settings, error);
    const TapSaw saw = tapped ? tap_close(tap) : TAP_SAW_NOTHING;
    if (saw == TAP_SAW_TLS || (saw == TAP_SAW_NOTHING && tapped && !done))
        return done;
    g_clear_error(error);
    if (saw == TAP_SAW_NOTHING)
        return error_set(error, ERROR_CONNECTION,
                         _("Cannot tell whether the connection to %s is encrypted. Try again, or "
                           "name an entry of freetds.conf with ?freetds=yes."),
                         address->label);
    return error_set(error, ERROR_CONNECTION,
                     _("%s encrypts only the login, so nothing more was sent. Turn on Force "
                       "Encryption on the server, and check any proxy on the way. ?encrypt=off "
                       "does without encryption."),
                     address->label);
}

/* The words of a driver or a server might repeat it. */
static void hide_token(Sqlserver *server, const char *token)
{
    g_string_replace(server->server_text, token, "...", 0);
    g_string_replace(server->client_text, token, "...", 0);
}

static bool log_in(Attempt *attempt, GError **error)
{
    const DbOptions *options = attempt->options;
    const Address *address = attempt->address;
    g_auto(FreetdsFiles) files = FREETDS_NO_FILES;
    if ((attempt->library->is_freetds && !freetds_write_files(&files, address, error)) ||
        (!address->freetds_entry && !reach_server(&attempt->server->db, address, error)) ||
        !check_password(options, error))
        return false;
    char *token = NULL;
    if (options->token_command != NULL) {
        token =
            token_fetch(options->token_command, address->connect_seconds, options->cancel, error);
        if (token == NULL)
            return false;
    }
    const SqlserverLogin login = {address, options->password, token, files.source};
    const bool connected = connect_privately(attempt, &login, &files);
    if (token != NULL)
        hide_token(attempt->server, token);
    password_free(token);
    if (!connected)
        explain(attempt, error);
    return connected && send_settings(attempt, error);
}

/* Says why, and sleeps until the next try is due or a cancel comes. False when the time is up. */
static bool await_database(const Attempt *attempt, gint64 start)
{
    const Address *address = attempt->address;
    const DbWaiting *waiting = &attempt->options->waiting;
    const gint64 now = g_get_monotonic_time();
    const gint64 end = start + address->retry_seconds * G_TIME_SPAN_SECOND;
    if (now >= end)
        return false;
    g_autofree char *text =
        g_strdup_printf(_("Waiting for %s, which is not available yet (error %d): %d of %d s"),
                        address->label, attempt->server->transient,
                        (int)((now - start) / G_TIME_SPAN_SECOND), address->retry_seconds);
    if (waiting->tell != NULL)
        waiting->tell(text, waiting->data);
    const gint64 due = MIN(now + RETRY_PAUSE_SECONDS * G_TIME_SPAN_SECOND, end);
    while (g_get_monotonic_time() < due && !db_cancel_requested(&attempt->server->db))
        g_usleep(DB_CANCEL_POLL_MS * G_TIME_SPAN_MILLISECOND);
    return true;
}

Db *sqlserver_open(const SqlserverLibrary *library, const DbOptions *options, GError **error)
{
    if (!check_wishes(library, options, error))
        return NULL;
    const gint64 start = g_get_monotonic_time();
    for (;;) {
        Attempt attempt = {.library = library,
                           .options = options,
                           .address = options->address,
                           .server = g_malloc0(library->size)};
        sqlserver_init(attempt.server, &library->driver, options);
        g_autoptr(Db) db = &attempt.server->db;
        g_autoptr(GError) failure = NULL;
        if (log_in(&attempt, &failure))
            return g_steal_pointer(&db);
        if (attempt.server->transient == 0 || !await_database(&attempt, start)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        if (db_cancel_requested(db)) {
            db_fail_interrupted(error);
            return NULL;
        }
    }
}
