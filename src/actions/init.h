/* `init`: a config for a warehouse, of nothing but what has passed its tests there. */
#pragma once

#include "catalog/warehouse.h"

typedef struct {
    char *name;
    const char *evidence; /* of its way back, as in JSON; NULL where it needs a checkpoint */
} InitTable;

typedef struct {
    char *config;      /* in English, like a script */
    GPtrArray *tables; /* of InitTable: all but the loaders' own and those that it excludes */
    char *count;       /* how many have a way back, in the user's language */
} Init;

/*
 * Reads on a connection of its own, without the config's rules, and writes nothing. With a URL, the
 * config has a profile for it.
 */
Init *init_read(const Warehouse *warehouse, const char *url, GError **error) MUST_CHECK;
void init_free(Init *init);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Init, init_free)
