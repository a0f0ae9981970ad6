/* Which job the worker runs: first what the user asked for, then what the panes in view need. */
#pragma once

#include "tui/console.h"

/* Takes the job. */
void schedule_ask(Console *console, Job *job);

/* Hands the worker's replies to their jobs. */
void schedule_collect(Console *console);

/* Starts the most urgent job, and displaces a lesser one for it. */
void schedule_next(Console *console);

/* The job that the status line shows and Esc cancels, or NULL. Brief reads go unmentioned. */
const Job *schedule_noticeable(const Console *console);

/* NULL unless a job that the user asked for is running or waiting. */
const char *schedule_why_busy(const Console *console);

void schedule_cancel(Console *console);
