/* The sample warehouse, made by running four weeks of nightly loads. Only its dates vary. */
#pragma once

#include "db/db.h"

/* Fills an empty SQLite database. */
bool sample_build(Db *db, GError **error) MUST_CHECK;

/* Whether sample_build() made this database. */
bool sample_is_ours(Db *db);

/* Loads one cycle's input file into a batch table of the sample, and counts its rows. */
bool sample_load_cycle(Db *db, const char *table, const char *load, const char *run,
                       const char *cycle, gint64 *rows, GError **error) MUST_CHECK;
