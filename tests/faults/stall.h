/* The real program, held up inside its transaction: rows are deleted, the watermark is not set. */
#pragma once

#include "commands/shop.h"
#include "faults/process.h"

#define ROLL_BACK_DAY_3 "rollback dim.customer --last 1"

typedef struct {
    Fixture *fixture;
    char *before; /* the shop's rows */
    Db *holder;   /* on a server: the session whose row lock is in the way */
    Process process;
    gint64 session; /* on a server: the program's */
} Stall;

/* Makes a shop, starts ROLL_BACK_DAY_3, and returns once that is stuck. */
Stall *stall_new(void);
void stall_free(Stall *stall);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stall, stall_free)

/* On a server, lets the batch run on. */
void stall_release(Stall *stall);

/* Waits until no action is shown as running, since a server takes a moment to end a session. */
void expect_settled(Fixture *fixture, const char *journal);

/* The rows are `before`, and no undo copy is left. */
void expect_untouched(Fixture *fixture, const char *before, const char *journal);

/* ROLL_BACK_DAY_3 has been done, once. journal may be NULL. */
void expect_rolled_back(Fixture *fixture, const char *journal);
