/* A figure for each of some days, newest first, and statistics that one bad day does not move. */
#pragma once

#include "monitor/calendar.h"

enum { SAMPLES_MOST = 56 };

/* Start with a count of 0. */
typedef struct {
    int count;
    gint64 days[SAMPLES_MOST];
    double values[SAMPLES_MOST];
} Samples;

/* Does nothing once they are full. */
void samples_add(Samples *samples, gint64 day, double value);

/* The value that this share of the newest `most` does not exceed; 0 without samples. */
double samples_quantile(const Samples *samples, int most, double share);
double samples_median(const Samples *samples);

/* Those of the eight weeks before a day that fall on its weekday. */
void samples_on_weekday(const Samples *samples, gint64 day, Samples *alike);

/*
 * How far each lies from the one a week before it or, where few have one, from its neighbour: as a
 * difference, or as a ratio. So neither growth nor a weekly pattern counts as noise.
 */
void samples_steps(const Samples *samples, bool as_ratios, Samples *steps);
