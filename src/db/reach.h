/* Looks for a server before FreeTDS does. */
#pragma once

#include "db/db.h"

/*
 * Checks that host has an address and, unless port is 0, that it takes a TCP connection there.
 * FreeTDS cannot be cancelled while it connects, and ct-lib does not tell why it could not.
 */
bool reach_server(const Db *db, const char *host, guint16 port, GError **error) MUST_CHECK;
