/* A small Yres warehouse: three daily loads of ODS.Customer, with all of the bookkeeping. */
#pragma once

#include "engine/fixture.h"

#define CUSTOMER "ODS.Customer"
#define FIRST "2026-03-01 02:00:05"
#define SECOND "2026-03-02 02:00:05"
#define THIRD "2026-03-03 02:00:05"

#define ROLLBACK(...) REQUEST(ACTION_ROLLBACK, .tables = LIST(CUSTOMER), __VA_ARGS__)

Fixture *sample_new(void);

/* The same, with bookkeeping tables and procedures that `install` made. */
Fixture *sample_new_installed(void);

/* Replaces the installed procedures by those of the first release. */
void sample_install_first_edition(Fixture *fixture);

/* Makes Config.Settings, if need be, and adds a row to it. */
void sample_set(Fixture *fixture, const char *setting, const char *value);

/* The table, its keys and its watermark, as one text for the caller to free. */
char *sample_state(Fixture *fixture);
void sample_expect_state(Fixture *fixture, const char *state);

/* That text as it was after the second load. */
extern const char sample_after_second[];

/* A LoadLog row for a run of five minutes, on a day of March 2026. */
void sample_log(Fixture *fixture, int day, const char *type, const char *status);

void monitor_add(Suite *suite);
void checks_add_tests(Suite *suite);
void audit_add(Suite *suite);
void install_add(Suite *suite);
void procedures_add(Suite *suite);
void settings_add(Suite *suite);
void steps_add(Suite *suite);
