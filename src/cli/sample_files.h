/* The sample warehouse's two files: the database, and the config beside it. */
#pragma once

#include "db/db.h"

/* Makes whichever of the two is missing. It never replaces a file. */
bool sample_files_ensure(const char *path, const char *config, bool *created,
                         GError **error) MUST_CHECK;

/* Refuses a file that is not a sample warehouse. */
Db *sample_files_open(const char *path, bool read_only, GError **error) MUST_CHECK;
