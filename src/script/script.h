/* Turns a plan into the batches that apply sends, and the same as one text to read and save. */
#pragma once

#include "plan/loader.h"

void script_write(const Warehouse *warehouse, Plan *plan);

/* For executors: all of our own batches, or only the guards in front of a call that is there. */
void script_write_ours(const Warehouse *warehouse, Plan *plan);
void script_write_guards(const Warehouse *warehouse, Plan *plan);

/* A script cannot hold its own hash, so this records it. The caller frees it. */
char *script_signature(const Plan *plan);

/*
 * Records a failure after `done` steps, in a transaction of its own. The detail, which may be NULL,
 * goes only into the log. The caller frees it.
 */
char *script_failure(const Plan *plan, guint done, const char *reason, const char *detail);

/* The loaders' audit rows, in a transaction; NULL when there are none. The caller frees it. */
char *script_audit(const Plan *plan, AuditEvent event, const char *reason);
