/*
 * Whose turn a load or a run is. A log that names no tables may hold the runs of several jobs, and
 * people run a loader by hand. Only the time of day tells those from the table's own turns.
 */
#pragma once

#include "monitor/series.h"

/* Takes out the runs without rows that are another job's. */
void turns_drop_foreign(Series *series);

/* Whether it brought next to nothing, at a time of day at which the table is not loaded. */
bool turns_is_aside(const Series *series, int beat);
