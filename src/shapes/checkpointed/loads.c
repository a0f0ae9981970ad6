#include "shapes/checkpointed/loads.h"

#include "base/text.h"
#include "loads/typed.h"
#include "shapes/checkpointed/births.h"
#include "shapes/checkpointed/parts.h"
#include "shapes/checkpointed/runs.h"
#include "shapes/evidence.h"

/* One difference on the way to what the table holds now. */
typedef struct {
    const State *state; /* the one that ends it; NULL for what is pending */
    const State *before;
    int number;
    Counts counts;
    bool is_empty; /* in the children and the surrogate keys too */
    bool is_base;  /* nothing is known of what came before */
} Segment;

bool checkpointed_leads_to(const Table *owner, int state, const State *last)
{
    while (last != NULL && last->number > state)
        last = states_find(owner, last->parent);
    return last != NULL && last->number == state;
}

bool checkpointed_is_at(const Timeline *timeline, const State *state)
{
    const State *newest = states_newest(timeline->table);
    FOR_EACH (const Load, load, timeline->loads) {
        if (load->stamped && load->within > state->number)
            return false;
    }
    return checkpointed_leads_to(timeline->table, state->number, newest) &&
           state->backouts->len == newest->backouts->len;
}

/* A column that is new, gone, or has another type is a change that no count shows. */
static bool has_other_columns(const Shadow *before, const GPtrArray *columns)
{
    FOR_EACH (const Column, old, before->columns) {
        const Column *column = table_column(&(Table){.columns = (GPtrArray *)columns}, old->name);
        if (column == NULL || !text_same(column->declared, old->declared))
            return true;
    }
    return before->columns->len != columns->len;
}

static Segment segment_of(const Table *owner, const State *state)
{
    const Holding *own = state_holding(state, owner);
    Segment segment = {state,         states_find(owner, state->parent),
                       state->number, own != NULL ? own->counts : (Counts){0},
                       true,          false};
    segment.is_base = segment.before == NULL;
    if (segment.is_base && own != NULL)
        segment.counts = (Counts){.inserted = own->rows};
    for (guint i = 0; i < state->holdings->len; i++) {
        const Holding *holding = &g_array_index(state->holdings, Holding, i);
        const Holding *before =
            state_holding(segment.before, &(Table){.schema = holding->shadow->schema,
                                                   .name = holding->shadow->name});
        if (before != NULL && (counts_rows(holding->counts) > 0 ||
                               has_other_columns(before->shadow, holding->shadow->columns)))
            segment.is_empty = false;
    }
    return segment;
}

/* Oldest first, without what is pending. */
static GArray *list_segments(const Table *owner)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    for (const State *state = states_newest(owner); state != NULL;
         state = states_find(owner, state->parent)) {
        const Segment segment = segment_of(owner, state);
        g_array_prepend_val(segments, segment);
    }
    return segments;
}

static bool compare_part(Warehouse *warehouse, Timeline *timeline, const Part *part,
                         Segment *segment, GError **error)
{
    g_autofree char *pending = part_pending(part);
    Digest digest = {0};
    if (pending != NULL && !difference_digest(warehouse, &part->shared, pending, &digest, error))
        return false;
    g_array_append_val(timeline->pending, digest);
    if (part->role == ROLE_ROWS)
        segment->counts = digest.counts;
    segment->is_empty &=
        counts_rows(digest.counts) == 0 && !part->damaged &&
        (part->newest == NULL || !has_other_columns(part->newest->shadow, part->columns));
    if (part->damaged)
        part_refuse_damaged(part, timeline->checks);
    return true;
}

static bool add_pending(Warehouse *warehouse, Timeline *timeline, GArray *segments, GError **error)
{
    const State *newest = states_newest(timeline->table);
    Segment segment = {.before = newest, .number = newest->number + 1, .is_empty = true};
    timeline->pending = g_array_new(FALSE, FALSE, sizeof(Digest));
    timeline->parts = parts_read(warehouse, timeline->table, error);
    if (timeline->parts == NULL)
        return false;
    FOR_EACH (const Part, part, timeline->parts) {
        if (!compare_part(warehouse, timeline, part, &segment, error))
            return false;
    }
    g_array_append_val(segments, segment);
    return true;
}

static Moment on_clock(const Timeline *timeline, Moment utc)
{
    const Stamp stamp = {.at = utc, .grain = GRAIN_SECOND, .separator = ' ', .zone = "+00:00"};
    return timeline->timed ? typed_on_clock(timeline, &stamp, NULL).at : utc;
}

static Moment end_of(const Segment *segment)
{
    if (segment->state != NULL)
        return segment->state->at;
    const Moment after = moment_add(segment->before->at, 1);
    return moment_compare(moment_now(), after) > 0 ? moment_now() : after;
}

static void give_runs(const Timeline *timeline, const Segment *segment, Load *load)
{
    const Span span = {.from = segment->before != NULL ? on_clock(timeline, segment->before->at)
                                                       : (Moment){0},
                       .to = on_clock(timeline, end_of(segment)),
                       .first_step = segment->before != NULL ? segment->before->run : NULL,
                       .last_step = segment->state != NULL ? segment->state->run : NULL,
                       .is_open = segment->is_base,
                       .is_pending = segment->state == NULL};
    checkpointed_give_run(timeline, &span, load);
}

/* `earlier` is the live load before it, or NULL. */
static Load *new_load(const Timeline *timeline, const Segment *segment, const Load *earlier)
{
    g_autofree char *next = segment->state == NULL ? states_next_id(timeline->table) : NULL;
    Load *load = load_new(segment->state != NULL ? segment->state->id : next);
    load->first = load->at = load->order = on_clock(timeline, end_of(segment));
    load->time = moment_format(load->at);
    /* Nothing shows when between the two states it came, and the first second is the other's. */
    const Moment since = segment->before != NULL
                             ? moment_add(on_clock(timeline, segment->before->at), NANOS_PER_SECOND)
                             : load->at;
    if (moment_compare(since, load->at) < 0)
        load->first = since;
    if (timeline->shape != &shape_checkpointed)
        load->order = moment_add(earlier != NULL ? earlier->order : (Moment){0}, 1);
    load->last_start = g_strdup(earlier != NULL ? earlier->last_start : NULL);
    load->last_end = g_strdup(earlier != NULL ? earlier->last_end : NULL);
    load->stamped = !segment->is_empty || segment->is_base;
    load->inserted = segment->counts.inserted;
    give_runs(timeline, segment, load);
    return load;
}

static bool is_backed_out(const Table *owner, int state)
{
    const GArray *backouts = states_newest(owner)->backouts;
    for (guint i = 0; i < backouts->len; i++) {
        if (g_array_index(backouts, Backout, i).state == state)
            return true;
    }
    return false;
}

/* Whether a difference that left no stamp is listed as a load. */
static bool is_load(const Table *owner, const Segment *segment)
{
    const StateKind kind = segment->state != NULL ? segment->state->kind : STATE_FOUND;
    const Holding *own = state_holding(segment->state, owner);
    if (segment->is_base)
        return kind != STATE_MADE || (own != NULL && own->rows > 0);
    return !is_backed_out(owner, segment->number) &&
           (kind == STATE_CHECKPOINT || (kind == STATE_FOUND && !segment->is_empty));
}

/* Whether the difference is no more than what these loads added and closed. */
static bool is_explained(const Timeline *timeline, const Segment *segment, const GPtrArray *loads)
{
    gint64 inserted = 0;
    gint64 closed = 0;
    FOR_EACH (const Load, load, loads) {
        inserted += load->inserted;
        closed += load->closed;
    }
    const Counts *counts = &segment->counts;
    return segment->is_base || (segment->state != NULL && segment->state->kind == STATE_MADE) ||
           is_backed_out(timeline->table, segment->number) ||
           (counts->inserted - counts->deleted == inserted &&
            counts->changed + counts->deleted <= closed);
}

/* The stamps do not show how the difference came about, so it is one load. */
static void merge_loads(Timeline *timeline, const Segment *segment, GPtrArray *loads)
{
    Load *whole = loads->pdata[0];
    while (loads->len > 1 && load_is_live(whole)) {
        Load *part = g_ptr_array_steal_index(loads, 1);
        whole->closed += part->closed;
        whole->first = part->first;
        whole->several_runs |= g_strcmp0(load_run_name(whole), load_run_name(part)) != 0;
        g_ptr_array_remove(timeline->loads, part);
    }
    whole->inserted = load_is_live(whole) ? segment->counts.inserted : whole->inserted;
}

static void end_with(Load *load, const Segment *segment, bool is_alone)
{
    const State *state = segment->state;
    load->state = segment->number;
    load->label = state != NULL && state->kind == STATE_CHECKPOINT ? g_strdup(state->id) : NULL;
    load->is_difference =
        is_alone && !segment->is_base && (state == NULL || state->kind != STATE_MADE);
    load->changed = load->is_difference ? segment->counts.changed : 0;
    load->deleted = load->is_difference ? segment->counts.deleted : 0;
}

/* Drops what is listed for the same thing: the load as crossed out, or its run as one without rows.
 */
static void drop_doubles(Timeline *timeline, const Load *load)
{
    for (guint i = timeline->loads->len; i-- > 0;) {
        const Load *other = timeline->loads->pdata[i];
        if (other != load && !other->stamped &&
            (other->undone ? other->state == load->state || g_str_equal(other->id, load->id)
                           : other->state == 0 && other->run != NULL && other->run == load->run))
            g_ptr_array_remove_index(timeline->loads, i);
    }
}

/* Its place is just behind the oldest stamped load of a later difference. */
static void insert_load(Timeline *timeline, Load *load)
{
    guint place = 0;
    FOR_EACH (const Load, other, timeline->loads)
        place = other->stamped && other->within > load->within ? other_at + 1 : place;
    g_ptr_array_insert(timeline->loads, (int)place, load);
}

/* Returns the newest live load so far. */
static const Load *place_segment(Timeline *timeline, const Segment *segment, const Load *earlier)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    FOR_EACH (Load, load, timeline->loads) {
        if (load->stamped && load->within == segment->number)
            g_ptr_array_add(loads, load);
    }
    if (loads->len == 0 && !is_load(timeline->table, segment))
        return earlier;
    const bool explained = loads->len > 0 && is_explained(timeline, segment, loads);
    if (loads->len == 0) {
        g_ptr_array_add(loads, new_load(timeline, segment, earlier));
        ((Load *)loads->pdata[0])->within = segment->number;
        insert_load(timeline, loads->pdata[0]);
    } else if (!explained) {
        merge_loads(timeline, segment, loads);
    }
    FOR_EACH (Load, load, loads)
        load->beyond_stamps = !explained;
    Load *last = loads->pdata[0];
    end_with(last, segment, loads->len == 1);
    if (loads->len == 1 && load_run_name(last) == NULL && !last->several_runs &&
        segment->state != NULL && timeline->runs->len == 0)
        last->run_id = g_strdup(segment->state->run);
    drop_doubles(timeline, last);
    return last->stamped ? last : earlier;
}

/* The states that a crossed-out load names may have been dropped, and their numbers used again. */
static void settle_crossed(Timeline *timeline)
{
    const Table *owner = timeline->table;
    for (guint i = timeline->loads->len; i-- > 0;) {
        Load *load = timeline->loads->pdata[i];
        const bool is_known = states_made_by(owner, load->removed_in) != NULL;
        const State *state = is_known ? states_find(owner, load->state) : NULL;
        if (load->removed_in == NULL)
            continue;
        load->state = state != NULL ? state->number : 0;
        load->within = is_known ? load->within : 0;
        if (state == NULL)
            g_clear_pointer(&load->label, g_free);
        if (state != NULL && (timeline->by_checkpoints || load_is_stampless(load))) {
            load->first = load->at = on_clock(timeline, state->at);
            load->order = timeline->by_checkpoints ? load->at : load->order;
            text_take(&load->time, moment_format(load->at));
        }
        if (state == NULL && (timeline->by_checkpoints || load->starts->len + load->ends->len == 0))
            g_ptr_array_remove_index(timeline->loads, i);
    }
}

static bool place_all(Warehouse *warehouse, Timeline *timeline, GArray *segments, GError **error)
{
    if (!add_pending(warehouse, timeline, segments, error))
        return false;
    settle_crossed(timeline);
    const Load *earlier = NULL;
    for (guint i = 0; i < segments->len; i++)
        earlier = place_segment(timeline, &g_array_index(segments, Segment, i), earlier);
    return true;
}

/* Several loads in one difference are taken for that only if the layout passes its tests. */
static bool is_sound(Warehouse *warehouse, const Timeline *timeline, int base, bool *sound,
                     GError **error)
{
    const Load *later = NULL;
    bool shares = false;
    FOR_EACH (const Load, load, timeline->loads) {
        if (!load_is_live(load))
            continue;
        *sound &= later == NULL || later->within >= load->within;
        shares |= later != NULL && later->within == load->within && load->within != base;
        later = load;
    }
    g_autoptr(GPtrArray) checks = checks_new();
    if (*sound && shares && !evidence_test_newest(warehouse, timeline, checks, error))
        return false;
    *sound &= checks_first_blocker(checks) == NULL;
    return true;
}

bool checkpointed_join(Warehouse *warehouse, Timeline *timeline, bool *joined, GError **error)
{
    g_autoptr(GArray) segments = list_segments(timeline->table);
    *joined = checks_first_blocker(timeline->checks) == NULL && !timeline->unreadable;
    return (!*joined || (births_find(warehouse, timeline, error) &&
                         is_sound(warehouse, timeline, g_array_index(segments, Segment, 0).number,
                                  joined, error))) &&
           (!*joined || place_all(warehouse, timeline, segments, error));
}

/* What speaks against the table's layout has no bearing on its checkpoints. */
static bool begin(Warehouse *warehouse, Timeline *timeline, Scan *scan G_GNUC_UNUSED,
                  GError **error G_GNUC_UNUSED)
{
    for (guint i = timeline->checks->len; i-- > 0;) {
        const Check *check = timeline->checks->pdata[i];
        if (check_blocks(check) && !timeline->table->temporal &&
            timeline->table->layout->shape != SHAPE_CHECKPOINTED)
            g_ptr_array_remove_index(timeline->checks, i);
    }
    timeline->zones = g_ptr_array_ref(warehouse->zones);
    timeline->timed = timeline->zoned = timeline->unsorted = timeline->by_checkpoints = true;
    return true;
}

static int oldest_first(gconstpointer left, gconstpointer right)
{
    return moment_compare((*(const Load *const *)left)->order,
                          (*(const Load *const *)right)->order);
}

static bool list(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    g_autoptr(GArray) segments = list_segments(timeline->table);
    if (!place_all(warehouse, timeline, segments, error))
        return false;
    g_ptr_array_sort(timeline->loads, oldest_first);
    const Part *own = parts_find(timeline->parts, timeline->table);
    const Counts pending = g_array_index(segments, Segment, segments->len - 1).counts;
    if (!own->continues)
        return warehouse_count(warehouse, own->rows, "1 = 1", &timeline->rows, error);
    timeline->rows = own->newest->rows + pending.inserted - pending.deleted;
    return true;
}

static char *current(const Timeline *timeline G_GNUC_UNUSED)
{
    return g_strdup("1 = 1");
}

const Shape shape_checkpointed = {.noun = "row", .scan = begin, .list = list, .current = current};
