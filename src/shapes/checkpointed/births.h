/* Finds the state in which each stamped load first stands, by counting its stamps in the shadows.
 */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"

/* Sets `within` of each stamped load: for one that no state has, to the number of the next. */
bool births_find(Warehouse *warehouse, Timeline *timeline, GError **error) MUST_CHECK;
