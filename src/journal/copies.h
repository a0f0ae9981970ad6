/* Where undo copies live, and what they are called. */
#pragma once

#include "plan/change.h"

/* A journal table or undo copy, quoted. The caller frees it. */
char *copies_table(const Dialect *dialect, const char *name);

/* A change's copy, quoted. The caller frees it. */
char *copies_of(const Change *change, const Dialect *dialect);

/*
 * The source of the rows that a replay finds in the table (-1) or leaves there (1): from its copy,
 * or while `planning` from what that will hold. The caller frees it.
 */
char *copies_rows(const Change *change, const Dialect *dialect, int sign, bool planning);

/* "undo_" and the start of the action's id: what the names of its copies start with. */
char *copies_prefix(const char *action_id);

/* Starts with the first eight characters of the id of the action that made the change's copy. */
const char *copies_action(const Change *change);
