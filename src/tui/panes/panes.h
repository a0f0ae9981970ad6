/* The panes. Only tui.c names them; the rest of the console reaches them by PaneId. */
#pragma once

#include "tui/console.h"

extern const Pane pane_tables, pane_loads, pane_details, pane_script, pane_rows, pane_checks,
    pane_depends, pane_log, pane_actions, pane_record, pane_jobs, pane_help, pane_runs, pane_run,
    pane_init, pane_past;
