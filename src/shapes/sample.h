/*
 * Some rows from each side of a cut. The tests of a layout look here for what to suspect, and ask
 * the server only about that, so a healthy table costs them little.
 */
#pragma once

#include "catalog/warehouse.h"
#include "shapes/cut.h"

enum { SAMPLE_ROWS = 300 }; /* of each part, at most */

typedef enum {
    PART_REMOVED,
    PART_REOPENED,
    PART_CURRENT, /* these two stay as they are */
    PART_CLOSED,
    PART_COUNT,
} Part;

/* The cells of a row. Those of `columns` follow. */
enum { CELL_STAMP, CELL_TIME, CELL_IS_CURRENT, CELL_FIRST };

typedef struct Sample {
    Warehouse *warehouse;
    const Cut *cut;
    const Timeline *timeline;
    GPtrArray *columns; /* those that the layout says nothing of */
    Rows *parts[PART_COUNT];
    char *stays; /* these two are conditions on alias t */
    char *reopens;
    const Column *id; /* an integer that numbers the rows, or NULL */
    gint64 first_id;  /* of the removed rows, if there are any */
    GPtrArray *keys;  /* the layout's key, or else the likeliest: each an array of Column */
} Sample;

Sample *sample_read(Warehouse *warehouse, const Cut *cut, GError **error) MUST_CHECK;
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

/* A row's value in the nth of `columns`. */
const char *sample_value(const Sample *sample, Part part, guint row, guint nth);

/* Whether the table has a row, as alias t, of which the condition is true. */
bool sample_any(const Sample *sample, bool *any, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5) MUST_CHECK;

/* Suggests going by this time of the load, which takes a key. */
void sample_suggest_loaded_at(const Sample *sample, Check *check, const Column *column);

/* Whether a row that stays has a greater id than one that goes. */
bool sample_has_later_id(const Sample *sample, bool *later, GError **error) MUST_CHECK;

/* On alias t: a column's value as the parts hold it. The caller frees it. */
char *sample_cell(const Sample *sample, const Column *column);
