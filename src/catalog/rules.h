/* Turns the config's rules into layouts. */
#pragma once

#include "catalog/warehouse.h"

/* Marks the tables that the config excludes, before any loader claims them. */
void rules_exclude(Catalog *catalog, const Profile *profile);

/* The first rule that matches a table describes it, or adds to what a loader found. */
void rules_apply(Catalog *catalog, const Profile *profile);

/* Gives a table that has checkpoints, or is about to, a layout with loads. */
void rules_cover(const Catalog *catalog, const Profile *profile, Table *table);

/* Gives each layout whose rule says key = "{unique}" the key that the table's indexes show. */
bool rules_read_keys(Warehouse *warehouse, Catalog *catalog, GError **error) MUST_CHECK;

/* That key, of Column; empty where the indexes show none, or several. The caller unrefs it. */
GPtrArray *rules_key_in(const struct Layout *layout, const GPtrArray *indexes);

/* A warning for each rule that matches no table. The caller unrefs the array. */
GPtrArray *rules_unused(const Catalog *catalog, const Profile *profile);

/*
 * The layout that the table would have with these settings too: pairs of name and value. It has no
 * bookkeeping, as it is only for the tests of a layout. The caller frees it.
 */
struct Layout *rules_try(const Table *table, const GPtrArray *settings);
