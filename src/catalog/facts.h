/* What the engine's catalog says of one table beyond its columns. */
#pragma once

#include "catalog/warehouse.h"

/* A foreign key between the table and another. */
typedef struct {
    const Table *other; /* NULL when the catalog does not show it */
    GPtrArray *other_columns;
    GPtrArray *columns;
    bool cascades;
    bool defers; /* it can wait until the commit, and does nothing to the other table's rows */
    bool stated; /* by the config's relations, so several parent rows may hold one value */
    const Column *period; /* the one of `columns` that is a period, which parents must cover */
} Reference;

typedef struct {
    GPtrArray *indexes;    /* of Index */
    GPtrArray *key;        /* of Column: the primary key or its like; empty when there is none */
    GPtrArray *references; /* of Reference: those that point at the table */
    Rows *triggers;        /* name, and the verbs that fire it */
    Rows *traits;          /* kind, detail */
} Facts;

/* Read once for each catalog. The warehouse owns the result. */
const Facts *facts_get(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* A detail of NULL matches any. */
bool facts_have(const Facts *facts, const char *trait, const char *detail);

/* The detail of the first such trait, or NULL. */
const char *facts_detail(const Facts *facts, const char *trait);

/* The table's own foreign keys that some of its rows may break. The caller unrefs the array. */
GPtrArray *facts_loose_parents(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* All of them. */
GPtrArray *facts_parents(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/*
 * The value before the next one of the table's identity, for the caller to free. It stays NULL
 * where the counter is not the table's alone, or not this login's to set.
 */
bool facts_counter(Warehouse *warehouse, const Table *table, char **counter,
                   GError **error) MUST_CHECK;

char *facts_counter_query(const Dialect *dialect, const Table *table, const Facts *facts);

/* The table's indexes, the primary key first. The caller unrefs the array. */
typedef struct {
    GPtrArray *columns; /* NULL for an expression */
    bool unique;
    bool filtered;
    bool defers;
} Index;
GPtrArray *facts_indexes(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* Whether one of them finds any row by this column. */
bool indexes_lead_with(const GPtrArray *indexes, const Column *column);
