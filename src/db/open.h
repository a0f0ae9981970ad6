/* Opens a connection through the driver that an address asks for. */
#pragma once

#include "db/db.h"

Db *db_open(const DbOptions *options, GError **error) MUST_CHECK;
