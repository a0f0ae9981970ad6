/*
 * Our settings, the lock timeout among them, and our advisory locks belong to a server session. A
 * pooler in transaction or statement mode hands that session to other clients, so it is refused
 * before any of them is sent.
 */
#pragma once

#include "db/postgresql_login.h"

/* Fails unless the connection keeps one server session to itself. It changes nothing there. */
bool postgresql_check_pooler(PGconn *connection, const DbOptions *options,
                             GError **error) MUST_CHECK;
