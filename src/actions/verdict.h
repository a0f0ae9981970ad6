/*
 * What a table, a plan and an action come to, in the user's language. The front ends show these,
 * and judge nothing themselves. The caller frees what is not const.
 */
#pragma once

#include "catalog/layout.h"
#include "journal/journal.h"
#include "plan/plan.h"

typedef struct {
    bool good;            /* the table can be rolled back, or the action undone */
    const char *word;     /* for a column; may be NULL */
    const char *sentence; /* for a table: to follow its name, without a capital or a stop */
} Verdict;

/* checks are the table's timeline's, or its layout's while that is unread. */
Verdict verdict_of_table(const Layout *layout, const GPtrArray *checks);
Verdict verdict_of_action(const Action *action);

/* Of Phrase: what a rollback of the table's newest load would assume. */
GPtrArray *verdict_assumes(const Timeline *timeline);

/* The space that a purge frees; NULL where it frees none, or that is unknown. */
char *verdict_space(const Plan *plan);

/* A plan's counts, and whether it can be undone, in one line. */
char *verdict_effect(const Plan *plan);

/* The same, and then a line for each accepted blocker and each table. */
char *verdict_summary(const Plan *plan);

/* ERROR_BLOCKED, with the way on, when a check blocks the plan. */
bool verdict_refusal(const Plan *plan, GError **error) MUST_CHECK;

/* What a DBA types to confirm: the table's name, "3 tables", or the command's name. */
char *verdict_confirmation(const Plan *plan, const Profile *profile);

/* Compares typed text with that, apart from letter case, brackets and outer blanks. */
bool verdict_is_confirmed(const Plan *plan, const Profile *profile, const char *typed);
