#include "shapes/checkpointed/restore.h"

#include "base/i18n.h"
#include "base/text.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "script/guard.h"
#include "shapes/checkpointed/loads.h"
#include "shapes/checkpointed/parts.h"
#include "shapes/checkpointed/recast.h"
#include "shapes/patch.h"
#include "shapes/rewind.h"
#include "shapes/watermark.h"
#include "sql/quote.h"

/* One part of a target, on its way back. */
typedef struct {
    Warehouse *warehouse;
    Plan *plan;
    Target *target;
    const Part *part;
    const Digest *pending;
} Return;

static bool holds_backout(const GArray *backouts, int state)
{
    for (guint i = 0; i < backouts->len; i++) {
        if (g_array_index(backouts, Backout, i).state == state)
            return true;
    }
    return false;
}

static bool is_one_shadow(const State *one, const State *other)
{
    for (guint i = 0; other != NULL && i < one->holdings->len; i++) {
        const Shadow *shadow = g_array_index(one->holdings, Holding, i).shadow;
        const Holding *holding =
            state_holding(other, &(Table){.schema = shadow->schema, .name = shadow->name});
        if (holding == NULL || holding->shadow != shadow)
            return false;
    }
    return other != NULL;
}

static char *standing_backouts(const Table *owner, const State *state, GArray *backouts, bool *lost)
{
    const State *newest = states_newest(owner);
    GString *only = g_string_new(NULL);
    const bool is_live = checkpointed_leads_to(owner, state->number, newest);
    for (guint i = 0; is_live && i < newest->backouts->len; i++) {
        const Backout *backout = &g_array_index(newest->backouts, Backout, i);
        if (backout->made <= state->number || backout->state > state->number)
            continue;
        if (!backout->repeats || !is_one_shadow(state, states_find(owner, backout->made))) {
            *lost = true;
            continue;
        }
        g_string_append_printf(only, " AND t.loadrewind_state <> %d", backout->made);
        if (backouts != NULL)
            g_array_append_val(backouts, *backout);
    }
    return g_string_free(only, FALSE);
}

char *checkpointed_keep_backouts(Plan *plan, const Table *owner, const State *state,
                                 GArray *backouts)
{
    const char *named = plan->request->to;
    /* To name a load that was backed out is to ask for it back. */
    if (named != NULL && holds_backout(states_newest(owner)->backouts, state->number))
        return g_strdup("");
    bool lost = false;
    char *only = standing_backouts(owner, state, backouts, &lost);
    if (lost)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("At %s, %s still held a load that was backed out since. Accept this to have "
                      "that load back, or go back before it."),
                   state->id, owner->label);
    return only;
}

static bool are_stamped(const GPtrArray *loads)
{
    FOR_EACH (const Load, load, loads) {
        if (load->beyond_stamps)
            return false;
    }
    return true;
}

const State *checkpointed_state_before(const Timeline *timeline, const GPtrArray *removes)
{
    const Table *owner = timeline->table;
    const Load *oldest = loads_oldest(removes);
    const State *newest = states_newest(owner);
    if (oldest == NULL || newest == NULL || timeline->parts == NULL ||
        oldest->status == STATUS_PENDING)
        return NULL;
    FOR_EACH (const Load, load, timeline->loads) {
        if (load_is_live(load) && load->within == oldest->within &&
            !g_ptr_array_find((GPtrArray *)removes, load, NULL))
            return NULL;
    }
    const State *within = states_find(owner, oldest->within);
    const State *state = within != NULL ? states_find(owner, within->parent) : newest;
    bool lost = false;
    if (state != NULL)
        g_free(standing_backouts(owner, state, NULL, &lost));
    const Part *own = parts_find(timeline->parts, owner);
    return (lost || own->damaged) && are_stamped(removes) ? NULL : state;
}

const State *checkpointed_state_named(const Timeline *timeline, const char *typed)
{
    g_autofree char *label = typed != NULL ? g_strstrip(g_strdup(typed)) : NULL;
    return timeline->parts != NULL ? states_labelled(timeline->table, label) : NULL;
}

bool checkpointed_go_by_stamps(Plan *plan, const Target *target)
{
    const Load *oldest = loads_oldest(target->removes);
    if (oldest == NULL || (are_stamped(target->removes) && !target->timeline->by_checkpoints))
        return oldest != NULL;
    const Load *ends = NULL;
    FOR_EACH (const Load, load, target->timeline->loads)
        ends =
            load_is_live(load) && load->state != 0 && load->within == oldest->within ? load : ends;
    if (!plan->work->executor->ours)
        checks_add(plan->checks, CHECK_FINAL, "not-history",
                   N_("Only a checkpoint can bring %s back there, and procedures do not read "
                      "checkpoints. Leave out --method procedures."),
                   target->table->label);
    else if (oldest->beyond_stamps || ends == NULL)
        checks_add(
            plan->checks, CHECK_FINAL, "empties-table",
            N_("Nothing shows what %s held before %s, the oldest state that it has. To start "
               "again from nothing, use reset."),
            target->table->label, oldest->label != NULL ? oldest->label : oldest->id);
    else
        checks_add(plan->checks, CHECK_FINAL, "ambiguous-boundary",
                   N_("No checkpoint of %s lies here, and later loads made changes that the stamps "
                      "do not show. First go back with --to \"%s\", and from there by the stamps."),
                   target->table->label, ends->label != NULL ? ends->label : ends->id);
    return false;
}

/* Stamps serve a versioned table better, as they let a version go that a later load has closed. */
bool checkpointed_need_differences(const Target *target)
{
    bool are_differences = target->timeline->parts != NULL;
    FOR_EACH (const Load, load, target->removes)
        are_differences &= load->is_difference && load->status != STATUS_PENDING;
    return !are_stamped(target->removes) || (are_differences && !target->timeline->closes);
}

/* Sets *whole, and guards that the differences stay so until the script runs. */
static bool check_shadow(const Return *self, const Shadow *shadow, int state, bool *whole,
                         GError **error)
{
    const Table *owner = self->target->table;
    gint64 rows = 0;
    if (!part_verify(self->warehouse, owner, shadow, state, self->plan->checks, &rows, error))
        return false;
    *whole = rows >= 0;
    if (!*whole)
        return true;
    g_autofree char *between = g_strdup_printf("t.loadrewind_state BETWEEN %d AND %d", state + 1,
                                               states_newest(owner)->number);
    if (rows > 0)
        guard_add(self->plan, GUARD_BEFORE,
                  &(Guard){.stops_if = STOPS_IF_DAMAGED,
                           self->part->table->label,
                           "rows in its stored differences",
                           shadow->changes->sql,
                           between,
                           rows});
    return true;
}

/* What takes back the differences after a state. Until the script stores it, one is pending. */
static char *reverting(const Return *self, int state, const char *only, bool with_pending)
{
    const Part *part = self->part;
    g_autoptr(GPtrArray) selects = text_list_new();
    g_ptr_array_add(selects, part_reverted(part->type.dialect, part->newest->shadow, state, only));
    if (with_pending && counts_rows(self->pending->counts) > 0) {
        g_autofree char *pending = part_pending(part);
        g_ptr_array_add(selects,
                        difference_signed(&part->type, "-t." DIFFERENCE_SIGN, pending, "1 = 1"));
    }
    return difference_sum(&part->type, selects);
}

/* Every id that can return is in the shadow or its differences. */
static char *ids_in(const Part *part, const Shadow *shadow, int state)
{
    const Column *identity = table_identity(part->table);
    const Column *old = identity != NULL ? shadow_column(shadow, identity) : NULL;
    if (old == NULL)
        return NULL;
    g_autofree char *id = sql_column("t", old);
    g_autofree char *name = sql_column(NULL, identity);
    g_autofree char *after = g_strdup_printf("%d", state);
    return sql_fill(part->type.dialect, "recorded_ids", "id", id, "name", name, "copy",
                    shadow->copy->sql, "changes", shadow->changes->sql, "state", after, NULL);
}

static bool restore_part(const Return *self, const State *state, const char *only, GError **error)
{
    const Part *part = self->part;
    const Holding *holding = state_holding(state, part->table);
    if (holding == NULL || g_strcmp0(holding->shadow->filter, part->filter) != 0) {
        checks_add(self->plan->checks, CHECK_BLOCKER,
                   part->role == ROLE_SURROGATES ? "loader-state" : "history-gone",
                   N_("The checkpoint %s of %s does not cover %s. Accept this to leave that table "
                      "as it is."),
                   state->id, part->owner->label, part->table->label);
        return true;
    }
    const Shadow *shadow = holding->shadow;
    bool whole = false;
    if (!check_shadow(self, shadow, state->number, &whole, error))
        return false;
    if (!whole)
        return true;
    g_autofree char *ids = ids_in(part, shadow, state->number);
    g_autofree char *source = NULL;
    g_autofree char *late = NULL;
    const Counts pending = self->pending->counts;
    const Counts back = {pending.deleted, pending.changed, pending.inserted};
    const bool is_direct = part->continues && part->newest->shadow == shadow;
    if (is_direct) {
        source = reverting(self, state->number, only, true);
        late = reverting(self, state->number, only, false);
    } else {
        g_autofree char *rows = part_rows_at(part->type.dialect, shadow, state->number, only);
        guard_add(self->plan, GUARD_BEFORE,
                  &(Guard){.stops_if = STOPS_IF_DAMAGED,
                           part->table->label,
                           "rows in its older shadow",
                           shadow->copy->sql,
                           .rows = part_last_in(part->owner, shadow)->rows});
        if (!recast_difference(self->warehouse, self->plan, part, shadow, rows, &source, error))
            return false;
    }
    g_autofree char *goal = g_strconcat("the table as of ", state->id, NULL);
    const Patch patch = {part->table,
                         part->role,
                         source,
                         late != NULL ? late : source,
                         part_shadow_is_at(part, state) ? &back : NULL,
                         .is_guarded = true,
                         ids,
                         goal};
    return source == NULL || patch_add(self->warehouse, self->plan, self->target, &patch, error);
}

static bool is_part_of(const Load *load, const Table *owner, const State *state,
                       const GArray *backouts)
{
    return checkpointed_leads_to(owner, load->within, state) &&
           (load->stamped || !holds_backout(backouts, load->within));
}

static void list_loads(Target *target, const State *state, const GArray *backouts)
{
    const bool is_live =
        checkpointed_leads_to(target->table, state->number, states_newest(target->table));
    g_ptr_array_set_size(target->removes, 0);
    target->keeps = NULL;
    FOR_EACH (Load, load, target->timeline->loads) {
        const bool stays =
            is_part_of(load, target->table, state, backouts) &&
            (is_live || !load->is_difference || !holds_backout(backouts, load->within));
        if (load->stamped && !stays)
            g_ptr_array_add(target->removes, load);
        if (load->undone && stays)
            g_ptr_array_add(target->returns, load);
        if (stays && (load_is_live(load) || load->undone) &&
            (target->keeps == NULL || load->within > target->keeps->within))
            target->keeps = load;
    }
    text_take(&target->work->newest_after,
              target->keeps != NULL ? g_strdup(target->keeps->id) : NULL);
}

static bool restore_watermark(Warehouse *warehouse, Plan *plan, Target *target, const State *state,
                              GError **error)
{
    const Bookkeeping *mark = &target->table->layout->watermark;
    if (target->work->knows_watermark || (mark->column == NULL && mark->doubt == NULL))
        return true;
    if (mark->column != NULL && state->has_watermark)
        return watermark_restore(warehouse, plan, target, state->watermark, error);
    checks_add(plan->checks, CHECK_BLOCKER, "loader-state",
               N_("The checkpoint %s holds no watermark for %s. Accept this to leave it as it is, "
                  "and set it by hand before the next load."),
               state->id, target->table->label);
    return true;
}

/* A child that is named too goes with its parent, and so is not planned twice. */
static const Table *parent_in_plan(const Plan *plan, const Table *table)
{
    FOR_EACH (const Target, other, plan->targets) {
        if (other->table != table && other->timeline != NULL && other->timeline->parts != NULL &&
            parts_find(other->timeline->parts, table) != NULL)
            return other->table;
    }
    return NULL;
}

static bool begin(Plan *plan, Target *target, const State *state)
{
    const Table *parent = parent_in_plan(plan, target->table);
    if (parent != NULL) {
        plan_add_note(plan, "%s is a child of %s, and goes with that.", target->table->label,
                      parent->label);
        g_ptr_array_set_size(target->removes, 0);
        target->keeps = timeline_newest(target->timeline);
        return false;
    }
    plan_copy_checks(plan, target, true);
    rewind_check_pending(plan, target);
    target->evidence = N_("checkpoint");
    target->work->state = state->number;
    target->work->backouts = g_array_copy(state->backouts);
    return true;
}

static Return return_of(Warehouse *warehouse, Plan *plan, Target *target, guint part)
{
    return (Return){warehouse, plan, target, target->timeline->parts->pdata[part],
                    &g_array_index(target->timeline->pending, Digest, part)};
}

bool checkpointed_restore(Warehouse *warehouse, Plan *plan, Target *target, const State *state,
                          GError **error)
{
    const Table *owner = target->table;
    if (!begin(plan, target, state))
        return true;
    g_autofree char *only = checkpointed_keep_backouts(plan, owner, state, target->work->backouts);
    list_loads(target, state, target->work->backouts);
    plan_add_note(plan, "%s: the rows come from its state %s%s.", owner->label, state->id,
                  *only != '\0' ? ", less the loads backed out since" : "");
    const Holding *own = state_holding(state, owner);
    if (target->keeps == NULL && own != NULL && own->rows == 0)
        checks_add(plan->checks, CHECK_BLOCKER, "empties-table",
                   N_("No load of %s would remain. To start again from nothing, use reset."),
                   owner->label);
    rewind_check_kept(plan, target);
    for (guint i = 0; i < target->timeline->parts->len; i++) {
        const Return self = return_of(warehouse, plan, target, i);
        if (!restore_part(&self, state, only, error))
            return false;
    }
    return restore_watermark(warehouse, plan, target, state, error);
}

/* The differences that go, and the rest, as conditions for part_reverted(). */
typedef struct {
    int after;
    const char *chosen;
    const char *others;
    const char *later_loads; /* those of the others that are loads, and still stand */
    bool has_pending;        /* among the chosen */
} Choice;

/* On alias t, a row of `own`, the reverted differences: a later load has changed it again. */
static char *is_overtaken(const Return *self, const Choice *choice, const char *later)
{
    const RowType *type = &self->part->type;
    if (type->key->len > 0) {
        /* Their sum does not show a row that one of them changed and another changed back. */
        g_autofree char *in_sum = difference_signed(type, "1", later, "1 = 1");
        g_autofree char *in_each = part_reverted(type->dialect, self->part->newest->shadow,
                                                 choice->after, choice->later_loads);
        g_autofree char *both = g_strdup_printf("(%s\nUNION ALL %s)", in_sum, in_each);
        return difference_is_in(type, both);
    }
    g_autofree char *gone = difference_side(type, later, 1);
    g_autofree char *is_gone = difference_is_in(type, gone);
    return g_strdup_printf("t." DIFFERENCE_SIGN " < 0 AND %s", is_gone);
}

/* The rows of the reverted differences that later loads have changed again, or the others. */
static char *rows_to_revert(const Return *self, const Choice *choice, bool now, bool overtaken)
{
    g_autofree char *own =
        reverting(self, choice->after, choice->chosen, now && choice->has_pending);
    g_autofree char *later =
        reverting(self, choice->after, choice->others, now && !choice->has_pending);
    g_autofree char *where = is_overtaken(self, choice, later);
    if (!overtaken)
        text_take(&where, g_strdup_printf("NOT (%s)", where));
    g_autofree char *rows = difference_signed(&self->part->type, "t." DIFFERENCE_SIGN, own, where);
    return g_strdup_printf("(%s)", rows);
}

static bool back_out_part(const Return *self, const Choice *choice, GError **error)
{
    const Part *part = self->part;
    const Holding *before = state_holding(states_find(part->owner, choice->after), part->table);
    if (before == NULL || !part->continues || before->shadow != part->newest->shadow) {
        checks_add(self->plan->checks, CHECK_FINAL, "history-gone",
                   N_("The columns or the key of %s have changed since before that load, so it "
                      "cannot be removed alone. Roll back instead."),
                   part->table->label);
        return true;
    }
    bool whole = false;
    if (!check_shadow(self, before->shadow, choice->after, &whole, error))
        return false;
    if (!whole)
        return true;
    g_autofree char *overtaken = rows_to_revert(self, choice, true, true);
    Digest digest;
    if (!difference_digest(self->warehouse, &part->type, overtaken, &digest, error))
        return false;
    const gint64 rows = digest.counts.inserted + digest.counts.changed + digest.counts.deleted;
    g_autofree char *count = text_count(rows);
    if (rows > 0)
        checks_add(self->plan->checks, CHECK_BLOCKER, "later-changes",
                   N_("Later loads have changed rows of that load in %s again (rows: %s). Accept "
                      "this to leave those rows as they are, or roll back instead."),
                   part->table->label, count);
    g_autofree char *source = rows_to_revert(self, choice, true, false);
    g_autofree char *late = rows_to_revert(self, choice, false, false);
    g_autofree char *ids = ids_in(part, before->shadow, choice->after);
    const Patch patch = {part->table,
                         part->role,
                         source,
                         late,
                         .is_guarded = true,
                         ids,
                         "the table without the loads that are removed"};
    return patch_add(self->warehouse, self->plan, self->target, &patch, error);
}

static char *loads_that_stay(const Target *target, int after)
{
    GString *only = g_string_new(" AND t.loadrewind_state IN (0");
    FOR_EACH (const Load, load, target->timeline->loads) {
        if (load_is_live(load) && load->within > after &&
            !g_ptr_array_find(target->removes, load, NULL))
            g_string_append_printf(only, ", %d", load->within);
    }
    return g_string_free(g_string_append_c(only, ')'), FALSE);
}

bool checkpointed_back_out(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const State *newest = states_newest(target->table);
    if (!begin(plan, target, newest))
        return true;
    FOR_EACH (const Load, load, target->removes) {
        if (load->is_difference)
            continue;
        checks_add(
            plan->checks, CHECK_FINAL, "history-gone",
            N_("No state of %s was recorded just before the load %s, so it cannot be removed "
               "alone."),
            target->table->label, load->id);
        return true;
    }
    /* The script first stores what is pending, as the next state. */
    target->work->state = newest->number + 1;
    g_autoptr(GPtrArray) numbers = text_list_new();
    Choice choice = {.after = loads_oldest(target->removes)->within - 1};
    FOR_EACH (const Load, load, target->removes) {
        const Backout backout = {load->within, newest->number + 2, true};
        g_array_append_val(target->work->backouts, backout);
        text_list_add(numbers, "%d", load->within);
        choice.has_pending |= load->within > newest->number;
    }
    g_autofree char *list = text_join(numbers, ", ");
    g_autofree char *chosen = g_strdup_printf(" AND t.loadrewind_state IN (%s)", list);
    g_autofree char *others = g_strdup_printf(" AND t.loadrewind_state NOT IN (%s)", list);
    choice.chosen = chosen;
    choice.others = others;
    g_autofree char *later_loads = loads_that_stay(target, choice.after);
    choice.later_loads = later_loads;
    for (guint i = 0; i < target->timeline->parts->len; i++) {
        const Return self = return_of(warehouse, plan, target, i);
        if (!back_out_part(&self, &choice, error))
            return false;
    }
    return true;
}
