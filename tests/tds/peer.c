#include "tds/peer.h"

#include <arpa/inet.h>
#include <check.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tds/certificate.h"

enum {
    PACKET_BATCH = 0x01,
    PACKET_REPLY = 0x04,
    PACKET_ATTENTION = 0x06,
    PACKET_LOGIN = 0x10,
    PACKET_PRELOGIN = 0x12,
    HEADER_BYTES = 8,
    PAYLOAD_BYTES = 4096 - HEADER_BYTES,
    OPTION_ENCRYPTION = 1,
    ENCRYPTION_OFF = 0,
    ENCRYPTION_ON = 1,
    ENCRYPTION_UNSUPPORTED = 2,
    TYPE_FLAGS = 26, /* their offset in a login */
    READ_ONLY_INTENT = 0x20,
};

/* The test and the thread take turns, as each waits for the other's message. */
struct Peer {
    PeerOptions options;
    int listener;
    int port;
    GThread *thread;
    gnutls_certificate_credentials_t credentials;
    char *certificate;
    char *url;
    GString *log;
    bool was_encrypted;
    int batches;
    GByteArray *login_answer;
    GByteArray *answer;
    PeerThen then;
    sem_t waiting;

    int link;
    gnutls_session_t tls;
    bool encrypted;
    GByteArray *handshake; /* received, and not yet taken by GnuTLS */
};

static bool receive(Peer *peer, guint8 *bytes, size_t size)
{
    while (size > 0) {
        const ssize_t got = peer->encrypted ? gnutls_record_recv(peer->tls, bytes, size)
                                            : recv(peer->link, bytes, size, 0);
        if (got <= 0)
            return false;
        bytes += got;
        size -= (size_t)got;
    }
    return true;
}

/* Appends a message's packets to out, and returns its type, or 0 when the client has gone. */
static int receive_message(Peer *peer, GByteArray *out)
{
    guint8 header[HEADER_BYTES] = {0};
    while ((header[1] & 1) == 0) {
        if (!receive(peer, header, sizeof header))
            return 0;
        const guint size = (guint)(header[2] << 8 | header[3]) - HEADER_BYTES;
        g_byte_array_set_size(out, out->len + size);
        if (size > 0 && !receive(peer, out->data + out->len - size, size))
            return 0;
    }
    return header[0];
}

static void send_message(Peer *peer, guint8 type, const guint8 *bytes, size_t size, bool complete)
{
    for (size_t at = 0; at < size; at += PAYLOAD_BYTES) {
        const size_t payload = MIN(size - at, (size_t)PAYLOAD_BYTES);
        const size_t total = HEADER_BYTES + payload;
        guint8 packet[HEADER_BYTES + PAYLOAD_BYTES] = {
            type, complete && at + payload == size, (guint8)(total >> 8), (guint8)total, 0, 51};
        memcpy(packet + HEADER_BYTES, bytes + at, payload);
        if (peer->encrypted)
            gnutls_record_send(peer->tls, packet, total);
        else
            send(peer->link, packet, total, MSG_NOSIGNAL);
    }
}

/* The handshake travels inside prelogin packets; after it, packets travel inside TLS. */
static ssize_t tls_pull(gnutls_transport_ptr_t data, void *bytes, size_t size)
{
    Peer *peer = data;
    if (peer->encrypted)
        return recv(peer->link, bytes, size, 0);
    if (peer->handshake->len == 0 && receive_message(peer, peer->handshake) == 0)
        return 0;
    const guint taken = (guint)MIN(size, peer->handshake->len);
    memcpy(bytes, peer->handshake->data, taken);
    g_byte_array_remove_range(peer->handshake, 0, taken);
    return taken;
}

static ssize_t tls_push(gnutls_transport_ptr_t data, const void *bytes, size_t size)
{
    Peer *peer = data;
    if (peer->encrypted)
        return send(peer->link, bytes, size, MSG_NOSIGNAL);
    send_message(peer, PACKET_PRELOGIN, bytes, size, true);
    return (ssize_t)size;
}

static bool start_tls(Peer *peer)
{
    gnutls_init(&peer->tls, GNUTLS_SERVER);
    gnutls_priority_set_direct(peer->tls, "NORMAL:-VERS-ALL:+VERS-TLS1.2", NULL);
    gnutls_credentials_set(peer->tls, GNUTLS_CRD_CERTIFICATE, peer->credentials);
    gnutls_transport_set_ptr(peer->tls, peer);
    gnutls_transport_set_pull_function(peer->tls, tls_pull);
    gnutls_transport_set_push_function(peer->tls, tls_push);
    gnutls_handshake_set_timeout(peer->tls, 0);
    peer->encrypted = gnutls_handshake(peer->tls) == 0;
    return peer->encrypted;
}

static bool answer_prelogin(Peer *peer, const guint8 *request)
{
    const guint8 *option = request;
    while (option[0] != OPTION_ENCRYPTION)
        option += 5;
    const bool tls =
        peer->credentials != NULL && request[option[1] << 8 | option[2]] != ENCRYPTION_UNSUPPORTED;
    const guint8 offer = peer->options.encrypts_login_only ? ENCRYPTION_OFF : ENCRYPTION_ON;
    /* One option: its kind, offset and size; the end of the list; its value. */
    const guint8 reply[] = {
        OPTION_ENCRYPTION, 0, 6, 0, 1, 0xff, tls ? offer : ENCRYPTION_UNSUPPORTED};
    send_message(peer, PACKET_REPLY, reply, sizeof reply, true);
    return !tls || start_tls(peer);
}

static char *decode(const guint8 *utf16, size_t size)
{
    return g_convert((const char *)utf16, (gssize)size, "UTF-8", "UTF-16LE", NULL, NULL, NULL);
}

static void log_login(Peer *peer, guint8 *request)
{
    /* Where each field's offset and length are. */
    enum { USER = 40, PASSWORD = 44, SERVER = 52, DATABASE = 68 };
    static const int fields[] = {USER, PASSWORD, SERVER, DATABASE};
    g_string_append(peer->log, "login");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const guint8 *field = request + fields[i];
        guint8 *bytes = request + (field[0] | field[1] << 8);
        const size_t size = 2 * (size_t)(field[2] | field[3] << 8);
        for (size_t at = 0; fields[i] == PASSWORD && at < size; at++)
            bytes[at] = (guint8)((bytes[at] ^ 0xa5) << 4 | (bytes[at] ^ 0xa5) >> 4);
        g_autofree char *text = decode(bytes, size);
        g_string_append_printf(peer->log, " %s", text);
    }
    g_string_append(peer->log,
                    (request[TYPE_FLAGS] & READ_ONLY_INTENT) != 0 ? " ReadOnly\n" : "\n");
}

static void answer_login(Peer *peer, guint8 *request)
{
    log_login(peer, request);
    if (peer->options.encrypts_login_only)
        peer->encrypted = false;
    if (peer->options.stall_login != NULL) {
        atomic_store(peer->options.stall_login, true);
        return;
    }
    g_autoptr(GByteArray) reply = g_steal_pointer(&peer->login_answer);
    if (reply == NULL) {
        reply = g_byte_array_new();
        token_login_accepted(reply);
    }
    send_message(peer, PACKET_REPLY, reply->data, reply->len, true);
}

static bool answer_batch(Peer *peer, const GByteArray *request)
{
    const guint headers = request->data[0];
    g_autofree char *sql = decode(request->data + headers, request->len - headers);
    const bool setting = g_ascii_strncasecmp(sql, "SET ", 4) == 0;
    g_autoptr(GByteArray) reply = setting ? NULL : g_steal_pointer(&peer->answer);
    const PeerThen then = reply != NULL ? peer->then : THEN_END;
    peer->was_encrypted = peer->encrypted;
    peer->batches++;
    if (!setting)
        g_string_append_printf(peer->log, "batch %s\n", sql);
    if (reply == NULL) {
        reply = g_byte_array_new();
        if (!setting) {
            token_column(reply);
            token_row(reply, sql);
        }
        token_done(reply, DONE_FINAL);
    }
    send_message(peer, PACKET_REPLY, reply->data, reply->len,
                 then == THEN_END || then == THEN_CLOSE);
    if (then == THEN_WAIT)
        sem_post(&peer->waiting);
    return then != THEN_HANG_UP && then != THEN_CLOSE;
}

static void answer_attention(Peer *peer)
{
    g_string_append(peer->log, "cancel\n");
    g_autoptr(GByteArray) reply = g_byte_array_new();
    token_done(reply, DONE_ATTENTION);
    send_message(peer, PACKET_REPLY, reply->data, reply->len, true);
}

static bool serve_message(Peer *peer)
{
    g_autoptr(GByteArray) request = g_byte_array_new();
    switch (receive_message(peer, request)) {
    case PACKET_PRELOGIN:
        return answer_prelogin(peer, request->data);
    case PACKET_LOGIN:
        answer_login(peer, request->data);
        return true;
    case PACKET_BATCH:
        return answer_batch(peer, request);
    case PACKET_ATTENTION:
        answer_attention(peer);
        return true;
    default:
        return false;
    }
}

static void *serve(void *data)
{
    Peer *peer = data;
    while ((peer->link = accept(peer->listener, NULL, NULL)) >= 0) {
        while (serve_message(peer)) {
        }
        close(peer->link);
        peer->encrypted = false;
        g_clear_pointer(&peer->tls, gnutls_deinit);
        g_byte_array_set_size(peer->handshake, 0);
    }
    return NULL;
}

Peer *peer_start(PeerOptions options)
{
    Peer *peer = g_new0(Peer, 1);
    peer->options = options;
    sem_init(&peer->waiting, 0, 0);
    peer->log = g_string_new(NULL);
    peer->handshake = g_byte_array_new();
    if (options.certificate_name != NULL)
        peer->credentials = certificate_new(options.certificate_name, &peer->certificate);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    peer->listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(peer->listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(listen(peer->listener, SOMAXCONN), 0);
    ck_assert_int_eq(getsockname(peer->listener, (struct sockaddr *)&address, &size), 0);
    peer->port = ntohs(address.sin_port);
    peer->thread = g_thread_new("peer", serve, peer);
    return peer;
}

void peer_stop(Peer *peer)
{
    shutdown(peer->listener, SHUT_RDWR);
    g_thread_join(peer->thread);
    close(peer->listener);
    sem_destroy(&peer->waiting);
    g_clear_pointer(&peer->credentials, gnutls_certificate_free_credentials);
    g_clear_pointer(&peer->login_answer, g_byte_array_unref);
    g_clear_pointer(&peer->answer, g_byte_array_unref);
    g_byte_array_unref(peer->handshake);
    g_string_free(peer->log, TRUE);
    g_free(peer->certificate);
    g_free(peer->url);
    g_free(peer);
}

GByteArray *peer_answer_login(Peer *peer)
{
    peer->login_answer = g_byte_array_new();
    return peer->login_answer;
}

GByteArray *peer_answer(Peer *peer, PeerThen then)
{
    peer->then = then;
    peer->answer = g_byte_array_new();
    return peer->answer;
}

void peer_await_batch(Peer *peer)
{
    sem_wait(&peer->waiting);
}

int peer_port(const Peer *peer)
{
    return peer->port;
}

const char *peer_url(Peer *peer, const char *query)
{
    g_free(peer->url);
    peer->url = g_strdup_printf("sqlserver://dba@localhost:%d/DWH?%s", peer->port, query);
    return peer->url;
}

const char *peer_certificate(const Peer *peer)
{
    return peer->certificate;
}

const char *peer_log(const Peer *peer)
{
    return peer->log->str;
}

int peer_batches(const Peer *peer)
{
    return peer->batches;
}

bool peer_was_encrypted(const Peer *peer)
{
    return peer->was_encrypted;
}
