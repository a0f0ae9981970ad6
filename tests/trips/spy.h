/* Sees each request of a fixture's warehouse. */
#pragma once

#include "engine/fixture.h"

/* Opens the warehouse anew, with its batches or without. */
Warehouse *spy_on(Fixture *fixture, bool batches);

/* How many requests since the last call held these words, which may be "". */
int spy_take(const char *words);

/* Sets the flag just before the next request with these words is sent. */
void spy_cancel_at(const char *words, atomic_bool *cancel);
