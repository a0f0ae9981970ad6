/* One action on the shop, whose plan can be applied again and again under faults. */
#pragma once

#include "commands/shop.h"
#include "faults/injector.h"

/* The first is a rollback of a table with a watermark and surrogate keys. */
enum { TRIAL_KINDS = 17 };

typedef struct {
    char *rows;
    char *copies;
} State;

typedef struct {
    const struct TrialKind *kind;
    Fixture *fixture;
    Plan *earlier; /* an action that this one builds on, or NULL */
    Plan *plan;
    State before;
    State after; /* this and the calls' numbers are set by trial_learn() */
    int calls;
    int record_call;
    int commit_call;
} Trial;

/* What became of one apply. */
typedef struct {
    char *name;         /* the action and its faults, for messages */
    int reached;        /* how many of the faults */
    int exit_code;      /* 0 for success */
    const char *status; /* in the journal; NULL when the action is not there */
} Attempt;

Trial *trial_new(int kind);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Applies the plan without a fault, to learn its calls and its effect. */
void trial_learn(Trial *trial);

/*
 * Applies the plan under faults, and asserts that the warehouse is wholly before or wholly after,
 * as the journal and the exit code say. Then puts it back as it was.
 */
Attempt trial_attempt(Trial *trial, Fault first, Fault second);
void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

void trial_expect_state(const Trial *trial, const State *state, const char *what);
