/*
 * A table's recent loads and runs as the monitor weighs them: oldest first, on the clock that the
 * loader's schedule keeps, and in days that start when the table is quietest.
 */
#pragma once

#include "loads/timeline.h"
#include "monitor/calendar.h"

/* The time at which a table is judged. */
typedef struct {
    Stamp now;         /* without a zone, it is on the table's own clock, as its loads are listed */
    bool looks_back;   /* what came after `now` has not happened yet */
    int server_offset; /* seconds by which the server's clock is ahead of UTC */
} Viewpoint;

Viewpoint viewpoint_now(void);

typedef enum { MEASURE_ADDED, MEASURE_CLOSED, MEASURE_SECONDS, MEASURE_COUNT } Measure;

/* A load is slight beside one that has this many times its rows. */
enum { SLIGHT_FACTOR = 10 };

/* A load, or a run that left none. */
typedef struct Beat {
    const Load *load;
    gint64 at;                     /* when it began */
    gint64 utc;                    /* the same in UTC, in which no clock is put forward */
    gint64 gap;                    /* since the last one that went well and brought rows, or 0 */
    gint64 rest;                   /* the same, since the last that went well */
    const struct Beat *previous;   /* from which `gap` counts, or NULL */
    gint64 figures[MEASURE_COUNT]; /* -1 for seconds that nothing logged */
    Status status;
    bool dated;
    bool sound; /* it may serve as an example */
} Beat;

typedef struct {
    gint64 number;
    int first, end; /* its beats */
} Day;

typedef struct {
    Beat *beats;
    int count;
    Day *days; /* those with a dated beat */
    int day_count;
    gint64 day_start; /* seconds from midnight, either way */
    gint64 now;
    gint64 offset;    /* of that clock from UTC */
    const char *zone; /* the clock's name, where loads are listed on another; or NULL */
    bool by_day;      /* the beats have no time of day */
    bool shares_log;  /* the log does not say which of its runs are this table's */
    bool has_idle;    /* some run left no rows, though it may not be among the beats */
    bool has_later;   /* rows came after `now` */
    bool by_stamps;
} Series;

/* `by_stamps` leaves out the runs that left no rows, as if there were no log to show them. */
Series *series_new(const Timeline *timeline, const Viewpoint *viewpoint, bool by_stamps);
void series_free(Series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_free)

/* Takes the beats, which are some of its own. */
void series_replace_beats(Series *series, Beat *beats, int count);

gint64 series_day_of(const Series *series, gint64 at);

/* Seconds since the start of its day. */
gint64 series_time_of(const Series *series, gint64 at);

/* The day's first beat from that time on, or its `end`. */
int series_first_from(const Series *series, const Day *day, gint64 time);

/* The seconds that have passed since it began. */
gint64 series_age_of(const Series *series, const Beat *beat);

gint64 beat_rows(const Beat *beat);

/* It is a run that left no rows. */
bool beat_is_idle(const Beat *beat);
