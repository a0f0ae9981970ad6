/* Random load histories: whatever the product does must lead to a state that the model has seen. */
#include "engine/model.h"

#define KEYED "key = [\"Code\"];"

enum { LOADS = 5, WALK_STEPS = 24, SERVER_WALK_STEPS = 12 };

/* The first few differ most, as SQL Server takes only those through the longer tests. */
static const Style styles[] = {
    {"ODS.Delta", TABLE_YRES, LOAD_DELTA, .deltas = 1, .format = MARK_ISO, .surrogates = true,
     .log = LOG_WHOLE},
    {"dim.by_day", TABLE_VERSIONED, LOAD_IMAGE, .keyless = true, .clock = CLOCK_DATE,
     .open = "9999-12-31", .flags = {"N", "Y"}, .end_offset = -G_TIME_SPAN_DAY,
     .settings = KEYED "end_offset = \"-1 day\"; open = \"9999-12-31\"; current_value = \"Y\";"},
    {"fact.keyless", TABLE_BATCH, LOAD_ADDITIONAL, .keyless = true, .deltas = 1,
     .format = MARK_NUMBER},
    {"ODS.DeltaImage", TABLE_YRES, LOAD_DELTAIMAGE, .deltas = 2, .format = MARK_ZULU,
     .surrogates = true, .log = LOG_PRUNED},
    {"ODS.Additional", TABLE_YRES, LOAD_ADDITIONAL, .keyless = true, .deltas = 2,
     .format = MARK_COMPACT, .log = LOG_WHOLE},
    {"ODS.Full", TABLE_YRES, LOAD_FULL, .surrogates = true},
    {"HIS.Image", TABLE_YRES, LOAD_IMAGE, .keyless = true, .log = LOG_PRUNED},
    {"ODS.Reload", TABLE_YRES, LOAD_RELOAD, .log = LOG_WHOLE},
    {"dim.null_ends", TABLE_VERSIONED, LOAD_IMAGE, .deltas = 2, .format = MARK_PLAIN,
     .surrogates = true, .settings = "open = \"NULL\";"},
    {"dim.by_number", TABLE_VERSIONED, LOAD_FULL, .clock = CLOCK_INTEGER, .open = "99991231",
     .flags = {"0", "1"}, .settings = KEYED},
    {"dim.second_early", TABLE_VERSIONED, LOAD_FULL, .keyless = true, .open = "2199-12-31 00:00:00",
     .flags = {NULL, "y"}, .end_offset = -G_TIME_SPAN_SECOND,
     .settings = "end_offset = \"-1 second\";"},
    {"fact.keyed", TABLE_BATCH, LOAD_ADDITIONAL, .deltas = 2, .format = MARK_ISO},
};

enum { STYLES = G_N_ELEMENTS(styles), SERVER_STYLES = 4 };

/* LOADREWIND_TEST_SEED moves every history, to search further than a normal run does. */
static guint32 seed_for(int repeat)
{
    const char *shift = g_getenv("LOADREWIND_TEST_SEED");
    return (guint32)(shift != NULL ? g_ascii_strtoull(shift, NULL, 10) * 1000 : 0) +
           (guint32)repeat;
}

static Model *model_for(Fixture *fixture, int repeat)
{
    fixture->options.always_gather = (repeat + repeat / STYLES) % 2 == 0;
    fixture->options.always_rebuild = !fixture->options.always_gather;
    fixture->options.always_recent = repeat % 3 != 0;
    return model_new(fixture, &styles[repeat % STYLES], seed_for(repeat));
}

static void load(Model *model, int count)
{
    for (int i = 0; i < count; i++)
        model_load(model, model->style->type);
    model_expect(model, "loaded");
}

static guint number_of(const Model *model, const Snapshot *snapshot)
{
    guint number = 0;
    g_ptr_array_find(model->snapshots, snapshot, &number);
    return number;
}

/* Returns the action's id. */
static char *carry_out(Model *model, Request *request)
{
    const guint rows_before = model->state->versions->len;
    request->tables = request->kind != ACTION_UNDO ? LIST(model->style->table) : NULL;
    request->runs_at_once = rows_before % 2 == 0;
    g_autoptr(Plan) plan = fixture_plan(model->fixture, request);
    request->tables = NULL;
    const Check *blocker = checks_first_blocker(plan->checks);
    ck_assert_msg(blocker == NULL && !plan->idle, "%.600s then %s: %s", model->story->str,
                  action_kind_name(request->kind), blocker != NULL ? blocker->message : "idle");
    const Timeline *timeline = ((const Target *)plan->targets->pdata[0])->timeline;
    ck_assert_int_eq(timeline->rows, timeline->recent != NULL ? -1 : (gint64)rows_before);
    fixture_apply(model->fixture, plan);
    return g_strdup(plan->id);
}

/* Says "keep this load" in one of three ways. A crossed-out load can only be named. */
static Request way_to(const Model *model, const Snapshot *kept, int way)
{
    int later = 0;
    const Snapshot *next = NULL;
    const Snapshot *at = model->head;
    for (; at != NULL && at != kept; at = at->parent, later++)
        next = at;
    if (at == NULL || next == NULL || way == 0)
        return (Request){ACTION_ROLLBACK, .to = kept->id};
    return way == 1 ? (Request){ACTION_ROLLBACK, .before = next->id}
                    : (Request){ACTION_ROLLBACK, .last = later};
}

static char *roll_back(Model *model, const Snapshot *kept, int way, bool no_undo)
{
    Request request = way_to(model, kept, way);
    request.no_undo = no_undo;
    char *action = carry_out(model, &request);
    model_set(model, kept, kept->state);
    model_expect(model, "back to %u", number_of(model, kept));
    return action;
}

static char *reset(Model *model)
{
    char *action = carry_out(model, REQUEST(ACTION_RESET));
    model_reset(model);
    model_expect(model, "reset");
    return action;
}

/* A NULL action is the newest. */
static char *undo(Model *model, char *action, const Snapshot *head, const State *state)
{
    char *id = carry_out(model, REQUEST(ACTION_UNDO, .action = action));
    model_set(model, head, state);
    model_expect(model, action != NULL ? "redo" : "undo");
    return id;
}

START_TEST(a_rollback_to_each_load_equals_its_snapshot)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_for(fixture, _i);
    load(model, fixture->engine == ENGINE_SQLSERVER ? LOADS - 1 : LOADS);
    const Snapshot *newest = model->head;
    int way = _i;
    for (const Snapshot *kept = newest->parent; kept != NULL; kept = kept->parent) {
        g_free(roll_back(model, kept, way++ % 3, false));
        g_free(undo(model, NULL, newest, newest->state));
    }
    while (model->head->parent != NULL)
        g_free(roll_back(model, model->head->parent, way++ % 3, true));
    load(model, 1);
}
END_TEST

static const struct {
    const char *zone;
    gint64 change;
    bool repeats; /* an hour */
} scenes[] = {
    {"America/New_York", 1762063200, true},
    {"Europe/Amsterdam", 1743296400, false},
    {"Australia/Adelaide", 1743870600, true},
    {"America/New_York", 1741503600, false},
};

enum { SCENES = G_N_ELEMENTS(scenes), ZONED_LOADS = 7 };

/* The scenes are spread over the mixes of types, and another seed pairs them otherwise. */
static int scene_for(int repeat)
{
    return (int)((seed_for(0) / 1000 + (guint)(repeat + repeat / SCENES + repeat / 16)) % SCENES);
}

/* In the hour that repeats, times without a zone may leave the order of the loads open. */
static bool may_refuse(const Style *style, int scene, gint64 kept)
{
    const unsigned stamps = ZONED_START | ZONED_END | ZONED_KEYS;
    return scenes[scene].repeats && (style->zoned & stamps) != stamps &&
           ABS(kept - style->change * G_USEC_PER_SEC) <= G_TIME_SPAN_HOUR;
}

START_TEST(a_rollback_across_a_clock_change_equals_its_snapshot)
{
    const int scene = scene_for(_i);
    /* In steps of nine, the first eight have every mix of stamps and every mix of watermarks. */
    const unsigned zoned = (unsigned)_i * 9 % ZONED_MIXES;
    /* Among naive stamps, a load that only closes rows leaves nothing that shows its place. */
    const Style style = {"dim.local",
                         TABLE_VERSIONED,
                         zoned & ZONED_START ? LOAD_IMAGE : LOAD_FULL,
                         .deltas = (zoned & ZONED_MARK) == 0 && _i % 3 == 0 ? 2 : 1,
                         .format = MARK_TYPED,
                         .surrogates = true,
                         .settings = _i % 5 < 2 ? KEYED "open = \"NULL\";" : "open = \"NULL\";",
                         .zone = scenes[scene].zone,
                         .change = scenes[scene].change,
                         .zoned = zoned};
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_new(fixture, &style, seed_for(_i));
    gint64 times[ZONED_LOADS];
    for (int i = 0; i < ZONED_LOADS; i++) {
        model_load(model, style.type);
        times[i] = model->now;
    }
    model_expect(model, "loaded");
    const Snapshot *newest = model->head;
    for (const Snapshot *kept = newest->parent; kept != NULL; kept = kept->parent) {
        const guint number = number_of(model, kept);
        const int way = (_i + (int)number) % 3;
        Request request = way_to(model, kept, way);
        request.tables = LIST(style.table);
        const bool unsure = may_refuse(&style, scene, times[number]) ||
                            may_refuse(&style, scene, times[number + 1]);
        g_autoptr(Plan) plan = unsure ? fixture_plan(fixture, &request) : NULL;
        if (plan != NULL && plan_is_blocked(plan))
            continue;
        g_free(roll_back(model, kept, way, false));
        g_free(undo(model, NULL, newest, newest->state));
    }
}
END_TEST

/* Where the model stood before an action that can still be undone. */
typedef struct {
    const Snapshot *head;
    State *state;
} Place;

typedef struct {
    Model *model;
    GPtrArray *places;
    bool crossed; /* a reset */
} Walk;

static void place_free(gpointer data)
{
    state_free(((Place *)data)->state);
    g_free(data);
}

static Place *place_of(const Model *model)
{
    return g_memdup2(&(Place){model->head, state_copy(model->state)}, sizeof(Place));
}

static void undo_and_maybe_redo(Model *model, GPtrArray *places)
{
    const Place *before = places->pdata[places->len - 1];
    Place *after = place_of(model);
    g_autofree char *action = undo(model, NULL, before->head, before->state);
    if (g_rand_int_range(model->random, 0, 3) == 0)
        g_free(undo(model, action, after->head, after->state));
    else
        g_ptr_array_remove_index(places, places->len - 1);
    place_free(after);
}

static const Snapshot *root_of(const Snapshot *snapshot)
{
    while (snapshot != NULL && snapshot->parent != NULL)
        snapshot = snapshot->parent;
    return snapshot;
}

/* Keys outlast a reset. After one rollback across a reset, the next may be refused for them. */
static bool is_refused(Walk *walk, const Snapshot *kept)
{
    Model *model = walk->model;
    const bool crossed_before = walk->crossed;
    walk->crossed |= root_of(kept) != root_of(model->head);
    if (!model->style->surrogates || !crossed_before || way_to(model, kept, 1).to == NULL)
        return false;
    g_autoptr(Plan) plan =
        fixture_plan(model->fixture,
                     REQUEST(ACTION_ROLLBACK, .tables = LIST(model->style->table), .to = kept->id));
    if (plan_is_blocked(plan))
        expect_blocker(plan->checks, "loader-state", "across a reset");
    return plan_is_blocked(plan);
}

static void take_a_step(Walk *walk)
{
    Model *model = walk->model;
    GPtrArray *places = walk->places;
    const int choice = g_rand_int_range(model->random, 0, 10);
    const Snapshot *any =
        model->snapshots->pdata[g_rand_int_range(model->random, 0, (int)model->snapshots->len)];
    if (choice < 4 && any != model->head && !is_refused(walk, any)) {
        g_ptr_array_add(places, place_of(model));
        g_free(roll_back(model, any, choice % 3, false));
    } else if (choice == 4 && model->head != NULL) {
        g_ptr_array_add(places, place_of(model));
        g_free(reset(model));
    } else if (choice < 7 && places->len > 0) {
        undo_and_maybe_redo(model, places);
    } else {
        model_load(model, model->style->type);
        g_ptr_array_set_size(places, 0);
    }
}

START_TEST(any_sequence_of_actions_leads_to_a_known_state)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_for(fixture, _i + STYLES);
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(place_free);
    Walk walk = {model, places, false};
    load(model, 3);
    for (int i = 0; i < (fixture->engine == ENGINE_SQLITE ? WALK_STEPS : SERVER_WALK_STEPS); i++)
        take_a_step(&walk);
    load(model, 1);
}
END_TEST

START_TEST(a_load_comes_back_through_several_layers)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_for(fixture, _i);
    load(model, 4);
    Snapshot *const *first = (Snapshot *const *)model->snapshots->pdata;
    const Snapshot *loads[] = {first[0], first[1], first[2], first[3]};
    g_free(roll_back(model, loads[2], 0, false));
    g_free(roll_back(model, loads[0], 0, false));
    load(model, 2);
    g_free(reset(model));
    load(model, 1);
    const Snapshot *last = model->head;
    g_autoptr(State) state = state_copy(model->state);
    g_free(roll_back(model, loads[3], 0, false));
    g_free(undo(model, NULL, last, state));
    g_free(roll_back(model, loads[1], 0, true));
}
END_TEST

/* The keys of `middle` were added between those of the two loads that come back from one copy. */
START_TEST(keys_that_the_plan_removes_first_raise_no_doubt)
{
    static const Style style = {"ODS.Full", TABLE_YRES, LOAD_FULL, .surrogates = true};
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_new(fixture, &style, 1);
    load(model, 2);
    const Snapshot *early = model->head;
    g_free(roll_back(model, early->parent, 0, false));
    const Snapshot *middle = model_load(model, LOAD_FULL);
    g_free(roll_back(model, early, 0, false));
    load(model, 1);
    g_free(roll_back(model, middle, 0, false));
    g_free(roll_back(model, early, 0, false));
}
END_TEST

static gint64 identity_of_next_load(Model *model)
{
    const guint first = model->state->versions->len;
    model_load(model, LOAD_ADDITIONAL);
    return g_array_index(model->state->versions, Version, first).id;
}

START_TEST(a_reset_restarts_the_identity_and_its_undo_restores_it)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_for(fixture, 0);
    load(model, 2);
    const gint64 used = model->state->versions->len;
    /* Now the counter stands above every row, so the rows alone cannot restore it. */
    g_free(roll_back(model, model->head->parent, 0, true));
    const Snapshot *head = model->head;
    g_free(reset(model));
    g_free(undo(model, NULL, head, head->state));
    ck_assert_int_eq(identity_of_next_load(model), used + 1);
    g_free(reset(model));
    ck_assert_int_eq(identity_of_next_load(model), 1);
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "changed-since", "ODS.Delta");
}
END_TEST

START_TEST(history_ends_at_an_overwrite)
{
    static const Style style = {"ODS.Overwrite", TABLE_YRES, LOAD_OVERWRITE, .log = LOG_WHOLE};
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_new(fixture, &style, 1);
    const Snapshot *gone = model_load(model, LOAD_OVERWRITE);
    const Snapshot *kept = model_load(model, LOAD_OVERWRITE);
    model_load(model, LOAD_FULL);
    fixture_expect_blocked(fixture,
                           REQUEST(ACTION_ROLLBACK, .tables = LIST(style.table), .to = gone->id),
                           "history-gone", "OVERWRITE");
    g_free(roll_back(model, kept, 0, false));
}
END_TEST

static void drop_batch(Model *model, const Snapshot *batch)
{
    GArray *versions = model->state->versions;
    for (guint i = versions->len; i-- > 0;) {
        if (g_array_index(versions, Version, i).start == g_ascii_strtoll(batch->id, NULL, 10))
            g_array_remove_index(versions, i);
    }
}

START_TEST(a_backout_takes_one_batch_from_the_middle)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_for(fixture, _i == 0 ? 2 : STYLES - 1);
    load(model, 4);
    const Snapshot *newest = model->head;
    for (const Snapshot *batch = newest->parent; batch != NULL; batch = batch->parent) {
        g_free(carry_out(model, REQUEST(ACTION_BACKOUT, .load = batch->id)));
        drop_batch(model, batch);
        model_expect(model, "backout of %s", batch->id);
        g_free(undo(model, NULL, newest, newest->state));
    }
}
END_TEST

START_TEST(a_backout_of_the_newest_versions_is_a_rollback)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_for(fixture, 0);
    load(model, 3);
    const Snapshot *middle = model->head->parent;
    fixture_do(fixture, REQUEST(ACTION_BACKOUT, .tables = LIST("ODS.Delta"), .load = middle->id));
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    model_expect(model, "backout of the middle load, undone");
    g_free(carry_out(model, REQUEST(ACTION_BACKOUT, .load = model->head->id)));
    model_set(model, middle, middle->state);
    model_expect(model, "backout");
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("histories");
    fixture_add(suite, a_rollback_to_each_load_equals_its_snapshot, STYLES, ON_ALL);
    fixture_add(suite, a_rollback_across_a_clock_change_equals_its_snapshot, ZONED_MIXES,
                ON_SQLITE);
    fixture_add(suite, a_rollback_across_a_clock_change_equals_its_snapshot, ZONED_MIXES,
                ON_POSTGRESQL);
    fixture_add(suite, a_rollback_across_a_clock_change_equals_its_snapshot, 8, ON_SQLSERVER);
    fixture_add(suite, any_sequence_of_actions_leads_to_a_known_state, 2 * STYLES, ON_SQLITE);
    fixture_add(suite, any_sequence_of_actions_leads_to_a_known_state, STYLES, ON_POSTGRESQL);
    fixture_add(suite, any_sequence_of_actions_leads_to_a_known_state, SERVER_STYLES, ON_SQLSERVER);
    fixture_add(suite, a_load_comes_back_through_several_layers, STYLES, ON_SQLITE);
    fixture_add(suite, a_load_comes_back_through_several_layers, SERVER_STYLES - 1, ON_SERVERS);
    fixture_add(suite, keys_that_the_plan_removes_first_raise_no_doubt, 1, ON_ALL);
    fixture_add(suite, a_reset_restarts_the_identity_and_its_undo_restores_it, 1, ON_ALL);
    fixture_add(suite, history_ends_at_an_overwrite, 1, ON_ALL);
    fixture_add(suite, a_backout_takes_one_batch_from_the_middle, 2, ON_ALL);
    fixture_add(suite, a_backout_of_the_newest_versions_is_a_rollback, 1, ON_ALL);
    return fixture_run(suite);
}
