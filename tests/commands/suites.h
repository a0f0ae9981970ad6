/* Each adds its tests to the suite. */
#pragma once

#include "commands/shop.h"

void backout_add(Suite *suite);
void branches_add(Suite *suite);
void guard_add_tests(Suite *suite);
void rebuilds_add(Suite *suite);
void repeat_add(Suite *suite);
void runs_add(Suite *suite);
