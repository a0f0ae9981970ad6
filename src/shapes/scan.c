#include "shapes/scan.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"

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
    if (timeline->by_value)
        return g_str_equal(load->id, tally->text);
    /* A run that never finished has no window: only its first stamp is known to be its own. */
    return moment_compare(load->order, tally->at) == 0 ||
           (run != NULL && run == load->run &&
            (run->has_finished || run->status == STATUS_RUNNING));
}

void scan_fold(Timeline *timeline, const Scan *scan)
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
