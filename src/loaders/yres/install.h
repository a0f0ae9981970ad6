/* `install`: what is missing of the bookkeeping tables and the procedures. */
#pragma once

#include "plan/plan.h"

bool yres_install(Warehouse *warehouse, Plan *plan, GError **error);
