#pragma once

#include "engine/fixture.h"

void batches_add(Suite *suite);
void cache_add(Suite *suite);
