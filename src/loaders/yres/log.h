/* Yres's run log: LoadLog, LS_Pipeline and LS_Trans, whichever exist. */
#pragma once

#include "plan/loader.h"

extern const RunLog yres_log;
