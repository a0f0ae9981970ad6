/* Finds the loads that a request means. */
#pragma once

#include "plan/plan.h"

/*
 * Sets target->keeps and target->removes for --to, --before, --last, --since or --to-run. When
 * --to names a crossed-out load, *crossed is that load and `keeps` the live one before it.
 */
bool boundary_resolve(Plan *plan, Target *target, const Load **crossed, GError **error) MUST_CHECK;

/* Keeps this live load (none for NULL), and removes all that is newer. */
void boundary_keep(Target *target, const Load *kept);

/* The one load that a typed id or time names. */
const Load *boundary_find_load(const Timeline *timeline, const char *typed,
                               GError **error) MUST_CHECK;
