/* What a plan does to a table's current rows, fetched by page. */
#pragma once

#include "plan/plan.h"

typedef enum { DIFF_VANISHES, DIFF_RETURNS, DIFF_CHANGES } DiffKind;

/* `now` and `after` hold one value a column, NULL for SQL's NULL. */
typedef struct {
    DiffKind kind;
    char *key;        /* "CustomerID=17"; NULL for a table without a key */
    GPtrArray *now;   /* NULL for DIFF_RETURNS */
    GPtrArray *after; /* NULL for DIFF_VANISHES */
} DiffRow;

/* Start with all zero. */
typedef struct {
    int part;
    gint64 offset;
    bool done;
} DiffCursor;

typedef struct {
    GPtrArray *columns; /* of const Column, which live as long as the plan */
    GPtrArray *rows;    /* of DiffRow */
    bool is_whole;      /* they are the rows themselves, and not the current versions of keys */
} DiffPage;

/* Up to `limit` more rows. Long values are cut, and end in "...". */
DiffPage *diff_read(Warehouse *warehouse, const Target *target, DiffCursor *cursor, guint limit,
                    GError **error) MUST_CHECK;
void diff_page_free(DiffPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiffPage, diff_page_free)

bool diff_column_changes(const DiffRow *row, guint column);

/* "vanishes", "returns" or "changes"; gettext() knows them. */
const char *diff_kind_name(DiffKind kind);
