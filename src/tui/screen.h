/* Which panes are in view, and where. */
#pragma once

#include "tui/console.h"

enum { MOST_PANES = 3 };

/* In the order that Tab visits them. */
typedef struct {
    int count;
    PaneId panes[MOST_PANES];
} Arrangement;

/* The panes that go with the focused one, even while that is maximised. */
Arrangement screen_neighbours(const Console *console);
Arrangement screen_panes(const Console *console);

void screen_draw(Console *console);

/* False while the screen says only that it is too small. */
bool screen_is_usable(void);
