/*
 * SQLite keeps no count of writes that outlasts a connection, so file_revision() describes the file
 * itself. Its text changes with every commit, and when the file is restored or replaced. It is NULL
 * where that cannot be promised. Call it in a statement that reads a table.
 */
#pragma once

#include <sqlite3.h>

void sqlite_add_revision(sqlite3 *handle);
