/* The one place where a warehouse is changed. */
#pragma once

#include "plan/plan.h"

typedef enum {
    PROGRESS_STEP_DONE,    /* `step` indexes plan->steps; `rows` is its count, or -1 */
    PROGRESS_OUTPUT,       /* `text` is a line from a reload command or a procedure */
    PROGRESS_COMMITTING,   /* from here on a cancel is ignored */
    PROGRESS_ROLLING_BACK, /* after a failure or a cancel, until the server has answered */
    PROGRESS_RECONNECTING,
} ProgressKind;

typedef struct {
    ProgressKind kind;
    guint step;
    gint64 rows;
    const char *text; /* for the last three kinds, their announcement */
} Progress;

/* Called on the thread that called apply_plan(). */
typedef void (*ProgressFunc)(const Progress *progress, void *data);

/*
 * Runs the plan's script. It refuses a blocked plan. On failure the message says what state the
 * data is in, and the code is the exit status. report may be NULL.
 */
bool apply_plan(Warehouse *warehouse, const Plan *plan, ProgressFunc report, void *data,
                GError **error) MUST_CHECK;

/* Notes a dry run where the warehouse has an audit table; never on a read-only connection. */
bool apply_note_dry_run(Warehouse *warehouse, const Plan *plan, GError **error) MUST_CHECK;

/* For executors. */

typedef struct Apply Apply;
extern const struct Executor executor_script;

/*
 * Sends a call whose transaction is not ours. A procedure may not be atomic, and may swallow its
 * errors, so `judge` gets what it returned or how it failed, and finds out what it did.
 */
typedef bool (*ApplyJudge)(Warehouse *warehouse, const Plan *plan, const Rows *result,
                           const GError *failure, GError **error);
bool apply_call(Apply *apply, ApplyJudge judge, GError **error) MUST_CHECK;
