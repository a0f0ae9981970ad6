/* Where undo copies live, and what they are called. */
#pragma once

#include "plan/change.h"

#define JOURNAL_SCHEMA "loadrewind"

/* A journal table or undo copy, quoted. The caller frees it. */
char *copies_table(const Dialect *dialect, const char *name);

/* A change's copy, quoted. The caller frees it. */
char *copies_of(const Change *change, const Dialect *dialect);

/* "undo_" and the start of the action's id: what the names of its copies start with. */
char *copies_prefix(const char *action_id);
