/* Prints the rows of `show` and `diff --load` as they arrive: as text, JSON or CSV. */
#pragma once

#include "actions/show.h"
#include "cli/context.h"

/* Asks about the command's table. It fills in the question's limit and what is accepted. */
bool grid_show(Context *context, ShowRequest *question, GError **error) MUST_CHECK;
