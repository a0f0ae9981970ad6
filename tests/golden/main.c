/*
 * Freezes the plan of each kind of action in each dialect: its JSON, notes, steps, review and
 * script.
 *
 *     ./dev test golden                             compares the plans with expected/
 *     LOADREWIND_TEST_UPDATE=1 ./dev test golden    writes expected/ anew
 *
 * The T-SQL plans need no server, as they are made from a recording of Babelfish's answers. An
 * update records again when LOADREWIND_TEST_SQLSERVER names a Babelfish server, which it must once
 * the cases or Babelfish's questions have changed.
 */
#include "actions/guard.h"
#include "cli/report.h"
#include "golden/cases.h"
#include "golden/files.h"
#include "golden/normal.h"
#include "golden/recorder.h"
#include "golden/stand_in.h"

#define ANSWERS "answers.txt"

typedef struct {
    Fixture *fixture;
    EngineSet engine;
    bool live; /* there is a database to change */
} Player;

static char *describe(const Plan *plan)
{
    json_t *object = json_object();
    report_plan(object, plan);
    g_autofree char *script = g_strdup(json_string_value(json_object_get(object, "script")));
    g_autofree char *review = g_strdup(json_string_value(json_object_get(object, "review")));
    json_object_del(object, "script");
    json_object_del(object, "review");
    g_autofree char *json = json_dumps(object, JSON_INDENT(2));
    json_decref(object);

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "/* JSON\n%s\n*/\n/* Notes\n", json);
    for (guint i = 0; i < plan->notes->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)plan->notes->pdata[i]);
    g_string_append(text, "*/\n/* Steps\n");
    for (guint i = 0; i < plan->steps->len; i++) {
        const Step *step = plan->steps->pdata[i];
        g_string_append_printf(text, "%s | %s | %" G_GINT64_FORMAT "\n", step->title,
                               step->table != NULL ? step->table : "-", step->rows);
    }
    g_string_append_printf(text, "*/\n/* Review\n%s*/\n%s", review, script);
    return normal_text(text->str, plan->id);
}

static void enter_state(const char *name, const char *suffix)
{
    g_autofree char *state = g_strconcat(name, suffix, NULL);
    recorder_set_state(g_intern_string(state));
    stand_in_set_state(g_intern_string(state));
}

static void run_sql(const Player *player, const Case *step)
{
    if (step->sql == NULL)
        return;
    if (player->live)
        fixture_sql(player->fixture, step->sql);
    enter_state(step->name, "");
}

static Plan *plan_guarded(const Player *player, const Case *step, const Request *request)
{
    Warehouse *warehouse = fixture_warehouse(player->fixture);
    g_autoptr(GError) error = NULL;
    g_autoptr(GuardedRun) guarded = guard_begin(warehouse, request, &error);
    ck_assert_msg(guarded != NULL, "%s: %.900s", step->name, error->message);
    run_sql(player, step);
    Plan *plan = guard_end(warehouse, guarded, step->guard == GUARD_SUCCEEDS, &error);
    ck_assert_msg(plan != NULL, "%s: %.900s", step->name, error->message);
    return plan;
}

static Plan *plan_case(const Player *player, const Case *step)
{
    Request request = *step->request;
    request.user = TEXT("dba");
    WarehouseOptions *options = &fixture_warehouse(player->fixture)->options;
    options->always_gather = step->gather;
    options->always_rebuild = step->rebuild;
    if (step->guard != GUARD_NONE)
        return plan_guarded(player, step, &request);
    run_sql(player, step);
    /* A procedure writes an audit row even when it only prints its script. */
    if (request.procedures)
        enter_state(step->name, "");
    return fixture_plan(player->fixture, &request);
}

static void play_case(const Player *player, const Case *step, GTree *files)
{
    if (step->request == NULL) {
        run_sql(player, step);
        return;
    }
    g_autoptr(Plan) plan = plan_case(player, step);
    g_tree_insert(files, g_strconcat(step->name, ".sql", NULL), describe(plan));
    if (!step->apply)
        return;
    if (player->live) {
        recorder_set_state(NULL);
        fixture_apply(player->fixture, plan);
        normal_add_action(plan->id);
    }
    enter_state(step->name, "+applied");
}

/* Returns the files that the cases make. */
static GTree *play(const Player *player)
{
    GTree *files = files_new();
    normal_reset();
    enter_state("empty", "");
    fixture_rules(player->fixture, cases_rules);
    for (const Case *step = cases_all; step->name != NULL; step++) {
        if ((step->except & player->engine) == 0)
            play_case(player, step, files);
    }
    return files;
}

static GTree *play_recording(Fixture *fixture)
{
    return play(&(Player){fixture, ON_SQLSERVER, .live = false});
}

static Recording *read_recording(void)
{
    g_autofree char *text = files_read("recording", ANSWERS);
    return recording_parse(text);
}

static GTree *one_file(const char *name, char *text)
{
    GTree *files = files_new();
    g_tree_insert(files, g_strdup(name), text);
    return files;
}

START_TEST(live_plans_are_as_frozen)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GTree) files = play(&(Player){fixture, 1U << fixture->engine, .live = true});
    files_settle(fixture_pick("sqlite", "postgresql", NULL), files);
}
END_TEST

/* The files are written from the replay, so comparing the live plans proves the recording too. */
static void keep_recording(Fixture *fixture, const Recording *made)
{
    g_autoptr(GTree) answers = one_file(ANSWERS, recording_text(made));
    files_write("recording", answers);
    g_autoptr(Recording) recording = read_recording();
    stand_in_as_babelfish(fixture, recording);
    g_autoptr(GTree) files = play_recording(fixture);
    files_write("babelfish", files);
}

START_TEST(live_tsql_plans_are_as_replayed)
{
    g_autoptr(Recording) recording = recording_new();
    g_autoptr(Fixture) fixture = fixture_new();
    const bool records = files_updating() && fixture->babelfish;
    if (records)
        recorder_install(fixture, recording);
    g_autoptr(GTree) files = play(&(Player){fixture, ON_SQLSERVER, .live = true});
    if (records)
        keep_recording(fixture, recording);
    files_expect(fixture->babelfish ? "babelfish" : "sqlserver", files);
}
END_TEST

START_TEST(replayed_babelfish_plans_are_as_frozen)
{
    g_autoptr(Recording) recording = read_recording();
    g_autoptr(Fixture) fixture = fixture_new();
    stand_in_as_babelfish(fixture, recording);
    g_autoptr(GTree) files = play_recording(fixture);
    files_settle("babelfish", files);
}
END_TEST

START_TEST(replayed_sqlserver_plans_are_as_frozen)
{
    g_autoptr(Recording) recording = read_recording();
    g_autoptr(Fixture) fixture = fixture_new();
    stand_in_as_babelfish(fixture, recording);
    g_tree_unref(play_recording(fixture));
    stand_in_as_sqlserver(fixture);
    g_autoptr(GTree) files = play_recording(fixture);
    g_tree_insert(files, g_strdup("QUESTIONS.sql"), stand_in_questions());
    files_settle("sqlserver", files);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("golden");
    fixture_add(suite, live_plans_are_as_frozen, 1, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, live_tsql_plans_are_as_replayed, 1, ON_SQLSERVER);
    /* A replay borrows an SQLite fixture for its options, as that needs no server. */
    fixture_add(suite, replayed_babelfish_plans_are_as_frozen, 1, ON_SQLITE);
    fixture_add(suite, replayed_sqlserver_plans_are_as_frozen, 1, ON_SQLITE);
    return fixture_run(suite);
}
