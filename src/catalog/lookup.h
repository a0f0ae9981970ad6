/* Table names as people type them. */
#pragma once

#include "catalog/warehouse.h"

/*
 * Takes [schema].[table], "schema"."table", any letter case, or a bare name that is unique, on the
 * chosen branch. The table may have no layout. An error suggests the nearest name.
 */
const Table *lookup_table(const Warehouse *warehouse, const char *typed, GError **error) MUST_CHECK;

/* Names and patterns (* and ?) as an array of const Table without repeats; the caller unrefs it. */
GPtrArray *lookup_tables(const Warehouse *warehouse, const char *const *typed,
                         GError **error) MUST_CHECK;

/* The same, where a pattern takes tables without loads too. */
GPtrArray *lookup_any_tables(const Warehouse *warehouse, const char *const *typed,
                             GError **error) MUST_CHECK;

/* Splits a typed name. *schema is NULL for a bare one. The caller frees both. */
void lookup_split(const char *typed, char **schema, char **name);

/* The table that a setting names, in any such spelling; or NULL. */
Table *lookup_written(const Catalog *catalog, const char *written);

/* Whether a setting's name or pattern stands for the table, on whichever branch that is. */
bool lookup_matches(const Profile *profile, const char *pattern, const Table *table);

/* Fills the catalog's `listed`, and marks the tables that only the branch's fallback has. */
void lookup_list(Catalog *catalog, const Profile *profile, const Branch *branch);

/* The schema that a branch's schema stands in for; else the schema itself. */
const char *lookup_home_schema(const Profile *profile, const char *schema);

/* What stands in for `other` (or NULL) on the branch that `table` is on; else `other` itself. */
const Table *lookup_beside(const Catalog *catalog, const Profile *profile, const Table *table,
                           const Table *other);
