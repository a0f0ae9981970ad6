/*
 * Logging in to PostgreSQL in a way that can be cancelled. libpq leaves connect_timeout to a caller
 * that polls, and with it the step from a silent host to the next one.
 */
#pragma once

#include <libpq-fe.h>

#include "db/db.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

PGconn *postgresql_log_in(const DbOptions *options, GError **error) MUST_CHECK;

/* Another connection with the same settings, to the very address that `first` has reached. */
PGconn *postgresql_log_in_beside(PGconn *first, const DbOptions *options,
                                 GError **error) MUST_CHECK;

/* Waits for these events of poll(), at most until it is time to look at the cancel flag. */
bool postgresql_ready(const PGconn *connection, short events);
bool postgresql_cancelled(const DbOptions *options);

/* libpq's latest complaint, on one line. The caller frees it. */
char *postgresql_complaint(const PGconn *connection);
