#include "shapes/checkpointed/parts.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/layout.h"
#include "sql/quote.h"

static void part_free(gpointer data)
{
    Part *part = data;
    FREE_EACH(g_ptr_array_unref, part->columns, (gpointer)part->shared.columns,
              (gpointer)part->shared.key);
    FREE_EACH(g_free, part->rows, part);
}

const Part *parts_find(const GPtrArray *parts, const Table *table)
{
    FOR_EACH (const Part, part, parts) {
        if (part->table == table)
            return part;
    }
    return NULL;
}

static bool examine_shadow(Warehouse *warehouse, Part *part, GError **error)
{
    const Shadow *shadow = part->newest->shadow;
    GPtrArray *columns = g_ptr_array_new();
    GPtrArray *key = g_ptr_array_new();
    shadow_share(shadow, part->columns, part->type.key, columns, key);
    part->shared = (RowType){warehouse->dialect, columns, key};
    gint64 rows = -1;
    if (shadow_is_whole(shadow) &&
        !warehouse_count(warehouse, shadow->copy->sql, "1 = 1", &rows, error))
        return false;
    part->damaged = rows != part->newest->rows;
    part->continues = !part->damaged && g_strcmp0(part->filter, shadow->filter) == 0 &&
                      shadow_fits(shadow, part->columns, part->type.key);
    return true;
}

static bool add_part(Warehouse *warehouse, GPtrArray *parts, Part model, GError **error)
{
    if (parts_find(parts, model.table) != NULL)
        return true;
    const Facts *facts = facts_get(warehouse, model.table, error);
    if (facts == NULL)
        return false;
    Part *part = g_memdup2(&model, sizeof model);
    g_ptr_array_add(parts, part);
    part->columns = table_stored_columns(part->table);
    part->type = (RowType){warehouse->dialect, part->columns, facts->key};
    part->rows = part->filter != NULL ? g_strdup_printf("(SELECT * FROM %s AS t WHERE %s)",
                                                        part->table->sql, part->filter)
                                      : g_strdup(part->table->sql);
    part->newest = state_holding(states_newest(part->owner), part->table);
    return part->newest == NULL || examine_shadow(warehouse, part, error);
}

static bool add_children(Warehouse *warehouse, GPtrArray *parts, const Table *owner,
                         const GPtrArray *children, GError **error)
{
    FOR_EACH (const Child, child, children) {
        const Part part = {.owner = owner, .table = child->table, .role = ROLE_CHILDREN};
        if (!add_children(warehouse, parts, owner, child->children, error) ||
            (child->table != owner && !add_part(warehouse, parts, part, error)))
            return false;
    }
    return true;
}

GPtrArray *parts_read(Warehouse *warehouse, const Table *owner, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(part_free);
    const Bookkeeping *keys = &owner->layout->surrogates;
    const Part own = {.owner = owner, .table = owner, .role = ROLE_ROWS};
    const Part of_keys = {
        .owner = owner, .table = keys->table, .role = ROLE_SURROGATES, .filter = keys->where};
    const bool read =
        add_children(warehouse, parts, owner, owner->layout->children, error) &&
        add_part(warehouse, parts, own, error) &&
        (keys->table == NULL || keys->where == NULL || add_part(warehouse, parts, of_keys, error));
    return read ? g_steal_pointer(&parts) : NULL;
}

void part_refuse_damaged(const Part *part, GPtrArray *checks)
{
    checks_add(checks, CHECK_BLOCKER, "history-gone",
               N_("The shadow of %s in the journal is missing, or has lost or gained rows, so "
                  "its checkpoints lead nowhere. Accept this to start a new one."),
               part->table->label);
}

bool part_shadow_is_at(const Part *part, const State *state)
{
    const Holding *then = state_holding(state, part->table);
    if (then == NULL || !part->continues || then->shadow != part->newest->shadow)
        return false;
    FOR_EACH (const State, later, part->owner->states) {
        if (later->number > state->number &&
            counts_rows(state_holding(later, part->table)->counts) > 0)
            return false;
    }
    return true;
}

char *part_pending(const Part *part)
{
    if (part->newest == NULL || part->damaged || part->shared.columns->len == 0)
        return NULL;
    return difference_between(&part->shared, part->newest->shadow->copy->sql, part->rows,
                              part->shared.columns);
}

char *part_difference(const Dialect *dialect, const Shadow *shadow, int state)
{
    g_autofree char *where = g_strdup_printf("t.loadrewind_state = %d", state);
    g_autofree char *rows = difference_signed(&(RowType){dialect, shadow->columns, shadow->key},
                                              "t." DIFFERENCE_SIGN, shadow->changes->sql, where);
    return g_strdup_printf("(%s)", rows);
}

char *part_reverted(const Dialect *dialect, const Shadow *shadow, int state, const char *only)
{
    g_autofree char *where = g_strdup_printf("t.loadrewind_state > %d%s", state, only);
    return difference_signed(&(RowType){dialect, shadow->columns, shadow->key},
                             "-t." DIFFERENCE_SIGN, shadow->changes->sql, where);
}

char *part_rows_at(const Dialect *dialect, const Shadow *shadow, int state, const char *only)
{
    const RowType type = {dialect, shadow->columns, shadow->key};
    g_autoptr(GPtrArray) selects = text_list_new();
    g_ptr_array_add(selects, part_reverted(dialect, shadow, state, only));
    g_autofree char *back = difference_sum(&type, selects);
    return difference_applied(&type, shadow->copy->sql, back);
}

static const Holding *holding_in(const State *state, const Shadow *shadow)
{
    for (guint i = 0; i < state->holdings->len; i++) {
        if (g_array_index(state->holdings, Holding, i).shadow == shadow)
            return &g_array_index(state->holdings, Holding, i);
    }
    return NULL;
}

const Holding *part_last_in(const Table *owner, const Shadow *shadow)
{
    const Holding *holding = NULL;
    for (guint i = owner->states->len; holding == NULL && i-- > 0;)
        holding = holding_in(owner->states->pdata[i], shadow);
    return holding;
}

/* `counted` has a row for each state, and one numbered 0 for the shadow itself. */
static gint64 counted_for(const Rows *counted, int state)
{
    for (guint row = 0; counted != NULL && row < counted->count; row++) {
        if (rows_number(counted, row, 0) == state)
            return rows_number(counted, row, 1);
    }
    return counted != NULL ? 0 : -1;
}

bool part_verify(Warehouse *warehouse, const Table *owner, const Shadow *shadow, int state,
                 GPtrArray *checks, gint64 *differences, GError **error)
{
    g_autofree char *after = g_strdup_printf("%d", state);
    g_autoptr(Rows) counted = NULL;
    if (shadow_is_whole(shadow)) {
        counted = warehouse_ask(warehouse, error, "count_shadow", "copy", shadow->copy->sql,
                                "changes", shadow->changes->sql, "state", after, NULL);
        if (counted == NULL)
            return false;
    }
    const char *lost = NULL;
    *differences = 0;
    const Holding *last = part_last_in(owner, shadow);
    FOR_EACH (const State, each, owner->states) {
        const Holding *holding = holding_in(each, shadow);
        const bool is_needed = holding != NULL && each->number > state;
        const gint64 rows = is_needed ? counts_rows(holding->counts) : 0;
        *differences += rows;
        if (lost == NULL &&
            ((is_needed && (!holding->stored || counted_for(counted, each->number) != rows)) ||
             (holding == last && last != NULL && counted_for(counted, 0) != last->rows)))
            lost = each->id;
    }
    if (lost == NULL)
        return true;
    *differences = -1;
    checks_add(checks, CHECK_FINAL, "history-gone",
               N_("What the journal stored of %s for %s is missing, or has lost or gained rows. "
                  "Restore the schema loadrewind from a backup, or go less far back."),
               shadow->name, lost);
    return true;
}
