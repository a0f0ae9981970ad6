#include "shapes/scan.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "sql/quote.h"

Scan *scan_new(void)
{
    Scan *scan = g_new0(Scan, 1);
    scan->tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    scan->texts = g_string_chunk_new(4096);
    return scan;
}

void scan_free(Scan *scan)
{
    g_array_unref(scan->tallies);
    g_string_chunk_free(scan->texts);
    g_free(scan);
}

Tally *scan_add(Scan *scan, const char *text, Moment at)
{
    const Tally tally = {.text = g_string_chunk_insert(scan->texts, text), .at = at};
    g_array_append_val(scan->tallies, tally);
    return &g_array_index(scan->tallies, Tally, scan->tallies->len - 1);
}

static bool spelled_alike(const char *earlier, const char *later)
{
    Stamp one;
    Stamp other;
    if (!stamp_parse(earlier, &one) || !stamp_parse(later, &other))
        return true;
    const int order = moment_compare(one.at, other.at);
    const int text_order = strcmp(earlier, later);
    return one.separator == other.separator && one.compact == other.compact &&
           g_str_equal(one.zone, other.zone) && order == (text_order > 0) - (text_order < 0);
}

void scan_check_spelling(Timeline *timeline, const Scan *scan, const Column *column, bool ends)
{
    if (timeline->catalog->dialect->has_time_types && column->type != TYPE_TEXT)
        return;
    const Tally *previous = NULL;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        if (tally->text == NULL || tally->is_end != ends)
            continue;
        if (previous != NULL && !spelled_alike(previous->text, tally->text)) {
            timeline->unsorted = true;
            checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                       N_("%s holds times in mixed formats in %s, such as %s and %s. Rewrite "
                          "them in one format, or accept this to name each stamp in the script."),
                       timeline->table->label, column->name, previous->text, tally->text);
            return;
        }
        previous = tally;
    }
}

int scan_compare(gconstpointer left, gconstpointer right)
{
    const Tally *one = left;
    const Tally *other = right;
    const int order = moment_compare(one->at, other->at);
    return order != 0 ? order : g_strcmp0(one->text, other->text);
}

static char *tally_id(const Timeline *timeline, const Tally *tally, const char *model)
{
    const Layout *layout = timeline->table->layout;
    if (!tally->is_end || (layout->end_offset == 0 && !tally->moved))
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
    if (tally->joins)
        return true;
    if (timeline->by_value)
        return g_str_equal(load->id, tally->text);
    /* A run that never finished has no window: only its first stamp is known to be its own. */
    return moment_compare(load->order, tally->at) == 0 ||
           (run != NULL && run == load->run &&
            (run->has_finished || run->status == STATUS_RUNNING));
}

double scan_epoch_unit(Moment number)
{
    enum { YEAR_2010 = 1262304000, DAY = 86400 };
    static const double units[] = {1, 1e-3, 1e-6, 1e-9};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        const double seconds = (double)number.seconds * units[i];
        if (seconds >= YEAR_2010 && seconds <= (double)(moment_now().seconds + DAY))
            return units[i];
    }
    return 0;
}

/* In seconds, from the tally before. Past either end there is no limit. */
static double gap_before(const Scan *scan, guint i, double unit)
{
    if (i == 0 || i == scan->tallies->len)
        return G_MAXDOUBLE;
    const Tally *tally = &g_array_index(scan->tallies, Tally, i);
    return ((double)(tally->at.seconds - tally[-1].at.seconds) +
            (tally->at.nanos - tally[-1].at.nanos) / 1e9) *
           unit;
}

/* The unit of the stamps where they are times that a clock may have given row by row; else 0. */
static double burst_unit(const Timeline *timeline, const Scan *scan)
{
    const Layout *layout = timeline->table->layout;
    if (scan->tallies->len == 0 || timeline->unordered)
        return 0;
    if (!timeline->numbered)
        return 1;
    const Tally *first = &g_array_index(scan->tallies, Tally, 0);
    const double unit = scan_epoch_unit(first[scan->tallies->len - 1].at);
    return sql_is_number(first->text) &&
                   !text_is_named(layout->load->name, "(id|no|nr|number|key)$")
               ? unit
               : 0;
}

/*
 * A load is a burst: times at most a second apart, and a hundred times closer than the next burst.
 * Where the table has no other, its stamps must each be about one row's.
 */
static void mark_bursts(Timeline *timeline, const Scan *scan)
{
    enum { CLOSER = 100, FEW = 3 };
    const Layout *layout = timeline->table->layout;
    const bool stated = layout->has_load_gap;
    const double limit = stated ? (double)layout->load_gap / 1e9 : 1;
    const double unit = burst_unit(timeline, scan);
    const guint count = scan->tallies->len;
    if (unit == 0 || (!stated && (layout_is_loaders(layout) || layout->pending != NULL ||
                                  layout->run != NULL || layout->cycle != NULL)))
        return;
    for (guint first = 0, end = 1; first < count; first = end++) {
        double widest = 0;
        for (; gap_before(scan, end, unit) <= limit; end++)
            widest = MAX(widest, gap_before(scan, end, unit));
        const double outside = MIN(gap_before(scan, first, unit), gap_before(scan, end, unit));
        const bool is_burst =
            end - first < count
                ? widest * CLOSER <= outside
                : count > FEW && timeline->rows < 2 * (gint64)count && widest < limit;
        /* The rest of this one was not read. */
        const bool is_cut = first == 0 && timeline->recent != NULL;
        for (guint i = first + 1; (stated || is_burst || is_cut) && i < end; i++)
            g_array_index(scan->tallies, Tally, i).joins = true;
        timeline->has_bursts |= (stated || is_burst) && widest > 0;
    }
}

/* Takes the tallies, newest first, so that those that are used up can be given back. */
static Tally *take_tallies(Scan *scan, gsize *count)
{
    Tally *tallies = g_array_steal(scan->tallies, count);
    for (gsize i = 0; i < *count / 2; i++) {
        const Tally tally = tallies[i];
        tallies[i] = tallies[*count - 1 - i];
        tallies[*count - 1 - i] = tally;
    }
    return tallies;
}

static Load *begin_load(Timeline *timeline, const Load *previous, const Run *run)
{
    Load *load = load_new(NULL);
    load->run = run;
    load->status = run != NULL ? run->status : STATUS_UNKNOWN;
    g_ptr_array_add(timeline->loads, load);
    if (previous == NULL)
        return load;
    load->last_start = g_strdup(previous->last_start);
    load->last_end = g_strdup(previous->last_end);
    /* Where no load has ends, one empty list serves them all. */
    if (!timeline->closes) {
        g_ptr_array_unref(load->ends);
        load->ends = g_ptr_array_ref(previous->ends);
    }
    return load;
}

void scan_fold(Timeline *timeline, Scan *scan)
{
    enum { GIVEN_BACK = 16384 };
    mark_bursts(timeline, scan);
    Load *load = NULL;
    const Run *last_run = NULL;
    gsize left = 0;
    g_autofree Tally *tallies = take_tallies(scan, &left);
    for (; left > 0; left--) {
        if (left % GIVEN_BACK == 0)
            tallies = g_renew(Tally, tallies, left);
        const Tally *tally = &tallies[left - 1];
        const Run *run = timeline_run_at(timeline, tally->at, tally->text);
        if (load == NULL || !belongs_to(timeline, load, tally, run)) {
            if (load != NULL)
                load_share_texts(load);
            load = begin_load(timeline, load, run != last_run ? run : NULL);
            last_run = run;
        }
        absorb(timeline, load, tally);
    }
    if (load != NULL)
        load_share_texts(load);
}
