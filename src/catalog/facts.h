/* What the engine's catalog says of one table beyond its columns. */
#pragma once

#include "catalog/warehouse.h"

/* A foreign key that points at the table. */
typedef struct {
    const Table *from;  /* NULL when the catalog does not show it */
    GPtrArray *columns; /* of `from` */
    GPtrArray *parent_columns;
    bool cascades;
} Reference;

typedef struct {
    GPtrArray *indexes;    /* of Index */
    GPtrArray *key;        /* of Column: the primary key or its like; empty when there is none */
    GPtrArray *references; /* of Reference */
    Rows *triggers;        /* name, and the verbs that fire it */
    Rows *traits;          /* kind, detail */
} Facts;

/* Read once for each catalog. The warehouse owns the result. */
const Facts *facts_get(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* A detail of NULL matches any. */
bool facts_have(const Facts *facts, const char *trait, const char *detail);

/* The table's indexes, the primary key first. The caller unrefs the array. */
typedef struct {
    GPtrArray *columns; /* NULL for an expression */
    bool unique;
    bool filtered;
} Index;
GPtrArray *facts_indexes(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;

/* Whether one of them finds any row by this column. */
bool indexes_lead_with(const GPtrArray *indexes, const Column *column);
