/* An ODBC driver that reaches no server. A test scripts it, and reads what it was told, here. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { STUB_TEXT_BYTES = 8192 };

typedef struct {
    const char *state; /* NULL for none */
    int number;
    int severity;
    const char *text;
} StubRecord;

typedef struct {
    StubRecord refusal; /* of the next login */
    StubRecord message; /* of the next batch */
    const char *value;  /* if not NULL, each batch gives a row of decimals that read so */

    /* All but the count are of the latest login. */
    int logins;
    char string[STUB_TEXT_BYTES];
    char settings[STUB_TEXT_BYTES]; /* the string as it was understood: "keyword: value" a line */
    guint8 token[STUB_TEXT_BYTES];  /* attribute 1256, its length included */
    gsize token_bytes;
    gsize login_seconds;
} Stub;

extern Stub stub;
