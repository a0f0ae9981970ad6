/* A small dimension after three loads, for tests that need any table at all. */
#pragma once

#include "engine/fixture.h"

#define CUSTOMER "dim.customer"
#define CUSTOMER_RULE(more)                                                                        \
    "{ match = \"dim.customer\"; valid_from = \"born\"; valid_to = \"died\"; key = "               \
    "[\"code\"]; " more " }"

#define LOAD_1 "2025-03-01 02:00:00.123456"
#define LOAD_2 "2025-03-02 02:00:00.5"
#define LOAD_3 "2025-03-03 02:00:00.25"
#define LOAD_4 "2025-03-04 02:00:00"

/* Dumps of id, code, name, born and died. */
extern const char sample_after_1[];
extern const char sample_after_2[];
extern const char sample_after_3[];

#define ROLLBACK_OF(table, ...) REQUEST(ACTION_ROLLBACK, .tables = LIST(table), __VA_ARGS__)
#define ROLLBACK(...) ROLLBACK_OF(CUSTOMER, __VA_ARGS__)
#define RESET_OF(...) REQUEST(ACTION_RESET, .tables = LIST(__VA_ARGS__))
#define UNDO REQUEST(ACTION_UNDO)

/* A fixture that holds the table and its rule. */
Fixture *sample_new(void);

/* Closes the key's current version at `stamp`, and with a name adds its successor. */
void sample_change(Fixture *fixture, const char *stamp, int code, const char *name);

/* The request leaves `table` as `dump`, and undo puts it back as it was. */
void expect_round_trip(Fixture *fixture, const Request *request, const char *table,
                       const char *dump);
