/*
 * A difference between two states of a table, as SQL: whole rows, each with a sign. Those with -1
 * go and those with 1 come, so a changed row is there twice. Rows are compared byte for byte.
 *
 * A source is a table, or a SELECT in parentheses. The caller frees every string returned.
 */
#pragma once

#include "journal/states.h"
#include "plan/plan.h"

#define DIFFERENCE_SIGN "loadrewind_sign"

/* What the rows of a difference consist of. */
typedef struct {
    const Dialect *dialect;
    const GPtrArray *columns;
    const GPtrArray *key; /* empty where rows are matched as a multiset */
} RowType;

/* One value that differs whenever two rows do. `values` has the SQL for each of the columns. */
char *difference_signature_of(const Dialect *dialect, const GPtrArray *columns,
                              const GPtrArray *values);

/* The same for the columns of alias t. */
char *difference_signature(const Dialect *dialect, const GPtrArray *columns);

/* The rows of `left` and `right` are those of one key. */
char *difference_same_key(const RowType *type, const char *left, const char *right);

/* On alias t: a row with its key, or without one an identical row, is in the source. */
char *difference_is_in(const RowType *type, const char *source);

/* The source of what leads from `old` to `new`. Without a key, only `compared` tell rows apart. */
char *difference_between(const RowType *type, const char *old, const char *new,
                         const GPtrArray *compared);

/* A SELECT of a source's rows that meet `where`, each with this sign: SQL on alias t. */
char *difference_signed(const RowType *type, const char *sign, const char *source,
                        const char *where);

/* The source of what such SELECTs add up to: a row that goes and comes is left out. */
char *difference_sum(const RowType *type, const GPtrArray *selects);

/* The source of the rows that go (-1) or come (1), without their sign. */
char *difference_side(const RowType *type, const char *difference, int sign);

/* The source of the rows of `state` once the difference is made. */
char *difference_applied(const RowType *type, const char *state, const char *difference);

/* A difference in short. Two of the same size hardly ever share a fingerprint. */
typedef struct {
    Counts counts;
    char fingerprint[48];
} Digest;

/* The source of one row: `inserted`, `changed`, `deleted` and, if asked for, `fingerprint`. */
char *difference_totals(const RowType *type, const char *difference, bool with_fingerprint);

bool difference_digest(Warehouse *warehouse, const RowType *type, const char *difference,
                       Digest *digest, GError **error) MUST_CHECK;

/* Stops the script where the difference of this table is no longer the one that gave the digest. */
void difference_append_guard(GString *sql, const Plan *plan, const char *table, const RowType *type,
                             const char *difference, const Digest *digest);

/* Statements that make `table` empty, with the columns of `model` after the integers named. */
void difference_append_table(GString *sql, const RowType *type, const char *table,
                             const char *model, const char *integers);
