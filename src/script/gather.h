/* One scan of a large table finds the rows of both the deletion and the reopening. */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"

/* Chooses that way where it pays. */
bool gather_choose(Warehouse *warehouse, const Target *target, Change *deletion, Change *reopening,
                   GError **error) MUST_CHECK;

/* Makes the change's copy: from the gathered rows where there are any, or from its table. */
void gather_append_copy(GString *sql, const Dialect *dialect, const Change *change,
                        const char *where);
