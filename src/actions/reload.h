/* Runs the reload command of a `repeat` plan. */
#pragma once

#include "actions/apply.h"

/*
 * Reports each line that it prints. A cancel sends it SIGTERM, and waits. A failure also sets
 * *reason, for the journal: it is the same in every locale. The caller frees it.
 */
bool reload_run(const Plan *plan, atomic_bool *cancel, ProgressFunc report, void *data,
                char **reason, GError **error) MUST_CHECK;
