#include "loads/timeline.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"

enum { USUAL_NEEDS = 4, UNUSUAL_FACTOR = 5, UNUSUAL_MARGIN = 20 };

static void marker_free(gpointer data)
{
    Marker *marker = data;
    FREE_EACH(g_free, marker->end, marker->flag, marker);
}

GPtrArray *markers_new(void)
{
    return g_ptr_array_new_with_free_func(marker_free);
}

void markers_add(GPtrArray *markers, const char *end, const char *flag, gint64 rows, Moment since)
{
    FOR_EACH (Marker, marker, markers) {
        if (g_strcmp0(marker->end, end) == 0 && g_strcmp0(marker->flag, flag) == 0) {
            marker->rows += rows;
            marker->since = moment_compare(since, marker->since) < 0 ? since : marker->since;
            return;
        }
    }
    Marker *marker = g_new0(Marker, 1);
    *marker = (Marker){g_strdup(end), g_strdup(flag), rows, since, false};
    g_ptr_array_add(markers, marker);
}

void recent_free(Recent *recent)
{
    if (recent != NULL)
        FREE_EACH(g_free, recent->starts.since, recent->starts.near, recent->ends.since,
                  recent->ends.near, recent->marker, recent->flag, recent->top_kept, recent->order,
                  recent->id, recent->ordinal, recent->above, recent->where, recent->added, recent);
}

void timeline_free(Timeline *timeline)
{
    if (timeline == NULL)
        return;
    FREE_EACH(g_ptr_array_unref, timeline->loads, timeline->runs, timeline->checks,
              timeline->markers);
    FREE_EACH(g_array_unref, timeline->inversions, timeline->pending);
    g_clear_pointer(&timeline->parts, g_ptr_array_unref);
    FREE_EACH(rows_free, timeline->groups, timeline->periods, timeline->lone_ends);
    recent_free(timeline->recent);
    conversion_free(timeline->validity);
    g_clear_pointer(&timeline->zones, g_ptr_array_unref);
    FREE_EACH(g_free, timeline->far_start, timeline->far_end, timeline->last_undated,
              timeline->closed_flag);
    catalog_unref(timeline->catalog);
    g_free(timeline);
}

Timeline *timeline_new(Catalog *catalog, const Table *table)
{
    Timeline *timeline = g_new0(Timeline, 1);
    timeline->catalog = catalog_ref(catalog);
    timeline->table = table;
    timeline->loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free);
    timeline->runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    timeline->checks = checks_new();
    timeline->many_current = table->layout->many_current;
    timeline->far = moment_far_future();
    timeline->flag = table->layout->current;
    timeline->markers = markers_new();
    timeline->inversions = g_array_new(FALSE, FALSE, sizeof(Inversion));
    for (guint i = 0; i < table->layout->checks->len; i++)
        checks_copy(timeline->checks, table->layout->checks->pdata[i]);
    return timeline;
}

void timeline_refuse_zone(Timeline *timeline, const Phrase *doubt)
{
    checks_add_caused(timeline->checks, doubt, CHECK_BLOCKER, "ambiguous-boundary",
                      N_("Times with and without a zone meet in %s: %s."), timeline->table->label,
                      doubt->english);
}

bool timeline_add_members(Timeline *timeline, const char *stamp, Moment at, gint64 rows)
{
    Moment last;
    if (stamp != NULL && !moment_is_placeholder(at)) {
        const bool is_ghost = moment_compare(at, timeline->far) >= 0;
        timeline->has_ghosts |= is_ghost;
        return is_ghost;
    }
    timeline->has_undated = true;
    timeline->undated += rows;
    if (stamp != NULL &&
        (!moment_parse(timeline->last_undated, &last) || moment_compare(at, last) > 0))
        text_take(&timeline->last_undated, g_strdup(stamp));
    return true;
}

bool timeline_began_undated(const Timeline *timeline)
{
    enum { MOST_MEMBERS = 3 };
    return timeline->undated > MOST_MEMBERS;
}

void timeline_sort_runs(Timeline *timeline)
{
    runs_sort(timeline->runs);
}

/* Logs round their times, so a run reaches to the ends of its first and last second. */
static bool run_covers(const Timeline *timeline, const Run *run, Moment at)
{
    Moment stamp;
    if (run->status == STATUS_PLANNED || run->status == STATUS_SKIPPED || run->unsure)
        return false;
    if (timeline->by_day)
        return run->started.seconds >= at.seconds && run->started.seconds < at.seconds + 86400;
    if (moment_parse(run->stamp, &stamp) && moment_compare(stamp, at) == 0)
        return true;
    if (at.seconds < run->started.seconds)
        return false;
    if (run->has_finished)
        return at.seconds <= run->finished.seconds;
    return run->status == STATUS_RUNNING || at.seconds < run->started.seconds + 3600;
}

static const Run *run_by_value(const Timeline *timeline, const char *value)
{
    for (guint i = timeline->runs->len; i-- > 0;) {
        const Run *run = timeline->runs->pdata[i];
        if (g_strcmp0(run->stamp, value) == 0)
            return run;
    }
    return NULL;
}

const Run *timeline_run_at(const Timeline *timeline, Moment at, const char *value)
{
    enum { NEIGHBOURS = 4 };
    if (timeline->own_log && (timeline->by_value || timeline->by_day))
        return NULL;
    if (timeline->by_value)
        return run_by_value(timeline, value);
    const Moment reach = moment_add(at, timeline->by_day ? NANOS_PER_DAY - 1 : 0);
    guint after = 0;
    for (guint high = timeline->runs->len; after < high;) {
        const guint middle = after + (high - after) / 2;
        if (moment_compare(((const Run *)timeline->runs->pdata[middle])->started, reach) <= 0)
            after = middle + 1;
        else
            high = middle;
    }
    /* The next run may have logged its start a moment after it stamped its rows. */
    const Run *next = after < timeline->runs->len ? timeline->runs->pdata[after] : NULL;
    for (guint i = after, asked = 0; i-- > 0 && asked < NEIGHBOURS;) {
        const Run *run = timeline->runs->pdata[i];
        asked += run->status != STATUS_SKIPPED;
        const bool only_by_rounding = run->has_finished && moment_compare(at, run->finished) > 0;
        if (run_covers(timeline, run, at) &&
            !(only_by_rounding && next != NULL && run_covers(timeline, next, at)))
            return run;
    }
    return next != NULL && run_covers(timeline, next, at) ? next : NULL;
}

const Load *timeline_newest(const Timeline *timeline)
{
    for (guint i = 0; i < timeline->loads->len; i++) {
        if (load_is_live(timeline->loads->pdata[i]))
            return timeline->loads->pdata[i];
    }
    return NULL;
}

const Load *timeline_find(const Timeline *timeline, const char *id)
{
    const Load *found = NULL;
    for (guint i = 0; id != NULL && i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        if (g_str_equal(load->id, id) && (found == NULL || load->stamped))
            found = load;
    }
    return found;
}

const Load *timeline_pending(const Timeline *timeline)
{
    const Load *first = timeline->loads->len > 0 ? timeline->loads->pdata[0] : NULL;
    return first != NULL && first->status == STATUS_PENDING ? first : NULL;
}

static int compare_counts(gconstpointer left, gconstpointer right)
{
    const gint64 one = *(const gint64 *)left;
    const gint64 other = *(const gint64 *)right;
    return (one > other) - (one < other);
}

static gint64 median(GArray *counts)
{
    g_array_sort(counts, compare_counts);
    return g_array_index(counts, gint64, (counts->len - 1) / 2);
}

static bool far_above(gint64 count, gint64 usual)
{
    return count > usual * UNUSUAL_FACTOR + UNUSUAL_MARGIN;
}

static gint64 taken_by(const Load *load)
{
    return MAX(load->closed, load->changed + load->deleted);
}

/* The first load is left out: it is large by nature. */
void timeline_mark_unusual(const Timeline *timeline)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    g_autoptr(GArray) inserted = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(GArray) closed = g_array_new(FALSE, FALSE, sizeof(gint64));
    bool first = true;
    for (guint i = timeline->loads->len; i-- > 0;) {
        Load *load = timeline->loads->pdata[i];
        if (load_size(load) == 0)
            continue;
        if (!first) {
            g_ptr_array_add(loads, load);
            g_array_append_val(inserted, load->inserted);
            g_array_append_val(closed, ((gint64){taken_by(load)}));
        }
        first = false;
    }
    if (loads->len < USUAL_NEEDS)
        return;
    const gint64 usual_inserted = median(inserted);
    const gint64 usual_closed = median(closed);
    FOR_EACH (Load, load, loads)
        load->unusual = far_above(load->inserted, usual_inserted) ||
                        far_above(taken_by(load), usual_closed) ||
                        far_above(usual_inserted, load->inserted);
}
