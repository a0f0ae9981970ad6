/* What a reopened row gets in its end column and its flag. */
#pragma once

#include "catalog/layout.h"
#include "loads/timeline.h"

/* Whether this end is the one that the table's rule gives as `open`. */
bool marker_is_stated(const Layout *layout, const char *end);

/* Takes the closed rows' flags, as Markers, and warns where flag and end disagree. */
void markers_note_closed(Timeline *timeline, const GPtrArray *closed_flags);

/* Leaves the markers that agree with the rule, makes one if none is left, or blocks. */
void markers_settle(Timeline *timeline);

/* The marker that was in use at that load (the newest for NULL). NULL when none is known. */
const Marker *marker_at(const Timeline *timeline, const Load *load);
