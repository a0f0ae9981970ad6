/* Dry runs, confirmation, and the exit status of a change. */
#include "cli/program.h"
#include "support/expect.h"

#define ROLLBACK "loadrewind rollback dim.Customer --last 1"

static void expect_customers(const char *count)
{
    expect_sql("w.db", "SELECT count(*) FROM [dim.Customer]", count);
}

START_TEST(a_dry_run_prints_only_the_script)
{
    program_run(0, "cp w.db before.db");
    const Outcome *outcome = program_run(0, ROLLBACK);
    expect_has(outcome->out, "DELETE");
    expect_lacks(outcome->out, "Add --execute");
    expect_has(outcome->err, "Add --execute");
    program_run(0, ROLLBACK " --yes && cmp w.db before.db");

    program_run(0, ROLLBACK " >saved.sql && sqlite3 w.db <saved.sql");
    expect_customers("3");
}
END_TEST

START_TEST(a_plan_has_its_fields)
{
    const Outcome *outcome = program_run(0, ROLLBACK " --json");
    expect_json(outcome, "executed", "false");
    expect_json(outcome, "action", "null");
    expect_json(outcome, "undoable", "true");
    expect_json(outcome, "tables.0.name", "'dim.Customer'");
    expect_json(outcome, "tables.0.keeps", "'2024-03-02 02:00:00'");
    expect_json(outcome, "tables.0.delete", "2");
    expect_json(outcome, "tables.0.reopen", "1");
    expect_json(outcome, "tables.0.removes", "['2024-03-03 02:00:00']");
    expect_has(json_string_value(outcome_value(outcome, "script")), "DELETE");
    ck_assert(json_is_array(outcome_value(outcome, "checks")));
}
END_TEST

/* The script finds the second current row of key 1, and a new plan names the blocker. */
START_TEST(a_large_table_that_would_be_broken_is_blocked_all_the_same)
{
    expect_sql(
        "w.db",
        "CREATE TABLE t (sk INTEGER PRIMARY KEY, k, vf TEXT, vt TEXT);"
        "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 59999)"
        " INSERT INTO t SELECT i, i % 6000, datetime('2024-03-01 02:00', (i / 6000) || ' days'),"
        " iif(i < 54000 AND i <> 1, datetime('2024-03-02 02:00', (i / 6000) || ' days'), NULL)"
        " FROM n; SELECT count(*) FROM t",
        "60000");
    program_run(0, "echo 'tables = ({ match = \"t\"; valid_from = \"vf\"; valid_to = \"vt\";"
                   " key = \"k\"; });' >t.conf");
    const char *line =
        "loadrewind rollback t -d w.db --config t.conf --last 1 --execute --yes --json";
    const Outcome *outcome = program_run(4, "%s", line);
    expect_has(outcome->err, "Rolling back");
    expect_json(outcome, "blocked", "true");
    expect_json(outcome, "executed", "false");
    expect_json(outcome, "checks.0.name", "'broken-result'");
    expect_sql("w.db", "SELECT count(*), count(vt) FROM t", "60000|53999");

    expect_sql("w.db", "UPDATE t SET vt = '2024-03-02 02:00:00' WHERE sk = 1 RETURNING k", "1");
    expect_json(program_run(0, "%s", line), "executed", "true");
    expect_sql("w.db", "SELECT count(*), count(vt) FROM t", "54000|48000");
}
END_TEST

static const char *const targets[] = {"--to 2024-03-01T02:00:00", "--to='2024-03-01 23:00'",
                                      "--before '2024-03-02 02:00:00'", "--last 2",
                                      "--since 2024-03-02"};

START_TEST(each_target_reaches_the_plan)
{
    expect_json(program_run(0, "loadrewind %s --json rollback dim.Customer", targets[_i]),
                "tables.0.keeps", "'2024-03-01 02:00:00'");
}
END_TEST

START_TEST(an_action_is_recorded_undone_and_purged)
{
    const Outcome *outcome =
        program_run(0, ROLLBACK " --execute --yes --json --user dba --reason 'twice, by mistake'");
    expect_json(outcome, "executed", "true");
    expect_has(outcome->err, "Committing");
    g_autofree char *id = g_strdup(json_string_value(outcome_value(outcome, "action")));
    expect_customers("3");

    outcome = program_run(0, "loadrewind history --json");
    ck_assert_str_eq(json_string_value(outcome_value(outcome, "actions.0.id")), id);
    expect_json(outcome, "actions.0.kind", "'rollback'");
    expect_json(outcome, "actions.0.tables", "['dim.Customer']");
    expect_json(outcome, "actions.0.user", "'dba'");
    expect_json(outcome, "actions.0.status", "'succeeded'");
    expect_has(program_run(0, "loadrewind history %.8s", id)->out, "twice, by mistake");
    outcome = program_run(0, "loadrewind loads dim.Customer --json");
    expect_json(outcome, "loads.0.undone", "true");
    expect_json(outcome, "loads.0.removed_by", "'dba'");

    program_run(0, "loadrewind undo %.8s --execute --yes", id);
    expect_customers("5");
    expect_has(program_run(0, "loadrewind history")->out, "undone");

    program_run(0, ROLLBACK " --execute --yes && loadrewind purge --older-than 0 --execute --yes");
    expect_json(program_run(0, "loadrewind history --json"), "actions.1.purged", "true");
}
END_TEST

START_TEST(a_blocked_plan_is_shown_and_not_run)
{
    const char *line = "loadrewind rollback dim.Customer --last 3";
    const Outcome *outcome = program_run(4, "%s", line);
    expect_has(outcome->out, "empties-table");
    expect_has(outcome->err, "add --accept empties-table");

    outcome = program_run(4, "%s --execute --yes --json", line);
    expect_json(outcome, "executed", "false");
    expect_json(outcome, "tables.0.keeps", "null");
    expect_json(outcome, "checks.0.name", "'empties-table'");
    expect_json(outcome, "checks.0.level", "'blocker'");
    expect_customers("5");

    outcome = program_run(
        0, "%s --execute --yes --json --accept references --accept failed-load,empties-table",
        line);
    expect_json(outcome, "checks.0.accepted", "true");
    expect_customers("0");
}
END_TEST

START_TEST(read_only_cannot_be_overruled)
{
    const Outcome *outcome = program_run(4, ROLLBACK " --read-only --execute --yes");
    expect_has(outcome->err, "Blocked by read-only");
    expect_lacks(outcome->err, "--accept");
    expect_customers("5");
}
END_TEST

START_TEST(an_idle_plan_executes_nothing)
{
    const char *line = "loadrewind rollback fact.Orders --to 2 --execute --yes";
    expect_has(program_run(0, "%s", line)->err, "nothing to do");
    const Outcome *outcome = program_run(0, "%s --json", line);
    expect_json(outcome, "idle", "true");
    expect_json(outcome, "executed", "false");
    expect_json(program_run(0, "loadrewind history --json"), "actions", "[]");
}
END_TEST

START_TEST(a_terminal_wants_the_name_typed)
{
    const char *line = ROLLBACK " --execute";
    const Outcome *outcome = program_converse(1, line, "to go ahead:", "yes\n");
    expect_has(outcome->out, "DELETE");
    program_converse(1, line, "to go ahead:", "\004");
    program_converse(130, line, "to go ahead:", "\003");
    expect_customers("5");

    outcome = program_converse(0, line, "to go ahead:", "dim.Customer\n");
    expect_has(outcome->out, "loadrewind undo");
    expect_customers("3");
}
END_TEST

START_TEST(a_held_lock_times_out)
{
    g_autoptr(Db) loader = expect_open("w.db", (DbOptions){0});
    expect_rows(loader, "BEGIN IMMEDIATE", "");
    const gint64 start = g_get_monotonic_time();
    expect_json(program_run(6, ROLLBACK " --execute --yes --json --lock-timeout 0.2"), "executed",
                "false");
    ck_assert_int_lt(g_get_monotonic_time() - start, 9 * G_TIME_SPAN_SECOND);
    expect_rows(loader, "ROLLBACK", "");
    expect_customers("5");
}
END_TEST

static const char *const signals[] = {"INT", "TERM", "HUP"};

START_TEST(a_signal_cancels_the_wait_for_a_lock)
{
    g_autoptr(Db) loader = expect_open("w.db", (DbOptions){0});
    expect_rows(loader, "BEGIN IMMEDIATE", "");
    /* The first line of the summary says that the plan is made. */
    program_run(130,
                "mkfifo said; { read -r line; kill -%s $$; cat >&2; } <said & "
                "exec env --default-signal " ROLLBACK " --execute --yes --lock-timeout 3 2>said",
                signals[_i]);
    expect_rows(loader, "ROLLBACK", "");
    expect_customers("5");
}
END_TEST

Suite *changing_suite(void)
{
    Suite *suite = suite_create("changing");
    TCase *group = program_case(suite, "changing");
    tcase_add_checked_fixture(group, program_warehouse, NULL);
    tcase_add_test(group, a_dry_run_prints_only_the_script);
    tcase_add_test(group, a_plan_has_its_fields);
    tcase_add_test(group, a_large_table_that_would_be_broken_is_blocked_all_the_same);
    runner_add(group, each_target_reaches_the_plan, G_N_ELEMENTS(targets), NULL);
    tcase_add_test(group, an_action_is_recorded_undone_and_purged);
    tcase_add_test(group, a_blocked_plan_is_shown_and_not_run);
    tcase_add_test(group, read_only_cannot_be_overruled);
    tcase_add_test(group, an_idle_plan_executes_nothing);
    tcase_add_test(group, a_terminal_wants_the_name_typed);
    tcase_add_test(group, a_held_lock_times_out);
    runner_add(group, a_signal_cancels_the_wait_for_a_lock, G_N_ELEMENTS(signals), NULL);
    return suite;
}
