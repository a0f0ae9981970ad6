/* Tables on which the obvious plan would be wrong without a word. */
#pragma once

#include "engine/fixture.h"

#define TABLE "dim.t"
#define BATCH "load = \"job\";"
#define ROLLBACK(...) REQUEST(ACTION_ROLLBACK, .tables = LIST(TABLE), __VA_ARGS__)

/* dim.t with these columns and VALUES, and a rule with these settings. */
Fixture *edges_table(const char *columns, const char *values, const char *settings);

void limits_add(Suite *suite);
void recent_add(Suite *suite);
void reports_add(Suite *suite);
void stamps_add(Suite *suite);
void state_add(Suite *suite);
