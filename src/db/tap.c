#include "db/tap.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TLS_APPLICATION_DATA = 0x17, REQUEST_MAX_BYTES = 4096 };

/* From inode to descriptor, as a number may be used again. FreeTDS turns keep-alive on. */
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

int tap_find_new_socket(GHashTable *earlier)
{
    g_autoptr(GHashTable) sockets = tap_list_sockets();
    g_hash_table_foreach_remove(sockets, is_among, earlier);
    g_autoptr(GList) found = g_hash_table_get_values(sockets);
    return found != NULL && found->next == NULL ? GPOINTER_TO_INT(found->data) : -1;
}

bool tap_open(Tap *tap)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    tap->caught = ends[0];
    tap->link = fcntl(tap->socket, F_DUPFD_CLOEXEC, 0);
    tap->is_open = tap->link >= 0 && dup3(ends[1], tap->socket, O_CLOEXEC) >= 0;
    close(ends[1]);
    if (!tap->is_open && tap->link >= 0)
        close(tap->link);
    if (!tap->is_open)
        close(tap->caught);
    return tap->is_open;
}

void tap_close(Tap *tap)
{
    if (!tap->is_open)
        return;
    unsigned char request[REQUEST_MAX_BYTES];
    const ssize_t length = recv(tap->caught, request, sizeof request, 0);
    if (length > 0)
        tap->saw = request[0] == TLS_APPLICATION_DATA ? TAP_SAW_TLS : TAP_SAW_PLAIN_TEXT;
    if (tap->saw != TAP_SAW_TLS || send(tap->link, request, (size_t)length, MSG_NOSIGNAL) != length)
        shutdown(tap->link, SHUT_RDWR);
    /* FreeTDS keeps its socket corked, and this pushes the request out. */
    setsockopt(tap->link, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* If nothing came, the library may have closed its descriptor, whose number is then free. */
    if (length > 0)
        dup3(tap->link, tap->socket, O_CLOEXEC);
    close(tap->link);
    close(tap->caught);
    tap->is_open = false;
}
