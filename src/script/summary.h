/* What heads a script. */
#pragma once

#include "plan/plan.h"

/* Sets plan->copy_bytes from a sample of each table. */
bool summary_measure_copies(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Completes plan->notes, and gives them, the checks and the guards as comments, to be freed. */
char *summary_write(const Warehouse *warehouse, Plan *plan);

/* Adds what so many rows would take, going by the first of the source. */
bool summary_measure_rows(Warehouse *warehouse, const char *source, const GPtrArray *measured,
                          gint64 rows, gint64 *bytes, GError **error) MUST_CHECK;

/* "195 kB". The caller frees it. */
char *summary_size(gint64 bytes);
