/*
 * What a plan is made of. A Change deletes rows or sets columns to constants, and keeps a copy of
 * the rows as they were. Undo replays a change backwards from that copy, so it needs no new one.
 * The changes of a patch are replays from the start: of copies that the script first makes.
 */
#pragma once

#include "catalog/table.h"

typedef enum { ROLE_ROWS, ROLE_CHILDREN, ROLE_SURROGATES, ROLE_WATERMARK, ROLE_LOG } ChangeRole;

typedef struct {
    const Column *column;
    char *value;
} Assignment;

/* An aggregate of some rows, on alias t, and the value that the plan found for it. */
typedef struct {
    const char *name; /* plain words: "newest start" */
    char *expression;
    const Column *column; /* whose type it has; NULL for a whole number */
    char *value;          /* or NULL */
} Aggregate;

/* An array that owns its Aggregates, and copies the texts that are added. */
GArray *aggregates_new(void);
void aggregates_add(GArray *aggregates, const char *name, const char *expression,
                    const Column *column, const char *value);

/* What a script calls a change: forwards, and backwards. gettext() knows them. */
typedef struct {
    const char *deletion[2];
    const char *update[2];
} RowTitles;

typedef struct Change {
    const Table *table;
    const Table *owner; /* the plan's table that it is made for */
    ChangeRole role;
    const RowTitles *titles;
    int stage;   /* 0 works on the table as it is now; later ones on what earlier ones leave */
    gint64 rows; /* -1 when only running it will tell */
    GArray *assignments; /* of Assignment; empty for a delete */
    GPtrArray *columns;  /* those in the copy */
    GPtrArray *key;      /* empty for a table without one */
    char *copy;          /* the copy's name in the journal's schema */

    char *where;        /* on alias t, true of the table before the plan's first change */
    char *late_where;   /* replaces it in the script when earlier changes would falsify it */
    GArray *aggregates; /* that these rows have unless the plan is stale; or NULL */
    char *which;        /* of a new patch: its rows in words */
    char *source;       /* of a new patch: what its copy will hold, as a source */

    const struct Way *way;  /* see script/way.h */
    struct Change *partner; /* where one way serves a deletion and a reopening: the other */
    gint64 table_rows;      /* in the table beforehand; -1 for many, and 0 if not known */
    char *counter;          /* the identity counter beforehand, where the change moves it */
    char *counter_after;    /* what it is set to at the end, or NULL */
    const char *rowid;      /* the name of the rows' hidden number, where an undo should keep it */

    bool needs_copy;      /* a later change reads it, so it is made even under --no-undo */
    bool cascades_within; /* a foreign key deletes some of its rows first, and uncounted */
    bool restarts;        /* the identity counter starts again */
    bool replay;          /* the rows come from an earlier action's copy */
    bool backwards;
    bool patches;  /* see shapes/patch.h */
    bool rewrites; /* its copy has each row as it was and as it becomes, with a sign */
} Change;

Change *change_new(const Table *table, const Table *owner, ChangeRole role);
void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

void change_set(Change *change, const Column *column, const char *value);
void change_make_patch(Change *change, bool rewrites);
bool change_sets(const Change *change, const Column *column);
bool change_is_update(const Change *change);

/* It finds no rows, and leaves the counter alone. */
bool change_is_idle(const Change *change);

/* A shape's titles, which may be NULL, go for the table's own rows. */
void change_set_titles(Change *change, const RowTitles *titles);

/* Untranslated; gettext() knows it. */
const char *change_title(const Change *change);
const char *change_role_name(ChangeRole role);
ChangeRole change_role_named(const char *name);
