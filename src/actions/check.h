/* What `check` reports beyond a History's own checks. */
#pragma once

#include "loads/timeline.h"

typedef struct {
    /* "two-current-rows", "overlap" or "ends-before-start"; gettext() knows them. */
    const char *kind;
    char *load; /* the id of the load that brought it, or NULL */
    gint64 rows;
} Damage;

typedef struct {
    History *history;   /* its checks give the verdict: exact unless one blocks */
    GPtrArray *damage;  /* of Damage, oldest load first */
    GPtrArray *indexes; /* CREATE INDEX statements that would speed a rollback up */
} Health;

Health *health_read(Warehouse *warehouse, const Table *table, GError **error) MUST_CHECK;
void health_free(Health *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Health, health_free)

/* A rule to start from, in the config's syntax, for a table without a layout. */
char *health_suggest_rule(const Table *table);
