#include "db/reach.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/i18n.h"
#include "db/drivers.h"

enum { CONNECT_TIMEOUT_SECONDS = 15 };

/* Returns 0 or an errno value. */
static int await_connection(const Db *db, int link, int seconds)
{
    const gint64 deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    struct pollfd writable = {.fd = link, .events = POLLOUT};
    while (poll(&writable, 1, DB_CANCEL_POLL_MS) <= 0) {
        if (db_cancel_requested(db))
            return ECANCELED;
        if (g_get_monotonic_time() > deadline)
            return ETIMEDOUT;
    }
    int cause = 0;
    socklen_t size = sizeof cause;
    return getsockopt(link, SOL_SOCKET, SO_ERROR, &cause, &size) == 0 ? cause : errno;
}

static int try_address(const Db *db, const struct addrinfo *address, int seconds)
{
    const int link = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (link < 0)
        return errno;
    int cause = connect(link, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (cause == EINPROGRESS)
        cause = await_connection(db, link, seconds);
    close(link);
    return cause;
}

static int try_addresses(const Db *db, const struct addrinfo *addresses, int seconds)
{
    int cause = 0;
    for (const struct addrinfo *address = addresses; address != NULL; address = address->ai_next) {
        cause = try_address(db, address, seconds);
        if (cause == 0 || cause == ECANCELED)
            break;
    }
    return cause;
}

bool reach_server(const Db *db, const Address *address, GError **error)
{
    const char *host = address->host;
    const guint16 port = address_port(address);
    const int seconds = MIN(address->connect_seconds, CONNECT_TIMEOUT_SECONDS);
    g_autofree char *service = g_strdup_printf("%d", port);
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    const int lookup = getaddrinfo(host, service, &wanted, &addresses);
    if (lookup != 0)
        return error_set(error, ERROR_CONNECTION,
                         _("Cannot find the server %s: %s. Check its spelling, or use its full "
                           "name or its address."),
                         host, gai_strerror(lookup));
    const int cause = port == 0 ? 0 : try_addresses(db, addresses, seconds);
    freeaddrinfo(addresses);

    if (cause == ECANCELED)
        return db_fail_interrupted(error);
    if (cause == ECONNREFUSED)
        return error_set(error, ERROR_CONNECTION,
                         _("%s refused the connection on port %d. Check the port, and that the "
                           "server is running with TCP/IP enabled."),
                         host, port);
    if (cause != 0)
        return error_set(error, ERROR_CONNECTION,
                         _("Cannot reach %s on port %d: %s. Check the network and any firewall."),
                         host, port, g_strerror(cause));
    return true;
}
