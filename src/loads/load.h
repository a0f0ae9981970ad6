/* One load of one table: its stamps, its counts, and what became of it. */
#pragma once

#include "loads/run.h"

typedef struct {
    char *id;   /* the stored stamp or batch value; a run's start when it left none */
    char *time; /* "2026-12-25 02:10:00" on the table's clock; NULL for a plain batch number */
    gint64 inserted;
    gint64 closed;
    const Run *run; /* or NULL */
    char *run_id;   /* a batch table's run and cycle columns, or NULL */
    char *cycle;
    const Run *rival; /* with several_runs, another logged run that may have written it; or NULL */
    const char *unsure_end; /* an end that it or a later load may have written, or NULL */
    Status status;
    bool several_runs; /* its rows differ in run or cycle */
    bool by_time;      /* only its time ties it to its run */
    bool stamped;      /* it has rows in the table now */
    bool unusual;      /* its counts are far off the table's usual */

    /* In a table that has checkpoints: see shapes/checkpointed/loads.h. */
    char *label; /* of the checkpoint that ends it, or NULL */
    int state;   /* the number of the state that ends it, or 0 */
    int within;  /* and of the one whose difference holds it */
    gint64 changed;
    gint64 deleted;
    bool is_difference; /* it is all of that difference, which gives those two counts */
    bool beyond_stamps; /* it did more than its stamps show */

    bool undone;      /* removed: shown crossed out */
    char *removed_by; /* these three may be NULL */
    char *removed_at;
    char *removed_in; /* the action, when it is in our journal */

    Moment order; /* its place among the loads: its time, or its batch number */
    Moment first; /* the least and greatest of its stamps */
    Moment at;
    GPtrArray *starts; /* its stamps as stored */
    GPtrArray *ends;
    char *last_start; /* the greatest stored up to and with this load, or NULL */
    char *last_end;
} Load;

Load *load_new(const char *id);

/*
 * Saves memory, as a table may have a million loads: `id`, `time` and `last_start` become the
 * newest of `starts` where they equal it. None of those four may be changed afterwards.
 */
void load_share_texts(Load *load);

void load_free(Load *load);

/* Whether --last counts it, and a rollback can keep or remove it. */
bool load_is_live(const Load *load);

/* What --run calls its run: a batch table's column, or its loader's workflow. It may be NULL. */
const char *load_run_name(const Load *load);

bool load_is_of_run(const Load *load, const char *run);

/* A load's bar in a chart, and a full bar. The first load, which brings everything, sets no scale.
 */
gint64 load_size(const Load *load);

gint64 loads_peak(const GPtrArray *loads);

/* Of loads that are listed newest first. NULL when there are none. */
const Load *loads_oldest(const GPtrArray *loads);

/* Its time, else its id. */
const char *load_name(const Load *load);

/* A difference that left no stamp. */
bool load_is_stampless(const Load *load);
