/* One scan of a large table finds the rows of both the deletion and the reopening. */
#pragma once

#include "script/way.h"

extern const Way way_gather;
