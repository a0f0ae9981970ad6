/*
 * The sample warehouse, made by running four weeks of nightly loads, and the config beside it. Only
 * its dates vary.
 */
#pragma once

#include "db/db.h"

/* Loads one cycle's input file into a batch table of the sample, and counts its rows. */
bool sample_load_cycle(Db *db, const char *table, const char *load, const char *run,
                       const char *cycle, gint64 *rows, GError **error) MUST_CHECK;

/* Makes whichever of the two is missing. It never replaces a file. */
bool sample_files_ensure(const char *path, const char *config, bool *created,
                         GError **error) MUST_CHECK;

/* Refuses a file that is not a sample warehouse. */
Db *sample_files_open(const char *path, bool read_only, GError **error) MUST_CHECK;
