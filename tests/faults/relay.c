#include "faults/relay.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include "support/servers.h"

enum { CLIENT, SERVER, BUFFER_BYTES = 65536 };
enum { URL_START = 1, URL_HOST, URL_PORT, URL_REST, URL_PARTS };

static GStrv split_url(const char *url)
{
    return g_regex_split_simple("^(\\w+://(?:[^/@]*@)?)([\\w.-]+)[:,](\\d+)(.*)$", url,
                                G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT);
}

bool relay_is_possible(Engine engine)
{
    const char *url = servers_get(engine)->url;
    g_auto(GStrv) parts = url != NULL ? split_url(url) : NULL;
    return url == NULL || g_strv_length(parts) >= URL_PARTS;
}

/* A verified certificate bears the server's name, and not the relay's. */
static const char *name_option(const Fixture *fixture)
{
    g_autoptr(Address) address = address_parse(fixture->url, NULL);
    if (fixture->engine != ENGINE_SQLSERVER || address->encrypt != ENCRYPT_VERIFY ||
        !address->check_hostname)
        return "";
    return strchr(fixture->url, '?') != NULL ? "&hostname=ignore" : "?hostname=ignore";
}

Relay relay_open(const Fixture *fixture)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0 &&
              listen(listener, SOMAXCONN) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    g_auto(GStrv) parts = split_url(fixture->url);
    char *url = g_strdup_printf("%s127.0.0.1:%d%s%s", parts[URL_START], ntohs(address.sin_port),
                                parts[URL_REST], name_option(fixture));
    return (Relay){listener, ntohs(address.sin_port), url, g_strdup(parts[URL_HOST]),
                   g_strdup(parts[URL_PORT])};
}

void relay_clear(Relay *relay)
{
    close(relay->listener);
    g_free(relay->url);
    g_free(relay->host);
    g_free(relay->port);
}

static int connect_to_server(const Relay *relay)
{
    struct addrinfo *found = NULL;
    const struct addrinfo stream = {.ai_socktype = SOCK_STREAM};
    ck_assert_int_eq(getaddrinfo(relay->host, relay->port, &stream, &found), 0);
    int server = -1;
    for (const struct addrinfo *at = found; server < 0 && at != NULL; at = at->ai_next) {
        server = socket(at->ai_family, SOCK_STREAM, 0);
        if (server >= 0 && connect(server, at->ai_addr, at->ai_addrlen) != 0) {
            close(server);
            server = -1;
        }
    }
    freeaddrinfo(found);
    ck_assert_int_ge(server, 0);
    return server;
}

static bool has_caller(const Relay *relay, int wait_ms)
{
    return poll(&(struct pollfd){.fd = relay->listener, .events = POLLIN}, 1, wait_ms) > 0;
}

/* The program asks whether a SQL Server's port is open before it logs in, and sends nothing. */
static int accept_talker(const Relay *relay, const Process *process)
{
    for (;;) {
        while (!has_caller(relay, 0))
            process_pause(process);
        const int client = accept(relay->listener, NULL, NULL);
        char byte = 0;
        if (recv(client, &byte, 1, MSG_PEEK) > 0)
            return client;
        close(client);
    }
}

static bool pass_on(int from, int to)
{
    char bytes[BUFFER_BYTES];
    const ssize_t length = read(from, bytes, sizeof bytes);
    return length > 0 && send(to, bytes, (size_t)length, MSG_NOSIGNAL) == length;
}

/* Returns whether it was cut. `point` is NULL for a link that is left alone. */
static bool carry(const Relay *relay, const Process *process, const CutPoint *point)
{
    struct pollfd ends[] = {[CLIENT] = {.fd = accept_talker(relay, process), .events = POLLIN},
                            [SERVER] = {.fd = connect_to_server(relay), .events = POLLIN}};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        setsockopt(ends[i].fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    bool committing = false;
    bool cut = false;
    for (bool open = true; open;) {
        ck_assert_int_gt(poll(ends, G_N_ELEMENTS(ends), -1), 0);
        const int from = ends[CLIENT].revents != 0 ? CLIENT : SERVER;
        committing |= point != NULL && from == CLIENT && process_has_said(process, "Committing");
        cut = committing && (*point == CUT_REQUEST || from == SERVER);
        open = !cut && pass_on(ends[from].fd, ends[from == CLIENT ? SERVER : CLIENT].fd);
    }
    close(ends[CLIENT].fd);
    close(ends[SERVER].fd);
    return cut;
}

void relay_cut(const Relay *relay, const Process *process, CutPoint point)
{
    ck_assert_msg(carry(relay, process, &point), "the link closed before any commit");
}

void relay_carry(const Relay *relay, const Process *process)
{
    carry(relay, process, NULL);
}

void relay_refuse(const Relay *relay, const Process *process, const char *words)
{
    enum { WAIT_MS = 10 };
    while (!process_has_said(process, words)) {
        if (has_caller(relay, WAIT_MS))
            close(accept(relay->listener, NULL, NULL));
    }
}

static int carry_slowly(int client, int server, int delay_ms)
{
    struct pollfd ends[] = {
        [CLIENT] = {.fd = client, .events = POLLIN}, [SERVER] = {.fd = server, .events = POLLIN}};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        setsockopt(ends[i].fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int trips = 0;
    bool asking = false;
    for (bool open = true; open && poll(ends, G_N_ELEMENTS(ends), -1) > 0;) {
        const int from = ends[CLIENT].revents != 0 ? CLIENT : SERVER;
        if (from == CLIENT && !asking)
            g_usleep((gulong)delay_ms * 1000);
        /* A farewell gets no answer, and is no round trip. */
        open = pass_on(ends[from].fd, ends[from == CLIENT ? SERVER : CLIENT].fd);
        trips += open && from == SERVER && asking;
        asking = from == CLIENT;
    }
    close(client);
    close(server);
    return trips;
}

int relay_delay(const Relay *relay, int delay_ms, const atomic_bool *stop)
{
    enum { WAIT_MS = 10 };
    int trips = 0;
    while (!atomic_load(stop)) {
        if (!has_caller(relay, WAIT_MS))
            continue;
        g_usleep((gulong)delay_ms * 1000);
        trips += 1 + carry_slowly(accept(relay->listener, NULL, NULL), connect_to_server(relay),
                                  delay_ms);
    }
    return trips;
}
