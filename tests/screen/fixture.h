/* The small warehouse that the screen tests work on. */
#pragma once

#include <check.h>

#include "support/expect.h"

/* A case whose tests start with the warehouse and its config, and end with tmux_finish(). */
TCase *fixture_case(Suite *suite, const char *name);

/* The test's own connection. */
Db *fixture_db(void);
void fixture_execute(const char *sql);

/* Rewrites the config, with another URL and more settings for its profile. */
void fixture_configure(const char *url, const char *settings);

/* ODS.Customer holds just what it did after its first, second or third load. */
void fixture_expect_customers(int load);

/* From the first screen: waits until every table is read, and moves the cursor to one. */
void fixture_select(const char *table);

/* From the first screen: opens a table's loads. */
void fixture_open(const char *table);

/* From the first screen: the plan that keeps the second load of ODS.Customer. */
void fixture_plan_rollback(void);

/* Presses a and types the confirmation; fixture_apply() also waits for success. */
void fixture_confirm(const char *confirmation);
void fixture_apply(const char *confirmation);
