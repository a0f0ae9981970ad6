/* The keys that build a plan. None of them changes the warehouse. */
#pragma once

#include "tui/console.h"

/* What a plan does with the selected load. */
typedef enum {
    BY_KEEPING,
    BY_REMOVING,
    BY_BACKOUT,
    BY_BACKOUT_KEEPING_SET,
    BY_REPEATING,
    BY_RUN,
} LoadUse;

void planning_by_load(Console *console, int use);
void planning_to_good_load(Console *console, int unused);
void planning_by_run(Console *console, int use);
void planning_by_table(Console *console, int action_kind);
void planning_undo(Console *console, int unused);
void planning_ask_time(Console *console, int unused);
void planning_ask_purge(Console *console, int unused);

/* These build the open plan again. */
void planning_ask_reason(Console *console, int unused);
void planning_accept(Console *console, int unused);
void planning_widen(Console *console, int unused);
void planning_rebuild(Console *console, int unused);

const char *planning_why_busy(const Console *console);
const char *planning_why_no_table(const Console *console);
const char *planning_why_no_load(const Console *console);
const char *planning_why_no_good_load(const Console *console);
const char *planning_why_no_run(const Console *console);
const char *planning_why_no_undo(const Console *console);
const char *planning_why_no_accept(const Console *console);
const char *planning_why_no_widen(const Console *console);
const char *planning_why_no_whole_run(const Console *console);
