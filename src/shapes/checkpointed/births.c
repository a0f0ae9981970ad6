#include "shapes/checkpointed/births.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "journal/states.h"
#include "sql/quote.h"

enum { TALLY_STATE, TALLY_STAMP, TALLY_ROWS };

/* A load, and how many of its rows the state at hand has. */
typedef struct {
    Load *load;
    gint64 rows;
} Presence;

/* Takes back the differences from this state on. The shadow comes first, as one from nothing. */
static void count_state(const Rows *tallies, guint *row, GHashTable *by_stamp, int state)
{
    for (; *row < tallies->count && rows_number(tallies, *row, TALLY_STATE) >= state; ++*row) {
        const char *stamp = rows_text(tallies, *row, TALLY_STAMP);
        Presence *presence = stamp != NULL ? g_hash_table_lookup(by_stamp, stamp) : NULL;
        if (presence != NULL)
            presence->rows -= rows_number(tallies, *row, TALLY_ROWS);
    }
}

typedef struct {
    const Table *owner;
    const Column *column;
    GArray *presences;
    GHashTable *by_stamp;
    GHashTable *live; /* the states that the newest builds on */
} Search;

static bool search_shadow(Warehouse *warehouse, const Search *search, const Shadow *shadow,
                          GError **error)
{
    const Column *old = shadow_column(shadow, search->column);
    if (!shadow_is_whole(shadow) || old == NULL)
        return true;
    g_autofree char *stamp = sql_column("t", old);
    g_autofree char *shown = sql_by_type(warehouse->dialect, "shown", search->column, "t.stamp");
    g_autoptr(Rows) tallies =
        warehouse_ask(warehouse, error, "stamps_by_state", "stamp", stamp, "shown_stamp", shown,
                      "copy", shadow->copy->sql, "changes", shadow->changes->sql, NULL);
    if (tallies == NULL)
        return false;
    guint row = 0;
    for (guint i = 0; i < search->presences->len; i++)
        g_array_index(search->presences, Presence, i).rows = 0;
    for (guint i = search->owner->states->len; i-- > 0;) {
        const State *state = search->owner->states->pdata[i];
        const Holding *holding = state_holding(state, search->owner);
        if (holding == NULL || holding->shadow != shadow)
            continue;
        count_state(tallies, &row, search->by_stamp, state->number + 1);
        for (guint j = 0; g_hash_table_contains(search->live, state) && j < search->presences->len;
             j++) {
            const Presence *presence = &g_array_index(search->presences, Presence, j);
            if (presence->rows > 0)
                presence->load->within = state->number;
        }
    }
    return true;
}

/* A load that only closed rows is known by its ends. */
static bool search_by(Warehouse *warehouse, const Timeline *timeline, GHashTable *live, bool ends,
                      GError **error)
{
    const Table *owner = timeline->table;
    g_autoptr(GArray) presences =
        g_array_sized_new(FALSE, FALSE, sizeof(Presence), timeline->loads->len);
    g_autoptr(GHashTable) by_stamp = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Load, load, timeline->loads) {
        if (!load_is_live(load) || (load->starts->len == 0) != ends)
            continue;
        g_array_append_val(presences, ((Presence){load, 0}));
        FOR_EACH (char, stamp, ends ? load->ends : load->starts)
            g_hash_table_insert(by_stamp, stamp,
                                &g_array_index(presences, Presence, presences->len - 1));
    }
    const Search search = {owner,
                           ends ? owner->layout->valid_to : layout_stamp_column(owner->layout),
                           presences, by_stamp, live};
    const Shadow *searched = NULL;
    for (guint i = owner->states->len; presences->len > 0 && i-- > 0;) {
        const Holding *holding = state_holding(owner->states->pdata[i], owner);
        if (holding == NULL || holding->shadow == searched)
            continue;
        searched = holding->shadow;
        if (!search_shadow(warehouse, &search, searched, error))
            return false;
    }
    return true;
}

bool births_find(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Table *owner = timeline->table;
    g_autoptr(GHashTable) live = g_hash_table_new(NULL, NULL);
    for (const State *state = states_newest(owner); state != NULL;
         state = states_find(owner, state->parent))
        g_hash_table_add(live, (gpointer)state);
    FOR_EACH (Load, load, timeline->loads) {
        if (load->stamped)
            load->within = states_newest(owner)->number + 1;
    }
    return search_by(warehouse, timeline, live, false, error) &&
           (owner->layout->valid_to == NULL || search_by(warehouse, timeline, live, true, error));
}
