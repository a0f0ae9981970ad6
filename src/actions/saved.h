/* The plan of a saved script, for `apply`. It sends the file's own batches, and builds none. */
#pragma once

#include "script/seal.h"

/* Compares the script's hash with one as people paste it. */
bool saved_check_hash(const Seal *seal, const char *typed, GError **error) MUST_CHECK;

/* Fails for a script of another database, or one that has run. `user` applies it; may be NULL. */
Plan *saved_plan(Warehouse *warehouse, const Seal *seal, const char *user,
                 GError **error) MUST_CHECK;
