#include "engine/model.h"

enum { KEYS = 9, VALUES = 3, FIRST_LOAD_SECONDS = 1735700000 /* 2025-01-01 */ };

static State *state_new(void)
{
    State *state = g_new0(State, 1);
    *state = (State){g_array_new(FALSE, FALSE, sizeof(Version)),
                     g_array_new(FALSE, FALSE, sizeof(Surrogate)), NONE};
    return state;
}

State *state_copy(const State *state)
{
    State *copy = g_new0(State, 1);
    *copy =
        (State){g_array_copy(state->versions), g_array_copy(state->surrogates), state->watermark};
    return copy;
}

void state_free(State *state)
{
    if (state == NULL)
        return;
    g_array_unref(state->versions);
    g_array_unref(state->surrogates);
    g_free(state);
}

static void snapshot_free(gpointer data)
{
    Snapshot *snapshot = data;
    state_free(snapshot->state);
    g_free(snapshot->id);
    g_free(snapshot);
}

Model *model_new(Fixture *fixture, const Style *style, guint32 seed)
{
    Model *model = g_new0(Model, 1);
    *model = (Model){.style = style,
                     .fixture = fixture,
                     .random = g_rand_new_with_seed(seed),
                     .now = FIRST_LOAD_SECONDS * G_TIME_SPAN_SECOND,
                     .state = state_new(),
                     .snapshots = g_ptr_array_new_with_free_func(snapshot_free),
                     .story = g_string_new(NULL)};
    if (style->zone != NULL)
        model->now =
            (style->change - g_rand_int_range(model->random, 7200, 10800)) * G_USEC_PER_SEC;
    g_string_printf(model->story, "%s, seed %u:", style->table, seed);
    model_create_tables(model);
    return model;
}

void model_free(Model *model)
{
    g_rand_free(model->random);
    state_free(model->state);
    g_ptr_array_unref(model->snapshots);
    g_string_free(model->story, TRUE);
    g_free(model);
}

void model_set(Model *model, const Snapshot *head, const State *state)
{
    State *copy = state_copy(state);
    state_free(model->state);
    model->state = copy;
    model->head = head;
}

/* As in Yres, a reset leaves the surrogate keys, so that rows get their old ones again. */
void model_reset(Model *model)
{
    g_array_set_size(model->state->versions, 0);
    model->state->watermark = NONE;
    model->head = NULL;
}

static int roll(const Model *model, int sides)
{
    return g_rand_int_range(model->random, 0, sides);
}

/* Loads often fall on consecutive days, where an end a day early equals an earlier start. */
static void advance_clock(Model *model)
{
    const gint64 days = 1 + (roll(model, 4) == 0);
    if (model->style->zone != NULL)
        model->now +=
            25 * G_TIME_SPAN_MINUTE + roll(model, 25 * 60 * 1000) * G_TIME_SPAN_MILLISECOND;
    else if (model->style->clock == CLOCK_TIME)
        model->now += days * G_TIME_SPAN_HOUR + roll(model, 50 * G_USEC_PER_SEC);
    else
        model->now += days * G_TIME_SPAN_DAY - model->now % G_TIME_SPAN_DAY;
}

static gint64 stamp_now(const Model *model)
{
    return model->style->kind == TABLE_BATCH ? model->snapshots->len * 3 + 1 : model->now;
}

static Version *current_version(const Model *model, int key)
{
    for (guint i = 0; i < model->state->versions->len; i++) {
        Version *version = &g_array_index(model->state->versions, Version, i);
        if (version->key == key && version->end == NONE)
            return version;
    }
    return NULL;
}

/* The loader fetches only what lies above its watermark. */
static void set_deltas(const Model *model, Version *version)
{
    const Style *style = model->style;
    const gint64 step = style->format == MARK_COMPACT ? G_USEC_PER_SEC : 1000;
    const int filled = style->deltas == 2 ? 1 + roll(model, 3) : style->deltas;
    /* A source without zones would lose rows in the hour that repeats, so its times avoid it. */
    const bool avoids = style->zone != NULL && (style->deltas > 1 || !(style->zoned & ZONED_DELTA));
    const gint64 away = model->now < style->change * G_USEC_PER_SEC ? -2 : 2;
    const gint64 now = model->now + (avoids ? away * G_TIME_SPAN_HOUR : 0);
    for (int i = 0; i < 2; i++) {
        /* An odd number of milliseconds has no last zero, which a dump would drop. */
        const gint64 steps = (now / step - 1 - roll(model, 3000)) | (style->zone != NULL);
        const gint64 value = style->format == MARK_NUMBER ? steps % 10000000000 : steps * step;
        version->delta[i] = (filled & (1 << i)) != 0 ? value : NONE;
        model->state->watermark = MAX(model->state->watermark, version->delta[i]);
    }
}

static void add_surrogate(const Model *model, int key)
{
    GArray *surrogates = model->state->surrogates;
    for (guint i = 0; i < surrogates->len; i++) {
        if (g_array_index(surrogates, Surrogate, i).key == key)
            return;
    }
    /* Only a log shows that a key, added seconds off the rows' stamp, belongs to their run. */
    const gint64 lag = model->style->log == LOG_WHOLE ? (roll(model, 5) - 2) * G_USEC_PER_SEC : 0;
    const Surrogate surrogate = {key, model->now + lag};
    g_array_append_val(surrogates, surrogate);
}

static void add_version(const Model *model, int key, int value)
{
    Version version = {.key = key, .value = value, .start = stamp_now(model), .end = NONE};
    set_deltas(model, &version);
    g_array_append_val(model->state->versions, version);
    if (model->style->surrogates)
        add_surrogate(model, key);
}

static void close_version(const Model *model, Version *version)
{
    if (version != NULL)
        version->end = model->now + model->style->end_offset;
}

static bool closes_missing_keys(LoadType type)
{
    return type == LOAD_IMAGE || type == LOAD_DELTAIMAGE || type == LOAD_RELOAD;
}

/* Returns whether the table changed. */
static bool load_key(const Model *model, LoadType type, int key, bool only_closes)
{
    Version *current = current_version(model, key);
    const int value = roll(model, VALUES);
    const bool missing = roll(model, 3) == 0;
    if (missing || (only_closes && type == LOAD_RELOAD)) {
        close_version(model, closes_missing_keys(type) ? current : NULL);
        return closes_missing_keys(type) && current != NULL;
    }
    if (type == LOAD_ADDITIONAL) {
        add_version(model, key, value);
        /* A row that is delivered twice is the same in every column but its identity. */
        const Version twin =
            g_array_index(model->state->versions, Version, model->state->versions->len - 1);
        if (roll(model, 3) == 0)
            g_array_append_val(model->state->versions, twin);
        return true;
    }
    if (only_closes || (current != NULL && current->value == value && type != LOAD_RELOAD))
        return false;
    close_version(model, current);
    add_version(model, key, value);
    return true;
}

static void load_keys(const Model *model, LoadType type)
{
    /* New keys keep arriving, so that most loads add surrogate keys. */
    const int keys = KEYS / 2 + (int)MIN(model->snapshots->len, KEYS);
    for (bool changed = false; !changed;) {
        const bool only_closes = closes_missing_keys(type) && roll(model, 4) == 0;
        for (int key = 1; key <= keys; key++)
            changed |= load_key(model, type, key, only_closes);
    }
}

const Snapshot *model_load(Model *model, LoadType type)
{
    if (model->style->log != LOG_NONE && roll(model, 4) == 0) {
        /* A run that found nothing new is logged, and leaves no stamp. */
        advance_clock(model);
        model_log_run(model, model->style->type == LOAD_OVERWRITE ? LOAD_FULL : model->style->type);
    }
    advance_clock(model);
    if (type == LOAD_OVERWRITE)
        model_reset(model);
    g_autoptr(State) before = state_copy(model->state);
    load_keys(model, type);
    model_store(model, before, type);
    model_log_run(model, type);
    Snapshot *snapshot = g_new0(Snapshot, 1);
    *snapshot = (Snapshot){model->head, model_spell_stamp(model->style, stamp_now(model)),
                           state_copy(model->state)};
    g_string_append_printf(model->story, " load %u,", model->snapshots->len);
    g_ptr_array_add(model->snapshots, snapshot);
    model->head = snapshot;
    return snapshot;
}
