/*
 * The one place where a time with a zone meets a time without one. The engine converts them for
 * the loader, in a zone that the config, the engine's settings and the data may each show. A
 * Conversion weighs those, and says so when they leave a doubt.
 */
#pragma once

#include "catalog/layout.h"
#include "catalog/warehouse.h"
#include "loads/stamp.h"

/* What is known of a pair of columns before their values are looked at. */
typedef enum {
    HABIT_ENGINE,  /* nothing: the engine converts */
    HABIT_UTC,     /* the loader keeps its naive times in UTC */
    HABIT_WRITTEN, /* a zone is only a suffix that the loader adds to text */
} Habit;

typedef struct Conversion Conversion;

/* `zones` is the warehouse's list. Two values are one time if they are at most `slack` ns apart. */
Conversion *conversion_new(const GPtrArray *zones, const Layout *layout, Habit habit, gint64 slack);
void conversion_free(Conversion *conversion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conversion, conversion_free)

/* The habit that goes with a table's own stamps. */
Habit conversion_habit(const Layout *layout);

/* Adds a value that probably has its twin among those of the other kind. */
void conversion_see(Conversion *conversion, const Stamp *stamp);

/* Whether it has seen both kinds, and whether any zone in question makes twins of two values. */
bool conversion_is_needed(const Conversion *conversion);
bool conversion_is_shown(Conversion *conversion);

/*
 * Chooses the zone, for converting `stake` or, when that is NULL, all that was seen. Returns why
 * the choice is not safe, or NULL. One that rests on a default adds a warning to `checks`.
 */
const Phrase *conversion_settle(Conversion *conversion, const Stamp *stake, GPtrArray *checks,
                                const char *table);

/* The rest is for a settled conversion. */

/*
 * The time as the other kind, unless it is `zoned` already as wanted. A naive time in the hour that
 * repeats becomes the later of its two moments, as in PostgreSQL.
 */
Stamp conversion_apply(const Conversion *conversion, const Stamp *stamp, bool zoned);

/* The earlier of those two moments; elsewhere the only one. */
Stamp conversion_earliest(const Conversion *conversion, const Stamp *stamp, bool zoned);

/* SQL for a zoned column's value on the naive clock. NULL when the engine cannot work that out. */
char *conversion_sql(const Conversion *conversion, const Dialect *dialect, const Column *column,
                     const char *value);

/* Whether the loader's clock may have shown this naive time twice. */
bool zone_may_repeat(const Layout *layout, Moment naive);
