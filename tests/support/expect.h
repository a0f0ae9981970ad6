/* Assertions about connections and their answers. */
#pragma once

#include "db/db.h"

/* error has this code, and words somewhere in its message. */
void expect_error(const GError *error, ErrorCode code, const char *words);

/* options need no address. */
Db *expect_open(const char *url, DbOptions options);
void expect_no_open(const char *url, DbOptions options, ErrorCode code, const char *words);

/* expected is the result as "a|b\nc|NULL", and "" for no rows. */
void expect_rows(Db *db, const char *sql, const char *expected);
void expect_failure(Db *db, const char *sql, ErrorCode code, const char *words);

/* Collects db's notices, one a line, with " (cut)" after those that are. The caller frees it. */
GString *expect_notices(Db *db);

/* Makes db's first notice set its cancel flag: the request is then sure to be under way. */
void expect_cancel_on_notice(Db *db);
