#include "support/servers.h"

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value == NULL || *value == '\0' ? NULL : g_intern_string(value);
}

/* The program refuses a password in a URL; here it lets one variable describe a test server. */
static void take_password(Server *server)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(\\w+://[^:@/]*):(.*)(@[^@]*)$", server->url,
                                               G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT);
    if (g_strv_length(parts) < 4)
        return;
    g_autofree char *url = g_strconcat(parts[1], parts[3], NULL);
    g_autofree char *password = g_uri_unescape_string(parts[2], NULL);
    server->url = g_intern_string(url);
    server->password = g_intern_string(password);
}

const Server *servers_get(Engine engine)
{
    static Server sqlserver;
    static Server postgresql;
    if (engine == ENGINE_SQLSERVER) {
        sqlserver =
            (Server){variable("LOADREWIND_TEST_SQLSERVER"), variable("LOADREWIND_PASSWORD"), NULL};
        if (sqlserver.url == NULL)
            sqlserver.skip_reason = "LOADREWIND_TEST_SQLSERVER holds no URL";
        else
            take_password(&sqlserver);
        return &sqlserver;
    }
#ifdef HAVE_LIBPQ
    postgresql =
        (Server){variable("LOADREWIND_TEST_POSTGRESQL"), variable("LOADREWIND_PASSWORD"), NULL};
    if (postgresql.url == NULL)
        postgresql.skip_reason = "LOADREWIND_TEST_POSTGRESQL holds no URL";
#else
    postgresql.skip_reason = "built without libpq";
#endif
    return &postgresql;
}
