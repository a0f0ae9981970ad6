/* What a command works with: its arguments, its JSON object and, once it asks, a warehouse. */
#pragma once

#include <jansson.h>

#include "catalog/warehouse.h"
#include "cli/arguments.h"

struct Plan;

struct Context {
    const Arguments *arguments;
    json_t *report;      /* NULL without --json; main() prints it */
    bool report_is_open; /* its first field has been printed already */
    bool changed;        /* an action was committed */
    bool only_reads;     /* as if --read-only were given */
    bool named_holders;  /* a lock timeout has been explained */
    int exit_status;     /* of a command that did not fail */

    char *cache_folder; /* of a command that may remember what it has read; else NULL */
    Config *config;
    const Profile *profile;
    char *password;
    bool wants_password;
    Warehouse *warehouse;
};

/* Reads the config and settles on a profile, unless that is done. It may ask which. */
bool context_choose(Context *context, GError **error) MUST_CHECK;

/* The same, and then opens `warehouse`. It may ask for a password. */
bool context_connect(Context *context, GError **error) MUST_CHECK;

/* Closes the warehouse, and forgets its password. The next one to open is this profile's. */
void context_switch(Context *context, const Profile *profile);

/* Adds who holds the lock to *error, if that is a lock timeout. `plan` may be NULL. */
void context_name_holders(Context *context, const struct Plan *plan, GError **error);

void context_clear(Context *context);

/* Whether an error in reading one table means that the others cannot be read either. */
bool context_must_stop(const GError *error);
