#include "db/tap.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TLS_APPLICATION_DATA = 0x17, BUFFER_BYTES = 4096 };

struct Tap {
    int socket;  /* the library's descriptor, which leads to `caught` while the tap is open */
    ino_t inode; /* of what that descriptor is meanwhile */
    int caught;
    int link; /* the real connection */
    GThread *relay;
    TapSaw saw;
};

/* From inode to descriptor, as a number may be used again. Drivers turn keep-alive on. */
GHashTable *tap_list_sockets(void)
{
    GHashTable *sockets = g_hash_table_new(NULL, NULL);
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        const int descriptor = (int)g_ascii_strtoll(name, NULL, 10);
        int keeps_alive = 0;
        socklen_t size = sizeof keeps_alive;
        struct stat status;
        if (getsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &keeps_alive, &size) == 0 &&
            keeps_alive != 0 && fstat(descriptor, &status) == 0)
            g_hash_table_insert(sockets, GSIZE_TO_POINTER(status.st_ino),
                                GINT_TO_POINTER(descriptor));
    }
    return sockets;
}

static gboolean is_among(gpointer inode, gpointer descriptor G_GNUC_UNUSED, gpointer sockets)
{
    return g_hash_table_contains(sockets, inode);
}

static GList *new_sockets(GHashTable *earlier)
{
    g_autoptr(GHashTable) sockets = tap_list_sockets();
    g_hash_table_foreach_remove(sockets, is_among, earlier);
    return g_hash_table_get_values(sockets);
}

int tap_find_new_socket(GHashTable *earlier)
{
    g_autoptr(GList) found = new_sockets(earlier);
    return found != NULL && found->next == NULL ? GPOINTER_TO_INT(found->data) : -1;
}

void tap_cut_new_sockets(GHashTable *earlier)
{
    g_autoptr(GList) found = new_sockets(earlier);
    for (const GList *at = found; at != NULL; at = at->next)
        shutdown(GPOINTER_TO_INT(at->data), SHUT_RDWR);
}

static bool pass_on(Tap *tap, int from, int to)
{
    unsigned char bytes[BUFFER_BYTES];
    const ssize_t length = recv(from, bytes, sizeof bytes, 0);
    if (length > 0 && from == tap->caught && tap->saw == TAP_SAW_NOTHING)
        tap->saw = bytes[0] == TLS_APPLICATION_DATA ? TAP_SAW_TLS : TAP_SAW_PLAIN_TEXT;
    if (length <= 0 || tap->saw == TAP_SAW_PLAIN_TEXT ||
        send(to, bytes, (size_t)length, MSG_NOSIGNAL) != length)
        return false;
    /* FreeTDS keeps its socket corked, and this pushes the request out. */
    setsockopt(tap->link, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return true;
}

static void *relay(void *data)
{
    Tap *tap = data;
    struct pollfd ends[] = {{.fd = tap->caught, .events = POLLIN},
                            {.fd = tap->link, .events = POLLIN}};
    for (bool open = true; open;) {
        if (poll(ends, G_N_ELEMENTS(ends), -1) > 0)
            open = ends[0].revents != 0 ? pass_on(tap, tap->caught, tap->link)
                                        : pass_on(tap, tap->link, tap->caught);
    }
    shutdown(tap->caught, SHUT_RDWR);
    return NULL;
}

static ino_t inode_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

Tap *tap_open(int socket)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    const int link = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    const bool in_place = link >= 0 && dup3(ends[1], socket, O_CLOEXEC) >= 0;
    close(ends[1]);
    if (!in_place) {
        if (link >= 0)
            close(link);
        close(ends[0]);
        return NULL;
    }
    Tap *tap = g_new0(Tap, 1);
    *tap = (Tap){.socket = socket, .inode = inode_of(socket), .caught = ends[0], .link = link};
    tap->relay = g_thread_new("tap", relay, tap);
    return tap;
}

TapSaw tap_close(Tap *tap)
{
    shutdown(tap->caught, SHUT_RDWR);
    g_thread_join(tap->relay);
    const TapSaw saw = tap->saw;
    /* The library may have closed its descriptor, whose number is then free. */
    if (saw == TAP_SAW_TLS && inode_of(tap->socket) == tap->inode)
        dup3(tap->link, tap->socket, O_CLOEXEC);
    close(tap->link);
    close(tap->caught);
    g_free(tap);
    return saw;
}
