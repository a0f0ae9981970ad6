#include "db/postgresql_login.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/i18n.h"
#include "base/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

typedef enum { LOGIN_DONE, LOGIN_FAILED, LOGIN_SILENT, LOGIN_CANCELLED } Outcome;

/* The settings that say where to connect. Each may be a list, with an entry for each host. */
enum { HOST, HOST_ADDRESS, PORT, PLACES };
static const char *const place_keys[PLACES] = {"host", "hostaddr", "port"};

bool postgresql_ready(const PGconn *connection, short events)
{
    struct pollfd link = {.fd = PQsocket(connection), .events = events};
    return poll(&link, 1, DB_CANCEL_POLL_MS) > 0;
}

bool postgresql_cancelled(const DbOptions *options)
{
    return options->cancel != NULL && atomic_load(options->cancel);
}

char *postgresql_complaint(const PGconn *connection)
{
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\n\\s*", PQerrorMessage(connection),
                                               G_REGEX_RAW, G_REGEX_MATCH_DEFAULT);
    return g_strchomp(g_strjoinv(" ", lines));
}

/* From the URL, the environment or a service file; "" when none has it. */
static char *setting(PGconn *connection, const char *key)
{
    g_autoptr(PQconninfoOption) settings = PQconninfo(connection);
    for (const PQconninfoOption *at = settings; at != NULL && at->keyword != NULL; at++) {
        if (g_str_equal(at->keyword, key) && at->val != NULL)
            return g_strdup(at->val);
    }
    return g_strdup("");
}

/* A server's greeting is no notice for the user, and libpq would print it over the console. */
static void drop_notice(void *data G_GNUC_UNUSED, const PGresult *notice G_GNUC_UNUSED)
{
}

static PGconn *start(const char *const *keys, const char *const *values, bool has_url)
{
    PGconn *connection = PQconnectStartParams(keys, values, has_url);
    PQsetNoticeReceiver(connection, drop_notice, NULL);
    return connection;
}

/* Starts a login with the settings of `model`, in other places. */
static PGconn *start_like(PGconn *model, const char *const *places, bool any_role)
{
    g_autoptr(PQconninfoOption) settings = PQconninfo(model);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GPtrArray) values = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const PQconninfoOption *at = settings; at != NULL && at->keyword != NULL; at++) {
        const char *value =
            any_role && g_str_equal(at->keyword, "target_session_attrs") ? "any" : at->val;
        for (int i = 0; i < PLACES; i++)
            value = g_str_equal(at->keyword, place_keys[i]) ? places[i] : value;
        g_ptr_array_add(keys, at->keyword);
        g_ptr_array_add(values, (gpointer)value);
    }
    return start((const char **)keys->pdata, (const char **)values->pdata, false);
}

/* A list of one entry, as of ports, serves every host. */
static const char *entry(GStrv list, guint host)
{
    const guint length = g_strv_length(list);
    return length == 0 ? "" : list[MIN(host, length - 1)];
}

/* For an empty entry, PQport() gives "" or the default, depending on libpq's version. */
static const char *port_or_default(const char *port)
{
    return port != NULL && *port != '\0' ? port : "5432";
}

static bool is_trying(const PGconn *connection, GStrv *lists, guint host)
{
    const char *name = entry(lists[HOST], host);
    return g_str_equal(PQhost(connection),
                       *name != '\0' ? name : entry(lists[HOST_ADDRESS], host)) &&
           g_str_equal(port_or_default(PQport(connection)),
                       port_or_default(entry(lists[PORT], host))) &&
           (*entry(lists[HOST_ADDRESS], host) == '\0' ||
            g_str_equal(PQhostaddr(connection), entry(lists[HOST_ADDRESS], host)));
}

/* Starts again without the host that `stuck` is waiting for. NULL when there is no other. */
static PGconn *start_elsewhere(PGconn *stuck)
{
    GStrv lists[PLACES];
    GString *kept[PLACES];
    for (int i = 0; i < PLACES; i++) {
        g_autofree char *list = setting(stuck, place_keys[i]);
        lists[i] = g_strsplit(list, ",", -1);
        kept[i] = g_string_new(NULL);
    }
    const guint hosts = MAX(g_strv_length(lists[HOST]), g_strv_length(lists[HOST_ADDRESS]));
    guint others = 0;
    for (guint host = 0; host < hosts; host++) {
        if (is_trying(stuck, lists, host))
            continue;
        for (int i = 0; i < PLACES; i++)
            g_string_append_printf(kept[i], "%s%s", others > 0 ? "," : "", entry(lists[i], host));
        others++;
    }
    const char *const places[PLACES] = {kept[HOST]->str, kept[HOST_ADDRESS]->str, kept[PORT]->str};
    PGconn *next = others > 0 && others < hosts ? start_like(stuck, places, false) : NULL;
    for (int i = 0; i < PLACES; i++) {
        g_strfreev(lists[i]);
        g_string_free(kept[i], TRUE);
    }
    return next;
}

static gint64 login_deadline(PGconn *connection)
{
    g_autofree char *text = setting(connection, "connect_timeout");
    const gint64 seconds = g_ascii_strtoll(text, NULL, 10);
    return g_get_monotonic_time() +
           (seconds > 0 ? MIN(seconds, G_MAXINT) : DB_LOGIN_TIMEOUT_SECONDS) * G_TIME_SPAN_SECOND;
}

/* Each address that libpq turns to has the whole timeout. *stage is the last before the end. */
static Outcome await_login(PGconn *connection, const DbOptions *options, ConnStatusType *stage)
{
    g_autofree char *address = NULL;
    gint64 deadline = 0;
    bool late = false;
    *stage = PQstatus(connection);
    PostgresPollingStatusType wanted =
        *stage == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (wanted != PGRES_POLLING_OK) {
        if (wanted == PGRES_POLLING_FAILED)
            return late ? LOGIN_SILENT : LOGIN_FAILED;
        if (postgresql_cancelled(options))
            return LOGIN_CANCELLED;
        g_autofree char *now =
            g_strjoin(" ", PQhost(connection), PQhostaddr(connection), PQport(connection), NULL);
        if (g_strcmp0(now, address) != 0) {
            text_take(&address, g_steal_pointer(&now));
            deadline = login_deadline(connection);
        }
        *stage = PQstatus(connection);
        late = g_get_monotonic_time() > deadline;
        /* An attempt that is broken off before the link stands sends libpq to the next address. */
        if (late && (*stage != CONNECTION_STARTED || shutdown(PQsocket(connection), SHUT_RDWR) < 0))
            return LOGIN_SILENT;
        if (postgresql_ready(connection, wanted == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            wanted = PQconnectPoll(connection);
    }
    return LOGIN_DONE;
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

static void explain(const PGconn *connection, const DbOptions *options, Outcome outcome,
                    ConnStatusType stage, GError **error)
{
    const char *label = options->address->label;
    g_autofree char *message = postgresql_complaint(connection);
    if (outcome == LOGIN_CANCELLED) {
        db_fail_interrupted(error);
    } else if (outcome == LOGIN_SILENT) {
        error_set(error, ERROR_CONNECTION,
                  _("%s did not answer in time. Check the port and any firewall."), label);
    } else if (PQconnectionNeedsPassword(connection)) {
        db_fail_without_password(options, error);
    } else {
        error_set(error, ERROR_CONNECTION, _("Cannot connect to %s: %s"), label, message);
        error_append(error, "%s", login_advice(stage));
    }
}

/* Takes the connection. */
static PGconn *finish(PGconn *connection, const DbOptions *options, GError **error)
{
    while (connection != NULL) {
        g_autoptr(PGconn) attempt = g_steal_pointer(&connection);
        ConnStatusType stage = CONNECTION_BAD;
        const Outcome outcome = await_login(attempt, options, &stage);
        if (outcome == LOGIN_DONE)
            return g_steal_pointer(&attempt);
        if (outcome == LOGIN_SILENT && PQstatus(attempt) != CONNECTION_BAD)
            connection = start_elsewhere(attempt);
        if (connection == NULL)
            explain(attempt, options, outcome, stage, error);
    }
    return NULL;
}

PGconn *postgresql_log_in(const DbOptions *options, GError **error)
{
    /* What follows dbname overrides the URL in it. A NULL value is left to libpq's own sources. */
    const char *const keys[] = {"fallback_application_name", "dbname", "client_encoding",
                                "password", NULL};
    const char *const values[] = {PACKAGE_NAME, options->address->location, "UTF8",
                                  options->password, NULL};
    return finish(start(keys, values, true), options, error);
}

PGconn *postgresql_log_in_beside(PGconn *first, const DbOptions *options, GError **error)
{
    /* To learn the server's role libpq may send a query, which would wait in a full pool. */
    const char *const places[PLACES] = {PQhost(first), PQhostaddr(first), PQport(first)};
    return finish(start_like(first, places, true), options, error);
}
