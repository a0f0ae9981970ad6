/*
 * How one kind of table keeps its loads. The commands know a shape only through this table.
 * Conditions are on alias t, and the caller frees them.
 */
#pragma once

#include "plan/change.h"
#include "plan/plan.h"
#include "shapes/cut.h"
#include "shapes/scan.h"

typedef struct {
    /* "two-current-rows", "overlap" or "ends-before-start"; gettext() knows them. */
    const char *kind;
    char *load; /* the id of the load that brought it, or NULL */
    gint64 rows;
} Damage;

struct Sample;

typedef struct Shape {
    const char *noun;
    const RowTitles *titles; /* NULL for those of plain rows */

    /* Finds the stamps, and fills in the timeline's row count, flags and checks. */
    bool (*scan)(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error);

    /* The rows that are current now, and those that are once a cut by the stamps is made. */
    char *(*current)(const Timeline *timeline);
    char *(*current_after)(const Cut *cut);

    /* The rest may be NULL. */

    /* Adds the loads that no stamp shows, among those that are crossed out; oldest first. */
    bool (*list)(Warehouse *warehouse, Timeline *timeline, GError **error);

    /* Completes a timeline whose loads are all known. */
    void (*settle)(Timeline *timeline);

    /* The kept rows that a cut makes current again, and the change that does so. */
    char *(*revived)(const Cut *cut);
    Change *(*revive)(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                      Change *deletion, GError **error);

    /* In place of that, where later loads stay that built on those of the cut. */
    bool (*bridge)(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                   GError **error);

    /* Its own tests of a layout, and of rows without a real start: see evidence.h. */
    bool (*test)(const struct Sample *sample, GPtrArray *checks, GError **error);
    bool (*test_members)(const struct Sample *sample, GPtrArray *checks, GError **error);

    /* Tests what a rollback assumes. `current` selects the rows that will be current, or is NULL.
     */
    bool (*check_result)(Warehouse *warehouse, Plan *plan, const Target *target,
                         const char *current, GError **error);

    /* Appends Damage, for `check`. */
    bool (*find_damage)(Warehouse *warehouse, const Timeline *timeline, GPtrArray *damage,
                        GError **error);
} Shape;
