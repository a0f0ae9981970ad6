/* What the journal adds to a table's timeline. */
#pragma once

#include "loads/timeline.h"

/* Appends the loads that our actions removed, and notes a queued reload. */
bool crossed_add(Warehouse *warehouse, Timeline *timeline, GError **error) MUST_CHECK;
