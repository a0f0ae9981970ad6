/* One table and its columns. It belongs to a catalog. */
#pragma once

#include "sql/dialect.h"

typedef struct Table {
    const char *schema; /* "" for none */
    const char *name;
    const char *label; /* "ODS.Customer" */
    const char *sql;   /* quoted */
    GPtrArray *columns;
    gint64 estimate;        /* rows, by the engine's statistics; -1 when it has none */
    const char *revision;   /* changes when the engine has seen the table written to; or "" */
    bool has_sure_revision; /* it sees every write sooner or later, and we see every row */
    bool temporal;
    struct Layout *layout;    /* NULL when nothing recognises the table */
    const struct Run *latest; /* its newest logged run, or NULL */
    GPtrArray *states;        /* NULL without checkpoints: see journal/states.h */
    bool internal;            /* the journal's, or a loader's own bookkeeping */
    bool excluded;            /* by the config; it is internal too */
    bool on_fallback;         /* not on the chosen branch */
} Table;

const Column *table_column(const Table *table, const char *name);

/* The columns that are copied and written back. The caller unrefs the array. */
GPtrArray *table_stored_columns(const Table *table);

const Column *table_identity(const Table *table);

/* Refuses a table whose name, or a column's, no quoting makes safe in a script. */
bool table_check_names(const Table *table, GError **error);

/* Its name without a prefix that says what kind it is: "customer" of dim_customer. */
const char *table_subject(const Table *table);

/* Fills a template with the table's names, and one more place unless that is NULL. */
char *table_fill(const Dialect *dialect, const Table *table, const char *template,
                 const char *place, const char *value);

/* The same, as a line of a script. */
void table_append(GString *script, const Dialect *dialect, const Table *table, const char *template,
                  const char *place, const char *value);

/* By its rows, -1 for many. A smaller table's scan costs next to nothing, and its script stays
 * plain. */
bool table_is_slow_to_scan(gint64 rows);
