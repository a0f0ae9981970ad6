/* SQLite's parser takes about a dozen subqueries inside each other, and any number side by side. */
#pragma once

#include "sql/dialect.h"

/*
 * A table, or a SELECT in parentheses, in a form that the engine can parse. No subquery after a
 * FROM or a JOIN in it may refer to an outer one. The caller frees the result.
 */
char *sql_flatten(const Dialect *dialect, const char *source);
