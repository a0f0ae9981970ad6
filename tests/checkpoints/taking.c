/* Taking, labelling, keeping and dropping checkpoints. */
#include "checkpoints/suites.h"
#include "engine/client.h"
#include "journal/states.h"

#define CHECKPOINT(...) REQUEST(ACTION_CHECKPOINT, .tables = ITEM, __VA_ARGS__)
#define UPSERT                                                                                     \
    "UPDATE {mart.item} SET price = 11 WHERE id = 1; DELETE FROM {mart.item} WHERE id = 2;"        \
    "INSERT INTO {mart.item} VALUES (4, 'd', 40), (5, 'e', 50)"

static guint count_shadow_tables(Fixture *fixture)
{
    guint count = 0;
    fixture_table(fixture, "mart.item");
    FOR_EACH (const Table, table, fixture->warehouse->catalog->tables)
        count +=
            g_str_has_prefix(table->name, "shadow_") || g_str_has_prefix(table->name, "changes_");
    return count;
}

START_TEST(differences_are_the_loads)
{
    g_autoptr(Fixture) fixture = items_new();
    g_autoptr(Plan) first = fixture_plan(fixture, CHECKPOINT(.keep = 0));
    ck_assert_int_gt(first->copy_bytes, 0);
    ck_assert(!fixture_has_table(fixture, "loadrewind.states"));
    fixture_apply(fixture, first);
    fixture_sql(fixture, UPSERT);
    expect_loads(fixture, "mart.item", "c1+1 2/1/1, c1 3/0/0");
    g_autoptr(Plan) second = fixture_plan(fixture, CHECKPOINT(.label = TEXT(" Tuesday's ")));
    ck_assert_ptr_nonnull(strstr(second->script, "2 inserted, 1 changed, 1 deleted"));
    fixture_apply(fixture, second);
    load_and_checkpoint(fixture, NULL);
    expect_loads(fixture, "mart.item", "c2 0/0/0, Tuesday's 2/1/1, c1 3/0/0");
    fixture_expect_table(fixture, "mart.item", "1|a|11\n3|c|30\n4|d|40\n5|e|50\n");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_UNDO), ERROR_USAGE, "no action left");

    fixture_do(fixture, LAST(1));
    fixture_expect_table(fixture, "mart.item", FIRST_ITEMS);
    fixture_expect_blocked(fixture, LAST(1), "empties-table", "oldest");
    load_and_checkpoint(fixture, NULL);
    fixture_do(fixture, REQUEST(ACTION_PURGE));
    fixture_do(fixture, TO("TUESDAY'S"));
    fixture_expect_table(fixture, "mart.item", "1|a|11\n3|c|30\n4|d|40\n5|e|50\n");
}
END_TEST

START_TEST(a_label_must_name_nothing_else)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    static const char *const refused[][2] = {
        {"C1", "already"},        {"2026-12-25", "as a time"}, {"25/12/2026", "as a time"},
        {"c1+1", "id of a load"}, {" ", "1 to 100"},           {"a\nGO", "control"}};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        fixture_expect_no_plan(fixture, CHECKPOINT(.label = TEXT(refused[i][0])), ERROR_USAGE,
                               refused[i][1]);
    fixture_rules(fixture, "{ match = \"mart.item\"; load = \"price\"; }");
    fixture_expect_no_plan(fixture, CHECKPOINT(.label = TEXT("20")), ERROR_USAGE, "load id");
    fixture_rules(fixture, "{ match = \"mart.item\"; load = \"name\"; }");
    fixture_expect_no_plan(fixture, CHECKPOINT(.label = TEXT("B")), ERROR_USAGE, "load id");
}
END_TEST

START_TEST(old_checkpoints_go_and_the_rest_stay_whole)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    load_and_checkpoint(fixture, "ALTER TABLE {mart.item} ADD note {text}");
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET price = 1");
    ck_assert_uint_eq(count_shadow_tables(fixture), 4);
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 2");
    fixture_do(fixture, CHECKPOINT(.keep = 2));
    ck_assert_uint_eq(count_shadow_tables(fixture), 2);
    expect_loads(fixture, "mart.item", "c4 0/3/0, c3 3/0/0");
    fixture_expect_no_plan(fixture, TO("c2"), ERROR_USAGE, "c2");
    fixture_do(fixture, LAST(1));
    fixture_expect_table(fixture, "mart.item", "1|a|1|NULL\n2|b|1|NULL\n3|c|1|NULL\n");

    fixture_do(fixture, CHECKPOINT(.drops = true));
    ck_assert_uint_eq(count_shadow_tables(fixture), 0);
    fixture_expect_no_plan(fixture, CHECKPOINT(.drops = true), ERROR_USAGE, "no checkpoints");
    load_and_checkpoint(fixture, NULL);
    expect_loads(fixture, "mart.item", "c1 3/0/0");
}
END_TEST

START_TEST(the_checkpoints_of_a_dropped_table_wait_for_it)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture, "DROP TABLE {mart.item}");
    fixture_expect_blocked(fixture, LAST(1), "history-gone", "dropped");
    if (_i == 0) {
        fixture_sql(
            fixture,
            "CREATE TABLE {mart.item} (id int NOT NULL PRIMARY KEY, name {text}, price int)");
        fixture_do(fixture, LAST(1));
        fixture_expect_table(fixture, "mart.item", FIRST_ITEMS);
    } else {
        fixture_do(fixture, CHECKPOINT(.drops = true));
        ck_assert_int_eq(fixture_number(fixture, "SELECT COUNT(*) FROM {loadrewind.shadows}"), 0);
    }
}
END_TEST

START_TEST(a_damaged_shadow_or_difference_is_history_gone)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    load_and_checkpoint(fixture, UPSERT);
    const Table *table = fixture_table(fixture, "mart.item");
    const Shadow *shadow = state_holding(states_newest(table), table)->shadow;
    g_autofree char *damage =
        g_strdup_printf(_i % 2 == 0 ? "DROP TABLE %s" : "DELETE FROM %s WHERE id = 4",
                        (_i < 2 ? shadow->copy : shadow->changes)->sql);
    g_autoptr(Plan) saved = fixture_plan(fixture, TO("c1"));
    fixture_sql(fixture, damage);
    fixture_expect_blocked(fixture, TO("c1"), "history-gone", "");
    fixture_expect_no_apply(fixture, saved, _i % 2 == 0 ? ERROR_FAILED : ERROR_STALE,
                            "Nothing was changed");
    if (_i < 3)
        fixture_expect_blocked(fixture, CHECKPOINT(.keep = 0), "history-gone", "new one");
    fixture_do(fixture, CHECKPOINT(.accept = LIST("history-gone")));
    fixture_sql(fixture, "DELETE FROM {mart.item}");
    fixture_do(fixture, LAST(1));
    fixture_expect_table(fixture, "mart.item", "1|a|11\n3|c|30\n4|d|40\n5|e|50\n");
}
END_TEST

START_TEST(a_plan_is_stale_after_any_change)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture, "UPDATE {mart.item} SET name = 'x' WHERE id = 1");
    g_autoptr(Plan) rollback = fixture_plan(fixture, LAST(1));
    g_autoptr(Plan) checkpoint = fixture_plan(fixture, CHECKPOINT(.keep = 0));
    if (_i == 0) {
        fixture_sql(fixture, "UPDATE {mart.item} SET name = 'X' WHERE id = 1");
    } else {
        load_and_checkpoint(fixture, NULL);
        fixture_expect_no_apply(fixture, checkpoint, ERROR_STALE, "stale");
    }
    fixture_expect_no_apply(fixture, rollback, ERROR_STALE, "stale");
}
END_TEST

START_TEST(saved_scripts_do_the_same_in_the_engines_client)
{
    g_autoptr(Fixture) fixture = items_new();
    g_autoptr(Plan) checkpoint = fixture_plan(fixture, CHECKPOINT(.label = TEXT("it's $$")));
    client_run(fixture, checkpoint->script);
    fixture_sql(fixture, UPSERT);
    g_autoptr(Plan) stale = fixture_plan(fixture, LAST(1));
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 12 WHERE id = 1");
    client_expect_refusal(fixture, CLIENT_STOPS, stale->script, "stale plan");
    g_autoptr(Plan) rollback = fixture_plan(fixture, LAST(1));
    client_run(fixture, rollback->script);
    fixture_expect_table(fixture, "mart.item", FIRST_ITEMS);
    g_autoptr(Plan) undo = fixture_plan(fixture, REQUEST(ACTION_UNDO));
    client_run(fixture, undo->script);
    expect_loads(fixture, "mart.item", "it's $$+1 2/1/1, it's $$ 3/0/0");
}
END_TEST

START_TEST(only_its_own_run_may_be_running)
{
    g_autoptr(Fixture) fixture = items_new();
    fixture_sql(fixture,
                "CREATE TABLE {etl.log} (id int, started {time}, finished {time}, status {text});"
                "INSERT INTO {etl.log} VALUES (1, '2024-03-01 02:00:00', NULL, 'BUSY')");
    fixture_config(
        fixture,
        "runs = { table = \"etl.log\"; id = \"id\"; started = \"started\"; finished = \"finished\";"
        " status = \"status\"; succeeded = [\"OK\"]; running = [\"BUSY\"]; };");
    fixture_expect_blocked(fixture, CHECKPOINT(.keep = 0), "running-load", "");
    fixture_expect_blocked(fixture, CHECKPOINT(.run = TEXT("2")), "running-load", "");
    fixture_do(fixture, CHECKPOINT(.run = TEXT("1")));
    fixture_sql(fixture,
                "UPDATE {etl.log} SET finished = '2024-03-01 02:10:00', status = 'OK';"
                "INSERT INTO {etl.log} VALUES (2, '2024-03-02 02:00:00', NULL, 'BUSY');" UPSERT);
    fixture_do(fixture, CHECKPOINT(.run = TEXT("2")));
    fixture_sql(
        fixture,
        "UPDATE {etl.log} SET finished = '2024-03-02 02:10:00', status = 'OK' WHERE id = 2");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .run = TEXT("2")));
    fixture_expect_table(fixture, "mart.item", FIRST_ITEMS);
}
END_TEST

START_TEST(a_checkpoint_holds_up_no_loader_and_reads_no_uncommitted_row)
{
    g_autoptr(Fixture) fixture = items_new();
    fixture->options.lock_timeout_ms = 200;
    g_autoptr(Db) loader = fixture_connect(fixture);
    expect_rows(loader, "BEGIN; UPDATE mart.item SET price = 0", "");
    load_and_checkpoint(fixture, NULL);
    expect_rows(loader, "COMMIT", "");
    fixture_do(fixture, LAST(1));
    fixture_expect_table(fixture, "mart.item", FIRST_ITEMS);
}
END_TEST

START_TEST(a_row_filter_blocks_a_checkpoint)
{
    g_autoptr(Fixture) fixture = items_new();
    g_autofree char *login = fixture_use_new_login(fixture);
    fixture_sqlf(fixture,
                 "GRANT CREATE ON DATABASE %s TO %s; GRANT USAGE ON SCHEMA mart TO %s;"
                 "GRANT SELECT ON mart.item TO %s; CREATE POLICY few ON mart.item USING (id < 3)",
                 fixture->name, login, login, login);
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture, "ALTER TABLE mart.item ENABLE ROW LEVEL SECURITY");
    fixture_expect_blocked(fixture, CHECKPOINT(.keep = 0), "permission", "BYPASSRLS");
}
END_TEST

void taking_add(Suite *suite)
{
    fixture_add(suite, differences_are_the_loads, 1, ON_ALL);
    fixture_add(suite, a_label_must_name_nothing_else, 1, ON_ALL);
    fixture_add(suite, old_checkpoints_go_and_the_rest_stay_whole, 1, ON_ALL);
    fixture_add(suite, the_checkpoints_of_a_dropped_table_wait_for_it, 2, ON_ALL);
    fixture_add(suite, a_damaged_shadow_or_difference_is_history_gone, 4, ON_ALL);
    fixture_add(suite, a_plan_is_stale_after_any_change, 2, ON_ALL);
    fixture_add(suite, saved_scripts_do_the_same_in_the_engines_client, 1,
                client_engines(ON_ALL, 1));
    fixture_add(suite, only_its_own_run_may_be_running, 1, ON_ALL);
    fixture_add(suite, a_checkpoint_holds_up_no_loader_and_reads_no_uncommitted_row, 1,
                ON_POSTGRESQL);
    fixture_add(suite, a_row_filter_blocks_a_checkpoint, 1, ON_POSTGRESQL);
}
