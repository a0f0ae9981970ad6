/* The changes that take a table back across one cut. */
#pragma once

#include "plan/plan.h"
#include "shapes/cut.h"

/* Child rows, the table's own rows, reopened versions and surrogate keys, in that order. */
bool rewind_add(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                GError **error) MUST_CHECK;

/* Only the deletion of child rows whose parents all go. */
bool rewind_children(Warehouse *warehouse, Plan *plan, const Target *target, const Cut *cut,
                     GError **error) MUST_CHECK;

/* SELECT of the table's stored columns from source. The caller frees it. */
char *rewind_select(const Target *target, const char *source, const char *where);

/* Blocks while rows are pending. */
void rewind_check_pending(Plan *plan, const Target *target);

/* The checks on the result. `current` selects the rows that will be current, or is NULL. */
bool rewind_check_result(Warehouse *warehouse, Plan *plan, const Target *target,
                         const char *current, GError **error) MUST_CHECK;

/* Blocks where the kept load failed, or a reload is queued. */
void rewind_check_kept(Plan *plan, const Target *target);
