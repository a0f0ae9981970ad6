#pragma once

#include "engine/sample.h"

void findings_add(Suite *suite);
void loaders_add(Suite *suite);
void warehouses_add(Suite *suite);

/* The rule that a blocker of the plan advises, as fixture_rules() takes it; else NULL. */
char *advised_rule(const Plan *plan);
