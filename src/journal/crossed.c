#include "journal/crossed.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "journal/manifest.h"

static void add_loads(Timeline *timeline, const Action *action, const ManifestTarget *target,
                      GHashTable *listed)
{
    g_autoptr(GPtrArray) loads = manifest_loads(target);
    g_ptr_array_set_free_func(loads, NULL);
    FOR_EACH (Load, load, loads) {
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

void crossed_add(const Warehouse *warehouse, Timeline *timeline)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; warehouse->actions->len > 0 && i < timeline->loads->len; i++)
        g_hash_table_add(listed, ((Load *)timeline->loads->pdata[i])->id);
    FOR_EACH (const Action, action, warehouse->actions) {
        const ManifestTarget *target = manifest_target(action->parsed, timeline->table);
        if (target == NULL || !action_stands(action))
            continue;
        add_loads(timeline, action, target, listed);
        recall_spelling(timeline, target);
        timeline->was_reset |= g_str_equal(action->kind, "reset");
    }
}

bool crossed_awaits_reload(const Warehouse *warehouse, const Timeline *timeline)
{
    const GPtrArray *loads = timeline->loads;
    const char *newest = loads->len > 0 ? ((const Load *)loads->pdata[loads->len - 1])->id : NULL;
    FOR_EACH (const Action, action, warehouse->actions) {
        const ManifestTarget *target = manifest_target(action->parsed, timeline->table);
        if (target != NULL && action_stands(action) && g_str_equal(action->kind, "resnapshot") &&
            g_strcmp0(target->newest_after, newest) == 0)
            return true;
    }
    return false;
}
static bool may_bring_back(const Action *action, const ManifestTarget *record,
                           const Timeline *timeline, const char *load_id)
{
    const Load *load = timeline_find(timeline, load_id);
    const Load *newest = timeline_find(timeline, record->newest_after);
    if (load != NULL && newest != NULL && moment_compare(load->order, newest->order) > 0)
        return false;
    return action->undoes != NULL
               ? !manifest_lists_load(record, load_id)
               : record->rewinds && g_strcmp0(record->base, record->newest_after) != 0;
}

/* Follows the load through the later actions, oldest first, those that were undone included. */
bool crossed_since(const GPtrArray *actions, const Action *since, const Timeline *timeline,
                   const char *load_id)
{
    guint later = 0;
    if (load_id == NULL || !g_ptr_array_find((GPtrArray *)actions, since, &later))
        return false;
    g_autoptr(GHashTable) gone_before = g_hash_table_new(g_str_hash, g_str_equal);
    bool gone = false;
    bool has_namesake = false;
    while (later-- > 0) {
        const Action *action = actions->pdata[later];
        const ManifestTarget *record = manifest_target(action->parsed, timeline->table);
        gpointer then = NULL;
        if (record == NULL)
            continue;
        g_hash_table_insert(gone_before, action->id, gone ? action->id : NULL);
        if (action->undoes != NULL &&
            g_hash_table_lookup_extended(gone_before, action->undoes, NULL, &then)) {
            gone = then != NULL;
            continue;
        }
        if (manifest_lists_load(record, load_id)) {
            has_namesake |= gone;
            gone = true;
        }
        if (gone && !has_namesake && may_bring_back(action, record, timeline, load_id))
            gone = false;
    }
    return gone;
}
