/* What the builders of the several kinds of plan share. */
#pragma once

#include "plan/change.h"

enum { PLAN_MOST_TABLES = 1000 };

typedef bool (*PlanBuilder)(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);

/* plan_build() with another builder than the request's own. */
Plan *plan_build_with(Warehouse *warehouse, const Request *request, PlanBuilder builder,
                      gconstpointer data, GError **error) MUST_CHECK;

/* Takes the timeline, which may be NULL. */
Target *plan_add_target(Plan *plan, const Table *table, Timeline *timeline);

/* Fails when a plan would have more than PLAN_MOST_TABLES. */
bool plan_check_size(guint tables, GError **error) MUST_CHECK;

/* Adds a target for each of the request's tables. */
bool plan_add_named_targets(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

/* The targets, those with foreign keys before those that they point at. The caller unrefs it. */
GPtrArray *plan_targets_in_order(Warehouse *warehouse, Plan *plan, GError **error) MUST_CHECK;

void plan_add_note(Plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copies a table's own checks: all of them, or only those that make it no history table. */
void plan_copy_checks(Plan *plan, const Target *target, bool all);

bool rollback_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool reset_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool undo_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool purge_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool backout_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool backout_run_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool promote_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool repeat_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);
bool resnapshot_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error);

/* Rolls one target back to its `keeps`, removing its `removes`, with every check. */
bool rollback_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error) MUST_CHECK;

/* Brings a crossed-out load back. *done stays false when its rows were not kept. */
bool restore_target(Warehouse *warehouse, Plan *plan, Target *target, const Load *crossed,
                    bool *done, GError **error) MUST_CHECK;

void rollback_check_pending(Plan *plan, const Target *target);

/* The checks on the result. `current` selects the rows that will be current, or is NULL. */
bool rollback_check_result(Warehouse *warehouse, Plan *plan, const Target *target,
                           const char *current, GError **error) MUST_CHECK;

/* Adds an earlier action's change again, in the other direction. The plan takes it. */
void undo_add_reversed(Plan *plan, Change *change, int stage);

/* The number that pending rows get, for the caller to free. */
char *promote_next_value(const Plan *plan, const Target *target, GError **error) MUST_CHECK;
