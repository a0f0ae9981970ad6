/* `guard` around a loader that succeeds, fails or is interrupted. */
#include "cli/program.h"

/* A loader that adds a row to both tables, and then runs its argument. */
static void write_loader(void)
{
    program_warehouse();
    g_free(runner_write(
        "load.sh",
        "sqlite3 w.db \"INSERT INTO [fact.Orders] VALUES (40, 0);\n"
        "INSERT INTO [dim.Customer] VALUES (5, 'Rome', '2024-03-04 02:00:00', NULL)\"\n"
        "echo loaded\n"
        "eval \"$1\"\n",
        -1));
}

#define GUARD "loadrewind guard dim.Customer fact.Orders"

static void expect_state(const char *expected)
{
    expect_sql("w.db",
               "SELECT (SELECT count(*) FROM [dim.Customer]), group_concat(job) FROM [fact.Orders]",
               expected);
}

START_TEST(success_promotes_the_pending_rows)
{
    expect_has(program_run(0, GUARD " -- sh load.sh true")->out, "loaded");
    expect_state("6|1,1,2,3");
}
END_TEST

START_TEST(failure_takes_the_load_back)
{
    const Outcome *outcome = program_run(1, GUARD " --json -- sh load.sh 'exit 9'");
    expect_has(outcome->err, "loaded");
    expect_json(outcome, "executed", "true");
    expect_json(outcome, "command.exit_code", "9");
    expect_state("5|1,1,2");
}
END_TEST

START_TEST(a_killed_loader_is_taken_back)
{
    expect_has(program_run(1, GUARD " -- sh load.sh 'kill -KILL $$'")->err, "signal 9");
    expect_state("5|1,1,2");
}
END_TEST

START_TEST(a_signal_is_passed_on_and_the_load_taken_back)
{
    /* Even though the loader then exits with 0. */
    const Outcome *outcome =
        program_run(130, GUARD " -- sh load.sh 'trap \"echo stopping; exit 0\" TERM; kill $PPID; "
                               "while :; do sleep 0.1; done'");
    expect_has(outcome->out, "stopping");
    expect_state("5|1,1,2");
}
END_TEST

START_TEST(ctrl_c_takes_the_load_back)
{
    program_converse(130, "env --default-signal " GUARD " -- sh load.sh 'read -r line'", "loaded",
                     "\003");
    expect_state("5|1,1,2");
}
END_TEST

START_TEST(nohup_protects_the_loader_too)
{
    program_run(0, "nohup " GUARD " -- sh load.sh 'kill -HUP $$'");
}
END_TEST

START_TEST(arguments_reach_the_loader_untouched)
{
    const Outcome *outcome = program_run(0, GUARD " -- printf '%%s|' '$HOME; *' --json -- --help");
    ck_assert_str_eq(outcome->out, "$HOME; *|--json|--|--help|");
}
END_TEST

START_TEST(a_loader_that_loads_nothing_leaves_no_action)
{
    expect_has(program_run(1, GUARD " -- ./missing")->err, "missing");
    expect_has(program_run(1, GUARD " -- false")->err, "It had loaded nothing.");
    expect_json(program_run(0, "loadrewind history --json"), "actions", "[]");
}
END_TEST

START_TEST(rows_of_a_crash_are_never_promoted)
{
    expect_sql("w.db", "INSERT INTO [fact.Orders] VALUES (99, 0)", "");
    expect_lacks(program_run(4, GUARD " -- sh load.sh true")->out, "loaded");
    expect_state("5|1,1,2,0");
    program_run(0, "loadrewind backout fact.Orders --execute --yes");
    expect_state("5|1,1,2");
}
END_TEST

START_TEST(read_only_stops_the_loader_from_starting)
{
    expect_lacks(program_run(4, GUARD " --read-only -- sh load.sh true")->out, "loaded");
    expect_state("5|1,1,2");
}
END_TEST

Suite *guard_suite(void)
{
    Suite *suite = suite_create("guard");
    TCase *group = program_case(suite, "guard");
    tcase_add_checked_fixture(group, write_loader, NULL);
    tcase_add_test(group, success_promotes_the_pending_rows);
    tcase_add_test(group, failure_takes_the_load_back);
    tcase_add_test(group, a_killed_loader_is_taken_back);
    tcase_add_test(group, a_signal_is_passed_on_and_the_load_taken_back);
    tcase_add_test(group, ctrl_c_takes_the_load_back);
    tcase_add_test(group, nohup_protects_the_loader_too);
    tcase_add_test(group, arguments_reach_the_loader_untouched);
    tcase_add_test(group, a_loader_that_loads_nothing_leaves_no_action);
    tcase_add_test(group, rows_of_a_crash_are_never_promoted);
    tcase_add_test(group, read_only_stops_the_loader_from_starting);
    return suite;
}
