#include "shapes/checkpointed/record.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "script/guard.h"
#include "script/way.h"
#include "shapes/patch.h"
#include "sql/quote.h"

/* A state on its way into the journal. */
typedef struct {
    Plan *plan;
    const Table *owner;
    const Dialect *dialect;
    GString *sql;
    StateKind kind;
    int number;
    int parent;
    const GArray *backouts;
    const char *label;
    bool is_patched;       /* all that the plan does to these tables is in its patches */
    const State *restored; /* the state that those patches bring back, or NULL */
} Record;

/* The shadow that a part has once the plan has begun to record. */
typedef struct {
    char *id;
    char *copy;
    char *changes;
} Place;

static void place_clear(Place *place)
{
    FREE_EACH(g_free, place->id, place->copy, place->changes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

static Place place_of(const Record *record, const Part *part, guint index)
{
    guint target = 0;
    while (((const Target *)record->plan->targets->pdata[target])->table != record->owner)
        target++;
    g_autofree char *prefix = copies_prefix(record->plan->id);
    char *id = part->continues
                   ? g_strdup(part->newest->shadow->id)
                   : g_strdup_printf("%s%u_%u", strchr(prefix, '_') + 1, target + 1, index + 1);
    g_autofree char *copy = states_copy_name(id);
    g_autofree char *changes = states_changes_name(id);
    return (Place){id, copies_table(record->dialect, copy), copies_table(record->dialect, changes)};
}

static void append_watermark(const Record *record, GString *values)
{
    const Bookkeeping *mark = &record->owner->layout->watermark;
    if (mark->column == NULL) {
        g_string_append(values, "0, NULL");
        return;
    }
    g_autofree char *shown = sql_shown(record->dialect, "t", mark->column);
    g_autofree char *both = sql_fill(record->dialect, "noted_watermark", "value", shown, "table",
                                     mark->table->sql, "where", mark->where, NULL);
    g_string_append(values, both);
}

/* `totals` is a source as difference_totals() gives it, and `rows` SQL on its alias t. */
static void append_state(const Record *record, const Place *place, const char *totals,
                         const char *rows)
{
    const Request *request = record->plan->request;
    g_autofree char *backouts = states_write_backouts(record->backouts);
    const char *const texts[] = {place->id,        state_kind_name(record->kind),
                                 record->label,    record->label != NULL ? request->run : NULL,
                                 record->plan->id, backouts};
    g_autoptr(GString) values = g_string_new(NULL);
    g_string_printf(values, "%d, %d, ", record->number, record->parent);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *literal = sql_text(record->dialect, texts[i]);
        g_string_append_printf(values, "%s,%s", literal, i % 4 == 3 ? "\n" : " ");
    }
    append_watermark(record, values);
    sql_append(record->sql, record->dialect, "add_state", "values", values->str, "rows", rows,
               "source", totals, NULL);
}

static void append_fill(const Record *record, const Part *part, const Place *place,
                        const char *source)
{
    g_autofree char *columns = sql_columns("t", part->columns);
    sql_append(record->sql, record->dialect, "fill_shadow", "copy", place->copy, "columns", columns,
               "source", source, NULL);
}

static char *column_definitions(const Record *record, const Part *part)
{
    g_autoptr(GPtrArray) definitions = text_list_new();
    FOR_EACH (const Column, column, part->columns) {
        g_autofree char *name = sql_column(NULL, column);
        g_autofree char *declared = sql_name(column->declared);
        g_autofree char *type = column->identity
                                    ? g_strdup("INTEGER")
                                    : sql_by_type(record->dialect, "shadow_type", column, declared);
        text_list_add(definitions, "%s %s", name, *column->declared != '\0' ? type : "");
    }
    return sql_list(definitions);
}

static void append_new_shadow(const Record *record, const Part *part, const Place *place)
{
    const Dialect *dialect = record->dialect;
    g_autofree char *columns = sql_copied_columns(dialect, part->columns);
    g_autofree char *definitions = column_definitions(record, part);
    g_autofree char *key = sql_columns(NULL, part->type.key);
    sql_append(record->sql, dialect, part->type.key->len > 0 ? "make_shadow" : "make_copy", "copy",
               place->copy, "columns", columns, "definitions", definitions, "key", key, "source",
               part->rows, "where", "1 = 1", NULL);
    difference_append_table(record->sql, &part->type, place->changes, place->copy,
                            "0 AS loadrewind_state, 0 AS " DIFFERENCE_SIGN);
    g_autofree char *plain = g_strconcat("loadrewind_", place->id, NULL);
    g_autofree char *index = sql_name(plain);
    sql_append(record->sql, dialect, "index_changes", "index", index, "table", place->changes,
               NULL);
    g_autofree char *json =
        states_write_shadow(part->table, part->filter, part->columns, part->type.key);
    g_autofree char *definition = sql_long_text(dialect, json);
    g_autofree char *id = sql_text(dialect, place->id);
    g_autofree char *schema = sql_text(dialect, record->owner->schema);
    g_autofree char *name = sql_text(dialect, record->owner->name);
    sql_append(record->sql, dialect, "add_shadow", "id", id, "schema", schema, "name", name,
               "definition", definition, NULL);
}

/* The old shadow still tells how much has changed, in the columns that it has too. */
static void start_shadow(const Record *record, const Part *part, const Place *place,
                         const Digest *digest)
{
    append_new_shadow(record, part, place);
    g_autofree char *rows = way_count(record->dialect, place->copy);
    g_autofree char *pending = part_pending(part);
    if (pending == NULL) {
        g_autofree char *count = sql_fill(record->dialect, "count", NULL);
        g_autofree char *all = g_strdup_printf(
            "(SELECT %s AS inserted, 0 AS changed, 0 AS deleted FROM %s)", count, place->copy);
        append_state(record, place, all, "t.inserted");
        return;
    }
    if (digest != NULL)
        difference_append_guard(record->sql, record->plan, part->table->label, &part->shared,
                                pending, digest);
    g_autofree char *totals = difference_totals(&part->shared, pending, false);
    append_state(record, place, totals, rows);
}

/* Identical rows cannot be told apart, so without a key the shadow is filled afresh. */
static void append_advance(const Record *record, const Part *part, const Place *place,
                           const char *difference)
{
    const Dialect *dialect = record->dialect;
    if (part->type.key->len == 0) {
        sql_append(record->sql, dialect, "empty_shadow", "table", place->copy, NULL);
        append_fill(record, part, place, part->rows);
        return;
    }
    g_autofree char *come = difference_side(&part->type, difference, 1);
    if (sql_has(dialect, "replace_in_shadow")) {
        g_autofree char *key = sql_columns("t", part->type.key);
        sql_append(record->sql, dialect, "replace_in_shadow", "copy", place->copy, "key", key,
                   "difference", difference, "come", come, NULL);
        return;
    }
    g_autofree char *go = difference_side(&part->type, difference, -1);
    g_autofree char *gone = difference_is_in(&part->type, go);
    sql_append(record->sql, dialect, "delete", "table", place->copy, "where", gone, NULL);
    append_fill(record, part, place, come);
}

static void continue_shadow(const Record *record, const Part *part, const Place *place,
                            const Digest *digest)
{
    const Dialect *dialect = record->dialect;
    g_autofree char *source =
        record->is_patched
            ? patch_place(record->plan, part->table, &part->type)
            : difference_between(&part->type, place->copy, part->rows, part->columns);
    g_autofree char *state = g_strdup_printf("%d", record->number);
    g_autofree char *difference = g_strdup_printf(
        "(SELECT * FROM %s AS t WHERE t.loadrewind_state = %d)", place->changes, record->number);
    if (source != NULL)
        sql_append(record->sql, dialect, "store_rows", "table", place->changes, "state", state,
                   "source", source, NULL);
    if (digest != NULL)
        difference_append_guard(record->sql, record->plan, part->table->label, &part->type,
                                difference, digest);
    /* A shadow that holds the rows to restore need not move away and back. */
    if (source != NULL && (digest == NULL || counts_rows(digest->counts) > 0) &&
        !part_shadow_is_at(part, record->restored))
        append_advance(record, part, place, difference);
    g_autofree char *id = sql_text(dialect, place->id);
    g_autofree char *before = g_strdup_printf("%d", record->number - 1);
    g_autofree char *rows = sql_fill(dialect, "rows_since", "id", id, "state", before, NULL);
    g_autofree char *totals = difference_totals(&part->type, difference, false);
    append_state(record, place, totals, rows);
}

/* A unique index is a key only while it holds no NULL. */
static void append_key_guard(const Record *record, const Part *part)
{
    FOR_EACH (const Column, column, part->type.key) {
        g_autofree char *is_null = sql_equals(record->dialect, "t", column, NULL);
        if (column->nullable)
            guard_append(record->sql, record->plan,
                         &(Guard){.stops_if = "a key has become NULL",
                                  part->table->label,
                                  "rows with NULL in the key",
                                  part->rows,
                                  is_null});
    }
}

/* The counts add up only if the shadow was whole, and the key still is one. */
static void append_proof(const Record *record, const Part *part, const Place *place)
{
    g_autofree char *source = g_strconcat(part->rows, " AS t", NULL);
    g_autofree char *count = way_count(record->dialect, source);
    g_autofree char *id = sql_text(record->dialect, place->id);
    g_autofree char *state = g_strdup_printf("%d", record->number);
    g_autofree char *recorded =
        sql_fill(record->dialect, "recorded_rows", "id", id, "state", state, NULL);
    guard_append(record->sql, record->plan,
                 &(Guard){.stops_if = STOPS_IF_DAMAGED,
                          part->table->label,
                          "rows, by its checkpoints",
                          .found = count,
                          .equals = recorded});
}

static void append_newest_guard(GString *sql, const Plan *plan, const Table *owner)
{
    const Dialect *dialect = plan->catalog->dialect;
    const State *newest = states_newest(owner);
    g_autofree char *action = sql_text(dialect, newest != NULL ? newest->action : "none");
    g_autofree char *found = table_fill(dialect, owner, "newest_state", NULL, NULL);
    guard_append(sql, plan,
                 &(Guard){.stops_if = "a checkpoint was taken or dropped",
                          owner->label,
                          "action that recorded it last",
                          .found = found,
                          .equals = action});
}

/* `digests` has what the plan found pending in each part, or is NULL. */
static Task *record_state(Record *record, const char *title, const GPtrArray *parts,
                          const GArray *digests)
{
    g_autoptr(GString) sql = record->sql = g_string_new(NULL);
    const bool is_first = record->kind != STATE_MADE;
    if (is_first)
        append_newest_guard(sql, record->plan, record->owner);
    FOR_EACH (const Part, part, parts) {
        g_auto(Place) place = place_of(record, part, part_at);
        const Digest *digest = digests != NULL ? &g_array_index(digests, Digest, part_at) : NULL;
        if (is_first) {
            work_watch(record->plan->work, part->table, part->filter == NULL);
            append_key_guard(record, part);
        }
        (is_first && !part->continues ? start_shadow : continue_shadow)(record, part, &place,
                                                                        digest);
        if (is_first && part->continues)
            append_proof(record, part, &place);
    }
    record->sql = NULL;
    return task_new(title, record->owner->label, sql->str);
}

static Record record_after_newest(Plan *plan, const Table *owner, StateKind kind)
{
    const State *newest = states_newest(owner);
    const int parent = newest != NULL ? newest->number : 0;
    return (Record){.plan = plan,
                    .owner = owner,
                    .dialect = plan->catalog->dialect,
                    .kind = kind,
                    .number = parent + 1,
                    .parent = parent,
                    .backouts = newest != NULL ? newest->backouts : NULL};
}

void record_checkpoint(Plan *plan, const Target *target, const GPtrArray *parts, const char *label)
{
    Record record = record_after_newest(plan, target->table, STATE_CHECKPOINT);
    record.label = label;
    g_ptr_array_add(plan->work->tasks,
                    record_state(&record, N_("Take the checkpoint"), parts, NULL));
}

/* The state whose loads an action by stamps leaves. */
static int parent_by_stamps(const Plan *plan, const Target *target, int found)
{
    const Table *owner = target->table;
    const State *undone = states_made_by(owner, plan->undoes);
    if (undone != NULL)
        return undone->number - 1;
    if (plan->request->kind == ACTION_PROMOTE)
        return found - 1;
    if (plan->request->kind == ACTION_RESET)
        return 0;
    const Load *oldest = target->work->rewinds ? loads_oldest(target->removes) : NULL;
    const State *within = oldest != NULL ? states_find(owner, oldest->within) : NULL;
    return oldest == NULL ? found : within != NULL ? within->parent : found - 1;
}

static GArray *backouts_by_stamps(const Plan *plan, const Target *target, const Record *made)
{
    const State *newest = states_newest(target->table);
    const State *parent = states_find(target->table, made->parent);
    GArray *backouts =
        g_array_copy((plan->undoes != NULL && parent != NULL ? parent : newest)->backouts);
    const bool is_backout = plan->undoes == NULL && !target->work->rewinds;
    for (guint i = 0; is_backout && i < target->removes->len; i++) {
        const Backout backout = {((const Load *)target->removes->pdata[i])->within, made->number,
                                 false};
        g_array_append_val(backouts, backout);
    }
    return backouts;
}

static bool changes_owner(const Plan *plan, const Table *owner)
{
    FOR_EACH (const Change, change, plan->work->changes) {
        if (change->owner == owner && !change_is_idle(change))
            return true;
    }
    return false;
}

bool record_action(Warehouse *warehouse, Plan *plan, const Target *target, GError **error)
{
    const Table *owner = target->table;
    if (states_newest(owner) == NULL || !changes_owner(plan, owner))
        return true;
    g_autoptr(GPtrArray) parts = parts_read(warehouse, owner, error);
    if (parts == NULL)
        return false;
    const TargetWork *work = target->work;
    /* A trigger or a cascade that the user accepts does what no patch holds. */
    const bool is_patched =
        work->backouts != NULL && checks_find(plan->checks, "references") == NULL;
    Record found = record_after_newest(plan, owner, STATE_FOUND);
    found.restored = is_patched ? states_find(owner, work->state) : NULL;
    g_ptr_array_insert(plan->work->preludes, 0,
                       record_state(&found, N_("Store what has changed since the checkpoint"),
                                    parts, target->timeline->pending));
    Record made = found;
    made.kind = STATE_MADE;
    made.number = found.number + 1;
    made.parent =
        work->backouts != NULL ? work->state : parent_by_stamps(plan, target, found.number);
    g_autoptr(GArray) backouts = work->backouts != NULL ? g_array_ref(work->backouts)
                                                        : backouts_by_stamps(plan, target, &made);
    made.backouts = backouts;
    made.is_patched = is_patched;
    g_ptr_array_add(plan->work->tasks, record_state(&made, N_("Advance the shadow"), parts, NULL));
    return true;
}

static void forget_shadow(GString *sql, Plan *plan, const Table *owner, const Shadow *shadow,
                          int first_kept, bool stays)
{
    const Dialect *dialect = plan->catalog->dialect;
    g_autofree char *id = sql_text(dialect, shadow->id);
    g_autofree char *state = g_strdup_printf("%d", first_kept);
    g_autofree char *old = g_strdup_printf("t.loadrewind_state <= %d", first_kept);
    if (shadow->changes != NULL && first_kept < G_MAXINT)
        sql_append(sql, dialect, "delete", "table", shadow->changes->sql, "where", old, NULL);
    sql_append(sql, dialect, "forget_states", "id", id, "state", state, NULL);
    FOR_EACH (const State, each, owner->states) {
        for (guint i = 0; each->number >= first_kept && i < each->holdings->len; i++)
            stays |= g_array_index(each->holdings, Holding, i).shadow == shadow;
    }
    if (stays)
        return;
    const Table *const tables[] = {shadow->copy, shadow->changes};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (tables[i] != NULL)
            way_append_drop(&(Writer){sql, plan, dialect}, tables[i]->sql);
    }
    sql_append(sql, dialect, "forget_shadow", "id", id, NULL);
}

static bool goes_on(const GPtrArray *parts, const Shadow *shadow)
{
    for (guint i = 0; parts != NULL && i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->continues && part->newest->shadow == shadow)
            return true;
    }
    return false;
}

void record_forget(Plan *plan, const Table *owner, const GPtrArray *parts, int first_kept)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (first_kept == G_MAXINT)
        append_newest_guard(sql, plan, owner);
    FOR_EACH (const State, state, owner->states) {
        for (guint i = 0; state->number < first_kept && i < state->holdings->len; i++) {
            const Shadow *shadow = g_array_index(state->holdings, Holding, i).shadow;
            if (g_hash_table_add(seen, (gpointer)shadow))
                forget_shadow(sql, plan, owner, shadow, first_kept, goes_on(parts, shadow));
        }
    }
    if (g_hash_table_size(seen) > 0)
        work_add_task(plan->work, N_("Drop checkpoints"), owner->label, sql->str);
}
