/* --method procedures: the warehouse's own spRollback or spReset does the work. */
#pragma once

#include "plan/executor.h"

extern const Executor yres_procedures;
