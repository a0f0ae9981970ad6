/*
 * What a server's session locks are for: showing that a process is still at work, between its
 * transactions too. A claim is a lock on one byte of the database's folder, and ends with its
 * connection. The file itself would not do: closing a descriptor of it drops SQLite's own locks.
 */
#pragma once

#include <sqlite3.h>

/*
 * Adds the SQL functions loadrewind_claim(name) and loadrewind_is_claimed(name), which tells of
 * other connections' claims. Where the folder takes no locks, nothing is ever claimed.
 */
void sqlite_claims_add(sqlite3 *handle);
