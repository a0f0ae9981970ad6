/* Looks for a SQL Server before its library does. */
#pragma once

#include "db/db.h"

/*
 * Checks that the host is known and, unless its port is not, that it takes a TCP connection there.
 * FreeTDS cannot be cancelled while it connects, and ct-lib does not tell why it could not.
 */
bool reach_server(const Db *db, const Address *address, GError **error) MUST_CHECK;
