/* When a table's next load is due: by its rule, and else by when its loads have come so far. */
#pragma once

#include "monitor/series.h"

/* Times are on the series' clock. */
typedef struct {
    const Beat *last; /* that took a turn */
    gint64 expected;
    gint64 due;    /* after this it is late */
    gint64 period; /* roughly, between two loads */
    char *habit;   /* a sentence in the user's language */
} Rhythm;

/* Whether a rule says when loads are due. */
bool rhythm_is_stated(const Schedule *schedule);

/* False where nothing says when a load should come. Otherwise the caller frees `habit`. */
bool rhythm_find(const Series *series, const Schedule *schedule, Rhythm *rhythm);
