/*
 * A warehouse's tables at one moment. Once survey_refresh() has returned it, a catalog never
 * changes, so any thread that holds a reference may read it.
 */
#pragma once

#include "base/checks.h"
#include "catalog/table.h"

#define JOURNAL_SCHEMA "loadrewind"

/* The sessions that may have committed writes which no table's revision shows yet. */
typedef enum { WRITERS_NONE, WRITERS_OURS, WRITERS_ANY } Writers;

typedef struct {
    const Dialect *dialect;
    GPtrArray *tables;    /* of Table: all of them */
    GPtrArray *listed;    /* of Table: those with a layout, on the chosen branch, by name */
    GPtrArray *latest;    /* owns the tables' `latest` */
    GPtrArray *runs;      /* of Run, oldest first: the log of the `runs` setting */
    Phrase *runs_doubt;   /* why that could not be read, or NULL */
    const Table *run_log; /* where it is, or NULL */
    Table *run_view;      /* owns run_log where that is a view or a query */
    GHashTable *index;
    GStringChunk *text;
    char *revision; /* differs from the last catalog's when the journal's actions do */
    char *moment;   /* differs when anything was committed on the server; or NULL */
    Writers writers;
} Catalog;

Catalog *catalog_read(Db *db, const Dialect *dialect, GError **error) MUST_CHECK;

/* Fills in `moment`, `writers` and each table's revision. After a failure no revision is sure. */
bool catalog_read_revisions(Catalog *catalog, Db *db, GError **error) MUST_CHECK;

Catalog *catalog_ref(Catalog *catalog);
void catalog_unref(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_unref)

/* Adds a table without columns: one that a loader knows of and the database does not hold. */
Table *catalog_add(Catalog *catalog, const char *schema, const char *name);

/* Where there are no schemas, takes "ODS." off the front of *name. The caller frees the schema. */
char *catalog_split(const Dialect *dialect, const char *schema, const char **name);

/* The tables that a name may mean; in any schema for NULL. The caller unrefs the array. */
GPtrArray *catalog_candidates(const Catalog *catalog, const char *schema, const char *name);

/* The exact spelling if there is one, else any letter case. NULL when there is none. */
Table *catalog_table(const Catalog *catalog, const char *schema, const char *name);

/* "schema.name", else a bare name in home_schema, else a bare name that is unique. */
Table *catalog_named(const Catalog *catalog, const char *label, const char *home_schema);
