/* The twin of sha3() in SQLite's own client, so that a script has the same guards in both. */
#pragma once

#include <sqlite3.h>

void sqlite_add_sha3(sqlite3 *handle);
