/* When most rows go and no copy of them is wanted, it is quicker to keep the rest and truncate. */
#pragma once

#include "script/way.h"

extern const Way way_rebuild;
