/* Archiving purges old rows from a history table, and no rollback can bring those back. */
#pragma once

#include "plan/plan.h"

/* Adds the blocker history-gone where a purge may have taken rows of the load to keep. */
bool yres_check_archive(Warehouse *warehouse, Plan *plan, const Target *target,
                        GError **error) MUST_CHECK;
