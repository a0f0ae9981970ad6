/* A bar chart of the rows that each load wrote or closed, oldest on the left. */
#pragma once

#include "tui/draft.h"

/* The rows that fill a bar. The first load, which brings everything, does not set the scale. */
gint64 chart_peak(const GPtrArray *loads);

/* A caption, the bars, and a line that points at the selected load. `draft` may be NULL. */
void chart_draw(Rect area, const History *history, gint64 peak, int selected, const Draft *draft);
