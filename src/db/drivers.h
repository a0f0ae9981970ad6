/* The drivers. Nothing outside this room includes this. */
#pragma once

#include "db/db.h"

Db *sqlite_open(const DbOptions *options, GError **error) MUST_CHECK;
Db *postgresql_open(const DbOptions *options, GError **error) MUST_CHECK;
Db *ctlib_open(const DbOptions *options, GError **error) MUST_CHECK;
Db *dblib_open(const DbOptions *options, GError **error) MUST_CHECK;
Db *odbc_open(const DbOptions *options, GError **error) MUST_CHECK;
