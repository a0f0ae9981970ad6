#include "loads/belonging.h"

#include "base/text.h"
#include "catalog/layout.h"

/* The time during which a run may have stamped rows, up to but not with `to`. */
typedef struct {
    Moment from;
    Moment to;
    Moment reach; /* the greatest `to` of this and all earlier runs */
} Window;

static Moment later(Moment one, Moment other)
{
    return moment_compare(one, other) > 0 ? one : other;
}

void belonging_mark_unsure(GPtrArray *runs)
{
    Run *longest = NULL;
    FOR_EACH (Run, run, runs) {
        run->unsure = !run->has_finished || run->unplaced;
        if (longest != NULL && longest->finished.seconds >= run->started.seconds)
            longest->unsure = run->unsure = true;
        if (run->has_finished &&
            (longest == NULL || moment_compare(run->finished, longest->finished) > 0))
            longest = run;
    }
}

/* A log that holds whole seconds has cut its times. A run without an end lasts until the next. */
static Window *windows_of(const GPtrArray *runs)
{
    Window *windows = g_new0(Window, runs->len);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        Window *window = &windows[i];
        window->from = run->started;
        if (run->has_finished && run->status != STATUS_RUNNING)
            window->to = moment_add(run->finished, run->finished.nanos == 0 ? NANOS_PER_SECOND : 1);
        else
            window->to = i + 1 < runs->len ? ((const Run *)runs->pdata[i + 1])->started
                                           : moment_far_future();
        window->reach = i > 0 ? later(window[-1].reach, window->to) : window->to;
    }
    return windows;
}

/* The newest and the oldest of the runs that were at work between these times. Either may be NULL.
 */
static void find_during(const GPtrArray *runs, const Window *windows, Moment from, Moment to,
                        const Run *found[2])
{
    guint after = 0;
    for (guint high = runs->len; after < high;) {
        const guint middle = after + (high - after) / 2;
        if (moment_compare(windows[middle].from, to) <= 0)
            after = middle + 1;
        else
            high = middle;
    }
    found[0] = found[1] = NULL;
    for (guint i = after; i-- > 0 && moment_compare(windows[i].reach, from) > 0;) {
        const Run *run = runs->pdata[i];
        if (!run->unplaced && moment_compare(windows[i].to, from) > 0)
            found[found[0] != NULL] = run;
    }
}

static void find_by_time(const Timeline *timeline, const Window *windows, const Load *load,
                         const Run *found[2])
{
    found[0] = found[1] = NULL;
    if (load->time == NULL)
        return;
    const Moment last = moment_add(load->at, timeline->by_day ? NANOS_PER_DAY - 1 : 0);
    find_during(timeline->runs, windows, load->first, last, found);
    /* The log or the table may round its times. */
    if (found[0] == NULL && !timeline->by_day)
        find_during(timeline->runs, windows, moment_add(load->first, -NANOS_PER_SECOND),
                    moment_add(last, NANOS_PER_SECOND), found);
}

static GHashTable *runs_by_id(const Timeline *timeline)
{
    GHashTable *by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (Run, run, timeline->runs)
        g_hash_table_insert(by_id, g_strstrip(g_ascii_strdown(run->id, -1)), run);
    return by_id;
}

static const Run *run_named(GHashTable *by_id, const char *id)
{
    g_autofree char *key = id != NULL ? g_strstrip(g_ascii_strdown(id, -1)) : NULL;
    return key != NULL ? g_hash_table_lookup(by_id, key) : NULL;
}

/* The log may have been purged, so only loads from the first that it holds count. */
static bool log_holds_values(const Timeline *timeline, GHashTable *by_id)
{
    int held = 0;
    bool any = false;
    if (!timeline->by_value)
        return false;
    FOR_EACH (const Load, load, timeline->loads) {
        const bool holds = run_named(by_id, load->id) != NULL;
        any |= holds && load->stamped;
        if (any && load->stamped)
            held += holds ? 1 : -1;
    }
    return held > 0 || (timeline->loads->len == 0 && !timeline->timed);
}

static void give(Load *load, const Run *run, const Run *rival)
{
    load->run = run;
    load->several_runs |= rival != NULL;
    load->rival = rival;
    if (load->stamped)
        load->status = run != NULL ? run->status : STATUS_UNKNOWN;
    /* Of two runs, the worse counts. */
    if (load->stamped && rival != NULL && load->status == STATUS_SUCCEEDED)
        load->status = rival->status;
}

static void place(const Timeline *timeline, const Window *windows, GHashTable *by_id, bool by_value,
                  Load *load)
{
    const Run *during[2];
    find_by_time(timeline, windows, load, during);
    const Run *named = by_value ? run_named(by_id, load->id) : NULL;
    if (load->run_id != NULL) {
        give(load, run_named(by_id, load->run_id), NULL);
    } else if (named != NULL) {
        /* A table's own numbers may equal the log's by chance, and then its times disagree. */
        const bool fits = during[0] == NULL || during[0] == named || during[1] != NULL;
        give(load, named, fits ? NULL : during[0]);
    } else if (!by_value && timeline->table->layout->run == NULL) {
        give(load, during[0], during[1]);
        load->by_time = true;
    } else {
        give(load, NULL, NULL);
    }
}

/* A run that left no rows has a place only among loads that go by times or by the log's ids. */
static void add_empty(Timeline *timeline, const Run *run, bool by_value)
{
    Moment order = run->started;
    if (timeline->numbered && !(by_value && (moment_parse_number(run->id, &order) ||
                                             (timeline->timed && !run->unplaced))))
        return;
    g_autofree char *started = moment_format(run->started);
    Load *load = load_new(by_value ? run->id : started);
    load->time = g_steal_pointer(&started);
    load->run = run;
    load->status = run->status;
    load->order = order;
    load->first = load->at = run->started;
    g_ptr_array_add(timeline->loads, load);
}

void belonging_settle(Timeline *timeline)
{
    g_autofree Window *windows = windows_of(timeline->runs);
    g_autoptr(GHashTable) by_id = runs_by_id(timeline);
    const bool by_value = log_holds_values(timeline, by_id);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (Load, load, timeline->loads) {
        if (load->starts->len + load->ends->len > 0)
            place(timeline, windows, by_id, by_value, load);
        g_hash_table_add(used, (gpointer)load->run);
        g_hash_table_add(used, (gpointer)load->rival);
    }
    /* Runs from before the table's first load are not its own, unless the log says so. */
    const Load *oldest = timeline->loads->len > 0 ? timeline->loads->pdata[0] : NULL;
    const bool timed = oldest != NULL && oldest->time != NULL;
    const Moment since = timed ? oldest->first : moment_far_future();
    bool begun = false;
    FOR_EACH (const Run, run, timeline->runs) {
        begun |= g_hash_table_contains(used, run) || moment_compare(run->started, since) > 0;
        if (!g_hash_table_contains(used, run) && !run->undone && (begun || run->target != NULL))
            add_empty(timeline, run, by_value);
    }
}

/* The newest run within which the load would fall if it were that much later, or NULL. */
static const Run *run_if_moved(const Timeline *timeline, const Window *windows, const Load *load,
                               int hours)
{
    const gint64 shift = NANOS_PER_DAY / 24 * hours;
    const Load moved = {.time = load->time,
                        .first = moment_add(load->first, shift),
                        .at = moment_add(load->at, shift)};
    const Run *found[2];
    find_by_time(timeline, windows, &moved, found);
    return found[0];
}

/* The shifts that are tried, from 0 on and the smallest first. 0 follows the last. */
static int next_shift(const Timeline *timeline, int hours)
{
    enum { FARTHEST_ZONE = 14 };
    const int step = timeline->by_day ? 24 : 1;
    const int next = hours > 0 ? -hours : step - hours;
    return next <= MAX(step, FARTHEST_ZONE) ? next : 0;
}

/* How many more loads fall within a run. 0 unless one of them leaves its run for another. */
static int gain_of_shift(const Timeline *timeline, const Window *windows, int hours)
{
    int gain = 0;
    bool differs = false;
    FOR_EACH (const Load, load, timeline->loads) {
        if (load->time == NULL || !(load->by_time || load->undone))
            continue;
        const Run *now = run_if_moved(timeline, windows, load, 0);
        const Run *then = run_if_moved(timeline, windows, load, hours);
        gain += (then != NULL) - (now != NULL);
        differs |= now != NULL && then != NULL && now != then;
    }
    return differs ? gain : 0;
}

int belonging_better_shift(const Timeline *timeline)
{
    bool has_stray = false;
    FOR_EACH (const Load, load, timeline->loads)
        has_stray |= load->by_time && load->run == NULL;
    g_autofree Window *windows = has_stray ? windows_of(timeline->runs) : NULL;
    int best = 0;
    int most = 0;
    for (int hours = next_shift(timeline, 0); has_stray && hours != 0;
         hours = next_shift(timeline, hours)) {
        const int gain = gain_of_shift(timeline, windows, hours);
        best = gain > most ? hours : best;
        most = MAX(gain, most);
    }
    return best;
}

bool belonging_may_be_counter(const Timeline *timeline)
{
    const Load *later = NULL;
    if (!timeline->own_log || !timeline->numbered || timeline->timed ||
        timeline->table->layout->run != NULL)
        return false;
    FOR_EACH (const Load, load, timeline->loads) {
        if (load->starts->len == 0 && !load->undone)
            continue;
        if (!moment_parse_number(load->id, &(Moment){0}) ||
            (later != NULL && later->order.seconds - load->order.seconds > 1))
            return false;
        later = load;
    }
    return later != NULL;
}

/* No other clock would put one of these loads within another run. */
static bool times_are_settled(const Timeline *timeline)
{
    g_autofree Window *windows = windows_of(timeline->runs);
    FOR_EACH (const Load, load, timeline->loads) {
        if (load_is_live(load) && !load->by_time)
            return false;
        const Run *now = run_if_moved(timeline, windows, load, 0);
        for (int hours = next_shift(timeline, 0); load_is_live(load) && hours != 0;
             hours = next_shift(timeline, hours)) {
            const Run *then = run_if_moved(timeline, windows, load, hours);
            if (then != NULL && then != now)
                return false;
        }
    }
    return true;
}

/* The log has every number that an older load may hold, from its first run on. */
static bool log_has_no_gap(const Timeline *timeline)
{
    g_autoptr(GHashTable) by_id = runs_by_id(timeline);
    gint64 missing = timeline->recent->at.seconds;
    for (char id[G_ASCII_DTOSTR_BUF_SIZE];; missing--) {
        g_snprintf(id, sizeof id, "%" G_GINT64_FORMAT, missing);
        if (run_named(by_id, id) == NULL)
            break;
    }
    FOR_EACH (const Run, run, timeline->runs) {
        Moment number;
        if (moment_parse_number(run->id, &number) && number.seconds <= missing)
            return false;
    }
    return true;
}

/* Old batch numbers may have later times, and only an old gap may show that they are no counter. */
static bool numbers_are_settled(const Timeline *timeline)
{
    FOR_EACH (const Load, load, timeline->loads) {
        if (load_is_live(load) && load->run == NULL)
            return false;
    }
    const Load *newest = timeline_newest(timeline);
    bool is_behind = false;
    FOR_EACH (const Run, run, timeline->runs)
        is_behind |= newest == NULL || (run->status == STATUS_SUCCEEDED && !run->undone &&
                                        moment_compare(run->started, newest->run->started) > 0);
    return !timeline->timed && timeline->table->layout->load->type == TYPE_INTEGER &&
           log_has_no_gap(timeline) && !(is_behind && belonging_may_be_counter(timeline));
}

bool belonging_is_settled(const Timeline *timeline)
{
    return timeline->numbered ? timeline->own_log && numbers_are_settled(timeline)
                              : !timeline->own_log || times_are_settled(timeline);
}
