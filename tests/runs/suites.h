/* Each adds its tests to the suite. */
#pragma once

#include "runs/star.h"

void doubts_add(Suite *suite);
void init_add(Suite *suite);
void large_add(Suite *suite);
void lineage_add(Suite *suite);
void log_add(Suite *suite);
void settings_add(Suite *suite);
void whole_add(Suite *suite);
