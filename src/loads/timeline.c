#include "loads/timeline.h"

#include "base/i18n.h"
#include "base/text.h"
#include "journal/crossed.h"
#include "loads/marker.h"
#include "plan/loader.h"
#include "shapes/scan.h"
#include "sql/quote.h"

void timeline_free(Timeline *timeline)
{
    if (timeline == NULL)
        return;
    g_ptr_array_unref(timeline->loads);
    g_ptr_array_unref(timeline->runs);
    g_ptr_array_unref(timeline->checks);
    g_ptr_array_unref(timeline->markers);
    g_array_unref(timeline->inversions);
    rows_free(timeline->groups);
    g_free(timeline->far_start);
    g_free(timeline->far_end);
    g_free(timeline->closed_flag);
    catalog_unref(timeline->catalog);
    g_free(timeline);
}

static Timeline *timeline_new(Catalog *catalog, const Table *table)
{
    Timeline *timeline = g_new0(Timeline, 1);
    timeline->catalog = catalog_ref(catalog);
    timeline->table = table;
    timeline->loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free);
    timeline->runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    timeline->checks = checks_new();
    timeline->many_current = table->layout->many_current;
    timeline->markers = markers_new();
    timeline->inversions = g_array_new(FALSE, FALSE, sizeof(Inversion));
    for (guint i = 0; i < table->layout->checks->len; i++)
        checks_copy(timeline->checks, table->layout->checks->pdata[i]);
    return timeline;
}

char *stamp_spell(const Column *column, const char *model, Moment at)
{
    Stamp stamp;
    if (model == NULL || !g_ascii_isdigit(*model) || !stamp_parse(model, &stamp))
        stamp = (Stamp){.grain = GRAIN_DAY, .compact = column->type == TYPE_INTEGER};
    return stamp_format(&stamp, at, MAX(stamp.digits, moment_digits(at)));
}

char *stamp_far_bound(const Column *column, const char *model)
{
    Stamp stamp = {.compact = column->type == TYPE_INTEGER};
    if (model != NULL && g_ascii_isdigit(*model))
        stamp_parse(model, &stamp);
    if (stamp.compact && stamp.grain > GRAIN_DAY)
        return stamp_format(&stamp, moment_far_future(), 0);
    return stamp_format(&(Stamp){.grain = GRAIN_DAY, .compact = stamp.compact}, moment_far_future(),
                        0);
}

static int compare_runs(gconstpointer left, gconstpointer right)
{
    return moment_compare((*(const Run *const *)left)->started,
                          (*(const Run *const *)right)->started);
}

void timeline_sort_runs(Timeline *timeline)
{
    g_ptr_array_sort(timeline->runs, compare_runs);
}

/* Logs round their times, so a run reaches to the ends of its first and last second. */
static bool run_covers(const Timeline *timeline, const Run *run, Moment at)
{
    Moment stamp;
    if (run->status == STATUS_PLANNED || run->status == STATUS_SKIPPED)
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
    if (timeline->table->layout->shape == SHAPE_BATCH)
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
    for (guint i = after; i-- > 0 && after - i <= NEIGHBOURS;) {
        const Run *run = timeline->runs->pdata[i];
        const bool only_by_rounding = run->has_finished && moment_compare(at, run->finished) > 0;
        if (run_covers(timeline, run, at) &&
            !(only_by_rounding && next != NULL && run_covers(timeline, next, at)))
            return run;
    }
    return next != NULL && run_covers(timeline, next, at) ? next : NULL;
}

static char *tally_id(const Timeline *timeline, const Tally *tally, const char *model)
{
    const Layout *layout = timeline->table->layout;
    if (!tally->is_end || layout->end_offset == 0)
        return g_strdup(tally->text);
    return stamp_spell(layout_stamp_column(layout), model, tally->at);
}

static void add_once(GPtrArray *texts, const char *text)
{
    if (texts->len == 0 || !g_str_equal(texts->pdata[texts->len - 1], text))
        g_ptr_array_add(texts, g_strdup(text));
}

static void absorb(const Timeline *timeline, Load *load, const Tally *tally)
{
    const bool is_first = !load->stamped;
    if (is_first || !tally->is_end || moment_compare(tally->at, load->order) > 0)
        text_take(&load->id, tally_id(timeline, tally, load->last_start));
    if (is_first || moment_compare(tally->earliest, load->first) < 0)
        load->first = tally->earliest;
    if (is_first || moment_compare(tally->latest, load->at) > 0)
        load->at = tally->latest;
    if (tally->timed)
        text_take(&load->time, moment_format(load->at));
    load->several_runs |= !is_first && (g_strcmp0(load->run_id, tally->run) != 0 ||
                                        g_strcmp0(load->cycle, tally->cycle) != 0);
    text_take(&load->run_id, g_strdup(tally->run));
    text_take(&load->cycle, g_strdup(tally->cycle));
    load->stamped = true;
    load->order = tally->at;
    load->inserted += tally->inserted;
    load->closed += tally->closed;
    add_once(tally->is_end ? load->ends : load->starts, tally->text);
    text_take(tally->is_end ? &load->last_end : &load->last_start, g_strdup(tally->text));
}

static bool belongs_to(const Timeline *timeline, const Load *load, const Tally *tally,
                       const Run *run)
{
    if (timeline->table->layout->shape == SHAPE_BATCH)
        return g_str_equal(load->id, tally->text);
    /* A run that never finished has no window: only its first stamp is known to be its own. */
    return moment_compare(load->order, tally->at) == 0 ||
           (run != NULL && run == load->run &&
            (run->has_finished || run->status == STATUS_RUNNING));
}

static void fold_tallies(Timeline *timeline, const Scan *scan)
{
    Load *load = NULL;
    const Run *last_run = NULL;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        const Run *run = timeline_run_at(timeline, tally->at, tally->text);
        if (load == NULL || !belongs_to(timeline, load, tally, run)) {
            const Load *previous = load;
            load = load_new(NULL);
            load->run = run != last_run ? run : NULL;
            load->status = load->run != NULL ? run->status : STATUS_UNKNOWN;
            load->last_start = previous != NULL ? g_strdup(previous->last_start) : NULL;
            load->last_end = previous != NULL ? g_strdup(previous->last_end) : NULL;
            g_ptr_array_add(timeline->loads, load);
            last_run = run;
        }
        absorb(timeline, load, tally);
    }
}

static void add_runs_without_stamps(Timeline *timeline)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < timeline->loads->len; i++)
        g_hash_table_add(used, (gpointer)((const Load *)timeline->loads->pdata[i])->run);
    for (guint i = 0; i < timeline->runs->len; i++) {
        const Run *run = timeline->runs->pdata[i];
        if (g_hash_table_contains(used, run))
            continue;
        g_autofree char *started = moment_format(run->started);
        Load *load = load_new(run->stamp != NULL ? run->stamp : started);
        load->time = g_steal_pointer(&started);
        load->run = run;
        load->status = run->status;
        load->order = load->first = load->at = run->started;
        g_ptr_array_add(timeline->loads, load);
    }
}

static int newest_first(gconstpointer left, gconstpointer right)
{
    const Load *one = *(const Load *const *)left;
    const Load *other = *(const Load *const *)right;
    const int order = moment_compare(other->order, one->order);
    return order != 0 ? order : strcmp(other->id, one->id);
}

static void add_pending(Timeline *timeline, gint64 rows)
{
    Load *load = load_new(timeline->table->layout->pending);
    load->status = STATUS_PENDING;
    load->inserted = rows;
    load->stamped = true;
    g_ptr_array_insert(timeline->loads, 0, load);
}

static void find_last(Timeline *timeline)
{
    for (guint i = 0; timeline->last == NULL && i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        timeline->last = load->undone ? NULL : load;
    }
    if (timeline->status != STATUS_QUEUED && timeline->last != NULL)
        timeline->status = timeline->last->status;
}

static bool has_layout(const Table *table, GError **error)
{
    if (table->layout == NULL)
        return error_set(error, ERROR_USAGE,
                         _("%s is no history table that loadrewind recognises. `loadrewind check "
                           "%s` prints a rule to describe it with."),
                         table->label, table->label);
    return true;
}

Timeline *loads_read(Warehouse *warehouse, const Table *table, GError **error)
{
    /* The caller may hold a table of an earlier catalog. */
    const Table *current = catalog_table(warehouse->catalog, table->schema, table->name);
    if (current == NULL) {
        error_set(error, ERROR_USAGE, _("There is no table %s."), table->label);
        return NULL;
    }
    if (!has_layout(current, error))
        return NULL;
    const Loader *loader = current->layout->loader;
    g_autoptr(Timeline) timeline = timeline_new(warehouse->catalog, current);
    g_autoptr(Scan) scan = scan_table(warehouse, timeline, error);
    if (scan == NULL || (loader != NULL && loader->read_runs != NULL &&
                         !loader->read_runs(warehouse, timeline, error)))
        return NULL;
    timeline_sort_runs(timeline);
    fold_tallies(timeline, scan);
    if (!crossed_add(warehouse, timeline, error))
        return NULL;
    add_runs_without_stamps(timeline);
    g_ptr_array_sort(timeline->loads, newest_first);
    if (scan->pending > 0)
        add_pending(timeline, scan->pending);
    if (current->layout->shape == SHAPE_VERSIONED && !timeline->unreadable)
        markers_settle(timeline);
    if (loader != NULL && loader->inspect != NULL && !loader->inspect(warehouse, timeline, error))
        return NULL;
    timeline_mark_unusual(timeline);
    find_last(timeline);
    return g_steal_pointer(&timeline);
}

GPtrArray *loads_read_steps(Warehouse *warehouse, const Table *table, const char *run_id,
                            GError **error)
{
    g_autoptr(GPtrArray) events = events_new();
    const Loader *loader = table->layout != NULL ? table->layout->loader : NULL;
    if (run_id != NULL && loader != NULL && loader->read_steps != NULL &&
        !loader->read_steps(warehouse, run_id, events, error))
        return NULL;
    return g_steal_pointer(&events);
}

GPtrArray *loads_read_jobs(Warehouse *warehouse, GError **error)
{
    g_autoptr(GPtrArray) events = events_new();
    for (const Loader *const *loader = warehouse->options.loaders; *loader != NULL; loader++) {
        if ((*loader)->read_jobs != NULL && !(*loader)->read_jobs(warehouse, events, error))
            return NULL;
    }
    return g_steal_pointer(&events);
}
