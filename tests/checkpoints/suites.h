/* What the tests of checkpoints share. Most are about the table mart.item. */
#pragma once

#include "engine/fixture.h"

#define ITEM LIST("mart.item")
#define LAST(count) REQUEST(ACTION_ROLLBACK, .tables = ITEM, .last = (count))
#define TO(load) REQUEST(ACTION_ROLLBACK, .tables = ITEM, .to = TEXT(load))
#define BACKOUT(id, ...) REQUEST(ACTION_BACKOUT, .tables = ITEM, .load = TEXT(id), __VA_ARGS__)

/* Makes mart.item (id, name, price) with the rows 1|a|10, 2|b|20 and 3|c|30. */
Fixture *items_new(void);
#define FIRST_ITEMS "1|a|10\n2|b|20\n3|c|30\n"

/* Runs SQL unless that is NULL, and takes a checkpoint of every table in the schema mart. */
void load_and_checkpoint(Fixture *fixture, const char *sql);

/* The table's loads, newest first, as "c2 1/0/2": inserted, changed, deleted. "-" is crossed out.
 */
void expect_loads(Fixture *fixture, const char *table, const char *expected);

/* Every table in the schema mart. The caller frees it. */
char *dump_mart(Fixture *fixture);

/* The request leaves the mart as `right` has it. Its undo is exact, and so is the undo of that. */
void expect_round_trip(Fixture *fixture, const Request *request, const char *right);

void backout_add(Suite *suite);
void constraints_add(Suite *suite);
void model_add(Suite *suite);
void past_add(Suite *suite);
void restoring_add(Suite *suite);
void taking_add(Suite *suite);
