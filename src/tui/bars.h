/* The lines above and below the panes. */
#pragma once

#include "tui/console.h"

void bars_draw_banner(const Console *console, Rect screen);

/* Returns the rows that it took: one, or more for a long message. */
int bars_draw_status(const Console *console, Rect screen);

void bars_draw_keys(const Console *console, Rect screen);
