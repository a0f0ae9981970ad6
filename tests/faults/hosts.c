/* A PostgreSQL URL with several hosts, of which some are down. */
#include <arpa/inet.h>
#include <unistd.h>

#include "faults/relay.h"
#include "faults/suites.h"

typedef enum { DOWN_REFUSING, DOWN_MUTE, DOWN_DROPPING, DOWN_KINDS } Down;

/* A port of our own on loopback, until the test ends. */
static int port_that_is(Down down)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    if (down != DOWN_REFUSING)
        ck_assert_int_eq(listen(listener, down == DOWN_MUTE ? SOMAXCONN : 0), 0);
    /* With its queue full, the kernel drops each further attempt as a firewall would. */
    if (down == DOWN_DROPPING)
        ck_assert_int_eq(
            connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, size), 0);
    return ntohs(address.sin_port);
}

/* The fixture's URL with other hosts, and an option. */
static char *url_with(const Fixture *fixture, const char *hosts, const char *option)
{
    g_auto(Relay) server = relay_open(fixture);
    g_autofree char *own = g_strdup_printf("%s:%s", server.host, server.port);
    g_autoptr(GString) list = g_string_new(hosts);
    g_string_replace(list, "SERVER", own, 0);
    GString *url = g_string_new(fixture->url);
    g_string_replace(url, own, list->str, 1);
    g_string_append_printf(url, "%cconnect_timeout=2&%s", strchr(url->str, '?') != NULL ? '&' : '?',
                           option);
    return g_string_free(url, FALSE);
}

START_TEST(a_host_that_is_down_is_passed_over)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree char *hosts = g_strdup_printf("127.0.0.1:%d,127.0.0.1:%d,SERVER",
                                             port_that_is((Down)_i), port_that_is(DOWN_MUTE));
    g_autofree char *url = url_with(fixture, hosts, "application_name=dba@night");
    g_autoptr(Db) db = expect_open(url, (DbOptions){.password = fixture->password});
    expect_rows(db, "SELECT current_database()", fixture->name);
    expect_rows(db, "SHOW application_name", "dba@night");
}

START_TEST(the_last_host_gives_the_reason)
{
    g_autoptr(Fixture) fixture = fixture_new();
    const DbOptions options = {.password = fixture->password};
    g_autofree char *down = g_strdup_printf("127.0.0.1:%d,127.0.0.1:%d", port_that_is(DOWN_MUTE),
                                            port_that_is((Down)_i));
    g_autofree char *url = url_with(fixture, down, "application_name=dba");
    expect_no_open(url, options, ERROR_CONNECTION,
                   _i == DOWN_REFUSING ? "refused" : "did not answer in time");
}

START_TEST(the_wanted_role_holds_after_a_silent_host)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree char *hosts = g_strdup_printf("127.0.0.1:%d,SERVER", port_that_is(DOWN_MUTE));
    g_autofree char *url = url_with(fixture, hosts, "target_session_attrs=read-only");
    expect_no_open(url, (DbOptions){.password = fixture->password}, ERROR_CONNECTION, "read-only");
}

void hosts_add(Suite *suite)
{
    if (!relay_is_possible(ENGINE_POSTGRESQL)) {
        runner_skip(2 * DOWN_KINDS + 1, "no host and port in the server's URL");
        return;
    }
    fixture_add(suite, a_host_that_is_down_is_passed_over, DOWN_KINDS, ON_POSTGRESQL);
    fixture_add(suite, the_last_host_gives_the_reason, DOWN_KINDS, ON_POSTGRESQL);
    fixture_add(suite, the_wanted_role_holds_after_a_silent_host, 1, ON_POSTGRESQL);
}
