#include "shapes/restore.h"

#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "journal/crossed.h"
#include "journal/manifest.h"
#include "plan/boundary.h"
#include "plan/work.h"
#include "script/replay.h"
#include "shapes/rewind.h"
#include "shapes/shape.h"
#include "shapes/surrogates.h"
#include "shapes/watermark.h"
#include "sql/quote.h"

/* One crossed-out load on the way, and the action that removed it. */
typedef struct {
    const Load *load;
    const Action *action;
    const ManifestTarget *record;
    GPtrArray *changes;
    GPtrArray *loads; /* all that the action removed */
    GPtrArray *later; /* those of them after `load` */
} Leg;

/* SELECTs of the table's rows as they will be. */
typedef struct {
    GPtrArray *remaining;
    GPtrArray *current;
    GPtrArray *arriving;
} Outcome;

static void leg_free(gpointer data)
{
    Leg *leg = data;
    FREE_EACH(g_ptr_array_unref, leg->changes, leg->later, leg->loads);
    g_free(leg);
}

/*
 * An undo makes no copy of what it removes. The rows are in the copy of the action that it redid,
 * or, when it took back a rollback to a crossed-out load, of an action before that one.
 */
static const Action *find_keeper(const Warehouse *warehouse, const Table *table, const Load *load)
{
    const char *wanted = load->removed_in;
    bool reached = false;
    for (guint i = 0; wanted != NULL && i < warehouse->actions->len; i++) {
        const Action *action = warehouse->actions->pdata[i];
        if (!reached && g_str_equal(action->id, wanted)) {
            reached = action->undoes == NULL;
            wanted = reached ? wanted : action->undoes;
        }
        if (reached && action->undoes == NULL && action_stands(action) &&
            manifest_lists_load(manifest_target(action->parsed, table), load->id))
            return action;
    }
    return NULL;
}

static Leg *leg_new(const Warehouse *warehouse, const Target *target, const Load *load)
{
    const Action *action = find_keeper(warehouse, target->table, load);
    const ManifestTarget *record =
        action != NULL ? manifest_target(action->parsed, target->table) : NULL;
    g_autofree char *changed = NULL;
    GPtrArray *changes = record != NULL && record->rewinds && action->undoable
                             ? manifest_changes(action->parsed, warehouse->catalog, &changed)
                             : NULL;
    if (changes == NULL)
        return NULL;
    Leg *leg = g_new0(Leg, 1);
    *leg = (Leg){load, action, record, changes, manifest_loads(record), g_ptr_array_new()};
    FOR_EACH (Load, removed, leg->loads) {
        if (g_str_equal(removed->id, load->id))
            break;
        removed->run = timeline_run_at(target->timeline, removed->order, removed->id);
        g_ptr_array_add(leg->later, removed);
    }
    return leg;
}

/* The legs in the order in which they run, and the live load from which the first starts. */
static GPtrArray *find_way(const Warehouse *warehouse, const Target *target, const Load *load,
                           const Load **base)
{
    g_autoptr(GPtrArray) legs = g_ptr_array_new_with_free_func(leg_free);
    while (load != NULL && !load_is_live(load)) {
        Leg *leg = legs->len < warehouse->actions->len ? leg_new(warehouse, target, load) : NULL;
        if (leg == NULL)
            return NULL;
        g_ptr_array_insert(legs, 0, leg);
        load = timeline_find(target->timeline, leg->record->base);
        if (load == NULL && leg->record->base != NULL)
            return NULL;
    }
    *base = load;
    return g_steal_pointer(&legs);
}

static Cut cut_of(const Target *target, const Leg *leg)
{
    return (Cut){.timeline = target->timeline,
                 .kept = leg->load,
                 .removed = leg->later,
                 .listed = leg->record->unsorted,
                 .unseen = true};
}

static char *copy_of(const Target *target, const Leg *leg, bool reopened)
{
    FOR_EACH (const Change, change, leg->changes) {
        if (change->table == target->table && change->role == ROLE_ROWS && change->stage == 0 &&
            !change->backwards && change_is_update(change) == reopened)
            return copies_of(change, target->timeline->catalog->dialect);
    }
    return NULL;
}

/* On alias t: versions that a leg from `first` on closes again. */
static char *closed_again(const Target *target, const GPtrArray *legs, guint first)
{
    const Layout *layout = target->table->layout;
    GString *any = g_string_new("(1 = 0");
    g_autoptr(GPtrArray) version = g_ptr_array_copy(layout->key, NULL, NULL);
    g_ptr_array_add(version, (gpointer)layout->valid_from);
    for (guint i = first; layout->key->len > 0 && i < legs->len; i++) {
        g_autofree char *copy = copy_of(target, legs->pdata[i], true);
        if (copy == NULL)
            continue;
        const Cut cut = cut_of(target, legs->pdata[i]);
        g_autofree char *removed_rows = copy_of(target, legs->pdata[i], false);
        g_autofree char *reopens = cut_reopens(&cut, removed_rows);
        g_autofree char *stays = sql_unless(reopens);
        g_autofree char *closed = rewind_select(target, copy, stays);
        g_autofree char *same = sql_join("c", "t", version);
        g_string_append_printf(any, " OR EXISTS (SELECT 1 FROM (%s) AS c WHERE %s)", closed, same);
    }
    return g_string_free(g_string_append_c(any, ')'), FALSE);
}

static void add_part(Outcome *outcome, const Target *target, const Cut *cut, const char *source,
                     const char *closed)
{
    g_autofree char *keeps = cut_keeps(cut, "t");
    g_autofree char *after = target->timeline->shape->current_after(cut);
    g_autofree char *current = g_strdup_printf("%s AND NOT %s", after, closed);
    g_ptr_array_add(outcome->remaining, rewind_select(target, source, keeps));
    g_ptr_array_add(outcome->current, rewind_select(target, source, current));
    if (cut->unseen) {
        g_ptr_array_add(outcome->arriving, rewind_select(target, source, current));
    } else if (target->timeline->closes) {
        g_autofree char *was_closed = cut_is_closed(target->timeline, "t");
        g_autofree char *arrives = g_strconcat(current, " AND ", was_closed, NULL);
        g_ptr_array_add(outcome->arriving, rewind_select(target, source, arrives));
    }
}

/* Whether an action from the leg's own on has brought loads back across a reset. */
static bool crossed_a_reset(const Warehouse *warehouse, const Table *table, const Leg *leg)
{
    FOR_EACH (const Action, action, warehouse->actions) {
        const ManifestTarget *record = manifest_target(action->parsed, table);
        if (record != NULL && action_stands(action) && record->rewinds && record->base_rows == 0 &&
            record->newest_after != NULL)
            return true;
        if (action == leg->action)
            break;
    }
    return false;
}

/*
 * A reset leaves the keys, and later loads use them again. Those that go are the keys of every load
 * since the leg's, whether it is live or was itself removed by a reset.
 */
static bool rewind_keys_to_reset(Warehouse *warehouse, Plan *plan, const Target *target,
                                 const Leg *leg, GError **error)
{
    if (crossed_a_reset(warehouse, target->table, leg)) {
        g_autoptr(Phrase) doubt = NULL;
        phrase_set(&doubt, N_("a rollback across a reset may have removed keys that these loads "
                              "use, which undoing it would put back"));
        return surrogates_doubt(warehouse, plan, target, doubt, error);
    }
    const Load *newest = leg->loads->pdata[0];
    g_autoptr(GPtrArray) since = g_ptr_array_new();
    FOR_EACH (Load, load, target->timeline->loads) {
        if (load->stamped || (load->undone && moment_compare(load->order, newest->order) > 0))
            g_ptr_array_add(since, load);
    }
    const Cut cut = {.timeline = target->timeline, .removed = since, .everything = true};
    return surrogates_rewind(warehouse, plan, target, &cut, error);
}

static bool add_base(Warehouse *warehouse, Plan *plan, Target *target, const GPtrArray *legs,
                     Outcome *outcome, GError **error)
{
    const Leg *first = legs->pdata[0];
    const Cut cut = {.timeline = target->timeline,
                     .kept = target->work->base,
                     .removed = target->removes,
                     .everything = first->record->base_rows == 0,
                     .listed = target->timeline->unsorted};
    if (!rewind_add(warehouse, plan, target, &cut, error) ||
        (cut.everything && !rewind_keys_to_reset(warehouse, plan, target, first, error)))
        return false;
    const Action *action = journal_find(warehouse->actions, first->load->removed_in, NULL);
    if (!manifest_rows_agree(first->record, target->timeline, first->record->base_rows,
                             target->work->base_rows) ||
        crossed_since(warehouse->actions, action, target->timeline, first->record->base))
        checks_add(plan->checks, CHECK_FINAL, "changed-since",
                   N_("The older rows of %s have changed since the load %s was removed, so it "
                      "cannot come back exactly."),
                   target->table->label, first->load->id);
    g_autofree char *closed = closed_again(target, legs, 0);
    g_autofree char *removes = cut_removes(&cut, "t");
    g_autofree char *open = target->timeline->shape->current(target->timeline);
    g_autofree char *leaves = g_strdup_printf("%s AND (%s OR %s)", open, removes, closed);
    target->work->leaving = rewind_select(target, target->table->sql, leaves);
    add_part(outcome, target, &cut, target->table->sql, closed);
    return true;
}

static bool count_returning(Warehouse *warehouse, Target *target, const Leg *leg, const Cut *cut,
                            const char *copy, GError **error)
{
    for (guint i = leg->later->len; i < leg->loads->len; i++) {
        const Load *load =
            timeline_find(target->timeline, ((const Load *)leg->loads->pdata[i])->id);
        if (load != NULL)
            g_ptr_array_add(target->returns, (gpointer)load);
    }
    g_autofree char *removes = cut_removes(cut, "t");
    g_autofree char *stays = sql_unless(removes);
    gint64 rows = 0;
    if (copy != NULL && !warehouse_count(warehouse, copy, stays, &rows, error))
        return false;
    target->restored += rows;
    target->work->rows_after += rows;
    return true;
}

static void replay(Plan *plan, Target *target, Leg *leg)
{
    target->work->stage++;
    for (guint i = leg->changes->len; i-- > 0;) {
        Change *change = leg->changes->pdata[i];
        change_set_titles(change, target->timeline->shape->titles);
        if (change->owner == target->table && change->stage == 0 && change->role != ROLE_WATERMARK)
            replay_add_reversed(plan, g_ptr_array_steal_index(leg->changes, i),
                                target->work->stage);
    }
    target->work->stage++;
}

static bool add_legs(Warehouse *warehouse, Plan *plan, Target *target, const GPtrArray *legs,
                     Outcome *outcome, GError **error)
{
    for (guint i = 0; i < legs->len; i++) {
        Leg *leg = legs->pdata[i];
        const Cut cut = cut_of(target, leg);
        g_autofree char *copy = copy_of(target, leg, false);
        g_autofree char *closed = closed_again(target, legs, i + 1);
        if (copy != NULL)
            add_part(outcome, target, &cut, copy, closed);
        if (!count_returning(warehouse, target, leg, &cut, copy, error))
            return false;
        replay(plan, target, leg);
        const bool more_to_remove = leg->later->len > 0 || target->table->layout->pending != NULL;
        if (more_to_remove && !rewind_add(warehouse, plan, target, &cut, error))
            return false;
    }
    return true;
}

bool restore_target(Warehouse *warehouse, Plan *plan, Target *target, const Load *crossed,
                    bool *done, GError **error)
{
    g_autoptr(GPtrArray) legs = find_way(warehouse, target, crossed, &target->work->base);
    *done = legs != NULL;
    if (legs == NULL)
        return true;
    plan_copy_checks(plan, target, true);
    boundary_keep(target, target->work->base);
    rewind_check_pending(plan, target);
    target->keeps = crossed;
    target->work->rewinds = true;
    text_take(&target->work->newest_after, g_strdup(crossed->id));
    g_autoptr(GPtrArray) remaining_parts = text_list_new();
    g_autoptr(GPtrArray) current_parts = text_list_new();
    g_autoptr(GPtrArray) arriving_parts = text_list_new();
    Outcome outcome = {remaining_parts, current_parts, arriving_parts};
    if (!add_base(warehouse, plan, target, legs, &outcome, error) ||
        !add_legs(warehouse, plan, target, legs, &outcome, error))
        return false;
    g_autofree char *remaining = text_join(remaining_parts, " UNION ALL ");
    g_autofree char *current = text_join(current_parts, " UNION ALL ");
    target->work->arriving =
        arriving_parts->len > 0 ? text_join(arriving_parts, " UNION ALL ") : NULL;
    /* Which version closed which is then spread over the table and the copies. */
    const bool predictable = !cut_follows_keys(target->table->layout);
    if (!predictable) {
        g_clear_pointer(&target->work->leaving, g_free);
        g_clear_pointer(&target->work->arriving, g_free);
    }
    return watermark_set(warehouse, plan, target, remaining, error) &&
           rewind_check_result(warehouse, plan, target, predictable ? current : NULL, error);
}
