#pragma once

#include "engine/fixture.h"

void earlier_add(Suite *suite);
void guards_add(Suite *suite);
void page_add(Suite *suite);
void saved_add(Suite *suite);
