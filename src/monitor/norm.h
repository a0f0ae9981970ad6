/*
 * What is usual for a load. Its peers are the loads at that time of day on earlier days, and above
 * all those on its weekday. A figure is odd only if nothing in the table's past explains it.
 */
#pragma once

#include "monitor/samples.h"
#include "monitor/series.h"

typedef enum { NORM_UNKNOWN, NORM_USUAL, NORM_ABOVE, NORM_BELOW } Standing;

typedef struct {
    Standing standing;
    gint64 usual;
    bool by_weekday; /* `usual` is that of the beat's weekday */
} Norm;

Norm norm_of(const Series *series, int beat, Measure measure);

/* Whether its peers always brought rows, and if so how many as a rule. */
bool norm_expects_rows(const Series *series, int beat, gint64 *usual);

/* Whether these counts are so small and so uneven that the next may well be 0. */
bool norm_nears_nothing(const Samples *counts);
