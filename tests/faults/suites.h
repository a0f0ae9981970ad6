/* Each adds its tests to the suite. */
#pragma once

#include "faults/stall.h"

void checkpoints_add(Suite *suite);
void deaths_add(Suite *suite);
void disk_add(Suite *suite);
void hosts_add(Suite *suite);
void link_add(Suite *suite);
void pooler_add(Suite *suite);
void rivals_add(Suite *suite);
void wide_add(Suite *suite);
