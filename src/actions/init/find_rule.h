/*
 * Looks for a table's rule. A rule is a guess that would delete rows, so it must pass all that a
 * rollback of the newest load is tested for, and is only put forward where something speaks for it.
 */
#pragma once

#include "catalog/warehouse.h"

typedef struct {
    GPtrArray *settings;  /* pairs of name and value; empty where no rule is needed or none works */
    const char *evidence; /* of its way back; NULL where it has none */
    char *why;            /* not, in English. With settings, only its owner can confirm them */
} Finding;

/* The warehouse must be the caller's alone: the table has other layouts for a while. */
Finding *find_rule(Warehouse *warehouse, Table *table, GError **error) MUST_CHECK;
void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)
