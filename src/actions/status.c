#include "actions/status.h"

#include "actions/loads.h"
#include "loads/typed.h"
#include "shapes/shape.h"
#include "sql/quote.h"

static void damage_free(gpointer data)
{
    FREE_EACH(g_free, ((Damage *)data)->load, data);
}

void observation_free(Observation *observation)
{
    if (observation == NULL)
        return;
    timeline_free(observation->timeline);
    g_ptr_array_unref(observation->damage);
    g_free(observation);
}

/* The versions of the keys that a cut touches, and perhaps some more, in place of the table. */
static char *rows_of_keys(const Cut *cut)
{
    const Table *table = cut->timeline->table;
    g_autofree char *key = sql_column("t", table->layout->key->pdata[0]);
    g_autofree char *loaded = cut_removes(cut, "t");
    return g_strdup_printf(
        "(SELECT t.* FROM %s AS t WHERE %s IN (SELECT %s FROM %s AS t WHERE %s))", table->sql, key,
        key, table->sql, loaded);
}

/* Sorting every version of every key is what `check` is for. */
static bool find_damage(Warehouse *warehouse, Observation *observation, const Stamp *until,
                        GError **error)
{
    const Timeline *timeline = observation->timeline;
    const Layout *layout = timeline->table->layout;
    if (!layout_has_loads(layout) || timeline->unreadable || timeline->shape->find_damage == NULL)
        return true;
    const Moment limit =
        until != NULL ? typed_on_clock(timeline, until, NULL).at : (Moment){.seconds = G_MAXINT64};
    g_autoptr(GPtrArray) newest = g_ptr_array_new();
    Cut cut = {.timeline = timeline, .removed = newest, .listed = timeline->unsorted};
    FOR_EACH (Load, load, timeline->loads) {
        if (!load_is_live(load) || cut.kept != NULL)
            continue;
        if (newest->len > 0 &&
            moment_compare(((const Load *)newest->pdata[newest->len - 1])->first, limit) <= 0)
            cut.kept = load;
        else
            g_ptr_array_add(newest, load);
    }
    if (newest->len == 0)
        return true;
    g_autofree char *source = layout->key->len > 0 && cut.kept != NULL ? rows_of_keys(&cut) : NULL;
    Table part = *timeline->table;
    Timeline narrowed = *timeline;
    part.sql = source != NULL ? source : part.sql;
    narrowed.table = &part;
    return timeline->shape->find_damage(warehouse, &narrowed, observation->damage, error);
}

static bool read_offset(Warehouse *warehouse, Observation *observation, GError **error)
{
    if (observation->timeline->zoned || observation->timeline->table->layout->timezone != NULL)
        return true;
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "clock_offset", NULL);
    observation->server_offset = rows != NULL ? (int)rows_number(rows, 0, 0) : 0;
    return rows != NULL;
}

Observation *status_observe(Warehouse *warehouse, const Table *table, const Stamp *until,
                            GError **error)
{
    g_autoptr(Observation) observation = g_new0(Observation, 1);
    observation->damage = g_ptr_array_new_with_free_func(damage_free);
    observation->timeline = loads_read(warehouse, table, error);
    if (observation->timeline == NULL || !find_damage(warehouse, observation, until, error) ||
        !read_offset(warehouse, observation, error))
        return NULL;
    return g_steal_pointer(&observation);
}

const char *status_way_back(const Layout *layout, const GPtrArray *checks)
{
    const Check *blocker = checks_first_blocker(checks);
    return blocker != NULL ? blocker->name : layout_evidence(layout);
}
