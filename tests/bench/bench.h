/* The benchmark. Its cases are Check tests, whose assertions compare results and never times. */
#pragma once

#include "engine/fixture.h"

/*
 * A dimension that a rule describes, with a key. The first load brings every key. Each later load
 * gives per_load of them, which lie all over the table, their next version.
 */
typedef struct {
    int rows;
    int versions; /* of each key */
    int per_load;
    bool indexed; /* on both stamps and the key */
} Size;

#define BENCH_TABLE "dim.bench"

void table_create(Fixture *fixture, Size size);
int table_loads(Size size);

/* The table `numbers`, whose column k runs from 0 to below count. */
void table_create_numbers(Fixture *fixture, int count);

/* Notes what the loads after this stamp did, and does it again. */
void table_note_loads(Fixture *fixture, const char *kept);
void table_reload(Fixture *fixture, bool afresh); /* where they touched every row */

/* The stamp of a load, counted from 0. The caller frees it. */
char *table_stamp(Size size, int load);

/* Sums over the table. The caller frees it. */
char *table_checksum(Fixture *fixture);

/* Runs the real program, and gives its seconds and its peak memory. */
typedef struct {
    double seconds;
    double megabytes;
} Usage;
Usage bench_program(const Fixture *fixture, const char *const *arguments);

/* The same for the console, until it shows these words. */
Usage bench_console(const Fixture *fixture, const char *awaited);

/* With this exit status, or with any for -1. */
Usage bench_program_exiting(const Fixture *fixture, const char *const *arguments, int code);

/* Times SQL that commits as durably as the program does, which a fixture does not. */
double bench_sql(Fixture *fixture, const char *sql);

double bench_seconds_since(gint64 start);
void bench_report(const Fixture *fixture, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The row counts from the command line. */
extern GArray *bench_rows;

void rollback_add(Suite *suite);
void browsing_add(Suite *suite);
void growth_add(Suite *suite);
void checkpoints_add(Suite *suite);
void trips_add(Suite *suite);
