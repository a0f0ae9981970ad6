/* `runs`: the warehouse's runs, from its logs and from the loads of all its tables. */
#pragma once

#include "catalog/warehouse.h"
#include "loads/timeline.h"

/* What one run did to one table. */
typedef struct {
    const Table *table;
    gint64 inserted;
    gint64 closed;
    bool undone; /* all of it has been removed */
    bool shared; /* other runs may have written some of it */
} RunTable;

typedef struct {
    Run *run;          /* its id is what --run takes. It is `undone` if none of its loads is left */
    bool timed;        /* else nothing shows when it started */
    GPtrArray *tables; /* of RunTable: those that it changed */
    gint64 inserted;
    gint64 closed;
} RunReport;

/* A value, like a catalog. */
typedef struct {
    Catalog *catalog;
    GPtrArray *runs;   /* of RunReport, newest first */
    GPtrArray *checks; /* warnings of tables that could not be read */
    gint64 read_at;    /* on the monotonic clock, and how long that took */
    gint64 read_in;
} RunList;

/* Scans every table that can tell its runs. */
RunList *runs_read(Warehouse *warehouse, GError **error) MUST_CHECK;
void run_list_free(RunList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunList, run_list_free)

/* Its status, or that it was rolled back, in the user's language. */
const char *run_report_status(const RunReport *report);

/* Its start or its finish as text, or NULL. The caller frees it. */
char *run_report_time(const RunReport *report, bool finish);

/* In the user's language: what there is to say of a run's table, or NULL; why there are no runs. */
const char *run_table_note(const RunTable *part);
const char *runs_none(const RunList *list);

/* The older run to keep so that this one and later ones go. NULL where it can go alone, or must. */
const RunReport *runs_kept_before(const RunList *list, const RunReport *report);
