/* The plan for `rollback`. */
#include "actions/planner.h"
#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/boundary.h"
#include "shapes/rewind.h"
#include "shapes/watermark.h"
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

bool rollback_check_result(Warehouse *warehouse, Plan *plan, const Target *target,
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

static void check_removal(Plan *plan, const Target *target)
{
    const Load *pending = timeline_pending(target->timeline);
    const bool only_pending = pending != NULL && target->removes->len == 1;
    if (target->keeps == NULL && target->removes->len > 0 && !only_pending)
        checks_add(plan->checks, CHECK_BLOCKER, "empties-table",
                   N_("No load of %s would remain. To start again from nothing, use reset."),
                   target->table->label);
    if (target->keeps == NULL && plan->request->to != NULL && target->timeline->was_reset)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("%s was reset after that time. Name a crossed-out load to bring it back from "
                      "an undo copy, or restore a backup."),
                   target->table->label);
    rollback_check_pending(plan, target);
}

void rollback_check_pending(Plan *plan, const Target *target)
{
    if (timeline_pending(target->timeline) != NULL && plan->request->kind != ACTION_BACKOUT)
        checks_add(plan->checks, CHECK_BLOCKER, "running-load",
                   N_("%s has pending rows, so a job may be running. If it crashed, remove them "
                      "with backout."),
                   target->table->label);
}

static void describe_rows(Target *target, const Cut *cut)
{
    const char *table = target->table->sql;
    g_autofree char *removes = cut_removes(cut, "t");
    if (target->table->layout->shape == SHAPE_VERSIONED) {
        g_autofree char *open = cut_is_open(target->timeline, "t");
        g_autofree char *reopens = cut_reopens(cut, NULL);
        text_take(&removes, g_strconcat(removes, " AND ", open, NULL));
        target->arriving = rewind_select(target, table, reopens);
    }
    target->leaving = rewind_select(target, table, removes);
}

bool rollback_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Timeline *timeline = target->timeline;
    plan_copy_checks(plan, target, true);
    if (target->table->layout->shape == SHAPE_NONE || timeline->unreadable)
        return true;
    const Cut cut = {.timeline = timeline,
                     .kept = target->keeps,
                     .removed = target->removes,
                     .listed = timeline->unsorted};
    target->rewinds = true;
    target->base = target->keeps;
    text_take(&target->newest_after, target->keeps != NULL ? g_strdup(target->keeps->id) : NULL);
    check_removal(plan, target);
    describe_rows(target, &cut);
    g_autofree char *is_current = rewind_current_after(&cut);
    g_autofree char *current = rewind_select(target, target->table->sql, is_current);
    return rewind_add(warehouse, plan, target, &cut, error) &&
           (target->knows_watermark || watermark_rewind(warehouse, plan, target, &cut, error)) &&
           rollback_check_result(warehouse, plan, target, current, error);
}

static bool build_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Load *crossed = NULL;
    const bool usable = target->table->layout->shape != SHAPE_NONE && !target->timeline->unreadable;
    if (usable && !boundary_resolve(plan, target, &crossed, error)) {
        /* Only the journal knows the crossed-out loads. */
        if (warehouse->journal_error != NULL && plan->request->to != NULL)
            error_append(error, _("The journal cannot be read: %s"),
                         warehouse->journal_error->message);
        return false;
    }
    bool restored = false;
    if (crossed != NULL && !plan->request->procedures &&
        !restore_target(warehouse, plan, target, crossed, &restored, error))
        return false;
    if (crossed != NULL && !restored)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("The load %s of %s was removed, and no undo copy leads back to it. Accept "
                      "this to keep the load before it."),
                   crossed->id, target->table->label);
    return restored || rollback_target(warehouse, plan, target, error);
}

bool rollback_build(Warehouse *warehouse, Plan *plan, gconstpointer data G_GNUC_UNUSED,
                    GError **error)
{
    if (!plan_add_named_targets(warehouse, plan, error))
        return false;
    g_autoptr(GPtrArray) targets = plan_targets_in_order(warehouse, plan, error);
    for (guint i = 0; targets != NULL && i < targets->len; i++) {
        if (!build_target(warehouse, plan, targets->pdata[i], error))
            return false;
    }
    return targets != NULL;
}
