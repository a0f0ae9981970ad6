/* What a loader has left broken in a versioned table, and which load did it. */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"

bool damage_find(Warehouse *warehouse, const Timeline *timeline, GPtrArray *found,
                 GError **error) MUST_CHECK;
