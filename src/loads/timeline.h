/* A table's loads, from its stamps, its loader's log and the journal. A value, like a catalog. */
#pragma once

#include "catalog/catalog.h"
#include "loads/load.h"
#include "loads/zone.h"

/* A value in the end column that means "open", and the flag that goes with it. */
typedef struct {
    char *end;
    char *flag;
    gint64 rows;
    Moment since;
    bool made; /* no row and no record showed it */
} Marker;

/* A version that ends before it starts, or a stretch in which the clocks went back. */
typedef struct {
    Moment end;
    Moment start;
    bool repeated;
} Inversion;

/* What is known of the starts, or the ends, in a Recent. */
typedef struct {
    char *since; /* the newest that is left out, as stored */
    bool is_indexed;
    char *near; /* on alias t: the ordinals from the first row with a later one on; or NULL */
} RecentStamps;

/* Where a timeline begins that holds only a table's newest loads. See shapes/recent.h. */
typedef struct {
    Moment at;
    bool has_times; /* in ISO form, and not numbers */
    RecentStamps starts;
    RecentStamps ends;
    bool is_indexed;   /* both are, so no scan is needed */
    char *marker;      /* the end of the open rows that are left out, or NULL */
    char *flag;        /* the flag of all of those, where that is known */
    gint64 rows;       /* that came since */
    bool may_renumber; /* the ordinals are rowids that a VACUUM may change */
    char *top_kept;    /* the highest id that a plan leaves, or NULL */

    /* SQL on alias t. All but the last two may be NULL. */
    char *order;   /* by which an index finds the newest rows */
    char *id;      /* a whole number that the rows are indexed by */
    char *ordinal; /* the one that they are stored by, or else that */
    char *above;   /* a higher id than the table has */
    char *where;   /* the rows that the timeline is read from */
    char *added;   /* those that came since */
} Recent;

void recent_free(Recent *recent);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recent, recent_free)

typedef struct {
    Catalog *catalog;
    const Table *table;
    const struct Shape *shape; /* see shapes/shape.h */
    const char *noun;          /* for one of its rows, in a script: "version" */
    GPtrArray *loads;          /* of Load, newest first */
    GPtrArray *runs;           /* of Run, oldest first */
    GPtrArray *checks;         /* of Check: what blocks or warns whatever the target */
    Recent *recent;            /* NULL where it holds every load */
    gint64 rows;               /* in the table; -1 where they were not counted */
    Status status;             /* of the table: its newest load's or run's, or STATUS_QUEUED */
    const Load *last;          /* the newest load that is not undone, or NULL */

    bool is_key_indexed; /* known only where cut_searched() needs it */
    bool closes;         /* a load closes rows, as well as adding some */
    bool by_value;       /* a load is one stored value, by which a log and a user name it */
    bool timed;          /* stamps are times, not batch numbers */
    bool numbered;       /* stamps are numbers, though another column may give their times */
    bool has_bursts;
    bool zoned;
    bool by_day;     /* stamps hold no time of day */
    bool unsorted;   /* the engine's order of the stamps is not the loads' order */
    bool unordered;  /* nothing shows which load came first */
    bool unreadable; /* some stamp is no time */
    bool many_current;
    bool was_reset;
    bool by_checkpoints; /* its loads are differences, and no stamp is heeded */
    bool own_log;        /* its runs are those of the `runs` setting: see belonging.h */

    GPtrArray *zones;        /* the warehouse's */
    Conversion *validity;    /* where only one of valid_from and valid_to has a zone; else NULL */
    const Column *with_zone; /* that one */

    bool has_ghosts;
    bool has_undated;
    gint64 undated;     /* rows that start at the beginning of time, or not at all */
    char *last_undated; /* the greatest such start, as stored */
    Moment far;
    char *far_start; /* that far future, spelled for their columns */
    char *far_end;
    const Column *flag; /* the layout's, unless that was in doubt and the rows disagree */
    bool has_closed;
    char *closed_flag; /* what most closed rows have */
    GPtrArray *markers;
    GPtrArray *parts; /* of Part, where it has checkpoints: see shapes/checkpointed/parts.h */
    GArray *pending;  /* of Digest: what has changed in each since the newest state */
    GArray *inversions;
    Rows *groups;  /* what the loads were read from: see groups.h */
    Rows *periods; /* these two where versions go by their run: see versioned/by_run.h */
    Rows *lone_ends;
} Timeline;

/* Without loads, and with the checks of the table's layout. */
Timeline *timeline_new(Catalog *catalog, const Table *table);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* The newest live load, the load with this id, and the pending one. Each may be NULL. */
const Load *timeline_newest(const Timeline *timeline);
const Load *timeline_find(const Timeline *timeline, const char *id);
const Load *timeline_pending(const Timeline *timeline);

/* Blocks, as its columns cannot be put on one clock for this reason. */
void timeline_refuse_zone(Timeline *timeline, const Phrase *doubt);

/* Counts rows that are no load's, as their stamp is NULL or at an end of time. False for others. */
bool timeline_add_members(Timeline *timeline, const char *stamp, Moment at, gint64 rows);

/* More than a few rows from the beginning of time are a first load. */
bool timeline_began_undated(const Timeline *timeline);

void timeline_mark_unusual(const Timeline *timeline);

void timeline_sort_runs(Timeline *timeline);

/* The logged run that wrote a stamp (`value` as stored), or NULL. */
const Run *timeline_run_at(const Timeline *timeline, Moment at, const char *value);

/* An array that owns its Markers. */
GPtrArray *markers_new(void);

/* Adds to the Marker with this end and flag, which is made if need be. */
void markers_add(GPtrArray *markers, const char *end, const char *flag, gint64 rows, Moment since);
