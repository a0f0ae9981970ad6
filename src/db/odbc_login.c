#include "db/odbc_login.h"

#include "base/i18n.h"
#include "base/text.h"
#include "config/password.h"

enum {
    SQL_COPT_SS_ACCESS_TOKEN = 1256, /* as in msodbcsql.h, which comes only with the driver */
    FIRST_STRICT_VERSION = 18,
    NAME_BYTES = 1024,
    SETTINGS_BYTES = 8192,
};

/* Microsoft's ACCESSTOKEN. */
struct OdbcToken {
    guint32 size;
    guint8 data[]; /* each byte of the token, and then a zero */
};

SQLHENV odbc_environment_new(void)
{
    SQLHENV environment = NULL;
    if (SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment)))
        SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, GINT_TO_POINTER(SQL_OV_ODBC3), 0);
    return environment;
}

/* Of "name=value" settings that each end in NUL. */
static const char *library_in(const char *settings)
{
    const char *library = "";
    for (const char *at = settings; *at != '\0'; at += strlen(at) + 1) {
        if (g_ascii_strncasecmp(at, "Driver64=", strlen("Driver64=")) == 0)
            return at;
        if (g_ascii_strncasecmp(at, "Driver=", strlen("Driver=")) == 0)
            library = at;
    }
    return library;
}

/* Fills names, and returns the library of the wanted driver, or NULL. */
static char *list_drivers(const char *wanted, GPtrArray *names, OdbcDriver *driver)
{
    SQLHENV environment = odbc_environment_new();
    char *library = NULL;
    for (SQLUSMALLINT step = SQL_FETCH_FIRST;; step = SQL_FETCH_NEXT) {
        char name[NAME_BYTES] = "";
        char settings[SETTINGS_BYTES] = "";
        if (!SQL_SUCCEEDED(SQLDrivers(environment, step, (SQLCHAR *)name, sizeof name, NULL,
                                      (SQLCHAR *)settings, sizeof settings - 1, NULL)))
            break;
        g_ptr_array_add(names, g_utf8_make_valid(name, -1));
        if (library == NULL && text_same(name, wanted)) {
            driver->name = g_strdup(name);
            library = g_path_get_basename(library_in(settings));
        }
    }
    SQLFreeHandle(SQL_HANDLE_ENV, environment);
    return library;
}

/* From "libmsodbcsql-18.3.so.2.1" or "ODBC Driver 18 for SQL Server"; else 0. */
static guint64 microsoft_version(const char *text)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("(?|msodbcsql-(\\d+)|^ODBC Driver (\\d+) for SQL Server)", text,
                             G_REGEX_CASELESS | G_REGEX_RAW, G_REGEX_MATCH_DEFAULT);
    return g_strv_length(parts) > 1 ? g_ascii_strtoull(parts[1], NULL, 10) : 0;
}

static bool fail_without_driver(const char *wanted, const GPtrArray *names, GError **error)
{
    g_autofree char *list = text_join(names, ", ");
    error_set(error, ERROR_CONNECTION, _("The ODBC driver \"%s\" is not installed."), wanted);
    if (names->len > 0)
        error_append(error, _("Installed are: %s."), list);
    else
        error_append(error, _("odbcinst.ini lists no driver at all."));
    error_append(error, _("Microsoft's package is msodbcsql18, and FreeTDS's is tdsodbc."));
    return false;
}

/* A driver ignores a keyword that it does not know, so only a driver that we know will do. */
bool odbc_find_driver(const Address *address, OdbcDriver *driver, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *library = list_drivers(address->odbc_driver, names, driver);
    if (library == NULL)
        return fail_without_driver(address->odbc_driver, names, error);
    /* The library counts first, as people register FreeTDS under Microsoft's name. */
    driver->is_freetds = strstr(library, "tdsodbc") != NULL;
    if (driver->is_freetds || address->encrypt == ENCRYPT_OFF)
        return true;
    guint64 version = microsoft_version(library);
    if (version == 0)
        version = microsoft_version(driver->name);
    if (version == 0)
        return error_set(error, ERROR_USAGE,
                         _("Cannot tell whether \"%s\" would encrypt, as it is neither FreeTDS nor "
                           "Microsoft's \"ODBC Driver 18 for SQL Server\". ?encrypt=off does "
                           "without encryption."),
                         driver->name);
    if (version < FIRST_STRICT_VERSION && address->encrypt == ENCRYPT_STRICT)
        return error_set(error, ERROR_USAGE,
                         _("\"%s\" cannot give encrypt=strict, which came with version 18."),
                         driver->name);
    return true;
}

/* The wide calls are used throughout, as the others read text in the locale's encoding. */
static SQLWCHAR *widen(const char *text)
{
    return text != NULL ? g_utf8_to_utf16(text, -1, NULL, NULL, NULL) : NULL;
}

static void wipe_wide(SQLWCHAR *text)
{
    for (SQLWCHAR *at = text; at != NULL && *at != 0; at++)
        explicit_bzero(at, sizeof *at);
    g_free(text);
}

/* FreeTDS 1.3 has no way to write "};" in a connection string, so it gets each value apart. */
static SQLRETURN log_in_to_source(SQLHDBC connection, const SqlserverLogin *login)
{
    g_autofree SQLWCHAR *source = widen(login->source);
    g_autofree SQLWCHAR *database = widen(login->address->database);
    g_autofree SQLWCHAR *user = widen(login->address->user);
    SQLWCHAR *password = widen(login->password);
    SQLRETURN result = SQL_SUCCESS;
    if (database != NULL)
        result = SQLSetConnectAttrW(connection, SQL_ATTR_CURRENT_CATALOG, database, SQL_NTS);
    if (SQL_SUCCEEDED(result))
        result = SQLConnectW(connection, source, SQL_NTS, user, user != NULL ? SQL_NTS : 0,
                             password, password != NULL ? SQL_NTS : 0);
    wipe_wide(password);
    return result;
}

/* Inside braces only a closing brace has a meaning, and it is doubled. */
static void add_value(GString *text, const char *keyword, const char *value)
{
    if (value == NULL)
        return;
    g_string_append_printf(text, "%s={", keyword);
    for (const char *at = value; *at != '\0'; at++) {
        g_string_append_c(text, *at);
        if (*at == '}')
            g_string_append_c(text, '}');
    }
    g_string_append(text, "};");
}

static char *server_of(const Address *address)
{
    if (address_port(address) == 0)
        return g_strdup_printf("tcp:%s\\%s", address->host, address->instance);
    return g_strdup_printf(strchr(address->host, ':') != NULL ? "tcp:[%s],%d" : "tcp:%s,%d",
                           address->host, address_port(address));
}

static char *connection_string(const SqlserverLogin *login)
{
    static const char *const encryption[] = {
        [ENCRYPT_VERIFY] = "Encrypt=yes;TrustServerCertificate=no;",
        [ENCRYPT_STRICT] = "Encrypt=strict;TrustServerCertificate=no;",
        [ENCRYPT_TRUST] = "Encrypt=yes;TrustServerCertificate=yes;",
        [ENCRYPT_OFF] = "Encrypt=no;TrustServerCertificate=yes;",
    };
    const Address *address = login->address;
    g_autofree char *server = server_of(address);
    GString *text = g_string_sized_new(SETTINGS_BYTES); /* growing would leave a copy behind */
    add_value(text, "Driver", address->odbc_driver);
    add_value(text, "Server", server);
    add_value(text, "Database", address->database);
    g_string_append(text, encryption[address->encrypt]);
    /* A link that the driver mended by itself would have lost its locks without a word. */
    g_string_append(text, "APP=" PACKAGE_NAME ";ConnectRetryCount=0;");
    if (address->read_intent)
        g_string_append(text, "ApplicationIntent=ReadOnly;");
    add_value(text, "Authentication", address->authentication);
    add_value(text, "UID", address->user);
    if (address->user != NULL && address_takes_password(address))
        add_value(text, "PWD", login->password);
    if (address->user == NULL && address->authentication == NULL && login->token == NULL)
        g_string_append(text, "Trusted_Connection=yes;");
    return g_string_free(text, FALSE);
}

static OdbcToken *token_new(const char *text)
{
    const size_t length = strlen(text);
    OdbcToken *token = g_malloc0(sizeof *token + 2 * length);
    token->size = (guint32)(2 * length);
    for (size_t i = 0; i < length; i++)
        token->data[2 * i] = (guint8)text[i];
    return token;
}

void odbc_token_free(OdbcToken *token)
{
    if (token != NULL)
        explicit_bzero(token->data, token->size);
    g_free(token);
}

SQLRETURN odbc_log_in(SQLHDBC connection, const SqlserverLogin *login, OdbcToken **token)
{
    /* A second more than we allow, so that the same words always tell of a timeout. */
    SQLRETURN result =
        SQLSetConnectAttrW(connection, SQL_ATTR_LOGIN_TIMEOUT,
                           GINT_TO_POINTER(login->address->connect_seconds + 1), SQL_IS_UINTEGER);
    if (SQL_SUCCEEDED(result) && login->token != NULL) {
        *token = token_new(login->token);
        result = SQLSetConnectAttrW(connection, SQL_COPT_SS_ACCESS_TOKEN, *token, SQL_IS_POINTER);
    }
    if (!SQL_SUCCEEDED(result))
        return result;
    if (login->source != NULL)
        return log_in_to_source(connection, login);
    char *text = connection_string(login);
    SQLWCHAR *wide = widen(text);
    result = SQLDriverConnectW(connection, NULL, wide, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    password_free(text);
    wipe_wide(wide);
    return result;
}
