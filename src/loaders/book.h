/* Reading a loader's bookkeeping tables, of which any part may be missing or unreadable. */
#pragma once

#include "base/checks.h"
#include "catalog/warehouse.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/*
 * Reads a loader's bookkeeping, of which any part may be absent. A missing column reads as NULL.
 * A NULL table or `where` gives no rows, and so does a table that the server refuses to read:
 * *unreadable, unless that is NULL, then says why.
 */
Rows *book_read(Warehouse *warehouse, const Table *table, const char *const *names,
                const char *where, Phrase **unreadable, GError **error) MUST_CHECK;

/* "The column is one of these, in any letter case"; NULL when the table lacks the column. */
char *book_filter(const Dialect *dialect, const Table *table, const char *column,
                  const char *const *values);
