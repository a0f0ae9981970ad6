#include "db/freetds.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/i18n.h"
#include "db/reach.h"

enum {
    SEVERITY_LAST_NOTICE = 10,
    SEVERITY_FIRST_FATAL = 20, /* the server closes the connection */
    SERVER_LOCK_TIMEOUT = 1222,
    SCRIPT_LOCK_TIMEOUT = 57700, /* of an application lock. Each Refusal is a number after it. */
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
        .tap = self->tap,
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
    if (number == SERVER_LOCK_TIMEOUT || number == SCRIPT_LOCK_TIMEOUT ||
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
    return !self->failed ||
           db_fail(self->server_number - SCRIPT_LOCK_TIMEOUT, self->lock_timeout,
                   words->len > 0 ? words->str : _("The request failed without a message."), error);
}

Rows *freetds_end_request(Freetds *self, Rows *rows, bool complete, GError **error)
{
    if (check_outcome(self, complete, error))
        return rows;
    rows_free(rows);
    return NULL;
}

enum {
    DEFAULT_PORT = 1433,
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

/* Descriptors, or -1. */
typedef struct {
    int config;
    int certificates;
} LoginFiles;

static void login_files_close(LoginFiles *files)
{
    if (files->config >= 0)
        close(files->config);
    if (files->certificates >= 0)
        close(files->certificates);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoginFiles, login_files_close)

/* 0 when the SQL Server Browser has to be asked. */
static guint16 port_of(const Address *address)
{
    return address->port == 0 && address->instance == NULL ? DEFAULT_PORT : address->port;
}

static char *config_text(const Address *address, const LoginFiles *files)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "[%s]\nhost = %s\ntds version = 7.4\n", address->host, address->host);
    if (port_of(address) != 0)
        g_string_append_printf(text, "port = %d\n", port_of(address));
    else
        g_string_append_printf(text, "instance = %s\n", address->instance);
    g_string_append_printf(text, "encryption = %s\ncheck certificate hostname = %s\n",
                           address->encrypt == ENCRYPT_OFF ? "off" : "require",
                           address->check_hostname ? "yes" : "no");
    /* By descriptor, as a path may be too long for a line here, or hold a ; or a #. */
    if (files->certificates >= 0)
        g_string_append_printf(text, "ca file = /proc/self/fd/%d\n", files->certificates);
    else if (address->encrypt == ENCRYPT_VERIFY)
        g_string_append(text, "ca file = system\n");
    return g_string_free(text, FALSE);
}

static bool open_certificates(const Address *address, LoginFiles *files, GError **error)
{
    if (address->ca_file == NULL)
        return true;
    files->certificates = open(address->ca_file, O_RDONLY | O_CLOEXEC);
    if (files->certificates >= 0)
        return true;
    return error_set(error, ERROR_CONNECTION,
                     _("Cannot read the certificate file %s: %s. Check ca= in the URL."),
                     address->ca_file, g_strerror(errno));
}

static bool write_config(const Address *address, LoginFiles *files, GError **error)
{
    g_autofree char *text = config_text(address, files);
    files->config = memfd_create("freetds.conf", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", files->config);
    /* Were the file unreadable, FreeTDS would go on without it, and without verified TLS. */
    if (files->config >= 0 && write(files->config, text, strlen(text)) == (ssize_t)strlen(text) &&
        access(path, R_OK) == 0)
        return true;
    return error_set(error, ERROR_CONNECTION,
                     _("Cannot hand FreeTDS its settings: %s. Check that /proc is mounted."),
                     g_strerror(errno));
}

static GStrv login_environment(const LoginFiles *files)
{
    static const char *const overrides[] = {"TDSHOST", "TDSPORT", "TDSVER"};
    GStrv variables = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(overrides); i++)
        variables = g_environ_unsetenv(variables, overrides[i]);
    if (files->config < 0)
        return variables;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", files->config);
    return g_environ_setenv(variables, "FREETDSCONF", path, TRUE);
}

/*
 * setenv() could free the list under another thread's getenv(), which gettext calls, and commands
 * that we run need the user's own variables. So the whole list is swapped, and swapped back.
 */
static bool attempt_privately(Freetds *self, const DbOptions *options, FreetdsConnect attempt,
                              const LoginFiles *files)
{
    static GMutex one_login;
    static GStrv variables; /* outlives the login, as another thread may be reading it */
    g_mutex_lock(&one_login);
    g_strfreev(variables);
    variables = login_environment(files);
    char **original = environ;
    environ = variables;
    self->login_deadline = g_get_monotonic_time() + DB_LOGIN_TIMEOUT_SECONDS * G_TIME_SPAN_SECOND;
    g_autoptr(GHashTable) earlier = tap_list_sockets();
    const bool connected = attempt(self, options);
    self->tap.socket = tap_find_new_socket(earlier);
    environ = original;
    g_mutex_unlock(&one_login);
    return connected;
}

bool freetds_login_expired(const Freetds *self)
{
    return self->login_deadline != 0 &&
           (db_cancel_requested(&self->db) || g_get_monotonic_time() > self->login_deadline);
}

static const char *refusal_advice(const Freetds *self)
{
    switch (self->server_number) {
    case SERVER_NO_SUCH_DATABASE:
    case SERVER_NO_DATABASE_ACCESS:
    case SERVER_CANNOT_OPEN_DATABASE:
    case SERVER_CANNOT_OPEN_DEFAULT_DATABASE:
        return _("Check the database name in the URL, and that this login has a user there.");
    case AZURE_FIREWALL:
        return _("Add this machine to the server's firewall rules.");
    default:
        return _("Check the user, the password and the database name.");
    }
}

/* FreeTDS reports every TLS failure as a bare "connection failed". */
static const char *silence_advice(const Freetds *self, const Address *address)
{
    const int number = self->client_number;
    const bool unreached = number == CLIENT_CANNOT_CONNECT || number == CLIENT_UNKNOWN_SERVER ||
                           number == CLIENT_UNKNOWN_HOST;
    if (address->freetds_entry)
        return _("check that freetds.conf has this entry, and its host, port and TLS settings.");
    if (unreached && port_of(address) == 0)
        return _("the instance was not found. Check its name and that SQL Server Browser is "
                 "running (UDP port 1434), or give the port instead.");
    if (unreached || freetds_login_expired(self))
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

static bool fail_to_log_in(const Freetds *self, const Address *address, GError **error)
{
    if (db_cancel_requested(&self->db))
        return db_fail_interrupted(error);
    if (self->server_text->len > 0) {
        error_set(error, ERROR_CONNECTION, _("%s refused the login: %s"), address->label,
                  self->server_text->str);
        error_append(error, "%s", refusal_advice(self));
        return false;
    }
    error_set(error, ERROR_CONNECTION, _("Cannot connect to %s: %s"), address->label,
              silence_advice(self, address));
    if (address->user == NULL)
        error_append(error, _("With no user in the URL, the login also needs a Kerberos ticket: "
                              "run kinit, or write user@ before the host."));
    if (g_str_has_suffix(address->host, ".database.windows.net"))
        error_append(error, _("On Azure, FreeTDS before 1.3.18 needs the Proxy connection policy, "
                              "and a redirected login may need ?hostname=ignore."));
    return false;
}

static bool check_password(const DbOptions *options, GError **error)
{
    /* Trying without one would count towards locking the account. */
    if (options->address->user != NULL && options->password == NULL)
        return db_fail_without_password(options, error);
    if (options->password != NULL && !g_utf8_validate(options->password, -1, NULL))
        return error_set(error, ERROR_USAGE, _("The password is not valid UTF-8."));
    return true;
}

/* The first request holds nothing of the user's, and shows whether the promised TLS lasts. */
static bool send_settings(Freetds *self, const Address *address, GError **error)
{
    if (address->freetds_entry || address->encrypt == ENCRYPT_OFF)
        return db_execute(&self->db, connection_settings, error);
    const bool tapped = tap_open(&self->tap);
    const bool done = tapped && db_execute(&self->db, connection_settings, error);
    tap_close(&self->tap);
    if (self->tap.saw == TAP_SAW_TLS || (self->tap.saw == TAP_SAW_NOTHING && tapped && !done))
        return done;
    g_clear_error(error);
    if (self->tap.saw == TAP_SAW_NOTHING)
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

bool freetds_log_in(Freetds *self, const DbOptions *options, FreetdsConnect attempt, GError **error)
{
    const Address *address = options->address;
    g_auto(LoginFiles) files = {-1, -1};
    if (!address->freetds_entry &&
        !(open_certificates(address, &files, error) && write_config(address, &files, error) &&
          reach_server(&self->db, address->host, port_of(address), error)))
        return false;
    if (!check_password(options, error))
        return false;
    if (!attempt_privately(self, options, attempt, &files) || self->failed)
        return fail_to_log_in(self, address, error);
    return send_settings(self, address, error);
}
