/*
 * A loopback relay between the program and the test server, which cuts the link at the commit.
 * It cannot read an encrypted stream, and need not: the program says "Committing" before it sends.
 */
#pragma once

#include "faults/process.h"

typedef enum {
    CUT_REQUEST, /* the commit never reaches the server */
    CUT_ANSWER,  /* the server commits, and its answer never arrives */
} CutPoint;

typedef struct {
    int listener;
    int own_port;
    char *url; /* the fixture's database, by way of the relay */
    char *host;
    char *port;
} Relay;

/* False when the test server's URL names no host and port to relay to. */
bool relay_is_possible(Engine engine);

Relay relay_open(const Fixture *fixture);
void relay_clear(Relay *relay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Relay, relay_clear)

/* Each carries the process's next connection: up to the cut, or until either side closes it. */
void relay_cut(const Relay *relay, const Process *process, CutPoint point);
void relay_carry(const Relay *relay, const Process *process);

/* Closes each of the process's connections at once, until it has said `words`. */
void relay_refuse(const Relay *relay, const Process *process, const char *words);

/*
 * Carries one connection after the other until *stop, and holds up each request. Returns the round
 * trips: one for each connection, and one each time that the server answers the client.
 */
int relay_delay(const Relay *relay, int delay_ms, const atomic_bool *stop);
