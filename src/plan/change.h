/*
 * What a plan is made of. A Change deletes rows or sets columns to constants, and keeps a copy of
 * the rows as they were. Undo replays a change backwards from that copy, so it needs no new one.
 */
#pragma once

#include "loads/timeline.h"

typedef enum { ROLE_ROWS, ROLE_CHILDREN, ROLE_SURROGATES, ROLE_WATERMARK } ChangeRole;

typedef struct {
    const Column *column;
    char *value;
} Assignment;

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

    char *where;            /* on alias t, true of the table before the plan's first change */
    char *late_where;       /* replaces it in the script when earlier changes would falsify it */
    char *holds;            /* aggregates that are true of these rows unless the plan is stale */
    char *gathered;         /* a table that holds its rows and its neighbour's, or NULL */
    char *gathers;          /* the first of the two makes that table, of the rows that meet this */
    gint64 kept_rows;       /* when it rebuilds */
    struct Change *partner; /* of a rebuild: the deletion and the reopening point at each other */
    char *counter;          /* the identity counter before a TRUNCATE */

    bool needs_copy;      /* a later change reads it, so it is made even under --no-undo */
    bool by_key;          /* find the rows again through the copy, and not by a second scan */
    bool cascades_within; /* a foreign key deletes some of its rows first, and uncounted */
    bool truncate;
    bool rebuilds; /* the kept_rows others are set aside, and come back after a TRUNCATE */
    bool restarts; /* the identity counter starts again */
    bool replay;   /* the rows come from an earlier action's copy */
    bool backwards;
} Change;

Change *change_new(const Table *table, const Table *owner, ChangeRole role);
void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

void change_set(Change *change, const Column *column, const char *value);
bool change_sets(const Change *change, const Column *column);
bool change_is_update(const Change *change);

/* A shape's titles, which may be NULL, go for the table's own rows. */
void change_set_titles(Change *change, const RowTitles *titles);

/* The SQL verbs that it runs, for rights and triggers: "DELETE", "DELETE INSERT". */
const char *change_verbs(const Change *change);

/* A replay that must take identical rows out and put some back, as no key tells them apart. */
bool change_is_keyless(const Change *change);

/* Whether so few rows are cheaper to copy, and to find again by key, than to scan for twice. */
bool change_is_small(gint64 rows, const Timeline *timeline);

/* Untranslated; gettext() knows it. */
const char *change_title(const Change *change);
const char *change_role_name(ChangeRole role);
ChangeRole change_role_named(const char *name);
