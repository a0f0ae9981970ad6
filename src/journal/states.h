/*
 * The states of a table that the journal has recorded: its checkpoints, and the moments just before
 * and after each action on it. A shadow holds the newest, and each state its difference from the
 * one before. docs/journal.md gives the format.
 */
#pragma once

#include "catalog/warehouse.h"
#include "loads/stamp.h"

/* A copy of one table's rows, for as long as its columns and its key stay as they are. */
typedef struct {
    char *id;
    char *schema;
    char *name;
    char *filter;         /* on alias t, in a table that several owners share; else NULL */
    GPtrArray *columns;   /* of Column: its own, as they were then */
    GPtrArray *key;       /* some of those */
    const Table *copy;    /* NULL when it is gone */
    const Table *changes; /* the differences; NULL when they are gone */
} Shadow;

/* How much two states differ. */
typedef struct {
    gint64 inserted;
    gint64 changed;
    gint64 deleted;
} Counts;

/* What a state has of one table: its owner, a child, or the surrogate keys. */
typedef struct {
    Shadow *shadow;
    gint64 rows;
    Counts counts;
    bool stored; /* its difference is there: the state before has the same shadow */
} Holding;

typedef enum {
    STATE_CHECKPOINT,
    STATE_FOUND, /* what an action found */
    STATE_MADE,  /* what an action left; its difference is no load */
} StateKind;

/* A load that was taken from between others. */
typedef struct {
    int state;    /* the one whose difference holds it */
    int made;     /* the state that the backout left */
    bool repeats; /* that difference can be made again in any state between the two */
} Backout;

typedef struct State {
    int number;
    StateKind kind;
    char *id; /* its label, or one such as c3+1 */
    char *run;
    char *action;
    Moment at;
    int parent;       /* the state whose loads it has, and builds on; 0 for none */
    GArray *backouts; /* of Backout: those that stand in it */
    bool has_watermark;
    char *watermark;
    GArray *holdings; /* of Holding */
} State;

/* Gives each table that has states its `states`, oldest first. One that is gone is added. */
bool states_read(Warehouse *warehouse, Catalog *catalog, GError **error) MUST_CHECK;

bool states_exist(const Catalog *catalog);

/* Each of these may return NULL. */
const State *states_newest(const Table *owner);
const State *states_find(const Table *owner, int number);
const State *states_labelled(const Table *owner, const char *label);
const State *states_made_by(const Table *owner, const char *action_id);
const Holding *state_holding(const State *state, const Table *table);

/* The id that the next state would have without a label. The caller frees it. */
char *states_next_id(const Table *owner);

/* A column of the shadow with this one's name, or NULL. */
const Column *shadow_column(const Shadow *shadow, const Column *column);

/* Whether it has just these columns, with their types, and this key. */
bool shadow_fits(const Shadow *shadow, const GPtrArray *columns, const GPtrArray *key);

/* Appends the columns that it has alike, and the key if it has that too. */
void shadow_share(const Shadow *shadow, const GPtrArray *columns, const GPtrArray *key,
                  GPtrArray *shared, GPtrArray *shared_key);

/* Both of its tables are there, with all their columns. */
bool shadow_is_whole(const Shadow *shadow);

/* The rows that a difference takes: a changed one is there as it was and as it became. */
gint64 counts_rows(Counts counts);

/* As the journal stores them. The caller frees the strings. */
const char *state_kind_name(StateKind kind);
char *states_write_backouts(const GArray *backouts);
char *states_write_shadow(const Table *table, const char *filter, const GPtrArray *columns,
                          const GPtrArray *key);
char *states_copy_name(const char *shadow_id);
char *states_changes_name(const char *shadow_id);
