/* Rows of a table's past as a query, and how the stamps give them. See script/difference.h for
 * sources. */
#pragma once

#include "shapes/cut.h"

typedef struct {
    char *source;       /* NULL where there is no answer */
    GPtrArray *columns; /* of Column */
    bool has_change; /* the source has loadrewind_change, a word, and loadrewind_sign to sort by */
    bool has_load;   /* and loadrewind_load and loadrewind_state; its columns are text already */
} Past;

void past_clear(Past *past);

void past_now(const Table *table, Past *past);

/* The table as the cut would leave it. */
void past_rows_at(const Cut *cut, Past *past);

/* The rows that a load "inserted" and "closed", as they are now. */
void past_changes(const Timeline *timeline, const Load *load, Past *past);
