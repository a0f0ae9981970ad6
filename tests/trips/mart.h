/* A warehouse of any number of tables, each with three nightly loads on 1 to 3 March 2026. */
#pragma once

#include "engine/fixture.h"

typedef enum {
    MART_STAR, /* the dimensions mart.d0, d2..., the facts f0, f2... that point at them, a log */
    MART_YRES, /* ODS.Customer and ODS.t1, t2..., with watermarks, surrogate keys and Yres's log */
    MART_KINDS,
} MartKind;

Fixture *mart_new(MartKind kind, int tables);

/* Adds the tables from `first` to below `end`. In a star, both are even. */
void mart_grow(Fixture *fixture, MartKind kind, int first, int end);

/* A pattern for all its tables, and the id of the third run. */
const char *mart_tables(MartKind kind);
const char *mart_last_run(MartKind kind);
