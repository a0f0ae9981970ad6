#include "shapes/rewind.h"

#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "loads/marker.h"
#include "script/gather.h"
#include "script/rebuild.h"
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
            plan_add_change(warehouse, plan, target, child->table, ROLE_CHILDREN, goes, error) ==
                NULL ||
            (target->stage == 0 && !warn_of_orphans(warehouse, plan, parent, child, error)))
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
    const bool known = target->stage == 0 && totals_reopened(cut, &totals);
    Change *change = plan_add_rows(warehouse, plan, target, where, known ? &totals : NULL, error);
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
    if (target->stage == 0)
        target->reopened = change->rows;
    return target->stage > 0 || gather_choose(warehouse, target, deletion, change, error);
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
    plan_add_guard(plan, REFUSAL_STALE, "Stop if rows were closed since this plan was made.", when);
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
        target->stage == 0 && totals_removed(cut, &totals) && totals.rows == rows_of(cut);
    Change *deletion =
        plan_add_rows(warehouse, plan, target, removes, known ? &totals : NULL, error);
    if (deletion == NULL)
        return false;
    if (target->stage == 0) {
        /* Two ways of counting agree, or a loader is at work. */
        if (deletion->rows != rows_of(cut))
            return fingerprint_fail_stale(target->timeline, error);
        target->deleted = deletion->rows;
        target->rows_after = target->base_rows = target->timeline->rows - deletion->rows;
    }
    /* Keys outlast a reset, so the rows do not show which of them go. */
    if (cut->everything)
        return true;
    if (target->table->layout->shape == SHAPE_VERSIONED) {
        if (!add_reopening(warehouse, plan, target, cut, deletion, error) ||
            (cut->listed && target->stage == 0 && !guard_open_rows(warehouse, plan, target, error)))
            return false;
    }
    return (target->stage > 0 || rebuild_choose(warehouse, plan, target, deletion, error)) &&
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
