/* Runs shell lines in a home of the test's own, with the built loadrewind on the PATH. */
#pragma once

#include <jansson.h>

#include "cli/suites.h"

/* It lasts until the next line has run. */
typedef struct {
    char *out;
    char *err;
    json_t *json; /* NULL unless stdout is one JSON object and nothing else */
} Outcome;

/* A case whose tests start in an empty home. */
TCase *program_case(Suite *suite, const char *name);

/*
 * Makes w.db, and a config whose only profile opens it. dim.Customer is versioned, with loads on
 * 1, 2 and 3 March 2024 and 5 rows. fact.Orders has the batches 1 and 2, 3 rows, and pending 0.
 */
void program_warehouse(void);

/* Leaves demo.db and demo.db.conf as `loadrewind demo demo.db` does. They are made only once. */
void program_demo(void);

/* Runs a line, which must exit with `status`. */
const Outcome *program_run(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same on a terminal, where `keys` are typed once `prompt` shows. All output is in `out`. */
const Outcome *program_converse(int status, const char *line, const char *prompt, const char *keys);

/* A file of the source tree. The caller frees the path. */
char *program_source(const char *name);

void expect_has(const char *text, const char *words);
void expect_lacks(const char *text, const char *words);

/* The value at a path such as "tables.0.name", which must exist. */
const json_t *outcome_value(const Outcome *outcome, const char *path);

/* expected is JSON, with ' for ". */
void expect_json(const Outcome *outcome, const char *path, const char *expected);

/* Runs SQL on a SQLite file; `expected` is as for expect_rows(). */
void expect_sql(const char *file, const char *sql, const char *expected);
