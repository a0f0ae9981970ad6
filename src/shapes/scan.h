/* Reads a table's stamps, grouped by the server. */
#pragma once

#include "loads/timeline.h"

/* The rows that share one stored stamp. */
typedef struct {
    const char *text; /* the scan's; run and cycle are the timeline's */
    Moment at;        /* a time, or a batch number */
    bool is_end;
    bool joins; /* the one before it, in one burst */
    bool moved; /* `at` is not what the text says, but that time on the table's clock */
    gint64 inserted;
    gint64 closed;
    gint64 first_id; /* only where the newest loads alone are read */
    const char *run; /* this and the rest: batch tables only */
    const char *cycle;
    bool timed;
    Moment earliest;
    Moment latest;
} Tally;

typedef struct {
    GArray *tallies; /* of Tally */
    GStringChunk *texts;
    gint64 pending; /* rows with the pending marker */
} Scan;

Scan *scan_new(void);
void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

Tally *scan_add(Scan *scan, const char *text, Moment at);

/* Blocks when the starts (or the ends) are spelled in ways that do not sort as times do. */
void scan_check_spelling(Timeline *timeline, const Scan *scan, const Column *column, bool ends);

/* Orders Tallies by `at`. */
int scan_compare(gconstpointer left, gconstpointer right);

/* In seconds, the unit in which a number counts from 1970 to a recent time; else 0. */
double scan_epoch_unit(Moment number);

/* Makes the timeline's loads, oldest first, of the tallies and its runs. It uses the tallies up. */
void scan_fold(Timeline *timeline, Scan *scan);
