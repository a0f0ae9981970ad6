/* Draws the whole screen anew: the banner, the panes in view, the status line and the key bar. */
#pragma once

#include "tui/console.h"

void screen_draw(Console *console);
