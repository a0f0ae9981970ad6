/* A table's loads, from its stamps, its loader's log and the journal. A value, like a catalog. */
#pragma once

#include "catalog/warehouse.h"

typedef struct {
    char *id;   /* the stored stamp or batch value; a run's start when it left none */
    char *time; /* "2026-12-25 02:10:00" on the table's clock; NULL for a plain batch number */
    Status status;
    gint64 inserted;
    gint64 closed;
    const Run *run; /* or NULL */
    char *run_id;   /* a batch table's run and cycle columns, or NULL */
    char *cycle;
    bool several_runs; /* its rows differ in run or cycle */
    bool stamped;      /* it has rows in the table now */
    bool unusual;      /* its counts are far off the table's usual */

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

/* A value in the end column that means "open", and the flag that goes with it. */
typedef struct {
    char *end;
    char *flag;
    gint64 rows;
    Moment since;
} Marker;

/* A version that ends before it starts. */
typedef struct {
    Moment end;
    Moment start;
} Inversion;

typedef struct {
    Catalog *catalog;
    const Table *table;
    GPtrArray *loads;  /* of Load, newest first */
    GPtrArray *runs;   /* of Run, oldest first */
    GPtrArray *checks; /* of Check: what blocks or warns whatever the target */
    gint64 rows;
    Status status;    /* of the table: its newest load's or run's, or STATUS_QUEUED */
    const Load *last; /* the newest load that is not undone, or NULL */

    bool timed; /* stamps are times, not batch numbers */
    bool zoned;
    bool by_day;     /* stamps hold no time of day */
    bool unsorted;   /* the engine's order of the stamps is not the loads' order */
    bool unordered;  /* nothing shows which load came first */
    bool unreadable; /* some stamp is no time */
    bool many_current;
    bool was_reset;
    bool marker_made; /* no open row showed it */
    bool has_ghosts;
    bool has_undated;
    char *far_start; /* far-future bounds, spelled for their columns */
    char *far_end;
    bool has_closed;
    char *closed_flag; /* what most closed rows have */
    GPtrArray *markers;
    GArray *inversions;
    Rows *groups; /* what the loads were read from: see groups.h */
} Timeline;

/* Scans the table. For one without a layout, the error says how to write a rule. */
Timeline *loads_read(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* The logged steps of a load, as Events; empty when its loader logs none. */
GPtrArray *loads_read_steps(Warehouse *warehouse, const Table *table, const char *run_id,
                            GError **error) MUST_CHECK;

/* Running and planned loads, and failed maintenance, of the whole warehouse, as Events. */
GPtrArray *loads_read_jobs(Warehouse *warehouse, GError **error) MUST_CHECK;

Load *load_new(const char *id);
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

/* The newest live load, the load with this id, and the pending one. Each may be NULL. */
const Load *timeline_newest(const Timeline *timeline);
const Load *timeline_find(const Timeline *timeline, const char *id);
const Load *timeline_pending(const Timeline *timeline);

void timeline_mark_unusual(const Timeline *timeline);

void timeline_sort_runs(Timeline *timeline);

/* The logged run that wrote a stamp (`value` as stored), or NULL. */
const Run *timeline_run_at(const Timeline *timeline, Moment at, const char *value);

/* A moment, and the far future, spelled for a column like `model` (or NULL), a value of it. */
char *stamp_spell(const Column *column, const char *model, Moment at);
char *stamp_far_bound(const Column *column, const char *model);
