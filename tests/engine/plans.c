/* Opening the product on a fixture, and asserting about its plans. */
#include "actions/actions.h"
#include "actions/apply.h"
#include "actions/history.h"
#include "actions/loads.h"
#include "actions/survey.h"
#include "base/text.h"
#include "catalog/lookup.h"
#include "engine/fixture.h"
#include "journal/journal.h"
#include "plan/change.h"
#include "plan/work.h"

bool fixture_compares_with_recent;

void fixture_close(Fixture *fixture)
{
    g_clear_pointer(&fixture->warehouse, warehouse_close);
}

void fixture_config(Fixture *fixture, const char *text)
{
    fixture_close(fixture);
    g_clear_pointer(&fixture->config, config_free);
    g_autofree char *name = g_strconcat(fixture->name, ".conf", NULL);
    text_take(&fixture->config_path, runner_write(name, text, -1));
    g_autoptr(GError) error = NULL;
    fixture->config = config_load(fixture->config_path, &error);
    ck_assert_msg(fixture->config != NULL, "%s", error->message);
}

void fixture_rules(Fixture *fixture, const char *rules)
{
    g_autofree char *text = g_strdup_printf("tables = (%s);\n", rules);
    fixture_config(fixture, text);
}

Warehouse *fixture_warehouse(Fixture *fixture)
{
    if (fixture->warehouse != NULL)
        return fixture->warehouse;
    if (fixture->config == NULL)
        fixture_config(fixture, "");
    g_autoptr(GError) error = NULL;
    fixture->options.profile = config_choose(fixture->config, NULL, fixture->url, &error);
    ck_assert_msg(fixture->options.profile != NULL, "%s", error->message);
    fixture->warehouse = survey_open(&fixture->options, &error);
    ck_assert_msg(fixture->warehouse != NULL, "%.900s", error->message);
    return fixture->warehouse;
}

static Warehouse *refreshed(Fixture *fixture)
{
    g_autoptr(GError) error = NULL;
    ck_assert_msg(fixture->warehouse == NULL || survey_refresh(fixture->warehouse, &error),
                  "%.900s", error->message);
    return fixture_warehouse(fixture);
}

const Table *fixture_table(Fixture *fixture, const char *table)
{
    g_autoptr(GError) error = NULL;
    const Table *found = lookup_table(refreshed(fixture), table, &error);
    ck_assert_msg(found != NULL, "%s", error->message);
    return found;
}

Timeline *fixture_timeline(Fixture *fixture, const char *table)
{
    g_autoptr(GError) error = NULL;
    const Table *found = fixture_table(fixture, table);
    Timeline *timeline = loads_read(fixture->warehouse, found, &error);
    ck_assert_msg(timeline != NULL, "%.900s", error->message);
    return timeline;
}

/* The blockers, and what would change. */
static char *gist_of(const Plan *plan)
{
    GString *gist = g_string_new(NULL);
    FOR_EACH (const Check, check, plan->checks) {
        if (check->level != CHECK_WARNING)
            g_string_append_printf(gist, "%s\n", check->message);
    }
    FOR_EACH (const Change, change, plan->work->changes) {
        g_string_append_printf(gist, "%s %" G_GINT64_FORMAT " %s", change->table->label,
                               change->rows, change->rows != 0 ? change->where : "");
        for (guint i = 0; change->rows != 0 && i < change->assignments->len; i++)
            g_string_append_printf(gist, ", %s",
                                   g_array_index(change->assignments, Assignment, i).value);
        g_string_append_c(gist, '\n');
    }
    /* That is a hint to SQLite, and picks no other rows. */
    g_string_replace(gist, "+t.", "t.", 0);
    g_string_replace(gist, "+s.", "s.", 0);
    return g_string_free(gist, FALSE);
}

/* Damage to keys that do not change is the one thing that a large table's plan does not see. */
static void expect_same_from_newest_loads(Fixture *fixture, const Plan *plan)
{
    Warehouse *warehouse = fixture->warehouse;
    if ((plan->request->kind != ACTION_ROLLBACK && plan->request->kind != ACTION_BACKOUT) ||
        warehouse->options.always_recent || checks_find(plan->checks, "broken-result") != NULL)
        return;
    warehouse->options.always_recent = true;
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) other = actions_plan(warehouse, plan->request, &error);
    warehouse->options.always_recent = false;
    ck_assert_msg(other != NULL, "no plan from the newest loads: %.900s", error->message);
    bool is_recent = false;
    FOR_EACH (const Target, target, other->targets)
        is_recent |= target->timeline != NULL && target->timeline->recent != NULL;
    g_autofree char *whole = gist_of(plan);
    g_autofree char *recent = gist_of(other);
    if (is_recent)
        fixture_expect_same("the plan from the newest loads", recent, whole);
}

Plan *fixture_plan(Fixture *fixture, const Request *request)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = actions_plan(fixture_warehouse(fixture), request, &error);
    ck_assert_msg(plan != NULL, "no %s plan: %.900s", action_kind_name(request->kind),
                  error->message);
    if (fixture_compares_with_recent && fixture->options.open == NULL)
        expect_same_from_newest_loads(fixture, plan);
    return plan;
}

void fixture_expect_no_plan(Fixture *fixture, const Request *request, ErrorCode code,
                            const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = actions_plan(fixture_warehouse(fixture), request, &error);
    expect_error(error, code, words);
}

void fixture_apply(Fixture *fixture, const Plan *plan)
{
    g_autoptr(GError) error = NULL;
    expect_unblocked(plan->checks);
    const bool done = apply_plan(fixture_warehouse(fixture), plan, NULL, NULL, &error);
    /* A script is too long for Check's message. */
    if (!done)
        g_printerr("%s\n", plan->script);
    ck_assert_msg(done, "%s: %.900s", action_kind_name(plan->request->kind), error->message);
}

void fixture_expect_no_apply(Fixture *fixture, const Plan *plan, ErrorCode code, const char *words)
{
    g_autoptr(GError) error = NULL;
    ck_assert_msg(!apply_plan(fixture_warehouse(fixture), plan, NULL, NULL, &error),
                  "the plan was applied, where \"%s\" was expected", words);
    expect_error(error, code, words);
}

void fixture_do(Fixture *fixture, const Request *request)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    ck_assert_msg(!plan->idle, "the %s has nothing to do", action_kind_name(request->kind));
    fixture_apply(fixture, plan);
}

void fixture_expect_blocked(Fixture *fixture, const Request *request, const char *name,
                            const char *words)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    expect_blocker(plan->checks, name, words);
    fixture_expect_no_apply(fixture, plan, ERROR_BLOCKED, "");
}

void fixture_expect_journal(Fixture *fixture, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) actions = history_read(refreshed(fixture), &error);
    ck_assert_msg(actions != NULL, "%.900s", error->message);
    g_autoptr(GPtrArray) entries = text_list_new();
    for (guint i = 0; i < actions->len; i++) {
        const Action *action = actions->pdata[i];
        text_list_add(entries, "%s %s", action->kind, action->status);
    }
    g_autofree char *actual = text_join(entries, ", ");
    ck_assert_str_eq(actual, expected);
}

static void expect_check(const GPtrArray *checks, bool blocks, const char *name, const char *words)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = checks->pdata[i];
        if (check_blocks(check) == blocks && g_str_equal(check->name, name) &&
            strstr(check->message, words) != NULL)
            return;
        g_string_append_printf(others, "\n%s %s: %s", check_level_name(check), check->name,
                               check->message);
    }
    ck_abort_msg("no %s %s \"%s\" among:%.1500s", blocks ? "blocker" : "warning", name, words,
                 others->str);
}

void expect_blocker(const GPtrArray *checks, const char *name, const char *words)
{
    expect_check(checks, true, name, words);
}

void expect_warning(const GPtrArray *checks, const char *name, const char *words)
{
    expect_check(checks, false, name, words);
}

void expect_unblocked(const GPtrArray *checks)
{
    const Check *blocker = checks_first_blocker(checks);
    ck_assert_msg(blocker == NULL, "blocked by %s: %.900s", blocker->name, blocker->message);
}
