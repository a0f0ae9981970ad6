/*
 * The JSON in which the journal records what an action did: docs/journal.md gives its format.
 * Strings belong to the manifest.
 */
#pragma once

#include <jansson.h>

#include "plan/change.h"
#include "plan/plan.h"

/* Older loads of one action are not listed crossed out; `undo` still brings them back. */
enum { MANIFEST_MOST_LOADS = 1000 };

typedef struct {
    const char *schema;
    const char *name;
    bool rewinds; /* its first stage left the table as it was after `base`, with base_rows rows */
    bool keeps_set;
    const char *base;
    gint64 base_rows;
    const char *newest_before;
    const char *newest_after;
    gint64 rows_before; /* these two and base_rows are -1 where the rows were not counted */
    gint64 rows_after;
    gint64 kept_rows; /* only then: those of the load `base`, and those that the action deleted */
    gint64 deleted_rows;
    const char *top_id; /* and the highest id that it left, where the rows have ids */
    bool unsorted;
    bool has_marker;
    const char *open;
    const char *flag;
    const char *far_model;
    const char *old_watermark;
    const json_t *loads;
} ManifestTarget;

typedef struct Manifest {
    json_t *root;
    GArray *targets; /* of ManifestTarget */
} Manifest;

char *manifest_write(const Plan *plan);

/* Takes the value. The caller frees the text. */
char *manifest_dump(json_t *value);

/* NULL for text that is no manifest. */
Manifest *manifest_parse(const char *text);
void manifest_free(Manifest *manifest);

/* The manifest may be NULL. */
const ManifestTarget *manifest_target(const Manifest *manifest, const Table *table);

/* The Loads that the first stage removed, newest first. The caller unrefs the array. */
GPtrArray *manifest_loads(const ManifestTarget *target);

/* The target may be NULL. */
bool manifest_lists_load(const ManifestTarget *target, const char *id);

/* Whether a table that has `rows` now, where the action left `recorded`, is as it left it. */
bool manifest_rows_agree(const ManifestTarget *target, const Timeline *timeline, gint64 recorded,
                         gint64 rows);

/* Whether the action kept rows in this role for the table. The manifest may be NULL. */
bool manifest_has_role(const Manifest *manifest, const Table *owner, ChangeRole role);

/* Whether the action changed rows, and every undo copy of it is still there. */
bool manifest_has_copies(const Manifest *manifest, const Catalog *catalog);

/*
 * The action's Changes, in order, bound to today's catalog. NULL when a table is gone or has other
 * columns: *changed then names it, for the caller to free.
 */
GPtrArray *manifest_changes(const Manifest *manifest, const Catalog *catalog, char **changed);

/* A JSON array of names, as the journal lists an action's tables. */
char *manifest_write_names(const Plan *plan);
GStrv manifest_parse_names(const char *text);
