#include "shapes/rewind.h"

#include "base/i18n.h"
#include "base/text.h"
#include "plan/work.h"
#include "script/gather.h"
#include "script/rebuild.h"
#include "shapes/changes.h"
#include "shapes/evidence.h"
#include "shapes/fingerprint.h"
#include "shapes/shape.h"
#include "shapes/surrogates.h"
#include "shapes/witness.h"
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
    FOR_EACH (const Child, child, children) {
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

static gint64 rows_of(const Cut *cut)
{
    gint64 rows = 0;
    for (guint i = 0; i < cut->removed->len; i++)
        rows += ((const Load *)cut->removed->pdata[i])->inserted;
    return cut->everything ? cut->timeline->rows : rows;
}

/* The ways that may beat the plain ones, in the order in which they are asked. */
static bool choose_way(Warehouse *warehouse, const Plan *plan, Change *deletion, Change *revival,
                       GError **error)
{
    static const Way *const ways[] = {&way_gather, &way_rebuild};
    Change *partner = revival != NULL && revival->rows > 0 ? revival : NULL;
    for (size_t i = 0; deletion->rows > 0 && !deletion->needs_copy && i < G_N_ELEMENTS(ways); i++) {
        if (!ways[i]->choose(warehouse, plan, deletion, partner, error))
            return false;
    }
    return true;
}

/* A table that is blocked already would fail these tests for the same cause. */
static bool test_layout(Warehouse *warehouse, Plan *plan, const Target *target, const Cut *cut,
                        GError **error)
{
    FOR_EACH (const Check, check, target->timeline->checks) {
        if (check_blocks(check) && !request_accepts(plan->request, check, target->table->label))
            return true;
    }
    return target->work->stage > 0 || cut->everything || !target->work->rewinds ||
           evidence_test(warehouse, cut, plan->checks, error);
}

bool rewind_add(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut, GError **error)
{
    if (!test_layout(warehouse, plan, target, cut, error))
        return false;
    /* Keys without a time are found through the rows, so they go while those are still there. */
    const bool keys_first = surrogates_go_by_rows(target, cut);
    if (!rewind_children(warehouse, plan, target, cut, error) ||
        (keys_first && !surrogates_rewind(warehouse, plan, target, cut, error)))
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
            target->timeline->rows < 0 ? -1 : target->timeline->rows - deletion->rows;
    }
    /* Keys outlast a reset, so the rows do not show which of them go. */
    if (cut->everything)
        return true;
    const Shape *shape = target->timeline->shape;
    if (cut->from_middle && shape->bridge != NULL)
        return shape->bridge(warehouse, plan, target, cut, error) &&
               (keys_first || surrogates_rewind(warehouse, plan, target, cut, error));
    Change *revival =
        shape->revive != NULL ? shape->revive(warehouse, plan, target, cut, deletion, error) : NULL;
    if (shape->revive != NULL && revival == NULL)
        return false;
    return choose_way(warehouse, plan, deletion, revival, error) &&
           (keys_first || surrogates_rewind(warehouse, plan, target, cut, error));
}

char *rewind_select(const Target *target, const char *source, const char *where)
{
    g_autoptr(GPtrArray) stored = layout_columns(target->table);
    g_autofree char *columns = sql_columns("t", stored);
    return g_strdup_printf("SELECT %s FROM %s AS t WHERE %s", columns, source, where);
}

void rewind_check_kept(Plan *plan, const Target *target)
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
}

bool rewind_check_result(Warehouse *warehouse, Plan *plan, const Target *target,
                         const char *current, GError **error)
{
    rewind_check_kept(plan, target);
    const Shape *shape = target->timeline->shape;
    return witness_check(warehouse, plan, target, error) &&
           (shape->check_result == NULL ||
            shape->check_result(warehouse, plan, target, current, error));
}

void rewind_check_pending(Plan *plan, const Target *target)
{
    if (timeline_pending(target->timeline) != NULL && plan->request->kind != ACTION_BACKOUT)
        checks_add(plan->checks, CHECK_BLOCKER, "running-load",
                   N_("%s has pending rows, so a job may be running. If it crashed, remove them "
                      "with backout."),
                   target->table->label);
}
