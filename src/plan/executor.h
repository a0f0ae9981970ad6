/* Who does a plan's work: our own script, or the warehouse's procedures. */
#pragma once

#include "plan/plan.h"

struct Apply;

typedef struct Executor {
    /* The statements are ours: they need this login's rights, and keep the journal and its copies.
     */
    bool ours;

    /* Completes the batches in plan->work. */
    void (*write)(const Warehouse *warehouse, Plan *plan);

    /* Sends them, and says what became of the data. See actions/apply.h. */
    bool (*run)(struct Apply *apply, GError **error);

    /* Of a loader's executor: the builders for --method procedures, and for `install`. */
    bool (*build)(Warehouse *warehouse, Plan *plan, GError **error);
    bool (*install)(Warehouse *warehouse, Plan *plan, GError **error);
} Executor;
