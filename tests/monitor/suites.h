#pragma once

#include "engine/fixture.h"

void engines_add(Suite *suite);
void findings_tests_add(Suite *suite);
void locks_add(Suite *suite);
