#include "actions/undo.h"

#include "actions/loads.h"
#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "journal/crossed.h"
#include "journal/manifest.h"
#include "plan/work.h"
#include "script/replay.h"
#include "shapes/checkpointed/loads.h"
#include "shapes/fingerprint.h"
#include "shapes/recent.h"
#include "shapes/rewind.h"
#include "shapes/shape.h"
#include "sql/quote.h"

static bool changes_rows(const Action *action)
{
    return action->parsed != NULL && action->parsed->targets->len > 0 &&
           !g_str_equal(action->kind, "repeat");
}

static const Action *choose_action(const Warehouse *warehouse, const char *id, GError **error)
{
    if (id != NULL)
        return journal_find(warehouse->actions, id, error);
    FOR_EACH (const Action, action, warehouse->actions) {
        if (action_stands(action) && action->undoes == NULL && changes_rows(action))
            return action;
    }
    return error_null(error, ERROR_USAGE, _("There is no action left to undo."));
}

static bool check_action(Plan *plan, const Action *action, GError **error)
{
    if (g_str_equal(action->status, "undone"))
        return error_set(error, ERROR_USAGE, _("The action %s has been undone already."),
                         action->id);
    if (!action_stands(action) || !changes_rows(action))
        return error_set(error, ERROR_USAGE,
                         _("The action %s changed no rows, so there is nothing to undo."),
                         action->id);
    if (!action->undoable)
        checks_add(
            plan->checks, CHECK_FINAL, "history-gone",
            N_("The action %s has no undo copy: it ran with --no-undo, or its copy was purged."),
            action->id);
    return true;
}

static void refuse_changed(Plan *plan, const char *table)
{
    checks_add(plan->checks, CHECK_FINAL, "changed-since",
               N_("Rows or columns of %s have changed since that action. Undo any later action "
                  "first. After a new load, roll back to the crossed-out load instead."),
               table);
}

static void list_loads(Target *target, const Action *action, const ManifestTarget *record)
{
    const Timeline *timeline = target->timeline;
    const Load *after = timeline_find(timeline, record->newest_before);
    target->keeps = after;
    FOR_EACH (const Load, load, timeline->loads) {
        if (g_strcmp0(load->removed_in, action->id) == 0)
            g_ptr_array_add(target->returns, (gpointer)load);
        else if (load_is_live(load) &&
                 (after != NULL ? moment_compare(load->order, after->order) > 0
                                : record->newest_before == NULL))
            g_ptr_array_add(target->removes, (gpointer)load);
    }
}

/* Where the action counted no rows, one that has come since with an old stamp shows by its id. */
static bool check_ids(Warehouse *warehouse, Plan *plan, const Table *table,
                      const ManifestTarget *record, GError **error)
{
    if (record->top_id == NULL || !sql_is_number(record->top_id))
        return true;
    const Facts *facts = facts_get(warehouse, table, error);
    g_autofree char *id = facts != NULL ? recent_id(facts) : NULL;
    if (id == NULL)
        return facts != NULL;
    g_autofree char *where = g_strdup_printf("%s > %s", id, record->top_id);
    gint64 rows = 0;
    if (!warehouse_count(warehouse, table->sql, where, &rows, error))
        return false;
    if (rows > 0)
        refuse_changed(plan, table->label);
    return true;
}

static bool add_target(Warehouse *warehouse, Plan *plan, const Action *action,
                       const ManifestTarget *record, GError **error)
{
    const Table *table = catalog_table(warehouse->catalog, record->schema, record->name);
    if (table == NULL) {
        refuse_changed(plan, record->name);
        return true;
    }
    Timeline *timeline = loads_read(warehouse, table, error);
    if (timeline == NULL)
        return false;
    Target *target = plan_add_target(plan, table, timeline);
    plan_copy_checks(plan, target, false);
    const State *made = timeline->parts != NULL ? states_made_by(table, action->id) : NULL;
    if (!manifest_rows_agree(record, timeline, record->rows_after, timeline->rows) ||
        (made != NULL
             ? !checkpointed_is_at(timeline, made)
             : g_strcmp0(target->work->newest_after, record->newest_after) != 0 ||
                   crossed_since(warehouse->actions, action, timeline, record->newest_after)))
        refuse_changed(plan, table->label);
    list_loads(target, action, record);
    text_take(&target->work->newest_after, g_strdup(record->newest_before));
    target->work->rows_after =
        record->rows_before >= 0 ? record->rows_before : timeline->rows + record->deleted_rows;
    return check_ids(warehouse, plan, table, record, error) &&
           (!layout_has_loads(table->layout) ||
            fingerprint_guard(warehouse, plan, timeline, error));
}

static Target *owner_of(const Plan *plan, const Change *change)
{
    FOR_EACH (Target, target, plan->targets) {
        if (target->table == change->owner)
            return target;
    }
    return NULL;
}

/* A row that goes and comes again is counted as both. */
static void describe_patch(Target *target, const Change *change)
{
    const Dialect *dialect = target->timeline->catalog->dialect;
    const bool goes = change->rewrites || !change->backwards;
    const bool comes = change->rewrites || change->backwards;
    *(goes && comes ? &target->changed
      : goes        ? &target->deleted
                    : &target->restored) += change->rows;
    g_autofree char *leaving = goes ? copies_rows(change, dialect, -1, false) : NULL;
    g_autofree char *arriving = comes ? copies_rows(change, dialect, 1, false) : NULL;
    target_work_show(target->work, change->key, leaving, arriving);
}

static void describe_change(Target *target, Change *change, const char *copy, bool simple)
{
    change_set_titles(change, target->timeline->shape->titles);
    const bool update = change_is_update(change);
    const bool reopens = change_sets(change, target->table->layout->valid_to);
    if (reopens)
        *(change->backwards ? &target->closed : &target->reopened) += change->rows;
    else if (!update)
        *(change->backwards ? &target->restored : &target->deleted) += change->rows;
    if (!simple || update != reopens || target->work->key != NULL)
        return;
    g_autofree char *current =
        update ? g_strdup("1 = 1") : target->timeline->shape->current(target->timeline);
    text_take(change->backwards != update ? &target->work->arriving : &target->work->leaving,
              rewind_select(target, copy, current));
}

/* Only the first change to touch a table's old rows can be compared with them as they are now. */
static bool inspect_change(Warehouse *warehouse, Plan *plan, Change *change, GHashTable *touched,
                           bool simple, GError **error)
{
    g_autofree char *copy = copies_rows(change, warehouse->dialect, -1, false);
    const gint64 recorded = change->rows;
    gint64 missing = 0;
    if (!warehouse_count(warehouse, copy, "1 = 1", &change->rows, error))
        return false;
    const bool comparable = simple || g_hash_table_add(touched, (gpointer)change->table);
    if (comparable && change->where != NULL &&
        !replay_count_missing(warehouse, change, &missing, error))
        return false;
    if (missing > 0 || (recorded >= 0 && recorded != change->rows))
        refuse_changed(plan, change->table->label);
    change->stage = comparable ? 0 : 1;
    Target *target = owner_of(plan, change);
    if (change->role == ROLE_ROWS && target != NULL && layout_has_loads(target->table->layout))
        change->patches ? describe_patch(target, change)
                        : describe_change(target, change, copy, simple);
    return true;
}

static bool add_changes(Warehouse *warehouse, Plan *plan, const Action *action, GError **error)
{
    g_autofree char *changed = NULL;
    g_autoptr(GPtrArray) changes = manifest_changes(action->parsed, warehouse->catalog, &changed);
    if (changes == NULL) {
        refuse_changed(plan, changed);
        return true;
    }
    bool simple = true;
    for (guint i = 0; i < changes->len; i++)
        simple &= ((const Change *)changes->pdata[i])->stage == 0;
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    while (changes->len > 0) {
        Change *change = g_ptr_array_steal_index(changes, changes->len - 1);
        replay_add_reversed(plan, change, 0);
        if (!inspect_change(warehouse, plan, change, touched, simple, error))
            return false;
    }
    return true;
}

bool undo_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (warehouse->journal_error != NULL)
        return error_set(error, ERROR_FAILED, "%s", warehouse->journal_error->message);
    const Action *action = choose_action(warehouse, plan->request->action, error);
    if (action == NULL || !check_action(plan, action, error))
        return false;
    plan->undoes = g_strdup(action->id);
    plan->request->no_undo = false;
    plan->request->keep_set = false;
    plan_add_note(plan, "Undo the %s %s, made by %s at %s UTC.", action->kind, action->id,
                  action->user, action->started);
    for (guint i = 0; i < action->parsed->targets->len; i++) {
        if (!add_target(warehouse, plan, action,
                        &g_array_index(action->parsed->targets, ManifestTarget, i), error))
            return false;
    }
    return !action->undoable || plan_is_blocked(plan) ||
           add_changes(warehouse, plan, action, error);
}
