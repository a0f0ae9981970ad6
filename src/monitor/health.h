/*
 * Whether a table's last load is all right, judged by its own past. Too little history gives no
 * finding. A Health is a small value that outlives its timeline. Times are seconds in UTC.
 */
#pragma once

#include "monitor/finding.h"
#include "monitor/series.h"

enum { HEALTH_RECENT = 14, HEALTH_MISSED = -1 };

typedef struct {
    GPtrArray *findings;
    gint64 rows; /* or -1 */

    /* The newest load or run that has not been removed. */
    char *last_id; /* these three are NULL without one */
    char *last_name;
    char *run;      /* what its run is called; NULL without a log */
    Status status;  /* the table's */
    gint64 last_at; /* 0 without a time */
    gint64 age;
    gint64 added; /* these three are -1 where they do not apply */
    gint64 closed;
    gint64 seconds;

    gint64 recent[HEALTH_RECENT]; /* rows of the newest loads, oldest first, or HEALTH_MISSED */
    int recent_count;

    char *good_id;   /* the newest load with nothing against it, or NULL */
    char *good_name; /* by its run, else by its time */
    bool has_bad;    /* rows came after that one, which a rollback would remove */

    char *habit;        /* a sentence on when it is loaded, or NULL */
    gint64 due;         /* of its next load; 0 when nothing says so */
    gint64 holds_until; /* time alone changes no finding before this */
} Health;

/* `damage` holds the Damage of the newest loads, and may be NULL. */
Health *health_judge(const Timeline *timeline, const GPtrArray *damage, const Viewpoint *viewpoint);

/* Of a table or a warehouse that could not be read. */
Health *health_unknown(FindingKind kind, const GError *problem);

void health_free(Health *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Health, health_free)

/* Its worst finding, else "running" and the like, else "ok". gettext() knows them. */
const char *health_state(const Health *health);

/* Which load was the last good one, where something is wrong; else NULL. The caller frees it. */
char *health_way_back(const Health *health);

/* "9 h ago" for that age; for a load without a time, "load 18"; else NULL. The caller frees it. */
char *health_last_load(const Health *health, gint64 age);
