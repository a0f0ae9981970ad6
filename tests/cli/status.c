/* `status` and its formats, lock holders, and `history` for an auditor. */
#include <unistd.h>

#include "base/text.h"
#include "cli/program.h"
#include "support/expect.h"

#define DEMO "loadrewind --config demo.db.conf"
#define ODD_NAME "fact.a|b='c\\\"d"

static void expect_matches(const char *text, const char *pattern)
{
    ck_assert_msg(g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0), "%s is not in %.2000s",
                  pattern, text);
}

START_TEST(the_demo_shows_each_finding_and_stays_as_it_was)
{
    static const char *const worst_first[][2] = {{"ODS.SalesOrderLine", "failed"},
                                                 {"ODS.Customer", "damaged"},
                                                 {"FIN.Payroll", "stuck"},
                                                 {"ODS.Product", "volume"},
                                                 {"FIN.BankStatement", "empty"},
                                                 {"FIN.Budget", "late"},
                                                 {"FIN.Ledger", "slow"}};
    program_demo();
    program_run(0, "cp demo.db before.db");
    const Outcome *outcome = program_run(8, DEMO " status 'FIN.*' 'ODS.*' --json");
    const json_t *tables = outcome_value(outcome, "tables");
    for (size_t i = 0; i < G_N_ELEMENTS(worst_first); i++) {
        const json_t *table = json_array_get(tables, i);
        const json_t *finding = json_array_get(json_object_get(table, "findings"), 0);
        ck_assert_str_eq(json_string_value(json_object_get(table, "name")), worst_first[i][0]);
        ck_assert_str_eq(json_string_value(json_object_get(finding, "name")), worst_first[i][1]);
    }
    expect_json(outcome, "tables.0.findings.0.level", "'critical'");
    expect_json(outcome, "tables.6.findings.0.level", "'warning'");
    expect_json(outcome, "tables.7.findings", "[]");
    ck_assert_ptr_null(json_object_get(outcome->json, "error"));

    outcome = program_run(8, DEMO " status 'FIN.*' 'ODS.*'");
    expect_has(outcome->out,
               "16 tables: 9 ok, 1 failed, 1 damaged, 1 stuck, 1 volume, 1 empty, 1 late, 1 slow");
    expect_matches(outcome->out, "^ODS.Customer +damaged +\\d+ \\w+ ago +1,496 +0 +4,058 +loader$");
    expect_has(outcome->out, "The last good load is ");
    program_run(0, DEMO " status ODS.Stock 'fact.Pay*' && cmp demo.db before.db");
    program_run(0, DEMO " status --now \"$(date -u -d '3 days ago' +%%FT%%TZ)\"");

    program_run(0, DEMO " rollback ODS.Customer --last 1 --execute --yes");
    program_run(0, DEMO " status ODS.Customer");
}
END_TEST

START_TEST(nagios_has_its_own_statuses)
{
    program_demo();
    const Outcome *outcome = program_run(2, DEMO " status --format nagios");
    expect_matches(outcome->out, "\\ALOADS CRITICAL - ODS.SalesOrderLine failed, [^|\n]* \\|( "
                                 "\\w+=\\d+;\\d*;\\d*;0(;\\d+)?)+\n[^|]*\\z");
    expect_has(outcome->out, " late=1;0;;0");
    expect_matches(program_run(1, DEMO " status Ledger --format=NAGIOS")->out,
                   "^LOADS WARNING - .* 'FIN.Ledger duration'=2463s;;;0");
    expect_matches(program_run(0, DEMO " status Stock --format nagios")->out,
                   "\\ALOADS OK - 1 table: 1 ok \\|.*\n\\z");
    expect_has(program_run(2, "loadrewind -d gone.db status --format nagios")->out,
               "gone.db unreachable");
    static const char *const mistakes[] = {"Nothing", "--now soon", "--nonsense", "--config gone"};
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        outcome = program_run(3, "loadrewind -d demo.db status --format nagios %s", mistakes[i]);
        expect_matches(outcome->out, "\\ALOADS UNKNOWN - .+\n\\z");
        ck_assert_str_eq(outcome->err, "");
    }
}
END_TEST

static void add_odd_table(void)
{
    program_warehouse();
    expect_sql("w.db", "CREATE TABLE [" ODD_NAME "] AS SELECT * FROM [fact.Orders]", "");
}

START_TEST(a_name_stays_text_for_nagios)
{
    add_odd_table();
    const Outcome *outcome = program_run(0, "loadrewind status 'fact.a*' --format nagios");
    expect_has(outcome->out, " 'fact.a\\x7cb\\x3d\\x27c\\\"d rows'=3;;;0");
    ck_assert_ptr_eq(strchr(outcome->out, '|'), strrchr(outcome->out, '|'));
}
END_TEST

START_TEST(promtool_takes_the_metrics)
{
    add_odd_table();
    expect_sql("w.db", "CREATE TABLE [fact.x\ny\033] AS SELECT * FROM [fact.Orders]", "");
    program_demo();
    program_run(0, "loadrewind status --format prometheus >w.prom; " DEMO
                   " status --format prometheus >demo.prom;"
                   "loadrewind -d gone.db status --format prometheus >gone.prom; true");
    const Outcome *outcome =
        program_run(0, "for f in *.prom; do promtool check metrics <$f || exit; done; cat *.prom");
    expect_has(outcome->out,
               "loadrewind_table_rows{profile=\"w\",table=\"fact.a|b='c\\\\\\\"d\"} 3\n");
    expect_has(outcome->out, "table=\"FIN.Budget\",finding=\"late\",level=\"warning\"} 1\n");
    expect_has(outcome->out, "table=\"FIN.Budget\",finding=\"slow\",level=\"warning\"} 0\n");
    expect_has(outcome->out, "loadrewind_up{profile=\"gone.db\"} 0\n");
    expect_lacks(outcome->out, "\033");
}
END_TEST

START_TEST(a_warehouse_that_is_gone_hides_no_other)
{
    program_demo();
    g_free(runner_write("all.conf",
                        "profiles = { gone = { url = \"gone.db\"; }; one = { url = \"demo.db\"; };"
                        " two = { url = \"demo.db\"; }; };",
                        -1));
    const Outcome *outcome =
        program_run(8, "loadrewind --config all.conf status --all-profiles Budget --json");
    expect_json(outcome, "tables.0.profile", "'gone'");
    expect_json(outcome, "tables.0.findings.0.name", "'unreachable'");
    expect_json(outcome, "tables.1.findings.0.name", "'late'");
    expect_json(outcome, "tables.2.profile", "'two'");
    outcome = program_run(8, "loadrewind --config all.conf status --all-profiles Stock");
    expect_matches(outcome->out, "^gone  unreachable\none  1 table: 1 ok$");
    expect_matches(outcome->out, "^two +ODS.Stock +ok ");
    expect_has(program_run(2, DEMO " status --all-profiles Nothing")->err, "No profile has");
    expect_has(program_run(2, DEMO " status --all-profiles -p demo")->err, "not both");
    expect_has(program_run(2, DEMO " status --format xml")->err, "text, nagios or prometheus");
    program_run(3, "loadrewind --config all.conf status -p gone");

    g_free(runner_write("bare.db", "", 0));
    g_free(runner_write("bare.conf", "profiles = { bare = { url = \"bare.db\"; }; };", -1));
    expect_has(
        program_run(2, "loadrewind --config bare.conf status --all-profiles --format nagios")->out,
        "bare unreachable: No history table was recognised.");
}
END_TEST

START_TEST(a_locked_file_names_the_process)
{
    program_warehouse();
    g_autoptr(Db) holder = expect_open("w.db", (DbOptions){0});
    g_autofree char *pattern =
        g_strdup_printf("^Lock held by process %d, login \\S+, program cli, host ", (int)getpid());
    expect_rows(holder, "BEGIN IMMEDIATE", "");
    expect_matches(
        program_run(6,
                    "loadrewind rollback fact.Orders --last 1 --execute --yes --lock-timeout 0.1")
            ->err,
        pattern);
    expect_rows(holder, "COMMIT; BEGIN EXCLUSIVE", "");
    expect_matches(program_run(6, "loadrewind status --lock-timeout 0.1")->err, pattern);
    expect_rows(holder, "COMMIT", "");
}
END_TEST

START_TEST(history_tells_an_auditor_what_went)
{
    program_warehouse();
    const Outcome *outcome =
        program_run(0, "loadrewind rollback dim.Customer --last 2 --execute --yes --json"
                       " --user ada --reason '=1+1, \"bad\"' --accept references");
    g_autofree char *id = g_strdup(json_string_value(outcome_value(outcome, "action")));
    outcome = program_run(0, "loadrewind history %.8s", id);
    expect_matches(outcome->out,
                   "^User +ada\nApplied by +ada\nSHA-256 +[0-9a-f]{64}\nReason +=1\\+1, \"bad\"\n");
    expect_matches(outcome->out, "^Undo +possible\\. ");
    expect_matches(outcome->out, "^dim.Customer went from 5 rows to 2 rows.\n.*\n  2024-03-03 "
                                 "02:00:00 +2 +1\n  2024-03-02 02:00:00 +1$");
    outcome = program_run(0, "loadrewind history %s --json", id);
    expect_json(outcome, "actions.0.effects.0.rows_after", "2");
    expect_json(outcome, "actions.0.effects.0.removed.1.id", "'2024-03-02 02:00:00'");

    outcome = program_run(0, "loadrewind history --since 2024-01-01 --csv");
    expect_matches(outcome->out, "\\Aid,kind,status,.*\n.*,ada,,\"'=1\\+1, "
                                 "\"\"bad\"\"\",.*,5,2,true,false,,,,ada,[0-9a-f]{64}\n\\z");
    expect_json(program_run(0, "loadrewind history --since 2999-01-01T00:00Z --json"), "actions",
                "[]");
    expect_has(program_run(2, "loadrewind history --since yesterday")->err, "takes a date or time");
    program_run(2, "loadrewind history --csv --json");

    expect_matches(program_run(0, "loadrewind purge --older-than 0")->err,
                   "^The purge frees [0-9.]+ kB in the database");
    program_run(0, "loadrewind undo --execute --yes");
    expect_matches(program_run(0, "loadrewind history %s", id)->out,
                   "^Undone by +\\w{8}.*\nUndo +This action has been undone");
    ck_assert_int_gt(json_integer_value(outcome_value(
                         program_run(0, "loadrewind purge --older-than 0 --json"), "freed_bytes")),
                     0);

    outcome = program_run(0, "loadrewind rollback dim.Customer --last 2 --execute --yes --json"
                             " --no-undo --accept references");
    text_take(&id, g_strdup(json_string_value(outcome_value(outcome, "action"))));
    expect_has(program_run(0, "loadrewind history %s", id)->out, "undone: it has no undo copy.");
}
END_TEST

Suite *status_suite(void)
{
    Suite *suite = suite_create("status");
    TCase *group = program_case(suite, "status");
    g_autofree char *promtool = g_find_program_in_path("promtool");
    tcase_add_test(group, the_demo_shows_each_finding_and_stays_as_it_was);
    tcase_add_test(group, nagios_has_its_own_statuses);
    tcase_add_test(group, a_name_stays_text_for_nagios);
    runner_add(group, promtool_takes_the_metrics, 1,
               promtool == NULL ? "promtool is missing" : NULL);
    tcase_add_test(group, a_warehouse_that_is_gone_hides_no_other);
    tcase_add_test(group, a_locked_file_names_the_process);
    tcase_add_test(group, history_tells_an_auditor_what_went);
    return suite;
}
