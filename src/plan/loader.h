/* What is asked of a loader, in separate parts. Only the recogniser is required. */
#pragma once

#include "plan/executor.h"

typedef struct {
    /* Gives a layout to each of its tables that has none yet, in a fixed number of queries. */
    bool (*claim)(Warehouse *warehouse, Catalog *catalog, GError **error);

    /* Adds checks to a finished timeline, and crosses out loads that others removed; or NULL. */
    bool (*inspect)(Warehouse *warehouse, Timeline *timeline, GError **error);

    /* Adds checks and guards for one table of a plan; or NULL. */
    bool (*check)(Warehouse *warehouse, Plan *plan, Target *target, GError **error);

    /* Whether a table that only a rule describes may be its own, under other names; or NULL. */
    bool (*adopts)(const Table *table);
} Recogniser;

typedef struct {
    /* Appends the table's Runs to timeline->runs, in any order. The rest may be NULL. */
    bool (*read_runs)(Warehouse *warehouse, Timeline *timeline, GError **error);

    /* Sets each table's `latest`, in one query. */
    bool (*read_latest)(Warehouse *warehouse, Catalog *catalog, GError **error);

    /* These append Events. */
    bool (*read_steps)(Warehouse *warehouse, const char *run_id, GPtrArray *events, GError **error);
    bool (*read_jobs)(Warehouse *warehouse, GPtrArray *events, GError **error);
} RunLog;

typedef enum { AUDIT_STARTED, AUDIT_SUCCEEDED, AUDIT_FAILED, AUDIT_PRINTED } AuditEvent;

/* The loader's own trail of our actions. It is asked whichever tables a plan is about. */
typedef struct {
    /* Adds checks on what `append` will need. */
    bool (*check)(Warehouse *warehouse, Plan *plan, GError **error);

    /* reason goes with AUDIT_FAILED. */
    void (*append)(const Plan *plan, AuditEvent event, const char *reason, GString *sql);

    /* Adds the labels of the tables that a plan which succeeds writes to. */
    void (*name_books)(const Plan *plan, GPtrArray *labels);
} Audit;

typedef struct Loader {
    const char *name;
    Recogniser recogniser;

    /* Sets *ban to the name of its setting that forbids DROP in this warehouse, if any; or NULL. */
    bool (*bans_drop)(Warehouse *warehouse, const char **ban, GError **error);
    const RunLog *log;
    const Audit *audit;
    const Executor *executor;
} Loader;

/* The loader that recognised the table or adopts it, or one that has no parts. */
const Loader *loader_of(const Warehouse *warehouse, const Table *table);

/* *ban is the name of a loader's setting that forbids DROP, ours too, or NULL. */
bool loaders_ban_drop(Warehouse *warehouse, const char **ban, GError **error) MUST_CHECK;
