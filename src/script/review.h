/*
 * The page that a DBA signs: a script's summary, each statement in it that changes the warehouse's
 * own tables, and its hash. It is read from the script's text, so a saved file gives the same page
 * as its plan did. Its words are no SQL comments, so that nobody can run it by mistake.
 */
#pragma once

#include "script/outline.h"

/* Of OutlineLine, which point into the plan's script. A statement's lines have no `words`. */
GArray *review_lines(const Plan *plan);

/* The caller frees it. */
char *review_text(const Plan *plan);
