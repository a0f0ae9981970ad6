#include "shapes/rewind.h"

#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "loads/marker.h"
#include "plan/work.h"
#include "script/gather.h"
#include "script/rebuild.h"
#include "shapes/changes.h"
#include "shapes/fingerprint.h"
#include "shapes/surrogates.h"
#include "sql/quote.h"

static bool warn_of_orphans(Warehouse *warehouse, Plan *plan, const Table *parent,
                            const Child *child, GError **error)
{
    g_autofree char *column = sql_column("t", child->column);
    g_autofree char *id = sql_column("p", child->parent_column);
    g_autofree char *where = g_strdup_printf("NOT EXISTS (SELECT 1 FROM %s AS p WHERE %s = %s)",
                                             parent->sql, id, column);
    gint64 orphans = 0;
    if (!warehouse_count(warehouse, child->table->sql, where, &orphans, error))
        return false;
    g_autofree char *count = text_count(orphans);
    if (orphans > 0)
        checks_add(
            plan->checks, CHECK_WARNING, "orphans",
            N_("%s already holds rows without a parent in %s (rows: %s). Nothing shows which "
               "load wrote them, so they stay."),
            child->table->label, parent->label, count);
    return true;
}

/*
 * A child goes when every parent row with its id goes: ids repeat when a version returns. The
 * conditions look at the parents, so the deepest table is emptied first.
 */
static bool add_children(Warehouse *warehouse, Plan *plan, const Target *target,
                         const Table *parent, const GPtrArray *children, const char *parent_goes,
                         GError **error)
{
    for (guint i = 0; i < children->len; i++) {
        const Child *child = children->pdata[i];
        g_autofree char *column = sql_column("t", child->column);
        g_autofree char *id = sql_column("t", child->parent_column);
        g_autofree char *goes =
            sql_fill(warehouse->dialect, "loses_parents", "column", column, "id", id, "table",
                     parent->sql, "where", parent_goes, NULL);
        if (!add_children(warehouse, plan, target, child->table, child->children, goes, error) ||
            changes_add(warehouse, plan, target, child->table, ROLE_CHILDREN, goes, error) ==
                NULL ||
            (target->work->stage == 0 && !warn_of_orphans(warehouse, plan, parent, child, error)))
            return false;
    }
    return true;
}

bool rewind_children(Warehouse *warehouse, Plan *plan, const Target *target, const Cut *cut,
                     GError **error)
{
    g_autofree char *removes = cut_removes(cut, "t");
    return add_children(warehouse, plan, target, target->table, target->table->layout->children,
                        removes, error);
}

static bool add_reopening(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                          Change *deletion, GError **error)
{
    const Layout *layout = target->table->layout;
    const Marker *marker = marker_at(target->timeline, cut->kept);
    g_autofree char *where = cut_reopens(cut, NULL);
    Totals totals;
    const bool known = target->work->stage == 0 && totals_reopened(cut, &totals);
    Change *change =
        changes_add_rows(warehouse, plan, target, where, known ? &totals : NULL, error);
    if (change == NULL)
        return false;
    change_set(change, layout->valid_to, marker != NULL ? marker->end : NULL);
    if (layout->current != NULL && !layout->current->generated)
        change_set(change, layout->current, marker != NULL ? marker->flag : NULL);
    if (cut_follows_keys(layout) && deletion->rows != 0) {
        g_autofree char *removed_rows = copies_of(deletion, warehouse->dialect);
        change->late_where = cut_reopens(cut, removed_rows);
        deletion->needs_copy = true;
    }
    if (target->work->stage == 0)
        target->reopened = change->rows;
    return target->work->stage > 0 || gather_choose(warehouse, target, deletion, change, error);
}

/* Stamps that are named one by one would not notice a new load that only closed rows. */
static bool guard_open_rows(Warehouse *warehouse, Plan *plan, const Target *target, GError **error)
{
    g_autofree char *open = cut_is_open(target->timeline, "t");
    gint64 rows = 0;
    if (!warehouse_count(warehouse, target->table->sql, open, &rows, error))
        return false;
    g_autofree char *count = sql_fill(warehouse->dialect, "count_rows", "source",
                                      target->table->sql, "where", open, NULL);
    g_autofree char *when = g_strdup_printf("(%s) <> %" G_GINT64_FORMAT, count, rows);
    work_add_guard(plan->work, REFUSAL_STALE, "Stop if rows were closed since this plan was made.",
                   when);
    return true;
}

static gint64 rows_of(const Cut *cut)
{
    gint64 rows = 0;
    for (guint i = 0; i < cut->removed->len; i++)
        rows += ((const Load *)cut->removed->pdata[i])->inserted;
    return cut->everything ? cut->timeline->rows : rows;
}

bool rewind_add(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut, GError **error)
{
    if (!rewind_children(warehouse, plan, target, cut, error))
        return false;
    g_autofree char *removes = cut_removes(cut, "t");
    Totals totals;
    const bool known =
        target->work->stage == 0 && totals_removed(cut, &totals) && totals.rows == rows_of(cut);
    Change *deletion =
        changes_add_rows(warehouse, plan, target, removes, known ? &totals : NULL, error);
    if (deletion == NULL)
        return false;
    if (target->work->stage == 0) {
        /* Two ways of counting agree, or a loader is at work. */
        if (deletion->rows != rows_of(cut))
            return fingerprint_fail_stale(target->timeline, error);
        target->deleted = deletion->rows;
        target->work->rows_after = target->work->base_rows =
            target->timeline->rows - deletion->rows;
    }
    /* Keys outlast a reset, so the rows do not show which of them go. */
    if (cut->everything)
        return true;
    if (target->table->layout->shape == SHAPE_VERSIONED) {
        if (!add_reopening(warehouse, plan, target, cut, deletion, error) ||
            (cut->listed && target->work->stage == 0 &&
             !guard_open_rows(warehouse, plan, target, error)))
            return false;
    }
    return (target->work->stage > 0 || rebuild_choose(warehouse, plan, target, deletion, error)) &&
           surrogates_rewind(warehouse, plan, target, cut, error);
}

char *rewind_select(const Target *target, const char *source, const char *where)
{
    g_autoptr(GPtrArray) stored = layout_columns(target->table);
    g_autofree char *columns = sql_columns("t", stored);
    return g_strdup_printf("SELECT %s FROM %s AS t WHERE %s", columns, source, where);
}

char *rewind_current_after(const Cut *cut)
{
    return cut->timeline->table->layout->shape == SHAPE_VERSIONED ? cut_leaves_open(cut)
                                                                  : cut_keeps(cut, "t");
}

enum { LONGEST_HALF_MS = 10 * 60 * 1000, HALVES_APART = 10 };

static void check_inversions(Plan *plan, const Target *target)
{
    const Timeline *timeline = target->timeline;
    for (guint i = 0; target->keeps != NULL && i < timeline->inversions->len; i++) {
        const Inversion *inversion = &g_array_index(timeline->inversions, Inversion, i);
        if (moment_compare(inversion->end, target->keeps->at) > 0 ||
            moment_compare(target->keeps->first, inversion->start) > 0)
            continue;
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
    for (guint i = 0; i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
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
    if (kept == NULL || target->removes->len == 0 || layout->shape != SHAPE_VERSIONED ||
        (layout->loader != NULL && !layout->guessed))
        return;
    const Load *next = target->removes->pdata[target->removes->len - 1];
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

/* Where the engine has a quicker way to see that no key repeats, which is nearly always so. */
static bool may_repeat(Warehouse *warehouse, const GPtrArray *key, const char *current, bool *may,
                       GError **error)
{
    g_autofree char *first = sql_column("t", key->pdata[0]);
    g_autofree char *surplus = sql_by_type(warehouse->dialect, "surplus", key->pdata[0], first);
    *may = true;
    if (key->len > 1 || *surplus == '\0')
        return true;
    g_autoptr(Rows) rows =
        warehouse_query(warehouse, error, "SELECT %s FROM (%s) AS t", surplus, current);
    *may = rows != NULL && rows_number(rows, 0, 0) > 0;
    return rows != NULL;
}

static bool check_two_current_rows(Warehouse *warehouse, Plan *plan, const Target *target,
                                   const char *current, GError **error)
{
    const Layout *layout = target->table->layout;
    if (current == NULL || layout->shape != SHAPE_VERSIONED || target->timeline->many_current ||
        layout->key->len == 0)
        return true;
    bool may = false;
    if (!may_repeat(warehouse, layout->key, current, &may, error))
        return false;
    if (!may)
        return true;
    g_autofree char *key = sql_columns("t", layout->key);
    g_autofree char *first = sql_column("t", layout->key->pdata[0]);
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "count_repeated", "rows", current, "key",
                                         key, "first", first, NULL);
    if (rows == NULL)
        return false;
    g_autofree char *count = text_count(rows_number(rows, 0, 0));
    if (rows_number(rows, 0, 0) > 0)
        checks_add(plan->checks, CHECK_BLOCKER, "broken-result",
                   N_("%s would be left with more than one current row for a key (keys: %s). "
                      "`loadrewind check` names the load that brought them: go back before it."),
                   target->table->label, count);
    return true;
}

bool rewind_check_result(Warehouse *warehouse, Plan *plan, const Target *target,
                         const char *current, GError **error)
{
    const Load *kept = target->keeps;
    if (kept != NULL && (kept->status == STATUS_FAILED || kept->status == STATUS_RUNNING))
        checks_add(plan->checks, CHECK_BLOCKER, "failed-load",
                   N_("The load %s of %s did not succeed, and may have left only part of its rows. "
                      "Keep an earlier one."),
                   kept->id, target->table->label);
    if (target->timeline->status == STATUS_QUEUED)
        checks_add(
            plan->checks, CHECK_BLOCKER, "snapshot-queued",
            N_("A full reload of %s is queued, and a rollback would cancel it by setting the "
               "watermark. Let the reload run, or undo the resnapshot."),
            target->table->label);
    check_inversions(plan, target);
    check_halves(plan, target);
    return check_two_current_rows(warehouse, plan, target, current, error);
}

void rewind_check_pending(Plan *plan, const Target *target)
{
    if (timeline_pending(target->timeline) != NULL && plan->request->kind != ACTION_BACKOUT)
        checks_add(plan->checks, CHECK_BLOCKER, "running-load",
                   N_("%s has pending rows, so a job may be running. If it crashed, remove them "
                      "with backout."),
                   target->table->label);
}
