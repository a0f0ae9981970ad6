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

/* Down to the second load by that time that added rows, as the newest may be only a tail. */
static const Load *pick_newest(const Timeline *timeline, const Stamp *until, GPtrArray *newest)
{
    const Stamp now = {.at = moment_now(), .grain = GRAIN_SECOND, .zone = "Z"};
    const Moment limit = typed_on_clock(timeline, until != NULL ? until : &now, NULL).at;
    int wanted = 2;
    FOR_EACH (Load, load, timeline->loads) {
        if (!load_is_live(load))
            continue;
        if (wanted == 0)
            return load;
        g_ptr_array_add(newest, load);
        wanted -= load->inserted > 0 && moment_compare(load->first, limit) <= 0;
    }
    return NULL;
}

static bool blames_any(const GPtrArray *damage, const GPtrArray *loads)
{
    FOR_EACH (const Damage, found, damage) {
        FOR_EACH (const Load, load, loads) {
            if (g_strcmp0(found->load, load->id) == 0)
                return true;
        }
    }
    return false;
}

/* Sorting every version of every key is worth it only to see how far back some damage goes. */
static bool find_damage(Warehouse *warehouse, Observation *observation, const Stamp *until,
                        GError **error)
{
    const Timeline *timeline = observation->timeline;
    const Layout *layout = timeline->table->layout;
    if (!layout_has_loads(layout) || timeline->unreadable || timeline->shape->find_damage == NULL)
        return true;
    g_autoptr(GPtrArray) newest = g_ptr_array_new();
    const Cut cut = {.timeline = timeline,
                     .kept = pick_newest(timeline, until, newest),
                     .removed = newest,
                     .listed = timeline->unsorted};
    if (newest->len == 0)
        return true;
    if (layout->key->len > 0 && cut.kept != NULL) {
        g_autofree char *source = rows_of_keys(&cut);
        Table part = *timeline->table;
        Timeline narrowed = *timeline;
        part.sql = source;
        narrowed.table = &part;
        if (!timeline->shape->find_damage(warehouse, &narrowed, observation->damage, error))
            return false;
        if (!blames_any(observation->damage, newest))
            return true;
        g_ptr_array_set_size(observation->damage, 0);
    }
    return timeline->shape->find_damage(warehouse, timeline, observation->damage, error);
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
                            guint loads, GError **error)
{
    g_autoptr(Observation) observation = g_new0(Observation, 1);
    observation->damage = g_ptr_array_new_with_free_func(damage_free);
    cache_set_open(warehouse->cache, true);
    observation->timeline = loads_read_page(warehouse, table, loads, error);
    const bool is_read = observation->timeline != NULL &&
                         find_damage(warehouse, observation, until, error) &&
                         read_offset(warehouse, observation, error);
    cache_set_open(warehouse->cache, false);
    return is_read ? g_steal_pointer(&observation) : NULL;
}

typedef struct {
    Warehouse *warehouse;
    const Stamp *until;
} Watch;

static void try_observing(gconstpointer table, gpointer data)
{
    const Watch *watch = data;
    g_autoptr(GError) failure = NULL;
    observation_free(status_observe(watch->warehouse, table, watch->until, 0, &failure));
}

Rehearsal *status_rehearse(Warehouse *warehouse, const GPtrArray *tables, const Stamp *until)
{
    Rehearsal *rehearsal = warehouse_rehearse(warehouse);
    rehearsal_each(rehearsal, tables, try_observing, &(Watch){warehouse, until});
    return rehearsal;
}

const char *status_way_back(const Layout *layout, const GPtrArray *checks)
{
    const Check *blocker = checks_first_blocker(checks);
    return blocker != NULL ? blocker->name : layout_evidence(layout);
}
