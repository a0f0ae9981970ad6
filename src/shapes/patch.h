/*
 * Changes a table by a difference (see script/difference.h). A key that survives is updated in
 * place, unless its row has to make way for another and nothing points at it. Rows leave children
 * first and return parents first, so that no constraint need be turned off.
 */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"
#include "script/difference.h"

typedef struct {
    const Table *table;
    ChangeRole role;
    const char *source;      /* the difference, on the table's stored columns, as it reads now */
    const char *late_source; /* the same once the script has its locks and has stored its states */
    const Counts *counts;    /* where they are known already; else NULL */
    bool is_guarded;         /* the script stops for whatever could alter the difference */
    const char *ids;         /* a source that holds every identity value that returns, or NULL */
    const char *goal;        /* what the table becomes, in words: "the table as of c1" */
} Patch;

/* Adds the changes, and their counts to the target's. */
bool patch_add(Warehouse *warehouse, Plan *plan, Target *target, const Patch *patch,
               GError **error) MUST_CHECK;

/* The source of the plan's patch of this table in its script, or NULL. The caller frees it. */
char *patch_place(const Plan *plan, const Table *table, const RowType *type);
