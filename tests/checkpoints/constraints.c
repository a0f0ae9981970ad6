/* Restoring tables that point at each other, with every constraint in force. */
#include "checkpoints/suites.h"

#define ALL_TO_FIRST REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.*"), .to = TEXT("c1"))

/* Lines point at sales, and sales at items. The keys do what `action` says on a delete. */
static Fixture *star_new(const char *action)
{
    Fixture *fixture = fixture_new();
    fixture_sqlf(fixture,
                 "CREATE TABLE {mart.item} (id int NOT NULL PRIMARY KEY, code {text} NOT NULL "
                 "UNIQUE, price int);"
                 "CREATE TABLE {mart.sale} (id int NOT NULL PRIMARY KEY, item int REFERENCES "
                 "{mart.item} (id) %s);"
                 "CREATE TABLE {mart.line} (sale int REFERENCES {mart.sale} (id) %s, amount int)",
                 action, action);
    load_and_checkpoint(
        fixture,
        "INSERT INTO {mart.item} VALUES (1, 'a', 10), (2, 'b', 20), (3, 'c', 30), (4, 'd', 40);"
        "INSERT INTO {mart.sale} VALUES (1, 1), (2, 2), (3, 2);"
        "INSERT INTO {mart.line} VALUES (1, 5), (1, 5), (2, 6)");
    return fixture;
}

#define SWAP(one, other)                                                                           \
    "UPDATE {mart.item} SET code = '?' WHERE code = '" one "';"                                    \
    "UPDATE {mart.item} SET code = '" one "' WHERE code = '" other "';"                            \
    "UPDATE {mart.item} SET code = '" other "' WHERE code = '?'"

static const char *const bad_loads[] = {
    "UPDATE {mart.item} SET price = 0",
    SWAP("c", "d"),
    /* A sale that cannot go, as it has lines, points at an item that must. */
    "INSERT INTO {mart.item} VALUES (9, 'z', 1); UPDATE {mart.sale} SET item = 9 WHERE id = 1;"
    "DELETE FROM {mart.item} WHERE id = 1",
    "DELETE FROM {mart.line}; DELETE FROM {mart.sale}; DELETE FROM {mart.item};"
    "INSERT INTO {mart.item} VALUES (11, 'a', 10), (12, 'b', 20);"
    "INSERT INTO {mart.sale} VALUES (1, 11), (2, 12), (7, 12); INSERT INTO {mart.line} VALUES (7, "
    "1)",
};

START_TEST(a_star_goes_back_whole)
{
    g_autoptr(Fixture) fixture = star_new(_i % 2 == 0 ? "" : "ON DELETE CASCADE");
    g_autofree char *right = dump_mart(fixture);
    fixture_sql(fixture, bad_loads[_i / 2]);
    expect_round_trip(fixture, ALL_TO_FIRST, right);
}
END_TEST

START_TEST(a_table_that_points_at_itself_goes_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {mart.item} (id int NOT NULL PRIMARY KEY, boss int "
                         "REFERENCES {mart.item} (id))");
    load_and_checkpoint(fixture, "INSERT INTO {mart.item} VALUES (1, NULL), (2, 1), (3, 2)");
    fixture_sql(
        fixture,
        "INSERT INTO {mart.item} VALUES (9, NULL); UPDATE {mart.item} SET boss = 9 WHERE id = 2;"
        "DELETE FROM {mart.item} WHERE id = 1");
    expect_round_trip(fixture, LAST(1), "item:\n1|NULL\n2|1\n3|2\n\n");
}
END_TEST

START_TEST(referenced_rows_trade_values_only_where_a_constraint_can_wait)
{
    const bool waits = _i == 1;
    g_autoptr(Fixture) fixture =
        star_new(waits ? fixture_pick("", "DEFERRABLE", "") : "ON DELETE CASCADE");
    g_autofree char *right = dump_mart(fixture);
    fixture_sql(fixture, SWAP("a", "b"));
    if (waits && fixture->engine != ENGINE_SQLSERVER)
        expect_round_trip(fixture, LAST(1), right);
    else
        fixture_expect_blocked(fixture, LAST(1), "references", "trade values");
}
END_TEST

START_TEST(one_table_of_a_star_may_not_leave_orphans)
{
    g_autoptr(Fixture) fixture = star_new("ON DELETE CASCADE");
    fixture_sql(fixture, "INSERT INTO {mart.item} VALUES (9, 'z', 1)");
    g_autoptr(Plan) saved = fixture_plan(fixture, LAST(1));
    fixture_sql(fixture, "INSERT INTO {mart.sale} VALUES (9, 9)");
    fixture_expect_no_apply(fixture, saved, ERROR_STALE, "stale");
    fixture_expect_blocked(fixture, LAST(1), "references", "mart.sale");
    fixture_sql(
        fixture,
        "DELETE FROM {mart.line}; DELETE FROM {mart.sale}; DELETE FROM {mart.item} WHERE id = 1");
    fixture_expect_blocked(fixture,
                           REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.sale"), .last = 1),
                           "references", "mart.item");
}
END_TEST

START_TEST(a_checkpointed_dimension_goes_back_with_a_batch_fact)
{
    g_autoptr(Fixture) fixture = items_new();
    fixture_sql(fixture, "CREATE TABLE {mart.sale} (item int REFERENCES {mart.item} (id), job int);"
                         "INSERT INTO {mart.sale} VALUES (1, 1)");
    fixture_rules(fixture, "{ match = \"mart.sale\"; load = \"job\"; }");
    fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = ITEM));
    g_autofree char *right = dump_mart(fixture);
    fixture_sql(
        fixture,
        "INSERT INTO {mart.item} VALUES (9, 'z', 1); INSERT INTO {mart.sale} VALUES (9, 2)");
    expect_round_trip(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.*"), .last = 1),
                      right);
}
END_TEST

void constraints_add(Suite *suite)
{
    fixture_add(suite, a_star_goes_back_whole, 2 * G_N_ELEMENTS(bad_loads), ON_ALL);
    fixture_add(suite, a_table_that_points_at_itself_goes_back, 1, ON_ALL);
    fixture_add(suite, referenced_rows_trade_values_only_where_a_constraint_can_wait, 2, ON_ALL);
    fixture_add(suite, one_table_of_a_star_may_not_leave_orphans, 1, ON_ALL);
    fixture_add(suite, a_checkpointed_dimension_goes_back_with_a_batch_fact, 1, ON_ALL);
}
