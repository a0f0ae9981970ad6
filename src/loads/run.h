/* What a loader's log says. */
#pragma once

#include "loads/stamp.h"

typedef enum {
    STATUS_UNKNOWN,
    STATUS_SUCCEEDED,
    STATUS_FAILED,
    STATUS_RUNNING,
    STATUS_PLANNED,
    STATUS_SKIPPED,
    STATUS_PENDING,    /* rows that still carry the pending marker */
    STATUS_INCOMPLETE, /* emptied by backout --keep-set, to be refilled */
    STATUS_QUEUED,     /* of a table: a full reload was asked for */
} Status;

/* The untranslated word, as in JSON: "succeeded". gettext() knows it. */
const char *status_name(Status status);

/* From a log's own word, such as SUCCEEDED. */
Status status_parse(const char *text);

/* One logged run. Text that the log lacks is NULL, and such a count is -1. */
typedef struct Run {
    char *id;
    char *group; /* the job that it is part of, which may load several tables */
    Status status;
    char *type;
    char *error;
    Moment started;
    Moment finished;
    bool has_finished;
    char *stamp; /* the stamp or batch value that the log gives for its rows */
    gint64 copied, added, changed, closed;

    char *target;              /* the table as the log names it, where it has a row for each */
    const struct Table *table; /* that table, if the `runs` setting's log names one that exists */
    bool undone;               /* the log says that it was rolled back */
    bool zoned;                /* its times are in UTC, and not on the loader's clock */
    bool unplaced;             /* its times cannot be compared with the table's */
    bool unsure;               /* its times do not show for certain which stamps are its own */
} Run;

Run *run_new(void);
Run *run_copy(const Run *run);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Widens a run by another part of it. The worse status counts. */
void run_merge(Run *run, const Run *part);

/* An array that owns its Runs, and its order by their starts. */
GPtrArray *runs_new(void);
void runs_sort(GPtrArray *runs);

/* -1 when it has not finished. */
gint64 run_duration_ms(const Run *run);

/* A step of a load, a line of an action's log, or a job in the monitor. Any text may be NULL. */
typedef struct {
    char *time;
    char *table;
    char *step;
    char *status;
    char *detail;
    gint64 rows; /* or -1 */
} Event;

/* An array that owns its Events. */
GPtrArray *events_new(void);

/* Appends an Event with copies of these. */
Event *events_add(GPtrArray *events, const char *time, const char *step, const char *status);
