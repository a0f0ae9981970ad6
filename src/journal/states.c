#include "journal/states.h"

#include <jansson.h>

#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "sql/quote.h"

enum { SHADOW_ID, SHADOW_OWNER_SCHEMA, SHADOW_OWNER_NAME, SHADOW_DEFINITION };

enum {
    ROW_SHADOW,
    ROW_NUMBER,
    ROW_KIND,
    ROW_LABEL,
    ROW_RUN,
    ROW_ACTION,
    ROW_AT,
    ROW_PARENT,
    ROW_BACKOUTS,
    ROW_WATERMARKS,
    ROW_WATERMARK,
    ROW_ROWS,
    ROW_INSERTED,
    ROW_CHANGED,
    ROW_DELETED,
};

const char *state_kind_name(StateKind kind)
{
    static const char *const names[] = {
        [STATE_CHECKPOINT] = "checkpoint", [STATE_FOUND] = "found", [STATE_MADE] = "made"};
    return names[kind];
}

char *states_copy_name(const char *shadow_id)
{
    return g_strconcat("shadow_", shadow_id, NULL);
}

char *states_changes_name(const char *shadow_id)
{
    return g_strconcat("changes_", shadow_id, NULL);
}

gint64 counts_rows(Counts counts)
{
    return counts.inserted + 2 * counts.changed + counts.deleted;
}

static char *dump(json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    return text;
}

char *states_write_backouts(const GArray *backouts)
{
    json_t *list = json_array();
    for (guint i = 0; backouts != NULL && i < backouts->len; i++) {
        const Backout *backout = &g_array_index(backouts, Backout, i);
        json_array_append_new(
            list, json_pack("[i,i,b]", backout->state, backout->made, backout->repeats));
    }
    return dump(list);
}

static GArray *read_backouts(const char *text)
{
    GArray *backouts = g_array_new(FALSE, FALSE, sizeof(Backout));
    json_t *list = text != NULL ? json_loads(text, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        Backout backout = {0};
        int repeats = 0;
        if (json_unpack(json_array_get(list, i), "[i,i,b]", &backout.state, &backout.made,
                        &repeats) != 0)
            continue;
        backout.repeats = repeats != 0;
        g_array_append_val(backouts, backout);
    }
    json_decref(list);
    return backouts;
}

char *states_write_shadow(const Table *table, const char *filter, const GPtrArray *columns,
                          const GPtrArray *key)
{
    json_t *described = json_array();
    json_t *names = json_array();
    FOR_EACH (const Column, column, columns)
        json_array_append_new(
            described, json_pack("[s,s,b]", column->name, column->declared, column->nullable));
    FOR_EACH (const Column, column, key)
        json_array_append_new(names, json_string(column->name));
    return dump(json_pack("{s:[s,s],s:s*,s:o,s:o}", "table", table->schema, table->name, "filter",
                          filter, "columns", described, "key", names));
}

static void shadow_clear(gpointer data)
{
    Shadow *shadow = data;
    FREE_EACH(g_free, shadow->id, shadow->schema, shadow->name, shadow->filter);
    FREE_EACH(g_ptr_array_unref, shadow->key, shadow->columns);
}

static void shadow_unref(gpointer shadow)
{
    g_atomic_rc_box_release_full(shadow, shadow_clear);
}

static bool read_columns(Shadow *shadow, Catalog *catalog, const json_t *columns, const json_t *key)
{
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = NULL;
        const char *declared = NULL;
        int nullable = 0;
        if (json_unpack(json_array_get(columns, i), "[s,s,b]", &name, &declared, &nullable) != 0)
            return false;
        const Column column = {.name = g_string_chunk_insert_const(catalog->text, name),
                               .declared = g_string_chunk_insert_const(catalog->text, declared),
                               .type = catalog->dialect->classify(declared),
                               .nullable = nullable != 0};
        g_ptr_array_add(shadow->columns, g_memdup2(&column, sizeof column));
    }
    for (size_t i = 0; i < json_array_size(key); i++) {
        const Column named = {.name = json_string_value(json_array_get(key, i))};
        if (shadow_column(shadow, &named) == NULL)
            return false;
        g_ptr_array_add(shadow->key, (gpointer)shadow_column(shadow, &named));
    }
    return shadow->columns->len > 0;
}

/* NULL for a record that is damaged. */
static Shadow *read_shadow(Catalog *catalog, const char *id, const char *definition)
{
    Shadow *shadow = g_atomic_rc_box_new0(Shadow);
    shadow->columns = g_ptr_array_new_with_free_func(g_free);
    shadow->key = g_ptr_array_new();
    json_t *root = definition != NULL ? json_loads(definition, 0, NULL) : NULL;
    const char *schema = NULL;
    const char *name = NULL;
    const char *filter = NULL;
    json_t *columns = NULL;
    json_t *key = NULL;
    const bool sound = root != NULL &&
                       json_unpack(root, "{s:[s,s],s?s,s:o,s:o}", "table", &schema, &name, "filter",
                                   &filter, "columns", &columns, "key", &key) == 0 &&
                       read_columns(shadow, catalog, columns, key);
    g_autofree char *copy = states_copy_name(id);
    g_autofree char *changes = states_changes_name(id);
    shadow->id = g_strdup(id);
    shadow->schema = g_strdup(schema);
    shadow->name = g_strdup(name);
    shadow->filter = g_strdup(filter);
    shadow->copy = catalog_table(catalog, JOURNAL_SCHEMA, copy);
    shadow->changes = catalog_table(catalog, JOURNAL_SCHEMA, changes);
    json_decref(root);
    if (!sound)
        g_clear_pointer(&shadow, shadow_unref);
    return shadow;
}

const Column *shadow_column(const Shadow *shadow, const Column *column)
{
    return table_column(&(Table){.columns = shadow->columns}, column->name);
}

static bool is_alike(const Column *column, const Column *old)
{
    return old != NULL && g_str_equal(column->name, old->name) &&
           text_same(column->declared, old->declared);
}

static bool are_alike(const GPtrArray *columns, const GPtrArray *old, bool in_nulls)
{
    for (guint i = 0; columns->len == old->len && i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        if (!is_alike(column, old->pdata[i]) ||
            (in_nulls && column->nullable != ((const Column *)old->pdata[i])->nullable))
            return false;
    }
    return columns->len == old->len;
}

bool shadow_fits(const Shadow *shadow, const GPtrArray *columns, const GPtrArray *key)
{
    return are_alike(columns, shadow->columns, true) && are_alike(key, shadow->key, true);
}

void shadow_share(const Shadow *shadow, const GPtrArray *columns, const GPtrArray *key,
                  GPtrArray *shared, GPtrArray *shared_key)
{
    FOR_EACH (Column, column, columns) {
        if (is_alike(column, shadow_column(shadow, column)))
            g_ptr_array_add(shared, column);
    }
    if (are_alike(key, shadow->key, false))
        g_ptr_array_extend(shared_key, (GPtrArray *)key, NULL, NULL);
}

bool shadow_is_whole(const Shadow *shadow)
{
    return shadow->copy != NULL && shadow->changes != NULL &&
           shadow->copy->columns->len == shadow->columns->len &&
           shadow->changes->columns->len == shadow->columns->len + 2;
}

static void holding_clear(gpointer data)
{
    shadow_unref(((Holding *)data)->shadow);
}

static void state_free(gpointer data)
{
    State *state = data;
    FREE_EACH(g_array_unref, state->backouts, state->holdings);
    FREE_EACH(g_free, state->id, state->run, state->action, state->watermark, state);
}

static char *id_after(const Table *owner, int number)
{
    for (guint i = owner->states->len; i-- > 0;) {
        const State *state = owner->states->pdata[i];
        if (state->kind == STATE_CHECKPOINT)
            return g_strdup_printf("%s+%d", state->id, number - state->number);
    }
    return g_strdup_printf("+%d", number);
}

char *states_next_id(const Table *owner)
{
    return id_after(owner, states_newest(owner)->number + 1);
}

/* A state's time is after that of the one before, whatever the server's clock did. */
static State *add_state(Table *owner, const Rows *rows, guint row)
{
    const State *before = states_newest(owner);
    State *state = g_new0(State, 1);
    const char *label = rows_text(rows, row, ROW_LABEL);
    state->number = (int)rows_number(rows, row, ROW_NUMBER);
    state->kind = label != NULL ? STATE_CHECKPOINT
                  : text_same(rows_text(rows, row, ROW_KIND), state_kind_name(STATE_MADE))
                      ? STATE_MADE
                      : STATE_FOUND;
    state->id = label != NULL ? g_strdup(label) : id_after(owner, state->number);
    state->run = g_strdup(rows_text(rows, row, ROW_RUN));
    state->action = g_strdup(rows_text(rows, row, ROW_ACTION));
    moment_parse(rows_text(rows, row, ROW_AT), &state->at);
    if (before != NULL && moment_compare(state->at, before->at) <= 0)
        state->at = moment_add(before->at, 1);
    state->parent = MIN((int)rows_number(rows, row, ROW_PARENT), state->number - 1);
    state->backouts = read_backouts(rows_text(rows, row, ROW_BACKOUTS));
    state->has_watermark = rows_number(rows, row, ROW_WATERMARKS) == 1;
    state->watermark = g_strdup(rows_text(rows, row, ROW_WATERMARK));
    state->holdings = g_array_new(FALSE, FALSE, sizeof(Holding));
    g_array_set_clear_func(state->holdings, holding_clear);
    g_ptr_array_add(owner->states, state);
    return state;
}

static bool has_shadow(const State *state, const Shadow *shadow)
{
    for (guint i = 0; state != NULL && i < state->holdings->len; i++) {
        if (g_array_index(state->holdings, Holding, i).shadow == shadow)
            return true;
    }
    return false;
}

static void add_holding(Table *owner, Shadow *shadow, const Rows *rows, guint row)
{
    const int number = (int)rows_number(rows, row, ROW_NUMBER);
    if (owner->states == NULL)
        owner->states = g_ptr_array_new_with_free_func(state_free);
    const State *state = states_find(owner, number);
    const Holding holding = {g_atomic_rc_box_acquire(shadow),
                             rows_number(rows, row, ROW_ROWS),
                             {rows_number(rows, row, ROW_INSERTED),
                              rows_number(rows, row, ROW_CHANGED),
                              rows_number(rows, row, ROW_DELETED)},
                             has_shadow(states_find(owner, number - 1), shadow)};
    g_array_append_val((state != NULL ? state : add_state(owner, rows, row))->holdings, holding);
}

/* A table that was dropped keeps its states until they are. */
static Table *find_owner(Catalog *catalog, const char *schema, const char *name)
{
    Table *table = catalog_table(catalog, schema, name);
    const bool is_same =
        table != NULL && (!catalog->dialect->names_have_case ||
                          (g_str_equal(table->schema, schema) && g_str_equal(table->name, name)));
    return is_same ? table : catalog_add(catalog, schema, name);
}

bool states_exist(const Catalog *catalog)
{
    return catalog_table(catalog, JOURNAL_SCHEMA, "states") != NULL;
}

bool states_read(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    if (!states_exist(catalog))
        return true;
    static const Column time = {.name = "recorded_at", .declared = "", .type = TYPE_TIME};
    g_autofree char *at = sql_shown(warehouse->dialect, "t", &time);
    g_autoptr(Rows) states = warehouse_ask(warehouse, error, "read_states", "at", at, NULL);
    g_autoptr(Rows) rows =
        states != NULL ? warehouse_ask(warehouse, error, "read_shadows", NULL) : NULL;
    if (rows == NULL)
        return false;
    g_autoptr(GHashTable) shadows =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, shadow_unref);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (guint row = 0; row < rows->count; row++) {
        Shadow *shadow = read_shadow(catalog, rows_text(rows, row, SHADOW_ID),
                                     rows_text(rows, row, SHADOW_DEFINITION));
        if (shadow == NULL)
            return error_set(error, ERROR_FAILED, _("The record of the shadow %s is damaged."),
                             rows_text(rows, row, SHADOW_ID));
        g_hash_table_insert(shadows, shadow->id, shadow);
        g_hash_table_insert(owners, shadow,
                            find_owner(catalog, rows_text(rows, row, SHADOW_OWNER_SCHEMA),
                                       rows_text(rows, row, SHADOW_OWNER_NAME)));
    }
    for (guint row = 0; row < states->count; row++) {
        Shadow *shadow = g_hash_table_lookup(shadows, rows_text(states, row, ROW_SHADOW));
        if (shadow != NULL)
            add_holding(g_hash_table_lookup(owners, shadow), shadow, states, row);
    }
    return true;
}

const State *states_newest(const Table *owner)
{
    const GPtrArray *states = owner->states;
    return states != NULL && states->len > 0 ? states->pdata[states->len - 1] : NULL;
}

/* The numbers have no gaps, unless somebody has deleted records. */
const State *states_find(const Table *owner, int number)
{
    const State *newest = states_newest(owner);
    if (newest == NULL || number > newest->number)
        return NULL;
    const gint64 least = (gint64)owner->states->len - 1 - (newest->number - number);
    for (guint i = (guint)MAX(least, 0); i < owner->states->len; i++) {
        const State *state = owner->states->pdata[i];
        if (state->number >= number)
            return state->number == number ? state : NULL;
    }
    return NULL;
}

const State *states_labelled(const Table *owner, const char *label)
{
    for (guint i = 0; owner->states != NULL && label != NULL && i < owner->states->len; i++) {
        const State *state = owner->states->pdata[i];
        if (state->kind == STATE_CHECKPOINT && text_same(state->id, label))
            return state;
    }
    return NULL;
}

const State *states_made_by(const Table *owner, const char *action_id)
{
    for (guint i = 0; owner->states != NULL && i < owner->states->len; i++) {
        const State *state = owner->states->pdata[i];
        if (state->kind == STATE_MADE && g_strcmp0(state->action, action_id) == 0)
            return state;
    }
    return NULL;
}

const Holding *state_holding(const State *state, const Table *table)
{
    for (guint i = 0; state != NULL && i < state->holdings->len; i++) {
        const Holding *holding = &g_array_index(state->holdings, Holding, i);
        if (text_same(holding->shadow->schema, table->schema) &&
            text_same(holding->shadow->name, table->name))
            return holding;
    }
    return NULL;
}
