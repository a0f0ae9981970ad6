/*
 * Which run of the warehouse's own log wrote a load: the one that its run column names; else the
 * one whose id is its value; else the one during which it was stamped. Where two runs may have
 * written it, it belongs to neither.
 */
#pragma once

#include "loads/timeline.h"

/* Of runs that are sorted: marks those that overlap or never ended, whose stamps stay apart. */
void belonging_mark_unsure(GPtrArray *runs);

/* Gives each load its run and status, and adds a load without rows for each run that left none. */
void belonging_settle(Timeline *timeline);

/*
 * The hours by which to move the stamps so that more loads fall within runs, and some within other
 * runs than now: a date of the day before, or another clock. 0 where there are none.
 */
int belonging_better_shift(const Timeline *timeline);

/* Whether only numbers without a gap tie the loads to runs, as a table's own counter would. */
bool belonging_may_be_counter(const Timeline *timeline);

/* Of a timeline that has only the newest loads: whether the older ones could raise neither doubt.
 */
bool belonging_is_settled(const Timeline *timeline);
