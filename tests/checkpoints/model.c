/*
 * Random loads, checkpoints, rollbacks and undos, against a model that knows nothing of
 * differences: it keeps every state whole, with the one that it came from.
 */
#include "base/text.h"
#include "checkpoints/suites.h"

enum { MOST_ROWS = 12, STEPS = 26, MOST_STATES = STEPS + 2, NO_VALUE = -1 };

static const char *const names[] = {"a", "A", "a ", "b", "B", ""};

typedef struct {
    int id;
    int name; /* an index, or NO_VALUE for NULL */
    int code;
    int extra;
} Row;

typedef struct {
    Row rows[MOST_ROWS];
    int count;
    bool has_extra;
    int parent; /* an index, or NO_VALUE */
    int label;  /* the number of a checkpoint, or 0 */
} Snapshot;

typedef struct {
    Fixture *fixture;
    GRand *random;
    bool has_key;
    Snapshot now;
    Snapshot states[MOST_STATES];
    int count;
    int head; /* the state that the table was last recorded in, or was brought to */
    int labels;
    int next_id;
    bool can_undo;
    Snapshot before_action; /* while it can */
    int head_before_action;
    GString *story;
} World;

static int pick(const World *world, int below)
{
    return g_rand_int_range(world->random, 0, below);
}

static char *spell(int value, bool is_name, const char *quote)
{
    if (value == NO_VALUE)
        return g_strdup("NULL");
    return is_name ? g_strconcat(quote, names[value], quote, NULL) : g_strdup_printf("%d", value);
}

static char *line_of(const Row *row, bool with_extra, const char *quote, const char *joint)
{
    g_autofree char *name = spell(row->name, true, quote);
    g_autofree char *extra = with_extra ? spell(row->extra, false, "") : NULL;
    return g_strdup_printf("%d%s%s%s%d%s%s", row->id, joint, name, joint, row->code,
                           with_extra ? joint : "", with_extra ? extra : "");
}

static char *dump_of(const Snapshot *state, bool with_extra)
{
    g_autoptr(GPtrArray) lines = text_list_new();
    for (int i = 0; i < state->count; i++)
        g_ptr_array_add(lines, line_of(&state->rows[i], with_extra, "", "|"));
    return fixture_sorted(lines);
}

static bool is_same(const Snapshot *one, const Snapshot *other)
{
    g_autofree char *left = dump_of(one, one->has_extra && other->has_extra);
    g_autofree char *right = dump_of(other, one->has_extra && other->has_extra);
    return g_str_equal(left, right);
}

/* A new column is a load, whatever it holds. */
static bool is_load(const Snapshot *state, const Snapshot *before)
{
    return state->has_extra != before->has_extra || !is_same(state, before);
}

static void create_table(const World *world)
{
    fixture_sqlf(world->fixture,
                 "CREATE TABLE {mart.item} (id int NOT NULL %s, name %s, code int NOT NULL %s%s)",
                 world->has_key ? "PRIMARY KEY" : "",
                 fixture_pick("TEXT COLLATE NOCASE", "varchar(9)", "varchar(9)"),
                 world->has_key ? "UNIQUE" : "", world->now.has_extra ? ", extra int" : "");
}

static void change_a_row(World *world)
{
    Snapshot *now = &world->now;
    Row *row = now->count > 0 ? &now->rows[pick(world, now->count)] : NULL;
    Row *other = now->count > 0 ? &now->rows[pick(world, now->count)] : NULL;
    const int kind = row != NULL ? pick(world, 6) : 0;
    if (kind <= 1 && now->count < MOST_ROWS) {
        const Row fresh = {world->next_id, pick(world, G_N_ELEMENTS(names)), world->next_id,
                           NO_VALUE};
        now->rows[now->count++] = kind == 1 && !world->has_key ? *row : fresh;
        world->next_id++;
    } else if (kind == 2) {
        *row = now->rows[--now->count];
    } else if (kind == 3) {
        const int code = row->code;
        row->code = other->code;
        other->code = code;
    } else if (kind == 4 && now->has_extra && world->has_key) {
        row->extra = pick(world, 3);
    } else if (row != NULL) {
        row->name = pick(world, G_N_ELEMENTS(names) + 1) - 1;
    }
}

/* However the rows were written, only what they are counts. So the table is emptied and filled. */
static void load(World *world)
{
    Snapshot *now = &world->now;
    const int kind = pick(world, 12);
    if (kind == 0)
        now->count = 0;
    if (kind == 1 && !now->has_extra)
        fixture_sql(world->fixture, "ALTER TABLE {mart.item} ADD extra int");
    now->has_extra |= kind == 1;
    for (int changes = pick(world, 5); changes >= 0; changes--)
        change_a_row(world);
    fixture_sql(world->fixture, kind == 2 ? "DROP TABLE {mart.item}"
                                : kind < 6 && world->fixture->engine != ENGINE_SQLITE
                                    ? "TRUNCATE TABLE {mart.item}"
                                    : "DELETE FROM {mart.item}");
    if (kind == 2)
        create_table(world);
    g_autoptr(GPtrArray) values = text_list_new();
    for (int i = 0; i < now->count; i++)
        g_ptr_array_add(values, line_of(&now->rows[i], now->has_extra, "'", ", "));
    g_autofree char *list = text_join(values, "), (");
    if (now->count > 0)
        fixture_sqlf(world->fixture, "INSERT INTO {mart.item} VALUES (%s)", list);
    world->can_undo = false;
    g_string_append_printf(world->story, " load(%d)", kind);
}

static void record(World *world, int label)
{
    world->states[world->count] = world->now;
    world->states[world->count].parent = world->head;
    world->states[world->count].label = label;
    world->head = world->count++;
}

static void checkpoint(World *world)
{
    load_and_checkpoint(world->fixture, NULL);
    record(world, ++world->labels);
    g_string_append_printf(world->story, " c%d", world->labels);
}

/* A column that was added since keeps its values. */
static Snapshot in_todays_columns(const World *world, int index)
{
    Snapshot state = world->states[index];
    for (int i = 0; !state.has_extra && i < state.count; i++) {
        state.rows[i].extra = NO_VALUE;
        for (int j = 0; j < world->now.count; j++) {
            if (world->now.rows[j].id == state.rows[i].id)
                state.rows[i].extra = world->now.rows[j].extra;
        }
    }
    state.has_extra = world->now.has_extra;
    return state;
}

static void roll_back(World *world, const Request *request, int index)
{
    g_autoptr(Plan) plan = fixture_plan(world->fixture, request);
    if (index == NO_VALUE) {
        expect_blocker(plan->checks, "empties-table", "oldest");
        return;
    }
    const Snapshot wanted = in_todays_columns(world, index);
    ck_assert_msg(plan->idle == is_same(&wanted, &world->now), "%s", world->story->str);
    if (plan->idle)
        return;
    ck_assert(plan->undoable);
    fixture_apply(world->fixture, plan);
    record(world, 0);
    world->can_undo = true;
    world->before_action = world->now;
    world->head_before_action = world->head;
    world->now = wanted;
    /* The state that the action left has today's columns, and is no load of its own. */
    world->head = index;
    record(world, NO_VALUE);
}

static void roll_back_last(World *world)
{
    const int loads = 1 + pick(world, 2);
    int index = world->head;
    int left = loads - is_load(&world->now, &world->states[index]);
    for (; index != NO_VALUE && left > 0; index = world->states[index].parent) {
        const Snapshot *state = &world->states[index];
        left -= state->parent == NO_VALUE ||
                (state->label != NO_VALUE && is_load(state, &world->states[state->parent]));
    }
    g_string_append_printf(world->story, " last(%d)", loads);
    roll_back(world, LAST(loads), index);
}

static void roll_back_to_label(World *world)
{
    const int label = 1 + pick(world, world->labels);
    int index = 0;
    while (world->states[index].label != label)
        index++;
    g_autofree char *name = g_strdup_printf("c%d", label);
    g_string_append_printf(world->story, " to(%s)", name);
    roll_back(world, TO(name), index);
}

static void undo(World *world)
{
    g_string_append(world->story, " undo");
    fixture_do(world->fixture, REQUEST(ACTION_UNDO));
    world->now = world->before_action;
    world->head = world->head_before_action;
    world->can_undo = false;
}

static void take_step(World *world)
{
    const int kind = pick(world, 12);
    if (kind < 4 || world->count + 2 > MOST_STATES)
        load(world);
    else if (kind < 7)
        checkpoint(world);
    else if (world->can_undo && kind % 2 == 0)
        undo(world);
    else
        (kind < 10 ? roll_back_last : roll_back_to_label)(world);
    g_autofree char *expected = dump_of(&world->now, world->now.has_extra);
    g_autofree char *actual = fixture_dump(world->fixture, "mart.item");
    fixture_expect_same(world->story->str, actual, expected);
}

START_TEST(any_recorded_state_comes_back)
{
    const char *stated = g_getenv("LOADREWIND_TEST_SEED");
    const guint32 seed =
        (guint32)_i +
        100 * ((stated != NULL ? (guint32)g_ascii_strtoull(stated, NULL, 10) : 0) * 3 +
               fixture_engine());
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) story = g_string_new(NULL);
    g_string_printf(story, "seed %u:", seed);
    World world = {fixture,          random,       .has_key = _i % 3 != 2,
                   .head = NO_VALUE, .next_id = 1, .story = story};
    create_table(&world);
    load(&world);
    load(&world);
    checkpoint(&world);
    for (int step = 0; step < STEPS; step++)
        take_step(&world);
}
END_TEST

void model_add(Suite *suite)
{
    fixture_add(suite, any_recorded_state_comes_back, 24, ON_SQLITE);
    fixture_add(suite, any_recorded_state_comes_back, 6, ON_SERVERS);
}
