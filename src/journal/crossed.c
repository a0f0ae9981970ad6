#include "journal/crossed.h"

#include "base/text.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "loads/marker.h"
#include "shapes/watermark.h"

static void add_loads(Timeline *timeline, const Action *action, const ManifestTarget *target,
                      GHashTable *listed)
{
    g_autoptr(GPtrArray) loads = manifest_loads(target);
    g_ptr_array_set_free_func(loads, NULL);
    for (guint i = 0; i < loads->len; i++) {
        Load *load = loads->pdata[i];
        if (g_hash_table_contains(listed, load->id)) {
            load_free(load);
            continue;
        }
        load->run = timeline_run_at(timeline, load->order, load->id);
        load->undone = !target->keeps_set;
        load->status = target->keeps_set ? STATUS_INCOMPLETE : load->status;
        load->removed_by = g_strdup(action->user);
        load->removed_at = g_strdup(action->finished);
        load->removed_in = g_strdup(action->id);
        timeline->timed |= load->time != NULL;
        g_hash_table_add(listed, load->id);
        g_ptr_array_add(timeline->loads, load);
    }
}

/* An emptied table no longer shows how its stamps and its open marker are spelled. */
static void recall_spelling(Timeline *timeline, const ManifestTarget *target)
{
    if (timeline->markers->len == 0 && target->has_marker)
        markers_add(timeline->markers, target->open, target->flag, 0, (Moment){0});
    if (timeline->rows == 0 && target->far_model != NULL && timeline->far_end != NULL) {
        const Layout *layout = timeline->table->layout;
        text_take(&timeline->far_start,
                  stamp_far_bound(layout_stamp_column(layout), target->far_model));
        text_take(&timeline->far_end, stamp_far_bound(layout->valid_to, target->far_model));
    }
}

static bool note_queued(Warehouse *warehouse, Timeline *timeline, const char *newest_then,
                        const Load *newest, GError **error)
{
    if (g_strcmp0(newest_then, newest != NULL ? newest->id : NULL) != 0)
        return true;
    bool cleared = false;
    if (!watermark_is_cleared(warehouse, timeline->table->layout, &cleared, error))
        return false;
    if (cleared)
        timeline->status = STATUS_QUEUED;
    return true;
}

bool crossed_add(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Load *newest =
        timeline->loads->len > 0 ? timeline->loads->pdata[timeline->loads->len - 1] : NULL;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; warehouse->actions->len > 0 && i < timeline->loads->len; i++)
        g_hash_table_add(listed, ((Load *)timeline->loads->pdata[i])->id);
    for (guint i = 0; i < warehouse->actions->len; i++) {
        const Action *action = warehouse->actions->pdata[i];
        const ManifestTarget *target = manifest_target(action->parsed, timeline->table);
        if (target == NULL || !action_stands(action))
            continue;
        add_loads(timeline, action, target, listed);
        recall_spelling(timeline, target);
        timeline->was_reset |= g_str_equal(action->kind, "reset");
        if (g_str_equal(action->kind, "resnapshot") && timeline->status != STATUS_QUEUED &&
            !note_queued(warehouse, timeline, target->newest_after, newest, error))
            return false;
    }
    return true;
}
