/* Gives FreeTDS an address's settings for one login, and shuts the user's own out. */
#pragma once

#include "db/db.h"

/* ct-lib and db-lib report each second of silence as this error, which is when a cancel is seen. */
enum { FREETDS_TIMEOUT = 20003, FREETDS_TIMEOUT_SECONDS = 1 };

/* Descriptors, or -1. */
typedef struct {
    int config; /* a freetds.conf, whose one entry is named after the host */
    int certificates;
    int sources;  /* an odbc.ini, whose one data source names that entry */
    char *source; /* that source's name */
} FreetdsFiles;

#define FREETDS_NO_FILES                                                                           \
    {                                                                                              \
        -1, -1, -1, NULL                                                                           \
    }

bool freetds_write_files(FreetdsFiles *files, const Address *address, GError **error) MUST_CHECK;
void freetds_close_files(FreetdsFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FreetdsFiles, freetds_close_files)

/* The environment under which FreeTDS reads those files. */
GStrv freetds_environment(const FreetdsFiles *files);
