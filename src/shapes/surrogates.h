/* Removes the surrogate keys that the removed loads added. */
#pragma once

#include "plan/plan.h"
#include "shapes/cut.h"

/* No time tells these keys apart, so a key goes when only removed rows carry it. */
bool surrogates_go_by_rows(const Target *target, const Cut *cut);

/* Adds the change, or the blocker loader-state where it cannot be certain. */
bool surrogates_rewind(Warehouse *warehouse, Plan *plan, const Target *target, const Cut *cut,
                       GError **error) MUST_CHECK;

/* Adds that blocker if the table has surrogate keys, or an action has removed some. */
bool surrogates_doubt(Warehouse *warehouse, Plan *plan, const Target *target, const Phrase *doubt,
                      GError **error) MUST_CHECK;
