/* Which other processes have locked a SQLite file. No query can ask that of a locked file. */
#pragma once

#include "config/address.h"
#include "db/rows.h"

/*
 * A row for each: its id, user, program, host and, as 1 or 0, whether it writes. NULL for an
 * address that is no file.
 */
Rows *sqlite_holders_read(const Address *address);
