/* A versioned table in which some of start, end and load time have a zone, and others none. */
#pragma once

#include "catalog/warehouse.h"
#include "shapes/scan.h"

/* Moves the ends of a sorted scan onto the clock of the table's stamps, and sorts it again. */
void clocks_place_ends(Timeline *timeline, Scan *scan);

/* Sets timeline->validity where starts and ends hold source time, from versions of one key. */
bool clocks_learn_validity(Warehouse *warehouse, Timeline *timeline, GError **error) MUST_CHECK;

/* Some ends, each beside the start of its key's next version. */
Rows *clocks_read_successions(Warehouse *warehouse, const Timeline *timeline,
                              GError **error) MUST_CHECK;

/* A start or an end, fit to be compared with one of the other. */
bool clocks_parse(const Timeline *timeline, const char *text, Moment *at);

/* Whether a start begins a day on the clock of the ends. */
bool clocks_is_midnight(const Timeline *timeline, const Stamp *start);

/* On alias t: valid_from is another time than loaded_at. The caller frees it. */
char *clocks_start_differs(Warehouse *warehouse, Timeline *timeline, GError **error) MUST_CHECK;
