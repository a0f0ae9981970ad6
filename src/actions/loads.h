/* `loads`: a table's timeline, from its stamps, its loader's log and the journal. */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"
#include "shapes/recent.h"

/* Scans the table. For one without a layout, the error says how to write a rule. */
Timeline *loads_read(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* The same for a table as it is given, whose layout may be one that is only being tried. */
Timeline *loads_read_as(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* Only the newest loads, about that deep. *timeline stays NULL where recent_find() finds none. */
bool loads_read_recent(Warehouse *warehouse, const Table *table, const Depth *depth,
                       Timeline **timeline, GError **error) MUST_CHECK;

/* As loads_read(), but of far more loads than `wanted`, only about that many. It counts all rows.
 */
Timeline *loads_read_page(Warehouse *warehouse, const Table *table, guint wanted,
                          GError **error) MUST_CHECK;

/* The logged steps of a load, as Events; empty when its loader logs none. */
GPtrArray *loads_read_steps(Warehouse *warehouse, const Table *table, const char *run_id,
                            GError **error) MUST_CHECK;

/* Running and planned loads, and failed maintenance, of the whole warehouse, as Events. */
GPtrArray *loads_read_jobs(Warehouse *warehouse, GError **error) MUST_CHECK;

/* Only what the run log says of the table, whose rows are not read. */
Timeline *loads_read_runs(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* Until it ends, loads_read() of these tables makes no round trip for each. It may be NULL. */
Rehearsal *loads_rehearse(Warehouse *warehouse, const GPtrArray *tables) MUST_CHECK;
