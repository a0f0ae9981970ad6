/* What an action would do, and its script. A value: any thread may read a finished plan. */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"
#include "plan/request.h"

/* Something that reads a table, in tree order. */
typedef struct {
    char *name;
    const char *kind; /* "view", "materialized view", "foreign key" or "feed"; gettext() knows it */
    int depth;        /* 1 for what reads the table itself */
    bool rebuild;     /* it holds rows of its own, which the plan leaves as they are */
} Dependent;

/* One table of a plan. */
typedef struct {
    const Table *table;
    Timeline *timeline; /* NULL only where --method procedures cannot read the table */
    const Load *keeps;  /* the last load kept; NULL when none is */
    GPtrArray *removes; /* of const Load, newest first */
    GPtrArray *returns; /* of const Load: crossed-out loads that come back */
    gint64 deleted;
    gint64 reopened;
    gint64 closed;         /* versions that an undo closes again */
    gint64 restored;       /* rows put back from an undo copy */
    GPtrArray *dependents; /* of Dependent */

    const Load *base;   /* where the first stage leaves the table; `keeps` unless loads come back */
    char *newest_after; /* the newest load's id once the plan has run, or NULL */
    gint64 rows_after;
    gint64 base_rows;
    bool rewinds;
    bool knows_watermark; /* `guard` has seen it, so it need not be worked out from the rows */
    char *watermark;
    int stage;     /* of the changes being added */
    char *leaving; /* SELECTs of the rows that stop being current, and that become so; or NULL */
    char *arriving;
    char *old_watermark; /* what the plan replaces, or NULL */
} Target;

/* A part of the script that reports its count when it is done. */
typedef struct {
    const char *title; /* untranslated; gettext() knows it */
    char *table;       /* or NULL */
    gint64 rows;       /* expected, or -1 */
} Step;

typedef struct Plan Plan;

struct Plan {
    char *id; /* the action's id, should the plan be applied */
    Request *request;
    Catalog *catalog;
    GPtrArray *targets; /* of Target */
    GPtrArray *checks;  /* of Check */
    GPtrArray *steps;   /* of Step */
    GPtrArray *notes;   /* lines of the summary that heads the script */
    bool idle;          /* there is nothing to do, and apply is not needed */
    bool undoable;
    gint64 copy_bytes; /* an estimate of the undo copy's size */
    char *undoes;      /* the action that an undo reverses */
    char *script;      /* whole, as shown and saved */

    /* For the core and the loaders. */
    const struct Loader *const *loaders;
    GPtrArray *changes; /* of Change */
    GPtrArray *guards;  /* of Guard */
    GPtrArray *tasks;   /* of Task */

    bool misses_rows;  /* this login may not see or lock every row, so its script is no good to
                          another */
    GPtrArray *before; /* batches that are committed before the work */
    char *work;        /* the transaction, all but its commit */
    char *commit;
    GStrv command; /* a program to run between the record and the work */
    GStrv environment;
    /* Set when the warehouse's own procedure does the work, and there is no journal. */
    /* It gets what the call returned, or how it failed. */
    bool (*verify)(Warehouse *warehouse, const Plan *plan, const Rows *result,
                   const GError *failure, GError **error);
    GPtrArray *audit; /* for `verify`: the statuses in the audit table beforehand */
};

/* Reads, and changes nothing. A blocked plan is returned too. */
Plan *plan_build(Warehouse *warehouse, const Request *request, GError **error) MUST_CHECK;
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

bool plan_is_blocked(const Plan *plan);

/* What a DBA types to confirm: the table's name, "3 tables", or the command's name. */
char *plan_confirmation(const Plan *plan, const Profile *profile);

/* Compares typed text with that, apart from letter case, brackets and outer blanks. */
bool plan_is_confirmed(const Plan *plan, const Profile *profile, const char *typed);
