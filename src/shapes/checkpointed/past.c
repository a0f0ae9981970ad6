#include "shapes/checkpointed/past.h"

#include "base/i18n.h"
#include "base/text.h"
#include "shapes/checkpointed/parts.h"
#include "shapes/checkpointed/restore.h"
#include "sql/quote.h"

/* *rows stays NULL where they are gone. */
static bool rows_at(Warehouse *warehouse, Plan *plan, const Table *owner, const State *state,
                    const char *only, char **rows, GError **error)
{
    const Shadow *shadow = state_holding(state, owner)->shadow;
    gint64 stored = 0;
    if (!part_verify(warehouse, owner, shadow, state->number, plan->checks, &stored, error))
        return false;
    *rows = stored >= 0 ? part_rows_at(warehouse->dialect, shadow, state->number, only) : NULL;
    return true;
}

bool checkpointed_rows_at(Warehouse *warehouse, Plan *plan, const Timeline *timeline,
                          const State *state, Past *past, GError **error)
{
    const Table *owner = timeline->table;
    g_autofree char *only = checkpointed_keep_backouts(plan, owner, state, NULL);
    past->columns = g_ptr_array_ref(state_holding(state, owner)->shadow->columns);
    return rows_at(warehouse, plan, owner, state, only, &past->source, error);
}

static char *named_changes(const RowType *type, const char *difference)
{
    g_autofree char *key = sql_columns("t", type->key);
    return sql_fill(type->dialect, type->key->len > 0 ? "named_changes" : "named_rows", "source",
                    difference, "key", key, NULL);
}

static void take_changes(Past *past, const RowType *type, const char *difference)
{
    *past = (Past){named_changes(type, difference), g_ptr_array_ref((GPtrArray *)type->columns),
                   true, false};
}

static void warn_of_other_columns(Plan *plan, const Table *owner, const RowType *shared,
                                  const GPtrArray *before, const GPtrArray *after)
{
    if (shared->columns->len < MAX(before->len, after->len))
        checks_add(plan->checks, CHECK_WARNING, "columns-differ",
                   N_("That load added, dropped or retyped columns of %s. Its counts and rows "
                      "leave those out: compare them with show --at."),
                   owner->label);
}

/* Two shadows have no difference stored between them, so their shared columns are compared. */
static bool compare_states(Warehouse *warehouse, Plan *plan, const Table *owner,
                           const State *before, const State *state, Past *past, GError **error)
{
    const Shadow *shadow = state_holding(state, owner)->shadow;
    const Shadow *earlier = before != NULL ? state_holding(before, owner)->shadow : shadow;
    g_autofree char *old = NULL;
    g_autofree char *new = NULL;
    if (!rows_at(warehouse, plan, owner, state, "", &new, error) ||
        (before != NULL && !rows_at(warehouse, plan, owner, before, "", &old, error)))
        return false;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) key = g_ptr_array_new();
    shadow_share(earlier, shadow->columns, shadow->key, columns, key);
    const RowType type = {warehouse->dialect, columns, key};
    warn_of_other_columns(plan, owner, &type, earlier->columns, shadow->columns);
    if (new == NULL || (before != NULL && old == NULL) || columns->len == 0)
        return true;
    g_autofree char *all = difference_signed(&type, "1", new, "1 = 1");
    g_autofree char *difference = before != NULL ? difference_between(&type, old, new, columns)
                                                 : g_strdup_printf("(%s)", all);
    take_changes(past, &type, difference);
    return true;
}

bool checkpointed_changes(Warehouse *warehouse, Plan *plan, const Timeline *timeline, int state,
                          Past *past, GError **error)
{
    const Table *owner = timeline->table;
    const State *recorded = states_find(owner, state);
    if (recorded == NULL) {
        const Part *part = parts_find(timeline->parts, owner);
        g_autofree char *pending = part_pending(part);
        if (pending == NULL)
            return true;
        warn_of_other_columns(plan, owner, &part->shared, part->newest->shadow->columns,
                              part->columns);
        take_changes(past, &part->shared, pending);
        return true;
    }
    const State *before = states_find(owner, state - 1);
    const Holding *holding = state_holding(recorded, owner);
    if (before == NULL && state > 1) {
        checks_add(plan->checks, CHECK_FINAL, "history-gone",
                   N_("The checkpoints of %s before %s were dropped, so nothing shows what that "
                      "load changed."),
                   owner->label, recorded->id);
        return true;
    }
    if (!holding->stored)
        return compare_states(warehouse, plan, owner, before, recorded, past, error);
    const Shadow *shadow = holding->shadow;
    gint64 stored = 0;
    if (!part_verify(warehouse, owner, shadow, state - 1, plan->checks, &stored, error))
        return false;
    g_autofree char *difference =
        stored >= 0 ? part_difference(warehouse->dialect, shadow, state) : NULL;
    if (difference != NULL)
        take_changes(past, &(RowType){warehouse->dialect, shadow->columns, shadow->key},
                     difference);
    return true;
}

typedef struct {
    const Dialect *dialect;
    const Table *owner;
    const GPtrArray *columns; /* today's */
    const char *where;
    GPtrArray *selects;
} History;

/* `rows` has a sign and a loadrewind_state. A column that it lacks reads as NULL. */
static void add_select(const History *history, const RowType *type, const char *rows,
                       const char *word)
{
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, history->columns) {
        const Column *old =
            table_column(&(Table){.columns = (GPtrArray *)type->columns}, column->name);
        g_autofree char *value =
            old != NULL ? sql_shown(history->dialect, "t", old) : g_strdup("NULL");
        g_autofree char *text = sql_by_type(history->dialect, "shown",
                                            &(Column){.declared = "", .type = TYPE_TEXT}, value);
        g_autofree char *name = sql_column(NULL, column);
        text_list_add(values, "%s AS %s", text, name);
    }
    g_autofree char *columns = sql_list(values);
    g_autofree char *key = sql_columns("t", type->key);
    g_autofree char *images = type->key->len > 0
                                  ? sql_fill(history->dialect, "images_of_key", "key", key, NULL)
                                  : g_strdup("1");
    g_ptr_array_add(history->selects,
                    sql_fill(history->dialect, "history_of_key", "columns", columns, "source", rows,
                             "where", history->where, "images", images, "word", word, NULL));
}

static char *numbered(int state, const char *sign, const char *source)
{
    return g_strdup_printf("(SELECT %d AS loadrewind_state, %st.* FROM %s AS t)", state, sign,
                           source);
}

static bool add_shadow(Warehouse *warehouse, Plan *plan, const History *history,
                       const GPtrArray *key, const State *first, GError **error)
{
    const Shadow *shadow = state_holding(first, history->owner)->shadow;
    const RowType type = {history->dialect, shadow->columns, shadow->key};
    g_autofree char *rows = NULL;
    FOR_EACH (const Column, column, key) {
        if (shadow_column(shadow, column) == NULL)
            return true;
    }
    if (!rows_at(warehouse, plan, history->owner, first, "", &rows, error))
        return false;
    if (rows == NULL)
        return true;
    g_autofree char *held = numbered(first->number, "1 AS " DIFFERENCE_SIGN ", ", rows);
    add_select(history, &type, held, "'held'");
    add_select(history, &type, shadow->changes->sql, "'inserted'");
    return true;
}

/* A state is called by the load that it ends, else by its id. */
static char *state_names(const Timeline *timeline)
{
    const Dialect *dialect = timeline->catalog->dialect;
    GString *names = g_string_new("CASE t.loadrewind_state");
    FOR_EACH (const Load, load, timeline->loads) {
        g_autofree char *id = sql_text(dialect, load->id);
        if (load->state != 0)
            g_string_append_printf(names, " WHEN %d THEN %s", load->state, id);
    }
    FOR_EACH (const State, state, timeline->table->states) {
        g_autofree char *name = state->kind == STATE_MADE
                                    ? g_strdup_printf("action %.8s", state->action)
                                    : g_strdup(state->id);
        g_autofree char *id = sql_text(dialect, name);
        g_string_append_printf(names, " WHEN %d THEN %s", state->number, id);
    }
    return g_string_free(g_string_append(names, " END"), FALSE);
}

bool checkpointed_history(Warehouse *warehouse, Plan *plan, const Timeline *timeline,
                          const GPtrArray *key, const char *where, Past *past, GError **error)
{
    const Table *owner = timeline->table;
    const Part *part = parts_find(timeline->parts, owner);
    g_autoptr(GPtrArray) selects = text_list_new();
    const History history = {warehouse->dialect, owner, part->columns, where, selects};
    FOR_EACH (const State, state, owner->states) {
        if (!state_holding(state, owner)->stored &&
            !add_shadow(warehouse, plan, &history, key, state, error))
            return false;
    }
    g_autofree char *pending = part->continues ? part_pending(part) : NULL;
    g_autofree char *newest = numbered(states_newest(owner)->number + 1,
                                       pending != NULL ? "" : "1 AS " DIFFERENCE_SIGN ", ",
                                       pending != NULL ? pending : part->rows);
    add_select(&history, &part->type, newest, pending != NULL ? "'inserted'" : "'held'");
    g_autofree char *all = text_join(selects, "\nUNION ALL ");
    g_autofree char *names = state_names(timeline);
    *past =
        (Past){g_strdup_printf("(SELECT %s AS loadrewind_load, t.* FROM (%s) AS t)", names, all),
               g_ptr_array_ref(part->columns), true, true};
    return true;
}
