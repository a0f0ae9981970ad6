/*
 * Tells whether a library encrypts what it sends, by catching one short request before it leaves.
 *
 * When a server, or anyone on the way, answers ENCRYPT_OFF, FreeTDS encrypts the login alone even
 * under "encryption = require", and has no call that would tell. Asking the server proves nothing,
 * as its answer would come in the clear.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int socket; /* the library's descriptor, which leads to `caught` while the tap is open */
    int link;   /* the real connection meanwhile */
    int caught;
    bool is_open;
    enum { TAP_SAW_NOTHING, TAP_SAW_PLAIN_TEXT, TAP_SAW_TLS } saw;
} Tap;

/*
 * The ct-lib of FreeTDS 1.3 does not give its socket away. So list the sockets before a login,
 * and look for the new one after it: -1 unless there is exactly one.
 */
GHashTable *tap_list_sockets(void);
int tap_find_new_socket(GHashTable *earlier);

bool tap_open(Tap *tap);

/* Gives the library its connection back. Sends the request on if it is TLS, and else hangs up. */
void tap_close(Tap *tap);
