/* Yres's audit trail: DeletedLoads, Config.ProcessLog, and failures in the monitor. */
#pragma once

#include "plan/loader.h"

extern const Audit yres_audit;
