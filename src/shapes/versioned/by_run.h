/*
 * Versions that go by a run column, as their periods may hold the source's times. A run wrote the
 * versions that bear its value, and closed those that they follow. Only an end without a successor
 * must be placed by its time.
 */
#pragma once

#include "plan/plan.h"
#include "shapes/scan.h"

bool by_run_scan(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error) MUST_CHECK;

/* Gives each end without a successor to a load, once the loads have their runs. */
void by_run_place_ends(Timeline *timeline);

/* Blocks where such an end may be that of a load that goes, or of one that stays. */
void by_run_check_cuts(Plan *plan, const Target *target);
