/* Checkpoints bring any table back, and show its past. */
#include "actions/survey.h"
#include "base/text.h"
#include "checkpoints/suites.h"

Fixture *items_new(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {mart.item} (id int NOT NULL PRIMARY KEY, name {text}, price int);"
                "INSERT INTO {mart.item} VALUES (1, 'a', 10), (2, 'b', 20), (3, 'c', 30)");
    return fixture;
}

void load_and_checkpoint(Fixture *fixture, const char *sql)
{
    if (sql != NULL)
        fixture_sql(fixture, sql);
    fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("mart.*"), .runs_at_once = true));
}

void expect_loads(Fixture *fixture, const char *table, const char *expected)
{
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, table);
    g_autoptr(GPtrArray) loads = text_list_new();
    FOR_EACH (const Load, load, timeline->loads)
        text_list_add(loads, "%s%s %d/%d/%d", load->undone ? "-" : "", load->id,
                      (int)load->inserted, (int)load->changed, (int)load->deleted);
    g_autofree char *listed = text_join(loads, ", ");
    ck_assert_str_eq(listed, expected);
}

char *dump_mart(Fixture *fixture)
{
    Warehouse *warehouse = fixture_warehouse(fixture);
    ck_assert(survey_refresh(warehouse, NULL));
    g_autoptr(GPtrArray) dumps = text_list_new();
    FOR_EACH (const Table, table, warehouse->catalog->tables) {
        g_autofree char *rows =
            g_str_equal(table->schema, "mart") ? fixture_dump(fixture, table->label) : NULL;
        if (rows != NULL)
            text_list_add(dumps, "%s:\n%s", table->name, rows);
    }
    return fixture_sorted(dumps);
}

static void expect_mart(Fixture *fixture, const char *what, const char *expected)
{
    g_autofree char *actual = dump_mart(fixture);
    fixture_expect_same(what, actual, expected);
}

void expect_round_trip(Fixture *fixture, const Request *request, const char *right)
{
    g_autofree char *before = dump_mart(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    expect_unblocked(plan->checks);
    ck_assert(plan->undoable);
    fixture_apply(fixture, plan);
    expect_mart(fixture, "the action", right);
    g_autoptr(Plan) undo = fixture_plan(fixture, REQUEST(ACTION_UNDO));
    fixture_apply(fixture, undo);
    expect_mart(fixture, "its undo", before);
    fixture_do(fixture, REQUEST(ACTION_UNDO, .action = undo->id));
    expect_mart(fixture, "the undo of that", right);
}

int main(void)
{
    Suite *suite = suite_create("checkpoints");
    taking_add(suite);
    restoring_add(suite);
    constraints_add(suite);
    backout_add(suite);
    past_add(suite);
    model_add(suite);
    return fixture_run(suite);
}
