/* The one way to run another program. No shell comes between. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "base/error.h"

typedef enum {
    CHILD_SHARES,        /* our three streams */
    CHILD_SPARES_STDOUT, /* the same, but it prints to our stderr */
    CHILD_IS_READ,       /* its stdout goes to `line`, and it may still ask the user */
    CHILD_IS_CAPTURED,   /* all that it prints goes to `line`, and it has no input */
    CHILD_IS_UNSEEN,     /* its stdout goes to `line`, its stderr to `complaints`; no input */
} ChildStreams;

/* Any pointer may be NULL. */
typedef struct {
    ChildStreams streams;
    GStrv environment;
    bool own_group;      /* so that a signal reaches whatever it starts; it cannot use a terminal */
    atomic_bool *cancel; /* sends it SIGTERM, while its output is being read */
    gint64 deadline;     /* if not 0, does the same at this time on the monotonic clock */
    int complaints;      /* a descriptor */
    void (*started)(pid_t target, void *data); /* gets what kill() takes to reach it */
    void (*line)(const char *text, void *data);
    void *data;
} ChildOptions;

/* Runs it to its end, and gives its wait status. It fails only when it could not be started. */
bool child_run(GStrv program, const ChildOptions *options, int *status, GError **error) MUST_CHECK;
