/* Runs each scenario on its engines, and on SQLite with each database call failing in turn. */
#include "faults/reading.h"
#include "layouts/scenario.h"

/* The index-th scenario for an engine, or NULL. */
static const Scenario *scenario_at(Engine engine, int index)
{
    const Scenario *const lists[] = {scenarios_typed, scenarios_batches, scenarios_versions,
                                     scenarios_state, scenarios_damage};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const Scenario *scenario = lists[i]; scenario->name != NULL; scenario++) {
            if ((scenario->engines == 0 || (scenario->engines & (1U << engine))) && index-- == 0)
                return scenario;
        }
    }
    return NULL;
}

static int count_for(Engine engine)
{
    int count = 0;
    while (scenario_at(engine, count) != NULL)
        count++;
    return count;
}

static Fixture *set_up(const Scenario *scenario)
{
    Fixture *fixture = fixture_new();
    g_print("%s\n", scenario->name);
    fixture_sql(fixture, scenario->sql);
    g_autofree char *rule = g_strdup_printf("{ match = 'dim.t'; %s }", scenario->rule);
    fixture_rules(fixture, g_strdelimit(rule, "'", '"'));
    if (scenario->earlier != NULL)
        fixture_do(fixture, scenario->earlier);
    if (scenario->then != NULL)
        fixture_sql(fixture, scenario->then);
    return fixture;
}

static Request *request_of(const Scenario *scenario)
{
    return request_copy(scenario->request != NULL ? scenario->request : LAST);
}

static void expect_round_trip(Fixture *fixture, const Scenario *scenario, const Request *request)
{
    g_autofree char *before = fixture_dump(fixture, "dim.t");
    g_autofree char *other = scenario->other != NULL ? fixture_dump(fixture, "dim.other") : NULL;
    fixture_do(fixture, request);
    fixture_expect_table(fixture, "dim.t", scenario->left);
    if (other != NULL)
        fixture_expect_table(fixture, "dim.other", scenario->other);
    if (request->kind == ACTION_UNDO || request->no_undo)
        return;
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, "dim.t", before);
    if (other != NULL)
        fixture_expect_table(fixture, "dim.other", other);
}

START_TEST(a_scenario_has_its_outcome)
{
    const Scenario *scenario = scenario_at(fixture_engine(), _i);
    g_autoptr(Fixture) fixture = set_up(scenario);
    g_autoptr(Request) request = request_of(scenario);
    const char *words = scenario->words != NULL ? scenario->words : "";
    ck_assert(scenario->refusal != NULL || scenario->blocker != NULL || scenario->left != NULL);
    if (scenario->refusal != NULL)
        fixture_expect_no_plan(fixture, request, ERROR_USAGE, scenario->refusal);
    if (scenario->warning != NULL) {
        g_autoptr(Plan) plan = fixture_plan(fixture, request);
        expect_warning(plan->checks, scenario->warning, words);
    }
    if (scenario->blocker != NULL) {
        fixture_expect_blocked(fixture, request, scenario->blocker, words);
        request_add_accept(request, scenario->blocker);
    }
    if (scenario->left != NULL)
        expect_round_trip(fixture, scenario, request);
}
END_TEST

static int count_plans(void)
{
    int count = 0;
    for (int i = 0; scenario_at(ENGINE_SQLITE, i) != NULL; i++)
        count += scenario_at(ENGINE_SQLITE, i)->refusal == NULL;
    return count;
}

static const Scenario *plan_at(int index)
{
    int i = 0;
    while (scenario_at(ENGINE_SQLITE, i)->refusal != NULL || index-- > 0)
        i++;
    return scenario_at(ENGINE_SQLITE, i);
}

START_TEST(reading_a_scenario_survives_a_fault_at_any_call)
{
    const Scenario *scenario = plan_at(_i);
    g_autoptr(Fixture) fixture = set_up(scenario);
    g_autoptr(Request) request = request_of(scenario);
    injector_install(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    reading_sweep_plan(fixture, plan, FAULT_ERROR);
    reading_sweep_plan(fixture, plan, FAULT_CANCEL);
    reading_sweep(fixture, reading_all_panes, plan, FAULT_CANCEL);
}
END_TEST

int main(void)
{
    fixture_compares_with_recent = true;
    Suite *suite = suite_create("layouts");
    fixture_add(suite, a_scenario_has_its_outcome, count_for(ENGINE_SQLITE), ON_SQLITE);
    fixture_add(suite, a_scenario_has_its_outcome, count_for(ENGINE_POSTGRESQL), ON_POSTGRESQL);
    fixture_add(suite, a_scenario_has_its_outcome, count_for(ENGINE_SQLSERVER), ON_SQLSERVER);
    fixture_add(suite, reading_a_scenario_survives_a_fault_at_any_call, count_plans(), ON_SQLITE);
    return fixture_run(suite);
}
