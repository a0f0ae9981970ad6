/*
 * Which run made the difference between two states: one that was at work between them. A checkpoint
 * that is a step of a run has that run's work on one side of it only. Where the log's zone is
 * unknown, such steps place a difference among the runs, and every run that some zone puts there
 * shares it.
 */
#pragma once

#include "loads/timeline.h"

/* The time between two states, on the table's clock. */
typedef struct {
    Moment from;
    Moment to;
    const char *first_step; /* the run whose step took the state at either end, or NULL */
    const char *last_step;
    bool is_open;    /* it has no beginning */
    bool is_pending; /* it ends now */
} Span;

/* Sets the load's run and status, or says that several runs share it. A rival that is the run
 * itself says that it may be no run's. */
void checkpointed_give_run(const Timeline *timeline, const Span *span, Load *load);

/* Whether the log's times may be in any zone, while a state's are in UTC. */
bool checkpointed_lacks_zone(const Timeline *timeline);

/* The load that stands for all that came before the oldest checkpoint, or NULL. */
const Load *checkpointed_baseline(const Timeline *timeline);

/* Whether it may hold work of this run, which is on the table's clock. */
bool checkpointed_baseline_holds(const Timeline *timeline, const Load *baseline, const Run *run);
