/*
 * Freezes the plan of each kind of action in each dialect: its JSON, notes, steps and script.
 *
 *     ./dev test golden                             compares the plans with expected/
 *     LOADREWIND_TEST_UPDATE=1 ./dev test golden    writes expected/ anew
 */
#include "cli/report.h"
#include "core/watch.h"
#include "golden/cases.h"
#include "golden/files.h"
#include "golden/normal.h"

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
    json_object_del(object, "script");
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
    g_string_append_printf(text, "*/\n%s", script);
    return normal_text(text->str, plan->id);
}

static void run_sql(const Player *player, const Case *step)
{
    if (step->sql == NULL)
        return;
    if (player->live)
        fixture_sql(player->fixture, step->sql);
}

static Plan *plan_guarded(const Player *player, const Case *step, const Request *request)
{
    Warehouse *warehouse = fixture_warehouse(player->fixture);
    g_autoptr(GError) error = NULL;
    g_autoptr(Watch) watch = watch_begin(warehouse, request, &error);
    ck_assert_msg(watch != NULL, "%s: %.900s", step->name, error->message);
    run_sql(player, step);
    Plan *plan = watch_end(warehouse, watch, step->guard == GUARD_SUCCEEDS, &error);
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
        fixture_apply(player->fixture, plan);
        normal_add_action(plan->id);
    }
}

/* Returns the files that the cases make. */
static GTree *play(const Player *player)
{
    GTree *files = files_new();
    normal_reset();
    fixture_rules(player->fixture, cases_rules);
    for (const Case *step = cases_all; step->name != NULL; step++) {
        if ((step->except & player->engine) == 0)
            play_case(player, step, files);
    }
    return files;
}

START_TEST(live_plans_are_as_frozen)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GTree) files = play(&(Player){fixture, 1U << fixture->engine, .live = true});
    files_settle(fixture_pick("sqlite", "postgresql", NULL), files);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("golden");
    fixture_add(suite, live_plans_are_as_frozen, 1, ON_SQLITE | ON_POSTGRESQL);
    return fixture_run(suite);
}
