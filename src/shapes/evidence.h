/*
 * What a rollback rests on. A layout is a hypothesis: a few general tests look for what speaks
 * against it, and the rest is said as assumptions. No test makes a plan write another column.
 */
#pragma once

#include "catalog/warehouse.h"
#include "shapes/cut.h"

/* Adds a blocker for what speaks against removing the table's newest loads at this cut. */
bool evidence_test(Warehouse *warehouse, const Cut *cut, GPtrArray *checks,
                   GError **error) MUST_CHECK;

/* The same for the newest load alone. */
bool evidence_test_newest(Warehouse *warehouse, const Timeline *timeline, GPtrArray *checks,
                          GError **error) MUST_CHECK;

/* Of Phrase: what no test can show. `kept` is NULL for the load before the newest. */
GPtrArray *evidence_assumes(const Timeline *timeline, const Load *kept);
