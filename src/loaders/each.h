/* The loaders, and what they share. */
#pragma once

#include "base/i18n.h"
#include "base/text.h"
#include "plan/loader.h"
#include "sql/quote.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const Loader loader_yres;
extern const Loader loader_dbt;
extern const Loader loader_dlt;
extern const Loader loader_kimball;

bool table_is_unclaimed(const Table *table);

/* Gives an unclaimed table that has these two columns a layout, and returns it; else NULL. */
Layout *table_claim_versioned(Table *table, const Loader *loader, const char *start,
                              const char *end);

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
