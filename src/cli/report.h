/* Building the object that --json prints. Nothing in it is translated. */
#pragma once

#include <jansson.h>

#include "plan/plan.h"

/* null for NULL. Bytes that are not UTF-8 become U+FFFD. */
json_t *report_string(const char *text);

void report_text(json_t *object, const char *key, const char *text);
void report_flag(json_t *object, const char *key, bool flag);

/* null for a negative count. */
void report_count(json_t *object, const char *key, gint64 count);

/* These add a new, empty value to their parent, which owns it. */
json_t *report_array(json_t *object, const char *key);
json_t *report_item(json_t *array);

/* An array of strings, from a GStrv that may be NULL. */
void report_words(json_t *object, const char *key, char *const *words);

/* "checks", from an array of Check. */
void report_checks(json_t *object, const GPtrArray *checks);

/* "name", "layout" and "shape". */
void report_table(json_t *object, const Table *table);
void report_assumes(json_t *object, const GPtrArray *assumes);

/* Every field of a plan that has not been executed. */
void report_plan(json_t *object, const Plan *plan);

/* Corrects the shape of a table whose checkpoints speak against its layout. */
void report_shape(json_t *object, const Timeline *timeline);
