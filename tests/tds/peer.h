/* A scripted SQL Server on loopback, served by a thread. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "tds/tokens.h"

typedef enum {
    THEN_END,     /* the answer is complete */
    THEN_WAIT,    /* more seems to be coming, until the client cancels */
    THEN_HANG_UP, /* more seems to be coming, and the link drops */
    THEN_CLOSE,   /* the answer is complete, and the link drops */
} PeerThen;

typedef struct {
    const char *certificate_name; /* NULL: the peer offers no TLS */
    atomic_bool *stall_login;     /* if not NULL, set in place of answering the login */
    bool encrypts_login_only;     /* answers ENCRYPT_OFF, whatever the client asked for */
} PeerOptions;

typedef struct Peer Peer;

Peer *peer_start(PeerOptions options);

/* Close the connection first. */
void peer_stop(Peer *peer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Peer, peer_stop)

/*
 * Return an empty answer for the test to fill: to the next login, which is otherwise accepted, or
 * to the next batch. A batch without one gets its own text back as a row. SET is just obeyed.
 */
GByteArray *peer_answer_login(Peer *peer);
GByteArray *peer_answer(Peer *peer, PeerThen then);

/* Returns once a batch has come whose answer is THEN_WAIT. */
void peer_await_batch(Peer *peer);

int peer_port(const Peer *peer);

/* "sqlserver://dba@localhost:PORT/DWH?" and the query. It lasts until the next call. */
const char *peer_url(Peer *peer, const char *query);

const char *peer_certificate(const Peer *peer);

/* A line each: "login USER PASSWORD SERVER DATABASE [ReadOnly]", "batch SQL", "cancel". */
const char *peer_log(const Peer *peer);

/* How many batches have arrived, SET included. */
int peer_batches(const Peer *peer);

/* Whether the latest batch came through TLS. */
bool peer_was_encrypted(const Peer *peer);
