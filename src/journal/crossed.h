/* What past actions mean for a table's loads: which are crossed out, and which came back. */
#pragma once

#include "journal/journal.h"
#include "loads/timeline.h"

/* Appends the loads that our actions removed. */
void crossed_add(const Warehouse *warehouse, Timeline *timeline);

/* Whether `resnapshot` ran after the newest load. The loads are still oldest first. */
bool crossed_awaits_reload(const Warehouse *warehouse, const Timeline *timeline);

/* Whether a later action removed this load, so that one with its id now is another load. */
bool crossed_since(const GPtrArray *actions, const Action *since, const Timeline *timeline,
                   const char *load_id);
