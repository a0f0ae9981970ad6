/*
 * Tells whether a library encrypts what it sends, by standing between it and the server for one
 * request.
 *
 * When a server, or anyone on the way, answers ENCRYPT_OFF, FreeTDS encrypts the login alone even
 * under "encryption = require", and has no call that would tell. Asking the server proves nothing,
 * as its answer would come in the clear.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { TAP_SAW_NOTHING, TAP_SAW_PLAIN_TEXT, TAP_SAW_TLS } TapSaw;

/*
 * The ct-lib of FreeTDS 1.3 does not give its socket away, and nor does ODBC. So list the sockets
 * before a login, and look for the new one after it: -1 unless there is exactly one.
 */
GHashTable *tap_list_sockets(void);
int tap_find_new_socket(GHashTable *earlier);

/* Hangs up on the new ones, which ends a login that waits, even for a connection. */
void tap_cut_new_sockets(GHashTable *earlier);

typedef struct Tap Tap;

/* Until it is closed, it passes on what is TLS, and else hangs up. NULL if it cannot be opened. */
Tap *tap_open(int socket);

/* Gives the library its connection back. */
TapSaw tap_close(Tap *tap);
