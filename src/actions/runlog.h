/*
 * The one reader of run logs: a loader's own, and the one that the `runs` setting describes. The
 * latter is read whole with each catalog, and every table that no loader logs takes its runs there.
 */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"

typedef enum {
    LOG_TARGET,
    LOG_TYPE,
    LOG_GROUP,
    LOG_ID,
    LOG_PLANNED,
    LOG_STARTED,
    LOG_FINISHED,
    LOG_STATUS,
    LOG_ERROR,
    LOG_COLUMNS,
} LogColumn;

/* The statuses that mean running, finish or not, where the setting lists none. */
GStrv runlog_running_words(void);

typedef struct {
    const Table *table;               /* NULL gives no runs */
    const char *columns[LOG_COLUMNS]; /* one that is NULL, or that the table lacks, reads as NULL */
    const RunsSetting *statuses;      /* what its statuses mean; NULL where they are plain words */
} LogFormat;

/*
 * Appends a Run for each row that meets `where`, on alias t; NULL is no row. Where the server
 * refuses, or a row cannot be placed in time, *doubt says so, unless that is NULL.
 */
bool runlog_read(Warehouse *warehouse, const LogFormat *format, const char *where, GPtrArray *runs,
                 Phrase **doubt, GError **error) MUST_CHECK;

/* Finds the table of the `runs` setting, so that no loader takes it for a history table. */
void runlog_claim(Catalog *catalog, const Profile *profile);

/* Once the layouts are known: fills the catalog's `runs`, and each table's `latest`. */
bool runlog_survey(Warehouse *warehouse, Catalog *catalog, GError **error) MUST_CHECK;

/* Gives a scanned timeline that has no runs yet those of the setting, on its table's clock. */
void runlog_attach(const Warehouse *warehouse, Timeline *timeline);

/* Fails with ERROR_USAGE, and the cause, when the setting's log could not be read. */
bool runlog_is_sound(const Catalog *catalog, GError **error) MUST_CHECK;

/* All the rows of one run as one, or NULL. The caller frees this and the next. */
Run *runlog_find(const Catalog *catalog, const char *id);

/* A run of the log with its times on a table's clock. NULL gives NULL. */
Run *runlog_on_clock(const Warehouse *warehouse, const Timeline *timeline, const Run *run);
