/* A driver around the real one that fails chosen calls. A login counts as a call. */
#pragma once

#include "engine/fixture.h"

typedef enum {
    FAULT_ERROR,       /* the server refuses the call */
    FAULT_LOST_AFTER,  /* the call takes effect, and its answer is lost */
    FAULT_LOST_BEFORE, /* the link drops before the call has arrived */
    FAULT_CANCEL,      /* the user cancels just before it */
    FAULT_STATEMENT,   /* SQLite: the batch runs up to `statement`, which fails */
} FaultKind;

typedef struct {
    FaultKind kind;
    int call; /* from 1; 0 for no fault */
    int statement;
} Fault;

/* The fixture's warehouse goes through the injector from now on, and can be cancelled. */
void injector_install(Fixture *fixture);

/* Starts counting calls again. */
void injector_arm(Fault first, Fault second);

/*
 * While on, a connection answers a query that it has answered before from memory. That is for a
 * sweep of a database that nobody changes, in which each round repeats the calls of the one before.
 */
void injector_remember(bool on);

/* Stops failing calls and clears a cancel. Returns how many of the faults were reached. */
int injector_disarm(void);

/* Since arming: how many calls there were, and the number of the one that sent `sql`, or 0. */
int injector_calls(void);
int injector_call_of(const char *sql);

/* For a test's messages. The caller frees it. */
char *fault_describe(Fault fault);
