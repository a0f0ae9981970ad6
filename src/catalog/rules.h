/* Turns the config's rules into layouts. */
#pragma once

#include "catalog/catalog.h"
#include "config/config.h"

/* The first rule that matches a table describes it, or adds to what a loader found. */
void rules_apply(Catalog *catalog, const Profile *profile);

/* A warning for each rule that matches no table. The caller unrefs the array. */
GPtrArray *rules_unused(const Catalog *catalog, const Profile *profile);

/*
 * The layout that the table would have with these settings too: pairs of name and value. It has no
 * bookkeeping, as it is only for the tests of a layout. The caller frees it.
 */
struct Layout *rules_try(const Table *table, const GPtrArray *settings);
