/* A bar chart of the rows that each load wrote or closed, oldest on the left. */
#pragma once

#include "tui/draft.h"

/* A caption, the bars, and a line that points at the selected load. `draft` may be NULL. */
void chart_draw(Rect area, const Timeline *timeline, gint64 peak, int selected, const Draft *draft);

/* A bar for each count, at the right of `width` cells. A negative count is a load that is missing.
 */
char *chart_sparkline(const gint64 *counts, int count, int width);
