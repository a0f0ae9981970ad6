/* `history`: the journal's actions, as they stand now. */
#pragma once

#include "catalog/warehouse.h"

/* Of Action, newest first. Fails on a journal of a newer format. The caller unrefs the array. */
GPtrArray *history_read(Warehouse *warehouse, GError **error) MUST_CHECK;
