/*
 * Columns outside the layout that remember a load by its number or its time: witnesses, and audit
 * columns. A rollback never writes them, so they must agree with it as they are.
 */
#pragma once

#include "shapes/sample.h"

/* Adds a blocker if the nth of the sample's columns shows the cut to be wrong. */
bool traces_test(const Sample *sample, guint nth, GPtrArray *checks, GError **error) MUST_CHECK;
