/* The loads of a versioned table are its starts and its ends, as a load may only close rows. */
#pragma once

#include "catalog/warehouse.h"
#include "shapes/scan.h"

bool stamps_scan(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error) MUST_CHECK;
