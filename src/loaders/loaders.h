/* The list of loaders. */
#pragma once

#include "plan/loader.h"

/* For WarehouseOptions: every loader, in the order in which they claim tables. */
extern const Loader *const loaders_all[];
