/*
 * A small warehouse with one table of each kind, for the tests of faults, workflows and the
 * journal.
 *
 *   dim.customer  versioned, loaded on DAY_1, DAY_2 and DAY_3; with etl.marks and etl.surrogates
 *   fact.sale     batches 1 (run a), 2 and 3 (run b, cycles 1 and 2) and 4 (run c); pending 0
 *   fact.refund   no key, and identical rows; batches 1 (run a) and 2 (run b, cycle 1); pending 0
 */
#pragma once

#include "engine/fixture.h"

#define DAY_1 "2024-03-01 02:00:00"
#define DAY_2 "2024-03-02 02:00:00"
#define DAY_3 "2024-03-03 02:00:00"
#define DAY_4 "2024-03-04 02:00:00"

#define CUSTOMER LIST("dim.customer")
#define SALE LIST("fact.sale")
#define FACTS LIST("fact.*")
#define LAST_CUSTOMER_LOAD REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 1)

/* A fixture with the tables and their rules. fact.sale's reload command does nothing. */
Fixture *shop_new(void);

/* Sets the rules again, with `script` as the shell line that reloads fact.sale. */
void shop_set_reload(Fixture *fixture, const char *script);

/* Drops every table, the journal's too, and makes the shop's again. Old plans apply once more. */
void shop_rebuild(Fixture *fixture);

/* What dim.customer's loader does on DAY_4, through `db`. */
void shop_load_day_4(Fixture *fixture, Db *db);

/* The rows of all its tables, and the names of the undo copies. The caller frees them. */
char *shop_rows(Fixture *fixture);
char *shop_copies(Fixture *fixture);
void shop_expect_rows(Fixture *fixture, const char *what, const char *rows);

/* Undoes the newest action, which must bring `rows` back. */
void shop_expect_undo(Fixture *fixture, const char *rows);

/* A table's loads, newest first, as "4, 3 undone, 2 incomplete, 1". Times are cut to the day. */
void shop_expect_loads(Fixture *fixture, const char *table, const char *expected);
