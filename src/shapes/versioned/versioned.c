/*
 * Versioned tables: a load closes the current version of a key, and adds the next. A rollback
 * deletes the later versions, and reopens those that they closed.
 */
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "journal/copies.h"
#include "loads/marker.h"
#include "plan/work.h"
#include "script/guard.h"
#include "shapes/changes.h"
#include "shapes/shape.h"
#include "shapes/versioned/bridge.h"
#include "shapes/versioned/by_run.h"
#include "shapes/versioned/damage.h"
#include "shapes/versioned/keys.h"
#include "shapes/versioned/periods.h"
#include "shapes/versioned/stamps.h"
#include "sql/quote.h"

enum { LONGEST_HALF_MS = 10 * 60 * 1000, HALVES_APART = 10 };

static void check_inversions(Plan *plan, const Target *target)
{
    const Timeline *timeline = target->timeline;
    for (guint i = 0; target->keeps != NULL && i < timeline->inversions->len; i++) {
        const Inversion *inversion = &g_array_index(timeline->inversions, Inversion, i);
        if (moment_compare(inversion->end, target->keeps->at) > 0 ||
            moment_compare(target->keeps->first, inversion->start) > 0)
            continue;
        if (inversion->repeated) {
            checks_add(
                plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                N_("The clocks went back around the load %s of %s, and the times without a "
                   "zone do not show which load wrote them. Keep an earlier or a later one."),
                target->keeps->id, target->table->label);
            return;
        }
        g_autofree char *start = moment_format(inversion->start);
        g_autofree char *end = moment_format(inversion->end);
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("A version in %s starts at %s and ends earlier, at %s: the stamps are not in "
                      "load order here. Keep a load before or after both."),
                   target->table->label, start, end);
        return;
    }
}

static bool is_half_a_load(const Load *load, bool closes)
{
    return load->run == NULL && (closes ? load->inserted == 0 : load->closed == 0);
}

/* True where no load both closes and inserts, and every other load is far from these two. */
static bool stand_together(const Timeline *timeline, const Load *kept, const Load *next, gint64 gap)
{
    FOR_EACH (const Load, load, timeline->loads) {
        if (load_is_live(load) && load != kept && load != next &&
            ((load->inserted > 0 && load->closed > 0) ||
             ABS(moment_milliseconds_between(load->at, kept->at)) < gap * HALVES_APART))
            return false;
    }
    return true;
}

/* A loader that asks the clock in each statement leaves one stamp on its ends, one on its starts.
 */
static void check_halves(Plan *plan, const Target *target)
{
    const Layout *layout = target->table->layout;
    const Load *kept = target->keeps;
    if (kept == NULL || target->removes->len == 0 || layout_is_loaders(layout) ||
        target->timeline->by_value || plan_target_has(plan, "ambiguous-boundary"))
        return;
    const Load *next = loads_oldest(target->removes);
    const gint64 gap = moment_milliseconds_between(kept->at, next->first);
    const bool closes_first = is_half_a_load(kept, true) && is_half_a_load(next, false);
    const bool inserts_first = is_half_a_load(kept, false) && is_half_a_load(next, true);
    if ((closes_first || inserts_first) && gap >= 0 && gap < LONGEST_HALF_MS &&
        stand_together(target->timeline, kept, next, gap))
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("In %s, the loads %s and %s look like one load that stamps its ends and its "
                      "starts apart. Keep both, or neither."),
                   target->table->label, kept->id, next->id);
}

static bool check_result(Warehouse *warehouse, Plan *plan, const Target *target,
                         const char *current, GError **error)
{
    check_inversions(plan, target);
    check_halves(plan, target);
    by_run_check_cuts(plan, target);
    return keys_check(warehouse, plan, target, current, error);
}

/* Stamps that are named one by one would not notice a new load that only closed rows. */
static bool guard_open_rows(Warehouse *warehouse, Plan *plan, const Target *target, GError **error)
{
    g_autofree char *open = cut_is_open(target->timeline, "t");
    gint64 rows = 0;
    if (!warehouse_count(warehouse, target->table->sql, open, &rows, error))
        return false;
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.stops_if = "rows have been closed",
                       target->table->label,
                       "current rows",
                       target->table->sql,
                       open,
                       rows});
    return true;
}

static char *reopened(const Cut *cut)
{
    return cut_reopens(cut, NULL);
}

static Change *reopen(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                      Change *deletion, GError **error)
{
    const Layout *layout = target->table->layout;
    const Marker *marker = marker_at(target->timeline, cut->kept);
    const bool first = target->work->stage == 0;
    g_autofree char *where = reopened(cut);
    Totals totals;
    const bool known = first && totals_reopened(cut, &totals);
    Change *change =
        changes_add_rows(warehouse, plan, target, where, known ? &totals : NULL, error);
    if (change == NULL ||
        (first && cut->listed && !guard_open_rows(warehouse, plan, target, error)))
        return NULL;
    change_set(change, layout->valid_to, marker != NULL ? marker->end : NULL);
    if (target->timeline->flag != NULL && !target->timeline->flag->generated)
        change_set(change, target->timeline->flag, marker != NULL ? marker->flag : NULL);
    if (cut_follows_keys(layout) && deletion->rows != 0) {
        g_autofree char *removed_rows = copies_of(deletion, warehouse->dialect);
        change->late_where = cut_reopens(cut, removed_rows);
        deletion->needs_copy = true;
    }
    if (first)
        target->reopened = change->rows;
    return change;
}

static char *is_open(const Timeline *timeline)
{
    return cut_is_open(timeline, "t");
}

static bool scan_versions(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error)
{
    const Table *table = timeline->table;
    if (cut_follows_keys(table->layout) && sql_has(warehouse->dialect, "searched")) {
        g_autoptr(GPtrArray) indexes = facts_indexes(warehouse, table, error);
        if (indexes == NULL)
            return false;
        FOR_EACH (const Column, column, table->layout->key)
            timeline->is_key_indexed |= indexes_lead_with(indexes, column);
    }
    return (timeline->table->layout->load != NULL ? by_run_scan : stamps_scan)(warehouse, timeline,
                                                                               scan, error);
}

static void settle(Timeline *timeline)
{
    by_run_place_ends(timeline);
    markers_settle(timeline);
}

const Shape shape_versioned = {
    .noun = "version",
    .titles = &(const RowTitles){{N_("Delete versions"), N_("Put versions back")},
                                 {N_("Reopen versions"), N_("Close versions again")}},
    .scan = scan_versions,
    .current = is_open,
    .current_after = cut_leaves_open,
    .settle = settle,
    .revived = reopened,
    .revive = reopen,
    .bridge = bridge_add,
    .test = periods_test,
    .test_members = periods_test_members,
    .check_result = check_result,
    .find_damage = damage_find,
};
