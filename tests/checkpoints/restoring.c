/* Rolling back to a checkpoint: odd values, changed columns, the loader's state, and stamps. */
#include "actions/guard.h"
#include "checkpoints/suites.h"

#define HISTORY_RULE                                                                               \
    "{ match = \"mart.item\"; valid_from = \"since\"; valid_to = \"until\"; key = [\"id\"]; }"

START_TEST(every_byte_comes_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(
        fixture,
        "CREATE TABLE {mart.item} (id int NOT NULL %s, name %s, body {long}, data {binary},"
        " amount decimal(10, 2), ratio float, seen {zoned}, flag {bit}, odd %s, twice %s)",
        _i == 0 ? "PRIMARY KEY" : "",
        fixture_pick("TEXT COLLATE NOCASE", "varchar(20)", "nvarchar(20)"),
        fixture_pick("", "json", "ntext"),
        fixture_pick("AS (id * 2)", "int GENERATED ALWAYS AS (id * 2) STORED", "AS (id * 2)"));
    for (int id = 1; id <= 9; id++)
        fixture_sqlf(
            fixture,
            "INSERT INTO {mart.item} (id, name, body, data, amount, ratio, seen, flag, odd)"
            " VALUES (%d, 'a', {N}'é', {x:01}, 1.5, 0.1, '2024-03-01 02:00:00+00:00', {true}, '1')",
            id);
    load_and_checkpoint(fixture, NULL);
    g_autofree char *right = dump_mart(fixture);
    static const char *const edits[] = {"name = 'A'",     "name = 'a '",
                                        "body = NULL",    "data = {x:0100}",
                                        "amount = 1.51",  "ratio = 0.10000000000000002",
                                        "flag = {false}", "odd = '1 '"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
        fixture_sqlf(fixture, "UPDATE {mart.item} SET %s WHERE id = %d", edits[i], (int)i + 1);
    expect_loads(fixture, "mart.item", _i == 0 ? "c1+1 0/8/0, c1 9/0/0" : "c1+1 8/0/8, c1 9/0/0");
    expect_round_trip(fixture, LAST(1), right);
}
END_TEST

START_TEST(a_name_may_be_in_any_script)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {mart.склад😀} (id int PRIMARY KEY);"
                         "INSERT INTO {mart.склад😀} VALUES (1)");
    fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("mart.склад😀")));
    fixture_sql(fixture, "UPDATE {mart.склад😀} SET id = 2");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.склад😀"), .last = 1));
    fixture_expect_rows(fixture, "SELECT id FROM {mart.склад😀}", "1");
}
END_TEST

START_TEST(a_number_keeps_its_scale)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {mart.item} (id int PRIMARY KEY, n numeric, a numeric(5, 2)[])");
    load_and_checkpoint(fixture, "INSERT INTO {mart.item} (id, n) VALUES (1, 1.5), (2, 'NaN')");
    g_autofree char *right = dump_mart(fixture);
    fixture_sql(fixture, "UPDATE {mart.item} SET n = 1.50 WHERE id = 1");
    expect_loads(fixture, "mart.item", "c1+1 0/1/0, c1 2/0/0");
    expect_round_trip(fixture, LAST(1), right);
}
END_TEST

START_TEST(a_key_that_changed_its_case_comes_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {mart.item} (code %s NOT NULL PRIMARY KEY, price int)",
                 fixture_pick("TEXT COLLATE NOCASE", "varchar(9)", "varchar(9)"));
    load_and_checkpoint(fixture, "INSERT INTO {mart.item} VALUES ('a', 1), ('b', 2)");
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET code = 'A' WHERE price = 1");
    expect_round_trip(fixture, LAST(1), "item:\na|1\nb|2\n\n");
}
END_TEST

START_TEST(an_added_column_stays)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {mart.item} (id int NOT NULL %s, price int)",
                 _i % 2 == 0 ? "PRIMARY KEY" : "");
    load_and_checkpoint(fixture, "INSERT INTO {mart.item} VALUES (1, 10), (2, 20), (3, 30)");
    fixture_sql(fixture, "ALTER TABLE {mart.item} ADD stock int NOT NULL DEFAULT 7");
    fixture_sql(fixture, "UPDATE {mart.item} SET stock = id; DELETE FROM {mart.item} WHERE id = 2;"
                         "UPDATE {mart.item} SET price = 0 WHERE id = 3");
    if (_i >= 2)
        load_and_checkpoint(fixture, NULL);
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST(1));
    expect_warning(plan->checks, "column-added", "stock");
    expect_round_trip(fixture, LAST(1),
                      _i % 2 == 0 ? "item:\n1|10|1\n2|20|7\n3|30|3\n\n"
                                  : "item:\n1|10|1\n2|20|7\n3|30|7\n\n");
}
END_TEST

START_TEST(what_no_longer_fits_is_history_gone)
{
    static const struct {
        const char *columns;
        const char *words; /* of the blocker, or NULL where the rows fit */
    } tables[] = {
        {"id bigint NOT NULL PRIMARY KEY, name {long}, price int", NULL},
        {"id int NOT NULL, name {text}, price int NOT NULL PRIMARY KEY", NULL},
        {"id int NOT NULL PRIMARY KEY, name int, price int", "do not fit"},
        {"id int NOT NULL PRIMARY KEY, name {text} NOT NULL, price int", "do not fit"},
        {"id int NOT NULL PRIMARY KEY, name {text}", "price"},
        {"id int, name {text}, price int, code int NOT NULL PRIMARY KEY", "key"},
        {"id int NOT NULL PRIMARY KEY, name {text}, price int, stock int NOT NULL", "stock"},
    };
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, "INSERT INTO {mart.item} VALUES (4, NULL, 40)");
    fixture_sql(fixture, "DROP TABLE {mart.item}");
    fixture_sqlf(fixture, "CREATE TABLE {mart.item} (%s)", tables[_i].columns);
    if (tables[_i].words != NULL)
        fixture_expect_blocked(fixture, LAST(1), "history-gone", tables[_i].words);
    else
        expect_round_trip(fixture, LAST(1), "item:\n" FIRST_ITEMS "4|NULL|40\n\n");
}
END_TEST

START_TEST(an_identity_ends_above_the_ids_that_return)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {mart.item} (id {identity}, name {text})");
    load_and_checkpoint(fixture, "INSERT INTO {mart.item} (name) VALUES ('a'), ('b'), ('c')");
    fixture_sql(fixture, "DROP TABLE {mart.item}");
    fixture_sql(fixture, "CREATE TABLE {mart.item} (id {identity}, name {text})");
    fixture_sql(fixture, "INSERT INTO {mart.item} (name) VALUES ('x')");
    expect_round_trip(fixture, LAST(1), "item:\n1|a\n2|b\n3|c\n\n");
    fixture_sql(fixture, "INSERT INTO {mart.item} (name) VALUES ('d')");
    fixture_expect_table(fixture, "mart.item", "1|a\n2|b\n3|c\n4|d\n");
}
END_TEST

START_TEST(the_loaders_state_goes_back_too)
{
    g_autoptr(Fixture) fixture = items_new();
    fixture_sql(fixture, "CREATE TABLE {mart.tag} (item int, tag {text});"
                         "CREATE TABLE {mart.marks} (target {text}, mark {text});"
                         "CREATE TABLE {mart.keys} (target {text}, id int, added {time});"
                         "INSERT INTO {mart.tag} VALUES (1, 'x'), (1, 'x');"
                         "INSERT INTO {mart.marks} VALUES ('mart.item', '35'), ('other', '1');"
                         "INSERT INTO {mart.keys} VALUES ('mart.item', 1, NULL)");
    fixture_rules(
        fixture,
        "{ match = \"mart.item\";"
        " watermark = { delta = \"price\"; table = \"mart.marks\"; name = \"target\"; value = "
        "\"mark\"; };"
        " surrogates = { table = \"mart.keys\"; name = \"target\"; time = \"added\"; };"
        " children = ({ table = \"mart.tag\"; column = \"item\"; parent_column = \"id\"; }); }");
    fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = ITEM));
    fixture_sql(fixture, "INSERT INTO {mart.keys} VALUES ('other', 1, NULL);"
                         "UPDATE {mart.marks} SET mark = '2' WHERE target = 'other'");
    g_autofree char *right = dump_mart(fixture);
    fixture_sql(fixture, "INSERT INTO {mart.tag} VALUES (1, 'x'), (2, 'y');"
                         "INSERT INTO {mart.keys} VALUES ('mart.item', 4, NULL);"
                         "UPDATE {mart.marks} SET mark = '99' WHERE target = 'mart.item'");
    if (_i == 1)
        fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = ITEM));
    expect_round_trip(fixture, LAST(1), right);
}
END_TEST

static void load_version(Fixture *fixture, int day)
{
    fixture_sqlf(fixture,
                 "UPDATE {mart.item} SET until = '2024-03-0%d 02:00:00' WHERE until IS NULL;"
                 "INSERT INTO {mart.item} VALUES (1, %d, 'a', '2024-03-0%d 02:00:00', NULL)",
                 day, day, day);
}

static Fixture *versions_new(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {mart.item} (id int, price int, name {text}, since {time}, until {time})");
    fixture_rules(fixture, HISTORY_RULE);
    load_version(fixture, 1);
    load_and_checkpoint(fixture, NULL);
    return fixture;
}

static const char *evidence_of(Fixture *fixture, const Request *request)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    return ((const Target *)plan->targets->pdata[0])->evidence;
}

START_TEST(only_a_target_between_checkpoints_goes_by_its_stamps)
{
    g_autoptr(Fixture) fixture = versions_new();
    g_autofree char *first = dump_mart(fixture);
    load_version(fixture, 2);
    g_autofree char *second = dump_mart(fixture);
    load_version(fixture, 3);
    load_and_checkpoint(fixture, NULL);
    g_autofree char *third = dump_mart(fixture);
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, "mart.item");
    const Load *newest = timeline->loads->pdata[0];
    ck_assert(!timeline->by_checkpoints && timeline->loads->len == 3);
    ck_assert(g_str_has_prefix(newest->id, "2024-03-03") && g_str_equal(newest->label, "c2"));

    fixture_sql(fixture, "UPDATE {mart.item} SET name = 'overwritten'");
    fixture_expect_blocked(fixture, LAST(2), "ambiguous-boundary", "--to \"c2\"");
    ck_assert_str_eq(evidence_of(fixture, LAST(1)), "checkpoint");
    expect_round_trip(fixture, LAST(1), third);
    ck_assert_str_eq(evidence_of(fixture, LAST(1)), "assumed");
    expect_round_trip(fixture, LAST(1), second);
    ck_assert_str_eq(evidence_of(fixture, LAST(1)), "checkpoint");
    expect_round_trip(fixture, LAST(1), first);
    expect_round_trip(fixture, TO("2024-03-03 02:00:00"), third);
}
END_TEST

START_TEST(a_reset_is_no_load)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    expect_round_trip(fixture, REQUEST(ACTION_RESET, .tables = ITEM), "item:\n\n");
    expect_loads(fixture, "mart.item", "-c1 3/0/0");
    expect_round_trip(fixture, TO("c1"), "item:\n" FIRST_ITEMS "\n");
}
END_TEST

START_TEST(a_guarded_job_is_taken_back_to_its_checkpoint)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    Warehouse *warehouse = fixture_warehouse(fixture);
    g_autoptr(GuardedRun) guarded = guard_begin(warehouse, TO("c1"), NULL);
    fixture_sql(fixture, "DELETE FROM {mart.item} WHERE id > 1");
    g_autoptr(Plan) done = guard_end(warehouse, guarded, true, NULL);
    ck_assert(done->idle);
    g_autoptr(Plan) failed = guard_end(warehouse, guarded, false, NULL);
    fixture_apply(fixture, failed);
    fixture_expect_table(fixture, "mart.item", FIRST_ITEMS);
}
END_TEST

START_TEST(a_guard_without_a_checkpoint_never_hides_a_change)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 1");
    Warehouse *warehouse = fixture_warehouse(fixture);
    g_autoptr(GuardedRun) guarded =
        guard_begin(warehouse, REQUEST(ACTION_ROLLBACK, .tables = LIST("mart.item")), NULL);
    g_autoptr(Plan) harmless = guard_end(warehouse, guarded, false, NULL);
    ck_assert(harmless->idle && !plan_is_blocked(harmless));
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 2 WHERE id = 1");
    g_autoptr(Plan) failed = guard_end(warehouse, guarded, false, NULL);
    expect_blocker(failed->checks, "ambiguous-boundary", "--checkpoint");
}
END_TEST

START_TEST(a_load_that_only_added_a_column_is_the_last)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 1");
    fixture_sql(fixture, "ALTER TABLE {mart.item} ADD stock int");
    expect_loads(fixture, "mart.item", "c2+1 0/0/0, c2 0/3/0, c1 3/0/0");
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST(1));
    expect_warning(plan->checks, "column-added", "stock");
    ck_assert(plan->idle);
}
END_TEST

START_TEST(a_counter_that_cannot_be_moved_is_named)
{
    static const char *const columns[] = {"id serial PRIMARY KEY, n serial",
                                          "id int DEFAULT nextval('numbers') PRIMARY KEY"};
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE SEQUENCE numbers; CREATE TABLE {mart.item} (%s, price int)",
                 columns[_i]);
    load_and_checkpoint(fixture, "INSERT INTO {mart.item} (price) VALUES (10), (20)");
    fixture_sql(fixture, "TRUNCATE {mart.item} RESTART IDENTITY");
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST(1));
    expect_warning(plan->checks, "identity-continues", "mart.item");
}
END_TEST

START_TEST(a_key_of_a_composite_type_may_have_a_null_field)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TYPE pair AS (a int, b text);"
                         "CREATE TABLE {mart.item} (id pair PRIMARY KEY, price int)");
    load_and_checkpoint(fixture,
                        "INSERT INTO {mart.item} VALUES (ROW(1, NULL), 1), (ROW(NULL, NULL), 2)");
    g_autofree char *right = dump_mart(fixture);
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 0");
    expect_round_trip(fixture, LAST(1), right);
}
END_TEST

START_TEST(a_table_may_come_back_in_other_letters)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture,
                "DROP TABLE {mart.item};"
                "CREATE TABLE {mart.ITEM} (id int NOT NULL PRIMARY KEY, name {text}, price int)");
    fixture_do(fixture, TO("c1"));
    fixture_expect_table(fixture, "mart.ITEM", FIRST_ITEMS);
}
END_TEST

START_TEST(where_names_have_case_other_letters_are_another_table)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture, "ALTER TABLE {mart.item} RENAME TO \"ITEM\"");
    fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("mart.ITEM")));
    expect_loads(fixture, "mart.ITEM", "c1 3/0/0");
}
END_TEST

START_TEST(a_planned_checkpoint_notices_that_the_key_is_gone)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("mart.*")));
    fixture_sql(fixture, "DROP TABLE {mart.item};"
                         "CREATE TABLE {mart.item} (id int NOT NULL, name {text}, price int);"
                         "INSERT INTO {mart.item} VALUES (1, 'a', 10), (1, 'a', 10), (2, 'b', 20)");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "stale");
}
END_TEST

void restoring_add(Suite *suite)
{
    fixture_add(suite, every_byte_comes_back, 2, ON_ALL);
    fixture_add(suite, a_name_may_be_in_any_script, 1, ON_ALL);
    fixture_add(suite, a_number_keeps_its_scale, 1, ON_POSTGRESQL);
    fixture_add(suite, a_key_that_changed_its_case_comes_back, 1, ON_ALL);
    fixture_add(suite, an_added_column_stays, 4, ON_ALL);
    fixture_add(suite, what_no_longer_fits_is_history_gone, 7, ON_ALL);
    fixture_add(suite, an_identity_ends_above_the_ids_that_return, 1, ON_ALL);
    fixture_add(suite, the_loaders_state_goes_back_too, 2, ON_ALL);
    fixture_add(suite, only_a_target_between_checkpoints_goes_by_its_stamps, 1, ON_ALL);
    fixture_add(suite, a_reset_is_no_load, 1, ON_ALL);
    fixture_add(suite, a_guard_without_a_checkpoint_never_hides_a_change, 1, ON_ALL);
    fixture_add(suite, a_load_that_only_added_a_column_is_the_last, 1, ON_ALL);
    fixture_add(suite, a_counter_that_cannot_be_moved_is_named, 2, ON_POSTGRESQL);
    fixture_add(suite, a_key_of_a_composite_type_may_have_a_null_field, 1, ON_POSTGRESQL);
    fixture_add(suite, a_table_may_come_back_in_other_letters, 1, ON_SQLITE | ON_SQLSERVER);
    fixture_add(suite, where_names_have_case_other_letters_are_another_table, 1, ON_POSTGRESQL);
    fixture_add(suite, a_planned_checkpoint_notices_that_the_key_is_gone, 1, ON_ALL);
    fixture_add(suite, a_guarded_job_is_taken_back_to_its_checkpoint, 1, ON_ALL);
}
