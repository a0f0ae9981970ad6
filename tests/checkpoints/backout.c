/* Taking one load from between others, in checkpointed and in versioned tables. */
#include "checkpoints/suites.h"

START_TEST(a_middle_difference_goes_and_stays_gone)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {mart.item} (id int NOT NULL %s, name {text}, price int)",
                 _i == 0 ? "PRIMARY KEY" : "");
    load_and_checkpoint(fixture,
                        "INSERT INTO {mart.item} VALUES (1, 'a', 10), (2, 'b', 20), (3, 'c', 30)");
    load_and_checkpoint(
        fixture,
        "UPDATE {mart.item} SET price = 0 WHERE id = 1; DELETE FROM {mart.item} WHERE id = 2;"
        "INSERT INTO {mart.item} VALUES (4, 'd', 40)");
    g_autofree char *second = dump_mart(fixture);
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 31 WHERE id = 3");
    fixture_sql(fixture, "INSERT INTO {mart.item} VALUES (5, 'e', 50)");
    expect_round_trip(fixture, BACKOUT("c2", .keep = 0),
                      "item:\n1|a|10\n2|b|20\n3|c|31\n5|e|50\n\n");
    expect_round_trip(fixture, LAST(1), "item:\n1|a|10\n2|b|20\n3|c|31\n\n");
    expect_round_trip(fixture, LAST(1), "item:\n" FIRST_ITEMS "\n");
    expect_round_trip(fixture, TO("c2"), second);
}
END_TEST

START_TEST(rows_that_were_changed_again_block_or_stay)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 0");
    fixture_sql(
        fixture,
        "UPDATE {mart.item} SET name = 'A' WHERE id = 1; DELETE FROM {mart.item} WHERE id = 2");
    fixture_expect_blocked(fixture, BACKOUT("c1", .keep = 0), "history-gone", "c1");
    fixture_expect_blocked(fixture, BACKOUT("c2", .keep = 0), "later-changes", "rows: 2");
    expect_round_trip(fixture, BACKOUT("c2", .accept = LIST("later-changes")),
                      "item:\n1|A|0\n3|c|30\n\n");
}
END_TEST

START_TEST(a_row_that_was_changed_and_changed_back_blocks_too)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 1 WHERE id < 3");
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 2 WHERE id = 1");
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 1 WHERE id = 1");
    fixture_expect_blocked(fixture, BACKOUT("c2", .keep = 0), "later-changes", "rows: 1");
    fixture_do(fixture, BACKOUT("c2", .accept = LIST("later-changes")));
    fixture_expect_table(fixture, "mart.item", "1|a|1\n2|b|20\n3|c|30\n");
}
END_TEST

START_TEST(a_load_stays_out_when_its_checkpoint_is_dropped)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 0 WHERE id = 1");
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 21 WHERE id = 2");
    fixture_do(fixture, BACKOUT("c2", .keep = 0));
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 31 WHERE id = 3");
    fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("mart.*"), .keep = 2));
    expect_loads(fixture, "mart.item", "c4 0/1/0, c3 3/0/0");
    fixture_do(fixture, TO("c3"));
    fixture_expect_table(fixture, "mart.item", "1|a|10\n2|b|21\n3|c|30\n");
}
END_TEST

typedef enum { NO_CHANGE, NEW_PRICE, DELETED } Happening;

/* Loads one day as a type 2 loader does. */
static void load_day(Fixture *fixture, const char *table, int day, const Happening *events,
                     int keys)
{
    for (int id = 0; id < keys; id++) {
        if (events[id] != NO_CHANGE)
            fixture_sqlf(fixture,
                         "UPDATE {%s} SET until = '2024-03-0%d 02:00:00', is_current = 0 WHERE id "
                         "= %d AND is_current = 1",
                         table, day, id);
        if (events[id] == NEW_PRICE)
            fixture_sqlf(fixture,
                         "INSERT INTO {%s} VALUES (%d, %d, '2024-03-0%d 02:00:00', '9999-12-31 "
                         "00:00:00', 1)",
                         table, id, day * 10, day);
    }
}

static void create_versions(Fixture *fixture, const char *table, bool has_key)
{
    fixture_sqlf(fixture,
                 "CREATE TABLE {%s} (id int NOT NULL, price int, since {time} NOT NULL, until "
                 "{time}, is_current int%s)",
                 table, has_key ? ", PRIMARY KEY (id, since)" : "");
    fixture_rules(fixture, "{ match = \"mart.item\"; valid_from = \"since\"; valid_to = \"until\";"
                           " current = \"is_current\"; key = [\"id\"]; }");
}

/* The right result is what the loader makes of the same days without the second. */
START_TEST(each_predecessor_takes_over_the_end)
{
    enum { KEYS = 7 };
    static const Happening days[][KEYS] = {
        {NEW_PRICE, NEW_PRICE, NEW_PRICE, NEW_PRICE, NO_CHANGE, NO_CHANGE, NEW_PRICE},
        {NEW_PRICE, NEW_PRICE, NEW_PRICE, DELETED, NEW_PRICE, NEW_PRICE, NO_CHANGE},
        {NO_CHANGE, NEW_PRICE, DELETED, NO_CHANGE, NO_CHANGE, NEW_PRICE, NEW_PRICE},
        {NO_CHANGE, NEW_PRICE, NO_CHANGE, NO_CHANGE, NO_CHANGE, NO_CHANGE, NO_CHANGE}};
    g_autoptr(Fixture) fixture = fixture_new();
    create_versions(fixture, "mart.item", _i % 2 == 0);
    create_versions(fixture, "model.item", true);
    for (int day = 1; day <= 4; day++) {
        load_day(fixture, "mart.item", day, days[day - 1], KEYS);
        if (_i >= 2)
            load_and_checkpoint(fixture, NULL);
        if (day != 2)
            load_day(fixture, "model.item", day, days[day - 1], KEYS);
    }
    g_autofree char *rows = fixture_dump(fixture, "model.item");
    g_autofree char *right = g_strdup_printf("item:\n%s\n", rows);
    expect_round_trip(fixture, BACKOUT("2024-03-02 02:00:00", .keep = 0), right);
    fixture_do(fixture, LAST(1));
    ck_assert_int_eq(
        fixture_number(fixture, "SELECT COUNT(*) FROM {mart.item} WHERE price IN (20, 40)"), 0);
}
END_TEST

START_TEST(a_key_that_came_back_blocks_the_removal_of_its_deletion)
{
    g_autoptr(Fixture) fixture = fixture_new();
    create_versions(fixture, "mart.item", true);
    static const Happening days[][2] = {
        {NEW_PRICE, NEW_PRICE}, {DELETED, NEW_PRICE}, {NEW_PRICE, NO_CHANGE}};
    for (int day = 1; day <= 3; day++)
        load_day(fixture, "mart.item", day, days[day - 1], 2);
    fixture_expect_blocked(fixture, BACKOUT("2024-03-02 02:00:00", .keep = 0), "later-changes",
                           "keys: 1");
    fixture_do(fixture, BACKOUT("2024-03-02 02:00:00", .accept = LIST("later-changes")));
    fixture_expect_rows(fixture, "SELECT id, price, is_current FROM {mart.item} ORDER BY id, price",
                        "0|10|0\n0|30|1\n1|10|1");
}
END_TEST

void backout_add(Suite *suite)
{
    fixture_add(suite, a_middle_difference_goes_and_stays_gone, 2, ON_ALL);
    fixture_add(suite, rows_that_were_changed_again_block_or_stay, 1, ON_ALL);
    fixture_add(suite, a_row_that_was_changed_and_changed_back_blocks_too, 1, ON_ALL);
    fixture_add(suite, a_load_stays_out_when_its_checkpoint_is_dropped, 1, ON_ALL);
    fixture_add(suite, each_predecessor_takes_over_the_end, 4, ON_ALL);
    fixture_add(suite, a_key_that_came_back_blocks_the_removal_of_its_deletion, 1, ON_ALL);
}
