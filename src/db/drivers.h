/* What db.c and the drivers share. Nothing outside this room includes it. */
#pragma once

#include "db/db.h"

enum {
    DB_LOGIN_TIMEOUT_SECONDS = 30,
    DB_CANCEL_POLL_MS = 50, /* how long a driver waits before it looks at the cancel flag again */
};

Db *sqlite_open(const DbOptions *options, GError **error) MUST_CHECK;
Db *postgresql_open(const DbOptions *options, GError **error) MUST_CHECK;
Db *ctlib_open(const DbOptions *options, GError **error) MUST_CHECK;
Db *dblib_open(const DbOptions *options, GError **error) MUST_CHECK;

bool db_cancel_requested(const Db *db);
void db_notify(const Db *db, const char *text, bool cut);

/* These set *error and return false. detail may be empty. */
bool db_fail_interrupted(GError **error);
bool db_fail_lost(Db *db, const char *detail, GError **error);
bool db_fail_without_password(const DbOptions *options, GError **error);
