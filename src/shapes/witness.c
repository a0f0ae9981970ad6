#include "shapes/witness.h"

#include "base/i18n.h"
#include "shapes/groups.h"
#include "shapes/shape.h"

enum { HOUR_MS = 3600 * 1000 };

/* What a witness holds in the rows of one load. */
typedef struct {
    const Load *load;
    guint age; /* by the ids: 0 for the newest */
    bool removed;
    Moment least;
    Moment greatest;
} Span;

/* A span for each of `loads` (newest first) that has one, from two columns of grouped rows. */
static GArray *spans_of(const Target *target, const GPtrArray *loads, const Rows *groups,
                        GroupColumn least, GroupColumn greatest)
{
    g_autoptr(GHashTable) removed = g_hash_table_new(NULL, NULL);
    FOR_EACH (Load, load, target->removes)
        g_hash_table_add(removed, load);
    g_autoptr(GArray) all = g_array_new(FALSE, TRUE, sizeof(Span));
    g_array_set_size(all, loads->len);
    g_autoptr(GHashTable) by_stamp = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < loads->len; i++) {
        FOR_EACH (char, stamp, ((const Load *)loads->pdata[i])->starts)
            g_hash_table_insert(by_stamp, stamp, &g_array_index(all, Span, i));
        g_array_index(all, Span, i).age = i;
    }
    for (guint row = 0; row < groups->count; row++) {
        const char *stamp = rows_text(groups, row, GROUP_STAMP);
        const char *texts[] = {rows_text(groups, row, least), rows_text(groups, row, greatest)};
        Span *span = stamp != NULL ? g_hash_table_lookup(by_stamp, stamp) : NULL;
        Moment from;
        Moment to;
        if (span == NULL || rows_number(groups, row, GROUP_IS_END) != 0 ||
            !(moment_parse_number(texts[0], &from) || moment_parse(texts[0], &from)) ||
            !(moment_parse_number(texts[1], &to) || moment_parse(texts[1], &to)))
            continue;
        if (span->load == NULL || moment_compare(from, span->least) < 0)
            span->least = from;
        if (span->load == NULL || moment_compare(to, span->greatest) > 0)
            span->greatest = to;
        span->load = loads->pdata[span->age];
        span->removed = g_hash_table_contains(removed, span->load);
    }
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    for (guint i = 0; i < all->len; i++) {
        if (g_array_index(all, Span, i).load != NULL)
            g_array_append_val(spans, g_array_index(all, Span, i));
    }
    return spans;
}

static int compare_spans(gconstpointer left, gconstpointer right)
{
    return moment_compare(((const Span *)left)->least, ((const Span *)right)->least);
}

/* The load that a request names must be in its place too, or the user meant another cut. */
static const Load *named_load(const Plan *plan, const Target *target)
{
    if (plan->request->before != NULL && target->removes->len > 0)
        return loads_oldest(target->removes);
    return plan->request->to != NULL || plan->request->to_run != NULL ? target->keeps : NULL;
}

/* Two loads whose order matters to the cut, and which the witness has the other way round. */
typedef struct {
    const Load *earlier; /* by the witness */
    const Load *later;
} Objection;

/* Takes the spans. A witness whose spans overlap has no objection. */
static bool objects(GArray *taken, const Load *named, Objection *objection)
{
    g_autoptr(GArray) spans = taken;
    g_array_sort(spans, compare_spans);
    const Span *newest = NULL; /* by its id, of those that came before */
    const Span *own = NULL;
    *objection = (Objection){0};
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (i > 0 && moment_compare(span[-1].greatest, span->least) >= 0)
            return false;
        const Span *rival = own != NULL && own->age < span->age ? own : NULL;
        if (newest != NULL && newest->age < span->age &&
            (newest->removed != span->removed || span->load == named))
            rival = newest;
        if (rival != NULL)
            *objection = (Objection){rival->load, span->load};
        newest = newest == NULL || span->age < newest->age ? span : newest;
        own = span->load == named ? span : own;
    }
    return objection->earlier != NULL && objection->later != NULL;
}

static bool is_near(const Load *load, const Load *other)
{
    return other != NULL && ABS(moment_milliseconds_between(load->at, other->at)) < HOUR_MS;
}

static bool has_text_ids(const Timeline *timeline)
{
    const Layout *layout = timeline->table->layout;
    const ColumnType type = layout_stamp_column(layout)->type;
    /* ISO times are in order, whatever column holds them. */
    const Load *newest = timeline_newest(timeline);
    Stamp stamp;
    return timeline->by_value && !layout->epoch && newest != NULL &&
           (type == TYPE_TEXT || (type == TYPE_OTHER && timeline->unsorted)) &&
           !(stamp_parse(newest->id, &stamp) && !stamp.compact);
}

static bool has_naive_times(const Timeline *timeline)
{
    const Load *newest = timeline_newest(timeline);
    Stamp stamp;
    return !timeline->zoned && !timeline->by_day && newest != NULL &&
           stamp_parse(newest->id, &stamp) && stamp.grain > GRAIN_DAY;
}

/* All live loads with text ids; of naive times, those within an hour of the cut. */
static GPtrArray *unsure_loads(const Target *target, bool text)
{
    const Load *next = loads_oldest(target->removes);
    GPtrArray *loads = g_ptr_array_new();
    FOR_EACH (Load, load, target->timeline->loads) {
        if (load_is_live(load) && (text || is_near(load, target->keeps) || is_near(load, next)))
            g_ptr_array_add(loads, load);
    }
    return loads;
}

static void keep_repeated(GPtrArray *loads, const Layout *layout)
{
    enum { QUARTER = 900 }; /* clocks change on the quarter hour, so one answer serves it all */
    gint64 asked = G_MININT64;
    bool repeats = false;
    for (guint i = loads->len; i-- > 0;) {
        const Moment at = ((const Load *)loads->pdata[i])->at;
        if (at.seconds / QUARTER != asked)
            repeats = zone_may_repeat(layout, at);
        asked = at.seconds / QUARTER;
        if (!repeats)
            g_ptr_array_remove_index(loads, i);
    }
}

static void refuse(Plan *plan, const Target *target, const Column *witness,
                   const Objection *objection)
{
    checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
               N_("By %s, the load %s of %s came before the load %s, though it sorts after it. "
                  "Cut elsewhere, remove a batch by name with backout, or accept this to go by "
                  "the sorted order."),
               witness->name, objection->earlier->id, target->table->label, objection->later->id);
}

bool witness_check(Warehouse *warehouse, Plan *plan, const Target *target, GError **error)
{
    const Timeline *timeline = target->timeline;
    const Layout *layout = target->table->layout;
    const bool text = has_text_ids(timeline);
    /* A batch that is removed by its name needs no place among the others. */
    if ((!text && !has_naive_times(timeline)) || timeline->unordered ||
        (plan->request->kind != ACTION_ROLLBACK && !timeline->closes))
        return true;
    const Load *named = named_load(plan, target);
    g_autoptr(GPtrArray) loads = unsure_loads(target, text);
    Objection objection;
    if (text && layout->loaded_at != NULL &&
        objects(spans_of(target, loads, timeline->groups, GROUP_LEAST, GROUP_GREATEST), named,
                &objection))
        refuse(plan, target, layout->loaded_at, &objection);
    /* The greatest identities are known already, and nearly always spare the scan for the least. */
    if (!objects(spans_of(target, loads, timeline->groups, GROUP_IDENTITY, GROUP_IDENTITY), named,
                 &objection))
        return true;
    if (!text)
        keep_repeated(loads, layout);
    if (loads->len < 2)
        return true;
    const Column *identity = table_identity(target->table);
    const Grouping ranges = {
        .columns = {[GROUP_STAMP] = layout_stamp_column(layout), [GROUP_LEAST] = identity}};
    g_autoptr(Rows) groups = groups_read(warehouse, target->table, &ranges, "1 = 1", error);
    if (groups != NULL &&
        objects(spans_of(target, loads, groups, GROUP_LEAST, GROUP_GREATEST), named, &objection))
        refuse(plan, target, identity, &objection);
    return groups != NULL;
}
