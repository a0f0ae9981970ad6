/*
 * A loader and its table, in memory. It knows nothing of how a rollback works: it only remembers
 * what the table held after each load. Times are microseconds since 1970.
 */
#pragma once

#include "engine/fixture.h"

#define NONE G_MININT64

typedef enum { TABLE_YRES, TABLE_VERSIONED, TABLE_BATCH } TableKind;

typedef enum {
    LOAD_FULL,
    LOAD_DELTA,
    LOAD_DELTAIMAGE,
    LOAD_IMAGE,
    LOAD_RELOAD,
    LOAD_ADDITIONAL,
    LOAD_OVERWRITE,
} LoadType;

typedef enum { CLOCK_TIME, CLOCK_DATE, CLOCK_INTEGER } Clock;
typedef enum { LOG_NONE, LOG_WHOLE, LOG_PRUNED } Log;

/* How the loader spells its watermark. With MARK_NUMBER the delta columns are integers. */
typedef enum { MARK_PLAIN, MARK_ISO, MARK_ZULU, MARK_COMPACT, MARK_NUMBER, MARK_TYPED } MarkFormat;

/* Which columns have a zone. The others hold the time on the loader's clock. */
typedef enum {
    ZONED_START = 1 << 0,
    ZONED_END = 1 << 1,
    ZONED_KEYS = 1 << 2,
    ZONED_DELTA = 1 << 3, /* the first; a second one never has */
    ZONED_MARK = 1 << 4,
    ZONED_MIXES = 1 << 5,
} Zoned;

typedef struct {
    const char *table;
    TableKind kind;
    LoadType type;
    int deltas; /* columns under the watermark: 0, 1 or 2 */
    MarkFormat format;
    bool keyless; /* it has no identity and no primary key */
    bool surrogates;
    Log log;
    unsigned zoned; /* of Zoned, with `zone` below */

    /* TABLE_VERSIONED only. */
    Clock clock;
    const char *open;     /* as dumped; NULL for NULL */
    const char *flags[2]; /* of a closed and of an open row; both NULL without a flag column */
    gint64 end_offset;
    const char *settings; /* more for its rule, or NULL */

    /* A loader that is not on UTC, whose loads span a change of its clock. */
    const char *zone;
    gint64 change; /* in seconds since 1970 */
} Style;

typedef struct {
    gint64 id;
    int key;
    int value;
    gint64 start; /* or the batch number */
    gint64 end;   /* NONE while it is current */
    gint64 delta[2];
} Version;

typedef struct {
    int key;
    gint64 added;
} Surrogate;

typedef struct {
    GArray *versions;
    GArray *surrogates;
    gint64 watermark;
} State;

typedef struct Snapshot {
    const struct Snapshot *parent; /* the load that it was made on, or NULL */
    char *id;                      /* as a user would type it */
    State *state;
} Snapshot;

typedef struct {
    const Style *style;
    Fixture *fixture;
    GRand *random;
    gint64 now;
    int runs;
    State *state;
    const Snapshot *head; /* the newest load in the table, or NULL */
    GPtrArray *snapshots; /* of every load ever made, oldest first */
    GString *story;       /* what has happened, for the message of a failure */
} Model;

/* Creates the table and its bookkeeping, and sets the fixture's rules to those that it needs. */
Model *model_new(Fixture *fixture, const Style *style, guint32 seed);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* Runs a load, in memory and in the database. It always changes something. */
const Snapshot *model_load(Model *model, LoadType type);

/* Takes the model alone to a state, which it copies. */
void model_set(Model *model, const Snapshot *head, const State *state);
void model_reset(Model *model);

State *state_copy(const State *state);
void state_free(State *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(State, state_free)

/* model_store.c: the model's side of the database. */

void model_create_tables(const Model *model);

/* Writes what changed from `before`, and learns the identities of the new rows. */
void model_store(Model *model, const State *before, LoadType type);
void model_log_run(Model *model, LoadType type);
char *model_spell_stamp(const Style *style, gint64 stamp);

/* The database holds the model's rows, keys and watermark. `event` is added to the story. */
void model_expect(Model *model, const char *event, ...) G_GNUC_PRINTF(2, 3);
