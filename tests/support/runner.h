/* What every test program's main() uses. */
#pragma once

#include <check.h>
#include <glib.h>

/* Counts tests that cannot run here, and prints why. Call it before runner_run(). */
void runner_skip(int tests, const char *reason);

/* Adds test for each _i below repeats or, given a reason, skips that many. */
void runner_add(TCase *group, const TTest *test, int repeats, const char *skip_reason);

/* A new case in suite, with a timeout that allows for sanitizers on a busy machine. */
TCase *runner_case(Suite *suite, const char *name);

/*
 * Runs and frees the suites, up to a NULL. It ends with the line "N passed, N failed, N skipped",
 * which ./dev adds up, and returns the exit status that automake expects.
 */
int runner_run(Suite *suite, ...) G_GNUC_NULL_TERMINATED;

/* A path in a folder of the running test's own, which the runner removes. The caller frees it. */
char *runner_path(const char *name);

/* A path that is the same for all tests of the program, for what is slow to make. */
char *runner_shared_path(const char *name);

/* As runner_path(), after writing the file. length is -1 for text. */
char *runner_write(const char *name, const char *bytes, gssize length);
