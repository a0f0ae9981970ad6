/* Takes out of a text whatever differs between machines, runs and years. */
#pragma once

#include <glib.h>

/* Starts again with no known action. */
void normal_reset(void);

/* The action was applied. From now on its id, and its copies' names, hold its place in line. */
void normal_add_action(const char *id);

/* plan_id may be NULL. The caller frees the result. */
char *normal_text(const char *text, const char *plan_id);

/* Puts this year's far future back into a recorded text. The caller frees the result. */
char *normal_revive(const char *text);
