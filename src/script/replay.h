/* The SQL that replays a change from its undo copy, in either direction. */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"

/* On alias t: the rows that it takes away or alters. NULL for one that only puts rows back. */
char *replay_match(const Dialect *dialect, const Change *change);

/* Counts the rows of the copy that the table no longer holds as the change left them. */
bool replay_count_missing(Warehouse *warehouse, const Change *change, gint64 *missing,
                          GError **error) MUST_CHECK;

/* `scratch` names a table that the statements may make, and drop again. */
void replay_append(GString *sql, const Dialect *dialect, const Change *change, const char *scratch);

/* A spare copy is dropped in the same transaction, so an engine need not log it. */
typedef enum { COPY_KEPT, COPY_SPARE } CopyKind;

/* Makes `copy` from the change's columns of source. */
void replay_append_copy(GString *sql, const Dialect *dialect, const Change *change, CopyKind kind,
                        const char *copy, const char *source, const char *where);

/* Inserts the rows of `copy`, of which there must be `expected`, with the values that it sets. */
void replay_append_insert(GString *sql, const Dialect *dialect, const Change *change,
                          const char *copy, const char *expected);

/* The number of rows that a change must touch, as SQL. The caller frees it. */
char *replay_expected(const Dialect *dialect, const Change *change);

/* Adds an earlier action's change again, in the other direction. The plan takes it. */
void replay_add_reversed(Plan *plan, Change *change, int stage);
