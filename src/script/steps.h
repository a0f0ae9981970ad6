/* The statements of a plan's transaction, from the locks to the last change. */
#pragma once

#include "plan/plan.h"

/* Appends them, and fills plan->steps. */
void steps_append(GString *sql, Plan *plan, int lock_timeout_ms);

/* A line of the action's log, as of now. The detail may be NULL. */
void steps_append_log(GString *sql, const Plan *plan, guint line, const Step *step,
                      const char *detail);

/* What a checkpoint must hold before it reads a snapshot. The caller frees it. */
char *steps_locks_before_snapshot(const Plan *plan, int lock_timeout_ms);
