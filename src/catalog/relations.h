/* The config's relations, which stand for the foreign keys that a warehouse does without. */
#pragma once

#include "catalog/catalog.h"
#include "config/config.h"

/* The tables that point at `parent` by this relation, if any. The caller unrefs the array. */
GPtrArray *relations_children(const Catalog *catalog, const Profile *profile,
                              const Relation *relation, const Table *parent);

/* Blocks each table that a relation is to protect, and cannot, as it names what is not there. */
void relations_check(const Catalog *catalog, const Profile *profile);

/* Adds a warning for each relation whose parent does not exist. */
void relations_warn_unused(const Catalog *catalog, const Profile *profile, GPtrArray *checks);
