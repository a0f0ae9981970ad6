/*
 * What makes a script stop itself. Each guard builds its own message, which names the table, what
 * was expected and what was found. While all is well nothing is found, and the message is NULL.
 */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"
#include "plan/work.h"

typedef struct {
    Refusal why;          /* left out, it is REFUSAL_STALE */
    const char *stops_if; /* for the review: "a load has started" */
    const char *table;    /* its label; NULL where `found` gives the whole message */
    const char *what;     /* "rows deleted" */

    /* The rows of a source, on alias t, must number `rows`, and have the aggregates, if any. */
    const char *source;
    const char *where; /* or NULL */
    gint64 rows;       /* -1: the source is one row, with a column for each aggregate */
    bool at_most;
    const GArray *aggregates;

    /* Without a source, `found` is SQL that is NULL while it is as the words in `expected` say. */
    const char *found;
    const char *expected;
    const char *equals; /* in place of those words: SQL that `found` must equal */
} Guard;

void guard_append(GString *sql, const Plan *plan, const Guard *guard);

/* For the builders: the script tests it at that point. The same guard is never tested twice. */
void guard_add(Plan *plan, GuardPoint point, const Guard *guard);
void guard_append_all(GString *sql, const Plan *plan, GuardPoint point);
