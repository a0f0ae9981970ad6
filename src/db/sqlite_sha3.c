#include "db/sqlite_sha3.h"

#include <glib.h>
#include <nettle/sha3.h>

/* Scripts pass it text only. */
static void sha3(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const uint8_t *text = sqlite3_value_text(arguments[0]);
    uint8_t digest[SHA3_256_DIGEST_SIZE];
    struct sha3_256_ctx state;
    sha3_256_init(&state);
    sha3_256_update(&state, (size_t)sqlite3_value_bytes(arguments[0]), text);
    sha3_256_digest(&state, sizeof digest, digest);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant */
    sqlite3_result_blob(context, digest, sizeof digest, SQLITE_TRANSIENT);
}

void sqlite_add_sha3(sqlite3 *handle)
{
    sqlite3_create_function(handle, "sha3", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, sha3, NULL,
                            NULL);
}
