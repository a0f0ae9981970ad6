/*
 * The inside of a plan: what its builders gather, and its script is made of. The front ends never
 * look here.
 */
#pragma once

#include "catalog/table.h"
#include "loads/load.h"

/* Where in its transaction a script tests a guard. See script/guard.h. */
typedef enum {
    GUARD_FIRST,  /* as soon as it has its locks */
    GUARD_BEFORE, /* after the preludes, and before the changes */
    GUARD_AFTER,
    GUARD_POINTS,
} GuardPoint;

/* A step that is no change of rows. */
typedef struct {
    const char *title;
    char *name;
    char *sql;
} Task;

/* A program to run between the record and the transaction. */
typedef struct {
    GStrv command;
    GStrv environment;
} Reload;

/* What the changes so far make of one table. The manifest records it. */
typedef struct TargetWork {
    bool rewinds; /* the first stage leaves the table as it was after `base`, with base_rows rows */
    const Load *base; /* the kept load, unless loads come back */
    gint64 base_rows;
    char *newest_after; /* the newest load's id once the plan has run, or NULL */
    gint64 rows_after;
    char *old_watermark;  /* what the plan replaces, or NULL */
    bool knows_watermark; /* the builder sets it, so it need not be worked out from the rows */
    bool wants_all_loads; /* something was learnt from its loads, and more would teach more */
    int stage;            /* of the changes being added */
    char *leaving; /* SELECTs of the rows that stop being current, and that become so; or NULL */
    char *arriving;
    GPtrArray
        *key; /* what pairs those, if they are a patch's rows and not the layout's; else NULL */

    /* Where the plan leaves the table as one of its states has it: see journal/states.h. */
    int state;
    GArray *backouts; /* NULL where it goes by the stamps */
} TargetWork;

typedef struct Work {
    const struct Executor *executor;
    const struct Loader *const *loaders;
    const void *context;    /* the builder's own, while it builds */
    GHashTable *read_whole; /* see actions/reach.h; NULL where every table is */
    GPtrArray *changes;     /* of Change */
    GPtrArray *tasks;       /* of Task */
    GPtrArray *reloads;     /* of Reload */
    GStrv command;          /* that of the first, or NULL */

    GPtrArray *guards[GUARD_POINTS]; /* their statements */
    GPtrArray *stops;                /* what all of the script's guards stop for, in words */

    GPtrArray *preludes;   /* of Task: those that come under the locks, before the guards */
    GPtrArray *patched;    /* of Table: those that have a patch, in the order of their numbers */
    GPtrArray *arrivals;   /* of Change, while the plan is built: these go behind the others, */
    GPtrArray *departures; /* and these last */
    GPtrArray *spares;     /* quoted names of tables to drop at the end */
    GPtrArray *recorded;   /* of Table: those of which a state is recorded */
    GPtrArray *locked;     /* those of them that are not shared with other loaders */
    bool reads_snapshot;   /* a checkpoint that holds up no loader */
    bool builds_shadows;

    bool keeps_copies;
    bool misses_rows; /* this login may not see or lock every row, so nobody may run its script */

    const char *drop_ban; /* the loader's setting that forbids DROP, or NULL */

    /* Each batch starts with its heading: see script/outline.h. */
    GPtrArray *before; /* batches that are committed before the transaction */
    char *transaction; /* all but its commit */
    char *commit;
    GPtrArray *noted; /* texts that the executor notes beforehand, to judge the outcome by */
} Work;

Work *work_new(const struct Loader *const *loaders);
void work_free(Work *work);
void target_work_free(TargetWork *work);

Task *task_new(const char *title, const char *name, const char *sql);
void work_add_task(Work *work, const char *title, const char *name, const char *sql);

/* Takes the environment. */
void work_add_reload(Work *work, GStrv command, GStrv environment);

/* Notes that the plan records a state of the table. */
void work_watch(Work *work, const Table *table, bool locks);

/* Puts the changes of the patches in their places, once all are known. */
void work_order_changes(Work *work);

/* Adds the rows of sources, each of which may be NULL, to those that leave and arrive. */
void target_work_show(TargetWork *work, GPtrArray *key, const char *leaving, const char *arriving);
