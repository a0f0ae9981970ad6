/* State beside the stamps: watermarks under guard, reused ids, generated columns, TRUNCATE. */
#include "actions/guard.h"
#include "boundaries/suites.h"
#include "faults/reading.h"

#define MARKED BATCH "watermark = { delta = \"n\"; table = \"dim.mark\"; value = \"mark\"; };"

static void guard_a_failure(Fixture *fixture, const char *loader, const char *blocker)
{
    g_autoptr(GuardedRun) guarded = guard_begin(
        fixture_warehouse(fixture), REQUEST(ACTION_PROMOTE, .tables = LIST(TABLE)), NULL);
    ck_assert_ptr_nonnull(guarded);
    fixture_sql(fixture, loader);
    g_autoptr(Plan) plan = guard_end(fixture->warehouse, guarded, false, NULL);
    ck_assert_ptr_nonnull(plan);
    if (blocker != NULL)
        expect_blocker(plan->checks, blocker, "");
    else
        fixture_apply(fixture, plan);
}

START_TEST(guard_puts_back_the_watermark_that_it_saw)
{
    g_autoptr(Fixture) fixture =
        edges_table("job int, n int", "VALUES (1, 10), (2, 20)", MARKED "pending = \"0\";");
    fixture_sql(fixture, "CREATE TABLE {dim.mark} (mark int); INSERT INTO {dim.mark} VALUES (25)");
    guard_a_failure(fixture, "UPDATE {dim.mark} SET mark = 99", NULL);
    fixture_expect_table(fixture, "dim.mark", "25\n");
    fixture_do(fixture, REQUEST(ACTION_RESNAPSHOT, .tables = LIST(TABLE)));
    guard_a_failure(fixture, "INSERT INTO {dim.t} VALUES (0, 30)", NULL);
    fixture_expect_table(fixture, "dim.mark", "NULL\n");
    fixture_expect_table(fixture, TABLE, "1|10\n2|20\n");
}
END_TEST

START_TEST(guard_notices_rows_closed_under_an_old_stamp)
{
    g_autoptr(Fixture) fixture = edges_table(
        "k int, vf {date}, vt {date}", "VALUES (1, '2026-02-01', NULL), (2, '2026-02-05', NULL)",
        "valid_from = \"vf\"; valid_to = \"vt\";");
    guard_a_failure(fixture, "UPDATE {dim.t} SET vt = '2026-02-05' WHERE k = 1",
                    "ambiguous-boundary");
}
END_TEST

START_TEST(guard_notices_what_it_cannot_take_back)
{
    static const char *const cases[][2] = {
        {"DELETE FROM {dim.t} WHERE job = 2", "ambiguous-boundary"},
        {"DELETE FROM {dim.t} WHERE job = 1", "ambiguous-boundary"},
        {"DELETE FROM {dim.mark}", "loader-state"},
    };
    g_autoptr(Fixture) fixture = edges_table("job int, n int", "VALUES (1, 10), (2, 20)", MARKED);
    fixture_sql(fixture, "CREATE TABLE {dim.mark} (mark int); INSERT INTO {dim.mark} VALUES (20)");
    guard_a_failure(fixture, cases[_i][0], cases[_i][1]);
}
END_TEST

START_TEST(guard_takes_a_first_load_back)
{
    g_autoptr(Fixture) fixture = edges_table("job int", "SELECT 1 WHERE 1 = 0", BATCH);
    guard_a_failure(fixture, "INSERT INTO {dim.t} VALUES (1)", NULL);
    fixture_expect_table(fixture, TABLE, "");
}
END_TEST

/* With a GuardedRun as its data it ends that; without one it begins another. */
static bool plan_a_guard(Warehouse *warehouse, gconstpointer data, GError **error)
{
    g_autoptr(GuardedRun) guarded =
        data == NULL ? guard_begin(warehouse, REQUEST(ACTION_PROMOTE, .tables = LIST(TABLE)), error)
                     : NULL;
    g_autoptr(Plan) plan = data != NULL ? guard_end(warehouse, data, false, error) : NULL;
    return guarded != NULL || plan != NULL;
}

START_TEST(guard_stops_at_a_cancel_in_any_call)
{
    g_autoptr(Fixture) fixture = edges_table("job int, n int", "VALUES (1, 10)", MARKED);
    fixture_sql(fixture, "CREATE TABLE {dim.mark} (mark int); INSERT INTO {dim.mark} VALUES (10)");
    injector_install(fixture);
    reading_sweep(fixture, plan_a_guard, NULL, FAULT_CANCEL);
    g_autoptr(GuardedRun) guarded =
        guard_begin(fixture->warehouse, REQUEST(ACTION_PROMOTE, .tables = LIST(TABLE)), NULL);
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (2, 20); UPDATE {dim.mark} SET mark = 20");
    reading_sweep(fixture, plan_a_guard, guarded, FAULT_CANCEL);
}
END_TEST

START_TEST(an_action_is_undone_after_a_later_one_was_undone_twice)
{
    g_autoptr(Fixture) fixture =
        edges_table("job int, n int", "VALUES (1, 1), (2, 2), (3, 3)", BATCH);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_do(fixture, ROLLBACK(.last = 1));
    g_autoptr(Plan) undo = fixture_plan(fixture, REQUEST(ACTION_UNDO));
    fixture_apply(fixture, undo);
    fixture_do(fixture, REQUEST(ACTION_UNDO, .action = undo->id));
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_table(fixture, TABLE, "1|1\n2|2\n3|3\n");
}
END_TEST

START_TEST(a_rollback_to_a_crossed_out_load_hides_no_reused_id)
{
    g_autoptr(Fixture) fixture = edges_table("job int, n int", "VALUES (1, 1), (2, 2)", BATCH);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (3, 3), (4, 4)");
    g_autoptr(Plan) first = fixture_plan(fixture, ROLLBACK(.last = 1));
    fixture_apply(fixture, first);
    fixture_do(fixture, ROLLBACK(.to = TEXT("2")));
    fixture_sql(fixture, "UPDATE {dim.t} SET job = 3 WHERE job = 2");
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO, .action = first->id), "changed-since", "");
}
END_TEST

START_TEST(a_load_that_reuses_an_id_is_another_load)
{
    g_autoptr(Fixture) fixture =
        edges_table("job int, n int", "VALUES (1, 1), (2, 2), (3, 3)", BATCH);
    g_autoptr(Plan) first = fixture_plan(fixture, ROLLBACK(.last = 1));
    fixture_apply(fixture, first);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_sql(fixture, "INSERT INTO {dim.t} VALUES (2, 22)");
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT("3")), "changed-since", "");
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO, .action = first->id), "changed-since", "");
}
END_TEST

START_TEST(a_layout_may_name_generated_columns)
{
    g_autofree char *columns =
        g_strdup_printf("id int PRIMARY KEY, job %s, n %s",
                        fixture_pick("AS (id / 10)", "int GENERATED ALWAYS AS (id / 10) STORED",
                                     "AS (id / 10) PERSISTED"),
                        fixture_pick("AS (id * 2)", "int GENERATED ALWAYS AS (id * 2) STORED",
                                     "AS (id * 2) PERSISTED"));
    g_autoptr(Fixture) fixture = edges_table(columns, "(id) VALUES (10), (11), (20)", MARKED);
    fixture_sql(fixture, "CREATE TABLE {dim.mark} (mark real); INSERT INTO {dim.mark} VALUES (40)");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_table(fixture, TABLE, "10|1|20\n11|1|22\n");
    fixture_expect_rows(fixture, "SELECT CAST(mark AS int) FROM {dim.mark}", "22");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_table(fixture, TABLE, "10|1|20\n11|1|22\n20|2|40\n");
}
END_TEST

START_TEST(a_cascade_among_the_removed_rows_is_no_stale_plan)
{
    g_autoptr(Fixture) fixture =
        edges_table("id int PRIMARY KEY, up int REFERENCES {dim.t} (id) ON DELETE CASCADE, job int",
                    "VALUES (1, NULL, 1), (2, 1, 2), (3, 2, 2)", BATCH);
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_table(fixture, TABLE, "1|NULL|1\n");
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_do(fixture,
               REQUEST(ACTION_ROLLBACK, .tables = LIST(TABLE), .last = 1, .no_undo = true));
    fixture_expect_table(fixture, TABLE, "1|NULL|1\n");
}
END_TEST

/* The second round has a foreign key, which bars the TRUNCATE. */
START_TEST(truncating_has_the_effect_of_the_delete)
{
    g_autoptr(Fixture) fixture = edges_table("id {identity}, vf {time}, vt {time}",
                                             "(vf, vt) VALUES ('2026-02-01 00:00:00', '2026-02-02 "
                                             "00:00:00'), ('2026-02-02 00:00:00', NULL),"
                                             " ('2026-02-02 00:00:00', NULL), ('2026-02-02 "
                                             "00:00:00', NULL), ('2026-02-02 00:00:00', NULL)",
                                             "valid_from = \"vf\"; valid_to = \"vt\";");
    if (_i == 1)
        fixture_sql(fixture, "CREATE TABLE {dim.user_of} (id bigint REFERENCES {dim.t} (id))");
    g_autofree char *before = fixture_dump(fixture, TABLE);
    g_autoptr(Plan) stale = fixture_plan(fixture, ROLLBACK(.last = 1, .no_undo = true));
    ck_assert_int_eq(strstr(stale->script, "TRUNCATE") != NULL, _i == 0);
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = '2026-02-03 00:00:00' WHERE id = 5");
    fixture_expect_no_apply(fixture, stale, ERROR_STALE, "");
    fixture_sql(fixture, "UPDATE {dim.t} SET vt = NULL WHERE id = 5");
    fixture_expect_table(fixture, TABLE, before);
    fixture_do(fixture, ROLLBACK(.last = 1, .no_undo = true));
    fixture_sql(fixture, "INSERT INTO {dim.t} (vf) VALUES ('2026-02-04 00:00:00')");
    fixture_expect_table(fixture, TABLE,
                         "1|2026-02-01 00:00:00|NULL\n6|2026-02-04 00:00:00|NULL\n");
}
END_TEST

START_TEST(rows_of_inheriting_tables_would_return_to_the_parent)
{
    g_autoptr(Fixture) fixture = edges_table("job int", "VALUES (1)", BATCH);
    fixture_sql(
        fixture,
        "CREATE TABLE {dim.heir} () INHERITS ({dim.t}); INSERT INTO {dim.heir} VALUES (1), (2)");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "references", "inherit");
    fixture_do(fixture, ROLLBACK(.last = 1, .no_undo = true));
    fixture_expect_table(fixture, "dim.heir", "1\n");
}
END_TEST

void state_add(Suite *suite)
{
    fixture_add(suite, guard_puts_back_the_watermark_that_it_saw, 1, ON_ALL);
    fixture_add(suite, guard_notices_rows_closed_under_an_old_stamp, 1, ON_ALL);
    fixture_add(suite, guard_notices_what_it_cannot_take_back, 3, ON_ALL);
    fixture_add(suite, guard_takes_a_first_load_back, 1, ON_ALL);
    fixture_add(suite, guard_stops_at_a_cancel_in_any_call, 1, ON_SQLITE);
    fixture_add(suite, an_action_is_undone_after_a_later_one_was_undone_twice, 1, ON_SQLITE);
    fixture_add(suite, a_rollback_to_a_crossed_out_load_hides_no_reused_id, 1, ON_SQLITE);
    fixture_add(suite, a_load_that_reuses_an_id_is_another_load, 1, ON_ALL);
    fixture_add(suite, a_layout_may_name_generated_columns, 1, ON_ALL);
    fixture_add(suite, a_cascade_among_the_removed_rows_is_no_stale_plan, 1,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, truncating_has_the_effect_of_the_delete, 2, ON_SERVERS);
    fixture_add(suite, rows_of_inheriting_tables_would_return_to_the_parent, 1, ON_POSTGRESQL);
}
