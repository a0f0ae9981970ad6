/* Runs the reload command of a `repeat` plan. */
#pragma once

#include "core/apply.h"

/* Reports each line that it prints. A cancel sends it SIGTERM, and waits. */
bool reload_run(const Plan *plan, atomic_bool *cancel, ProgressFunc report, void *data,
                GError **error) MUST_CHECK;
