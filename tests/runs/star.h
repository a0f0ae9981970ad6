/*
 * A star without foreign keys, and its batch log. Run N is on N March, from 02:00 to 02:10. It
 * changes a customer and adds one, adds sales by its id and stock by its time, and changes a
 * product if N is odd.
 */
#pragma once

#include "engine/fixture.h"

/* The manual's recipe for a batch table. */
#define STAR_RUNS(more)                                                                            \
    "runs = { table = \"etl.batch_log\"; id = \"batch_id\"; started = \"started_at\";"             \
    " finished = \"finished_at\"; status = \"status\"; succeeded = [\"OK\"];"                      \
    " running = [\"RUNNING\"]; " more " };"
#define STAR_MARKS STAR_RUNS("rolled_back = \"ROLLED BACK\";")
#define STAR_TABLES                                                                                \
    "tables = ({ match = \"dim.*\"; valid_from = \"valid_from\"; valid_to = \"valid_to\";"         \
    " key = \"{table}_id\"; }, { match = \"fact.sale\"; load = \"batch_id\"; },"                   \
    " { match = \"fact.stock\"; load = \"loaded_at\"; });"

#define RUN(id, ...) REQUEST(ACTION_ROLLBACK, .run = TEXT(id), __VA_ARGS__)
#define TO_RUN(id, ...) REQUEST(ACTION_ROLLBACK, .to_run = TEXT(id), __VA_ARGS__)
#define LAST(table, ...) REQUEST(ACTION_ROLLBACK, .tables = LIST(table), .last = 1, __VA_ARGS__)

/* After this many runs, with the config STAR_MARKS STAR_TABLES. */
Fixture *star_new(int runs);
void star_run(Fixture *fixture, int run);

/* The rows of these tables, and of the four that the runs load. The caller frees it. */
char *dump_tables(Fixture *fixture, GStrv tables);
char *star_rows(Fixture *fixture);
void star_expect_rows(Fixture *fixture, const char *rows);

/* As "OK\nOK", oldest first. */
void star_expect_statuses(Fixture *fixture, const char *statuses);

/* The labels of a plan's tables, as "dim.customer fact.sale". */
void expect_targets(const Plan *plan, const char *labels);

/* Some warning of this name has these words. */
void expect_some_warning(const GPtrArray *checks, const char *name, const char *words);
