/*
 * GUri refuses what SQL Server people paste (host,port and backslashes), so the authority is split
 * here. No message repeats the text, in case a password is hiding in it.
 */
#include "config/address.h"

#include "base/i18n.h"
#include "base/text.h"

enum { DEFAULT_PORT = 1433, CONNECT_SECONDS = 30, RETRY_SECONDS = 90, MOST_SECONDS = 3600 };

/* Each fits a line of freetds.conf, and holds nothing that has a meaning there. */
#define HOST_PATTERN "[\\w.-]{1,240}"
#define SERVER_PATTERN                                                                             \
    "^(?:tcp:)?(?|\\[([[:xdigit:]:.]{2,45})\\]|(\\(local\\)|" HOST_PATTERN "))"                    \
    "(?:\\\\([\\w$-]{1,64}))?(?:(?::|, *)(\\d+))?$"

/* Of scheme://user@server/database?query, still escaped. All but server may be NULL. */
typedef struct {
    char *user;
    char *server;
    char *database;
    char *query;
} Parts;

static void parts_clear(Parts *parts)
{
    FREE_EACH(g_free, parts->user, parts->server, parts->database, parts->query);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

/* Ends text at mark, if there is one, and returns a copy of what followed. */
static char *cut_at(char *mark)
{
    if (mark == NULL)
        return NULL;
    *mark = '\0';
    return g_strdup(mark + 1);
}

static Parts split(const char *after_scheme)
{
    Parts parts = {.server = g_strdup(after_scheme)};
    parts.query = cut_at(strchr(parts.server, '?'));
    /* The last @, as Azure logins look like user@server. */
    char *after_user = cut_at(strrchr(parts.server, '@'));
    if (after_user != NULL) {
        parts.user = parts.server;
        parts.server = after_user;
    }
    parts.database = cut_at(strchr(parts.server, '/'));
    return parts;
}

/* An option of a URL, or a setting in a connection string. libpq decodes an option's name. */
static bool has_option(const char *text, const char *names)
{
    g_autofree char *pattern = g_strdup_printf("(^|[?&; ])(%s) *=", names);
    g_autoptr(GString) decoded = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at++) {
        const bool escape = *at == '%' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2]);
        const int byte =
            escape ? g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2]) : 0;
        const bool in_name = g_ascii_isalpha(byte) || byte == '_';
        g_string_append_c(decoded, in_name ? (char)byte : *at);
        at += in_name ? 2 : 0;
    }
    return g_regex_match_simple(pattern, decoded->str, G_REGEX_CASELESS | G_REGEX_RAW,
                                G_REGEX_MATCH_DEFAULT);
}

static bool check_secrets(const char *text, GError **error)
{
    static const char *const libpq_secrets[] = {"sslpassword", "oauth_client_secret",
                                                "scram_client_key", "scram_server_key"};
    /* user:secret@, where the secret may hold anything but must not be ports, hosts and options */
    static const char before_host[] =
        "://[^:/?\\[]*:(?!\\d+(,[\\w.:\\[\\]-]+)*+(/[^?@]*)?\\?\\w+=).*@";
    if (g_regex_match_simple(before_host, text, G_REGEX_RAW, G_REGEX_MATCH_DEFAULT) ||
        has_option(text, "password|pwd"))
        return error_set(error, ERROR_USAGE,
                         _("The URL holds a password, which other users could see. Leave it out, "
                           "and set LOADREWIND_PASSWORD or a password_command, or be asked."));
    for (size_t i = 0; i < G_N_ELEMENTS(libpq_secrets); i++) {
        if (has_option(text, libpq_secrets[i]))
            return error_set(error, ERROR_USAGE,
                             _("The URL holds a password, %s, which other users could see. Put it "
                               "in ~/.pg_service.conf, and name that entry with ?service=NAME."),
                             libpq_secrets[i]);
    }
    return true;
}

/* Leaves *field NULL for a missing or empty part. */
static bool unescape(const char *escaped, char **field, GError **error)
{
    if (escaped == NULL || *escaped == '\0')
        return true;
    text_take(field, g_uri_unescape_string(escaped, NULL));
    if (*field != NULL && g_utf8_validate(*field, -1, NULL))
        return true;
    return error_set(error, ERROR_USAGE,
                     _("The URL has a bad %% escape or is not UTF-8. Write a %% itself as %%25."));
}

static bool read_server(Address *address, const char *server, GError **error)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(SERVER_PATTERN, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                    G_REGEX_MATCH_DEFAULT, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (server == NULL || !g_regex_match(pattern, server, G_REGEX_MATCH_DEFAULT, &match))
        return error_set(error, ERROR_USAGE,
                         _("The URL's server must be host, host:port, host,port or "
                           "host\\instance, as in sqlserver://user@host:1433/database."));
    address->host = g_match_info_fetch(match, 1);
    if (text_same(address->host, ".") || text_same(address->host, "(local)"))
        text_take(&address->host, g_strdup("localhost"));
    g_autofree char *instance = g_match_info_fetch(match, 2);
    if (instance != NULL && *instance != '\0')
        address->instance = g_steal_pointer(&instance);

    g_autofree char *digits = g_match_info_fetch(match, 3);
    guint64 port = 0;
    if (digits != NULL && *digits != '\0' &&
        !g_ascii_string_to_unsigned(digits, 10, 1, G_MAXUINT16, &port, NULL))
        return error_set(error, ERROR_USAGE, _("The URL's port must be from 1 to 65535."));
    address->port = (guint16)port;
    return true;
}

/* The position of value among choices, or -1 with *error set. */
static int choose(const char *name, const char *value, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i] != NULL; i++) {
        if (text_same(value, choices[i]))
            return i;
    }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    error_set(error, ERROR_USAGE, _("In the URL, %s must be one of: %s."), name, list);
    return -1;
}

static bool read_seconds(const char *name, const char *value, int least, int *seconds,
                         GError **error)
{
    gint64 number = 0;
    if (!g_ascii_string_to_signed(value, 10, least, MOST_SECONDS, &number, NULL))
        return error_set(error, ERROR_USAGE,
                         _("In the URL, %s must be a number of seconds from %d to %d."), name,
                         least, MOST_SECONDS);
    *seconds = (int)number;
    return true;
}

/* As it may be pasted from a connection string, or encoded for one: {ODBC+Driver+18+...}. */
static char *driver_name(const char *value)
{
    const bool braced = *value == '{' && g_str_has_suffix(value, "}");
    return g_strdelimit(braced ? g_strndup(value + 1, strlen(value) - 2) : g_strdup(value), "+",
                        ' ');
}

static bool read_option(Address *address, const char *name, const char *value, GError **error)
{
    static const char *const encrypt[] = {[ENCRYPT_VERIFY] = "verify",
                                          [ENCRYPT_TRUST] = "trust",
                                          [ENCRYPT_OFF] = "off",
                                          [ENCRYPT_STRICT] = "strict",
                                          NULL};
    static const char *const hostname[] = {"ignore", "verify", NULL};
    static const char *const freetds[] = {"no", "yes", NULL};
    static const char *const intent[] = {"ReadWrite", "ReadOnly", NULL};
    const bool has_text = *value != '\0' && g_utf8_validate(value, -1, NULL);
    int choice = 0;
    if (text_same(name, "encrypt")) {
        choice = choose("encrypt", value, encrypt, error);
        address->encrypt = (Encrypt)MAX(choice, 0);
    } else if (text_same(name, "hostname")) {
        choice = choose("hostname", value, hostname, error);
        address->check_hostname = choice != 0;
    } else if (text_same(name, "freetds")) {
        choice = choose("freetds", value, freetds, error);
        address->freetds_entry = choice == 1;
    } else if (text_same(name, "ApplicationIntent")) {
        choice = choose("ApplicationIntent", value, intent, error);
        address->read_intent = choice == 1;
    } else if (text_same(name, "connect_timeout")) {
        return read_seconds("connect_timeout", value, 1, &address->connect_seconds, error);
    } else if (text_same(name, "retry_for")) {
        return read_seconds("retry_for", value, 0, &address->retry_seconds, error);
    } else if (text_same(name, "ca") && *value != '\0') {
        text_take(&address->ca_file, g_strdup(value));
    } else if (text_same(name, "odbc") && has_text) {
        text_take(&address->odbc_driver, driver_name(value));
    } else if (text_same(name, "authentication") && has_text) {
        text_take(&address->authentication, g_strdup(value));
    } else if (text_same(name, "ca") || text_same(name, "odbc") ||
               text_same(name, "authentication")) {
        return error_set(error, ERROR_USAGE, _("In the URL, %s is empty, or is not UTF-8."), name);
    } else {
        return error_set(error, ERROR_USAGE,
                         _("The URL has an unknown option. Known are "
                           "encrypt=verify|strict|trust|off, ca=FILE, hostname=ignore, "
                           "freetds=yes, odbc=DRIVER, authentication=MODE, "
                           "ApplicationIntent=ReadOnly, connect_timeout=SECONDS and "
                           "retry_for=SECONDS."));
    }
    return choice >= 0;
}

static bool read_options(Address *address, const char *query, GError **error)
{
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GUriParamsIter options;
    g_uri_params_iter_init(&options, query == NULL ? "" : query, -1, "&;", G_URI_PARAMS_NONE);
    for (;;) {
        g_autofree char *name = NULL;
        g_autofree char *value = NULL;
        g_autoptr(GError) malformed = NULL;
        if (!g_uri_params_iter_next(&options, &name, &value, &malformed))
            return malformed == NULL ||
                   error_set(error, ERROR_USAGE,
                             _("The URL's options must look like ?name=value&name=value."));
        if (!read_option(address, name, value, error))
            return false;
        g_autofree char *known = g_ascii_strdown(name, -1);
        const char *earlier = g_hash_table_lookup(given, known);
        if (earlier != NULL && g_ascii_strcasecmp(earlier, value) != 0)
            return error_set(error, ERROR_USAGE,
                             _("In the URL, %s has two different values. Keep one."), known);
        g_hash_table_insert(given, g_steal_pointer(&known), g_steal_pointer(&value));
    }
}

/* An option that would be ignored is refused: its user believes in a check that is not made. */
static bool check_options(const Address *address, GError **error)
{
    const bool about_certificate = address->ca_file != NULL || !address->check_hostname;
    if (about_certificate && address->encrypt != ENCRYPT_VERIFY)
        return error_set(error, ERROR_USAGE,
                         _("In the URL, ca= and hostname= only go with encrypt=verify."));
    if (address->freetds_entry && (about_certificate || address->encrypt != ENCRYPT_VERIFY ||
                                   address->port != 0 || address->instance != NULL))
        return error_set(error, ERROR_USAGE,
                         _("With freetds=yes, the port, the instance and TLS are set in "
                           "freetds.conf. Leave them out of the URL."));
    if (address->freetds_entry && address->read_intent)
        return error_set(
            error, ERROR_USAGE,
            _("With freetds=yes, write \"read-only intent = yes\" in freetds.conf, and "
              "leave ApplicationIntent out of the URL."));
    return true;
}

static bool read_sqlserver(Address *address, const char *after_scheme, GError **error)
{
    g_auto(Parts) parts = split(after_scheme);
    g_autofree char *server = NULL;
    address->engine = ENGINE_SQLSERVER;
    address->connect_seconds = CONNECT_SECONDS;
    address->retry_seconds = RETRY_SECONDS;
    if (!unescape(parts.user, &address->user, error) || !unescape(parts.server, &server, error) ||
        !unescape(parts.database, &address->database, error) ||
        !read_server(address, server, error) || !read_options(address, parts.query, error))
        return false;
    GString *label = g_string_new(address->host);
    if (address->instance != NULL)
        g_string_append_printf(label, "\\%s", address->instance);
    if (address->database != NULL)
        g_string_append_printf(label, "/%s", address->database);
    address->label = g_string_free(label, FALSE);
    return check_options(address, error);
}

static bool read_postgresql(Address *address, const char *after_scheme, GError **error)
{
    g_auto(Parts) parts = split(after_scheme);
    g_autofree char *server = NULL;
    g_autofree char *database = NULL;
    if (!unescape(parts.server, &server, error) || !unescape(parts.database, &database, error))
        return false;
    address->engine = ENGINE_POSTGRESQL;
    address->location = g_strconcat("postgresql://", after_scheme, NULL);
    /* What the URL leaves out, libpq takes from its environment. */
    address->label = g_strjoin("/", server != NULL ? server : "PostgreSQL", database, NULL);
    return true;
}

static bool read_sqlite(Address *address, const char *path, GError **error)
{
    if (path == NULL || *path == '\0')
        return error_set(error, ERROR_USAGE,
                         _("The address is empty. Give a URL or the path of a SQLite file."));
    address->engine = ENGINE_SQLITE;
    address->location = g_strdup(path);
    address->label = g_filename_display_basename(path);
    return true;
}

static bool read_address(Address *address, const char *text, GError **error)
{
    if (!check_secrets(text, error))
        return false;
    g_autofree char *scheme = g_uri_parse_scheme(text);
    const char *slashes = strstr(text, "://");
    if (text_same(scheme, "sqlite")) {
        const char *rest = text + strlen("sqlite:");
        g_autofree char *path = NULL;
        return unescape(g_str_has_prefix(rest, "//") ? rest + 2 : rest, &path, error) &&
               read_sqlite(address, path, error);
    }
    if (slashes == NULL)
        return read_sqlite(address, text, error);
    if (text_same(scheme, "sqlserver") || text_same(scheme, "mssql"))
        return read_sqlserver(address, slashes + strlen("://"), error);
    if (text_same(scheme, "postgresql") || text_same(scheme, "postgres"))
        return read_postgresql(address, slashes + strlen("://"), error);
    return error_set(error, ERROR_USAGE,
                     _("The URL must start with sqlserver://, postgresql:// or sqlite:."));
}

Address *address_parse(const char *text, GError **error)
{
    g_autoptr(Address) address = g_new0(Address, 1);
    address->check_hostname = true;
    /* Blanks come along when a URL is pasted. A file's name is taken as it is. */
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (!read_address(address, strstr(text, "://") != NULL ? trimmed : text, error))
        return NULL;
    return g_steal_pointer(&address);
}

void address_free(Address *address)
{
    if (address == NULL)
        return;
    FREE_EACH(g_free, address->location, address->label, address->host, address->instance,
              address->user, address->database, address->ca_file, address->odbc_driver,
              address->authentication, address);
}

bool address_takes_password(const Address *address)
{
    /* In the driver's other modes, such as a managed identity, a user comes without a password. */
    if (address->authentication != NULL)
        return g_regex_match_simple("(Password|ServicePrincipal)$", address->authentication,
                                    G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT);
    return address->engine != ENGINE_SQLITE;
}

guint16 address_port(const Address *address)
{
    return address->port == 0 && address->instance == NULL ? DEFAULT_PORT : address->port;
}
