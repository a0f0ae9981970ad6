/*
 * What every script owes its reader. This reads the SQL for itself, and knows nothing of the
 * comments from which the product makes a review.
 */
#pragma once

#include "plan/plan.h"

/*
 * The first statement that changes one of the warehouse's own tables and is not in the review, in
 * the script's order and word for word; or NULL. *changes counts those that are. The caller frees
 * it.
 */
char *proof_find_missing(const char *script, const char *review, guint *changes);

/* No change is missing, and no line is over 200 characters. Returns the number of changes. */
guint proof_expect_text(const char *name, const char *script, const char *review);
guint proof_expect(const Plan *plan);

guint proof_count_lines(const char *text);
