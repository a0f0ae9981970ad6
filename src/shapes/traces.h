/*
 * Columns outside the layout that remember a load: its number or time, or a flag on each key's
 * newest row. A rollback never writes them, so they must agree with it as they are.
 */
#pragma once

#include "shapes/sample.h"

/* Adds a blocker for the first column that shows the cut to be wrong, and one for a flag. */
bool traces_test(const Sample *sample, GPtrArray *checks, GError **error) MUST_CHECK;
