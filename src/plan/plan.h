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
    gint64 changed;        /* rows that get other values */
    const char *evidence;  /* as layout_evidence() gives it */
    GPtrArray *dependents; /* of Dependent */
    GPtrArray *assumes;    /* of Phrase: what the result rests on, beyond the table's evidence */

    struct TargetWork *work; /* not for the front ends */
} Target;

/* A part of the script that reports its count when it is done. */
typedef struct {
    const char *title; /* untranslated; gettext() knows it */
    char *table;       /* or NULL */
    gint64 rows;       /* expected, or -1 */
} Step;

typedef struct Plan {
    char *id; /* the action's id, should the plan be applied */
    Request *request;
    Catalog *catalog;
    GPtrArray *targets; /* of Target */
    GPtrArray *checks;  /* of Check */
    GPtrArray *steps;   /* of Step */
    GPtrArray *notes;   /* lines of the summary that heads the script */
    bool idle;          /* there is nothing to do, and apply is not needed */
    bool undoable;      /* it keeps copies, and nothing is known that would stop their undo */
    gint64 copy_bytes;  /* an estimate of the undo copy's size */
    gint64 freed_bytes; /* by a purge, once actions/purge.h has measured it; else 0 */
    char *undoes;       /* the action that an undo reverses */
    char *script;       /* whole, as shown and saved */
    char *sha256;       /* of the script */
    char *planned_as;   /* the login that made the plan, or NULL */
    char *applied_by;   /* request->user, unless the plan is that of a saved script */
    bool is_whole;      /* no procedure or command goes with the script, so `apply` can run it */
    bool leaves_keys;   /* to its script, which fails where broken-result would have blocked */
    bool is_saved;      /* it was read from one, so its targets have no timelines and no counts */

    struct Work *work; /* not for the front ends */
} Plan;

void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

bool plan_is_blocked(const Plan *plan);

/* A login without rights may hand the script to one that has them. Other blockers travel along. */
bool plan_hands_on(const Plan *plan, const Check *check);
const Check *plan_script_blocker(const Plan *plan);

/* ERROR_BLOCKED, with the first blocker, when there is one. */
bool plan_refuse_blocked(const Plan *plan, GError **error) MUST_CHECK;

/* For the builders of plans. */

Plan *plan_new(const Warehouse *warehouse, const Request *request);

/* Takes the timeline, which may be NULL. */
Target *plan_add_target(Plan *plan, const Table *table, Timeline *timeline);

void plan_add_step(Plan *plan, const char *title, const char *table, gint64 rows);
void plan_add_note(Plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copies a table's own checks: all of them, or only those that make it no history table. */
void plan_copy_checks(Plan *plan, const Target *target, bool all);

/* Says of the checks from `first` on, that are about no table yet, that they are about this one. */
void plan_tag_checks(Plan *plan, guint first, const Table *table);

/* Whether the table that is being planned has a check of this name already. */
bool plan_target_has(const Plan *plan, const char *name);
