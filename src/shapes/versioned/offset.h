/* Finds ends that lie a fixed step before the next start, where no rule says so. */
#pragma once

#include "catalog/warehouse.h"
#include "shapes/scan.h"

/* The scan's tallies are sorted, and its ends are still as stored. */
bool offset_check(Warehouse *warehouse, Timeline *timeline, const Scan *scan,
                  GError **error) MUST_CHECK;
