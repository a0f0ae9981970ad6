/* `status`: what the monitor needs to know of a table. It only reads. */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"

typedef struct {
    Timeline *timeline;
    GPtrArray *damage; /* of Damage, among the keys of the newest loads; all, if those left some */
    int server_offset; /* seconds by which the server's clock is ahead of UTC */
} Observation;

/* `until`, unless it is NULL, is the time to take for the present. `loads` is 0 for all. */
Observation *status_observe(Warehouse *warehouse, const Table *table, const Stamp *until,
                            guint loads, GError **error) MUST_CHECK;
void observation_free(Observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)

/* Until it ends, observing these tables makes no round trip for each. It may be NULL. */
Rehearsal *status_rehearse(Warehouse *warehouse, const GPtrArray *tables,
                           const Stamp *until) MUST_CHECK;

/* The evidence for a rollback, else what blocks one; NULL without loads. gettext() knows the first.
 */
const char *status_way_back(const Layout *layout, const GPtrArray *checks);
