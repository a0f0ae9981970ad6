#include "actions/rollback.h"

#include "actions/planner.h"
#include "actions/reach.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/boundary.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "shapes/checkpointed/restore.h"
#include "shapes/restore.h"
#include "shapes/rewind.h"
#include "shapes/shape.h"
#include "shapes/watermark.h"

static void check_removal(Plan *plan, const Target *target)
{
    const Load *pending = timeline_pending(target->timeline);
    const bool only_pending = pending != NULL && target->removes->len == 1;
    const Load *oldest = loads_oldest(target->removes);
    /* Undated rows that a load has closed are no fixed members either. */
    const bool keeps_first =
        timeline_began_undated(target->timeline) ||
        (target->timeline->undated > 0 && oldest != NULL && oldest->closed > 0);
    if (target->keeps == NULL && oldest != NULL && !only_pending && !keeps_first)
        checks_add(plan->checks, CHECK_BLOCKER, "empties-table",
                   N_("No load of %s would remain. To start again from nothing, use reset."),
                   target->table->label);
    if (target->keeps == NULL && plan->request->to != NULL && target->timeline->was_reset)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("%s was reset after that time. Name a crossed-out load to bring it back from "
                      "an undo copy, or restore a backup."),
                   target->table->label);
    rewind_check_pending(plan, target);
}

static void describe_rows(Target *target, const Cut *cut)
{
    const Shape *shape = target->timeline->shape;
    g_autofree char *removes = cut_removes(cut, "t");
    g_autofree char *current = shape->current(target->timeline);
    g_autofree char *leaves = g_strconcat(removes, " AND ", current, NULL);
    g_autofree char *arrives = shape->revived != NULL ? shape->revived(cut) : NULL;
    target->work->leaving = rewind_select(target, target->table->sql, leaves);
    target->work->arriving =
        arrives != NULL ? rewind_select(target, target->table->sql, arrives) : NULL;
}

bool rollback_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Timeline *timeline = target->timeline;
    const State *state = checkpointed_state_before(timeline, target->removes);
    if (state != NULL && plan->work->executor->ours)
        return checkpointed_restore(warehouse, plan, target, state, error);
    plan_copy_checks(plan, target, true);
    if (!layout_has_loads(target->table->layout) || timeline->unreadable ||
        (timeline->parts != NULL && !checkpointed_go_by_stamps(plan, target)))
        return true;
    const Cut cut = {.timeline = timeline,
                     .kept = target->keeps,
                     .removed = target->removes,
                     .listed = timeline->unsorted,
                     .counted = plan->request->last > 0};
    if (!reach_confirm(warehouse, target, &cut, error))
        return false;
    if (target->work->wants_all_loads)
        return true;
    target->work->rewinds = true;
    target->work->base = target->keeps;
    text_take(&target->work->newest_after,
              target->keeps != NULL ? g_strdup(target->keeps->id) : NULL);
    check_removal(plan, target);
    describe_rows(target, &cut);
    g_autofree char *is_current = timeline->shape->current_after(&cut);
    g_autofree char *current = rewind_select(target, target->table->sql, is_current);
    return rewind_add(warehouse, plan, target, &cut, error) &&
           (target->work->knows_watermark ||
            watermark_rewind(warehouse, plan, target, &cut, error)) &&
           rewind_check_result(warehouse, plan, target, current, error);
}

/*
 * Tables that are checkpointed together count their loads together, or one that had nothing new
 * would lose an earlier load. This is the newest checkpoint that --last keeps of any table.
 */
static const State *newest_kept(Plan *plan)
{
    const State *newest = NULL;
    FOR_EACH (Target, target, plan->targets) {
        const Load *crossed = NULL;
        if (target->timeline->parts == NULL || !boundary_resolve(plan, target, &crossed, NULL))
            continue;
        const State *state = checkpointed_state_before(target->timeline, target->removes);
        while (state != NULL && state->kind != STATE_CHECKPOINT)
            state = states_find(target->table, state->parent);
        if (state != NULL && (newest == NULL || moment_compare(state->at, newest->at) > 0))
            newest = state;
    }
    return newest;
}

/* The table's own state from that checkpoint, which may be NULL; or NULL. */
static const State *shared_state(const Target *target, const State *kept)
{
    const State *state =
        kept != NULL && target->timeline->parts != NULL ? states_newest(target->table) : NULL;
    while (state != NULL && !g_str_equal(state->action, kept->action))
        state = states_find(target->table, state->parent);
    return state;
}

static const State *state_to_keep(const Plan *plan, const Target *target, const Load *crossed)
{
    if (crossed != NULL)
        return states_find(target->table, crossed->state);
    const State *shared = shared_state(target, plan->work->context);
    const Load *oldest = loads_oldest(target->removes);
    return shared != NULL && oldest != NULL && oldest->within <= shared->number ? shared : NULL;
}

static bool build_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Load *crossed = NULL;
    const bool usable = layout_has_loads(target->table->layout) && !target->timeline->unreadable;
    const State *state =
        usable ? checkpointed_state_named(target->timeline, plan->request->to) : NULL;
    if (state != NULL && plan->work->executor->ours)
        return checkpointed_restore(warehouse, plan, target, state, error);
    if (usable && !boundary_resolve(plan, target, &crossed, error)) {
        /* Only the journal knows the crossed-out loads. */
        if (warehouse->journal_error != NULL && plan->request->to != NULL)
            error_append(error, _("The journal cannot be read: %s"),
                         warehouse->journal_error->message);
        return false;
    }
    state = state_to_keep(plan, target, crossed);
    if (state != NULL && plan->work->executor->ours)
        return checkpointed_restore(warehouse, plan, target, state, error);
    bool restored = false;
    if (crossed != NULL && plan->work->executor->ours && !target->timeline->by_checkpoints &&
        !restore_target(warehouse, plan, target, crossed, &restored, error))
        return false;
    if (crossed != NULL && !restored)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("The load %s of %s was removed, and no undo copy leads back to it. Accept "
                      "this to keep the load before it."),
                   crossed->id, target->table->label);
    return restored || rollback_target(warehouse, plan, target, error);
}

static const Load *first_removed(const Target *target)
{
    const Load *load = loads_oldest(target->removes);
    return load != NULL && load->status != STATUS_PENDING ? load : NULL;
}

/* The load that one table loses is of the run that the other keeps, or of an earlier one. */
static bool goes_too_far(const Target *one, const Target *other)
{
    const Load *lost = first_removed(one);
    const Load *next = first_removed(other);
    const Load *kept = other->keeps;
    if (load_run_name(lost) != NULL && load_run_name(next) != NULL &&
        load_is_of_run(next, load_run_name(lost)))
        return false;
    if (lost->time != NULL && kept->time != NULL && next->time != NULL)
        return moment_milliseconds_between(kept->at, lost->first) <
                   moment_milliseconds_between(lost->at, next->first) &&
               moment_compare(lost->at, next->first) < 0;
    const Load *twin = timeline_find(other->timeline, lost->id);
    return one->timeline->numbered && other->timeline->numbered && twin != NULL &&
           moment_compare(twin->order, kept->order) <= 0 &&
           text_same(one->table->layout->load->name,
                     layout_stamp_column(other->table->layout)->name);
}

/* --last counts each table's own loads, and a table that had nothing new one night has one fewer.
 */
static void check_runs(Plan *plan)
{
    const Target *latest = NULL;
    const Load *start = NULL;
    FOR_EACH (const Target, target, plan->targets) {
        const Load *lost = first_removed(target);
        if (lost != NULL && target->keeps != NULL &&
            (start == NULL || moment_compare(lost->first, start->first) > 0 ||
             (start->time == NULL && moment_compare(lost->order, start->order) > 0))) {
            latest = target;
            start = lost;
        }
    }
    if (start == NULL)
        return;
    g_autoptr(GPtrArray) names = text_list_new();
    g_autoptr(GPtrArray) quiet = g_ptr_array_new();
    FOR_EACH (const Target, target, plan->targets) {
        const Load *lost = first_removed(target);
        const char *label = target->table->label;
        g_ptr_array_add(names, text_shell_word(label));
        const bool go_together = shared_state(target, plan->work->context) != NULL &&
                                 shared_state(latest, plan->work->context) != NULL;
        if (lost != NULL && !go_together && goes_too_far(target, latest))
            g_ptr_array_add(quiet, (gpointer)label);
        else if (lost != NULL && lost->time != NULL &&
                 moment_compare(lost->first, start->first) < 0)
            start = lost;
    }
    if (quiet->len == 0)
        return;
    g_autofree char *time = moment_format(start->first);
    g_autofree char *before = g_shell_quote(start->time != NULL ? time : start->id);
    g_autofree char *all = text_join(names, " ");
    g_autofree char *some = text_join(quiet, ", ");
    checks_add(
        plan->checks, CHECK_WARNING, "different-runs",
        N_("These loads do not belong together: %s would lose a load of a run that %s keeps. "
           "You probably mean: loadrewind rollback %s --before %s"),
        some, latest->table->label, all, before);
}

bool rollback_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (!planner_add_named_targets(warehouse, plan, error))
        return false;
    if (plan->request->last > 0 && plan->targets->len > 1)
        plan->work->context = newest_kept(plan);
    if (!planner_for_each(warehouse, plan, build_target, error))
        return false;
    if (plan->request->last > 0 && plan->targets->len > 1)
        check_runs(plan);
    return true;
}
