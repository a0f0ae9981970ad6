/* The keys that only look around. Their arguments come from the key table. */
#pragma once

#include "tui/console.h"

void navigation_move(Console *console, int move);
void navigation_open(Console *console, int unused);
void navigation_step_pane(Console *console, int step);
void navigation_step_tab(Console *console, int step);
void navigation_show_tab(Console *console, int tab);
void navigation_maximise(Console *console, int unused);
void navigation_history(Console *console, int unused);
void navigation_help(Console *console, int unused);

void navigation_refresh(Console *console, int unused);
void navigation_repaint(Console *console, int unused);
void navigation_suspend(Console *console, int unused);
void navigation_back(Console *console, int unused);
void navigation_escape(Console *console, int unused);
void navigation_interrupt(Console *console, int unused);
void navigation_quit(Console *console, int unused);

/* Whether there is nothing left to go back from. */
bool navigation_is_at_top(const Console *console);
bool navigation_back_closes_plan(const Console *console);

const char *navigation_why_no_plan(const Console *console);
const char *navigation_why_no_open(const Console *console);
const char *navigation_why_no_refresh(const Console *console);
const char *navigation_why_no_suspend(const Console *console);
const char *navigation_why_no_back(const Console *console);
