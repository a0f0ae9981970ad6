#include "actions/loads.h"

#include "actions/runlog.h"
#include "base/i18n.h"
#include "journal/crossed.h"
#include "loads/belonging.h"
#include "plan/loader.h"
#include "shapes/checkpointed/loads.h"
#include "shapes/groups.h"
#include "shapes/shapes.h"
#include "shapes/watermark.h"

static void add_runs_without_stamps(Timeline *timeline)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < timeline->loads->len; i++)
        g_hash_table_add(used, (gpointer)((const Load *)timeline->loads->pdata[i])->run);
    FOR_EACH (const Run, run, timeline->runs) {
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

/* A reload is queued while the watermark stays cleared, and no load has come since. */
static bool note_queued(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    bool cleared = false;
    if (crossed_awaits_reload(warehouse, timeline) &&
        !watermark_is_cleared(warehouse, timeline->table->layout, &cleared, error))
        return false;
    timeline->status = cleared ? STATUS_QUEUED : timeline->status;
    return true;
}

static bool has_layout(const Table *table, GError **error)
{
    if (table->excluded)
        return error_set(error, ERROR_USAGE, _("The config excludes %s."), table->label);
    if (table->layout == NULL)
        return error_set(error, ERROR_USAGE,
                         _("%s is no history table that loadrewind recognises. `loadrewind check "
                           "%s` prints a rule to describe it with. Any table can be rolled back "
                           "to a checkpoint, once `loadrewind checkpoint` has taken one."),
                         table->label, table->label);
    /* Templates indent every line, which would make another name of it. */
    return strchr(table->label, '\n') == NULL || table_check_names(table, error);
}

static Timeline *read_by(Warehouse *warehouse, const Table *table, const Shape *shape,
                         Recent *recent, GError **error)
{
    const Loader *loader = loader_of(warehouse, table);
    g_autoptr(Timeline) timeline = timeline_new(warehouse->catalog, table);
    timeline->shape = shape;
    timeline->recent = recent;
    timeline->noun = shape->noun;
    g_autoptr(Scan) scan = scan_new();
    if ((shape->scan != NULL && !shape->scan(warehouse, timeline, scan, error)) ||
        (loader->log != NULL && !loader->log->read_runs(warehouse, timeline, error)))
        return NULL;
    runlog_attach(warehouse, timeline);
    timeline_sort_runs(timeline);
    scan_fold(timeline, scan);
    if (!note_queued(warehouse, timeline, error))
        return NULL;
    crossed_add(warehouse, timeline);
    if (shape->list != NULL && !shape->list(warehouse, timeline, error))
        return NULL;
    (timeline->own_log ? belonging_settle : add_runs_without_stamps)(timeline);
    g_ptr_array_sort(timeline->loads, newest_first);
    if (scan->pending > 0)
        add_pending(timeline, scan->pending);
    if (shape->settle != NULL && !timeline->unreadable)
        shape->settle(timeline);
    if (loader->recogniser.inspect != NULL && shape == shapes_find(table->layout) &&
        !timeline->by_checkpoints && !loader->recogniser.inspect(warehouse, timeline, error))
        return NULL;
    recent_trim_loads(timeline);
    timeline_mark_unusual(timeline);
    find_last(timeline);
    return g_steal_pointer(&timeline);
}

Timeline *loads_read_as(Warehouse *warehouse, const Table *table, GError **error)
{
    return read_by(warehouse, table, shapes_find(table->layout), NULL, error);
}

bool loads_read_recent(Warehouse *warehouse, const Table *table, const Depth *depth,
                       Timeline **timeline, GError **error)
{
    Recent *recent = NULL;
    *timeline = NULL;
    if (!has_layout(table, error) || !recent_find(warehouse, table, depth, &recent, error))
        return false;
    if (recent != NULL)
        *timeline = read_by(warehouse, table, shapes_find(table->layout), recent, error);
    return recent == NULL || *timeline != NULL;
}

Timeline *loads_read_runs(Warehouse *warehouse, const Table *table, GError **error)
{
    static const Shape unread = {.noun = "row"};
    return read_by(warehouse, table, &unread, NULL, error);
}

/* Stamps that are too many to read, or that the checkpoints speak against, are left aside. */
static Timeline *read_with_checkpoints(Warehouse *warehouse, const Table *table, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Timeline) timeline = loads_read_as(warehouse, table, &failure);
    if (timeline == NULL && error_code(failure) != ERROR_USAGE) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    bool joined = false;
    if (timeline != NULL && !checkpointed_join(warehouse, timeline, &joined, error))
        return NULL;
    if (!joined)
        return read_by(warehouse, table, &shape_checkpointed, NULL, error);
    timeline->last = NULL;
    find_last(timeline);
    return g_steal_pointer(&timeline);
}

Timeline *loads_read(Warehouse *warehouse, const Table *table, GError **error)
{
    /* The caller may hold a table of an earlier catalog. */
    const Table *current = catalog_table(warehouse->catalog, table->schema, table->name);
    if (current == NULL)
        return error_null(error, ERROR_USAGE, _("There is no table %s."), table->label);
    if (!has_layout(current, error))
        return NULL;
    return current->states != NULL && layout_stamp_column(current->layout) != NULL &&
                   layout_has_loads(current->layout)
               ? read_with_checkpoints(warehouse, current, error)
               : loads_read_as(warehouse, current, error);
}

/* Most tables have few loads, so that is tried first, and costs them nothing more. */
Timeline *loads_read_page(Warehouse *warehouse, const Table *table, guint wanted, GError **error)
{
    enum { GROUPS_A_LOAD = 3 };
    const Table *current = catalog_table(warehouse->catalog, table->schema, table->name);
    if (current == NULL || wanted == 0 || wanted > GROUPS_MOST / GROUPS_A_LOAD ||
        !recent_is_possible(warehouse->dialect, current))
        return loads_read(warehouse, table, error);
    g_autoptr(GError) failure = NULL;
    warehouse->most_groups = wanted * GROUPS_A_LOAD;
    g_autoptr(Timeline) timeline = loads_read(warehouse, table, &failure);
    warehouse->most_groups = 0;
    if (timeline != NULL)
        return g_steal_pointer(&timeline);
    if (error_code(failure) != ERROR_USAGE) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    const Depth depth = {.loads = wanted, .is_listing = true};
    if (!loads_read_recent(warehouse, current, &depth, &timeline, error))
        return NULL;
    if (timeline == NULL || timeline->loads->len == 0 ||
        checks_first_blocker(timeline->checks) != NULL)
        return loads_read(warehouse, table, error);
    return warehouse_count(warehouse, current->sql, "1 = 1", &timeline->rows, error)
               ? g_steal_pointer(&timeline)
               : NULL;
}

GPtrArray *loads_read_steps(Warehouse *warehouse, const Table *table, const char *run_id,
                            GError **error)
{
    g_autoptr(GPtrArray) events = events_new();
    const RunLog *log = loader_of(warehouse, table)->log;
    if (run_id != NULL && log != NULL && log->read_steps != NULL &&
        !log->read_steps(warehouse, run_id, events, error))
        return NULL;
    return g_steal_pointer(&events);
}

GPtrArray *loads_read_jobs(Warehouse *warehouse, GError **error)
{
    g_autoptr(GPtrArray) events = events_new();
    for (const Loader *const *loader = warehouse->options.loaders; *loader != NULL; loader++) {
        const RunLog *log = (*loader)->log;
        if (log != NULL && log->read_jobs != NULL && !log->read_jobs(warehouse, events, error))
            return NULL;
    }
    return g_steal_pointer(&events);
}

static void try_reading(gconstpointer table, gpointer warehouse)
{
    g_autoptr(GError) failure = NULL;
    timeline_free(loads_read(warehouse, table, &failure));
}

Rehearsal *loads_rehearse(Warehouse *warehouse, const GPtrArray *tables)
{
    Rehearsal *rehearsal = warehouse_rehearse(warehouse);
    rehearsal_each(rehearsal, tables, try_reading, warehouse);
    return rehearsal;
}
