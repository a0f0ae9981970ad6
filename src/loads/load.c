#include "loads/load.h"

#include "base/each.h"
#include "base/text.h"

Load *load_new(const char *id)
{
    Load *load = g_new0(Load, 1);
    load->id = g_strdup(id);
    load->starts = text_list_new();
    load->ends = text_list_new();
    return load;
}

static char *newest_start(const Load *load)
{
    return load->starts->len > 0 ? load->starts->pdata[load->starts->len - 1] : NULL;
}

void load_share_texts(Load *load)
{
    char *start = newest_start(load);
    char **texts[] = {&load->id, &load->time, &load->last_start};
    for (size_t i = 0; start != NULL && i < G_N_ELEMENTS(texts); i++) {
        if (*texts[i] != start && g_strcmp0(*texts[i], start) == 0)
            text_take(texts[i], start);
    }
}

void load_free(Load *load)
{
    char *texts[] = {load->id, load->time, load->last_start};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i] != newest_start(load))
            g_free(texts[i]);
    }
    FREE_EACH(g_free, load->label, load->run_id, load->cycle, load->removed_by, load->removed_at,
              load->removed_in, load->last_end);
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
    if (load->is_difference && load->closed == 0)
        return load->inserted + load->changed + load->deleted;
    return MAX(MAX(load->inserted, load->closed), 0);
}

const Load *loads_oldest(const GPtrArray *loads)
{
    return loads->len > 0 ? loads->pdata[loads->len - 1] : NULL;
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

const char *load_name(const Load *load)
{
    return load->time != NULL ? load->time : load->id;
}

bool load_is_stampless(const Load *load)
{
    return load->state != 0 && load->starts->len + load->ends->len == 0 &&
           load->status != STATUS_PENDING;
}
