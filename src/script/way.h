/*
 * The ways to change rows. Each is a small table of functions that write SQL, and all have the same
 * effect on the table.
 */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"

/* The script that is being written. */
typedef struct {
    GString *sql;
    Plan *plan;
    const Dialect *dialect;
} Writer;

typedef struct Way {
    const char *title; /* or NULL for the change's own */
    const char *verbs; /* for rights and triggers; NULL for the change's own DELETE or UPDATE */

    /* Appends the statements, each followed by the test of its count. */
    void (*change)(const Writer *writer, const Change *change);

    /* The rest may be NULL. */

    /* Takes over a deletion, and its reopening (or NULL), where that pays. */
    bool (*choose)(Warehouse *warehouse, const Plan *plan, Change *deletion, Change *reopening,
                   GError **error);

    /* Makes the change's copy otherwise than from its table. */
    void (*copy)(const Writer *writer, const Change *change);

    /* Where its rows are when its turn comes, if not in their table; else NULL. */
    char *(*place)(const Dialect *dialect, const Change *change);
} Way;

extern const Way way_by_predicate, way_by_key, way_truncate;

/* By key for a few rows, which are cheaper to find again through their copy; else by predicate. */
const Way *way_plain(const Change *change);
bool way_is_few(gint64 rows, const Change *change);

/* Gives a way to a deletion and, unless that is NULL, to its reopening. */
void way_share(const Way *way, Change *deletion, Change *reopening);

const char *way_title(const Change *change);
const char *way_verbs(const Change *change);
bool way_makes_copy(const Plan *plan, const Change *change);

/* The change's rows, as its turn finds them. */
const char *way_condition(const Change *change);

/* As SQL, which the caller frees: the rows of a table, and those that a change must touch. */
char *way_count(const Dialect *dialect, const char *table);
char *way_expected(const Dialect *dialect, const Change *change);

#define WAY_STOPS_IF "the rows to change are not as planned"

/* For a guard's message: these words, and the change's title. The caller frees it. */
char *way_rows_of(const Change *change, const char *words);

/*
 * Appends a statement that changes the warehouse, so that the review shows it; and the test that it
 * changed `expected` rows, unless that SQL is NULL.
 */
void way_append_change(const Writer *writer, const Change *change, const char *statement,
                       const char *expected);

/* A spare copy is dropped in the same transaction, so an engine need not log it. */
typedef enum { COPY_KEPT, COPY_SPARE } CopyKind;

/* Makes `copy` from the change's columns of source. */
void way_append_copy(const Writer *writer, const Change *change, CopyKind kind, const char *copy,
                     const char *source, const char *where);

/* Drops a copy that no undo needs. Where DROP is forbidden, it is emptied and left for `purge`. */
void way_append_drop(const Writer *writer, const char *copy);
