/* Loads, and the logged runs that they belong to. */
#include "base/text.h"
#include "loads/timeline.h"

enum { USUAL_NEEDS = 4, UNUSUAL_FACTOR = 5, UNUSUAL_MARGIN = 20 };

Load *load_new(const char *id)
{
    Load *load = g_new0(Load, 1);
    load->id = g_strdup(id);
    load->starts = text_list_new();
    load->ends = text_list_new();
    return load;
}

void load_free(Load *load)
{
    char *texts[] = {load->id,         load->time,       load->run_id,
                     load->cycle,      load->removed_by, load->removed_at,
                     load->removed_in, load->last_start, load->last_end};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_ptr_array_unref(load->starts);
    g_ptr_array_unref(load->ends);
    g_free(load);
}

bool load_is_live(const Load *load)
{
    return load->stamped && !load->undone && load->status != STATUS_PENDING;
}

const char *load_run_name(const Load *load)
{
    return load->run_id == NULL && load->run != NULL ? load->run->group : load->run_id;
}

bool load_is_of_run(const Load *load, const char *run)
{
    return text_same(load_run_name(load), run);
}

gint64 load_size(const Load *load)
{
    return MAX(MAX(load->inserted, load->closed), 0);
}

gint64 loads_peak(const GPtrArray *loads)
{
    gint64 peak = 0;
    for (guint i = 0; i < loads->len; i++) {
        if (i + 1 < loads->len || peak == 0)
            peak = MAX(peak, load_size(loads->pdata[i]));
    }
    return MAX(peak, 1);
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

/* The first load is left out: it is large by nature. */
void timeline_mark_unusual(const Timeline *timeline)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    g_autoptr(GArray) inserted = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(GArray) closed = g_array_new(FALSE, FALSE, sizeof(gint64));
    bool first = true;
    for (guint i = timeline->loads->len; i-- > 0;) {
        Load *load = timeline->loads->pdata[i];
        if (load->inserted + load->closed == 0)
            continue;
        if (!first) {
            g_ptr_array_add(loads, load);
            g_array_append_val(inserted, load->inserted);
            g_array_append_val(closed, load->closed);
        }
        first = false;
    }
    if (loads->len < USUAL_NEEDS)
        return;
    const gint64 usual_inserted = median(inserted);
    const gint64 usual_closed = median(closed);
    for (guint i = 0; i < loads->len; i++) {
        Load *load = loads->pdata[i];
        load->unusual = far_above(load->inserted, usual_inserted) ||
                        far_above(load->closed, usual_closed) ||
                        far_above(usual_inserted, load->inserted);
    }
}
