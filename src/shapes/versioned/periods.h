/* Whether a table's periods are those of its loads, as the versions of each key show. */
#pragma once

#include "shapes/sample.h"

/* Adds a blocker for the first thing that speaks against the cut. */
bool periods_test(const Sample *sample, GPtrArray *checks, GError **error) MUST_CHECK;

/* Blocks where a version without a real start may have come with a removed load. */
bool periods_test_members(const Sample *sample, GPtrArray *checks, GError **error) MUST_CHECK;
