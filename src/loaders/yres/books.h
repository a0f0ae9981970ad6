/* Yres's bookkeeping tables, and how they name a history table. */
#pragma once

#include "catalog/catalog.h"

#define YRES_SCHEMA "LoadManagement"

/* The bookkeeping tables. Each may be NULL. */
typedef struct {
    const Table *used_tables;
    const Table *surrogate_keys;
    const Table *load_log;
    const Table *deleted_loads;
    const Table *pipelines;
    const Table *steps;
    const Table *process_log;
    const Table *settings;
} YresBooks;

/* How a table is archived. */
typedef struct {
    bool on;
    bool closed_only;        /* it purges the versions that ended longer ago than the retention */
    int years, months, days; /* that retention; all 0 where it is unknown */
} YresArchive;

/* What Yres knows of one of its history tables. */
typedef struct {
    const char *load_type; /* as UsedTables has it; "" when blank, and NULL without a row there */
    bool namesake;         /* Yres means another table by this one's bare name */
    bool shares_name;      /* it may mean this one or another */
    bool has_twin;         /* another schema has a table like it, of the same name */
    bool told_by_settings; /* SchemaHIS or UsedTables says which schema that name means */
    bool entered;          /* an active row of UsedTables is about it */
    YresArchive archive;
} YresTable;

/* NULL for a table that Yres did not recognise. */
YresTable *yres_table(const Table *table);

YresBooks yres_books(const Catalog *catalog);

/* On alias t: `column` of a bookkeeping table names this history table. NULL without the column. */
char *yres_names_table(const Dialect *dialect, const Table *book, const char *column,
                       const Table *table);
