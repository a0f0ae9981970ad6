/* The value from which a delta loader fetches next. */
#pragma once

#include "plan/plan.h"
#include "shapes/cut.h"

/*
 * Sets it to the greatest delta value in `remaining`, a SELECT of the rows that stay, in the
 * format that it has now; or adds the blocker loader-state. NULL clears it.
 */
bool watermark_set(Warehouse *warehouse, Plan *plan, Target *target, const char *remaining,
                   GError **error) MUST_CHECK;

/* The same for the rows that a cut keeps. */
bool watermark_rewind(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                      GError **error) MUST_CHECK;

/* *known is false where there is no watermark, or no one row for it. The caller frees *value. */
bool watermark_read(Warehouse *warehouse, const Layout *layout, bool *known, char **value,
                    GError **error) MUST_CHECK;

/* Sets it to a value that watermark_read() once gave. */
bool watermark_restore(Warehouse *warehouse, Plan *plan, const Target *target, const char *value,
                       GError **error) MUST_CHECK;

bool watermark_is_cleared(Warehouse *warehouse, const Layout *layout, bool *cleared,
                          GError **error) MUST_CHECK;

/*
 * `greatest`, spelled as `old` is; `now` is the delta value that `old` was made from. NULL when
 * the spelling cannot be told. The caller frees it.
 */
char *watermark_respell(const Column *delta, const char *greatest, const char *old,
                        const char *now);
