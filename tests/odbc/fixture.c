#include "odbc/fixture.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <unistd.h>

static Stub *loaded;
static int listener;
static int port;

static void install_stub(void)
{
    g_autofree char *library =
        g_build_filename(g_getenv("LOADREWIND_TEST_BUILD"), "tests/odbc/stub.so", NULL);
    void *module = dlopen(library, RTLD_NOW);
    ck_assert_msg(module != NULL, "%s", dlerror());
    loaded = dlsym(module, "stub");
    g_autofree char *text = g_strdup_printf("[ODBC Driver 18 for SQL Server]\nDriver = %s\n"
                                            "[ODBC Driver 17 for SQL Server]\nDriver = %s\n"
                                            "[Other]\nDriver = %s\n"
                                            "[ODBC Driver 19 for SQL Server]\n"
                                            "Driver = libtdsodbc.so\n",
                                            library, library, library);
    g_autofree char *path = runner_write("odbcinst.ini", text, -1);
    g_autofree char *folder = g_path_get_dirname(path);
    g_setenv("ODBCSYSINI", folder, TRUE);
    g_unsetenv("ODBCINSTINI");
}

static void set_up(void)
{
    install_stub();
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(listen(listener, SOMAXCONN), 0);
    ck_assert_int_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    port = ntohs(address.sin_port);
}

static void tear_down(void)
{
    close(listener);
}

TCase *fixture_case(Suite *suite, const char *name)
{
    TCase *group = runner_case(suite, name);
    tcase_add_checked_fixture(group, set_up, tear_down);
    return group;
}

Stub *fixture_stub(void)
{
    return loaded;
}

int fixture_port(void)
{
    return port;
}

const char *fixture_url(const char *user, const char *query)
{
    static char url[STUB_TEXT_BYTES];
    g_snprintf(url, sizeof url, "sqlserver://%s127.0.0.1:%d/DWH?%s", user, port, query);
    return url;
}

void fixture_expect_settings(const char *lines)
{
    ck_assert_msg(strstr(loaded->settings, lines) != NULL, "no %s in %.900s", lines,
                  loaded->settings);
}
