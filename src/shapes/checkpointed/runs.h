/*
 * Which run made the difference between two states: one that was at work between them. A checkpoint
 * that is a step of a run has that run's work on one side of it only.
 */
#pragma once

#include "loads/timeline.h"

/* The time between two states, on the table's clock. */
typedef struct {
    Moment from;
    Moment to;
    const char *first_step; /* the run whose step took the state at either end, or NULL */
    const char *last_step;
    bool is_open; /* it has no beginning */
} Span;

/* Sets the load's run and status, or says that several runs share it. */
void checkpointed_give_run(const Timeline *timeline, const Span *span, Load *load);
