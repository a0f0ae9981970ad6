/* Columns outside the layout that mark each key's newest row, and that a rollback would leave
 * stale. */
#pragma once

#include "shapes/sample.h"

/* Adds a blocker if the nth of the sample's columns is one. */
bool flags_test(const Sample *sample, guint nth, GPtrArray *checks, GError **error) MUST_CHECK;
