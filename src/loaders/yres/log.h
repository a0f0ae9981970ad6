/* Yres's run log: LoadLog, LS_Pipeline and LS_Trans, whichever exist. */
#pragma once

#include "plan/loader.h"

extern const RunLog yres_log;

/* When the table was last archived, if any log says so. */
bool yres_last_archiving(Warehouse *warehouse, const Timeline *timeline, bool *logged, Moment *last,
                         GError **error) MUST_CHECK;
