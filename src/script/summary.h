/* What heads a script. */
#pragma once

#include "plan/plan.h"

/* Sets plan->copy_bytes from a sample of each table. */
bool summary_measure_copies(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* Completes plan->notes, and appends them and the checks as comments. */
void summary_append(GString *script, const Warehouse *warehouse, Plan *plan);
