/* What the core asks of a loader. Everything but `name` and `survey` may be NULL. */
#pragma once

#include "plan/plan.h"

typedef enum { AUDIT_STARTED, AUDIT_SUCCEEDED, AUDIT_FAILED, AUDIT_PRINTED } AuditEvent;

typedef struct Loader {
    const char *name;

    /* Gives a layout to each of its tables that has none yet, in a fixed number of queries. */
    bool (*survey)(Warehouse *warehouse, Catalog *catalog, GError **error);

    /* Appends the table's Runs to history->runs, in any order. */
    bool (*read_runs)(Warehouse *warehouse, Timeline *timeline, GError **error);

    /* Adds checks to a finished timeline, and crosses out loads that others removed. */
    bool (*inspect)(Warehouse *warehouse, Timeline *timeline, GError **error);

    /* Adds checks and guards for one table of a plan. */
    bool (*check)(Warehouse *warehouse, Plan *plan, Target *target, GError **error);

    bool (*read_steps)(Warehouse *warehouse, const char *run_id, GPtrArray *events, GError **error);
    bool (*read_jobs)(Warehouse *warehouse, GPtrArray *events, GError **error);

    /* The rest are asked of every loader, whichever tables the plan is about. */

    /* Adds checks on what `audit` will need. */
    bool (*check_audit)(Warehouse *warehouse, Plan *plan, GError **error);

    /* Appends statements for the loader's own audit trail. reason goes with AUDIT_FAILED. */
    void (*audit)(const Plan *plan, AuditEvent event, const char *reason, GString *sql);

    /* Build the whole plan for --method procedures, and the tasks for `install`. */
    bool (*delegate)(Warehouse *warehouse, Plan *plan, GError **error);
    bool (*install)(Warehouse *warehouse, Plan *plan, GError **error);
} Loader;

/* The loader that recognised the table, or one that has no parts. */
const Loader *loader_of(const Warehouse *warehouse, const Table *table);
